#include "retarget/face-driver.h"

#include "base/containers.h"

#include <string.h>

/* The ways to drive a face. One alone is taken, since expressions move the same shapes. */
typedef enum {
  ROUTE_ARKIT_SHAPES,
  ROUTE_ARKIT_EXPRESSIONS,
  ROUTE_PRESETS,
  ROUTE_PRESET_SHAPES, /* shapes named like presets, on a character that has no expressions */
  N_ROUTES,
} Route;

/* A shape or expression of the character, and what drives it. */
typedef struct {
  const char *name; /* the rig's, which is valid only while the driver is being made */
  int channel;      /* or PLUG_NONE if it copies the source's value of the same name: */
  guint offset;
  float full_weight;
} Target;

typedef struct {
  Route route;
  GArray *targets;
  guint presets;    /* a bit for each that the targets can show */
  gboolean *used;   /* by property of the source */
  guint n_arkit;    /* the source's ARKit weights that it uses, apart from the gaze */
  guint n_others;   /* likewise its presets and other values */
  guint n_emotions; /* the last targets, which are expressions beside ARKit's weights */
} Plan;

struct _PlugFaceDriver {
  PlugFaceReader reader; /* holds a reference to its header */
  Plan plan;
  gboolean turns_head, turns_eyes;
  double limit_in, limit_out, limit_up, limit_down;
  char *description;
};

static gboolean
drives_shapes (Route route)
{
  return route == ROUTE_ARKIT_SHAPES || route == ROUTE_PRESET_SHAPES;
}

static gboolean
drives_arkit (Route route)
{
  return route == ROUTE_ARKIT_SHAPES || route == ROUTE_ARKIT_EXPRESSIONS;
}

