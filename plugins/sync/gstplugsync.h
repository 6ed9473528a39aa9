/* What plugaudiosync's audio and animation pads have in common. */
#pragma once

#include "sync/audio-timeline.h"

#include <gst/gst.h>

GST_DEBUG_CATEGORY_EXTERN (gst_plug_audio_sync_debug);

#define GST_PLUG_SYNC_MAX_OFFSET ((gint64) (24 * 3600 * GST_SECOND))

/* What the audio's thread shares with those of the streams. */
typedef struct {
  GMutex lock;    /* also guards each pad's queue */
  GQueue waiting; /* the GCond of each pad that waits for audio */
  GstPad *audio_pad;
  PlugAudioTimeline *timeline;
  gint64 audio_seen; /* when audio last came, in monotonic time */
  gboolean audio_has_ended;
  GstClockTimeDiff ts_offset;
} GstPlugSyncState;

/* Makes each of two pads the other's private data, to which it passes queries and events. */
void gst_plug_sync_pair_pads (GstPad *sinkpad, GstPad *srcpad);
void gst_plug_sync_unpair_pads (GstPad *sinkpad, GstPad *srcpad);

/* Posts an error unless the segment in @event is in time, at normal speed. */
gboolean gst_plug_sync_accept_segment (GstPad *sinkpad, GstEvent *event);
