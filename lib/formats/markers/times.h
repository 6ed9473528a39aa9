/* The times of a marker table's rows. Unlike a plain table it states its rate and numbers its
 * frames, so nothing has to be guessed. */
#pragma once

#include "formats/markers/table.h"

typedef struct {
  guint record;
  double frame;
  double sub_frame;
  double seconds; /* by the table's own clock */
  guint64 n_lost; /* how many lines between it and the table's next row are lost to damage */
} PlugMarkerRow;

/* Sets the seconds of each of @rows, which are PlugMarkerRow, as exactly as @table allows, and its
 * count of lost lines. Fails if they do not rise. */
gboolean plug_marker_time_rows (
    const PlugMarkerFile *file, const PlugMarkerTable *table, GArray *rows, GError **error);
