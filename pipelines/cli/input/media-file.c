#include "input/media-file.h"

#include "base/containers.h"
#include "base/error.h"
#include "common/pipeline.h"
#include "common/report.h"
#include "exact/input.h"
#include "formats/audio/flac-layout.h"
#include "formats/open.h"
#include "formats/text.h"

#include <gst/base/gsttypefindhelper.h>
#include <gst/pbutils/descriptions.h>

#define MAX_NAMED_CHUNKS 16
#define TYPE_FIND_SIZE (64 << 10)

typedef struct _Survey Survey;

/* A stream of the file, of any kind. */
typedef struct {
  Survey *survey;
  GstPad *pad;
  GstCaps *caps;
  char *id;
  guint64 size;
  GstClockTime start; /* or none */
} Part;

/* One pass over a file that takes it apart, and decodes nothing. */
struct _Survey {
  GstElement *bin;
  GMutex lock;
  GstCaps *type;    /* of the whole file, or NULL */
  GPtrArray *parts; /* of Part */
  gboolean is_listed;
  GstTagList *tags;
  gboolean has_chapters;
};

/* Those of @type that take @caps. */
static GList *
list_factories (GstElementFactoryListType type, const GstCaps *caps)
{
  GList *all = gst_element_factory_list_get_elements (type, GST_RANK_MARGINAL);
  GList *found = gst_element_factory_list_filter (all, caps, GST_PAD_SINK, FALSE);

  gst_plugin_feature_list_free (all);
  return found;
}

static gboolean
has_factory (GstElementFactoryListType type, const GstCaps *caps)
{
  g_autolist (GstElementFactory) found = list_factories (type, caps);

  return found != NULL;
}

static const char *
media_type (const GstCaps *caps)
{
  return gst_caps_get_size (caps) > 0 ? gst_structure_get_name (gst_caps_get_structure (caps, 0))
                                      : "";
}

gboolean
cli_caps_are_container (const GstCaps *caps)
{
  return has_factory (GST_ELEMENT_FACTORY_TYPE_DEMUXER, caps);
}

gboolean
cli_caps_are_audio (const GstCaps *caps)
{
  return g_str_has_prefix (media_type (caps), "audio/");
}

/* Of the others, faad drops the first frame, fdkaacdec adds a delay of its own, and avdec_mp3 may
 * ignore the clipping that the parser asks for. */
gboolean
cli_decoder_keeps_time (GstElementFactory *factory, const GstCaps *caps)
{
  return !g_str_equal (media_type (caps), "audio/mpeg") ||
      !gst_element_factory_list_is_type (factory, GST_ELEMENT_FACTORY_TYPE_DECODER) ||
      g_str_equal (GST_OBJECT_NAME (factory), "mpg123audiodec") ||
      g_str_has_prefix (GST_OBJECT_NAME (factory), "avdec_aac");
}

static gboolean
can_be_decoded (const GstCaps *caps)
{
  g_autolist (GstElementFactory) decoders = list_factories (GST_ELEMENT_FACTORY_TYPE_DECODER, caps);

  for (GList *decoder = decoders; decoder != NULL; decoder = decoder->next) {
    if (cli_decoder_keeps_time (decoder->data, caps))
      return TRUE;
  }
  return g_str_equal (media_type (caps), "audio/x-raw");
}

static GstPadProbeReturn
offer_only_pushing (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  GstQuery *query = gst_pad_probe_info_get_query (info);

  if (GST_QUERY_TYPE (query) != GST_QUERY_SCHEDULING)
    return GST_PAD_PROBE_OK;
  gst_query_add_scheduling_mode (query, GST_PAD_MODE_PUSH);
  return GST_PAD_PROBE_HANDLED;
}

/* Between an element and the decodebin that holds it. */
typedef struct {
  GstBus *inner;
  GstBus *outer;
  GThread *plugger;
} Relay;

static void
relay_free (gpointer data)
{
  Relay *relay = data;

  gst_object_unref (relay->inner);
  gst_object_unref (relay->outer);
  g_free (relay);
}

