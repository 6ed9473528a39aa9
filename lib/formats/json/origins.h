/* Finding the scalars of a document that need an origin to keep their digits: see model/origin.h.
 */
#pragma once

#include "formats/json/parser.h"
#include "formats/reader.h"

/* What a document's values for one property are like. Start from zeros. */
typedef struct {
  guint n_values;
  guint n_finite;
  double low;
  double high;
  double rounding; /* the most that float32 changes one */
  gboolean has_fractions;
  double origin; /* set by plug_json_choose_origin() */
} PlugJsonRange;

/* Of a list, only the rounding is noted. Anything else that is not a number is only counted. */
void plug_json_range_add (PlugJsonRange *range, const PlugJson *json, const PlugJsonValue *value);

/* Gives @property of the unsealed @header an origin if that helps and is @allowed. What is still
 * rounded off goes into the header's bound. */
void plug_json_choose_origin (
    PlugJsonRange *range, PlugReader *reader, PlugHeader *header, int property, gboolean allowed);
