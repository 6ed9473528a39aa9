#include "gstplumecaps.h"

#include "base/error.h"

#include <gst/pbutils/codec-utils.h>

static const char *const media_types[] = {
  [PLUG_PLM_CURVES] = GST_PLUG_CURVES,
  [PLUG_PLM_DELTA] = GST_PLUG_DELTA,
  [PLUG_PLM_RAW] = GST_PLUG_RAW,
  [PLUG_PLM_PCM] = "audio/x-raw",
  [PLUG_PLM_FLAC] = "audio/x-flac",
  [PLUG_PLM_OPUS] = "audio/x-opus",
};

static void
add_codec_header (PlugPlmSetup *setup, GstBuffer *buffer)
{
  gpointer data;
  gsize size;

  gst_buffer_extract_dup (buffer, 0, gst_buffer_get_size (buffer), &data, &size);
  g_ptr_array_add (setup->codec_headers, g_bytes_new_take (data, size));
}

/* Opus from a network comes without the header that it has in a file. */
static void
make_opus_header (PlugPlmSetup *setup, GstCaps *caps)
{
  guint32 rate;
  guint8 channels, family, n_streams, n_coupled, mapping[256];

  if (!gst_codec_utils_opus_parse_caps (
          caps, &rate, &channels, &family, &n_streams, &n_coupled, mapping))
    return;
  setup->rate = rate != 0 ? rate : PLUG_PLM_OPUS_RATE;
  setup->channels = channels != 0 ? channels : 2;

  g_autoptr (GstBuffer) header = gst_codec_utils_opus_create_header (
      setup->rate, setup->channels, family, n_streams, n_coupled, mapping, 0, 0);

  if (header != NULL)
    add_codec_header (setup, header);
}

static gboolean
parse_audio (PlugPlmSetup *setup, GstCaps *caps, GError **error)
{
  const GstStructure *fields = gst_caps_get_structure (caps, 0);
  const GValue *headers = gst_structure_get_value (fields, "streamheader");
  int rate = setup->encoding == PLUG_PLM_OPUS ? PLUG_PLM_OPUS_RATE : 0;
  int channels = 0;

  gst_structure_get_int (fields, "rate", &rate);
  gst_structure_get_int (fields, "channels", &channels);
  gst_structure_get (fields, "channel-mask", GST_TYPE_BITMASK, &setup->channel_mask, NULL);
  setup->rate = MAX (rate, 0);
  setup->channels = MAX (channels, 0);
  if (setup->encoding == PLUG_PLM_PCM)
    setup->sample_format = g_strdup (gst_structure_get_string (fields, "format"));

  for (guint i = 0; GST_VALUE_HOLDS_ARRAY (headers) && i < gst_value_array_get_size (headers);
       i++) {
    const GValue *header = gst_value_array_get_value (headers, i);

    if (GST_VALUE_HOLDS_BUFFER (header))
      add_codec_header (setup, gst_value_get_buffer (header));
  }
  if (setup->encoding == PLUG_PLM_OPUS && setup->codec_headers->len == 0)
    make_opus_header (setup, caps);

  if (setup->rate == 0 || setup->channels == 0 ||
      (setup->encoding != PLUG_PLM_PCM && setup->codec_headers->len == 0))
    return plug_fail (error, PLUG_ERROR_UNSUPPORTED,
        "the caps of %s audio lack its rate, channels or headers; a parser would supply them",
        plug_plm_encoding_name (setup->encoding));
  return TRUE;
}

PlugPlmSetup *
gst_plume_setup_from_caps (GstCaps *caps, GError **error)
{
  const char *media_type = gst_structure_get_name (gst_caps_get_structure (caps, 0));
  PlugPlmEncoding encoding = PLUG_PLM_CURVES;

  while (encoding < PLUG_PLM_OPUS && !g_str_equal (media_types[encoding], media_type))
    encoding++;

  if (plug_plm_encoding_kind (encoding) == PLUG_PLM_AUDIO) {
    g_autoptr (PlugPlmSetup) setup = plug_plm_setup_new (encoding, NULL);

    return parse_audio (setup, caps, error) ? g_steal_pointer (&setup) : NULL;
  }

  g_autoptr (PlugHeader) header = gst_plug_caps_parse (caps, error);

  if (header == NULL || !plug_header_check_groups (header, error))
    return NULL;
  return plug_plm_setup_new (encoding, header);
}

static void
set_stream_headers (GstCaps *caps, const PlugPlmSetup *setup)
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
opus_caps_new (const PlugPlmSetup *setup)
{
  if (setup->codec_headers->len == 0 || g_bytes_get_size (setup->codec_headers->pdata[0]) == 0)
    return NULL;

  g_autoptr (GstBuffer) header = gst_buffer_new_wrapped_bytes (setup->codec_headers->pdata[0]);

  return gst_codec_utils_opus_create_caps_from_header (header, NULL);
}

GstCaps *
gst_plume_setup_to_caps (const PlugPlmSetup *setup)
{
  if (setup->header != NULL)
    return gst_plug_caps_new (media_types[setup->encoding], setup->header);

  GstCaps *caps = setup->encoding == PLUG_PLM_OPUS ? opus_caps_new (setup) : NULL;

  if (caps == NULL)
    caps = gst_caps_new_empty_simple (media_types[setup->encoding]);
  gst_caps_set_simple (caps, "rate", G_TYPE_INT, (int) setup->rate, "channels", G_TYPE_INT,
      (int) setup->channels, NULL);
  if (setup->channel_mask != 0 || (setup->encoding == PLUG_PLM_PCM && setup->channels > 2))
    gst_caps_set_simple (caps, "channel-mask", GST_TYPE_BITMASK, setup->channel_mask, NULL);

  if (setup->encoding == PLUG_PLM_PCM)
    gst_caps_set_simple (caps, "format", G_TYPE_STRING, setup->sample_format, "layout",
        G_TYPE_STRING, "interleaved", NULL);
  if (setup->encoding == PLUG_PLM_FLAC)
    gst_caps_set_simple (caps, "framed", G_TYPE_BOOLEAN, TRUE, NULL);
  if (setup->encoding == PLUG_PLM_FLAC || setup->codec_headers->len > 1)
    set_stream_headers (caps, setup);
  return caps;
}
