#include "plm/file.h"

#include "base/error.h"
#include "plm/index-records.h"
#include "plm/index-wire.h"
#include "plm/scene-reader.h"
#include "plm/trailer.h"

/* What one pass over the records has found. */
typedef struct {
  PlugPlmRecordReader *records;
  GPtrArray *faults; /* of GError */
  gboolean has_orphans;
} Pass;

static void
pass_clear (Pass *pass)
{
  g_clear_pointer (&pass->records, plug_plm_record_reader_free);
  g_clear_pointer (&pass->faults, g_ptr_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Pass, pass_clear)

char *
plug_plm_file_describe_fault (const PlugPlmFile *file, const GError *fault)
{
  gboolean loses_changes = file->index->has_frames && fault->code == PLUG_PLM_FAULT_HOLE;

  return g_strconcat (fault->message,
      loses_changes ? "; PLUME's layout stores only changes, so after that an object is untracked "
                      "until its whole state is stored again"
                    : "",
      NULL);
}

PlugPlmRecordReader *
plug_plm_file_read_records (const PlugPlmFile *file)
{
  PlugPlmRecordReader *records = plug_plm_record_reader_new (&file->input);

  records->skipped = file->misplaced;
  return records;
}

static void
pass_begin (Pass *pass, const PlugPlmFile *file)
{
  pass_clear (pass);
  *pass = (Pass){ plug_plm_file_read_records (file),
    g_ptr_array_new_with_free_func ((GDestroyNotify) g_error_free), FALSE };
}

/* Replaces the file's list of faults. This comes after a pass, since their messages depend on
 * whether the file holds Frames. */
static void
keep_faults (PlugPlmFile *file, GPtrArray *faults)
{
  g_ptr_array_set_size (file->faults, 0);
  for (guint i = 0; i < faults->len; i++)
    g_ptr_array_add (file->faults, plug_plm_file_describe_fault (file, faults->pdata[i]));
}

static PlugPlmSceneReader
begin_scene (PlugPlmFile *file, const PlugPlmRecordReader *records, gboolean builds_index)
{
  g_clear_pointer (&file->scanned_scene, file->scene_decoder->free);
  file->scanned_scene = file->scene_decoder->create (NULL);
  return (PlugPlmSceneReader){ .decoder = file->scene_decoder,
    .index = file->index,
    .status = &records->status,
    .builds_index = builds_index,
    .has_stored_index = file->stored_index != NULL,
    .state = file->scanned_scene };
}

static gboolean
scan_scene (
    PlugPlmSceneReader *scene, const PlugPlmRecord *record, PlugPlmRole role, GError **error)
{
  if (role == PLUG_PLM_ROLE_SCENE_GAP)
    plug_plm_scene_reader_add_gap (scene, &record->sample);
  return role != PLUG_PLM_ROLE_FRAME ||
      plug_plm_scene_reader_add_frame (scene, record, NULL, error);
}

static gboolean
read_all_records (PlugPlmFile *file, Pass *pass, GError **error)
{
  PlugPlmRecord record;
  PlugPlmEntry entry;
  PlugPlmRead result;

  pass_begin (pass, file);
  pass->records->misplaced = file->misplaced;
  plug_plm_index_forget_records (file->index);

  PlugPlmSceneReader scene = begin_scene (file, pass->records, TRUE);

  while ((result = plug_plm_record_reader_next_intact (
              pass->records, &record, pass->faults, error)) == PLUG_PLM_READ_OK) {
    if (!plug_plm_index_add (file->index, &record, &entry, error) ||
        !scan_scene (&scene, &record, entry.role, error))
      return FALSE;
    pass->has_orphans |= entry.role == PLUG_PLM_ROLE_ORPHAN;
  }
  return result != PLUG_PLM_READ_ERROR;
}

/* The scene's header says which objects are ever untracked. That depends on the losses, and those
 * that only the stored index shows are marked after the pass that builds the index. */
static gboolean
scan_scene_again (PlugPlmFile *file, GError **error)
{
  g_autoptr (PlugPlmRecordReader) records = plug_plm_file_read_records (file);
  PlugPlmSceneReader scene = begin_scene (file, records, FALSE);
  PlugPlmRecord record;
  PlugPlmEntry entry;
  PlugPlmRead result;

  while ((result = plug_plm_record_reader_next_intact (records, &record, NULL, error)) ==
      PLUG_PLM_READ_OK) {
    if (!plug_plm_index_identify (file->index, &record, &entry, error) ||
        !scan_scene (&scene, &record, entry.role, error))
      return FALSE;
  }
  return result != PLUG_PLM_READ_ERROR;
}

static int
compare_setups (gconstpointer a, gconstpointer b)
{
  guint first = plug_plm_setup_peek_number (plug_cursor_from_bytes (*(GBytes *const *) a));
  guint second = plug_plm_setup_peek_number (plug_cursor_from_bytes (*(GBytes *const *) b));

  return first < second ? -1 : first > second;
}

/* Rebuilds the index from the stored one, even if that has moved, plus the setups that @pass has
 * found, in the order of their numbers. */
static void
replace_index (PlugPlmFile *file, const Pass *pass)
{
  g_autoptr (PlugPlmIndex) old = file->index;
  GBytes *found = pass->records->status.index;

  file->has_index_moved = file->stored_index == NULL && found != NULL;
  if (file->has_index_moved)
    file->stored_index = g_bytes_ref (found);
  file->index = plug_plm_index_unpack (file->stored_index);
  if (file->index == NULL)
    file->index = plug_plm_index_new ();
  g_ptr_array_sort (old->setup_messages, compare_setups);
  for (guint i = 0; i < old->setup_messages->len; i++)
    plug_plm_index_add_setup (
        file->index, plug_cursor_from_bytes (old->setup_messages->pdata[i]), NULL);
}

/* Identifies the block of a point: by offset, or by time if the file has lost or gained bytes. */
static guint64
point_key (const PlugPlmFile *file, const PlugPlmPoint *point)
{
  return file->has_index_moved ? point->time : point->offset;
}

/* @listed is @stream as the stored index has it, which says exactly which blocks are missing. */
static void
mark_listed_losses (const PlugPlmFile *file, PlugPlmStream *stream, const PlugPlmStream *listed)
{
  const PlugPlmPoint *expected = (const PlugPlmPoint *) (gconstpointer) listed->points->data;
  guint n_expected = listed->points->len;
  gboolean has_unlisted = FALSE;
  guint next = 0;

  for (guint i = 0; i < stream->points->len; i++) {
    PlugPlmPoint *point = plug_plm_stream_point (stream, i);
    guint64 lost_from = PLUG_NO_TIME;

    for (; next < n_expected && point_key (file, &expected[next]) < point_key (file, point); next++)
      lost_from = MIN (lost_from, MAX (expected[next].time, listed->start));
    if (next < n_expected && point_key (file, &expected[next]) == point_key (file, point))
      next++;
    else
      has_unlisted = TRUE;
    /* After a block that the index does not list, also keep the losses that the scan suspects. */
    point->lost_from = has_unlisted ? MIN (point->lost_from, lost_from) : lost_from;
  }
  if (next < n_expected && !has_unlisted)
    stream->lost_from = MAX (expected[next].time, listed->start);
  else if (stream->end < listed->end)
    stream->lost_from = MAX (stream->end, listed->start);
  plug_plm_stream_cover (stream, listed->start, listed->end);
}

/* Blocks seem to be missing somewhere between two offsets. */
typedef struct {
  guint64 after;
  guint64 before;
  guint64 time; /* from which they would run */
} Hole;

/* With no stored index a hole counts as a loss, since nothing tells a recorded pause from missing
 * blocks. Adds the holes of @stream to @holes. */
static void
mark_holes (PlugPlmStream *stream, GArray *holes)
{
  for (guint i = 0; i < stream->points->len; i++) {
    PlugPlmPoint *point = plug_plm_stream_point (stream, i);
    Hole hole = { i > 0 ? point[-1].offset : 0, point->offset, point->hole_from };

    if (point->lost_from == PLUG_NO_TIME && point->hole_from != PLUG_NO_TIME) {
      point->lost_from = point->hole_from;
      g_array_append_val (holes, hole);
    }
  }
}

/* Any fault, or another stream's hole, may have cost @stream its first or last packets. */
static void
mark_possible_losses (PlugPlmStream *stream, guint n_losses, GArray *holes)
{
  GArray *points = stream->points;
  PlugPlmPoint *first = NULL; /* in which decoding can begin */

  stream->is_end_lost = stream->n_losses != n_losses;
  for (guint i = 0; i < points->len && first == NULL; i++) {
    if (plug_plm_stream_point (stream, i)->key_time != PLUG_NO_TIME)
      first = plug_plm_stream_point (stream, i);
  }
  for (guint i = 0; i < holes->len && points->len > 0; i++) {
    const Hole *hole = &g_array_index (holes, Hole, i);

    stream->is_end_lost |= plug_plm_stream_point (stream, points->len - 1)->offset < hole->before;
    if (first != NULL && first->offset > hole->after &&
        plug_plm_stream_point (stream, 0)->offset <= hole->after)
      first->lost_from = MIN (first->lost_from, MAX (hole->time, stream->announced));
  }
  if (stream->is_end_lost)
    stream->lost_from = stream->end;
  for (guint i = 0; i < points->len; i++)
    plug_plm_stream_cover (stream, plug_plm_stream_point (stream, i)->lost_from, 0);
}

static void
mark_losses (PlugPlmFile *file, Pass *pass)
{
  PlugPlmIndex *index = file->index;
  g_autoptr (PlugPlmIndex) stored = plug_plm_index_unpack_times (file->stored_index);
  g_autoptr (GArray) holes = g_array_new (FALSE, FALSE, sizeof (Hole));

  for (guint i = 0; i < index->streams->len && pass->records->status.is_plug_framing; i++) {
    if (plug_plm_index_find_like (stored, plug_plm_index_stream (index, i)) == NULL)
      mark_holes (plug_plm_index_stream (index, i), holes);
  }
  if (holes->len > 0)
    g_ptr_array_add (pass->faults,
        g_error_new (PLUG_PLM_FAULT, PLUG_PLM_FAULT_HOLE,
            "blocks seem to be missing before byte %" G_GUINT64_FORMAT,
            g_array_index (holes, Hole, 0).before));
  for (guint i = 0; i < index->streams->len; i++) {
    PlugPlmStream *stream = plug_plm_index_stream (index, i);
    const PlugPlmStream *listed = plug_plm_index_find_like (stored, stream);

    if (stream == index->scene)
      continue;
    if (listed != NULL)
      mark_listed_losses (file, stream, listed);
    else
      mark_possible_losses (stream, pass->records->n_losses, holes);
  }
  if (index->scene != NULL && index->samples->lost_from != PLUG_NO_TIME &&
      !index->samples->is_end_lost)
    plug_plm_stream_cover (index->scene, index->scene->start, index->samples->end);
}

gboolean
plug_plm_file_scan (PlugPlmFile *file, GError **error)
{
  g_auto (Pass) pass = { 0 };

  if (file->is_scanned)
    return TRUE;
  if (!read_all_records (file, &pass, error))
    return FALSE;

  /* A spare setup or a moved index, found late in the pass, can explain earlier packets. The file
   * then needs a second pass. */
  gboolean has_moved_index = file->stored_index == NULL && pass.records->status.index != NULL;
  gboolean needs_new_index =
      pass.faults->len > 0 && !file->is_open && (pass.has_orphans || has_moved_index);

  if (needs_new_index)
    replace_index (file, &pass);
  if ((needs_new_index || g_hash_table_size (file->misplaced) > 0) &&
      !read_all_records (file, &pass, error))
    return FALSE;
  if (pass.faults->len > 0 || file->stored_index == NULL)
    mark_losses (file, &pass);
  if (file->index->scene != NULL) {
    if (pass.faults->len > 0 && file->stored_index != NULL && !scan_scene_again (file, error))
      return FALSE;

    PlugSetup *setup = file->scene_decoder->get_setup (file->scanned_scene, error);

    if (setup == NULL)
      return FALSE;
    g_ptr_array_add (file->index->scene->setups, plug_setup_ref (setup));
  }

  keep_faults (file, pass.faults);
  if (pass.has_orphans)
    g_ptr_array_add (file->faults, g_strdup (PLUG_PLM_ORPHANS_TEXT));
  file->is_scanned = TRUE;
  file->has_entry_points =
      pass.records->is_aligned && !file->index->has_frames && pass.records->status.is_plug_framing;
  return TRUE;
}

/* Checks the version and reads the date. The first block may belong to no stream, and then no
 * reader would visit it. */
static gboolean
check_first_block (PlugPlmFile *file, GError **error)
{
  g_auto (Pass) pass = { 0 };
  PlugPlmRecord record;
  PlugPlmEntry entry;

  pass_begin (&pass, file);

  PlugPlmRead result =
      plug_plm_record_reader_next_intact (pass.records, &record, pass.faults, error);

  keep_faults (file, pass.faults);
  file->has_entry_points = pass.records->status.is_plug_framing;
  if (result != PLUG_PLM_READ_OK)
    return result == PLUG_PLM_READ_END;
  plug_plm_index_note_date (file->index, &record);
  return plug_plm_index_identify (file->index, &record, &entry, error);
}

PlugPlmFile *
plug_plm_file_open (
    const PlugPlmInput *input, const PlugPlmSceneDecoder *scene_decoder, GError **error)
{
  g_autoptr (PlugPlmFile) file = g_new0 (PlugPlmFile, 1);
  g_autoptr (GBytes) stored = NULL;
  g_autoptr (GError) failure = NULL;

  file->input = *input;
  file->scene_decoder = scene_decoder;
  file->faults = g_ptr_array_new_with_free_func (g_free);
  file->misplaced = g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, NULL);
  if (plug_plm_file_is_seekable (file))
    plug_plm_trailer_read (&file->input, &stored, &failure);
  /* An index that the input has lost is made again by a scan. */
  if (plug_plm_loss_error_get_end (failure) == 0 && !plug_pass_error (error, &failure))
    return NULL;
  file->index = plug_plm_index_unpack (stored);

  /* The objects of a PLUME scene are known only once all its Frames have been seen. */
  gboolean needs_scan =
      file->index == NULL || file->index->streams->len == 0 || file->index->has_frames;

  if (file->index != NULL)
    file->stored_index = g_steal_pointer (&stored);
  else
    file->index = plug_plm_index_new ();
  if (plug_plm_file_is_seekable (file) &&
      !(needs_scan ? plug_plm_file_scan : check_first_block) (file, error))
    return NULL;
  file->is_open = TRUE;
  return g_steal_pointer (&file);
}

void
plug_plm_file_free (PlugPlmFile *file)
{
  plug_plm_input_clear (&file->input);
  g_clear_pointer (&file->index, plug_plm_index_free);
  g_clear_pointer (&file->scanned_scene, file->scene_decoder->free);
  g_bytes_unref (file->stored_index);
  g_hash_table_unref (file->misplaced);
  g_ptr_array_unref (file->faults);
  g_free (file);
}
