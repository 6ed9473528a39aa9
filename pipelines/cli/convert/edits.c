#include "convert/edits.h"

#include "base/error.h"
#include "common/report.h"
#include "convert/align.h"
#include "convert/edit-table.h"
#include "input/reader.h"
#include "model/match.h"
#include "sync/lip-sync.h"

/* An item of a list joins the step of the items before it. */
static void
add_step (CliEdit *edit, const CliEditRow *row, const char *value)
{
  const char *earlier = cli_edit_get (edit, row->option.name);
  g_autofree char *list = earlier != NULL ? g_strconcat (earlier, ",", value, NULL) : NULL;

  edit->n_steps += earlier == NULL;
  edit->steps[edit->n_steps - 1] = (CliStep){ row->option.name,
    .value = g_intern_string (list != NULL ? list : value), .filter = &row->filter };
}

/* Gives @item to each of @streams that it matches, and fails if that is none. */
static gboolean
distribute (const GPtrArray *streams, const CliEditRow *row, const char *item, GError **error)
{
  gboolean is_used = FALSE;

  PLUG_FOR_POINTERS (CliStream, stream, streams) {
    /* A lone stream gets every item, since its element gives the more precise error. */
    if (row->matches == NULL || streams->len == 1 || row->matches (stream->info->header, item)) {
      add_step (&stream->edit, row, item);
      is_used = TRUE;
    }
  }
  /* Audio in a folder is converted whatever is asked of the animation. */
  return is_used || streams->len == 0 ||
      plug_fail (error, PLUG_ERROR_NOT_FOUND,
          "--%s '%s' matches nothing in any stream; `plug info` lists what there is",
          row->option.name, item);
}

gboolean
cli_plan_add_filters (CliPlan *plan, GError **error)
{
  CLI_FOR_EDIT_ROWS (row) {
    const char *value = g_hash_table_lookup (plan->settings->edits, row->option.name);

    if (value == NULL || row->is_for_performer)
      continue;

    g_autoptr (GPtrArray) streams = cli_streams_of_kind (plan->streams, row->kind);
    g_auto (GStrv) items = row->matches != NULL ? plug_split_list (value)
                                                : g_strdupv ((char *[]){ (char *) value, NULL });

    for (char **item = items; *item != NULL; item++) {
      if (!distribute (streams, row, *item, error))
        return FALSE;
    }
  }
  return TRUE;
}

const char *
cli_plan_why_dropped (const CliPlan *plan, const CliStream *stream)
{
  CLI_FOR_EDIT_ROWS (row) {
    if (row->drops_unmatched && row->kind == stream->info->kind &&
        g_hash_table_contains (plan->settings->edits, row->option.name) &&
        cli_edit_find (&stream->edit, row->option.name) == NULL)
      return row->option.name;
  }
  return NULL;
}

void
cli_output_note_changed_motion (const CliOutput *output)
{
  CLI_FOR_EDIT_ROWS (row) {
    const char *value = NULL;

    for (guint i = 0; i < output->streams->len && value == NULL; i++)
      value = cli_edit_get (&((CliStream *) output->streams->pdata[i])->edit, row->option.name);
    if (value != NULL && row->changed_motion != NULL && !output->format->is_video)
      cli_note ("%s: %s by --%s %s; its error counts from the %s motion", output->file->path,
          row->changed_motion, row->option.name, value, row->changed_motion);
  }
}

/* The same player's, or else the first. */
static CliStream *
find_voice (const CliStream *face, const GPtrArray *voices)
{
  PLUG_FOR_POINTERS (CliStream, voice, voices) {
    if (cli_stream_get_player_id (voice) == cli_stream_get_player_id (face))
      return voice;
  }
  return g_ptr_array_index (voices, 0);
}

static gboolean
add_stream (PlugLipSync *sync, const CliStream *stream, GError **error)
{
  CliStream unedited = cli_stream_unedited (stream);

  /* The offset counts from where the inputs' timecodes have put them. */
  unedited.edit.shift = stream->edit.clock_shift;

  g_autoptr (CliReader) reader = cli_reader_new (&unedited, CLI_READ_QUIET | CLI_READ_MONO, error);
  g_autoptr (PlugItem) item = NULL;

  while (reader != NULL && cli_reader_next (reader, &item, error)) {
    if (item == NULL)
      return TRUE;
    if (item->header != NULL)
      plug_lip_sync_add_frame (sync, item->header, item->time, item->data);
    else
      plug_lip_sync_add_audio (
          sync, item->time, item->data, item->size / sizeof (float), item->audio.rate);
  }
  return FALSE;
}

