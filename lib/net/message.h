/* The bodies of the messages that Plug's datagrams carry. */
#pragma once

#include "net/datagram.h"
#include "net/item.h"

/* Fails if the header is too large for the network. */
GBytes *plug_message_pack_setup (const PlugNetSetup *setup, GError **error);

/* NULL unless the elements downstream can use what @body describes. */
PlugNetSetup *plug_message_unpack_setup (GBytes *body, guint player_id, gboolean is_voice);

/* @item is data or a gap. */
GBytes *plug_message_pack_item (
    const PlugNetItem *item, PlugNetEncoding encoding, PlugMessageType *type);

/* Gives an item with no time, or NULL if @body is not what @setup describes. */
PlugNetItem *plug_message_unpack_item (PlugMessageType type, GBytes *body, PlugNetSetup *setup);
