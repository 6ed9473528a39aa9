#include "formats/markers/times.h"

#include "base/containers.h"

#include <math.h>

/* Thirty years. */
#define MAX_SECONDS 1e9

/* The rate is that of the sub-frames, and frames count from 1. */
static void
time_by_sub_frames (const PlugMarkerTable *table, PlugMarkerRow *rows, guint n_rows)
{
  double n_sub_frames = 1;

  for (guint i = 0; i < n_rows; i++)
    n_sub_frames = MAX (rows[i].sub_frame + 1, n_sub_frames);
  for (guint i = 0; i < n_rows; i++)
    rows[i].seconds = ((rows[i].frame - 1) * n_sub_frames + rows[i].sub_frame) *
        plug_marker_table_interval (table);
}

static gboolean
are_hundredths (const PlugMarkerRow *rows, guint n_rows)
{
  for (guint i = 0; i < n_rows; i++) {
    if (fabs (remainder (rows[i].seconds, 0.01)) > 1e-6)
      return FALSE;
  }
  return TRUE;
}

/* Seconds are printed to only a few digits. If they all agree with the frame numbers, times are
 * computed from those instead. */
static void
refine_by_frames (const PlugMarkerTable *table, PlugMarkerRow *rows, guint n_rows)
{
  double length = plug_marker_table_interval (table);
  double tolerance =
      length < 0.01 && are_hundredths (rows, n_rows) ? 0.0101 : MAX (length / 4, 0.0011);

  for (guint i = 1; i < n_rows; i++) {
    double counted = (rows[i].frame - rows[0].frame) * length;

    if (fabs (rows[i].seconds - rows[0].seconds - counted) > tolerance)
      return;
  }
  for (guint i = 1; i < n_rows; i++)
    rows[i].seconds = rows[0].seconds + (rows[i].frame - rows[0].frame) * length;
}

static void
place_losses (
    const PlugMarkerFile *file, const PlugMarkerTable *table, PlugMarkerRow *rows, guint n_rows)
{
  guint i = 0;

  PLUG_FOR_ELEMENTS (const PlugMarkerLoss, loss, file->losses) {
    while (i + 1 < n_rows && rows[i + 1].record < loss->record)
      i++;
    if (i < n_rows && rows[i].record < loss->record && loss->record <= table->end_row)
      rows[i].n_lost += loss->n_lines == PLUG_ALL_ROWS ? 1 : loss->n_lines;
  }
}

/* Each of Vicon's sections counts its frames from the start. So if more lines than frames are lost
 * after @row, the headings of another section were among them. */
static gboolean
has_lost_headings (const PlugMarkerTable *table, const PlugMarkerRow *row)
{
  return !table->has_seconds && row->n_lost > 0 &&
      (double) row->n_lost >=
      round ((row[1].seconds - row->seconds) / plug_marker_table_interval (table));
}

gboolean
plug_marker_time_rows (
    const PlugMarkerFile *file, const PlugMarkerTable *table, GArray *rows, GError **error)
{
  PlugMarkerRow *row = (PlugMarkerRow *) rows->data;

  (table->has_seconds ? refine_by_frames : time_by_sub_frames) (table, row, rows->len);
  place_losses (file, table, row, rows->len);
  for (guint i = 0; i < rows->len; i++) {
    file->reader->line = g_array_index (file->records, PlugCsvRecord, row[i].record).line;
    if (!(fabs (row[i].seconds - row[0].seconds) < MAX_SECONDS &&
            fabs (row[i].seconds) < 4 * MAX_SECONDS))
      return plug_reader_fail (
          file->reader, error, PLUG_ERROR_LIMIT, "the row's time is out of range");
    if (i > 0 && has_lost_headings (table, &row[i - 1]))
      return plug_reader_fail (file->reader, error, PLUG_ERROR_INVALID,
          "the headings of this row's section are lost to damage");
    if (i > 0 && row[i].seconds <= row[i - 1].seconds)
      return plug_reader_fail (
          file->reader, error, PLUG_ERROR_INVALID, "the row is not later than the one before it");
  }
  return TRUE;
}