static int
find_weight (const char *name)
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

    int shape = find_weight (whole);

    return shape == find_weight ("browInnerUp") || shape == find_weight ("cheekPuff") ? shape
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
find_channel (const PlugFaceReader *reader, Route route, const char *name)
{
  int shape = find_weight (name);
  int preset = drives_shapes (route) ? plug_preset_find_for_shape (name) : plug_preset_find (name);

  if (drives_arkit (route)) {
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
list_targets (const PlugFaceReader *reader, GHashTable *customs, const GPtrArray *names, Plan *plan)
{
  GArray *targets = g_array_new (FALSE, FALSE, sizeof (Target));
  const char *firsts[PLUG_FACE_N_CHANNELS] = { NULL };

  PLUG_FOR_POINTERS (const char, name, names) {
    int custom = find_custom (customs, name);
    Target target = { name, PLUG_NONE, 0, 1 };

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
    Target half = { name, drives_arkit (plan->route) ? find_split_weight (name) : PLUG_NONE, 0, 1 };

    if (half.channel != PLUG_NONE && firsts[half.channel] == NULL &&
        find_custom (customs, name) == PLUG_NONE)
      g_array_append_val (targets, half);
  }
  return targets;
}

static void
count_used (const PlugFaceReader *reader, Plan *plan)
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

static Plan
make_plan (const PlugFaceDriver *driver, GHashTable *customs, const PlugFaceRig *rig, Route route,
    gboolean bones_show_gaze)
{
  const PlugFaceReader *reader = &driver->reader;
  Plan plan = { .route = route,
    .targets = g_array_new (FALSE, FALSE, sizeof (Target)),
    .used = g_new0 (gboolean, reader->header->n_properties + 1) };
  g_autoptr (GArray) candidates =
      list_targets (reader, customs, drives_shapes (route) ? rig->shapes : rig->expressions, &plan);
  gboolean has_look_weights = FALSE;

  PLUG_FOR_ELEMENTS (const Target, target, candidates)
    has_look_weights |=
        target->channel < PLUG_FACE_N_WEIGHTS && plug_face_channel_is_look (target->channel);

  PLUG_FOR_ELEMENTS (const Target, target, candidates) {
    int channel = target->channel;

    if (route == ROUTE_ARKIT_SHAPES && plug_face_rig_is_double (rig, target->name))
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

static void
clear_plan (Plan *plan)
{
  g_clear_pointer (&plan->targets, g_array_unref);
  g_clear_pointer (&plan->used, g_free);
}

static gboolean
has_channel (const Plan *plan, int first, int end)
{
  PLUG_FOR_ELEMENTS (const Target, target, plan->targets) {
    if (target->channel >= first && target->channel < end &&
        !plug_face_channel_is_look (target->channel))
      return TRUE;
  }
  return FALSE;
}

static gboolean
is_better (const Plan *plan, const Plan *best)
{
  if (plan->n_arkit != best->n_arkit)
    return plan->n_arkit > best->n_arkit;
  return plan->n_others > best->n_others || (best->targets->len == 0 && plan->targets->len > 0);
}

/* Whether the plan's ARKit targets can open the mouth and shut the eyes, as far as the source does.
 * An extra such as tongueOut is common on characters that speak through presets. */
static gboolean
speaks_and_blinks (const PlugFaceReader *reader, const Plan *plan)
{
  static const char *const needed[] = { "jawOpen", "eyeBlinkLeft", "eyeBlinkRight" };
  gboolean has_any = FALSE;

  for (guint i = 0; i < G_N_ELEMENTS (needed); i++) {
    int shape = find_weight (needed[i]);

    if (reader->properties[shape] == PLUG_NONE)
      continue;
    if (!has_channel (plan, shape, shape + 1))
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
add_emotions (PlugFaceReader *reader, const PlugFaceRig *rig, Plan *plan)
{
  PLUG_FOR_POINTERS (const char, name, rig->expressions) {
    int preset = plug_preset_find (name);
    Target target = { name, PLUG_FACE_PRESET_CHANNEL (preset), 0, 1 };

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
static void
choose_plan (PlugFaceDriver *driver, const PlugFaceRig *rig, gboolean bones_show_gaze)
{
  static const Route orders[2][N_ROUTES] = {
    { ROUTE_PRESETS, ROUTE_PRESET_SHAPES, ROUTE_ARKIT_EXPRESSIONS, ROUTE_ARKIT_SHAPES },
    { ROUTE_ARKIT_SHAPES, ROUTE_ARKIT_EXPRESSIONS, ROUTE_PRESETS, ROUTE_PRESET_SHAPES },
  };
  gboolean is_own = names_own_shapes (&driver->reader, rig);

  if (is_own)
    plug_face_reader_drop_presets (&driver->reader);

  g_autoptr (GHashTable) customs = index_custom_values (&driver->reader);
  gboolean has_presets = FALSE;

  if (is_own) {
    driver->plan = make_plan (driver, customs, rig, ROUTE_ARKIT_SHAPES, bones_show_gaze);
    return;
  }
  for (int i = 0; i < N_ROUTES; i++) {
    Route route = orders[driver->reader.is_arkit][i];

    if (driver->reader.is_arkit && !drives_arkit (route) &&
        speaks_and_blinks (&driver->reader, &driver->plan))
      break;

    Plan plan = make_plan (driver, customs, rig, route, bones_show_gaze);
    /* Nothing stands in for presets that the character has. */
    gboolean is_stand_in = has_presets &&
        (route == ROUTE_PRESET_SHAPES ||
            (!driver->reader.is_arkit && has_channel (&plan, 0, PLUG_FACE_N_WEIGHTS)));

    if (route == ROUTE_PRESETS)
      has_presets = has_channel (&plan, PLUG_FACE_N_VALUES, PLUG_FACE_N_CHANNELS);
    if (i == 0 || (!is_stand_in && is_better (&plan, &driver->plan))) {
      clear_plan (&driver->plan);
      driver->plan = plan;
    } else {
      clear_plan (&plan);
    }
  }
  if (drives_arkit (driver->plan.route) && driver->plan.n_arkit > 0)
    add_emotions (&driver->reader, rig, &driver->plan);
}

static char *
describe (const PlugFaceDriver *driver)
{
  static const char *const targets[N_ROUTES] = { "shapes", "expressions", "VRM expressions",
    "shapes" };
  const Plan *plan = &driver->plan;
  const PlugFaceReader *reader = &driver->reader;
  g_autoptr (GString) text = g_string_new (NULL);
  guint n_weights = 0, n_presets = 0;

  for (int i = 0; i < PLUG_FACE_LOOK_AT_CHANNEL; i++) {
    gboolean is_used = reader->properties[i] != PLUG_NONE && plan->used[reader->properties[i]];

    n_weights += is_used && i < PLUG_FACE_N_WEIGHTS;
    n_presets += is_used && i >= PLUG_FACE_N_VALUES;
  }

  if (plan->targets->len == 0) {
    g_string_append (text, "no shape or expression of the character is driven");
  } else {
    if (reader->is_arkit && n_weights > 0)
      g_string_printf (
          text, "%u ARKit %s", n_weights, n_weights == 1 ? "weight drives" : "weights drive");
    else
      g_string_append (text, n_presets > 0 ? "VRM expressions drive" : "the take's values drive");
    g_string_append_printf (text, " %u of the character's %s",
        plan->targets->len - plan->n_emotions, targets[plan->route]);
  }
  if (plan->route == ROUTE_PRESET_SHAPES && plan->targets->len > 0) {
    g_string_append (text, ", guessed from their names (");
    PLUG_FOR_ELEMENTS (const Target, target, plan->targets)
      g_string_append_printf (text, "%s%s", target_index > 0 ? ", " : "", target->name);
    g_string_append_c (text, ')');
  } else if (!reader->is_arkit && drives_arkit (plan->route) && n_presets > 0 &&
      has_channel (plan, 0, PLUG_FACE_N_WEIGHTS)) {
    g_string_append (text, ", by the ARKit shapes that are most like them");
  } else if (reader->is_arkit && plan->n_arkit > 0 && n_presets > 0) {
    g_string_append (text, ", and the take's own presets stand in where they are all 0");
  }
  if (plan->n_emotions > 0)
    g_string_append (text, "; the take's emotions drive the character's");
  if (driver->turns_eyes)
    g_string_append (text, "; the gaze turns the eye bones");
  return g_string_free (g_steal_pointer (&text), FALSE);
}

const char *
plug_face_get_expression (const PlugHeader *header, const char *name)
{
  g_autofree char *key = g_strconcat (PLUG_EXPRESSION_KEY_PREFIX, name, NULL);
  const char *expression = plug_header_get_metadata (header, key);

  return expression != NULL ? expression : name;
}

static void
add_to_output (const Plan *plan, const PlugFaceRig *rig, PlugHeader *output)
{
  const char *expressions[PLUG_FACE_N_WEIGHTS] = { NULL };

  PLUG_FOR_POINTERS (const char, name, rig->expressions) {
    int shape = find_weight (name);

    if (shape != PLUG_NONE && expressions[shape] == NULL)
      expressions[shape] = name;
  }
  PLUG_FOR_ELEMENTS (const Target, target, plan->targets) {
    int shape = drives_shapes (plan->route) ? find_weight (target->name) : PLUG_NONE;
    g_autofree char *key = g_strconcat (PLUG_EXPRESSION_KEY_PREFIX, target->name, NULL);

    plug_header_add_value (output, target->name, PLUG_KIND_SCALAR, PLUG_NONE, 0);
    if (shape != PLUG_NONE && g_strcmp0 (expressions[shape], target->name) != 0)
      plug_header_set_metadata (output, key, expressions[shape]);
  }

  gboolean has_arkit_expressions = expressions[find_weight ("jawOpen")] != NULL;

  plug_header_set_metadata (output, PLUG_FACE_TARGETS,
      drives_shapes (plan->route) && plan->targets->len > 0 ? PLUG_FACE_TARGETS_SHAPES
                                                            : PLUG_FACE_TARGETS_EXPRESSIONS);
  if (rig->expressions->len > 0)
    plug_header_set_metadata (
        output, PLUG_FACE_ARKIT_EXPRESSIONS, has_arkit_expressions ? "yes" : "no");
  plug_header_set_metadata (output, PLUG_FACE_NAMING, PLUG_FACE_NAMING_VMC);
  plug_header_set_metadata (output, PLUG_FACE_WEIGHTS, NULL);
}

static double
limit_or_none (double limit)
{
  return limit > 0 ? limit : G_PI;
}

PlugFaceDriver *
plug_face_driver_new (
    PlugHeader *source, const PlugFaceRig *rig, gboolean has_eye_bones, PlugHeader *output)
{
  g_autoptr (PlugFaceDriver) driver = g_new0 (PlugFaceDriver, 1);
  gboolean bones_show_gaze = has_eye_bones && !rig->looks_by_expression;

  plug_face_reader_init (&driver->reader, plug_header_ref (source));
  choose_plan (driver, rig, bones_show_gaze);

  g_autofree gboolean *turning = g_new0 (gboolean, source->n_properties + 1);

  driver->turns_head = plug_face_reader_trace_head (&driver->reader, turning);
  driver->turns_eyes = bones_show_gaze && plug_face_reader_trace_gaze (&driver->reader, turning);
  if (driver->plan.targets->len == 0 && !driver->turns_head && !driver->turns_eyes)
    return NULL;

  driver->description = describe (driver);
  for (guint i = 0; i < source->n_properties; i++)
    driver->plan.used[i] |= turning[i];
  driver->limit_in = limit_or_none (rig->eye_limit_in);
  driver->limit_out = limit_or_none (rig->eye_limit_out);
  driver->limit_up = limit_or_none (rig->eye_limit_up);
  driver->limit_down = limit_or_none (rig->eye_limit_down);
  add_to_output (&driver->plan, rig, output);
  return g_steal_pointer (&driver);
}

void
plug_face_driver_free (PlugFaceDriver *driver)
{
  plug_header_unref (driver->reader.header);
  clear_plan (&driver->plan);
  g_free (driver->description);
  g_free (driver);
}

gboolean
plug_face_driver_turns_head (const PlugFaceDriver *driver)
{
  return driver->turns_head;
}

gboolean
plug_face_driver_turns_eyes (const PlugFaceDriver *driver)
{
  return driver->turns_eyes;
}

gboolean
plug_face_driver_uses (const PlugFaceDriver *driver, int property)
{
  return driver->plan.used[property];
}

const char *
plug_face_driver_describe (const PlugFaceDriver *driver)
{
  return driver->description;
}

static PlugQuat
turn_eye (const PlugFaceDriver *driver, PlugGaze gaze, int side)
{
  double most_left = side == PLUG_LEFT ? driver->limit_out : driver->limit_in;
  double most_right = side == PLUG_LEFT ? driver->limit_in : driver->limit_out;

  return plug_quat_multiply (plug_quat_about_axis (1, CLAMP (gaze.left, -most_right, most_left)),
      plug_quat_about_axis (0, CLAMP (gaze.down, -driver->limit_up, driver->limit_down)));
}

void
plug_face_driver_apply (
    const PlugFaceDriver *driver, const float *frame, float *weights, PlugFaceTurns *turns)
{
  const Plan *plan = &driver->plan;
  PlugFaceState state;

  plug_face_reader_read (&driver->reader, frame, plan->presets, &state);
  PLUG_FOR_ELEMENTS (const Target, target, plan->targets) {
    double weight = target->channel != PLUG_NONE ? state.channels[target->channel]
                                                 : frame[target->offset] / target->full_weight;

    /* A morph target can go past its ends, as trackers do. VRM's expressions cannot. */
    if (!drives_shapes (plan->route) || target->channel >= PLUG_FACE_N_VALUES)
      weight = CLAMP (weight, 0, 1);
    weights[target_index] = isfinite (weight) ? (float) weight : 0;
  }
  turns->head = state.head;
  for (int side = PLUG_LEFT; side <= PLUG_RIGHT; side++)
    turns->eyes[side] =
        driver->turns_eyes ? turn_eye (driver, state.gaze[side], side) : PLUG_QUAT_IDENTITY;
}
