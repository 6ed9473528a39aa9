#include "plm/file.h"

#include "plm/fields.h"
#include "plm/index-records.h"
#include "plm/index-wire.h"
#include "plm/record-writer.h"
#include "plm/scene/splitter.h"
#include "plm/trailer.h"

/* Past this many, more would tell a user nothing. */
#define MAX_FAULTS 100

static gboolean
is_seekable (const PlugPlmFile *file)
{
  return file->input.size != PLUG_PLM_UNSEEKABLE;
}

char *
plug_plm_file_describe_fault (const PlugPlmFile *file, const GError *fault)
{
  gboolean is_stale = file->index->has_frames && g_str_has_suffix (fault->message, "held is lost");

  return g_strconcat (fault->message,
      is_stale ? ", and later poses may be stale, since PLUME records only changes" : "", NULL);
}

/* Like plug_plm_record_reader_next(), but notes faults and reads on. */
static PlugPlmRead
next_sound_record (
    GPtrArray *faults, PlugPlmRecordReader *records, PlugPlmRecord *record, GError **error)
{
  for (;;) {
    GError *problem = NULL;
    PlugPlmRead result = plug_plm_record_reader_next (records, record, &problem);

    if (result == PLUG_PLM_READ_ERROR)
      g_propagate_error (error, problem);
    if (result != PLUG_PLM_READ_FAULT)
      return result;
    if (faults->len < MAX_FAULTS)
      g_ptr_array_add (faults, problem);
    else
      g_error_free (problem);
  }
}

static GPtrArray *
faults_new (void)
{
  return g_ptr_array_new_with_free_func ((GDestroyNotify) g_error_free);
}

/* Their wording depends on what the whole file turned out to hold. */
static void
keep_faults (PlugPlmFile *file, GPtrArray *faults)
{
  g_ptr_array_set_size (file->faults, 0);
  for (guint i = 0; i < faults->len; i++)
    g_ptr_array_add (file->faults, plug_plm_file_describe_fault (file, faults->pdata[i]));
}

static gboolean
scan_frame (PlugPlmFile *file, const PlugPlmRecord *record, GError **error)
{
  if (file->splitter == NULL)
    file->splitter = plug_plm_splitter_new (NULL);
  if (!plug_plm_splitter_split (file->splitter, &record->sample, NULL, error))
    return plug_plm_record_fail (record, error);
  plug_plm_index_add_frame (file->index, record, plug_plm_splitter_get_time (file->splitter));
  return TRUE;
}

static gboolean
describe_scene (PlugPlmFile *file, GError **error)
{
  PlugPlmSetup *setup =
      plug_plm_scene_get_setup (plug_plm_splitter_get_scene (file->splitter), error);

  if (setup != NULL)
    g_ptr_array_add (file->index->scene->setups, plug_plm_setup_ref (setup));
  return setup != NULL;
}

gboolean
plug_plm_file_scan (PlugPlmFile *file, GError **error)
{
  if (file->is_scanned)
    return TRUE;

  g_autoptr (PlugPlmRecordReader) records = plug_plm_record_reader_new (&file->input);
  g_autoptr (GPtrArray) faults = faults_new ();
  PlugPlmRecord record;
  PlugPlmEntry entry;
  PlugPlmRead result;

  plug_plm_index_forget_records (file->index);
  while ((result = next_sound_record (faults, records, &record, error)) == PLUG_PLM_READ_OK) {
    if (!plug_plm_index_add (file->index, &record, &entry, error) ||
        (entry.role == PLUG_PLM_ROLE_FRAME && !scan_frame (file, &record, error)))
      return FALSE;
  }
  if (result == PLUG_PLM_READ_ERROR || (file->splitter != NULL && !describe_scene (file, error)))
    return FALSE;

  keep_faults (file, faults);
  file->is_scanned = TRUE;
  file->has_entry_points = records->is_aligned && !file->index->has_frames &&
      plug_plm_block_reader_is_plug_framing (records->blocks);
  return TRUE;
}

/* The first block may belong to no stream, and then no reader would look at it. */
static gboolean
check_first_block (PlugPlmFile *file, GError **error)
{
  g_autoptr (PlugPlmRecordReader) records = plug_plm_record_reader_new (&file->input);
  g_autoptr (GPtrArray) faults = faults_new ();
  PlugPlmRecord record;
  PlugPlmEntry entry;
  PlugPlmRead result = next_sound_record (faults, records, &record, error);

  keep_faults (file, faults);
  file->has_entry_points = plug_plm_block_reader_is_plug_framing (records->blocks);
  if (result == PLUG_PLM_READ_OK)
    return plug_plm_index_identify (file->index, &record, &entry, error);
  return result == PLUG_PLM_READ_END;
}

