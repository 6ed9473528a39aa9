/* The bodies of the messages that Plug's datagrams carry. */
#pragma once

#include "net/datagram.h"
#include "net/item.h"

/* Fails if the header is too large for the network. */
GBytes *plug_message_pack_setup (const PlugSetup *setup, GError **error);

/* NULL unless the elements downstream can use what @body describes. */
PlugSetup *plug_message_unpack_setup (GBytes *body, guint player_id, gboolean is_voice);

/* @packet may be a gap. */
GBytes *plug_message_pack_packet (
    const PlugPacket *packet, PlugEncoding encoding, PlugMessageType *type);

/* Gives an item with no time, or NULL if @body is not what @setup describes. */
PlugNetItem *plug_message_unpack_item (PlugMessageType type, GBytes *body, PlugSetup *setup);
