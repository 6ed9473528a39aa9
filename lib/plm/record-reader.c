#include "plm/record-reader.h"

#include "base/error.h"
#include "base/limits.h"

#define MAX_VARINT_SIZE 10

/* Past this many, more would tell a user nothing. */
#define MAX_FAULTS 100

PlugPlmRecordReader *
plug_plm_record_reader_new (const PlugPlmInput *input)
{
  PlugPlmRecordReader *reader = g_new0 (PlugPlmRecordReader, 1);

  reader->blocks = plug_plm_block_reader_new (input, &reader->status);
  reader->content = g_byte_array_sized_new (1);
  reader->is_aligned = reader->is_at_top = TRUE;
  return reader;
}

void
plug_plm_record_reader_free (PlugPlmRecordReader *reader)
{
  plug_plm_block_reader_free (reader->blocks);
  g_byte_array_unref (reader->content);
  g_clear_pointer (&reader->repeats.seen, g_hash_table_unref);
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
  reader->is_lost = reader->is_repeating = reader->has_streams = FALSE;
  reader->n_losses = 0;
  reader->intact_until = 0;
  g_clear_pointer (&reader->repeats.seen, g_hash_table_unref);
}

/* The blocks have ended cleanly, but the last record or the index may still be missing. */
static PlugPlmRead
check_end (PlugPlmRecordReader *reader, GError **error)
{
  gboolean lacks_index = reader->has_streams && !reader->is_lost &&
      reader->status.is_plug_framing && reader->status.index == NULL;

  if (reader->content->len > 0)
    g_set_error (error, PLUG_PLM_FAULT, PLUG_PLM_FAULT_END,
        "the file is cut short: its last record, after byte %" G_GUINT64_FORMAT ", is lost",
        reader->record_block);
  else if (lacks_index)
    g_set_error (error, PLUG_PLM_FAULT, PLUG_PLM_FAULT_HARMLESS,
        "the file is cut short just before its index, which in itself loses no samples");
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
  if (begins_record) {
    reader->record_block = reader->last_block;
    reader->record_checksum = reader->status.checksum;
  }
  /* After a loss, this block may hold the rest of an oversized record. */
  if (reader->is_lost && !plug_plm_looks_like_record (content->data, content->len, NULL))
    drop_content (reader);
  else
    reader->is_lost = FALSE;
  return PLUG_PLM_READ_OK;
}

static PlugPlmRead
parse_record (PlugPlmRecordReader *reader, PlugCursor bytes, PlugPlmRecord *record, GError **error)
{
  gboolean is_first = reader->is_at_top;

  record->bytes = bytes;
  record->block = reader->record_block;
  record->n_losses = reader->n_losses;
  record->intact_until = reader->intact_until;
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
  return plug_plm_fault (error, PLUG_PLM_FAULT_HOLE,
      "the block at byte %" G_GUINT64_FORMAT " holds a record that is no sample", record->block);
}

/* @record is the first of its block. */
static gboolean
is_repeat (PlugPlmRecordReader *reader, const PlugPlmRecord *record)
{
  PlugPlmBlockInfo block = { record->block, reader->record_checksum, record->n_losses,
    &record->sample,
    plug_cursor (reader->content->data + reader->at, reader->content->len - reader->at) };
  guint64 misplaced;

  if (!reader->is_aligned || !reader->status.is_plug_framing)
    return FALSE;
  if (reader->skipped != NULL && g_hash_table_contains (reader->skipped, &record->block))
    return TRUE;
  if (!plug_plm_repeats_check (&reader->repeats, &block, &misplaced))
    return FALSE;
  if (misplaced != 0 && reader->misplaced != NULL)
    g_hash_table_add (reader->misplaced, g_memdup2 (&misplaced, sizeof misplaced));
  return TRUE;
}

static PlugPlmRead
read_record (PlugPlmRecordReader *reader, PlugPlmRecord *record, GError **error)
{
  PlugPlmRead result = PLUG_PLM_READ_OK;

  while (result == PLUG_PLM_READ_OK) {
    gsize left = reader->content->len - reader->at;
    PlugCursor cursor = plug_cursor (reader->content->data + reader->at, left);
    guint64 size = plug_cursor_varint (&cursor);
    gboolean begins_block = reader->at == 0;

    if (size > PLUG_MAX_RECORD_SIZE || (cursor.failed && left >= MAX_VARINT_SIZE)) {
      plug_set_error (error, PLUG_ERROR_LIMIT,
          "a record in the block at byte %" G_GUINT64_FORMAT " is larger than the limit of 256 MiB",
          reader->record_block);
      return PLUG_PLM_READ_ERROR;
    }
    if (cursor.failed || size > plug_cursor_left (&cursor)) {
      result = add_block (reader, error);
      continue;
    }
    result =
        parse_record (reader, (PlugCursor){ cursor.at, cursor.at + size, FALSE }, record, error);
    if (result != PLUG_PLM_READ_OK || !begins_block)
      return result;

    gboolean was_repeating = reader->is_repeating;

    reader->is_repeating = is_repeat (reader, record);
    if (!reader->is_repeating)
      return result;
    drop_content (reader);
    if (!was_repeating)
      return plug_plm_fault (error, PLUG_PLM_FAULT_REPEAT,
          "the file is damaged: the blocks from byte %" G_GUINT64_FORMAT " are in it twice",
          record->block);
  }
  return result;
}

PlugPlmRead
plug_plm_record_reader_next (PlugPlmRecordReader *reader, PlugPlmRecord *record, GError **error)
{
  GError *problem = NULL;
  PlugPlmRead result = read_record (reader, record, &problem);

  if (result == PLUG_PLM_READ_OK && reader->n_losses == 0 && record->sample.time != PLUG_NO_TIME)
    reader->intact_until = MAX (reader->intact_until, record->sample.time);
  if (problem == NULL)
    return result;
  if (result == PLUG_PLM_READ_FAULT &&
      (problem->code == PLUG_PLM_FAULT_HOLE || problem->code == PLUG_PLM_FAULT_END))
    reader->n_losses++;
  g_propagate_error (error, problem);
  return result;
}

PlugPlmRead
plug_plm_record_reader_next_intact (
    PlugPlmRecordReader *reader, PlugPlmRecord *record, GPtrArray *faults, GError **error)
{
  for (;;) {
    GError *problem = NULL;
    PlugPlmRead result = plug_plm_record_reader_next (reader, record, &problem);

    if (result == PLUG_PLM_READ_ERROR)
      g_propagate_error (error, problem);
    if (result != PLUG_PLM_READ_FAULT)
      return result;
    if (faults != NULL && faults->len < MAX_FAULTS)
      g_ptr_array_add (faults, problem);
    else
      g_error_free (problem);
  }
}