PlugPlmFile *
plug_plm_file_open (const PlugPlmInput *input, GError **error)
{
  g_autoptr (PlugPlmFile) file = g_new0 (PlugPlmFile, 1);
  g_autoptr (GBytes) stored = NULL;

  file->input = *input;
  file->faults = g_ptr_array_new_with_free_func (g_free);
  if (is_seekable (file) && !plug_plm_trailer_read (&file->input, &stored, error))
    return NULL;
  if (stored != NULL)
    file->index = plug_plm_index_unpack (stored);

  /* The objects of a PLUME scene are known only once all its Frames have been seen. */
  gboolean needs_scan =
      file->index == NULL || file->index->streams->len == 0 || file->index->has_frames;

  if (file->index == NULL)
    file->index = plug_plm_index_new ();
  if (is_seekable (file) && !(needs_scan ? plug_plm_file_scan : check_first_block) (file, error))
    return NULL;
  return g_steal_pointer (&file);
}

PlugPlmFile *
plug_plm_file_open_path (const char *path, GError **error)
{
  PlugPlmInput input;

  return plug_plm_input_init_path (&input, path, error) ? plug_plm_file_open (&input, error) : NULL;
}

PlugPlmFile *
plug_plm_file_open_bytes (GBytes *bytes, GError **error)
{
  PlugPlmInput input;

  plug_plm_input_init_bytes (&input, bytes);
  return plug_plm_file_open (&input, error);
}

void
plug_plm_file_free (PlugPlmFile *file)
{
  plug_plm_input_clear (&file->input);
  g_clear_pointer (&file->index, plug_plm_index_free);
  g_clear_pointer (&file->splitter, plug_plm_splitter_free);
  g_ptr_array_unref (file->faults);
  g_free (file);
}

static gboolean
drain (PlugPlmRecordWriter *writer, PlugPlmWriteFunc write, gpointer user_data, GError **error)
{
  g_autoptr (GBytes) bytes = plug_plm_record_writer_take (writer);

  return bytes == NULL || write (bytes, user_data, error);
}

/* Writes whichever of the setups in the stored index the copy lacks, since damage has taken one. */
static gboolean
restore_setups (const PlugPlmIndex *index, PlugPlmRecordWriter *writer, GError **error)
{
  GHashTable *written = plug_plm_record_writer_get_index (writer)->setups;

  for (guint i = 0; i < index->setup_messages->len; i++) {
    PlugCursor message = plug_cursor_from_bytes (index->setup_messages->pdata[i]);

    if (g_hash_table_contains (written, GUINT_TO_POINTER (plug_plm_setup_peek_number (message))))
      continue;

    g_autoptr (GBytes) record = plug_plm_sample_new (
        0, PLUG_PLM_URL (PLUG_PLM_TYPE_STREAM), message.at, plug_cursor_left (&message));

    if (!plug_plm_record_writer_add (writer, plug_cursor_from_bytes (record), error))
      return FALSE;
  }
  return TRUE;
}

gboolean
plug_plm_file_copy (PlugPlmFile *file, PlugPlmWriteFunc write, gpointer user_data, GError **error)
{
  g_autoptr (PlugPlmRecordReader) records = plug_plm_record_reader_new (&file->input);
  g_autoptr (PlugPlmRecordWriter) writer = plug_plm_record_writer_new ();
  g_autoptr (GPtrArray) faults = faults_new ();
  PlugPlmIndex *index = plug_plm_record_writer_get_index (writer);
  PlugPlmRecord record;
  PlugPlmEntry entry;
  PlugPlmRead result;

  while ((result = next_sound_record (faults, records, &record, error)) == PLUG_PLM_READ_OK) {
    if (!plug_plm_index_identify (index, &record, &entry, error) ||
        (entry.role == PLUG_PLM_ROLE_ORPHAN && !restore_setups (file->index, writer, error)) ||
        !plug_plm_record_writer_add (writer, record.bytes, error) ||
        !drain (writer, write, user_data, error))
      return FALSE;
  }
  if (result == PLUG_PLM_READ_ERROR)
    return FALSE;
  keep_faults (file, faults);
  plug_plm_index_copy_sources (index, file->index);
  plug_plm_record_writer_finish (writer);
  return drain (writer, write, user_data, error);
}
