/**
 * SECTION:element-plugaudiotranscode
 *
 * Takes PCM, FLAC or Opus and gives the #GstPlugAudioTranscode:codec that is asked for, using
 * GStreamer's own encoders and decoders. What is in that codec already passes untouched.
 *
 * Around those elements it does what they leave undone. Channels are never mixed, whatever their
 * layout. The order of 7 and 8 channels in FLAC is the same under every version of GStreamer. Holes
 * are filled ahead of an encoder, so later samples keep their times.
 *
 * |[
 * gst-launch-1.0 audiotestsrc num-buffers=50 ! plugaudiotranscode codec=flac ! \
 *     plugaudiotranscode codec=pcm ! plugwavenc ! filesink location=tone.wav
 * ]|
 */
#include "gstplugchannelmap.h"
#include "gstplugfields.h"
#include "gstplugflac.h"
#include "gstplugopuslayout.h"
#include "gstplugpads.h"

#define AUDIO_CAPS "audio/x-raw; audio/x-flac; audio/x-opus"

#define MAX_CODED_CHANNELS 8 /* of FLAC and Opus alike */
#define FLAC_MAX_DEPTH 24
#define FLAC_MAX_RATE 655350
#define OPUS_BITRATE_PER_CHANNEL 64000
#define OPUS_MAX_BITRATE 650000
/* audioconvert 1.22 crashes on more. */
#define MAX_CONVERTED_CHANNELS 63

typedef enum {
  CODEC_AUTO,
  CODEC_FLAC,
  CODEC_OPUS,
  CODEC_PCM,
} Codec;

#define GST_TYPE_PLUG_AUDIO_TRANSCODE (gst_plug_audio_transcode_get_type ())
G_DECLARE_FINAL_TYPE (
    GstPlugAudioTranscode, gst_plug_audio_transcode, GST, PLUG_AUDIO_TRANSCODE, GstBin)

struct _GstPlugAudioTranscode {
  GstBin parent;
  GstPad *srcpad;
  GstElement *head;
  Codec codec; /* under the object lock */

  /* The parts (child elements) are chosen when the first caps come, and last until the element is
   * stopped. */
  gboolean has_parts; /* atomic */
  gboolean encodes_flac;
  GstElement *tail; /* NULL once a part has proved to be missing */
};

G_DEFINE_FINAL_TYPE (GstPlugAudioTranscode, gst_plug_audio_transcode, GST_TYPE_BIN)
GST_ELEMENT_REGISTER_DECLARE (plugaudiotranscode);
GST_ELEMENT_REGISTER_DEFINE (
    plugaudiotranscode, "plugaudiotranscode", GST_RANK_NONE, GST_TYPE_PLUG_AUDIO_TRANSCODE);

static void
append_element (GstPlugAudioTranscode *self, GstElement *element)
{
  gst_bin_add (GST_BIN (self), element);
  if (self->tail == NULL)
    return;
  gst_element_sync_state_with_parent (element);
  gst_element_link_pads_full (self->tail, "src", element, "sink", GST_PAD_LINK_CHECK_NOTHING);
  self->tail = element;
}

static void append (GstPlugAudioTranscode *self, const char *factory, ...) G_GNUC_NULL_TERMINATED;

static void
append (GstPlugAudioTranscode *self, const char *factory, ...)
{
  va_list properties;

  va_start (properties, factory);
  const char *first = va_arg (properties, const char *);
  GstElement *element = gst_element_factory_make_valist (factory, first, properties);
  va_end (properties);

  if (element != NULL) {
    append_element (self, element);
    return;
  }
  GST_ELEMENT_ERROR (self, CORE, MISSING_PLUGIN,
      ("GStreamer has no %s element: install its base and good plugins", factory), (NULL));
  self->tail = NULL;
}

static void
probe_tail (GstPlugAudioTranscode *self, GstPadProbeCallback callback)
{
  g_autoptr (GstPad) pad =
      self->tail != NULL ? gst_element_get_static_pad (self->tail, "src") : NULL;

  if (pad != NULL)
    gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, callback, NULL, NULL);
}

/* The layout is pinned, since audioconvert would otherwise mix for whatever follows. */
static void
append_conversion (GstPlugAudioTranscode *self, const GstAudioInfo *info, GstAudioFormat format)
{
  g_autoptr (GstCaps) caps = gst_audio_info_to_caps (info);

  gst_caps_set_simple (caps, "format", G_TYPE_STRING, gst_audio_format_to_string (format), "layout",
      G_TYPE_STRING, "interleaved", NULL);
  gst_structure_remove_field (gst_caps_get_structure (caps, 0), "rate");
  if (info->channels <= MAX_CONVERTED_CHANNELS)
    append (self, "audioconvert", "dithering", GST_AUDIO_DITHER_NONE, NULL);
  append (self, "capsfilter", "caps", caps, NULL);
}