static GstBusSyncReply
relay_message (GstBus *bus, GstMessage *message, gpointer data)
{
  const Relay *relay = data;

  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR && g_thread_self () != relay->plugger)
    gst_bus_post (relay->outer, gst_message_ref (message));
  gst_bus_post (relay->inner, message);
  return GST_BUS_DROP;
}

/* decodebin discards an element's errors until just after it has started the element's thread. If
 * a demuxer fails at once, the pipeline would then wait for ever. */
static void
relay_errors (GstElement *decodebin, GstElement *element, gpointer unused)
{
  if (!gst_element_factory_list_is_type (gst_element_get_factory (element),
          GST_ELEMENT_FACTORY_TYPE_DEMUXER | GST_ELEMENT_FACTORY_TYPE_PARSER))
    return;

  g_autoptr (GstBus) bus = g_object_new (GST_TYPE_BUS, "enable-async", FALSE, NULL);
  const Relay relay = { gst_element_get_bus (element), gst_element_get_bus (decodebin),
    g_thread_self () };

  gst_object_ref_sink (bus);
  gst_bus_set_sync_handler (bus, relay_message, g_memdup2 (&relay, sizeof relay), relay_free);
  gst_element_set_bus (element, bus);
}

static GstPadProbeReturn
patch_file (GstPad *pad, GstPadProbeInfo *info, gpointer delays)
{
  GstBuffer *block = info->data = gst_buffer_make_writable (info->data);
  GstMapInfo map;

  if (gst_buffer_map (block, &map, GST_MAP_READWRITE)) {
    plug_encoder_delays_patch (delays, GST_BUFFER_OFFSET (block), map.data, map.size);
    gst_buffer_unmap (block, &map);
  }
  return GST_PAD_PROBE_OK;
}

void
cli_media_file_patch (const CliMediaFile *file, GstElement *filesrc)
{
  if (file->delays.patches->len > 0)
    cli_element_add_probe (
        filesrc, "src", GST_PAD_PROBE_TYPE_BUFFER, patch_file, (gpointer) &file->delays);
}

void
cli_media_file_set_up (const CliMediaFile *file, GstElement *filesrc, GstElement *decodebin)
{
  /* If it can pull, wavparse 1.22 gives nothing of a file whose samples end in a padding byte. */
  if (file->wav != NULL)
    cli_element_add_probe (
        filesrc, "src", GST_PAD_PROBE_TYPE_QUERY_UPSTREAM, offer_only_pushing, NULL);
  if (decodebin != NULL)
    g_signal_connect (decodebin, "element-added", G_CALLBACK (relay_errors), NULL);
}

static void
part_free (gpointer data)
{
  Part *part = data;

  gst_object_unref (part->pad);
  gst_caps_unref (part->caps);
  g_free (part->id);
  g_free (part);
}

/* A bare MP3 or FLAC file needs its parser, which alone knows its length and tags. */
static gboolean
goes_deeper (GstElement *decodebin, GstPad *pad, GstCaps *caps, Survey *survey)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&survey->lock);

  if (survey->type == NULL)
    survey->type = gst_caps_ref (caps);
  return cli_caps_are_container (caps) ||
      (cli_caps_are_audio (caps) && has_factory (GST_ELEMENT_FACTORY_TYPE_PARSER, caps) &&
          !gst_structure_has_field (gst_caps_get_structure (caps, 0), "rate"));
}

static void
note_event (Survey *survey, GstEvent *event)
{
  GstTagList *tags = NULL;

  survey->has_chapters |= GST_EVENT_TYPE (event) == GST_EVENT_TOC;
  if (GST_EVENT_TYPE (event) == GST_EVENT_TAG) {
    gst_event_parse_tag (event, &tags);
    gst_tag_list_insert (survey->tags, tags, GST_TAG_MERGE_KEEP);
  }
}

GstClockTime
cli_pad_get_running_time (GstPad *pad, GstClockTime timestamp, GstClockTime without_segment)
{
  g_autoptr (GstEvent) event = gst_pad_get_sticky_event (pad, GST_EVENT_SEGMENT, 0);
  const GstSegment *segment = NULL;

  if (event != NULL)
    gst_event_parse_segment (event, &segment);
  if (segment == NULL || segment->format != GST_FORMAT_TIME)
    return without_segment;
  return gst_segment_to_running_time (segment, GST_FORMAT_TIME, MAX (timestamp, segment->start));
}

