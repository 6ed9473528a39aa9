/* Finds the spans of time that a damaged file has lost. A scan marks suspected losses in the index,
 * a reader adds the faults that it meets, and each lane keeps those that leave a hole. */
#pragma once

#include "codec/curves.h"
#include "plm/file.h"
#include "plm/lane.h"

/* Scans and reads all of @file. Returns its PlugPlmLoss, by stream and then by time, or NULL. */
GArray *plug_plm_file_find_losses (PlugPlmFile *file, GError **error);

/* The same, plus the frames that cannot be decoded. Losses that touch are joined, and have no
 * setup. Unless @stats is NULL, it gets the curve statistics of each stream. */
GArray *plug_plm_file_find_lost_times (PlugPlmFile *file, PlugCurvesStats *stats, GError **error);
