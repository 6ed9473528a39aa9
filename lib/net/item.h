/* What a receiver gives out: a packet of some player's stream, or news about that player. */
#pragma once

#include "stream/packet.h"

typedef enum {
  PLUG_NET_DATA,
  PLUG_NET_GAP,
  PLUG_NET_FILLER, /* time has passed, but its packets may still arrive */
  PLUG_NET_END,    /* the player has left */
} PlugNetItemKind;

typedef struct {
  PlugPacket packet; /* only PLUG_NET_DATA has data */
  PlugNetItemKind kind;
  guint player_id;
  gboolean is_voice;
  gboolean is_late; /* too late to show, but needed to decode the frames after it */
} PlugNetItem;

/* An item with no data, setup or time. */
PlugNetItem *plug_net_item_new (PlugNetItemKind kind, guint player_id);

/* An item with no data, of the same stream as @model, that lasts from @start to @end. */
PlugNetItem *plug_net_item_new_like (
    const PlugNetItem *model, PlugNetItemKind kind, guint64 start, guint64 end);

void plug_net_item_free (PlugNetItem *item);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugNetItem, plug_net_item_free)

/* Whether a packet has a duration of its own, unlike a frame, which lasts until the next. */
static inline gboolean
plug_net_is_span (PlugEncoding encoding)
{
  return encoding == PLUG_ENCODING_CURVES || encoding == PLUG_ENCODING_OPUS;
}
