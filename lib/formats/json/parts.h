/* Finding the header, frames and curves of a document, and telling Plug's JSON from that of other
 * programs. A file with no header has no signature, so only its shape can tell. */
#pragma once

#include "formats/json/parser.h"

/* Exactly one of @frames and @curves is set. */
typedef struct {
  const PlugJsonValue *header; /* or NULL */
  const PlugJsonValue *frames;
  const PlugJsonValue *curves;
  gboolean has_only_names; /* bare curves with no keys, as Plug writes a stream with no frames */
} PlugJsonParts;

gboolean plug_json_find_parts (const PlugJson *json, PlugJsonParts *parts, GError **error);

/* Fails if @curves are more likely lists of points, or keys that are timed in seconds. */
gboolean plug_json_check_bare_curves (
    const PlugJson *json, const PlugJsonValue *curves, GError **error);