static GstPadProbeReturn
measure_part (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Part *part = data;
  Survey *survey = part->survey;
  gint64 duration = -1;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&survey->lock);

  if (GST_IS_EVENT (info->data)) {
    note_event (survey, info->data);
    return GST_PAD_PROBE_OK;
  }
  part->size += gst_buffer_get_size (info->data);
  if (!GST_CLOCK_TIME_IS_VALID (part->start) && GST_BUFFER_PTS_IS_VALID (info->data))
    part->start = cli_pad_get_running_time (pad, GST_BUFFER_PTS (info->data), 0);
  /* With one stream there is no size to report, so the top of the file tells all. A parser needs
   * some frames to estimate the length, which decides the header of a WAV output. */
  if (survey->is_listed && survey->parts->len == 1 &&
      !GST_BUFFER_FLAG_IS_SET (info->data, GST_BUFFER_FLAG_HEADER) &&
      gst_pad_query_duration (part->pad, GST_FORMAT_TIME, &duration) && duration >= 0) {
    gst_element_post_message (survey->bin, gst_message_new_eos (GST_OBJECT (survey->bin)));
    return GST_PAD_PROBE_REMOVE;
  }
  return GST_PAD_PROBE_OK;
}

/* Pads that come after the list is complete are the next link of a chained Ogg file. */
static void
add_part (GstElement *decodebin, GstPad *pad, Survey *survey)
{
  GstElement *sink = gst_element_factory_make_full ("fakesink", "async", FALSE, NULL);
  g_autoptr (GstPad) sinkpad = gst_element_get_static_pad (sink, "sink");
  GstCaps *caps = gst_pad_get_current_caps (pad);
  Part *part = g_new (Part, 1);

  *part =
      (Part){ survey, gst_object_ref (pad), caps != NULL ? caps : gst_pad_query_caps (pad, NULL),
        gst_pad_get_stream_id (pad), 0, GST_CLOCK_TIME_NONE };
  g_mutex_lock (&survey->lock);
  if (survey->is_listed) {
    part_free (part);
  } else {
    g_ptr_array_add (survey->parts, part);
    gst_pad_add_probe (sinkpad, GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM,
        measure_part, part, NULL);
  }
  g_mutex_unlock (&survey->lock);
  gst_bin_add (GST_BIN (survey->bin), sink);
  gst_element_set_state (sink, GST_STATE_PLAYING);
  gst_pad_link_full (pad, sinkpad, GST_PAD_LINK_CHECK_NOTHING);
}

static void
end_list (GstElement *decodebin, Survey *survey)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&survey->lock);

  survey->is_listed = TRUE;
}

static void
name_left_out (CliMediaFile *file, const char *what, guint64 size)
{
  g_string_append_printf (
      file->left_out, "%s%s (%s)", file->left_out->len > 0 ? ", " : "", what, cli_size (size).text);
}

/* Those that say how the file was coded, and not what is in it. */
static gboolean
is_technical (const char *tag, const char *text)
{
  static const char *const tags[] = { GST_TAG_CODEC, GST_TAG_AUDIO_CODEC, GST_TAG_VIDEO_CODEC,
    GST_TAG_SUBTITLE_CODEC, GST_TAG_CONTAINER_FORMAT, GST_TAG_BITRATE, GST_TAG_NOMINAL_BITRATE,
    GST_TAG_MINIMUM_BITRATE, GST_TAG_MAXIMUM_BITRATE, GST_TAG_DURATION, GST_TAG_ENCODER,
    GST_TAG_ENCODER_VERSION, GST_TAG_SERIAL, GST_TAG_APPLICATION_NAME, GST_TAG_LANGUAGE_CODE,
    "has-crc", "channel-mode", "container-specific-track-id", NULL };

  return g_strv_contains (tags, tag) ||
      (g_str_equal (tag, GST_TAG_EXTENDED_COMMENT) &&
          g_regex_match_simple ("^(DURATION=|ENCODER=|iTunSMPB|" PLUG_FLAC_MASK_COMMENT ")", text,
              G_REGEX_CASELESS | G_REGEX_RAW, 0));
}

