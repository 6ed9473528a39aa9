/* Copies an exact .plm record by record, which also mends its framing. */
#pragma once

#include "exact/file.h"

/* Writes a finished file with every undamaged record of @file. Lost pieces stay lost. */
gboolean plug_exact_file_copy (
    const PlugExactFile *file, PlugPlmWriteFunc write, gpointer user_data, GError **error);
