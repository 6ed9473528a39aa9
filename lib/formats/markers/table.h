/* The tables of optical motion capture: a row for each frame, under several rows of headings that
 * say which marker or body each column belongs to. A dialect reads the headings into columns. */
#pragma once

#include "formats/csv/cells.h"
#include "formats/rate.h"
#include "formats/reader.h"

typedef enum {
  PLUG_MARKER_UNUSED, /* it has no heading, and must be empty */
  PLUG_MARKER_PASSED_OVER,
  PLUG_MARKER_VALUE,
  PLUG_MARKER_POSITION,
  PLUG_MARKER_ROTATION,
} PlugMarkerRole;

/* Its strings belong to the file. */
typedef struct {
  PlugMarkerRole role;
  const char *object;     /* the marker, body or device; may be empty */
  gboolean begins_object; /* needed because neighbouring objects may have the same name */
  const char *parent;     /* the object that its pose is relative to, or NULL */
  const char *label;      /* what it is called as a scalar */
  const char *unit;       /* may be NULL */
  char axis;              /* of a position or rotation: x, y, z or w */
} PlugMarkerColumn;

/* The first column holds the frame's number. */
typedef struct {
  const char *name; /* of its section, or NULL */
  guint heading;    /* these three are indices of records */
  guint first_row;
  guint end_row;
  GArray *columns;      /* of PlugMarkerColumn */
  gboolean has_seconds; /* in the second column, which otherwise counts sub-frames */
  PlugRate rate;
  double n_declared; /* how many rows the headings promise, or 0 */
  char euler[4];     /* if rotations are three angles in degrees: their axes, outermost first */
} PlugMarkerTable;

/* Lines that are lost to damage. */
typedef struct {
  guint record;    /* the one after them */
  guint64 n_lines; /* or PLUG_ALL_ROWS */
} PlugMarkerLoss;

typedef struct {
  PlugReader *reader;
  GArray *records; /* of PlugCsvRecord: the lines that are not empty */
  GArray *losses;  /* of PlugMarkerLoss, in order */
  GStringChunk *strings;
  char delimiter;
  const char *unit; /* of its first position, or NULL */
  GPtrArray *tables;
  GHashTable *metadata;
} PlugMarkerFile;

/* Cuts @text up in place. A @delimiter of ' ' stands for any run of spaces. */
gboolean plug_marker_split (char *text, char delimiter, GPtrArray *cells);

/* The cells of @record, whose strings belong to @file; empty past the last record. It also sets the
 * line that the reader's messages name. */
GPtrArray *plug_marker_file_dup_heading (PlugMarkerFile *file, guint record);

/* Keeps the records above @end, which are titles, in the metadata @key. */
void plug_marker_file_keep_titles (PlugMarkerFile *file, guint end, const char *key);

/* Whether a record begins with a number, as a row does. */
gboolean plug_marker_file_is_row (const PlugMarkerFile *file, guint record);

/* Adds a table of @n_columns unused ones, whose rows run to the end of the file. */
PlugMarkerTable *plug_marker_file_add_table (PlugMarkerFile *file, guint heading, guint n_columns);
void plug_marker_table_free (PlugMarkerTable *table);

static inline PlugMarkerColumn *
plug_marker_table_column (const PlugMarkerTable *table, guint index)
{
  return &g_array_index (table->columns, PlugMarkerColumn, index);
}

/* Seconds from one row to the next. */
static inline double
plug_marker_table_interval (const PlugMarkerTable *table)
{
  return (double) table->rate.d / table->rate.n;
}

/* Fails unless @cell is a number of frames a second. */
gboolean plug_marker_file_parse_rate (
    const PlugMarkerFile *file, const char *cell, PlugRate *rate, GError **error);

/* Fails unless @unit is a unit of length. */
gboolean plug_marker_file_check_unit (const PlugMarkerFile *file, const char *unit, GError **error);
