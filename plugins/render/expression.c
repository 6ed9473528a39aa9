#include "render/expression.h"

#include "model/names.h"

#include <math.h>
#include <string.h>

/* Tables have columns called A or E too, so it takes this many of VRM's names to make a face. */
#define MIN_VRM_NAMES 3

/* A name that drives both sides of a feature drives one alone if "left" or "right" follows it. */
typedef struct {
  const char *names; /* in lower case, each between spaces */
  PlugFeature feature;
  double gain;
} Rule;

typedef struct {
  guint offset;
  PlugFeature feature;
  double gain;
} Link;

struct _PlugExpression {
  GArray *links;
};

static const Rule rules[] = {
  /* ARKit */
  { " jawopen ", PLUG_FEATURE_JAW_OPEN, 1 },
  { " mouthclose ", PLUG_FEATURE_LIPS_APART, -1 },
  { " mouthlowerdownleft mouthlowerdownright ", PLUG_FEATURE_LIPS_APART, 0.12 },
  { " mouthupperupleft mouthupperupright mouthfunnel ", PLUG_FEATURE_LIPS_APART, 0.12 },
  { " mouthpucker mouthfunnel ", PLUG_FEATURE_MOUTH_WIDE, -0.7 },
  { " mouthstretchleft mouthstretchright ", PLUG_FEATURE_MOUTH_WIDE, 0.3 },
  { " mouthleft jawleft ", PLUG_FEATURE_MOUTH_LEFT, 1 },
  { " mouthright jawright ", PLUG_FEATURE_MOUTH_LEFT, -1 },
  { " cheekpuff ", PLUG_FEATURE_CHEEK_PUFF, 1 },
  { " tongueout ", PLUG_FEATURE_TONGUE_OUT, 1 },
  { " headyaw ", PLUG_FEATURE_HEAD_YAW, 1 },
  { " headpitch ", PLUG_FEATURE_HEAD_PITCH, 1 },
  { " headroll ", PLUG_FEATURE_HEAD_ROLL, 1 },
  { " mouthsmile ", PLUG_FEATURE_SMILE, 1 },
  { " mouthfrown ", PLUG_FEATURE_SMILE, -1 },
  { " eyeblink ", PLUG_FEATURE_BLINK, 1 },
  { " eyewide ", PLUG_FEATURE_EYE_WIDE, 1 },
  { " eyesquint cheeksquint ", PLUG_FEATURE_EYE_WIDE, -0.6 },
  { " eyelookout ", PLUG_FEATURE_LOOK_OUT, 1 },
  { " eyelookin ", PLUG_FEATURE_LOOK_OUT, -1 },
  { " eyelookup ", PLUG_FEATURE_LOOK_UP, 1 },
  { " eyelookdown ", PLUG_FEATURE_LOOK_UP, -1 },
  { " browinnerup ", PLUG_FEATURE_INNER_BROW_UP, 1 },
  { " browouterup ", PLUG_FEATURE_OUTER_BROW_UP, 1 },
  { " browdown ", PLUG_FEATURE_INNER_BROW_UP, -1 },
  { " browdown ", PLUG_FEATURE_OUTER_BROW_UP, -0.4 },

  /* VRM 0 and 1 */
  { " a aa ", PLUG_FEATURE_JAW_OPEN, 0.9 },
  { " o oh surprised ", PLUG_FEATURE_JAW_OPEN, 0.6 },
  { " e ee ", PLUG_FEATURE_JAW_OPEN, 0.35 },
  { " i ih u ou ", PLUG_FEATURE_JAW_OPEN, 0.2 },
  { " i ih e ee ", PLUG_FEATURE_MOUTH_WIDE, 0.6 },
  { " u ou o oh ", PLUG_FEATURE_MOUTH_WIDE, -0.8 },
  { " neutral ", PLUG_FEATURE_SMILE, 0 },
  { " joy happy ", PLUG_FEATURE_SMILE, 1 },
  { " fun relaxed ", PLUG_FEATURE_SMILE, 0.6 },
  { " sorrow sad angry ", PLUG_FEATURE_SMILE, -0.7 },
  { " joy happy fun relaxed angry ", PLUG_FEATURE_EYE_WIDE, -0.6 },
  { " surprised ", PLUG_FEATURE_EYE_WIDE, 1 },
  { " sorrow sad surprised ", PLUG_FEATURE_INNER_BROW_UP, 0.9 },
  { " angry ", PLUG_FEATURE_INNER_BROW_UP, -1 },
  { " surprised ", PLUG_FEATURE_OUTER_BROW_UP, 0.9 },
  { " blink ", PLUG_FEATURE_BLINK, 1 },
  { " lookup ", PLUG_FEATURE_LOOK_UP, 1 },
  { " lookdown ", PLUG_FEATURE_LOOK_UP, -1 },
  { " lookleft ", PLUG_FEATURE_BOTH_LOOK_LEFT, 1 },
  { " lookright ", PLUG_FEATURE_BOTH_LOOK_LEFT, -1 },
};

