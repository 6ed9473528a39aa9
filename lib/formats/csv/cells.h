/* The syntax of CSV: records, cells and quotes. */
#pragma once

#include <glib.h>

/* In order of preference, for a heading that has several. */
#define PLUG_CSV_DELIMITERS "\t;,|"

typedef struct {
  guint64 line; /* where it begins */
  char *text;   /* several lines, if a quoted cell has line ends in it */
} PlugCsvRecord;

/* Whether a quoted cell is open at the end of @line. */
gboolean plug_csv_ends_in_quotes (const char *line, gboolean starts_in_quotes);

/* Whether @delimiter comes outside quotes. */
gboolean plug_csv_has_delimiter (const char *text, char delimiter);

/* Whether @text is a comment, or has nothing but delimiters, spaces and empty quotes. */
gboolean plug_csv_is_blank (const char *text);

/* Cuts @text up in place. @cells gets each with no quotes or spaces around it. FALSE if there are
 * far more than a frame can hold. */
gboolean plug_csv_split (char *text, char delimiter, GPtrArray *cells);

/* The same for a copy of @text, which the result owns. It is empty if there are too many. */
GPtrArray *plug_csv_split_copy (const char *text, char delimiter);

/* The cell, or "" past the end. */
static inline const char *
plug_csv_cell (const GPtrArray *cells, guint index)
{
  return index < cells->len ? cells->pdata[index] : "";
}

/* The number of cells, not counting empty ones at the end. */
guint plug_csv_width (const GPtrArray *cells);

typedef enum {
  PLUG_CELL_EMPTY, /* or a word such as NA */
  PLUG_CELL_NUMBER,
  PLUG_CELL_TEXT,
} PlugCellKind;

/* "true" and "false" are numbers. @mark gets the decimal mark, or 0. */
PlugCellKind plug_csv_parse_cell (const char *cell, double *value, char *mark);

/* Whether @cell is a whole number with a zero in front, as 007. */
gboolean plug_csv_is_padded (const char *cell);

/* Makes the whole number that runs from @start to the end of @text at least @width long. Leaves
 * anything else alone. */
void plug_csv_pad (GString *text, gsize start, guint width);

/* Appends @text as one cell that a spreadsheet shows and does not run: an apostrophe goes ahead of
 * what could start a formula. */
void plug_csv_append_text (GString *out, const char *text);

/* Takes that apostrophe off again. */
const char *plug_csv_unguard (const char *cell);
