/* The model of all in a table but its numbers: which rows repeat, how many cells each has, and the
 * text in and between them. Each text is stored once, in a list beside the coded rows. The calls
 * work in both directions, as those of the range coder do. */
#pragma once

#include "codec/exact/rows/range-coder.h"

typedef struct _PlugRowLayout PlugRowLayout;

/* An encoder adds to @texts, each after its size as a varint. A decoder reads them. */
PlugRowLayout *plug_row_layout_new (PlugRangeCoder *coder, guint n_columns, GByteArray *texts);
void plug_row_layout_free (PlugRowLayout *layout);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugRowLayout, plug_row_layout_free)

/* How many rows back the one is that the next repeats, or 0. */
guint64 plug_code_row_distance (PlugRowLayout *layout, guint64 distance);
guint64 plug_code_row_length (PlugRowLayout *layout, guint64 n_cells);

/* From bad input, these give a cursor that has failed. An encoder's text must outlive it. */
PlugCursor plug_code_text (PlugRowLayout *layout, PlugCursor text);
PlugCursor plug_code_lead (PlugRowLayout *layout, guint place, gsize body_size, PlugCursor lead);
PlugCursor plug_code_row_end (PlugRowLayout *layout, PlugCursor end);
