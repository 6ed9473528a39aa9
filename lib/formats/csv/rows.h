/* Turning the rows of a table into frames and gaps, once its columns are known. */
#pragma once

#include "formats/csv/heading.h"
#include "formats/csv/times.h"

typedef struct {
  PlugReader *reader;
  PlugCsvHeading heading;
  PlugCsvTimes times;
  int count_column; /* of a Live Link Face take, or -1 */
  int *targets;     /* by column: see columns.h */

  /* Private. */
  PlugHeader *header;
  GError *short_row; /* forgiven if it proves to be where the file was cut */

  /* A row waits for the next, which tells how long it lasts. */
  gboolean is_waiting;
  gboolean is_gap;
  guint64 time;
  float *frame;

  char mark; /* the decimal mark, once one has been seen */
  guint64 mark_line;
  gboolean mark_is_sure;
  gboolean lost_digits;
} PlugCsvRows;

/* The public fields are set, and @header, which is sealed, has been emitted. */
void plug_csv_rows_begin (PlugCsvRows *rows, PlugHeader *header);
gboolean plug_csv_rows_add (PlugCsvRows *rows, const GPtrArray *cells, GError **error);
void plug_csv_rows_finish (PlugCsvRows *rows);

void plug_csv_rows_clear (PlugCsvRows *rows);
