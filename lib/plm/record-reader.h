/* Splits the content of a .plm file into records. */
#pragma once

#include "plm/block-reader.h"
#include "plm/sample.h"

typedef struct {
  PlugCursor bytes; /* the PackedSample, without the length before it */
  PlugPlmSample sample;
  guint64 block; /* the offset of the block in which it begins */
} PlugPlmRecord;

typedef struct {
  PlugPlmBlockReader *blocks;
  /* Whether every block so far could have been read without those before it. */
  gboolean is_aligned;

  /* Private. */
  GByteArray *content;
  guint at;
  guint64 record_block;
  guint64 last_block;
  gboolean is_at_top;
  gboolean is_lost;
  gboolean has_streams;
} PlugPlmRecordReader;

PlugPlmRecordReader *plug_plm_record_reader_new (const PlugPlmInput *input);
void plug_plm_record_reader_free (PlugPlmRecordReader *reader);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugPlmRecordReader, plug_plm_record_reader_free)

/* @record is valid until the next call. */
PlugPlmRead plug_plm_record_reader_next (
    PlugPlmRecordReader *reader, PlugPlmRecord *record, GError **error);

/* As plug_plm_block_reader_seek(). */
void plug_plm_record_reader_seek (PlugPlmRecordReader *reader, guint64 offset);

static inline gboolean
plug_plm_record_reader_is_between_blocks (const PlugPlmRecordReader *reader)
{
  return reader->at == reader->content->len;
}
