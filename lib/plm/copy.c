#include "plm/copy.h"

#include "plm/index-records.h"
#include "plm/loss.h"
#include "plm/record-writer.h"

typedef struct {
  const PlugPlmIndex *index; /* of the source */
  PlugPlmRecordWriter *writer;
  guint n_setups;  /* how many of the source's have been written */
  GArray *losses;  /* those whose gap is not written yet, latest first */
  guint64 *latest; /* by stream: 1 + the time of its last packet so far, or 0 */
  gboolean has_begun;
} Copy;

/* Setups come from the source's index, which has those of damaged blocks too. They keep their
 * order, since that numbers the streams. */
static gboolean
write_setups_up_to (Copy *copy, guint number, GError **error)
{
  const PlugPlmIndex *written = plug_plm_record_writer_get_index (copy->writer);
  GPtrArray *messages = copy->index->setup_messages;

  while (copy->n_setups < messages->len && plug_plm_index_find_setup (written, number) == NULL) {
    PlugCursor message = plug_cursor_from_bytes (messages->pdata[copy->n_setups++]);

    if (!plug_plm_record_writer_adopt (
            copy->writer, plug_plm_setup_message_to_record (message, 0), error))
      return FALSE;
  }
  return TRUE;
}

/* If the top of the file is lost, the copy gets a new one. */
static gboolean
begin (Copy *copy, gboolean is_top_lost, GError **error)
{
  gboolean is_needed = is_top_lost && !copy->has_begun;

  copy->has_begun = TRUE;
  return !is_needed ||
      (plug_plm_record_writer_add_preamble (copy->writer, copy->index->start_time, error) &&
          write_setups_up_to (copy, G_MAXUINT, error));
}

static gboolean
write_gap (Copy *copy, const PlugPlmLoss *loss, GError **error)
{
  PlugPacket gap = { .setup = loss->setup, .time = loss->start };

  gap.duration = loss->end - loss->start;
  if (loss->stream == copy->index->scene)
    return plug_plm_record_writer_adopt (
        copy->writer, plug_plm_scene_gap_record_new (gap.time, gap.duration, TRUE), error);

  guint number = plug_plm_index_get_setup_number (copy->index, loss->setup);

  return write_setups_up_to (copy, number, error) &&
      plug_plm_record_writer_adopt (copy->writer, plug_plm_packet_to_record (&gap, number), error);
}

/* Writes the gaps that come ahead of a record at @time, or with PLUG_NO_TIME all that are left. */
static gboolean
write_gaps (Copy *copy, guint64 time, GError **error)
{
  for (guint i = copy->losses->len; i-- > 0;) {
    PlugPlmLoss loss = g_array_index (copy->losses, PlugPlmLoss, i);

    if (loss.start > time)
      break;
    /* In a live recording, the packet before a gap can lie after later ones of other streams. */
    if (time != PLUG_NO_TIME && loss.previous != PLUG_NO_TIME &&
        copy->latest[loss.stream->place] <= loss.previous)
      continue;
    g_array_remove_index (copy->losses, i);
    if (loss.setup != NULL && !write_gap (copy, &loss, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
copy_record (Copy *copy, const PlugPlmRecord *record, GError **error)
{
  guint64 time = record->sample.time;
  PlugPlmEntry entry;

  if (!plug_plm_index_identify (copy->index, record, &entry, error) ||
      !begin (copy, record->n_losses > 0, error))
    return FALSE;
  if (entry.role == PLUG_PLM_ROLE_SETUP)
    return write_setups_up_to (copy, plug_plm_setup_peek_number (record->sample.payload), error);
  if (time != PLUG_NO_TIME && !write_gaps (copy, time, error))
    return FALSE;
  if (entry.role == PLUG_PLM_ROLE_PACKET && !write_setups_up_to (copy, entry.packet.setup, error))
    return FALSE;

  const PlugPlmStream *stream =
      entry.role == PLUG_PLM_ROLE_FRAME || entry.role == PLUG_PLM_ROLE_SCENE_GAP
      ? copy->index->scene
      : entry.stream;

  if (stream != NULL)
    copy->latest[stream->place] = MAX (copy->latest[stream->place], time + 1);
  return plug_plm_record_writer_add (copy->writer, record->bytes, error);
}

static int
latest_first (gconstpointer a, gconstpointer b)
{
  guint64 first = ((const PlugPlmLoss *) a)->start;
  guint64 second = ((const PlugPlmLoss *) b)->start;

  return first > second ? -1 : first < second;
}

gboolean
plug_plm_file_copy (PlugPlmFile *file, PlugPlmWriteFunc write, gpointer user_data, GError **error)
{
  g_autoptr (GArray) losses = plug_plm_file_find_losses (file, error);

  if (losses == NULL)
    return FALSE;

  g_autoptr (PlugPlmRecordReader) records = plug_plm_file_read_records (file);
  g_autoptr (PlugPlmRecordWriter) writer = plug_plm_record_writer_new ();
  g_autofree guint64 *latest = g_new0 (guint64, file->index->streams->len + 1);
  Copy copy = { file->index, writer, 0, losses, latest, FALSE };
  PlugPlmRecord record;
  PlugPlmRead result;

  g_array_sort (losses, latest_first);
  while ((result = plug_plm_record_reader_next_intact (records, &record, NULL, error)) ==
      PLUG_PLM_READ_OK) {
    if (!copy_record (&copy, &record, error) ||
        !plug_plm_record_writer_drain (writer, write, user_data, error))
      return FALSE;
  }
  if (result == PLUG_PLM_READ_ERROR || !begin (&copy, records->n_losses > 0, error) ||
      !write_setups_up_to (&copy, G_MAXUINT, error) || !write_gaps (&copy, PLUG_NO_TIME, error))
    return FALSE;
  plug_plm_index_copy_sources (plug_plm_record_writer_get_index (writer), file->index);
  plug_plm_record_writer_finish (writer);
  return plug_plm_record_writer_drain (writer, write, user_data, error);
}
