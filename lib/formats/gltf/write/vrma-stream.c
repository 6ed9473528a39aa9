#include "formats/gltf/write/vrma-stream.h"

#include "base/containers.h"
#include "formats/gltf/write/flatten.h"
#include "formats/gltf/write/stream.h"
#include "model/frame.h"
#include "retarget/face-driver.h"
#include "retarget/normalised.h"
#include "retarget/retargeter.h"

#include <string.h>

#define LOOK_AT_NAME "LookAt"

/* What follows from one header of the normalised humanoid. */
typedef struct {
  PlugHeader *input;
  PlugHeader *output;
  PlugBoneMap from, to;
  gboolean folds_chest;
  int look_at;

  PlugFaceDriver *driver; /* or NULL */
  float *driven;          /* its weights */
  GArray *copied;         /* the properties that pass as they are, or NULL if the driver's do */
  guint n_weights;
  float *frame;
} Plan;

typedef struct {
  const PlugGltfOptions *options;
  PlugGltfStream *result;
  Plan plan;
  GError *error;
} Converter;

static void
clear_plan (Plan *plan)
{
  g_clear_pointer (&plan->input, plug_header_unref);
  g_clear_pointer (&plan->output, plug_header_unref);
  g_clear_pointer (&plan->driver, plug_face_driver_free);
  g_clear_pointer (&plan->copied, g_array_unref);
  g_free (plan->driven);
  g_free (plan->frame);
  *plan = (Plan){ NULL };
}

static gboolean
states (const PlugHeader *header, const char *key, const char *value)
{
  return g_strcmp0 (plug_header_get_metadata (header, key), value) == 0;
}

static gboolean
turns (const Plan *plan, int bone)
{
  return plug_bone_map_has (&plan->from, bone) &&
      plan->input->nodes[plan->from.nodes[bone]].rotation != PLUG_NONE;
}

static gboolean
turns_eyes (const Plan *plan)
{
  return turns (plan, PLUG_BONE_EYE) || turns (plan, plug_bone_on_side (PLUG_BONE_EYE, PLUG_RIGHT));
}

/* VRM allows an upper chest only on a chest, and a finger's joint only on the one before. */
static gboolean
needs_parent (int bone)
{
  int kind = plug_bone_get_kind (bone);

  return kind == PLUG_BONE_UPPER_CHEST ||
      (kind >= PLUG_BONE_THUMB && (kind - PLUG_BONE_THUMB) % 3 != 0);
}

/* No node rests turned, so a missing parent can go anywhere along the @offset from the one above.
 */
static int
add_bone (Plan *plan, int bone, PlugVec offset)
{
  PlugTransform rest = PLUG_TRANSFORM_IDENTITY;

  if (needs_parent (bone) && !plug_bone_map_has (&plan->to, plug_bones[bone].parent)) {
    offset = plug_vec_scale (offset, 0.5);
    add_bone (plan, plug_bones[bone].parent, offset);
  }

  int parent = plug_bone_map_get_parent (&plan->to, bone);

  plug_vec_store (offset, rest.translation);
  plan->to.nodes[bone] = plug_header_add_node (
      plan->output, plug_bones[bone].name, parent >= 0 ? plan->to.nodes[parent] : PLUG_NONE, &rest);
  return plan->to.nodes[bone];
}

static void
add_bones (Plan *plan)
{
  /* The output names no character, so this is the stand-in for an unknown one. */
  g_autoptr (PlugCharacter) adult = plug_character_new_normalised (plan->output);

  plug_bone_map_load (plan->input, &plan->from);
  plan->to = plug_bone_map_empty ();
  /* Many characters have no upper chest, and three-vrm then drops its turn, which misplaces the
   * arms and head. So unless the character is known, the chest turns for both. */
  plan->folds_chest =
      states (plan->input, PLUG_CHARACTER_METADATA, adult->name) && turns (plan, PLUG_BONE_CHEST);

  for (int bone = 0; bone < PLUG_N_BONES; bone++) {
    if (!plug_bone_map_has (&plan->from, bone) || plug_bone_get_kind (bone) == PLUG_BONE_EYE)
      continue;

    const PlugNode *model = &plan->input->nodes[plan->from.nodes[bone]];
    int node = add_bone (plan, bone, plug_vec_load (model->rest.translation));

    if (bone == PLUG_BONE_HIPS && model->translation != PLUG_NONE)
      plug_header_add_motion (plan->output, node, PLUG_KIND_TRANSLATION);
    if (turns (plan, bone) && !(plan->folds_chest && bone == PLUG_BONE_UPPER_CHEST))
      plug_header_add_motion (plan->output, node, PLUG_KIND_ROTATION);
  }
}

static gboolean
is_weight (const PlugProperty *property)
{
  return property->kind == PLUG_KIND_SCALAR &&
      plug_face_find (property->name) < PLUG_FACE_N_WEIGHTS &&
      !plug_preset_is_look (plug_preset_find (property->name));
}

