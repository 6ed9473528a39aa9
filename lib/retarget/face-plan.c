#include "retarget/face-plan.h"

#include "base/containers.h"

#include <string.h>

int
plug_face_find_weight (const char *name)
{
  int shape = plug_face_find (name);

  return shape >= 0 && shape < PLUG_FACE_N_WEIGHTS ? shape : PLUG_NONE;
}

/* Some rigs split the two weights that ARKit has for both sides at once, as in cheekPuff_L. */
static int
find_split_weight (const char *name)
{
  g_autofree char *whole = g_ascii_strdown (name, -1);

  for (const char *const *side = (const char *const[]){ "left", "right", "l", "r", NULL };
       *side != NULL; side++) {
    if (!g_str_has_suffix (whole, *side))
      continue;
    whole[strlen (whole) - strlen (*side)] = '\0';

    int shape = plug_face_find_weight (whole);

    return shape == plug_face_find_weight ("browInnerUp") ||
            shape == plug_face_find_weight ("cheekPuff")
        ? shape
        : PLUG_NONE;
  }
  return PLUG_NONE;
}

/* @name without the prefix of its mesh or deformer. */
static const char *
skip_prefix (const char *name)
{
  const char *dot = strrchr (name, '.');

  return dot != NULL ? dot + 1 : name;
}

/* The source's values that are no channel, by name both as it is and in small letters. Each index
 * is stored plus 1. */
static GHashTable *
index_custom_values (const PlugFaceReader *reader)
{
  const PlugHeader *header = reader->header;
  GHashTable *customs = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (int is_exact = FALSE; is_exact <= TRUE; is_exact++) {
    for (int i = (int) header->n_properties - 1; i >= 0; i--) {
      const char *name = header->properties[i].name;
      int preset = plug_preset_find (name);

      if (plug_header_has_own_name (header, i) && plug_face_find (name) < 0 &&
          (preset < 0 || reader->properties[PLUG_FACE_PRESET_CHANNEL (preset)] == PLUG_NONE))
        g_hash_table_insert (customs, is_exact ? g_strdup (name) : g_ascii_strdown (name, -1),
            GINT_TO_POINTER (i + 1));
    }
  }
  return customs;
}

/* The property that a shape or expression called @name copies, or PLUG_NONE. */
static int
find_custom (GHashTable *customs, const char *name)
{
  g_autofree char *small = g_ascii_strdown (name, -1);
  const char *key = g_hash_table_contains (customs, name) ? name : small;

  return GPOINTER_TO_INT (g_hash_table_lookup (customs, key)) - 1;
}

/* The channel that a shape or expression called @name would show by @route, or PLUG_NONE. */
static int
find_channel (const PlugFaceReader *reader, PlugFaceRoute route, const char *name)
{
  int shape = plug_face_find_weight (name);
  int preset = plug_route_drives_shapes (route) ? plug_preset_find_for_shape (name)
                                                : plug_preset_find (name);

  if (plug_route_drives_arkit (route)) {
    /* A preset is left alone, unless it is the only way to show the gaze. */
    return shape == PLUG_NONE && plug_preset_is_look (preset) ? PLUG_FACE_PRESET_CHANNEL (preset)
                                                              : shape;
  }
  if (preset >= 0)
    return PLUG_FACE_PRESET_CHANNEL (preset);
  return shape != PLUG_NONE && !reader->is_arkit && reader->properties[shape] != PLUG_NONE
      ? shape
      : PLUG_NONE;
}

/* Every target that the plan's route could drive, whether or not the source has anything for it. */
static GArray *
list_targets (
    const PlugFaceReader *reader, GHashTable *customs, const GPtrArray *names, PlugFacePlan *plan)
{
  GArray *targets = g_array_new (FALSE, FALSE, sizeof (PlugFaceTarget));
  const char *firsts[PLUG_FACE_N_CHANNELS] = { NULL };

  PLUG_FOR_POINTERS (const char, name, names) {
    int custom = find_custom (customs, name);
    PlugFaceTarget target = { name, PLUG_NONE, 0, 1 };

    if (custom != PLUG_NONE) {
      target.offset = reader->header->properties[custom].offset;
      target.full_weight = plug_face_full_weight (reader->header, custom);
      plan->used[custom] = TRUE;
      g_array_append_val (targets, target);
      continue;
    }
    if ((target.channel = find_channel (reader, plan->route, name)) == PLUG_NONE)
      continue;
    if (firsts[target.channel] == NULL)
      firsts[target.channel] = skip_prefix (name);
    if (target.channel >= PLUG_FACE_N_VALUES) {
      /* Two shapes such as mouthOpen and viseme_aa would open the mouth twice. */
      if (g_ascii_strcasecmp (firsts[target.channel], skip_prefix (name)) != 0)
        continue;
      plan->presets |= 1u << (target.channel - PLUG_FACE_N_VALUES);
    }
    g_array_append_val (targets, target);
  }
  PLUG_FOR_POINTERS (const char, name, names) {
    PlugFaceTarget half = { name,
      plug_route_drives_arkit (plan->route) ? find_split_weight (name) : PLUG_NONE, 0, 1 };

    if (half.channel != PLUG_NONE && firsts[half.channel] == NULL &&
        find_custom (customs, name) == PLUG_NONE)
      g_array_append_val (targets, half);
  }
  return targets;
}

