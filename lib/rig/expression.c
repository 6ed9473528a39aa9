#include "rig/expression.h"

#include "base/containers.h"
#include "rig/face.h"
#include "rig/presets.h"

#include <math.h>
#include <string.h>

/* A name that drives both sides of a feature drives one alone if Left or Right follows it. */
typedef struct {
  const char *names[4]; /* ends in NULL */
  PlugFeature feature;
  double gain;
} Rule;

typedef struct {
  guint offset;
  PlugFeature feature;
  double gain;
} Link;

static const Rule rules[] = {
  /* ARKit */
  { { "JawOpen" }, PLUG_FEATURE_JAW_OPEN, 1 },
  { { "MouthClose" }, PLUG_FEATURE_LIPS_APART, -1 },
  { { "MouthLowerDownLeft", "MouthLowerDownRight" }, PLUG_FEATURE_LIPS_APART, 0.12 },
  { { "MouthUpperUpLeft", "MouthUpperUpRight", "MouthFunnel" }, PLUG_FEATURE_LIPS_APART, 0.12 },
  { { "MouthPucker", "MouthFunnel" }, PLUG_FEATURE_MOUTH_WIDE, -0.7 },
  { { "MouthStretchLeft", "MouthStretchRight" }, PLUG_FEATURE_MOUTH_WIDE, 0.3 },
  { { "MouthLeft", "JawLeft" }, PLUG_FEATURE_MOUTH_LEFT, 1 },
  { { "MouthRight", "JawRight" }, PLUG_FEATURE_MOUTH_LEFT, -1 },
  { { "CheekPuff" }, PLUG_FEATURE_CHEEK_PUFF, 1 },
  { { "TongueOut" }, PLUG_FEATURE_TONGUE_OUT, 1 },
  { { "HeadYaw" }, PLUG_FEATURE_HEAD_YAW, -1 },
  { { "HeadPitch" }, PLUG_FEATURE_HEAD_PITCH, 1 },
  { { "HeadRoll" }, PLUG_FEATURE_HEAD_ROLL, -1 },
  { { "MouthSmile" }, PLUG_FEATURE_SMILE, 1 },
  { { "MouthFrown" }, PLUG_FEATURE_SMILE, -1 },
  { { "EyeBlink" }, PLUG_FEATURE_BLINK, 1 },
  { { "EyeWide" }, PLUG_FEATURE_EYE_WIDE, 1 },
  { { "EyeSquint", "CheekSquint" }, PLUG_FEATURE_EYE_WIDE, -0.6 },
  { { "EyeLookOut" }, PLUG_FEATURE_LOOK_OUT, 1 },
  { { "EyeLookIn" }, PLUG_FEATURE_LOOK_OUT, -1 },
  { { "EyeLookUp" }, PLUG_FEATURE_LOOK_UP, 1 },
  { { "EyeLookDown" }, PLUG_FEATURE_LOOK_UP, -1 },
  { { "BrowInnerUp" }, PLUG_FEATURE_INNER_BROW_UP, 1 },
  { { "BrowOuterUp" }, PLUG_FEATURE_OUTER_BROW_UP, 1 },
  { { "BrowDown" }, PLUG_FEATURE_INNER_BROW_UP, -1 },
  { { "BrowDown" }, PLUG_FEATURE_OUTER_BROW_UP, -0.4 },

  /* VRM's presets */
  { { "Aa" }, PLUG_FEATURE_JAW_OPEN, 0.9 },
  { { "Oh", "Surprised" }, PLUG_FEATURE_JAW_OPEN, 0.6 },
  { { "Ee" }, PLUG_FEATURE_JAW_OPEN, 0.35 },
  { { "Ih", "Ou" }, PLUG_FEATURE_JAW_OPEN, 0.2 },
  { { "Ih", "Ee" }, PLUG_FEATURE_MOUTH_WIDE, 0.6 },
  { { "Ou", "Oh" }, PLUG_FEATURE_MOUTH_WIDE, -0.8 },
  { { "Neutral" }, PLUG_FEATURE_SMILE, 0 },
  { { "Happy" }, PLUG_FEATURE_SMILE, 1 },
  { { "Relaxed" }, PLUG_FEATURE_SMILE, 0.6 },
  { { "Sad", "Angry" }, PLUG_FEATURE_SMILE, -0.7 },
  { { "Happy", "Relaxed", "Angry" }, PLUG_FEATURE_EYE_WIDE, -0.6 },
  { { "Surprised" }, PLUG_FEATURE_EYE_WIDE, 1 },
  { { "Sad", "Surprised" }, PLUG_FEATURE_INNER_BROW_UP, 0.9 },
  { { "Angry" }, PLUG_FEATURE_INNER_BROW_UP, -1 },
  { { "Surprised" }, PLUG_FEATURE_OUTER_BROW_UP, 0.9 },
  { { "Blink" }, PLUG_FEATURE_BLINK, 1 },
  { { "LookUp" }, PLUG_FEATURE_LOOK_UP, 1 },
  { { "LookDown" }, PLUG_FEATURE_LOOK_UP, -1 },
  { { "LookLeft" }, PLUG_FEATURE_BOTH_LOOK_LEFT, 1 },
  { { "LookRight" }, PLUG_FEATURE_BOTH_LOOK_LEFT, -1 },
};

