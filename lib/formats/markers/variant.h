/* A marker table's dialect and unit of length. Its streams show neither, so a take records them
 * with its source. */
#pragma once

#include "formats/markers/dialect.h"

typedef struct {
  const char *name; /* as "trc-mm". Files store it. */
  const PlugMarkerDialect *dialect;
  const char *unit;      /* as "mm" */
  const char *long_unit; /* as "Millimeters" */
} PlugMarkerVariant;

/* These return NULL if there is no such variant. @unit is spelt in any way that tables spell it. */
const PlugMarkerVariant *plug_marker_variant_find (const char *name);
const PlugMarkerVariant *plug_marker_variant_for_unit (
    const PlugMarkerDialect *dialect, const char *unit);

/* For a take that records none: the name of a variant that can hold a table's @n_streams, of which
 * @header is the first's. */
const char *plug_marker_variant_guess (
    const PlugHeader *header, guint n_streams, gboolean is_named_csv);