static GstPadProbeReturn
drop_gaps (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  return GST_EVENT_TYPE (info->data) == GST_EVENT_GAP ? GST_PAD_PROBE_DROP : GST_PAD_PROBE_OK;
}

/* An encoder counts samples, and would close up a hole. */
static void
append_filler (GstPlugAudioTranscode *self)
{
  append (self, "plugaudiofill", "from-start", FALSE, NULL);
  probe_tail (self, drop_gaps);
}

static void
append_flac_decoder (GstPlugAudioTranscode *self, GstCaps *caps)
{
  /* flacenc outputs whole frames, but its caps do not say so. */
  if (!gst_structure_has_field (gst_caps_get_structure (caps, 0), "framed")) {
    g_autoptr (GstCaps) framed = gst_caps_from_string ("audio/x-flac, framed=true");

    append (self, "capssetter", "caps", framed, NULL);
  }
  append (self, "flacdec", NULL);
  if (self->tail != NULL)
    gst_pad_add_probe (GST_AUDIO_DECODER_SINK_PAD (self->tail), GST_PAD_PROBE_TYPE_BUFFER,
        gst_plug_flac_mark_breaks, g_new0 (GstClockTime, 1), g_free);

  GstElement *map = gst_plug_flac_map_from_decoder (caps);

  if (map != NULL)
    append_element (self, map);
}

static void
append_flac_encoder (GstPlugAudioTranscode *self, const GstAudioInfo *info)
{
  int depth = GST_AUDIO_INFO_DEPTH (info);
  guint32 speakers = gst_plug_speakers_from_info (info);
  g_autofree char *comment = g_strdup_printf (PLUG_FLAC_MASK_COMMENT "0x%04X", speakers);

  self->encodes_flac = TRUE;
  if (depth > FLAC_MAX_DEPTH)
    GST_ELEMENT_WARNING (self, STREAM, FORMAT,
        ("FLAC holds 24 bits, so this %d-bit audio is rounded", depth), (NULL));
  append_conversion (self, info, depth > 16 ? GST_AUDIO_FORMAT_S24_32 : GST_AUDIO_FORMAT_S16);
  append_filler (self);
  if (info->channels > 1)
    append_element (self, gst_plug_flac_map_for_encoder (info->channels, speakers));
  /* The subset is for hardware players, and lacks some sample rates. */
  append (self, "flacenc", "streamable-subset", FALSE, "seekpoints", 0, NULL);
  if (self->tail != NULL &&
      (info->channels > 2 || speakers != plug_flac_default_speakers (info->channels)))
    gst_tag_setter_add_tags (
        GST_TAG_SETTER (self->tail), GST_TAG_MERGE_APPEND, GST_TAG_EXTENDED_COMMENT, comment, NULL);
  /* Given less than one block of sound, flacenc sends its segment ahead of its caps. */
  probe_tail (self, gst_plug_flac_wait_for_headers);
}

static void
append_opus_encoder (GstPlugAudioTranscode *self, const GstAudioInfo *info)
{
  append_conversion (self, info, GST_AUDIO_FORMAT_S16);
  append_filler (self);
  if (info->channels > 2 || !gst_plug_opus_has_layout (info))
    append_element (self, gst_plug_channel_map_new (info->channels, 0, gst_plug_order_to_wav (0)));
  append (self, "audioresample", NULL);
  append (self, "opusenc", "bitrate",
      MIN (OPUS_BITRATE_PER_CHANNEL * info->channels, OPUS_MAX_BITRATE), NULL);
  if (info->channels > 2 && gst_plug_opus_has_layout (info))
    probe_tail (self, gst_plug_opus_name_speakers);
}

static void
append_opus_decoder (GstPlugAudioTranscode *self, const GstStructure *fields)
{
  int family = 0;

  append (self, "opusdec", NULL);
  /* opusdec calls any two channels stereo. */
  if (gst_structure_get_int (fields, "channel-mapping-family", &family) &&
      family == GST_PLUG_OPUS_UNPOSITIONED_FAMILY)
    append_element (self, gst_plug_channel_map_new (2, 0, gst_plug_order_to_wav (0)));
}

