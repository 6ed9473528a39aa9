#include "common/audio.h"

#include "common/pipeline.h"

#include <gst/audio/audio.h>

#define MAX_CODED_CHANNELS 8 /* of FLAC and Opus alike */
#define FLAC_MAX_DEPTH 24
#define FLAC_MAX_RATE 655350
#define OPUS_BITRATE_PER_CHANNEL 64000
#define OPUS_MAX_BITRATE 650000

typedef struct {
  GstElement *bin;
  GstElement *tail; /* NULL once an element has proved to be missing */
  CliAudioCodec codec;
} Coder;

static void append (Coder *coder, const char *factory, ...) G_GNUC_NULL_TERMINATED;

static void
append (Coder *coder, const char *factory, ...)
{
  va_list properties;

  if (coder->tail == NULL)
    return;
  va_start (properties, factory);
  const char *first = va_arg (properties, const char *);
  GstElement *element = gst_element_factory_make_valist (factory, first, properties);
  va_end (properties);

  if (element == NULL) {
    GST_ELEMENT_ERROR (coder->bin, CORE, MISSING_PLUGIN, (CLI_MISSING_ELEMENT, factory), (NULL));
  } else {
    gst_bin_add (GST_BIN (coder->bin), element);
    gst_element_sync_state_with_parent (element);
    gst_element_link_pads_full (coder->tail, "src", element, "sink", GST_PAD_LINK_CHECK_NOTHING);
  }
  coder->tail = element;
}

/* Whether @encoder has a place for each channel of @info. */
static gboolean
knows_layout (const char *encoder, const GstAudioInfo *info)
{
  g_autoptr (GstElementFactory) factory = gst_element_factory_find (encoder);
  g_autoptr (GstCaps) caps = gst_audio_info_to_caps (info);

  gst_structure_remove_fields (gst_caps_get_structure (caps, 0), "format", "layout", "rate", NULL);
  return factory == NULL || gst_element_factory_can_sink_any_caps (factory, caps);
}

/* Left to itself, audioconvert would mix them for the speakers that the encoder does know. */
static void
keep_channels_apart (GstElement *converter, int n_channels)
{
  g_autoptr (GString) identity = g_string_new ("<");

  for (int row = 0; row < n_channels; row++) {
    g_string_append (identity, row > 0 ? ",<" : "<");
    for (int column = 0; column < n_channels; column++)
      g_string_append_printf (identity, "%s(float)%d", column > 0 ? "," : "", row == column);
    g_string_append_c (identity, '>');
  }
  g_string_append_c (identity, '>');
  gst_util_set_object_arg (G_OBJECT (converter), "mix-matrix", identity->str);
}

/* @encoder is the one that follows, or NULL. */
static void
append_conversion (
    Coder *coder, const GstAudioInfo *info, const char *encoder, GstAudioFormat format)
{
  g_autoptr (GstCaps) caps = gst_caps_new_simple ("audio/x-raw", "format", G_TYPE_STRING,
      gst_audio_format_to_string (format), "channels", G_TYPE_INT, info->channels, "layout",
      G_TYPE_STRING, "interleaved", NULL);

  append (coder, "audioconvert", "dithering", GST_AUDIO_DITHER_NONE, NULL);
  if (coder->tail != NULL && encoder != NULL && !knows_layout (encoder, info))
    keep_channels_apart (coder->tail, info->channels);
  append (coder, "capsfilter", "caps", caps, NULL);
}

/* The format of a WAV file that holds @format with no loss. */
static GstAudioFormat
wav_format (const GstAudioFormatInfo *format)
{
  if (GST_AUDIO_FORMAT_INFO_IS_FLOAT (format))
    return format->depth > 32 ? GST_AUDIO_FORMAT_F64LE : GST_AUDIO_FORMAT_F32LE;
  if (format->depth > 16)
    return format->depth > 24 ? GST_AUDIO_FORMAT_S32LE : GST_AUDIO_FORMAT_S24LE;
  return format->depth > 8 ? GST_AUDIO_FORMAT_S16LE : GST_AUDIO_FORMAT_U8;
}

static gboolean
suits_flac (const GstAudioInfo *info)
{
  int depth = GST_AUDIO_INFO_DEPTH (info);

  return (depth == 16 || depth == FLAC_MAX_DEPTH) && info->rate <= FLAC_MAX_RATE &&
      knows_layout ("flacenc", info);
}

/* What is dropped here stays on the pad, and is sent again after the caps. */
static GstPadProbeReturn
wait_for_flac_headers (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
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

static void
append_flac_encoder (Coder *coder, const GstAudioInfo *info)
{
  int depth = GST_AUDIO_INFO_DEPTH (info);

  if (depth > FLAC_MAX_DEPTH)
    GST_ELEMENT_WARNING (coder->bin, STREAM, FORMAT,
        ("FLAC holds 24 bits, so this %d-bit audio is rounded", depth), (NULL));
  append_conversion (
      coder, info, "flacenc", depth > 16 ? GST_AUDIO_FORMAT_S24_32 : GST_AUDIO_FORMAT_S16);
  /* The subset is for hardware players, and lacks some sample rates. */
  append (coder, "flacenc", "streamable-subset", FALSE, "seekpoints", 0, NULL);
  if (coder->tail == NULL)
    return;

  /* Given less than one block of sound, flacenc sends its segment ahead of its caps. */
  g_autoptr (GstPad) pad = gst_element_get_static_pad (coder->tail, "src");

  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, wait_for_flac_headers, NULL, NULL);
}