/* Spells "blendShape1.eyeBlink_L" as "eyeblinkleft". */
static char *
dup_plain_name (const char *name)
{
  const char *dot = strrchr (name, '.');
  GString *plain = g_string_ascii_down (g_string_new (dot != NULL ? dot + 1 : name));

  if (g_str_has_suffix (plain->str, "_l"))
    g_string_append (plain, "eft");
  else if (g_str_has_suffix (plain->str, "_r"))
    g_string_append (plain, "ight");
  g_string_replace (plain, "_", "", 0);
  g_string_replace (plain, " ", "", 0);
  return g_string_free (plain, FALSE);
}

/* Whether @name is one of the rule's followed by @suffix. */
static gboolean
has_name (const Rule *rule, const char *name, const char *suffix)
{
  if (!g_str_has_suffix (name, suffix))
    return FALSE;

  g_autofree char *word = g_strdup_printf (" %.*s ", (int) (strlen (name) - strlen (suffix)), name);

  return strstr (rule->names, word) != NULL;
}

static void
add_links (GArray *links, guint offset, const char *name)
{
  for (const Rule *rule = rules; rule < rules + G_N_ELEMENTS (rules); rule++) {
    gboolean has_sides = rule->feature >= PLUG_FEATURE_SMILE;
    gboolean whole = has_name (rule, name, "");
    Link left = { offset, rule->feature, rule->gain };
    Link right = { offset, rule->feature + 1, rule->gain };

    if (whole || (has_sides && has_name (rule, name, "left")))
      g_array_append_val (links, left);
    if (has_sides && (whole || has_name (rule, name, "right")))
      g_array_append_val (links, right);
  }
}

PlugExpression *
plug_expression_new (const PlugHeader *header, gboolean *claimed)
{
  g_autoptr (GArray) links = g_array_new (FALSE, FALSE, sizeof (Link));
  g_autofree gboolean *known = g_new0 (gboolean, header->n_properties + 1);
  gboolean has_arkit_shape = FALSE;
  guint n_driving = 0;

  for (guint i = 0; i < header->n_properties; i++) {
    if (plug_kind_is_motion (header->properties[i].kind))
      continue;

    g_autofree char *name = dup_plain_name (header->properties[i].name);
    int arkit = plug_face_find (name);
    guint n_links = links->len;

    add_links (links, header->properties[i].offset, name);
    known[i] = arkit >= 0 || links->len > n_links;
    n_driving += links->len > n_links;
    has_arkit_shape |= arkit >= 0 && links->len > n_links;
  }
  if (!has_arkit_shape && n_driving < MIN_VRM_NAMES)
    return NULL;

  PlugExpression *expression = g_new (PlugExpression, 1);

  memcpy (claimed, known, header->n_properties * sizeof (gboolean));
  expression->links = g_steal_pointer (&links);
  return expression;
}

void
plug_expression_free (PlugExpression *expression)
{
  g_array_unref (expression->links);
  g_free (expression);
}

void
plug_expression_read (
    const PlugExpression *expression, const float *frame, double features[PLUG_N_FEATURES])
{
  memset (features, 0, PLUG_N_FEATURES * sizeof (double));
  for (guint i = 0; i < expression->links->len; i++) {
    const Link *link = &g_array_index (expression->links, Link, i);

    if (isfinite (frame[link->offset]))
      features[link->feature] += link->gain * frame[link->offset];
  }
  for (guint i = 0; i < PLUG_N_FEATURES; i++)
    features[i] = CLAMP (features[i], -1, 1);
}