static guint64
measure_tag (const GstTagList *tags, const char *tag)
{
  guint64 size = 0;

  for (guint i = 0; i < gst_tag_list_get_tag_size (tags, tag); i++) {
    const GValue *value = gst_tag_list_get_value_index (tags, tag, i);
    GstBuffer *data = GST_VALUE_HOLDS_SAMPLE (value)
        ? gst_sample_get_buffer (gst_value_get_sample (value))
        : NULL;
    g_autofree char *text = G_VALUE_HOLDS_STRING (value) ? g_value_dup_string (value)
        : data == NULL                                   ? gst_value_serialize (value)
                                                         : NULL;

    if (data != NULL)
      size += gst_buffer_get_size (data);
    else if (text != NULL && !is_technical (tag, text))
      size += strlen (text);
  }
  return size;
}

static void
name_tags (CliMediaFile *file, const Survey *survey)
{
  for (int i = 0; i < gst_tag_list_n_tags (survey->tags); i++) {
    const char *tag = gst_tag_list_nth_tag_name (survey->tags, i);
    g_autofree char *what = g_strdup_printf ("the tag '%s'", tag);
    guint64 size = measure_tag (survey->tags, tag);

    if (size > 0)
      name_left_out (file, what, size);
  }
  if (survey->has_chapters)
    g_string_append (file->left_out, file->left_out->len > 0 ? ", chapters" : "chapters");
}

static void
name_chunks (CliMediaFile *file)
{
  const GArray *chunks = file->wav->unread;
  guint64 rest = 0;

  for (guint i = 0; i < chunks->len; i++) {
    const PlugWavChunk *chunk = &g_array_index (chunks, PlugWavChunk, i);
    g_autofree char *id = g_strchomp (g_strdup (chunk->id));
    g_autofree char *what = g_strdup_printf (
        "the %s chunk%s", id, g_str_equal (id, "bext") ? " other than its time reference" : "");

    if (i < MAX_NAMED_CHUNKS)
      name_left_out (file, *id != '\0' ? what : "what follows the last chunk", chunk->size);
    else
      rest += chunk->size;
  }
  if (rest > 0)
    name_left_out (file, "more chunks", rest);
}

static char *
dup_description (const GstCaps *caps)
{
  char *description = gst_caps_is_fixed (caps) ? gst_pb_utils_get_codec_description (caps) : NULL;

  return description != NULL ? description : g_strdup (media_type (caps));
}

static char *
dup_part_description (const Part *part)
{
  g_autofree char *codec = dup_description (part->caps);
  const char *type = media_type (part->caps);
  int version = 0;

  if (g_str_has_prefix (type, "video/") || g_str_has_prefix (type, "image/"))
    return g_strdup_printf ("video in %s", codec);
  if (!cli_caps_are_audio (part->caps))
    return g_strdup_printf ("subtitles or other data in %s", codec);
  gst_structure_get_int (gst_caps_get_structure (part->caps, 0), "mpegversion", &version);
  return g_strdup_printf ("audio in %s, which needs GStreamer's %s", codec,
      version == 1 ? "mpg123 plugin: install gstreamer1.0-plugins-good"
                   : "libav plugin: install gstreamer1.0-libav");
}

/* The track's number in the file, which demuxers put after the last '/' of a stream id; or 0. */
static guint
track_number (const char *id)
{
  const char *slash = id != NULL ? strrchr (id, '/') : NULL;

  return slash != NULL ? (guint) g_ascii_strtoull (slash + 1, NULL, 10) : 0;
}

static PlugSourceStream *
add_track (CliMediaFile *file, CliMediaTrack track, GstClockTime duration)
{
  g_autofree char *name = file->tracks->len == 0
      ? g_strdup (file->name)
      : g_strdup_printf ("%s#%u", file->name, file->tracks->len + 1);
  PlugSourceStream *stream = plug_source_add_stream (&file->parent, PLUG_STREAM_AUDIO, name);

  stream->end = duration;
  if (file->wav != NULL)
    stream->time_reference = file->wav->time_reference;
  if (file->wav != NULL && file->wav->is_cut && file->wav->sample_format != NULL)
    plug_source_stream_add_loss (stream, duration, PLUG_NO_TIME);
  g_array_append_val (file->tracks, track);
  return stream;
}

