#include "gstplugopuslayout.h"

#include "formats/audio/flac-layout.h"
#include "gstplugspeakers.h"

#include <gst/pbutils/codec-utils.h>

#define SURROUND_FAMILY 1
#define REAR_PAIR 0x30
#define SIDE_PAIR 0x600

/* Opus has the same layouts as FLAC. One pair of surround speakers may be at the sides or at the
 * rear. */
gboolean
gst_plug_opus_has_layout (const GstAudioInfo *info)
{
  guint32 speakers = gst_plug_speakers_from_info (info);
  guint32 known = plug_flac_default_speakers (info->channels);

  return speakers == known ||
      ((known & SIDE_PAIR) == 0 && speakers == (known ^ (REAR_PAIR | SIDE_PAIR)));
}

GstPadProbeReturn
gst_plug_opus_name_speakers (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  /* For 3 to 8 channels: the tracks in the order of RFC 7845, section 5.1.1.2. */
  static const guint8 orders[][8] = { { 0, 2, 1 }, { 0, 1, 2, 3 }, { 0, 2, 1, 3, 4 },
    { 0, 2, 1, 4, 5, 3 }, { 0, 2, 1, 5, 6, 4, 3 }, { 0, 2, 1, 6, 7, 4, 5, 3 } };
  GstCaps *caps = NULL;
  guint32 rate = 0;
  guint8 channels = 0;
  guint16 pre_skip = 0;

  if (GST_EVENT_TYPE (info->data) != GST_EVENT_CAPS)
    return GST_PAD_PROBE_OK;
  gst_event_parse_caps (info->data, &caps);

  const GValue *headers =
      gst_structure_get_value (gst_caps_get_structure (caps, 0), "streamheader");

  if (!GST_VALUE_HOLDS_ARRAY (headers) || gst_value_array_get_size (headers) < 2 ||
      !gst_codec_utils_opus_parse_header (
          gst_value_get_buffer (gst_value_array_get_value (headers, 0)), &rate, &channels, NULL,
          NULL, NULL, NULL, &pre_skip, NULL) ||
      channels < 3 || channels > 8)
    return GST_PAD_PROBE_OK;

  g_autoptr (GstBuffer) header = gst_codec_utils_opus_create_header (
      rate, channels, SURROUND_FAMILY, channels, 0, orders[channels - 3], pre_skip, 0);
  g_autoptr (GstCaps) named = gst_codec_utils_opus_create_caps_from_header (
      header, gst_value_get_buffer (gst_value_array_get_value (headers, 1)));

  gst_event_unref (info->data);
  info->data = gst_event_new_caps (named);
  return GST_PAD_PROBE_OK;
}
