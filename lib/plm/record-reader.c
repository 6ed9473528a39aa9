#include "plm/record-reader.h"

#include "base/error.h"
#include "base/limits.h"

#define MAX_VARINT_SIZE 10

PlugPlmRecordReader *
plug_plm_record_reader_new (const PlugPlmInput *input)
{
  PlugPlmRecordReader *reader = g_new0 (PlugPlmRecordReader, 1);

  reader->blocks = plug_plm_block_reader_new (input);
  reader->content = g_byte_array_sized_new (1);
  reader->is_aligned = reader->is_at_top = TRUE;
  return reader;
}

void
plug_plm_record_reader_free (PlugPlmRecordReader *reader)
{
  plug_plm_block_reader_free (reader->blocks);
  g_byte_array_unref (reader->content);
  g_free (reader);
}

static void
drop_content (PlugPlmRecordReader *reader)
{
  g_byte_array_set_size (reader->content, 0);
  reader->at = 0;
}

void
plug_plm_record_reader_seek (PlugPlmRecordReader *reader, guint64 offset)
{
  plug_plm_block_reader_seek (reader->blocks, offset);
  drop_content (reader);
  reader->is_at_top = offset == 0;
  reader->is_lost = reader->has_streams = FALSE;
}

/* The blocks ended with no fault of their own. */
static PlugPlmRead
check_end (PlugPlmRecordReader *reader, GError **error)
{
  gboolean lacks_index = reader->has_streams && !reader->is_lost &&
      plug_plm_block_reader_is_plug_framing (reader->blocks) &&
      !plug_plm_block_reader_has_index (reader->blocks);

  if (reader->content->len > 0)
    plug_set_error (error, PLUG_ERROR_INVALID,
        "the file is cut short: its last record, after byte %" G_GUINT64_FORMAT ", is lost",
        reader->record_block);
  else if (lacks_index)
    plug_set_error (error, PLUG_ERROR_INVALID,
        "the file is cut short just before its index; no samples are lost");
  else
    return PLUG_PLM_READ_END;
  drop_content (reader);
  reader->is_lost = TRUE;
  return PLUG_PLM_READ_FAULT;
}

static PlugPlmRead
add_block (PlugPlmRecordReader *reader, GError **error)
{
  GByteArray *content = reader->content;

  if (reader->at > 0 && reader->at < content->len)
    reader->is_aligned = FALSE;
  if (reader->at > 0)
    g_byte_array_remove_range (content, 0, reader->at);
  reader->at = 0;

  gboolean begins_record = content->len == 0;
  PlugPlmRead result =
      plug_plm_block_reader_next (reader->blocks, content, &reader->last_block, error);

  if (result == PLUG_PLM_READ_END)
    return check_end (reader, error);
  if (result != PLUG_PLM_READ_OK) {
    drop_content (reader);
    reader->is_lost = TRUE;
    reader->is_at_top = FALSE;
    return result;
  }
  if (begins_record)
    reader->record_block = reader->last_block;
  /* After a loss, this block may hold the rest of an oversized record. */
  if (reader->is_lost && !plug_plm_looks_like_record (content->data, content->len, NULL))
    drop_content (reader);
  else
    reader->is_lost = FALSE;
  return PLUG_PLM_READ_OK;
}

static PlugPlmRead
take_record (PlugPlmRecordReader *reader, PlugCursor bytes, PlugPlmRecord *record, GError **error)
{
  gboolean is_first = reader->is_at_top;

  record->bytes = bytes;
  record->block = reader->record_block;
  reader->at = bytes.end - reader->content->data;
  if (reader->record_block != reader->last_block && reader->at < reader->content->len)
    reader->is_aligned = FALSE;
  reader->record_block = reader->last_block;
  reader->is_at_top = FALSE;

  if (plug_plm_sample_parse (bytes.at, plug_cursor_left (&bytes), &record->sample)) {
    reader->has_streams |= plug_plm_sample_is (&record->sample, PLUG_PLM_TYPE_STREAM);
    return PLUG_PLM_READ_OK;
  }
  if (is_first) {
    plug_set_error (error, PLUG_ERROR_INVALID,
        "this is not a .plm recording: what it holds at byte %" G_GUINT64_FORMAT " is no sample",
        record->block);
    return PLUG_PLM_READ_ERROR;
  }
  plug_set_error (error, PLUG_ERROR_INVALID,
      "the block at byte %" G_GUINT64_FORMAT " holds a record that is no sample", record->block);
  return PLUG_PLM_READ_FAULT;
}

PlugPlmRead
plug_plm_record_reader_next (PlugPlmRecordReader *reader, PlugPlmRecord *record, GError **error)
{
  PlugPlmRead result = PLUG_PLM_READ_OK;

  while (result == PLUG_PLM_READ_OK) {
    gsize left = reader->content->len - reader->at;
    PlugCursor cursor = plug_cursor (reader->content->data + reader->at, left);
    guint64 size = plug_cursor_varint (&cursor);

    if (size > PLUG_MAX_RECORD_SIZE || (cursor.failed && left >= MAX_VARINT_SIZE)) {
      plug_set_error (error, PLUG_ERROR_LIMIT,
          "a record in the block at byte %" G_GUINT64_FORMAT " is larger than the limit of 256 MiB",
          reader->record_block);
      return PLUG_PLM_READ_ERROR;
    }
    if (!cursor.failed && size <= plug_cursor_left (&cursor))
      return take_record (
          reader, (PlugCursor){ cursor.at, cursor.at + size, FALSE }, record, error);
    result = add_block (reader, error);
  }
  return result;
}