/* The presets, and the custom expressions of a source that names its values as a character does. */
static PlugFaceRig *
build_rig (PlugHeader *input)
{
  PlugFaceRig *rig = plug_face_rig_new_presets ();
  PlugFaceReader reader;

  if (!states (input, PLUG_FACE_NAMING, PLUG_FACE_NAMING_VMC) &&
      !states (input, PLUG_FACE_NAMING, PLUG_FACE_NAMING_ARKIT))
    return rig;
  plug_face_reader_init (&reader, input);
  for (guint i = 0; i < input->n_properties; i++) {
    const PlugProperty *property = &input->properties[i];

    if (is_weight (property) && plug_preset_find (property->name) < 0 &&
        !(reader.is_arkit && plug_face_find (property->name) >= 0))
      g_ptr_array_add (rig->expressions, g_strdup (property->label));
  }
  return rig;
}

static void
add_expression (Plan *plan, const char *name)
{
  plug_header_add_value (plan->output, name, PLUG_KIND_SCALAR, PLUG_NONE, 0);
  plan->n_weights++;
}

/* A stream that is made for a character's expressions has no need of presets. */
static void
copy_expressions (Plan *plan)
{
  gboolean names_shapes = states (plan->input, PLUG_FACE_TARGETS, PLUG_FACE_TARGETS_SHAPES);
  gboolean is_copied[PLUG_FACE_N_WEIGHTS] = { FALSE };

  plan->copied = g_array_new (FALSE, FALSE, sizeof (guint));
  for (guint i = 0; i < plan->input->n_properties; i++) {
    const PlugProperty *property = &plan->input->properties[i];
    int shape = names_shapes ? plug_face_find (property->name) : -1;

    if (!is_weight (property) || (shape >= 0 && is_copied[shape]))
      continue;
    add_expression (plan,
        shape >= 0 ? plug_face_get_expression (plan->input, property->name) : property->label);
    g_array_append_val (plan->copied, i);
    if (shape >= 0)
      is_copied[shape] = TRUE;
  }
}

static void
add_face (Plan *plan, const PlugGltfOptions *options)
{
  PlugHeader *input = plan->input;
  g_autoptr (PlugFaceRig) rig = build_rig (input);
  g_autoptr (PlugHeader) driven = plug_header_new ("");
  g_autoptr (GPtrArray) unused = g_ptr_array_new ();

  plan->driver = plug_face_driver_new (input, rig, TRUE, driven);
  plan->driven = g_new0 (float, driven->n_properties + 1);
  plan->look_at = PLUG_NONE;
  if (turns_eyes (plan) || (plan->driver != NULL && plug_face_driver_turns_eyes (plan->driver))) {
    plan->look_at = plug_header_add_node (plan->output, LOOK_AT_NAME, PLUG_NONE, NULL);
    plug_header_add_motion (plan->output, plan->look_at, PLUG_KIND_ROTATION);
    plug_header_set_metadata (plan->output, PLUG_LOOK_AT_METADATA, LOOK_AT_NAME);
  }

  if (states (input, PLUG_FACE_TARGETS, PLUG_FACE_TARGETS_EXPRESSIONS) ||
      states (input, PLUG_FACE_ARKIT_EXPRESSIONS, "yes"))
    copy_expressions (plan);
  for (guint i = 0; i < driven->n_properties && plan->copied == NULL; i++)
    add_expression (plan, driven->properties[i].name);

  for (guint i = 0; i < input->n_properties; i++) {
    const PlugProperty *property = &input->properties[i];

    if (!plug_kind_is_motion (property->kind) && !(plan->copied != NULL && is_weight (property)) &&
        !(plan->driver != NULL && plug_face_driver_uses (plan->driver, (int) i)))
      g_ptr_array_add (unused, (gpointer) property->label);
  }
  plug_gltf_warn_of_names (options, unused,
      "these values are left out of the .vrma, since none of VRM's presets shows them");
}

static void
on_header (gpointer user_data, PlugHeader *header)
{
  Converter *converter = user_data;
  Plan *plan = &converter->plan;

  if (converter->error != NULL)
    return;
  clear_plan (plan);
  plan->input = plug_header_ref (header);
  plan->output = plug_header_new (header->name);
  plan->output->bound = header->bound;
  add_bones (plan);
  add_face (plan, converter->options);
  for (int bone = 0; bone < PLUG_N_BONES; bone++) {
    g_autofree char *key = g_strconcat (PLUG_BONE_KEY_PREFIX, plug_bones[bone].name, NULL);

    if (plug_bone_map_has (&plan->to, bone))
      plug_header_set_metadata (plan->output, key, plug_bones[bone].name);
  }
  if (plug_header_seal (plan->output, &converter->error) &&
      plug_gltf_stream_set_header (converter->result, plan->output, &converter->error))
    plan->frame = g_new0 (float, plan->output->n_values + 1);
}