static gboolean
shift_face (CliStream *face, const CliStream *voice, GError **error)
{
  g_autoptr (PlugLipSync) sync = plug_lip_sync_new ();
  g_autoptr (GError) doubt = NULL;
  PlugLipSyncResult result;

  if (!add_stream (sync, voice, error) || !add_stream (sync, face, error))
    return FALSE;
  if (plug_lip_sync_estimate (sync, &result, &doubt)) {
    face->edit.shift = result.offset;
    cli_note ("%s: offset %+.3f s against %s, confidence %.2f", face->name,
        (double) result.offset / GST_SECOND, voice->name, result.confidence);
  } else {
    face->edit.shift = 0;
    cli_warn (
        "%s is not shifted: %s (confidence %.2f)", face->name, doubt->message, result.confidence);
  }
  return TRUE;
}

/* --offset auto. Shifts each of @moved that has a mouth to match the speech among @streams. If only
 * one has, the others move with it. Where there is no clear answer it only warns. */
static gboolean
shift_to_speech (const GPtrArray *moved, const GPtrArray *streams, GError **error)
{
  g_autoptr (GPtrArray) voices = cli_streams_of_kind (streams, PLUG_STREAM_AUDIO);
  const CliStream *face = NULL;
  guint n_faces = 0;

  PLUG_FOR_POINTERS (CliStream, stream, moved) {
    if (voices->len == 0 || !plug_lip_sync_has_mouth (stream->info->header))
      continue;
    if (!shift_face (stream, find_voice (stream, voices), error))
      return FALSE;
    face = stream;
    n_faces++;
  }
  if (n_faces == 0)
    cli_warn ("the take is not shifted: --offset auto needs %s",
        voices->len == 0 ? "audio" : "a mouth shape, such as JawOpen");
  for (guint i = 0; i < moved->len && n_faces == 1; i++)
    ((CliStream *) g_ptr_array_index (moved, i))->edit.shift = face->edit.shift;
  return TRUE;
}

static gboolean
apply_offset (CliPlan *plan, const CliOffset *offset, GError **error)
{
  g_autoptr (GPtrArray) moved = cli_streams_of_kind (plan->streams, PLUG_STREAM_ANIMATION);

  if (offset->stream != NULL) {
    CliStream *stream = cli_streams_find (plan->streams, offset->stream);
    g_autofree char *names = cli_streams_dup_names (plan->streams);

    if (stream == NULL)
      return plug_fail (error, PLUG_ERROR_NOT_FOUND, "there is no stream '%s'; the streams are: %s",
          offset->stream, names);
    if (stream->info->kind != PLUG_STREAM_ANIMATION)
      return cli_usage_error (error,
          "--offset moves animation against the audio, and %s is not animation", stream->name);
    g_ptr_array_set_size (moved, 0);
    g_ptr_array_add (moved, stream);
  }
  if (offset->is_auto)
    return shift_to_speech (moved, plan->streams, error);
  PLUG_FOR_POINTERS (CliStream, stream, moved)
    stream->edit.shift = offset->amount;
  return TRUE;
}

/* An offset for one stream wins over that for all, wherever it stands. */
static gboolean
apply_offsets (CliPlan *plan, gboolean named, GError **error)
{
  PLUG_FOR_ELEMENTS (const CliOffset, offset, plan->settings->offsets) {
    if ((offset->stream != NULL) == named && !apply_offset (plan, offset, error))
      return FALSE;
  }
  return TRUE;
}

/* Markers and the rest of PLUME's frames were stamped by the clock of their file's animation. */
static void
move_samples_along (CliSource *source)
{
  g_autoptr (GPtrArray) animation = cli_streams_of_kind (source->streams, PLUG_STREAM_ANIMATION);
  g_autoptr (GPtrArray) samples = cli_streams_of_kind (source->streams, PLUG_STREAM_SAMPLES);

  if (animation->len > 0 && samples->len > 0)
    ((CliStream *) g_ptr_array_index (samples, 0))->edit.shift =
        ((CliStream *) g_ptr_array_index (animation, 0))->edit.shift;
}

gboolean
cli_plan_place_in_time (CliPlan *plan, GError **error)
{
  const CliSettings *settings = plan->settings;
  /* A time reference stays with its samples, and timecodes must go on matching it. */
  gboolean keeps_clock = cli_plan_has_time_reference (plan);
  gint64 lead_in = 0;

  if (!apply_offsets (plan, FALSE, error) || !apply_offsets (plan, TRUE, error))
    return FALSE;
  for (guint i = 0; i < plan->sources->len; i++)
    move_samples_along (g_ptr_array_index (plan->sources, i));

  /* Unused streams count too, so that separate commands give outputs that line up. */
  PLUG_FOR_POINTERS (CliStream, stream, plan->streams) {
    stream->edit.shift += stream->edit.clock_shift;
    lead_in = MAX (-((gint64) stream->start + stream->edit.shift), lead_in);
  }
  PLUG_FOR_POINTERS (CliStream, stream, plan->streams) {
    stream->edit.shift += lead_in;
    stream->edit.clock_shift += keeps_clock ? lead_in : 0;
    stream->edit.start = settings->start;
    stream->edit.end = settings->end;
  }
  return TRUE;
}