/* Fails if no track is left. */
static gboolean
list_tracks (CliMediaFile *file, const Survey *survey, GError **error)
{
  g_autofree char *type = dup_description (survey->type);
  g_autofree char *unread = NULL;
  guint n_sounds = 0;

  PLUG_FOR_POINTERS (const Part, part, survey->parts)
    n_sounds += cli_caps_are_audio (part->caps);
  PLUG_FOR_POINTERS (const Part, part, survey->parts) {
    gint64 duration = -1;

    if (cli_caps_are_audio (part->caps) && can_be_decoded (part->caps)) {
      gst_pad_query_duration (part->pad, GST_FORMAT_TIME, &duration);

      CliMediaTrack track = { .id = n_sounds > 1 ? g_strdup (part->id) : NULL,
        .number = track_number (part->id) };
      PlugSourceStream *stream = add_track (file, track, duration);

      if (GST_CLOCK_TIME_IS_VALID (part->start) && part->start > GST_MSECOND)
        stream->start = part->start;
    } else {
      g_autofree char *what = dup_part_description (part);

      name_left_out (file, what, part->size);
      if (cli_caps_are_audio (part->caps) && unread == NULL)
        unread = g_steal_pointer (&what);
    }
  }
  if (file->tracks->len > 0)
    return TRUE;
  if (unread != NULL)
    return plug_fail (error, PLUG_ERROR_UNSUPPORTED, "it has %s", unread);
  return plug_fail (error, PLUG_ERROR_UNSUPPORTED, "this is %s%s, which Plug does not read", type,
      cli_caps_are_container (survey->type) ? " with no audio" : "");
}

static gboolean
run_survey (CliMediaFile *file, const char *path, Survey *survey, GError **error)
{
  g_autoptr (CliPipeline) pipeline = cli_pipeline_new ();
  GstElement *source = cli_pipeline_add (pipeline, "filesrc", "location", path, NULL);
  GstElement *reader = cli_pipeline_append (pipeline, source, "decodebin", NULL);
  g_autoptr (GError) failure = NULL;

  survey->bin = pipeline->bin;
  pipeline->is_quiet = TRUE;
  cli_media_file_set_up (file, source, reader);
  if (file->damage.has_holes)
    cli_media_file_patch (file, source);
  if (reader != NULL)
    g_object_connect (reader, "signal::autoplug-continue", goes_deeper, survey, "signal::pad-added",
        add_part, survey, "signal::no-more-pads", end_list, survey, NULL);
  cli_pipeline_run (pipeline, &failure);
  if (reader == NULL || (failure != NULL && failure->domain == G_THREAD_ERROR) ||
      !cli_check_not_interrupted (NULL)) {
    g_propagate_error (error, g_steal_pointer (&failure));
    return FALSE;
  }

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&survey->lock);

  gboolean is_unknown =
      survey->type == NULL || g_str_has_prefix (media_type (survey->type), "text/");

  /* GStreamer takes some damaged files for a bare stream of video. */
  if (cli_path_is_named_as_sound (path) &&
      (is_unknown ||
          (g_str_has_prefix (media_type (survey->type), "video/") &&
              !cli_caps_are_container (survey->type))))
    return plug_fail (error, PLUG_ERROR_INVALID,
        "this is not in a format that Plug reads; if it is a %s file, its header is damaged",
        strrchr (path, '.'));
  if (is_unknown)
    return plug_fail (error, PLUG_ERROR_UNSUPPORTED, "this is not in a format that Plug reads");
  /* A fault further on is for the pass that reads the audio to report. */
  if (failure != NULL && !survey->is_listed &&
      (cli_caps_are_container (survey->type) || cli_caps_are_audio (survey->type)))
    return plug_fail (error, PLUG_ERROR_INVALID, "cannot read its audio: %s", failure->message);
  return list_tracks (file, survey, error);
}