static void
count_used (const PlugFaceReader *reader, PlugFacePlan *plan)
{
  for (guint i = 0; i < reader->header->n_properties; i++)
    plan->n_others += plan->used[i];
  for (int i = 0; i < PLUG_FACE_N_CHANNELS; i++) {
    if (reader->properties[i] == PLUG_NONE || !plan->used[reader->properties[i]])
      continue;

    gboolean is_gaze = plug_face_channel_is_look (i) || i >= PLUG_FACE_LOOK_AT_CHANNEL ||
        (i >= PLUG_FACE_N_WEIGHTS && i < PLUG_FACE_N_VALUES);
    gboolean is_arkit = !is_gaze && reader->is_arkit && i < PLUG_FACE_N_WEIGHTS;

    /* One rotation may be the gaze of both eyes. */
    if (i > PLUG_FACE_LOOK_AT_CHANNEL && reader->properties[i] == reader->properties[i - 1])
      continue;
    plan->n_arkit += is_arkit;
    plan->n_others -= is_gaze || is_arkit;
  }
}

static PlugFacePlan
make_plan (const PlugFaceReader *reader, GHashTable *customs, const PlugFaceRig *rig,
    PlugFaceRoute route, gboolean bones_show_gaze)
{
  PlugFacePlan plan = { .route = route,
    .targets = g_array_new (FALSE, FALSE, sizeof (PlugFaceTarget)),
    .used = g_new0 (gboolean, reader->header->n_properties + 1) };
  g_autoptr (GArray) candidates = list_targets (
      reader, customs, plug_route_drives_shapes (route) ? rig->shapes : rig->expressions, &plan);
  gboolean has_look_weights = FALSE;

  PLUG_FOR_ELEMENTS (const PlugFaceTarget, target, candidates)
    has_look_weights |=
        target->channel < PLUG_FACE_N_WEIGHTS && plug_face_channel_is_look (target->channel);

  PLUG_FOR_ELEMENTS (const PlugFaceTarget, target, candidates) {
    int channel = target->channel;

    if (route == PLUG_ROUTE_ARKIT_SHAPES && plug_face_rig_is_double (rig, target->name))
      continue;
    if (plug_face_channel_is_look (channel)) {
      /* Beside eye bones, the eyeLook shapes move the lids, so those that were measured stay. */
      if (channel < PLUG_FACE_N_WEIGHTS
              ? bones_show_gaze && reader->properties[channel] == PLUG_NONE
              : bones_show_gaze || has_look_weights)
        continue;
    }
    if (channel == PLUG_NONE || plug_face_reader_trace (reader, channel, plan.presets, plan.used))
      g_array_append_val (plan.targets, *target);
  }
  count_used (reader, &plan);
  return plan;
}

void
plug_face_plan_clear (PlugFacePlan *plan)
{
  g_clear_pointer (&plan->targets, g_array_unref);
  g_clear_pointer (&plan->used, g_free);
}

gboolean
plug_face_plan_has_channel (const PlugFacePlan *plan, int first, int end)
{
  PLUG_FOR_ELEMENTS (const PlugFaceTarget, target, plan->targets) {
    if (target->channel >= first && target->channel < end &&
        !plug_face_channel_is_look (target->channel))
      return TRUE;
  }
  return FALSE;
}

static gboolean
is_better (const PlugFacePlan *plan, const PlugFacePlan *best)
{
  if (plan->n_arkit != best->n_arkit)
    return plan->n_arkit > best->n_arkit;
  return plan->n_others > best->n_others || (best->targets->len == 0 && plan->targets->len > 0);
}

/* Whether the plan's ARKit targets can open the mouth and shut the eyes, as far as the source does.
 * An extra such as tongueOut is common on characters that speak through presets. */
static gboolean
speaks_and_blinks (const PlugFaceReader *reader, const PlugFacePlan *plan)
{
  static const char *const needed[] = { "jawOpen", "eyeBlinkLeft", "eyeBlinkRight" };
  gboolean has_any = FALSE;

  for (guint i = 0; i < G_N_ELEMENTS (needed); i++) {
    int shape = plug_face_find_weight (needed[i]);

    if (reader->properties[shape] == PLUG_NONE)
      continue;
    if (!plug_face_plan_has_channel (plan, shape, shape + 1))
      return FALSE;
    has_any = TRUE;
  }
  return has_any;
}

