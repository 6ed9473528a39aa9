#include "convert/branch.h"

#include "common/gstplugstream.h"
#include "convert/media.h"

/* Longer chunks are smaller, and shorter ones are quicker to seek in. */
#define CHUNK_DURATION (10 * GST_SECOND)

/* Streams of one output run in threads of their own. */
static GMutex output_lock;

typedef struct {
  CliOutput *output;
  PlugBound added; /* by the encoder that follows */
} Watch;

static GstPadProbeReturn
note_header (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  const Watch *watch = data;
  GstEvent *event = gst_pad_probe_info_get_event (info);
  GstCaps *caps = NULL;

  if (GST_EVENT_TYPE (event) != GST_EVENT_CAPS)
    return GST_PAD_PROBE_OK;
  gst_event_parse_caps (event, &caps);

  g_autoptr (PlugHeader) header = gst_plug_caps_parse (caps, NULL);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&output_lock);

  if (header != NULL)
    cli_output_note_header (watch->output, header, watch->added);
  return GST_PAD_PROBE_OK;
}

/* Links an animation stream to the element that writes it, and notes what bound that gives. */
static void
link_watched (const CliBuild *build, CliOutput *output, GstElement *tail, GstElement *writer,
    const char *pad_name)
{
  g_autoptr (GstPad) pad = cli_pipeline_link_pad (build->pipeline, tail, writer, pad_name);
  CliFormatId id = output->format->id;
  Watch watch = { .output = output };

  if (id == CLI_FORMAT_CURVES || id == CLI_FORMAT_GLB) {
    watch.added = build->plan->settings->coding.bound;
    output->is_coded = TRUE;
  }
  if (pad != NULL)
    gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, note_header,
        g_memdup2 (&watch, sizeof watch), g_free);
}

static gboolean
can_be_copied (const CliSettings *settings, const CliStream *stream)
{
  const CliCoding *coding = &settings->coding;

  /* Copying adds no error, which is all that --lossless asks. */
  if (coding->has_bound && !plug_bound_is_lossless (coding->bound))
    return FALSE;
  return stream->stored != NULL && !cli_edit_needs_decoding (&stream->edit) &&
      !cli_stream_is_stored_as (stream, PLUG_PLM_RAW);
}

static GstElement *
add_stored_animation (const CliBuild *build, CliOutput *output, CliStream *stream)
{
  const CliSettings *settings = build->plan->settings;
  PlugBound bound = settings->coding.bound;

  if (settings->plume_layout)
    return cli_feed_tap_decoded (build->feed, stream);
  if (can_be_copied (settings, stream))
    return cli_feed_tap (build->feed, stream);
  output->is_coded = TRUE;
  return cli_pipeline_append (build->pipeline, cli_feed_tap_decoded (build->feed, stream),
      "plugcurvefit", "tolerance", bound.tolerance, "distance-tolerance", bound.distance,
      "chunk-duration", CHUNK_DURATION, "threads", build->n_threads, NULL);
}

static GstElement *
add_stored_audio (const CliBuild *build, CliStream *stream)
{
  CliAudioCodec codec = build->plan->settings->coding.audio_codec;

  /* An encoder that is given nothing would not even say what the stream was. */
  if (stream->stored != NULL && stream->stored->start == PLUG_PLM_NO_TIME)
    return cli_feed_tap (build->feed, stream);
  /* A cut has decoded it. */
  if (codec == CLI_AUDIO_AUTO && cli_stream_is_stored_as (stream, PLUG_PLM_OPUS))
    codec = CLI_AUDIO_OPUS;
  return cli_pipeline_take (
      build->pipeline, cli_feed_tap (build->feed, stream), cli_audio_coder_new (codec));
}

static void
add_to_muxer (const CliBuild *build, CliOutput *output, CliStream *stream, GstElement *muxer)
{
  g_autofree char *template = g_strconcat (plug_plm_kind_name (stream->kind), "_%u", NULL);
  g_autoptr (GstPad) pad = gst_element_request_pad_simple (muxer, template);
  CliPipeline *pipeline = build->pipeline;

  if (stream->kind == PLUG_PLM_SAMPLES) {
    cli_pipeline_link (pipeline, cli_feed_tap (build->feed, stream), muxer, GST_PAD_NAME (pad));
    return;
  }
  g_object_set (pad, "stream-name", stream->name, NULL);
  if (stream->kind == PLUG_PLM_AUDIO)
    cli_pipeline_link (pipeline, add_stored_audio (build, stream), muxer, GST_PAD_NAME (pad));
  else
    link_watched (
        build, output, add_stored_animation (build, output, stream), muxer, GST_PAD_NAME (pad));
}

