#include "convert/coding.h"

#include "common/report.h"
#include "convert/edit-table.h"
#include "plm/sample.h"

static gboolean
is_stored_coded (const CliStream *stream)
{
  return stream->info->stored != NULL && !cli_stream_is_stored_as (stream, PLUG_ENCODING_RAW);
}

/* Whether @stream goes into a container or, with @or_opus_file, into an Opus file. */
static gboolean
is_kept_coded (const CliPlan *plan, const CliStream *stream, gboolean or_opus_file)
{
  PLUG_FOR_POINTERS (const CliOutput, output, plan->outputs) {
    const CliFormat *format = output->format;

    if ((format->is_container ||
            (or_opus_file && format->audio_codec == CLI_AUDIO_OPUS && !format->is_video)) &&
        g_ptr_array_find (output->streams, stream, NULL))
      return TRUE;
  }
  return FALSE;
}

/* The stream of a PLUME scene's poses, or NULL. */
static CliStream *
find_scene (const CliSource *source)
{
  PLUG_FOR_POINTERS (CliStream, stream, source->streams) {
    if (stream->info->header != NULL &&
        plug_header_get_metadata (stream->info->header, PLUG_PLM_SCENE_KEY) != NULL)
      return stream;
  }
  return NULL;
}

static void
follow_scene (const CliPlan *plan, CliStream *samples)
{
  const CliStream *scene = find_scene (samples->source);

  if (scene == NULL || !is_kept_coded (plan, samples, FALSE))
    return;
  if (!is_kept_coded (plan, scene, FALSE))
    samples->edit.drops_scene_frames = g_hash_table_contains (plan->settings->edits, "select");
  else if (cli_edit_makes_frames (&scene->edit))
    samples->edit.scene = &scene->edit;
  samples->edit.scene_header = scene->info->header;
  if (samples->edit.drops_scene_frames || cli_edit_get (&scene->edit, "select") != NULL)
    cli_note ("%s: after --select, the scene's other objects are left out with their components",
        samples->source->label);
}

gboolean
cli_plan_settle_edits (CliPlan *plan, GError **error)
{
  PLUG_FOR_POINTERS (CliStream, stream, plan->streams) {
    /* Audio that is not from a .plm arrives as Opus or as PCM, and plugtrim cuts both. */
    stream->edit.cuts_opus =
        (stream->info->stored == NULL || cli_stream_is_stored_as (stream, PLUG_ENCODING_OPUS)) &&
        is_kept_coded (plan, stream, TRUE);
    if (stream->info->kind != PLUG_STREAM_ANIMATION || !is_stored_coded (stream) ||
        !is_kept_coded (plan, stream, FALSE))
      continue;
    for (guint j = 0; j < stream->edit.n_steps; j++) {
      CliStep *step = &stream->edit.steps[j];
      const CliEditRow *row = cli_edit_row_find (step->option);

      if (row->check_idle != NULL && !row->check_idle (stream, step, error))
        return FALSE;
    }
  }
  PLUG_FOR_POINTERS (CliStream, stream, plan->streams) {
    if (stream->info->kind == PLUG_STREAM_SAMPLES)
      follow_scene (plan, stream);
  }
  return TRUE;
}

/* Whether @header has properties that the distance limits or, without @is_motion, the tolerance. */
static gboolean
has_properties (const PlugHeader *header, gboolean is_motion)
{
  for (guint i = 0; i < header->n_properties; i++) {
    PlugKind kind = header->properties[i].kind;

    if (is_motion ? plug_kind_is_motion (kind) : kind == PLUG_KIND_SCALAR)
      return TRUE;
  }
  return FALSE;
}

gboolean
cli_stream_can_be_copied (const CliSettings *settings, const CliStream *stream)
{
  PlugBound asked = settings->coding.asked;

  /* Copying adds no error, which is all that a limit of 0 asks. */
  return is_stored_coded (stream) && !cli_edit_makes_frames (&stream->edit) &&
      !(asked.tolerance > 0 && has_properties (stream->info->header, FALSE)) &&
      !(asked.distance > 0 && has_properties (stream->info->header, TRUE));
}

static PlugBound
exact_where_unset (PlugBound asked)
{
  return (PlugBound){ MAX (asked.tolerance, 0), MAX (asked.distance, 0) };
}

static PlugBound
inherit (PlugBound asked, const CliStream *stream)
{
  if (stream->info->stored != NULL && plug_bound_is_lossless (stream->info->header->bound))
    return exact_where_unset (asked);
  return plug_bound_inherit (asked, stream->info->header);
}

static double
tighter (double a, double b)
{
  return a == PLUG_LIMIT_UNSET || b == PLUG_LIMIT_UNSET ? MAX (a, b) : MIN (a, b);
}

static PlugBound
inherit_tightest (PlugBound asked, const GPtrArray *streams)
{
  PlugBound chosen = asked;

  PLUG_FOR_POINTERS (const CliStream, stream, streams) {
    PlugBound own = inherit (asked, stream);

    chosen.tolerance = tighter (chosen.tolerance, own.tolerance);
    chosen.distance = tighter (chosen.distance, own.distance);
  }
  return chosen;
}

PlugBound
cli_stream_choose_bound (const CliSettings *settings, const CliStream *stream)
{
  PlugBound asked = settings->coding.asked;

  if (stream->parts != NULL)
    return inherit_tightest (asked, stream->parts);
  if (stream->info->stored == NULL ||
      !(is_stored_coded (stream) || cli_settings_filter_or_cut (settings) ||
          stream->edit.shift != 0))
    return asked;
  if (cli_edit_makes_frames (&stream->edit))
    return inherit (asked, stream);
  /* The frames are unchanged, so add no error but what an option asks for. */
  if (!is_stored_coded (stream) || !has_properties (stream->info->header, FALSE) ||
      !has_properties (stream->info->header, TRUE))
    return exact_where_unset (asked);
  return inherit (asked, stream);
}

PlugBound
cli_output_choose_bound (const CliSettings *settings, const CliOutput *output)
{
  return cli_settings_filter_or_cut (settings)
      ? inherit_tightest (settings->coding.asked, output->inputs)
      : settings->coding.asked;
}
