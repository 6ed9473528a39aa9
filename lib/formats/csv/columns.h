/* Deciding, from the heading and first rows of a table, what each column is. */
#pragma once

#include "formats/csv/csv.h"

/* What a column is, where it is not the index of a value in the frame. */
enum {
  PLUG_COLUMN_IGNORED = -1, /* the time, a count of values, or text */
  PLUG_COLUMN_UNUSED = -2,  /* it has no heading, and nothing in it so far */
  PLUG_COLUMN_UNDECIDED = -3,
};

/* Adds properties to @header for the columns whose place in @targets is UNDECIDED, and sets it.
 * @rows holds an array of cells for each row. */
gboolean plug_csv_describe_columns (PlugReader *reader, const GPtrArray *names,
    const GPtrArray *rows, gboolean swap_left_right, int *targets, PlugHeader *header,
    GError **error);
