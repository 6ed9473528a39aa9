#include "convert/edits.h"

#include "base/error.h"
#include "common/report.h"
#include "convert/lip-sync.h"
#include "model/match.h"
#include "take/reader.h"
#include "take/scene.h"

static gboolean
glob_applies (PlugHeader *header, const char *glob)
{
  g_autoptr (PlugMatch) match = plug_match_new (header, FALSE);

  return plug_match_add_glob (match, glob);
}

static gboolean
choice_applies (PlugHeader *header, const char *choice)
{
  g_autoptr (PlugMatch) match = plug_match_new (header, TRUE);

  return plug_match_choose (match, choice, NULL);
}

static void
append_item (char **list, const char *item)
{
  g_autofree char *earlier = *list;

  *list = earlier != NULL ? g_strconcat (earlier, ",", item, NULL) : g_strdup (item);
}

/* Hands @item to each of @animation that it applies to, and fails if that is none. */
static gboolean
share_out (const GPtrArray *animation, const char *item, gboolean is_glob, GError **error)
{
  gboolean is_used = FALSE;

  for (guint i = 0; i < animation->len; i++) {
    CliStream *stream = g_ptr_array_index (animation, i);
    /* With no choice of stream, plugselect says best what is wrong, and the file is not read twice.
     */
    gboolean applies = animation->len == 1;

    if (!applies && !cli_stream_peek_header (stream, error))
      return FALSE;
    if (applies || (is_glob ? glob_applies : choice_applies) (stream->header, item)) {
      append_item (is_glob ? &stream->edit.select : &stream->edit.choose, item);
      is_used = TRUE;
    }
  }
  return is_used ||
      plug_fail (error, PLUG_ERROR_NOT_FOUND,
          "%s '%s' matches nothing in any stream; `plug info` lists what there is",
          is_glob ? "--select" : "--choose", item);
}

static gboolean
share_out_list (const GPtrArray *animation, const char *list, gboolean is_glob, GError **error)
{
  g_auto (GStrv) items = plug_split_list (list);

  for (char **item = items; *item != NULL; item++) {
    if (!share_out (animation, *item, is_glob, error))
      return FALSE;
  }
  return TRUE;
}

GPtrArray *
cli_plan_select (CliPlan *plan, GError **error)
{
  const CliSettings *settings = plan->settings;
  g_autoptr (GPtrArray) animation = cli_streams_of_kind (plan->streams, PLUG_PLM_ANIMATION);

  if (!share_out_list (animation, settings->select, TRUE, error) ||
      !share_out_list (animation, settings->choose, FALSE, error))
    return NULL;

  GPtrArray *selected = g_ptr_array_new ();

  for (guint i = 0; i < plan->streams->len; i++) {
    CliStream *stream = g_ptr_array_index (plan->streams, i);

    if (stream->kind != PLUG_PLM_ANIMATION || settings->select == NULL ||
        stream->edit.select != NULL)
      g_ptr_array_add (selected, stream);
  }
  return selected;
}

static gboolean
apply_offset (CliPlan *plan, const CliOffset *offset, GError **error)
{
  g_autoptr (GPtrArray) moved = cli_streams_of_kind (plan->streams, PLUG_PLM_ANIMATION);

  if (offset->stream != NULL) {
    CliStream *stream = cli_plan_find_stream (plan, offset->stream, error);

    if (stream == NULL)
      return FALSE;
    if (stream->kind != PLUG_PLM_ANIMATION)
      return cli_usage_error (error,
          "--offset moves animation against the audio, and %s is not animation", stream->name);
    g_ptr_array_set_size (moved, 0);
    g_ptr_array_add (moved, stream);
  }
  if (offset->is_auto)
    return cli_shift_to_speech (moved, plan->streams, error);
  for (guint i = 0; i < moved->len; i++)
    ((CliStream *) g_ptr_array_index (moved, i))->edit.shift = offset->amount;
  return TRUE;
}

/* An offset for one stream wins over that for all, wherever it stands. */
static gboolean
apply_offsets (CliPlan *plan, gboolean named, GError **error)
{
  for (guint i = 0; i < plan->settings->offsets->len; i++) {
    const CliOffset *offset = &g_array_index (plan->settings->offsets, CliOffset, i);

    if ((offset->stream != NULL) == named && !apply_offset (plan, offset, error))
      return FALSE;
  }
  return TRUE;
}

/* Markers and the rest of PLUME's frames were stamped by the clock of their file's animation. */
static void
move_samples_along (CliSource *source)
{
  g_autoptr (GPtrArray) animation = cli_streams_of_kind (source->streams, PLUG_PLM_ANIMATION);
  g_autoptr (GPtrArray) samples = cli_streams_of_kind (source->streams, PLUG_PLM_SAMPLES);

  if (animation->len > 0 && samples->len > 0)
    ((CliStream *) g_ptr_array_index (samples, 0))->edit.shift =
        ((CliStream *) g_ptr_array_index (animation, 0))->edit.shift;
}

gboolean
cli_plan_place_in_time (CliPlan *plan, GError **error)
{
  const CliSettings *settings = plan->settings;
  gint64 room = 0;

  if (!apply_offsets (plan, FALSE, error) || !apply_offsets (plan, TRUE, error))
    return FALSE;
  for (guint i = 0; i < plan->sources->len; i++)
    move_samples_along (g_ptr_array_index (plan->sources, i));

  /* Unused streams count too, so that separate commands give outputs that line up. */
  for (guint i = 0; i < plan->streams->len; i++) {
    const CliStream *stream = g_ptr_array_index (plan->streams, i);

    room = MAX (-((gint64) stream->start + stream->edit.shift), room);
  }
  for (guint i = 0; i < plan->streams->len; i++) {
    CliStream *stream = g_ptr_array_index (plan->streams, i);

    stream->edit.shift += room;
    stream->edit.start = settings->start;
    stream->edit.end = settings->end;
    if (stream->kind == PLUG_PLM_ANIMATION)
      stream->edit.rate = settings->rate;
  }
  return TRUE;
}

void
cli_plan_drop_stale_frames (CliPlan *plan)
{
  const CliSettings *settings = plan->settings;

  if (settings->select == NULL && settings->rate.n == 0)
    return;
  for (guint i = 0; i < plan->outputs->len; i++) {
    const CliOutput *output = g_ptr_array_index (plan->outputs, i);

    for (guint j = 0; output->format->id == CLI_FORMAT_PLM && j < output->streams->len; j++) {
      CliStream *stream = g_ptr_array_index (output->streams, j);

      if (stream->kind != PLUG_PLM_SAMPLES || !cli_source_has_scene (stream->source))
        continue;
      stream->edit.drops_scene_frames = TRUE;
      cli_warn (
          "%s: after %s, the scene's objects keep their names and poses, but not their meshes "
          "and other components",
          output->file->path, settings->select != NULL ? "--select" : "--rate");
    }
  }
}
