#include "gstplugpacket.h"

#include "base/error.h"
#include "plm/fields.h"
#include "plm/messages.h"

#include <gst/pbutils/codec-utils.h>

static GBytes *
copy_data (GstBuffer *buffer)
{
  gpointer data = NULL;
  gsize size = 0;

  gst_buffer_extract_dup (buffer, 0, gst_buffer_get_size (buffer), &data, &size);
  return g_bytes_new_take (data, size);
}

/* Opus from a network comes without the header that it has in a file. */
static void
make_opus_header (PlugSetup *setup, GstCaps *caps)
{
  guint32 rate;
  guint8 channels, family, n_streams, n_coupled, mapping[256];

  if (!gst_codec_utils_opus_parse_caps (
          caps, &rate, &channels, &family, &n_streams, &n_coupled, mapping))
    return;
  setup->rate = rate != 0 ? rate : PLUG_OPUS_RATE;
  setup->channels = channels != 0 ? channels : 2;

  g_autoptr (GstBuffer) header = gst_codec_utils_opus_create_header (
      setup->rate, setup->channels, family, n_streams, n_coupled, mapping, 0, 0);

  if (header != NULL)
    g_ptr_array_add (setup->codec_headers, copy_data (header));
}

static PlugSetup *
parse_audio (PlugEncoding encoding, GstCaps *caps)
{
  PlugSetup *setup = plug_setup_new (encoding, NULL);
  const GstStructure *fields = gst_caps_get_structure (caps, 0);
  const GValue *headers = gst_structure_get_value (fields, "streamheader");
  int rate = setup->encoding == PLUG_ENCODING_OPUS ? PLUG_OPUS_RATE : 0;
  int channels = 0;

  gst_structure_get_int (fields, "rate", &rate);
  gst_structure_get_int (fields, "channels", &channels);
  gst_structure_get (fields, "channel-mask", GST_TYPE_BITMASK, &setup->channel_mask, NULL);
  setup->rate = MAX (rate, 0);
  setup->channels = MAX (channels, 0);
  if (setup->encoding == PLUG_ENCODING_PCM)
    setup->sample_format = g_strdup (gst_structure_get_string (fields, "format"));

  for (guint i = 0; GST_VALUE_HOLDS_ARRAY (headers) && i < gst_value_array_get_size (headers);
       i++) {
    const GValue *header = gst_value_array_get_value (headers, i);

    if (GST_VALUE_HOLDS_BUFFER (header))
      g_ptr_array_add (setup->codec_headers, copy_data (gst_value_get_buffer (header)));
  }
  if (setup->encoding == PLUG_ENCODING_OPUS && setup->codec_headers->len == 0)
    make_opus_header (setup, caps);
  return setup;
}

static PlugSetup *
parse_unknown (GstCaps *caps, GError **error)
{
  g_autoptr (GstBuffer) description = NULL;

  if (!gst_structure_get (
          gst_caps_get_structure (caps, 0), "codec_data", GST_TYPE_BUFFER, &description, NULL)) {
    plug_set_error (error, PLUG_ERROR_INVALID, "the caps have no setup in codec_data");
    return NULL;
  }

  g_autoptr (GBytes) bytes = copy_data (description);

  return plug_plm_setup_new_unknown (plug_cursor_from_bytes (bytes));
}

PlugSetup *
gst_plug_setup_from_caps (GstCaps *caps, GError **error)
{
  const char *media_type = gst_structure_get_name (gst_caps_get_structure (caps, 0));
  PlugEncoding encoding;

  if (!plug_encoding_from_media_type (media_type, &encoding)) {
    plug_set_error (error, PLUG_ERROR_UNSUPPORTED, "%s cannot be stored", media_type);
    return NULL;
  }
  if (encoding == PLUG_ENCODING_UNKNOWN)
    return parse_unknown (caps, error);
  if (plug_encoding_kind (encoding) == PLUG_STREAM_AUDIO)
    return parse_audio (encoding, caps);

  g_autoptr (PlugHeader) header = gst_plug_caps_parse (caps, error);

  return header != NULL ? plug_setup_new (encoding, header) : NULL;
}

static gboolean
check_complete (const PlugSetup *setup, GError **error)
{
  if (setup->header != NULL)
    return plug_header_check_groups (setup->header, error);
  if (plug_encoding_kind (setup->encoding) == PLUG_STREAM_AUDIO &&
      (setup->rate == 0 || setup->channels == 0 ||
          (setup->encoding != PLUG_ENCODING_PCM && setup->codec_headers->len == 0)))
    return plug_fail (error, PLUG_ERROR_UNSUPPORTED,
        "the caps of %s audio lack its rate, channels or headers; a parser would supply them",
        plug_encoding_name (setup->encoding));
  return TRUE;
}

PlugSetup *
gst_plug_setup_from_complete_caps (GstCaps *caps, GError **error)
{
  g_autoptr (PlugSetup) setup = gst_plug_setup_from_caps (caps, error);

  return setup != NULL && check_complete (setup, error) ? g_steal_pointer (&setup) : NULL;
}

static void
set_stream_headers (GstCaps *caps, const PlugSetup *setup)
{
  GValue headers = G_VALUE_INIT;

  gst_value_array_init (&headers, setup->codec_headers->len);
  for (guint i = 0; i < setup->codec_headers->len; i++) {
    GBytes *bytes = setup->codec_headers->pdata[i];
    GValue header = G_VALUE_INIT;

    if (g_bytes_get_size (bytes) == 0)
      continue;

    GstBuffer *buffer = gst_buffer_new_wrapped_bytes (bytes);

    GST_BUFFER_FLAG_SET (buffer, GST_BUFFER_FLAG_HEADER);
    g_value_init (&header, GST_TYPE_BUFFER);
    gst_value_take_buffer (&header, buffer);
    gst_value_array_append_and_take_value (&headers, &header);
  }
  gst_structure_take_value (gst_caps_get_structure (caps, 0), "streamheader", &headers);
}

