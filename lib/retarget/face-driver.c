#include "retarget/face-driver.h"

#include "base/containers.h"
#include "retarget/face-plan.h"

struct _PlugFaceDriver {
  PlugFaceReader reader; /* holds a reference to its header */
  PlugFacePlan plan;
  gboolean turns_head, turns_eyes;
  double limit_in, limit_out, limit_up, limit_down;
  char *description;
};

static char *
describe (const PlugFaceDriver *driver)
{
  static const char *const targets[PLUG_N_ROUTES] = { "shapes", "expressions", "VRM expressions",
    "shapes" };
  const PlugFacePlan *plan = &driver->plan;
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
  if (plan->route == PLUG_ROUTE_PRESET_SHAPES && plan->targets->len > 0) {
    g_string_append (text, ", guessed from their names (");
    PLUG_FOR_ELEMENTS (const PlugFaceTarget, target, plan->targets)
      g_string_append_printf (text, "%s%s", target_index > 0 ? ", " : "", target->name);
    g_string_append_c (text, ')');
  } else if (!reader->is_arkit && plug_route_drives_arkit (plan->route) && n_presets > 0 &&
      plug_face_plan_has_channel (plan, 0, PLUG_FACE_N_WEIGHTS)) {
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
add_to_output (const PlugFacePlan *plan, const PlugFaceRig *rig, PlugHeader *output)
{
  const char *expressions[PLUG_FACE_N_WEIGHTS] = { NULL };

  PLUG_FOR_POINTERS (const char, name, rig->expressions) {
    int shape = plug_face_find_weight (name);

    if (shape != PLUG_NONE && expressions[shape] == NULL)
      expressions[shape] = name;
  }
  PLUG_FOR_ELEMENTS (const PlugFaceTarget, target, plan->targets) {
    int shape =
        plug_route_drives_shapes (plan->route) ? plug_face_find_weight (target->name) : PLUG_NONE;
    g_autofree char *key = g_strconcat (PLUG_EXPRESSION_KEY_PREFIX, target->name, NULL);

    plug_header_add_value (output, target->name, PLUG_KIND_SCALAR, PLUG_NONE, 0);
    if (shape != PLUG_NONE && g_strcmp0 (expressions[shape], target->name) != 0)
      plug_header_set_metadata (output, key, expressions[shape]);
  }

  gboolean has_arkit_expressions = expressions[plug_face_find_weight ("jawOpen")] != NULL;

  plug_header_set_metadata (output, PLUG_FACE_TARGETS,
      plug_route_drives_shapes (plan->route) && plan->targets->len > 0
          ? PLUG_FACE_TARGETS_SHAPES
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
  plug_face_plan_init (&driver->plan, &driver->reader, rig, bones_show_gaze);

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
  plug_face_plan_clear (&driver->plan);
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
  const PlugFacePlan *plan = &driver->plan;
  PlugFaceState state;

  plug_face_reader_read (&driver->reader, frame, plan->presets, &state);
  PLUG_FOR_ELEMENTS (const PlugFaceTarget, target, plan->targets) {
    double weight = target->channel != PLUG_NONE ? state.channels[target->channel]
                                                 : frame[target->offset] / target->full_weight;

    /* A morph target can go past its ends, as trackers do. VRM's expressions cannot. */
    if (!plug_route_drives_shapes (plan->route) || target->channel >= PLUG_FACE_N_VALUES)
      weight = CLAMP (weight, 0, 1);
    weights[target_index] = isfinite (weight) ? (float) weight : 0;
  }
  turns->head = state.head;
  for (int side = PLUG_LEFT; side <= PLUG_RIGHT; side++)
    turns->eyes[side] =
        driver->turns_eyes ? turn_eye (driver, state.gaze[side], side) : PLUG_QUAT_IDENTITY;
}
