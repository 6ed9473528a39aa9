#include "formats/json/parts.h"

#include "formats/json/json.h"

#include <math.h>

#define NOT_PLUG \
  "this is not Plug JSON, which has frames as in {\"0\": {\"jaw\": 0.5}} or curves as in " \
  "{\"jaw\": [[0, 0.5]]}"
#define IF_CURVES "; if they are curves of [frame, value], give their rate with --input-rate"

/* Whether @value is a part of a wrapped file, and not a bare curve that is called "header" or
 * "frames". A curve is a list of lists. */
static gboolean
is_part (const PlugJsonValue *value)
{
  return value != NULL &&
      (value->type == PLUG_JSON_OBJECT ||
          (value->type == PLUG_JSON_LIST && value->length > 0 &&
              value[1].type == PLUG_JSON_OBJECT));
}

static gboolean
check_wrapped (const PlugJson *json, const PlugJsonParts *parts, GError **error)
{
  const PlugJsonValue *root = json->root;

  PLUG_JSON_FOR_KEYS (key, root) {
    if (key + 1 != parts->header && key + 1 != parts->frames && key + 1 != parts->curves &&
        key[1].type != PLUG_JSON_NULL)
      return plug_json_fail (json, key, error,
          "this is not Plug JSON, in which a wrapped file holds one \"header\", one of \"frames\" "
          "and \"curves\", and nothing else");
  }
  if ((parts->frames == NULL) == (parts->curves == NULL))
    return plug_json_fail (json, root, error, "the file must hold either \"frames\" or \"curves\"");
  return parts->frames == NULL || parts->frames->type == PLUG_JSON_LIST ||
      plug_json_expect (json, parts->frames, PLUG_JSON_OBJECT, "\"frames\"", error);
}

static gboolean
is_number (const PlugJson *json, const PlugJsonValue *value)
{
  double number;

  return plug_json_get_number (json, value, "", &number, NULL);
}

/* The first numbered frame, or item that is not empty, shows whose file it is. A fault after that
 * is a fault in a Plug file, and gets a more exact message when it is read. */
static gboolean
check_bare (const PlugJson *json, PlugJsonParts *parts, GError **error)
{
  const PlugJsonValue *root = json->root;
  gboolean keyed = root->type == PLUG_JSON_OBJECT;
  PlugJsonType wanted = parts->curves != NULL ? PLUG_JSON_LIST : PLUG_JSON_OBJECT;

  for (const PlugJsonValue *at = root + 1; at < root + root->size; at += keyed + at[keyed].size) {
    const PlugJsonValue *content = at + keyed;

    if (content->type != wanted)
      return plug_json_fail (json, content, error, NOT_PLUG);
    if (content->length == 0 && (parts->curves != NULL || !keyed))
      continue;
    if (parts->curves != NULL && content[1].type != PLUG_JSON_LIST)
      return plug_json_fail (json, content + 1, error, NOT_PLUG);
    /* A key such as "1,5" is a frame's number with a fault in it. */
    return parts->curves != NULL || !keyed || is_number (json, at) ||
        (at->type == PLUG_JSON_STRING && g_ascii_isdigit (*at->string)) ||
        plug_json_fail (json, at, error, NOT_PLUG);
  }
  parts->has_only_names = parts->curves != NULL;
  return parts->has_only_names ||
      plug_json_fail (json, root, error, "the file holds no values, so it is not animation");
}

gboolean
plug_json_find_parts (const PlugJson *json, PlugJsonParts *parts, GError **error)
{
  const PlugJsonValue *root = json->root;

  *parts = (PlugJsonParts){ .frames = root };
  if (root->type == PLUG_JSON_LIST && is_part (root))
    return check_bare (json, parts, error);
  if (!plug_json_expect (json, root, PLUG_JSON_OBJECT, "a Plug JSON file", error))
    return FALSE;

  PlugJsonParts wrapped = { plug_json_find (root, "header"), plug_json_find (root, "frames"),
    plug_json_find (root, "curves"), FALSE };

  if (is_part (wrapped.header) || is_part (wrapped.frames) || is_part (wrapped.curves)) {
    *parts = wrapped;
    return check_wrapped (json, parts, error);
  }
  /* This is what Plug writes for a stream with no frames. */
  if (root->length == 0)
    return TRUE;
  if (root[2].type != PLUG_JSON_OBJECT)
    *parts = (PlugJsonParts){ .curves = root };
  return check_bare (json, parts, error);
}

gboolean
plug_json_is_foreign (const char *text)
{
  g_autoptr (PlugJson) json =
      g_utf8_validate (text, -1, NULL) ? plug_json_parse (text, NULL) : NULL;
  PlugJsonParts parts;

  if (json == NULL)
    return FALSE;
  if (plug_json_find_parts (json, &parts, NULL))
    return parts.has_only_names;
  /* A malformed wrapped file is still Plug's. */
  return parts.frames == json->root || parts.curves == json->root;
}

/* What the first numbers of all keys are like. */
typedef struct {
  guint n_keys;
  guint n_fractions;
  guint n_steps;
  guint n_short_steps; /* of under one frame */
  double lowest;
  const PlugJsonValue *first_fraction;
  const PlugJsonValue *first_step_back;
} Positions;

static void
survey_curve (const PlugJson *json, const PlugJsonValue *curve, Positions *positions)
{
  double previous = NAN;

  PLUG_JSON_FOR_ITEMS (key, curve) {
    double position;

    if (key->type != PLUG_JSON_LIST || key->length == 0 ||
        !plug_json_get_number (json, key + 1, "", &position, NULL) || !isfinite (position))
      continue;
    positions->n_keys++;
    positions->n_steps += !isnan (previous);
    positions->n_short_steps += position != previous && fabs (position - previous) < 1;
    positions->lowest = MIN (positions->lowest, position);
    if (position != rint (position) && positions->n_fractions++ == 0)
      positions->first_fraction = key + 1;
    if (position < previous && positions->first_step_back == NULL)
      positions->first_step_back = key + 1;
    previous = position;
  }
}

gboolean
plug_json_check_bare_curves (const PlugJson *json, const PlugJsonValue *curves, GError **error)
{
  Positions positions = { .lowest = INFINITY };

  PLUG_JSON_FOR_KEYS (name, curves) {
    if (name[1].type == PLUG_JSON_LIST)
      survey_curve (json, name + 1, &positions);
  }
  if (positions.n_fractions * 2 > positions.n_keys ||
      positions.n_short_steps * 2 > positions.n_steps)
    return plug_json_fail (json, positions.first_fraction, error,
        "these lists begin with seconds or coordinates, it seems, where Plug JSON has frame "
        "numbers" IF_CURVES);
  /* Frames count from 0 or 1. */
  if (positions.first_step_back != NULL && positions.lowest > 1)
    return plug_json_fail (json, positions.first_step_back, error,
        "these lists are points or boxes, it seems, since their first numbers neither start at 0 "
        "nor rise as frames do" IF_CURVES);
  return TRUE;
}
