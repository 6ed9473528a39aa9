#include "input/edit-chain.h"

#include "common/audio.h"
#include "input/media-file.h"
#include "input/scene.h"

/* Reading begins this far ahead of a cut, so that a decoder of Opus has converged by then. */
#define RUN_UP (10 * GST_SECOND)

static gboolean
can_skip (const CliEdit *edit)
{
  for (guint i = 0; i < edit->n_steps; i++) {
    if (!edit->steps[i].is_idle && !edit->steps[i].filter->is_per_frame)
      return FALSE;
  }
  return edit->start > 0;
}

/* Samples are always read from the top, since later ones depend on earlier ones. */
GstClockTime
cli_source_time_to_skip (const CliSource *source)
{
  const CliMediaFile *media = cli_media_file_from_source (source->file);
  gboolean can_seek = source->file->plm != NULL ? source->file->plm->index->samples == NULL
      : media != NULL                           ? cli_media_file_is_pcm (media)
                                                : source->file->exact != NULL;
  gint64 earliest = G_MAXINT64;

  if (!can_seek || source->streams->len == 0)
    return 0;
  PLUG_FOR_POINTERS (const CliStream, stream, source->streams) {
    const CliEdit *edit = &stream->edit;

    earliest = MIN (can_skip (edit) ? (gint64) edit->start - edit->shift : 0, earliest);
  }
  return MAX (earliest - (gint64) RUN_UP, 0);
}

static GstElement *
append_decoder (CliPipeline *pipeline, GstElement *tail, const CliStream *stream)
{
  if (stream->info->kind == PLUG_STREAM_AUDIO)
    return cli_pipeline_adopt (pipeline, tail, cli_audio_coder_new (CLI_AUDIO_PCM));
  if (stream->info->kind == PLUG_STREAM_ANIMATION && stream->info->stored != NULL)
    return cli_pipeline_append (pipeline, tail, "plugdec", "threads", pipeline->n_threads, NULL);
  return tail;
}

static gint64
get_delay (const CliEdit *edit)
{
  for (const CliStep *step = edit->steps; step < edit->steps + edit->n_steps; step++) {
    if (!step->is_idle && step->filter->get_delay != NULL)
      return step->filter->get_delay (edit);
  }
  return 0;
}

static GstElement *
append_trim (CliPipeline *pipeline, GstElement *tail, gint64 offset, gint64 start, GstClockTime end)
{
  return cli_pipeline_append (
      pipeline, tail, "plugtrim", "offset", offset, "start", start, "end", end, NULL);
}

static GstElement *
append_filters (CliPipeline *pipeline, GstElement *tail, const CliEdit *edit)
{
  const char *last = NULL;

  for (const CliStep *step = edit->steps; step < edit->steps + edit->n_steps; step++) {
    const CliFilter *filter = step->filter;

    if (step->is_idle)
      continue;
    if (filter->append != NULL)
      tail = filter->append (pipeline, tail, edit);
    else if (g_strcmp0 (filter->element, last) != 0)
      tail = cli_pipeline_append (pipeline, tail, filter->element, NULL);
    if (tail != NULL && filter->property != NULL)
      cli_element_set_option (tail, filter->property, step->value);
    last = filter->element;
  }
  return tail;
}

/* plugtrim cuts coded animation and Opus without decoding them. */
static gboolean
needs_decoding (const CliStream *stream)
{
  const CliEdit *edit = &stream->edit;

  return cli_edit_makes_frames (edit) ||
      (stream->info->kind == PLUG_STREAM_AUDIO && cli_edit_cuts (edit) && !edit->cuts_opus);
}

GstElement *
cli_append_edit (CliPipeline *pipeline, GstElement *tail, const CliStream *stream)
{
  const CliEdit *edit = &stream->edit;
  gint64 delay = get_delay (edit->scene != NULL ? edit->scene : edit);
  /* A performer's parts have been decoded and shifted already. */
  gboolean is_performer = stream->parts != NULL;
  gint64 clock_shift = is_performer ? 0 : edit->clock_shift;
  gint64 offset = (is_performer ? 0 : edit->shift) - clock_shift + delay;

  if (needs_decoding (stream) && !is_performer)
    tail = append_decoder (pipeline, tail, stream);
  if (offset != 0 || clock_shift != 0)
    tail = append_trim (pipeline, tail, offset, -clock_shift, GST_CLOCK_TIME_NONE);
  tail = append_filters (pipeline, tail, edit);
  if (edit->scene != NULL || edit->drops_scene_frames)
    tail = cli_pipeline_adopt (
        pipeline, tail, cli_scene_follower_new (edit->scene, edit->scene_header));
  if (cli_edit_cuts (edit))
    tail = append_trim (pipeline, tail, -delay, (gint64) edit->start, edit->end);
  return tail;
}

GstElement *
cli_append_final_decoder (CliPipeline *pipeline, GstElement *tail, const CliStream *stream)
{
  if (!needs_decoding (stream))
    tail = append_decoder (pipeline, tail, stream);
  if (stream->info->kind == PLUG_STREAM_AUDIO)
    tail = cli_pipeline_append (pipeline, tail, "plugaudiofill", NULL);
  return tail;
}
