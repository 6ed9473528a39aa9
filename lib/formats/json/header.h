/* The "header" of a wrapped document, except for the keys in timing.h. */
#pragma once

#include "formats/json/timing.h"
#include "formats/reader.h"

#define PLUG_JSON_VERSION 1

/* The metadata that carries a document's `hold` flag. */
#define PLUG_JSON_HOLD_METADATA "json.hold"

/* Builds a PlugHeader from what a document declares, and then from the names that it uses. */
typedef struct {
  PlugHeader *header;
  gboolean hold;

  /* Private. */
  const PlugJson *json;
  const PlugJsonValue *defaults;
  GHashTable *properties; /* indices by their name in the document */
  GHashTable *nodes;      /* indices by name */
} PlugJsonSchema;

/* @declared is NULL for a bare document. Clear @schema whether or not this succeeds. */
gboolean plug_json_schema_begin (PlugJsonSchema *schema, PlugReader *reader, const PlugJson *json,
    const PlugJsonValue *declared, GError **error);
void plug_json_schema_clear (PlugJsonSchema *schema);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PlugJsonSchema, plug_json_schema_clear)

/* The index of the property that @key names, which is added if it is new; or PLUG_NONE. */
int plug_json_schema_use (PlugJsonSchema *schema, const PlugJsonValue *key, GError **error);

/* Applies the defaults and seals the header. */
gboolean plug_json_schema_finish (PlugJsonSchema *schema, PlugRate rate, GError **error);

/* A distinct name for each property. */
GStrv plug_json_name_properties (const PlugHeader *header);

/* Whether a bare document would lose more than the stream's name and bound. */
gboolean plug_json_needs_header (const PlugHeader *header, const PlugJsonTiming *timing);

/* Appends the header's object. @bound replaces the header's own. */
void plug_json_write_header (const PlugHeader *header, PlugBound bound,
    const PlugJsonTiming *timing, const char *const *names, GString *out);
