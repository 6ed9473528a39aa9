#include "live/track.h"

#include "codec/curves.h"
#include "gstplugstream.h"
#include "stream/packet.h"

#include <gst/audio/audio.h>

/* As on the network, a shorter silence is no gap. */
#define MIN_ABSENCE (250 * GST_MSECOND)

/* After the stop, frames are dropped only if all tracks together have had FLOOD_SIZE bytes, which
 * ordinary load never causes, and only from tracks that have had more than MIN_ABANDONED_BACKLOG
 * frames, so that other senders lose nothing to one that floods the recorder. */
#define FLOOD_SIZE (1 << 20)
#define MIN_ABANDONED_BACKLOG 128

/* FALSE unless @object is a buffer, or a gap that is stored. */
static gboolean
get_span (gpointer object, GstClockTime *start, GstClockTime *duration)
{
  if (GST_IS_BUFFER (object)) {
    *start = GST_BUFFER_PTS (object);
    *duration = GST_BUFFER_DURATION (object);
    return GST_CLOCK_TIME_IS_VALID (*start);
  }
  if (GST_EVENT_TYPE (object) != GST_EVENT_GAP || gst_plug_event_is_filler (object))
    return FALSE;
  gst_event_parse_gap (object, start, duration);
  return TRUE;
}

static void
store_gap_until (CliTrack *track, GstClockTime end)
{
  if (end > track->stored_end)
    gst_pad_send_event (
        track->stored, gst_event_new_gap (track->stored_end, end - track->stored_end));
}

static guint
count_frames (GstPad *pad, GstBuffer *buffer)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  const char *type = caps != NULL ? gst_structure_get_name (gst_caps_get_structure (caps, 0)) : "";
  PlugChunkInfo chunk = { 0 };
  GstMapInfo map;

  if (!g_str_equal (type, GST_PLUG_CURVES))
    return g_str_equal (type, GST_PLUG_RAW) || g_str_equal (type, GST_PLUG_DELTA);
  if (gst_buffer_map (buffer, &map, GST_MAP_READ)) {
    plug_curves_peek (map.data, map.size, &chunk, NULL);
    gst_buffer_unmap (buffer, &map);
  }
  return chunk.n_frames;
}

void
cli_track_wake (CliTrack *track)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&track->lock);

  g_cond_signal (&track->ended);
}

static void
note_end (CliTrack *track)
{
  CliTrackSet *set = track->set;

  track->is_open = FALSE;
  cli_track_wake (track);
  set->has_moved = TRUE;
  if (set->state != CLI_TAKE_RECORDING)
    gst_element_post_message (
        set->bin, gst_message_new_application (NULL, gst_structure_new_empty (CLI_TRACK_ENDED)));
}

static GstPadProbeReturn
watch_muxer_input (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  CliTrack *track = data;
  GstClockTime start, duration;

  /* The muxer would finish the file once all its streams had ended, but a sender may yet start. */
  if (GST_IS_EVENT (info->data) && GST_EVENT_TYPE (info->data) == GST_EVENT_EOS) {
    note_end (track);
    gst_event_unref (info->data);
    return GST_PAD_PROBE_HANDLED;
  }
  if (!get_span (info->data, &start, &duration))
    return GST_PAD_PROBE_OK;
  if (track->was_stuck)
    return GST_PAD_PROBE_DROP;
  if (track->was_away) {
    track->was_away = FALSE;
    if (start >= track->stored_end + MIN_ABSENCE)
      store_gap_until (track, start);
  }
  track->stored_end = MAX (track->stored_end, plug_span_end (start, duration));
  if (GST_IS_BUFFER (info->data))
    track->n_frames += count_frames (pad, info->data);
  return GST_PAD_PROBE_OK;
}

CliTrack *
cli_track_new (CliTrackSet *set, const char *name)
{
  CliTrack *track = g_new0 (CliTrack, 1);

  track->set = set;
  g_mutex_init (&track->lock);
  g_cond_init (&track->ended);
  track->frame_end = GST_CLOCK_TIME_NONE;
  track->stored = gst_element_request_pad_simple (set->muxer, name);
  gst_pad_add_probe (
      track->stored, GST_PAD_PROBE_TYPE_DATA_DOWNSTREAM, watch_muxer_input, track, NULL);
  return track;
}

void
cli_track_free (CliTrack *track)
{
  gst_object_unref (track->stored);
  gst_clear_object (&track->input);
  g_mutex_clear (&track->lock);
  g_cond_clear (&track->ended);
  g_free (track);
}