/* Whether FLAC holds the audio without loss, and every FLAC decoder would give it back alike. */
static gboolean
suits_flac (const GstAudioInfo *info)
{
  int depth = GST_AUDIO_INFO_DEPTH (info);

  return (depth == 16 || depth == FLAC_MAX_DEPTH) && info->rate <= FLAC_MAX_RATE &&
      info->channels <= GST_PLUG_FLAC_MAX_PORTABLE_CHANNELS &&
      (GST_AUDIO_INFO_IS_UNPOSITIONED (info) ||
          gst_plug_speakers_from_info (info) == plug_flac_default_speakers (info->channels));
}

static void
append_encoder (GstPlugAudioTranscode *self, Codec codec, const GstAudioInfo *info)
{
  if (codec == CODEC_AUTO)
    codec = suits_flac (info) ? CODEC_FLAC : CODEC_PCM;

  if (codec == CODEC_PCM)
    append_conversion (self, info, gst_plug_wav_format_for (info->finfo));
  else if (info->channels > MAX_CODED_CHANNELS)
    GST_ELEMENT_ERROR (self, STREAM, FORMAT,
        ("%s holds up to %d channels, and the audio has %d; PCM and WAV hold any number",
            codec == CODEC_FLAC ? "FLAC" : "Opus", MAX_CODED_CHANNELS, info->channels),
        (NULL));
  else if (codec == CODEC_FLAC && info->rate > FLAC_MAX_RATE)
    GST_ELEMENT_ERROR (self, STREAM, FORMAT,
        ("FLAC holds up to %d Hz, and the audio has %d; PCM and WAV hold any rate", FLAC_MAX_RATE,
            info->rate),
        (NULL));
  else if (codec == CODEC_FLAC)
    append_flac_encoder (self, info);
  else
    append_opus_encoder (self, info);
}

static void
append_parts (GstPlugAudioTranscode *self, GstCaps *caps)
{
  const GstStructure *fields = gst_caps_get_structure (caps, 0);
  gboolean is_flac = gst_structure_has_name (fields, "audio/x-flac");
  Codec codec;
  GstAudioInfo info;

  g_object_get (self, "codec", &codec, NULL);
  if (gst_structure_has_name (fields, "audio/x-raw")) {
    if (gst_audio_info_from_caps (&info, caps))
      append_encoder (self, codec, &info);
  } else if (codec != CODEC_AUTO && codec != (is_flac ? CODEC_FLAC : CODEC_OPUS)) {
    if (is_flac)
      append_flac_decoder (self, caps);
    else
      append_opus_decoder (self, fields);
    /* The depth is known only from the decoder's caps, so a nested transcoder picks the encoder. */
    append_element (self, g_object_new (GST_TYPE_PLUG_AUDIO_TRANSCODE, "codec", codec, NULL));
  }
}

static void
expose_tail (GstPlugAudioTranscode *self)
{
  g_autoptr (GstPad) last =
      self->tail != NULL ? gst_element_get_static_pad (self->tail, "src") : NULL;

  gst_ghost_pad_set_target (GST_GHOST_PAD (self->srcpad), last);
}

static void
build (GstPlugAudioTranscode *self, GstCaps *caps)
{
  gst_ghost_pad_set_target (GST_GHOST_PAD (self->srcpad), NULL);
  append_parts (self, caps);
  expose_tail (self);
  g_atomic_int_set (&self->has_parts, TRUE);
}

/* Until there are caps, the bin's first element is also its last. */
static GstPadProbeReturn
build_on_caps (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  GstPlugAudioTranscode *self = data;
  GstEvent *event = gst_pad_probe_info_get_event (info);
  GstCaps *caps = NULL;

  if (GST_EVENT_TYPE (event) != GST_EVENT_CAPS || g_atomic_int_get (&self->has_parts))
    return GST_PAD_PROBE_OK;
  gst_event_parse_caps (event, &caps);
  build (self, caps);
  return GST_PAD_PROBE_OK;
}

/* Until the parts are chosen, caps queries are answered here. If they passed through, each side of
 * the bin would limit the other to its own format. */
