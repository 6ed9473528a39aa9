/* Finding the heading of a table among its first records, and with it the delimiter. */
#pragma once

#include "formats/csv/cells.h"

typedef struct {
  guint record;    /* the index of the heading */
  guint first_row; /* of data; any records between are text, such as units */
  char delimiter;
  GPtrArray *names; /* owned */
  int time_column;  /* or -1 */
} PlugCsvHeading;

/* @records holds PlugCsvRecord, none of them blank. A table with a time column is preferred: the
 * one called @time_name, if that is not NULL. FALSE if nothing looks like a table. */
gboolean plug_csv_find_heading (
    const GArray *records, const char *time_name, PlugCsvHeading *heading);

/* The index of @wanted among @names, in any letter case if it is not there as spelled; or -1. */
int plug_csv_find_name (const GPtrArray *names, const char *wanted);

/* Where headings repeat, as X,Y,Z,X,Y,Z, makes them differ by joining on the cells of @record,
 * which is above or below them. FALSE, changing nothing, if that would not help. */
gboolean plug_csv_heading_join (PlugCsvHeading *heading, const GArray *records, guint record);

/* Whether @heading is like "face_id" or "keypoint". */
gboolean plug_csv_suggests_subject (const char *heading);
