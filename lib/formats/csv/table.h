/* A whole table, between reading its text and giving its frames.
 *
 * Much about a table is known only after its last row: the unit and order of its times, how far its
 * values lie from 0, whether it holds several subjects. So rows.c parses each row once, into
 * spools, and the steps at the end of this file each make passes over those.
 */
#pragma once

#include "formats/csv/csv.h"
#include "formats/csv/heading.h"
#include "formats/csv/spool.h"
#include "formats/csv/times.h"

#include <math.h>
#include <string.h>

typedef enum {
  PLUG_COLUMN_EMPTY, /* so far */
  PLUG_COLUMN_NUMBERS,
  PLUG_COLUMN_TEXT,
  PLUG_COLUMN_IGNORED, /* the time, a count of values, the subject, or one that the user skips */
} PlugCsvColumnKind;

typedef struct {
  const char *name;
  PlugCsvColumnKind kind;
  int target;    /* the index of its value in the frame, or PLUG_NONE */
  double metres; /* in its unit, for a position that is not in metres; or 0 */
  double origin; /* subtracted from each number: see model/origin.h */

  /* Of its finite numbers. */
  double lowest;
  double highest;
  gboolean has_fractions;
  guint digits;   /* the length of the longest cell with a zero in front, or 0 */
  guint shortest; /* the length of the shortest cell */

  /* Of its text. */
  GPtrArray *labels;   /* each different cell, from "" on; or NULL */
  GHashTable *indices; /* into those */
  gint64 text_excess;  /* the count of its text cells, less that of its numbers */
  guint64 text_line;   /* the line and label of its first text cell */
  guint text_label;
} PlugCsvColumn;

#define PLUG_CSV_NO_CELLS G_MAXUINT64

typedef struct {
  guint64 line;
  guint64 cells;  /* its record in the spool of cells, or PLUG_CSV_NO_CELLS for a gap */
  guint64 n_lost; /* how many rows before it are lost to damage */
  guint subject;
  gboolean precedes_loss; /* before the next row of its subject, or the end; set with its time */
  union {
    PlugCsvStamp stamp; /* as it was written */
    struct {            /* after plug_csv_table_assign_times() */
      gint64 time;
      gint64 next_time; /* of its subject's next row, or -1 */
    };
  };
} PlugCsvRow;

typedef struct {
  PlugReader *reader;
  const PlugCsvReadOptions *options;
  PlugCsvHeading heading;

  PlugCsvColumn *columns;
  guint n_columns;
  int count_column;      /* of a Live Link Face take, or -1 */
  GArray *split_columns; /* of guint */
  GPtrArray *subjects;   /* their names, from those columns; or just "" if there are none */

  PlugTimeKind time_kind; /* NONE counts the rows */
  PlugTimeUnit time_unit; /* if the table states it */
  gboolean counts_frames; /* times come from the input rate */
  PlugClock clock;        /* after plug_csv_table_assign_times() */

  PlugSpool *rows;   /* of PlugCsvRow */
  PlugSpool *cells;  /* of a double for each column */
  PlugSpool *padded; /* see padding.c; or NULL */
  gsize labels_size;
  guint64 n_lost; /* rows, so far; a lost end counts as one */
} PlugCsvTable;

/* In the spool, a cell of text is a NaN whose payload is the index of its label, plus 1. */
#define PLUG_CSV_QUIET_NAN G_GUINT64_CONSTANT (0x7ff8000000000000)

static inline double
plug_csv_label_to_cell (guint label)
{
  guint64 bits = PLUG_CSV_QUIET_NAN + label + 1;
  double cell;

  memcpy (&cell, &bits, sizeof cell);
  return cell;
}

/* -1 for a number, which may be "nan". */
static inline int
plug_csv_cell_to_label (double cell)
{
  guint64 bits;

  memcpy (&bits, &cell, sizeof bits);
  return isnan (cell) ? (int) (bits & G_MAXINT32) - 1 : -1;
}

/* As plug_spool_check(), for both spools. */
static inline gboolean
plug_csv_table_check_spools (const PlugCsvTable *table, GError **error)
{
  return plug_spool_check (table->rows, error) && plug_spool_check (table->cells, error);
}

/* columns.c: takes the units of positions from @units, a row of cells under the heading. */
void plug_csv_table_read_length_units (PlugCsvTable *table, const GPtrArray *units);

/* rows.c: sets @cell to the label @text of @column, which is added if it is new. */
gboolean plug_csv_table_add_label (
    PlugCsvTable *table, PlugCsvColumn *column, const char *text, double *cell, GError **error);

/* padding.c: notes how a whole number is spelled in column @index of the row being read. */
void plug_csv_table_note_width (PlugCsvTable *table, guint index, const char *cell);

/* What is a guess in the rate of a table's timecodes. */
typedef enum {
  PLUG_CSV_DOUBT_NONE,
  PLUG_CSV_DOUBT_BASE, /* the frame field never wraps */
  PLUG_CSV_DOUBT_PACE, /* they may run at 1000/1001 of their base */
} PlugCsvDoubt;

/* timecode-rate.c: sets the rate of the table's clock, while its rows still have their stamps. */
gboolean plug_csv_table_choose_timecode_rate (
    PlugCsvTable *table, PlugCsvDoubt *doubt, GError **error);

/* The steps, in order. */

/* padding.c: turns a column into text if zeros in front are what tells its cells apart. */
gboolean plug_csv_table_settle_padding (PlugCsvTable *table, GError **error);

/* timeline.c: gives every row its time, and sorts the rows by it. */
gboolean plug_csv_table_assign_times (PlugCsvTable *table, PlugHeader *header, GError **error);

/* subjects.c: fails if one stream would hold the rows of several subjects. */
gboolean plug_csv_table_check_subjects (PlugCsvTable *table, GError **error);

/* columns.c: adds the nodes and properties to @header, and sets each column's target. */
gboolean plug_csv_table_describe_columns (PlugCsvTable *table, PlugHeader *header, GError **error);

/* precision.c: sets each column's origin. Returns a copy of the sealed @header that has them, or
 * NULL if frames cannot hold some column. */
PlugHeader *plug_csv_table_find_origins (
    PlugCsvTable *table, const PlugHeader *header, GError **error);

/* streams.c: emits a header like @model for each subject, then every frame and gap. */
gboolean plug_csv_table_emit (PlugCsvTable *table, const PlugHeader *model, GError **error);
