#include "gstplugnetstats.h"

#include "gstplugsocket.h"

static GstStructure *
describe_counts (const char *name, const PlugNetStats *stats)
{
  const struct {
    const char *field;
    guint64 count;
  } counts[] = {
    { "packets", stats->packets },
    { "bytes", stats->bytes },
    { "frames", stats->frames },
    { "lost", stats->lost },
    { "unchecked", stats->unchecked },
    { "overflowed", stats->overflowed },
    { "late", stats->late },
    { "too-late", stats->too_late },
    { "no-header", stats->no_header },
    { "duplicate", stats->duplicate },
    { "rejected", stats->rejected },
    { "over-limit", stats->over_limit },
    { "jitter", stats->jitter },
  };
  GstStructure *structure = gst_structure_new_empty (name);

  for (guint i = 0; i < G_N_ELEMENTS (counts); i++)
    gst_structure_set (structure, counts[i].field, G_TYPE_UINT64, counts[i].count, NULL);
  return structure;
}

static GstStructure *
describe_sender (const PlugSenderInfo *info)
{
  GstStructure *structure = describe_counts ("sender", &info->stats);
  g_autofree char *address = gst_plug_address_to_string (&info->address);
  g_autofree char *unstored = plug_tally_describe (info->unstored);

  gst_structure_set (structure, "player-id", G_TYPE_UINT, info->player_id, "name", G_TYPE_STRING,
      info->name, "protocol", G_TYPE_STRING, info->protocol->name, "address", G_TYPE_STRING,
      address, "unstored", G_TYPE_STRING, unstored, NULL);
  return structure;
}

static GstStructure *
describe_refusal (const PlugRefusal *refusal)
{
  g_autofree char *host =
      refusal->has_host ? gst_plug_address_host_to_string (&refusal->address) : g_strdup ("");

  return gst_structure_new ("refusal", "reason", G_TYPE_STRING,
      plug_refusal_reason_name (refusal->reason), "host", G_TYPE_STRING, host, "packets",
      G_TYPE_UINT64, refusal->n_packets, NULL);
}

/* Takes @structure. */
static void
append (GValue *array, GstStructure *structure)
{
  GValue value = G_VALUE_INIT;

  g_value_take_boxed (g_value_init (&value, GST_TYPE_STRUCTURE), structure);
  gst_value_array_append_and_take_value (array, &value);
}

GstStructure *
gst_plug_net_stats_new (const PlugReceiver *receiver, guint64 n_dropped)
{
  PlugNetStats stats = { 0 };
  GValue senders = G_VALUE_INIT;
  GValue refused = G_VALUE_INIT;

  g_value_init (&senders, GST_TYPE_ARRAY);
  g_value_init (&refused, GST_TYPE_ARRAY);
  if (receiver != NULL) {
    const PlugRefusals *refusals = plug_receiver_get_refusals (receiver);
    PlugSenderInfo info;

    stats = plug_receiver_get_stats (receiver);
    for (guint i = 0; plug_receiver_get_sender (receiver, i, &info); i++)
      append (&senders, describe_sender (&info));
    for (guint i = 0; i < refusals->length; i++)
      append (&refused, describe_refusal (&refusals->entries[i]));
  }

  GstStructure *structure = describe_counts ("application/x-plug-receiver-stats", &stats);

  gst_structure_set (structure, "dropped", G_TYPE_UINT64, n_dropped, NULL);
  gst_structure_take_value (structure, "senders", &senders);
  gst_structure_take_value (structure, "refused", &refused);
  return structure;
}