static GstPadProbeReturn
cut_audio (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  GstClockTime end = ((CliTrack *) data)->set->end;
  GstBuffer *buffer = gst_pad_probe_info_get_buffer (info);

  if (GST_BUFFER_PTS (buffer) >= end)
    return GST_PAD_PROBE_DROP;
  if (GST_BUFFER_PTS (buffer) + GST_BUFFER_DURATION (buffer) <= end)
    return GST_PAD_PROBE_OK;

  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  GstAudioInfo audio;

  gst_audio_info_from_caps (&audio, caps);
  info->data = gst_audio_buffer_truncate (buffer, audio.bpf, 0,
      gst_util_uint64_scale_ceil (end, audio.rate, GST_SECOND) - GST_BUFFER_OFFSET (buffer));
  GST_BUFFER_DURATION (info->data) = end - GST_BUFFER_PTS (info->data);
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
drop_if_abandoned (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  CliTrack *track = data;
  gboolean is_buffer = GST_IS_BUFFER (info->data);

  if (track->n_abandoned == 0 || (!is_buffer && GST_EVENT_TYPE (info->data) != GST_EVENT_GAP))
    return GST_PAD_PROBE_OK;
  track->n_abandoned += is_buffer;
  track->set->has_moved = TRUE;
  return GST_PAD_PROBE_DROP;
}

static void
note_frame (CliTrack *track, GstClockTime start, GstClockTime duration)
{
  if (track->is_in_gap && GST_CLOCK_TIME_IS_VALID (track->frame_end) && start > track->frame_end) {
    track->n_gaps++;
    track->gap_time += start - track->frame_end;
  }
  track->is_in_gap = FALSE;
  track->frame_end = plug_span_end (start, duration);
}

/* Counts @buffer in the backlog, once the recorder has been stopped. */
static gboolean
should_abandon (CliTrack *track, GstBuffer *buffer)
{
  CliTrackSet *set = track->set;

  if (set->state == CLI_TAKE_RECORDING)
    return FALSE;
  set->backlog_size += gst_buffer_get_size (buffer);
  return ++track->n_while_finishing > MIN_ABANDONED_BACKLOG && set->state >= CLI_TAKE_HURRYING &&
      set->backlog_size >= FLOOD_SIZE;
}

static GstPadProbeReturn
watch_coder_input (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  CliTrack *track = data;
  GstClockTime end = track->set->end, start, duration;

  if (drop_if_abandoned (pad, info, track) == GST_PAD_PROBE_DROP)
    return GST_PAD_PROBE_DROP;
  if (!get_span (info->data, &start, &duration))
    return GST_PAD_PROBE_OK;
  track->set->has_moved = TRUE;
  if (start >= end) {
    track->n_taken += GST_IS_BUFFER (info->data);
    return GST_PAD_PROBE_DROP;
  }

  if (!GST_IS_BUFFER (info->data)) {
    /* The frame before may have had no duration, and lasts until the gap. */
    if (!track->is_in_gap && GST_CLOCK_TIME_IS_VALID (track->frame_end))
      track->frame_end = start;
    track->is_in_gap = TRUE;
    if (plug_span_end (start, duration) > end) {
      gst_event_unref (info->data);
      info->data = gst_event_new_gap (start, end - start);
    }
  } else if (should_abandon (track, info->data)) {
    track->is_in_gap = TRUE;
    track->n_abandoned++;
    return GST_PAD_PROBE_DROP;
  } else {
    track->n_taken++;
    track->n_coded += count_frames (pad, info->data);
    note_frame (track, start, duration);
  }
  return GST_PAD_PROBE_OK;
}

static void
add_coder (CliTrack *track, GstPad *synced, GstElement *coder)
{
  g_autoptr (GstPad) input = gst_element_get_static_pad (coder, "sink");
  g_autoptr (GstPad) output = gst_element_get_static_pad (coder, "src");

  track->coder = coder;
  track->is_open = TRUE;
  gst_bin_add (GST_BIN (track->set->bin), coder);
  gst_pad_link_full (output, track->stored, GST_PAD_LINK_CHECK_NOTHING);
  gst_pad_link_full (synced, input, GST_PAD_LINK_CHECK_NOTHING);
  gst_element_sync_state_with_parent (coder);
}

void
cli_track_attach_audio (CliTrack *track, GstElement *coder)
{
  g_autoptr (GstPad) synced = gst_element_get_static_pad (track->set->sync, "audio_src");

  gst_pad_add_probe (synced, GST_PAD_PROBE_TYPE_BUFFER, cut_audio, track, NULL);
  add_coder (track, synced, coder);
}

void
cli_track_attach (CliTrack *track, GstPad *pad, GstElement *coder, gint64 offset)
{
  GstPad *input = gst_element_request_pad_simple (track->set->sync, "sink_%u");
  g_autofree char *name = g_strconcat ("src", strchr (GST_PAD_NAME (input), '_'), NULL);
  g_autoptr (GstPad) synced = gst_element_get_static_pad (track->set->sync, name);

  track->input = input;
  g_object_set (input, "ts-offset", offset, NULL);
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_DATA_DOWNSTREAM, drop_if_abandoned, track, NULL);
  gst_pad_add_probe (synced, GST_PAD_PROBE_TYPE_DATA_DOWNSTREAM, watch_coder_input, track, NULL);
  add_coder (track, synced, coder);
  gst_pad_link_full (pad, input, GST_PAD_LINK_CHECK_NOTHING);
}

/* FALSE if the pipeline is stopping, and so frees everything itself. */
static gboolean
wait_for_end (CliTrack *track)
{
  CliTrackSet *set = track->set;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&track->lock);

  while (track->is_open && set->state != CLI_TAKE_SHUT_DOWN)
    g_cond_wait (&track->ended, &track->lock);
  return set->state != CLI_TAKE_SHUT_DOWN;
}

void
cli_track_detach (CliTrack *track)
{
  if (!wait_for_end (track))
    return;
  gst_element_release_request_pad (track->set->sync, track->input);
  gst_clear_object (&track->input);
  gst_element_set_locked_state (track->coder, TRUE);
  gst_element_set_state (track->coder, GST_STATE_NULL);
  gst_bin_remove (GST_BIN (track->set->bin), g_steal_pointer (&track->coder));
  track->was_away = track->stored_end > 0;
  track->is_in_gap = TRUE;
}

void
cli_track_finish (CliTrack *track, GstClockTime end)
{
  GST_PAD_STREAM_LOCK (track->stored);
  gboolean is_stuck = track->is_open;

  track->was_away = FALSE;
  if (track->stored_end > 0 && (track->is_in_gap || (is_stuck && track->n_taken > 0)))
    store_gap_until (track, end);
  track->was_stuck = is_stuck;
  GST_PAD_STREAM_UNLOCK (track->stored);
}
