#include "live/ending.h"

#include <gst/audio/audio.h>

static GstPadProbeReturn
cut_audio (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  GstClockTime end = *(const GstClockTime *) data;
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
cut_stream (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  GstClockTime start = 0;

  if (GST_IS_BUFFER (info->data))
    start = GST_BUFFER_PTS (info->data);
  else if (GST_EVENT_TYPE (info->data) == GST_EVENT_GAP)
    gst_event_parse_gap (info->data, &start, NULL);
  return start >= *(const GstClockTime *) data ? GST_PAD_PROBE_DROP : GST_PAD_PROBE_OK;
}

void
cli_cut_at (GstPad *srcpad, GstClockTime end)
{
  gboolean is_audio = g_str_equal (GST_PAD_NAME (srcpad), "audio_src");

  gst_pad_add_probe (srcpad,
      GST_PAD_PROBE_TYPE_BUFFER | (is_audio ? 0 : GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM),
      is_audio ? cut_audio : cut_stream, g_memdup2 (&end, sizeof end), g_free);
}
