#include "net/protocols.h"

#include "net/avatar.h"
#include "net/trackers/livelink.h"
#include "net/trackers/vmc.h"

const PlugProtocol *
plug_protocol_get (PlugProtocolId id)
{
  switch (id) {
    case PLUG_PROTOCOL_AVATAR:
      return &plug_avatar_protocol;
    case PLUG_PROTOCOL_VMC:
      return &plug_vmc_protocol;
    case PLUG_PROTOCOL_LIVELINK:
      return &plug_livelink_protocol;
    default:
      return NULL;
  }
}

const char *
plug_protocol_get_name (PlugProtocolId id)
{
  return id == PLUG_PROTOCOL_PLUG ? "plug" : plug_protocol_get (id)->name;
}

PlugProtocolId
plug_protocol_recognise (PlugProtocolId wanted, const PlugProtocolOptions *options,
    const guint8 *data, gsize size, PlugIdentity *identity)
{
  /* The avatar packet has no mark of its own, so it comes last. */
  static const PlugProtocolId order[] = { PLUG_PROTOCOL_VMC, PLUG_PROTOCOL_LIVELINK,
    PLUG_PROTOCOL_AVATAR };

  for (guint i = 0; i < G_N_ELEMENTS (order); i++) {
    *identity = (PlugIdentity){ 0 };
    if ((wanted != order[i] && wanted != PLUG_PROTOCOL_AUTO) ||
        !plug_protocol_get (order[i])->recognise (options, data, size, identity))
      continue;
    if (wanted == order[i] || order[i] != PLUG_PROTOCOL_AVATAR ||
        plug_avatar_is_plausible (data, size))
      return order[i];
  }
  return PLUG_PROTOCOL_AUTO;
}
