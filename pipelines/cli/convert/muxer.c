#include "convert/branch.h"

#include "convert/coding.h"
#include "convert/provenance.h"
#include "plm/messages.h"

/* Longer chunks are smaller, but a chunk is what damage costs. At 70 frames a second and more,
 * plugcurvefit's limit on frames comes first. */
#define CHUNK_DURATION (30 * GST_SECOND)

static GstElement *
add_stored_animation (const CliBuild *build, CliOutput *output, CliStream *stream)
{
  const CliSettings *settings = build->plan->settings;

  if (settings->plume_layout)
    return cli_feed_tap (build->feed, stream, CLI_TAP_DECODED);
  if (cli_stream_can_be_copied (settings, stream))
    return cli_feed_tap (build->feed, stream, CLI_TAP_STORED);
  output->is_coded = TRUE;

  GstElement *encoder =
      cli_pipeline_append (build->pipeline, cli_feed_tap (build->feed, stream, CLI_TAP_DECODED),
          "plugcurvefit", "chunk-duration", CHUNK_DURATION, "threads", build->n_threads, NULL);

  cli_set_tolerances (encoder, cli_stream_choose_bound (settings, stream));
  cli_set_effort (encoder, &settings->coding);
  return encoder;
}

static GstElement *
add_stored_audio (const CliBuild *build, CliStream *stream)
{
  CliAudioCodec codec = build->plan->settings->coding.audio_codec;

  /* An encoder with no input sets no caps, so an empty stream is copied. */
  if (stream->info->stored != NULL && stream->info->stored->start == PLUG_NO_TIME)
    return cli_feed_tap (build->feed, stream, CLI_TAP_STORED);
  return cli_pipeline_adopt (build->pipeline, cli_feed_tap (build->feed, stream, CLI_TAP_STORED),
      cli_audio_coder_new (codec));
}

static void
add_to_muxer (const CliBuild *build, CliOutput *output, CliStream *stream, GstElement *muxer)
{
  g_autofree char *template = g_strconcat (plug_stream_kind_name (stream->info->kind), "_%u", NULL);
  g_autoptr (GstPad) pad = gst_element_request_pad_simple (muxer, template);
  CliPipeline *pipeline = build->pipeline;

  if (stream->info->kind == PLUG_STREAM_SAMPLES) {
    cli_pipeline_link (
        pipeline, cli_feed_tap (build->feed, stream, CLI_TAP_STORED), muxer, GST_PAD_NAME (pad));
    return;
  }
  g_object_set (pad, "stream-name", stream->name, NULL);
  if (stream->info->kind == PLUG_STREAM_AUDIO)
    cli_pipeline_link (pipeline, add_stored_audio (build, stream), muxer, GST_PAD_NAME (pad));
  else
    cli_link_animation (
        build, output, add_stored_animation (build, output, stream), muxer, GST_PAD_NAME (pad));
}

/* Returns plumemux's `sources`, and sets its @options. */
static GStrv
list_sources (const CliPlan *plan, const CliOutput *output, char **options, GError **error)
{
  g_autoptr (GStrvBuilder) entries = g_strv_builder_new ();
  g_autoptr (GHashTable) listed = g_hash_table_new (NULL, NULL);
  g_autoptr (GPtrArray) sources = g_ptr_array_new ();
  g_auto (CliProvenance) provenance = { 0 };

  PLUG_FOR_POINTERS (CliStream, stream, output->inputs) {
    if (g_hash_table_add (listed, stream->source))
      g_ptr_array_add (sources, stream->source);
  }
  if (!cli_provenance_init (&provenance, plan, output, sources, error))
    return NULL;
  PLUG_FOR_ELEMENTS (const PlugPlmSource, record, provenance.sources) {
    g_autofree char *entry = plug_plm_source_to_text (record);

    g_strv_builder_add (entries, entry);
  }
  *options = g_steal_pointer (&provenance.options);
  return g_strv_builder_end (entries);
}

/* The date of the output's time 0, from the first source that has one; or 0. */
static gint64
find_start_time (const CliOutput *output)
{
  PLUG_FOR_POINTERS (const CliStream, stream, output->inputs) {
    gint64 date = stream->info->stored != NULL ? stream->source->file->plm->index->start_time : 0;
    gint64 moved = date + ((gint64) stream->edit.start - stream->edit.shift) / (gint64) GST_USECOND;

    if (date != 0)
      return CLAMP (moved, 0, PLUG_PLM_MAX_START_TIME);
  }
  return 0;
}

GstElement *
cli_add_muxer (const CliBuild *build, CliOutput *output)
{
  const CliSettings *settings = build->plan->settings;
  GError **error = &build->pipeline->build_error;
  g_autofree char *options = NULL;
  g_auto (GStrv) sources =
      *error == NULL ? list_sources (build->plan, output, &options, error) : NULL;
  GstElement *muxer = cli_pipeline_add (build->pipeline, output->format->element, "sources",
      sources, "options", options, "start-time", find_start_time (output), NULL);

  if (muxer == NULL)
    return NULL;
  gst_util_set_object_arg (G_OBJECT (muxer), "layout", settings->plume_layout ? "plume" : "plug");
  for (guint i = 0; i < output->streams->len; i++)
    add_to_muxer (build, output, g_ptr_array_index (output->streams, i), muxer);
  return muxer;
}
