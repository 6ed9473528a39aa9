/* What goes into a sender and comes out of a receiver. Times are nanoseconds. */
#pragma once

#include "model/header.h"

#define PLUG_NO_DURATION G_MAXUINT64

/* These numbers are sent. */
typedef enum {
  PLUG_NET_RAW,
  PLUG_NET_DELTA,
  PLUG_NET_CURVES,
  PLUG_NET_OPUS,
} PlugNetEncoding;

/* What it takes to understand a stream's data. It never changes, and threads may share it. */
typedef struct {
  PlugNetEncoding encoding;
  PlugHeader *header; /* NULL for Opus */
  GBytes *opus_head;  /* NULL for the others */
} PlugNetSetup;

PlugNetSetup *plug_net_setup_new (PlugNetEncoding encoding, PlugHeader *header);
PlugNetSetup *plug_net_setup_new_opus (GBytes *opus_head);
PlugNetSetup *plug_net_setup_ref (PlugNetSetup *setup);
void plug_net_setup_unref (PlugNetSetup *setup);

/* The same as plug_net_setup_new(), with a copy of @header that has @player_id. */
PlugNetSetup *plug_net_setup_new_for_player (
    PlugNetEncoding encoding, PlugHeader *header, guint player_id);

typedef enum {
  PLUG_NET_DATA,
  PLUG_NET_GAP,
  PLUG_NET_FILLER, /* time has passed, but what it held may yet arrive */
  PLUG_NET_END,    /* the player has left */
} PlugNetItemKind;

typedef struct {
  PlugNetItemKind kind;
  guint player_id;
  gboolean is_voice;
  PlugNetSetup *setup;
  guint64 time;
  guint64 duration; /* or PLUG_NO_DURATION */

  GBytes *data;
  guint32 clip_start; /* samples of an Opus packet that are not to be played */
  guint32 clip_end;
  gboolean follows_gap;
  gboolean is_late; /* too late to show, but the frames after it decode from it */
} PlugNetItem;

/* An item with no data, setup or time. */
PlugNetItem *plug_net_item_new (PlugNetItemKind kind, guint player_id);

/* An item with no data, of the same stream as @model, that lasts from @start to @end. */
PlugNetItem *plug_net_item_new_like (
    const PlugNetItem *model, PlugNetItemKind kind, guint64 start, guint64 end);

/* Releases @setup and @data too. */
void plug_net_item_free (PlugNetItem *item);

/* Whether the data has a length of its own, and is not a frame that lasts until the next. */
static inline gboolean
plug_net_is_span (PlugNetEncoding encoding)
{
  return encoding == PLUG_NET_CURVES || encoding == PLUG_NET_OPUS;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugNetSetup, plug_net_setup_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugNetItem, plug_net_item_free)