static PlugQuat
get_rotation (const Plan *plan, const float *values, int bone)
{
  PlugTransform local = plug_frame_get_local (plan->input, values, plan->from.nodes[bone]);

  return plug_quat_load (local.rotation);
}

static void
set_rotation (const Plan *plan, int node, PlugQuat rotation)
{
  PlugTransform local = PLUG_TRANSFORM_IDENTITY;

  plug_quat_store (rotation, local.rotation);
  plug_frame_set_local (plan->output, plan->frame, node, &local);
}

static void
write_bones (const Plan *plan, const float *values)
{
  for (int bone = 0; bone < PLUG_N_BONES; bone++) {
    if (!plug_bone_map_has (&plan->from, bone) || !plug_bone_map_has (&plan->to, bone))
      continue;

    PlugTransform local = plug_frame_get_local (plan->input, values, plan->from.nodes[bone]);

    plug_frame_set_local (plan->output, plan->frame, plan->to.nodes[bone], &local);
  }
  if (plan->folds_chest)
    set_rotation (plan, plan->to.nodes[PLUG_BONE_CHEST],
        plug_quat_multiply (get_rotation (plan, values, PLUG_BONE_CHEST),
            get_rotation (plan, values, PLUG_BONE_UPPER_CHEST)));
}

static void
write_face (const Plan *plan, const float *values)
{
  float *weights = plan->frame + plan->output->n_values - plan->n_weights;
  PlugFaceTurns face = { .eyes = { PLUG_QUAT_IDENTITY, PLUG_QUAT_IDENTITY } };

  if (plan->driver != NULL)
    plug_face_driver_apply (plan->driver, values, plan->driven, &face);
  if (plan->copied == NULL) {
    memcpy (weights, plan->driven, plan->n_weights * sizeof (float));
  } else {
    PLUG_FOR_ELEMENTS (const guint, property, plan->copied)
      weights[property_index] = CLAMP (values[plan->input->properties[*property].offset], 0, 1);
  }

  /* An eye that does not turn follows the other. */
  for (int side = PLUG_LEFT; side <= PLUG_RIGHT && turns_eyes (plan); side++) {
    int eye = plug_bone_on_side (PLUG_BONE_EYE, side);

    face.eyes[side] = get_rotation (
        plan, values, turns (plan, eye) ? eye : plug_bone_on_side (PLUG_BONE_EYE, !side));
  }
  if (plan->look_at != PLUG_NONE)
    set_rotation (plan, plan->look_at, plug_quat_slerp (face.eyes[0], face.eyes[1], 0.5));
}

static void
on_frame (gpointer user_data, guint64 time, guint64 duration, const float *values)
{
  Converter *converter = user_data;
  const Plan *plan = &converter->plan;

  if (converter->error != NULL)
    return;
  if (values != NULL) {
    write_bones (plan, values);
    write_face (plan, values);
  }
  plug_gltf_stream_add_frame (converter->result, time, values != NULL ? plan->frame : NULL);
}

static void
on_message (gpointer user_data, const char *text, gboolean is_warning)
{
  const PlugGltfOptions *options = ((Converter *) user_data)->options;
  PlugWarningFunc report = is_warning ? options->warn : options->note;

  if (report != NULL)
    report (options->user_data, text);
}

static gboolean
retarget (Converter *converter, const PlugGltfStream *stream, GHashTable *overrides, GError **error)
{
  static const PlugRetargetOutput output = { on_header, on_frame, on_message };
  const PlugRetargetOptions options = { .bone_overrides = overrides, .feet = PLUG_FEET_FREE };
  g_autoptr (PlugRetargeter) retargeter = plug_retargeter_new (&options, &output, converter);
  g_autoptr (PlugClip) clip = plug_gltf_stream_merge (stream);

  if (!plug_retargeter_set_header (retargeter, plug_gltf_stream_get_union (stream), error))
    return FALSE;
  for (PlugClipEntry entry = PLUG_CLIP_ENTRY_INIT; plug_clip_next (clip, &entry);) {
    if (!plug_retargeter_push (retargeter, entry.time, entry.duration, entry.values, error))
      return FALSE;
  }
  return plug_retargeter_drain (retargeter, error);
}

PlugGltfStream *
plug_vrma_convert (const PlugGltfStream *stream, GHashTable *bone_overrides,
    const PlugGltfOptions *options, GError **error)
{
  g_autoptr (PlugGltfStream) result = plug_gltf_stream_new ();
  Converter converter = { .options = options, .result = result };
  gboolean is_done = plug_gltf_stream_get_union (stream) == NULL ||
      (retarget (&converter, stream, bone_overrides, error) &&
          plug_pass_error (error, &converter.error));

  clear_plan (&converter.plan);
  g_clear_error (&converter.error);
  return is_done ? g_steal_pointer (&result) : NULL;
}