static gboolean
states_expressions (const PlugHeader *header)
{
  const char *targets = plug_header_get_metadata (header, PLUG_FACE_TARGETS);

  if (targets != NULL)
    return g_str_equal (targets, PLUG_FACE_TARGETS_EXPRESSIONS);
  PLUG_FOR_TREE (entry, header->metadata) {
    if (g_str_has_prefix (g_tree_node_key (entry), PLUG_WEIGHT_NODE_KEY_PREFIX))
      return TRUE;
  }
  return plug_face_map (header).keeps_spelling;
}

/* Whether what look like presets in the source are the character's own shapes, as in a clip that
 * was made on it. A shape called "oh" need not be what the expression of that name shows. */
static gboolean
names_own_shapes (const PlugFaceReader *reader, const PlugFaceRig *rig)
{
  gboolean has_presets = FALSE;

  for (int i = 0; i < PLUG_FACE_LOOK_AT_CHANNEL; i++) {
    if (reader->properties[i] == PLUG_NONE || (i >= PLUG_FACE_N_WEIGHTS && i < PLUG_FACE_N_VALUES))
      continue;
    if (!g_ptr_array_find_with_equal_func (
            rig->shapes, reader->header->properties[reader->properties[i]].name, g_str_equal, NULL))
      return FALSE;
    has_presets |= i >= PLUG_FACE_N_VALUES;
  }
  return has_presets && !states_expressions (reader->header);
}

/* ARKit's weights have no emotions, so those that the performer chose go to their expressions. */
static void
add_emotions (PlugFaceReader *reader, const PlugFaceRig *rig, PlugFacePlan *plan)
{
  PLUG_FOR_POINTERS (const char, name, rig->expressions) {
    int preset = plug_preset_find (name);
    PlugFaceTarget target = { name, PLUG_FACE_PRESET_CHANNEL (preset), 0, 1 };

    if (!plug_preset_is_emotion (preset) || reader->properties[target.channel] == PLUG_NONE ||
        (reader->shown_emotions >> preset & 1) != 0)
      continue;
    reader->shown_emotions |= 1u << preset;
    plan->used[reader->properties[target.channel]] = TRUE;
    plan->n_emotions++;
    g_array_append_val (plan->targets, target);
  }
}

/* Takes the route that shows most of the source, and of equals the one that changes it least. But
 * presets only approximate ARKit's weights, so a few of ARKit's own shapes are better. */
void
plug_face_plan_init (
    PlugFacePlan *best, PlugFaceReader *reader, const PlugFaceRig *rig, gboolean bones_show_gaze)
{
  static const PlugFaceRoute orders[2][PLUG_N_ROUTES] = {
    { PLUG_ROUTE_PRESETS, PLUG_ROUTE_PRESET_SHAPES, PLUG_ROUTE_ARKIT_EXPRESSIONS,
        PLUG_ROUTE_ARKIT_SHAPES },
    { PLUG_ROUTE_ARKIT_SHAPES, PLUG_ROUTE_ARKIT_EXPRESSIONS, PLUG_ROUTE_PRESETS,
        PLUG_ROUTE_PRESET_SHAPES },
  };
  gboolean is_own = names_own_shapes (reader, rig);

  *best = (PlugFacePlan){ 0 };
  if (is_own)
    plug_face_reader_drop_presets (reader);

  g_autoptr (GHashTable) customs = index_custom_values (reader);
  gboolean has_presets = FALSE;

  if (is_own) {
    *best = make_plan (reader, customs, rig, PLUG_ROUTE_ARKIT_SHAPES, bones_show_gaze);
    return;
  }
  for (int i = 0; i < PLUG_N_ROUTES; i++) {
    PlugFaceRoute route = orders[reader->is_arkit][i];

    if (reader->is_arkit && !plug_route_drives_arkit (route) && speaks_and_blinks (reader, best))
      break;

    PlugFacePlan plan = make_plan (reader, customs, rig, route, bones_show_gaze);
    /* Presets that the character has give way only to ARKit's weights, as they were measured. */
    gboolean is_stand_in = has_presets && (route == PLUG_ROUTE_PRESET_SHAPES || !reader->is_arkit);

    if (route == PLUG_ROUTE_PRESETS)
      has_presets = plug_face_plan_has_channel (&plan, PLUG_FACE_N_VALUES, PLUG_FACE_N_CHANNELS);
    if (i == 0 || (!is_stand_in && is_better (&plan, best))) {
      plug_face_plan_clear (best);
      *best = plan;
    } else {
      plug_face_plan_clear (&plan);
    }
  }
  if (plug_route_drives_arkit (best->route) && best->n_arkit > 0)
    add_emotions (reader, rig, best);
}
