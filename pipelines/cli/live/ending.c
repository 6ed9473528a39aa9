#include "live/ending.h"

#include "common/gstplugstream.h"

#include <gst/audio/audio.h>

/* A gap is stored late by this much at most, as the longest chunks are. */
#define MAX_HELD_GAP (10 * GST_SECOND)

typedef struct {
  GstClockTime end;
  GstClockTime gap_start; /* of the gap since the last frame, or GST_CLOCK_TIME_NONE */
  GstClockTime gap_end;
  gboolean is_held;
} Ending;

static GstPadProbeReturn
cut_audio (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  GstClockTime end = ((const Ending *) data)->end;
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

static void
release_gap (GstPad *pad, Ending *ending)
{
  g_autoptr (GstPad) peer = gst_pad_get_peer (pad);

  if (ending->is_held && peer != NULL)
    gst_pad_send_event (
        peer, gst_event_new_gap (ending->gap_start, ending->gap_end - ending->gap_start));
  ending->is_held = FALSE;
}

static GstPadProbeReturn
pass_frame (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Ending *ending = data;

  if (GST_BUFFER_PTS (gst_pad_probe_info_get_buffer (info)) >= ending->end)
    return GST_PAD_PROBE_DROP;
  release_gap (pad, ending);
  ending->gap_start = GST_CLOCK_TIME_NONE;
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
hold_gap (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Ending *ending = data;
  GstEvent *event = gst_pad_probe_info_get_event (info);
  GstClockTime start, duration;

  if (GST_EVENT_TYPE (event) != GST_EVENT_GAP || gst_plug_event_is_filler (event))
    return GST_PAD_PROBE_OK;
  gst_event_parse_gap (event, &start, &duration);
  if (start >= ending->end)
    return GST_PAD_PROBE_DROP;

  if (!GST_CLOCK_TIME_IS_VALID (ending->gap_start)) {
    ending->gap_start = start;
    ending->is_held = TRUE;
  }
  ending->gap_end = start + (GST_CLOCK_TIME_IS_VALID (duration) ? duration : 0);
  if (!ending->is_held)
    return GST_PAD_PROBE_OK;
  if (ending->gap_end - ending->gap_start > MAX_HELD_GAP)
    release_gap (pad, ending);
  return GST_PAD_PROBE_DROP;
}

void
cli_tidy_ending (GstPad *srcpad, GstClockTime end)
{
  gboolean is_audio = g_str_equal (GST_PAD_NAME (srcpad), "audio_src");
  Ending *ending = g_new (Ending, 1);

  *ending = (Ending){ .end = end, .gap_start = GST_CLOCK_TIME_NONE };
  gst_pad_add_probe (srcpad, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, hold_gap, ending, NULL);
  gst_pad_add_probe (
      srcpad, GST_PAD_PROBE_TYPE_BUFFER, is_audio ? cut_audio : pass_frame, ending, g_free);
}