static GstPadProbeReturn
accept_any_audio (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  GstPlugAudioTranscode *self = data;
  GstQuery *query = gst_pad_probe_info_get_query (info);
  g_autoptr (GstCaps) any = gst_pad_get_pad_template_caps (self->srcpad);
  GstCaps *caps = NULL;

  if (g_atomic_int_get (&self->has_parts))
    return GST_PAD_PROBE_OK;
  if (GST_QUERY_TYPE (query) == GST_QUERY_ACCEPT_CAPS) {
    gst_query_parse_accept_caps (query, &caps);
    gst_query_set_accept_caps_result (query, gst_caps_can_intersect (caps, any));
    return GST_PAD_PROBE_HANDLED;
  }
  if (GST_QUERY_TYPE (query) != GST_QUERY_CAPS)
    return GST_PAD_PROBE_OK;
  gst_query_parse_caps (query, &caps);

  g_autoptr (GstCaps) result =
      gst_caps_intersect_full (caps != NULL ? caps : any, any, GST_CAPS_INTERSECT_FIRST);

  gst_query_set_caps_result (query, result);
  return GST_PAD_PROBE_HANDLED;
}

static void
remove_parts (GstPlugAudioTranscode *self)
{
  GST_OBJECT_LOCK (self);
  g_autoptr (GList) parts = g_list_copy (GST_BIN_CHILDREN (self));
  GST_OBJECT_UNLOCK (self);

  for (GList *part = parts; part != NULL; part = part->next) {
    if (part->data != self->head) {
      gst_element_set_state (part->data, GST_STATE_NULL);
      gst_bin_remove (GST_BIN (self), part->data);
    }
  }
  self->tail = self->head;
  expose_tail (self);
  self->encodes_flac = FALSE;
  g_atomic_int_set (&self->has_parts, FALSE);
}

/* flacenc cannot be flushed, so after a seek a new one begins a new FLAC stream. */
static GstPadProbeReturn
rebuild_on_flush (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  GstPlugAudioTranscode *self = data;

  if (GST_EVENT_TYPE (info->data) != GST_EVENT_FLUSH_STOP || !self->encodes_flac)
    return GST_PAD_PROBE_OK;

  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);

  remove_parts (self);
  if (caps != NULL)
    build (self, caps);
  return GST_PAD_PROBE_OK;
}

static GstStateChangeReturn
gst_plug_audio_transcode_change_state (GstElement *element, GstStateChange transition)
{
  GstStateChangeReturn result =
      GST_ELEMENT_CLASS (gst_plug_audio_transcode_parent_class)->change_state (element, transition);

  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY)
    remove_parts (GST_PLUG_AUDIO_TRANSCODE (element));
  return result;
}

static void
gst_plug_audio_transcode_class_init (GstPlugAudioTranscodeClass *klass)
{
  static const GEnumValue codecs[] = {
    { CODEC_AUTO, "FLAC where that loses nothing, and otherwise unchanged", "auto" },
    { CODEC_FLAC, "FLAC, of up to 24 bits", "flac" },
    { CODEC_OPUS, "Opus, at 64 kbit/s a channel", "opus" },
    { CODEC_PCM, "PCM, in a format that a WAV file holds", "pcm" },
    { 0, NULL, NULL },
  };
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GType codec_type = g_enum_register_static ("GstPlugAudioCodec", codecs);

  element_class->change_state = gst_plug_audio_transcode_change_state;

  gst_plug_class_add_field (klass, offsetof (GstPlugAudioTranscode, codec),
      g_param_spec_enum (
          "codec", "Codec", "What to give", codec_type, CODEC_AUTO, GST_PLUG_FIELD_READY));
  gst_type_mark_as_plugin_api (codec_type, 0);

  gst_plug_class_add_pads (klass, AUDIO_CAPS, AUDIO_CAPS);
  gst_element_class_set_static_metadata (element_class, "Audio transcoder", "Generic/Bin/Audio",
      "Converts between PCM, FLAC and Opus, keeping channels and times", "The Plug contributors");
}

static void
gst_plug_audio_transcode_init (GstPlugAudioTranscode *self)
{
  gst_plug_fields_init (self);
  self->head = self->tail = gst_element_factory_make ("identity", NULL);
  gst_bin_add (GST_BIN (self), self->head);

  g_autoptr (GstPad) sink = gst_element_get_static_pad (self->head, "sink");
  g_autoptr (GstPad) src = gst_element_get_static_pad (self->head, "src");

  self->srcpad = gst_plug_add_ghost_pad (self, self->head, "src");
  gst_plug_add_ghost_pad (self, self->head, "sink");
  gst_pad_add_probe (sink, GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM, accept_any_audio, self, NULL);
  gst_pad_add_probe (src, GST_PAD_PROBE_TYPE_QUERY_UPSTREAM, accept_any_audio, self, NULL);
  gst_pad_add_probe (sink, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, build_on_caps, self, NULL);
  gst_pad_add_probe (sink, GST_PAD_PROBE_TYPE_EVENT_FLUSH, rebuild_on_flush, self, NULL);
}
