#include "net/protocols.h"

#include "base/error.h"

const PlugProtocol plug_own_protocol = {
  .name = "plug",
  .description = "Plug's own datagram",
  .default_port = 8080,
  .sends_player_id = TRUE,
  .order = PLUG_ORDER_SEQUENCE,
};

#define ADDRESS(name) &plug_##name##_protocol,
const PlugProtocol *const plug_protocols[] = { PLUG_PROTOCOLS (ADDRESS) NULL };

const PlugProtocol *
plug_protocol_find (const char *name)
{
  const PlugProtocol *const *each = plug_protocols;

  while (*each != NULL && g_ascii_strcasecmp ((*each)->name, name) != 0)
    each++;
  return *each;
}

gboolean
plug_protocol_check_key (const PlugProtocol *protocol, const GHmac *key, GError **error)
{
  return key == NULL || !plug_protocol_is_foreign (protocol) ||
      plug_fail (error, PLUG_ERROR_UNSUPPORTED,
          "the %s protocol cannot be signed: a key needs protocol=plug", protocol->name);
}

const PlugProtocol *
plug_protocol_recognise (const PlugProtocol *wanted, const PlugProtocolOptions *options,
    const guint8 *data, gsize size, PlugIdentity *identity)
{
  const PlugProtocol *guess = NULL;

  for (guint i = 0; plug_protocols[i] != NULL; i++) {
    const PlugProtocol *protocol = plug_protocols[i];
    PlugIdentity found = { 0 };

    if (protocol->recognise == NULL || (wanted != NULL && wanted != protocol) ||
        !protocol->recognise (options, data, size, &found))
      continue;
    if (wanted != NULL || protocol->is_plausible == NULL) {
      *identity = found;
      return protocol;
    }

    /* A protocol with no magic number gives way to any that has one. */
    if (protocol->is_plausible (data, size)) {
      *identity = found;
      guess = protocol;
    }
  }
  return guess;
}
