#include "formats/json/origins.h"

#include "formats/number.h"
#include "model/origin.h"

#include <float.h>
#include <math.h>

/* Notes how much float32 rounds @value. FALSE unless it is a number within float32's range. */
static gboolean
add_rounding (
    PlugJsonRange *range, const PlugJson *json, const PlugJsonValue *value, double *number)
{
  if (value->type == PLUG_JSON_NULL || !plug_json_get_number (json, value, "", number, NULL) ||
      !(fabs (*number) <= FLT_MAX))
    return FALSE;
  plug_raise_rounding (&range->rounding, *number);
  return TRUE;
}

void
plug_json_range_add (PlugJsonRange *range, const PlugJson *json, const PlugJsonValue *value)
{
  double number;

  range->n_values++;
  if (value->type == PLUG_JSON_LIST) {
    PLUG_JSON_FOR_ITEMS (item, value)
      add_rounding (range, json, item, &number);
    return;
  }
  if (!add_rounding (range, json, value, &number))
    return;
  if (range->n_finite++ == 0)
    range->low = range->high = number;
  range->low = MIN (range->low, number);
  range->high = MAX (range->high, number);
  range->has_fractions |= number != rint (number);
}

void
plug_json_choose_origin (
    PlugJsonRange *range, PlugReader *reader, PlugHeader *header, int property, gboolean allowed)
{
  const PlugProperty *scalar = &header->properties[property];
  g_autofree char *key = g_strconcat (PLUG_ORIGIN_KEY_PREFIX, scalar->name, NULL);
  double width = range->high - range->low;
  double middle = range->low + width / 2;
  double rounding = range->rounding;

  /* The distance is at most sqrt(3) times the error on the worst axis. */
  if (scalar->kind == PLUG_KIND_TRANSLATION && rounding > PLUG_NEGLIGIBLE_ROUNDING)
    plug_header_allow_rounding (header, (PlugBound){ .distance = 2 * rounding });
  if (scalar->kind != PLUG_KIND_SCALAR)
    return;
  if (allowed && scalar->node == PLUG_NONE && plug_header_get_metadata (header, key) == NULL &&
      fabs (middle) > width &&
      rounding > (fabs (middle) >= width * PLUG_ORIGIN_FAR_RATIO ? PLUG_ORIGIN_FINE_ERROR
                                                                 : PLUG_ORIGIN_COARSE_ERROR)) {
    range->origin = width >= 1 ? round (middle) : range->low;
    plug_header_set_origin (header, scalar->name, range->origin);
    rounding = range->has_fractions || width > 1 / FLT_EPSILON ? width * FLT_EPSILON : 0;
  }
  if (rounding > PLUG_NEGLIGIBLE_ROUNDING &&
      plug_header_allow_rounding (header, (PlugBound){ .tolerance = rounding }) &&
      rounding > PLUG_ORIGIN_COARSE_ERROR)
    plug_reader_warn (reader,
        "%s has too wide a range for its digits, and float32 rounds it by up to %s",
        plug_excerpt (scalar->name, -1).text,
        plug_number_text ("%g", header->bound.tolerance).text);
}