/* Whether @text spells one of the rule's names followed by @suffix. */
static gboolean
has_name (const Rule *rule, const char *text, const char *suffix)
{
  for (const char *const *name = rule->names; *name != NULL; name++) {
    char whole[32];

    g_strlcpy (whole, *name, sizeof whole);
    g_strlcat (whole, suffix, sizeof whole);
    if (plug_face_is_spelling (text, whole))
      return TRUE;
  }
  return FALSE;
}

static void
add_links (GArray *links, guint offset, const char *name, double full_weight)
{
  for (const Rule *rule = rules; rule < rules + G_N_ELEMENTS (rules); rule++) {
    gboolean has_sides = rule->feature >= PLUG_FEATURE_SMILE;
    gboolean whole = has_name (rule, name, "");
    Link left = { offset, rule->feature, rule->gain / full_weight };
    Link right = { offset, rule->feature + 1, rule->gain / full_weight };

    if (whole || (has_sides && has_name (rule, name, "Left")))
      g_array_append_val (links, left);
    if (has_sides && (whole || has_name (rule, name, "Right")))
      g_array_append_val (links, right);
  }
}

PlugExpression *
plug_expression_new (const PlugHeader *header, gboolean *claimed)
{
  g_autoptr (GArray) links = g_array_new (FALSE, FALSE, sizeof (Link));
  g_autofree gboolean *known = g_new0 (gboolean, header->n_properties + 1);
  PlugFaceMap map = plug_face_map (header);
  gboolean has_arkit_shape = FALSE;
  guint n_driving = 0;

  for (guint i = 0; i < header->n_properties; i++) {
    if (plug_kind_is_motion (header->properties[i].kind))
      continue;

    int arkit = plug_face_map_shape (&map, (int) i);

    /* A second property for the same shape is left unclaimed. */
    if (arkit < 0 && plug_face_find (header->properties[i].name) >= 0)
      continue;

    const char *name = arkit >= 0 ? plug_face_names[arkit] : header->properties[i].name;
    const char *dot = strrchr (name, '.');
    const char *own = dot != NULL ? dot + 1 : name;
    int preset = plug_preset_find (own);
    guint n_links = links->len;

    add_links (links, header->properties[i].offset, preset >= 0 ? plug_presets[preset].name : own,
        plug_face_full_weight (header, (int) i));
    known[i] = arkit >= 0 || links->len > n_links;
    n_driving += links->len > n_links;
    has_arkit_shape |= arkit >= 0 && links->len > n_links;
  }
  if (!has_arkit_shape && n_driving < PLUG_MIN_PRESETS)
    return NULL;

  memcpy (claimed, known, header->n_properties * sizeof (gboolean));
  return g_steal_pointer (&links);
}

void
plug_expression_read (
    const PlugExpression *expression, const float *frame, double features[PLUG_N_FEATURES])
{
  memset (features, 0, PLUG_N_FEATURES * sizeof (double));
  PLUG_FOR_ELEMENTS (const Link, link, expression) {
    if (isfinite (frame[link->offset]))
      features[link->feature] += link->gain * frame[link->offset];
  }
  for (guint i = 0; i < PLUG_N_FEATURES; i++)
    features[i] = CLAMP (features[i], -1, 1);
}
