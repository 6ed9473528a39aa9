#include "exact/copy.h"

#include "plm/messages.h"
#include "plm/record-reader.h"
#include "plm/record-writer.h"

typedef struct {
  const PlugExactFile *file;
  PlugPlmRecordWriter *writer;
  PlugPlmWriteFunc write;
  gpointer user_data;
} Copy;

typedef gboolean (*Test) (const PlugPlmSample *sample);

static gboolean
is_description (const PlugPlmSample *sample)
{
  return plug_plm_sample_is (sample, PLUG_PLM_TYPE_ORIGINAL);
}

static gboolean
is_heading (const PlugPlmSample *sample)
{
  PlugPiece piece;
  PlugCursor coded;

  return plug_plm_sample_is (sample, PLUG_PLM_TYPE_PIECE) &&
      plug_piece_parse (sample, &piece, &coded, NULL) && piece.offset == 0;
}

/* Copies the first record that passes @test or, with no test, all that two such calls have left. */
static gboolean
copy_records (const Copy *copy, Test test, GError **error)
{
  g_autoptr (PlugPlmRecordReader) records = plug_plm_record_reader_new (&copy->file->input);
  guint n_descriptions = 0;
  guint n_headings = 0;
  PlugPlmRecord record;
  PlugPlmRead result;

  while ((result = plug_plm_record_reader_next_intact (records, &record, NULL, error)) ==
      PLUG_PLM_READ_OK) {
    const PlugPlmSample *sample = &record.sample;
    gboolean is_first = (is_description (sample) && n_descriptions++ == 0) ||
        (is_heading (sample) && n_headings++ == 0);

    if (test != NULL ? !test (sample) : is_first || plug_plm_preamble_version (sample) != 0)
      continue;
    if (!plug_plm_record_writer_add (copy->writer, record.bytes, error) ||
        !plug_plm_record_writer_drain (copy->writer, copy->write, copy->user_data, error))
      return FALSE;
    if (test != NULL)
      return TRUE;
  }
  return result == PLUG_PLM_READ_END;
}

/* If the top is lost, the spares from the end go in its place. */
gboolean
plug_exact_file_copy (
    const PlugExactFile *file, PlugPlmWriteFunc write, gpointer user_data, GError **error)
{
  g_autoptr (PlugPlmRecordWriter) writer = plug_plm_record_writer_new ();
  const Copy copy = { file, writer, write, user_data };

  if (!plug_plm_record_writer_add_preamble (writer, 0, error) ||
      !copy_records (&copy, is_description, error) || !copy_records (&copy, is_heading, error) ||
      !copy_records (&copy, NULL, error))
    return FALSE;
  plug_plm_record_writer_finish (writer);
  return plug_plm_record_writer_drain (writer, write, user_data, error);
}
