/* Finds blocks that are in a file twice, because a span of its bytes was repeated. */
#pragma once

#include "plm/sample.h"

typedef struct {
  guint64 offset;
  guint32 checksum;
  guint n_losses;             /* in the file before it */
  const PlugPlmSample *first; /* its first record */
  PlugCursor rest;            /* the records after that, each with its size */
} PlugPlmBlockInfo;

/* Starts as zeros. Its owner frees @seen, which makes it start again. */
typedef struct {
  GHashTable *seen;
  /* Of the last block that was new. */
  guint64 time;
  guint n_losses;
} PlugPlmRepeats;

/* Give it the blocks in the file's order. Returns whether @block has come before. @misplaced
 * becomes the offset of the earlier copy if that was the stray one, and otherwise 0. */
gboolean plug_plm_repeats_check (
    PlugPlmRepeats *repeats, const PlugPlmBlockInfo *block, guint64 *misplaced);