/* The channel mapping comes from the first header. */
static GstCaps *
opus_caps_new (const PlugSetup *setup)
{
  if (setup->codec_headers->len == 0 || g_bytes_get_size (setup->codec_headers->pdata[0]) == 0)
    return NULL;

  g_autoptr (GstBuffer) header = gst_buffer_new_wrapped_bytes (setup->codec_headers->pdata[0]);

  return gst_codec_utils_opus_create_caps_from_header (header, NULL);
}

GstCaps *
gst_plug_setup_to_caps (const PlugSetup *setup)
{
  if (setup == NULL)
    return gst_caps_new_empty_simple (GST_PLUME_SAMPLE);
  if (setup->header != NULL)
    return gst_plug_caps_new (plug_encoding_media_type (setup->encoding), setup->header);
  if (setup->encoding == PLUG_ENCODING_UNKNOWN) {
    g_autoptr (GstBuffer) description = gst_buffer_new_wrapped_bytes (setup->description);

    return gst_caps_new_simple (
        PLUG_MEDIA_UNKNOWN, "codec_data", GST_TYPE_BUFFER, description, NULL);
  }

  GstCaps *caps = setup->encoding == PLUG_ENCODING_OPUS ? opus_caps_new (setup) : NULL;

  if (caps == NULL)
    caps = gst_caps_new_empty_simple (plug_encoding_media_type (setup->encoding));
  gst_caps_set_simple (caps, "rate", G_TYPE_INT, (int) setup->rate, "channels", G_TYPE_INT,
      (int) setup->channels, NULL);
  if (setup->channel_mask != 0 || (setup->encoding == PLUG_ENCODING_PCM && setup->channels > 2))
    gst_caps_set_simple (caps, "channel-mask", GST_TYPE_BITMASK, setup->channel_mask, NULL);

  if (setup->encoding == PLUG_ENCODING_PCM)
    gst_caps_set_simple (caps, "format", G_TYPE_STRING, setup->sample_format, "layout",
        G_TYPE_STRING, "interleaved", NULL);
  if (setup->encoding == PLUG_ENCODING_FLAC)
    gst_caps_set_simple (caps, "framed", G_TYPE_BOOLEAN, TRUE, NULL);
  if (setup->encoding == PLUG_ENCODING_FLAC || setup->codec_headers->len > 1)
    set_stream_headers (caps, setup);
  return caps;
}

PlugPacket
gst_plug_packet_describe_buffer (PlugSetup *setup, GstBuffer *buffer)
{
  PlugEncoding encoding = setup != NULL ? setup->encoding : PLUG_ENCODING_UNKNOWN;
  const GstAudioClippingMeta *clipping =
      encoding == PLUG_ENCODING_OPUS ? gst_buffer_get_audio_clipping_meta (buffer) : NULL;
  guint frame_size = setup != NULL ? plug_setup_frame_size (setup) : 0;
  PlugPacket packet = {
    .setup = setup,
    .time = GST_BUFFER_PTS (buffer),
    .duration = GST_BUFFER_DURATION (buffer),
    .is_delta = encoding == PLUG_ENCODING_DELTA &&
        GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_DELTA_UNIT),
    .follows_loss = GST_BUFFER_IS_DISCONT (buffer),
  };

  if (clipping != NULL && clipping->format == GST_FORMAT_DEFAULT) {
    packet.clip_start = (guint32) clipping->start;
    packet.clip_end = (guint32) clipping->end;
  }
  if (packet.duration == PLUG_NO_TIME && frame_size > 0 && setup->rate > 0)
    packet.duration = gst_util_uint64_scale_round (
        gst_buffer_get_size (buffer) / frame_size, GST_SECOND, setup->rate);
  return packet;
}

PlugPacket *
gst_plug_packet_from_buffer (PlugSetup *setup, GstBuffer *buffer)
{
  PlugPacket *packet = plug_packet_new (setup, 0, 0, NULL);

  *packet = gst_plug_packet_describe_buffer (packet->setup, buffer);
  packet->data = copy_data (buffer);
  return packet;
}

GstBuffer *
gst_plug_buffer_from_bytes (GBytes *bytes)
{
  return g_bytes_get_size (bytes) > 0 ? gst_buffer_new_wrapped_bytes (bytes) : gst_buffer_new ();
}

GstBuffer *
gst_plug_packet_to_buffer (const PlugPacket *packet)
{
  GstBuffer *buffer = gst_plug_buffer_from_bytes (packet->data);

  GST_BUFFER_PTS (buffer) = packet->time;
  GST_BUFFER_DURATION (buffer) = packet->duration;
  if (packet->is_delta)
    GST_BUFFER_FLAG_SET (buffer, GST_BUFFER_FLAG_DELTA_UNIT);
  if (packet->follows_loss)
    GST_BUFFER_FLAG_SET (buffer, GST_BUFFER_FLAG_DISCONT);
  if (packet->clip_start != 0 || packet->clip_end != 0)
    gst_buffer_add_audio_clipping_meta (
        buffer, GST_FORMAT_DEFAULT, packet->clip_start, packet->clip_end);
  return buffer;
}

GstFlowReturn
gst_plug_pad_push_packet (GstPad *pad, const PlugPacket *packet)
{
  if (packet->data != NULL)
    return gst_pad_push (pad, gst_plug_packet_to_buffer (packet));
  gst_pad_push_event (pad, gst_event_new_gap (packet->time, packet->duration));
  return GST_FLOW_OK;
}
