/* Splits the content of a .plm file into records. */
#pragma once

#include "plm/block-reader.h"
#include "plm/repeats.h"

typedef struct {
  PlugPlmBlockStatus status;
  /* Whether every block so far could have been read without those before it. */
  gboolean is_aligned;
  guint n_losses; /* these two are as in PlugPlmRecord */
  guint64 intact_until;
  /* Offsets of stray copies of later blocks. The reader skips those in @skipped, and adds any that
   * it finds to @misplaced. Both are sets of guint64, and may be NULL. */
  GHashTable *skipped;
  GHashTable *misplaced;

  /* Private. */
  PlugPlmBlockReader *blocks;
  GByteArray *content;
  guint at;
  PlugPlmRepeats repeats;
  guint32 record_checksum; /* of the block at @record_block */
  guint64 record_block;
  guint64 last_block;
  gboolean is_at_top;
  gboolean is_lost;
  gboolean is_repeating;
  gboolean has_streams;
} PlugPlmRecordReader;

PlugPlmRecordReader *plug_plm_record_reader_new (const PlugPlmInput *input);
void plug_plm_record_reader_free (PlugPlmRecordReader *reader);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugPlmRecordReader, plug_plm_record_reader_free)

/* @record is valid until the next call. */
PlugPlmRead plug_plm_record_reader_next (
    PlugPlmRecordReader *reader, PlugPlmRecord *record, GError **error);

/* The same, but it reads on past faults. @faults may be NULL, and gets the first hundred. */
PlugPlmRead plug_plm_record_reader_next_intact (
    PlugPlmRecordReader *reader, PlugPlmRecord *record, GPtrArray *faults, GError **error);

/* As plug_plm_block_reader_seek(). */
void plug_plm_record_reader_seek (PlugPlmRecordReader *reader, guint64 offset);

static inline gboolean
plug_plm_record_reader_is_between_blocks (const PlugPlmRecordReader *reader)
{
  return reader->at == reader->content->len;
}
