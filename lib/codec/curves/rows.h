/* Several series of floats with a number for each frame, laid out for vector routines. */
#pragma once

#include "base/cpu.h"

/* Each row is padded to lanes, and has this many zeros ahead of its first frame and after its
 * padding. */
#define PLUG_ROW_MARGIN 16

typedef struct {
  float *first;
  gsize length; /* from one row to the next */
} PlugRows;

static inline float *
plug_row (PlugRows rows, guint index)
{
  return rows.first + index * rows.length;
}

/* The rows from @index on, in the same memory. */
static inline PlugRows
plug_rows_from (PlugRows rows, guint index)
{
  return (PlugRows){ plug_row (rows, index), rows.length };
}

/* Rows of zeros. */
static inline PlugRows
plug_rows_new (guint n_rows, guint n_frames)
{
  gsize length = plug_pad_to_lanes (n_frames) + PLUG_ROW_MARGIN;
  float *memory = g_new0 (float, PLUG_ROW_MARGIN + n_rows * length);

  return (PlugRows){ memory + PLUG_ROW_MARGIN, length };
}

static inline void
plug_rows_clear (PlugRows *rows)
{
  if (rows->first != NULL)
    g_free (rows->first - PLUG_ROW_MARGIN);
  rows->first = NULL;
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PlugRows, plug_rows_clear)
