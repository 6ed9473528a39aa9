/* Giving back the marker table that some streams of a take came from. */
#pragma once

#include "common/outfile.h"
#include "formats/markers/variant.h"
#include "input/source.h"

/* Writes @streams, of CliStream, to @file. Then it syncs that, and checks it against them. */
gboolean cli_markers_write (
    const PlugMarkerVariant *variant, const GPtrArray *streams, CliOutfile *file, GError **error);
