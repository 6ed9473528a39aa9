/* The protocols that Plug speaks. */
#pragma once

#include "net/protocol.h"

typedef enum {
  PLUG_PROTOCOL_AUTO, /* for receivers: any of the others */
  PLUG_PROTOCOL_PLUG,
  PLUG_PROTOCOL_AVATAR,
  PLUG_PROTOCOL_VMC,
  PLUG_PROTOCOL_LIVELINK,
} PlugProtocolId;

/* NULL for Plug's own, which carries more than plain frames and so has no such table. */
const PlugProtocol *plug_protocol_get (PlugProtocolId id);

const char *plug_protocol_get_name (PlugProtocolId id);

/* Finds which protocol other than Plug's own a datagram is of, if @wanted allows it. Gives
 * PLUG_PROTOCOL_AUTO for none. */
PlugProtocolId plug_protocol_recognise (PlugProtocolId wanted, const PlugProtocolOptions *options,
    const guint8 *data, gsize size, PlugIdentity *identity);
