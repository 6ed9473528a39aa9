/* Putting times ahead of the rows of a table that is being written.
 *
 * Editors that import a take count its rows and ignore their times. So a table starts at time 0,
 * and wherever nothing was measured it has blank rows at the stream's rate.
 */
#pragma once

#include "formats/writer.h"
#include "model/timecode.h"

typedef struct _PlugCsvPacer PlugCsvPacer;

/* @headings and @blank are what follows the time in the heading and in a blank row. */
PlugCsvPacer *plug_csv_pacer_new (PlugWriter *writer, const PlugClock *clock,
    gboolean has_timecodes, const char *headings, const char *blank);
void plug_csv_pacer_free (PlugCsvPacer *pacer);

/* Has the table begin with the first frame or gap that it is given, however late that is. */
void plug_csv_pacer_allow_late_start (PlugCsvPacer *pacer);

/* @cells follows the time in the row, or is NULL for a gap. */
gboolean plug_csv_pacer_add (
    PlugCsvPacer *pacer, guint64 time, guint64 duration, const char *cells, GError **error);
gboolean plug_csv_pacer_finish (PlugCsvPacer *pacer, GError **error);
