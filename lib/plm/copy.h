/* Copies a .plm file record by record, which also repairs it. */
#pragma once

#include "plm/file.h"
#include "plm/record-writer.h"

/* Writes a finished file with every undamaged record of @file unchanged, and a gap for each span
 * that is lost, in checksummed blocks and with an index. The index gets the sources and options
 * that file->index has. This scans @file, so file->faults then says what was wrong with it. */
gboolean plug_plm_file_copy (
    PlugPlmFile *file, PlugPlmWriteFunc write, gpointer user_data, GError **error);