static gboolean
survey_file (CliMediaFile *file, const char *path, GError **error)
{
  Survey survey = {
    .parts = g_ptr_array_new_with_free_func (part_free),
    .tags = gst_tag_list_new_empty (),
  };

  g_mutex_init (&survey.lock);

  gboolean has_audio = run_survey (file, path, &survey, error);

  if (has_audio && file->wav == NULL)
    name_tags (file, &survey);
  g_mutex_clear (&survey.lock);
  gst_clear_caps (&survey.type);
  g_ptr_array_unref (survey.parts);
  gst_tag_list_unref (survey.tags);
  return has_audio;
}

static gboolean
read_headers (CliMediaFile *file, const PlugPlmInput *input, GError **error)
{
  guint8 top[PLUG_WAV_SNIFF_SIZE];
  gboolean is_wav =
      plug_plm_input_read_all (input, 0, top, sizeof top, NULL) && plug_wav_sniff (top, sizeof top);

  plug_encoder_delays_read (input, &file->delays);
  plug_audio_damage_find (input, &file->delays, &file->damage);
  if (file->damage.is_unreadable)
    return plug_fail (error, PLUG_ERROR_INVALID,
        "this Ogg file is cut short or damaged at its start, so none of it can be read");
  file->wav = is_wav ? plug_wav_read (input, error) : NULL;
  if (file->wav != NULL)
    name_chunks (file);
  return !is_wav || file->wav != NULL;
}

static void
track_clear (gpointer track)
{
  g_free (((CliMediaTrack *) track)->id);
}

static void
clear (PlugSource *source)
{
  CliMediaFile *file = (CliMediaFile *) source;

  g_array_unref (file->tracks);
  g_clear_pointer (&file->wav, plug_wav_free);
  plug_encoder_delays_clear (&file->delays);
  plug_audio_damage_clear (&file->damage);
  g_string_free (file->left_out, TRUE);
  plug_plm_input_clear (&file->copy);
  g_free (file->path);
}

static const PlugSourceClass media_file_class = { .size = sizeof (CliMediaFile), .clear = clear };

PlugSource *
cli_media_file_open (const PlugPlmInput *input, const char *name, GError **error)
{
  g_autofree char *own_name = plug_input_dup_stream_name (input, "audio");
  g_autoptr (PlugSource) source = plug_source_new (&media_file_class, "audio");
  CliMediaFile *file = (CliMediaFile *) source;
  PlugExactFile *exact = plug_exact_input_get_file (input);

  file->name = name != NULL ? name : own_name;
  file->left_out = g_string_new (NULL);
  file->tracks = plug_array_new (sizeof (CliMediaTrack), track_clear);
  if (!read_headers (file, input, error))
    return NULL;
  if (cli_media_file_is_pcm (file)) {
    add_track (file, (CliMediaTrack){ 0 }, file->wav->duration);
    return g_steal_pointer (&source);
  }
  if (exact != NULL) {
    plug_exact_input_init (&file->copy, exact);
    if (!plug_plm_input_spool (&file->copy, error))
      return NULL;
  }
  file->path = g_strdup (exact != NULL ? file->copy.path : input->path);
  return survey_file (file, file->path, error) ? g_steal_pointer (&source) : NULL;
}

CliMediaFile *
cli_media_file_from_source (PlugSource *source)
{
  return source->klass == &media_file_class ? (CliMediaFile *) source : NULL;
}

gboolean
cli_path_is_named_as_sound (const char *path)
{
  return g_regex_match_simple ("\\.(wav|flac|opus|ogg|oga|mp3|m4a|aac|mka|aif|aiff)$", path,
      G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

gboolean
cli_input_is_media (const PlugPlmInput *input)
{
  gsize size = MIN (input->size, TYPE_FIND_SIZE);
  g_autofree guint8 *top = g_malloc (size);
  GstTypeFindProbability probability = GST_TYPE_FIND_NONE;
  g_autoptr (GstCaps) caps = plug_plm_input_read_all (input, 0, top, size, NULL) &&
          memchr (top, 0, size) != NULL && !plug_text_is_zeroed (top, size)
      ? gst_type_find_helper_for_data (NULL, top, size, &probability)
      : NULL;

  return caps != NULL && probability >= GST_TYPE_FIND_NEARLY_CERTAIN;
}