static void
append_opus_encoder (Coder *coder, const GstAudioInfo *info)
{
  append_conversion (coder, info, "opusenc", GST_AUDIO_FORMAT_S16);
  append (coder, "audioresample", NULL);
  append (coder, "opusenc", "bitrate",
      MIN (OPUS_BITRATE_PER_CHANNEL * info->channels, OPUS_MAX_BITRATE), NULL);
}

static void
append_encoder (Coder *coder, const GstAudioInfo *info)
{
  CliAudioCodec codec = coder->codec;

  if (codec == CLI_AUDIO_AUTO)
    codec = suits_flac (info) ? CLI_AUDIO_FLAC : CLI_AUDIO_PCM;

  if (codec == CLI_AUDIO_PCM)
    append_conversion (coder, info, NULL, wav_format (info->finfo));
  else if (info->channels > MAX_CODED_CHANNELS)
    GST_ELEMENT_ERROR (coder->bin, STREAM, FORMAT,
        ("%s holds up to %d channels, and the audio has %d; PCM and WAV hold any number",
            codec == CLI_AUDIO_FLAC ? "FLAC" : "Opus", MAX_CODED_CHANNELS, info->channels),
        (NULL));
  else if (codec == CLI_AUDIO_FLAC)
    append_flac_encoder (coder, info);
  else
    append_opus_encoder (coder, info);
}

static void
append_coder (Coder *coder, const GstCaps *caps)
{
  const GstStructure *fields = gst_caps_get_structure (caps, 0);
  gboolean is_flac = gst_structure_has_name (fields, "audio/x-flac");
  GstAudioInfo info;

  if (gst_structure_has_name (fields, "audio/x-raw") && gst_audio_info_from_caps (&info, caps)) {
    append_encoder (coder, &info);
  } else if (coder->codec != CLI_AUDIO_AUTO &&
      coder->codec != (is_flac ? CLI_AUDIO_FLAC : CLI_AUDIO_OPUS)) {
    /* Only the decoder can tell the depth, so a second coder takes over from it. */
    append (coder, is_flac ? "flacdec" : "opusdec", NULL);
    if (coder->tail != NULL) {
      GstElement *rest = cli_audio_coder_new (coder->codec);

      gst_bin_add (GST_BIN (coder->bin), rest);
      gst_element_sync_state_with_parent (rest);
      gst_element_link (coder->tail, rest);
      coder->tail = rest;
    }
  }
}

/* Until there are caps, the bin's first element is also its last. */
static GstPadProbeReturn
build_on_caps (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Coder *coder = data;
  GstEvent *event = gst_pad_probe_info_get_event (info);
  GstCaps *caps = NULL;

  if (GST_EVENT_TYPE (event) != GST_EVENT_CAPS)
    return GST_PAD_PROBE_OK;

  g_autoptr (GstPad) ghost = gst_element_get_static_pad (coder->bin, "src");

  gst_event_parse_caps (event, &caps);
  gst_ghost_pad_set_target (GST_GHOST_PAD (ghost), NULL);
  append_coder (coder, caps);
  if (coder->tail != NULL) {
    g_autoptr (GstPad) last = gst_element_get_static_pad (coder->tail, "src");

    gst_ghost_pad_set_target (GST_GHOST_PAD (ghost), last);
  }
  return GST_PAD_PROBE_REMOVE;
}

/* Until there are caps, neither side of the bin has a say in what the other can have. */
static GstPadProbeReturn
accept_any_audio (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  GstQuery *query = gst_pad_probe_info_get_query (info);

  if (gst_pad_has_current_caps (pad))
    return GST_PAD_PROBE_REMOVE;
  if (GST_QUERY_TYPE (query) == GST_QUERY_ACCEPT_CAPS) {
    gst_query_set_accept_caps_result (query, TRUE);
    return GST_PAD_PROBE_HANDLED;
  }
  if (GST_QUERY_TYPE (query) == GST_QUERY_CAPS) {
    g_autoptr (GstCaps) any = gst_caps_new_any ();
    GstCaps *filter = NULL;

    gst_query_parse_caps (query, &filter);
    gst_query_set_caps_result (query, filter != NULL ? filter : any);
    return GST_PAD_PROBE_HANDLED;
  }
  return GST_PAD_PROBE_OK;
}

GstElement *
cli_audio_coder_new (CliAudioCodec codec)
{
  GstElement *bin = gst_bin_new (NULL);
  GstElement *head = gst_element_factory_make ("identity", NULL);
  g_autoptr (GstPad) sink = gst_element_get_static_pad (head, "sink");
  g_autoptr (GstPad) src = gst_element_get_static_pad (head, "src");
  Coder *coder = g_new (Coder, 1);

  *coder = (Coder){ bin, head, codec };
  gst_bin_add (GST_BIN (bin), head);
  gst_element_add_pad (bin, gst_ghost_pad_new ("sink", sink));
  gst_element_add_pad (bin, gst_ghost_pad_new ("src", src));
  gst_pad_add_probe (sink, GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM, accept_any_audio, NULL, NULL);
  gst_pad_add_probe (src, GST_PAD_PROBE_TYPE_QUERY_UPSTREAM, accept_any_audio, NULL, NULL);
  gst_pad_add_probe (sink, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, build_on_caps, coder, g_free);
  return bin;
}
