#include "gstplugflac.h"

#include "gstplugchannelmap.h"
#include "gstplugpacket.h"

/* Whether this GStreamer's FLAC elements have the early order: they swap channels 2 and 3 with 4
 * and 5. Those versions are known by flacenc's taking 6.1 with rear speakers. */
static gboolean
flac_has_early_order (int channels)
{
  g_autoptr (GstElementFactory) factory = gst_element_factory_find ("flacenc");
  g_autoptr (GstCaps) early =
      gst_caps_from_string ("audio/x-raw, channels=7, channel-mask=(bitmask)0x13f");

  return channels > GST_PLUG_FLAC_MAX_PORTABLE_CHANNELS && factory != NULL &&
      gst_element_factory_can_sink_any_caps (factory, early);
}

static guint8
swap_early (guint8 channel)
{
  return channel >= 2 && channel <= 5 ? channel ^ 6 : channel;
}

GstElement *
gst_plug_flac_map_from_decoder (GstCaps *caps)
{
  g_autoptr (PlugSetup) setup = gst_plug_setup_from_caps (caps, NULL);
  int channels = (int) setup->channels;

  if (channels < 2 || channels > PLUG_FLAC_MAX_CHANNELS || setup->codec_headers->len == 0)
    return NULL;

  PlugFlacLayout layout = plug_flac_read_layout (setup->codec_headers, channels);
  guint64 mask = gst_plug_speakers_to_mask (layout.speakers, channels);
  GstPlugChannelOrder order = gst_plug_order_from_wav (mask != 0 ? layout.speakers : 0);

  if (layout.has_early_order != flac_has_early_order (channels)) {
    for (int i = 0; i < channels; i++)
      order.from[i] = swap_early (order.from[i]);
  }
  return gst_plug_channel_map_new (channels, mask, order);
}

/* flacenc accepts only FLAC's default speakers, so the channels are relabelled as those. The caller
 * puts the true speakers into a comment. */
GstElement *
gst_plug_flac_map_for_encoder (int channels, guint32 speakers)
{
  GstPlugChannelOrder standard = gst_plug_order_to_wav (speakers);
  GstPlugChannelOrder order = standard;
  guint32 expected = plug_flac_default_speakers (channels);

  if (flac_has_early_order (channels)) {
    for (int i = 0; i < channels; i++)
      order.from[i] = standard.from[swap_early (i)];
    expected = channels == 7 ? PLUG_FLAC_EARLY_SPEAKERS_OF_7 : expected;
  }
  return gst_plug_channel_map_new (channels, gst_plug_speakers_to_mask (expected, channels), order);
}

/* Flags a frame that follows a hole as DISCONT. Otherwise libFLAC 1.4 makes up silence for the
 * missing frames, and flacdec gives that the times of later ones. */
GstPadProbeReturn
gst_plug_flac_mark_breaks (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  GstClockTime *due = data;
  GstBuffer *frame = info->data;

  if (!GST_BUFFER_PTS_IS_VALID (frame) || !GST_BUFFER_DURATION_IS_VALID (frame))
    return GST_PAD_PROBE_OK;
  if (GST_BUFFER_PTS (frame) > *due + GST_BUFFER_DURATION (frame) / 2) {
    info->data = frame = gst_buffer_make_writable (frame);
    GST_BUFFER_FLAG_SET (frame, GST_BUFFER_FLAG_DISCONT);
  }
  *due = GST_BUFFER_PTS (frame) + GST_BUFFER_DURATION (frame);
  return GST_PAD_PROBE_OK;
}

/* Holds back caps and the segment until the caps have the stream's headers. A dropped sticky event
 * stays on the pad, and is sent again later. */
GstPadProbeReturn
gst_plug_flac_wait_for_headers (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  GstEventType type = GST_EVENT_TYPE (gst_pad_probe_info_get_event (info));
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);

  if (caps != NULL && gst_structure_has_field (gst_caps_get_structure (caps, 0), "streamheader"))
    return GST_PAD_PROBE_REMOVE;
  if (type == GST_EVENT_STREAM_START && caps == NULL) {
    g_autoptr (GstCaps) bare = gst_caps_new_empty_simple ("audio/x-flac");
    g_autoptr (GstEvent) stand_in = gst_event_new_caps (bare);

    gst_pad_store_sticky_event (pad, stand_in);
  }
  return type == GST_EVENT_CAPS || type == GST_EVENT_SEGMENT ? GST_PAD_PROBE_DROP
                                                             : GST_PAD_PROBE_OK;
}
