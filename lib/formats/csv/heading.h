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
