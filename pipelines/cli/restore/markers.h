/* Writing the streams that a marker table gave as such a table again. A take has the names, rates,
 * axes and notes, but not the rest of the headings, so those are made anew. */
#pragma once

#include "common/outfile.h"
#include "formats/trace.h"
#include "input/source.h"

typedef struct _CliMarkerDialect CliMarkerDialect;

/* The dialect that the source of @trace was most likely in, or NULL if it was no marker table. */
const CliMarkerDialect *cli_markers_find_dialect (const PlugTrace *trace);

/* As "a TRC table in mm". */
const char *cli_markers_describe (const CliMarkerDialect *dialect);

/* Writes @streams, of CliStream, to @file. Then it syncs that, and checks it against them. */
gboolean cli_markers_write (
    const CliMarkerDialect *dialect, const GPtrArray *streams, CliOutfile *file, GError **error);
