#include "net/refusals.h"

gboolean
plug_address_has_same_host (const PlugAddress *a, const PlugAddress *b)
{
  return memcmp (a->host, b->host, sizeof a->host) == 0;
}

void
plug_refusals_add (PlugRefusals *refusals, PlugRefusalReason reason, const PlugAddress *from)
{
  for (guint i = 0; i < refusals->length; i++) {
    PlugRefusal *entry = &refusals->entries[i];

    if (entry->reason == reason &&
        (!entry->has_host || plug_address_has_same_host (&entry->address, from))) {
      entry->n_packets++;
      return;
    }
  }
  refusals->entries[refusals->length] =
      (PlugRefusal){ reason, refusals->length < PLUG_MAX_REFUSED_HOSTS, *from, 1 };
  refusals->length++;
}

const char *
plug_refusal_reason_name (PlugRefusalReason reason)
{
  static const char *const names[PLUG_N_REFUSAL_REASONS] = {
    [PLUG_REFUSED_HOST] = "host",
    [PLUG_REFUSED_UNSIGNED] = "unsigned",
    [PLUG_REFUSED_NEEDS_KEY] = "needs-key",
    [PLUG_REFUSED_UNKNOWN] = "unknown",
    [PLUG_REFUSED_ID] = "id-taken",
    [PLUG_REFUSED_FULL] = "full",
  };

  return names[reason];
}