static GStrv
list_sources (const CliOutput *output, GError **error)
{
  g_autoptr (GStrvBuilder) entries = g_strv_builder_new ();
  g_autoptr (GHashTable) listed = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < output->streams->len; i++) {
    CliSource *source = ((CliStream *) g_ptr_array_index (output->streams, i))->source;
    const char *sha256 = cli_source_get_sha256 (source, error);

    if (sha256 == NULL)
      return NULL;

    g_autofree char *entry = g_strconcat (sha256, " ", source->name, NULL);

    if (g_hash_table_add (listed, source))
      g_strv_builder_add (entries, entry);
  }
  return g_strv_builder_end (entries);
}

static GstElement *
add_muxer (const CliBuild *build, CliOutput *output, GStrv sources)
{
  const CliSettings *settings = build->plan->settings;
  g_autofree char *options = cli_settings_dup_description (settings);
  GstElement *muxer = cli_pipeline_add (
      build->pipeline, output->format->encoder, "sources", sources, "options", options, NULL);

  if (muxer == NULL)
    return NULL;
  gst_util_set_object_arg (G_OBJECT (muxer), "layout", settings->plume_layout ? "plume" : "plug");
  for (guint i = 0; i < output->streams->len; i++)
    add_to_muxer (build, output, g_ptr_array_index (output->streams, i), muxer);
  return muxer;
}

static void
set_up_csv (GObject *encoder, const CliSettings *settings, const CliOutput *output)
{
  g_object_set (encoder, "world", settings->world, "timecode-base", settings->hints.timecode_base,
      "table", output->table, NULL);
  gst_util_set_object_arg (encoder, "space", settings->unity_space ? "unity" : "gltf");
  gst_util_set_object_arg (
      encoder, "dialect", output->format->id == CLI_FORMAT_LIVELINK ? "livelink" : "auto");

  /* A take that was swapped on its way in must not be swapped back. */
  const CliStream *stream = g_ptr_array_index (output->streams, 0);

  g_object_set (
      encoder, "swap-left-right", settings->hints.swaps_left_right && stream->stored != NULL, NULL);
}

static void
set_up_encoder (GObject *encoder, const CliSettings *settings, const CliOutput *output)
{
  CliFormatId id = output->format->id;
  PlugBound bound = settings->coding.bound;

  if (id == CLI_FORMAT_BVH)
    g_object_set (encoder, "unit", settings->hints.unit, NULL);
  if (id == CLI_FORMAT_CSV || id == CLI_FORMAT_LIVELINK)
    set_up_csv (encoder, settings, output);
  if (id == CLI_FORMAT_CURVES)
    gst_util_set_object_arg (encoder, "form", "curves");
  if (id == CLI_FORMAT_CURVES || id == CLI_FORMAT_GLB)
    g_object_set (
        encoder, "tolerance", bound.tolerance, "distance-tolerance", bound.distance, NULL);
}

static GstElement *
add_exporter (const CliBuild *build, CliOutput *output)
{
  const CliFormat *format = output->format;
  GstElement *encoder = cli_pipeline_add (build->pipeline, format->encoder, NULL);

  if (encoder == NULL)
    return NULL;
  set_up_encoder (G_OBJECT (encoder), build->plan->settings, output);
  for (guint i = 0; i < output->streams->len; i++)
    link_watched (build, output,
        cli_feed_tap_decoded (build->feed, g_ptr_array_index (output->streams, i)), encoder,
        format->animation == CLI_HOLDS_MANY ? "sink_%u" : "sink");
  return encoder;
}

gboolean
cli_add_branch (const CliBuild *build, CliOutput *output, GError **error)
{
  const CliFormat *format = output->format;
  GstElement *tail = NULL;

  cli_pipeline_set_subject (build->pipeline, output->file->path);
  if (format->id == CLI_FORMAT_PLM) {
    g_auto (GStrv) sources = list_sources (output, error);

    if (sources == NULL)
      return FALSE;
    tail = add_muxer (build, output, sources);
  } else if (format->id == CLI_FORMAT_WEBM) {
    tail = cli_add_preview (build, output->streams);
  } else if (format->animation == CLI_HOLDS_NONE) {
    tail = cli_add_audio_encoder (build, output);
  } else {
    tail = add_exporter (build, output);
  }
  cli_outfile_append_sink (output->file, build->pipeline, tail);
  return TRUE;
}
