/* Parsing the rows of a table into its spools, once its heading is known. */
#pragma once

#include "formats/csv/table.h"

typedef struct _PlugCsvRows PlugCsvRows;

PlugCsvRows *plug_csv_rows_new (PlugCsvTable *table);
void plug_csv_rows_free (PlugCsvRows *rows);

/* The text of @cells may be overwritten. */
gboolean plug_csv_rows_add (PlugCsvRows *rows, const GPtrArray *cells, GError **error);
gboolean plug_csv_rows_finish (PlugCsvRows *rows, GError **error);
