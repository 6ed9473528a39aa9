#include "retarget/face-reader.h"

#include "model/frame.h"
#include "retarget/character.h"
#include "retarget/face-likeness.h"

#include <string.h>

enum {
  YAW,
  PITCH,
  ROLL
};

/* How far ARKit's eye has turned at a full eyeLook weight. */
#define LOOK_RANGE (35 * G_PI / 180)
#define LOOK_UP_RANGE (25 * G_PI / 180)

void
plug_face_reader_drop_presets (PlugFaceReader *reader)
{
  for (int i = 0; i < PLUG_N_PRESETS; i++)
    reader->properties[PLUG_FACE_PRESET_CHANNEL (i)] = PLUG_NONE;
}

/* Returns how many there are. */
static guint
find_presets (PlugFaceReader *reader, gboolean with_letters)
{
  const PlugHeader *header = reader->header;
  guint n_found = 0;

  plug_face_reader_drop_presets (reader);
  for (int i = 0; i < (int) header->n_properties; i++) {
    const char *name = header->properties[i].name;
    int preset = with_letters || strlen (name) > 1 ? plug_preset_find (name) : -1;

    if (preset >= 0 && !has (reader, PLUG_FACE_PRESET_CHANNEL (preset))) {
      reader->properties[PLUG_FACE_PRESET_CHANNEL (preset)] = i;
      n_found++;
    }
  }
  return n_found;
}

/* Where a body and a face are merged, the face's nodes come last. */
static int
find_last_node (const PlugHeader *header, const char *name)
{
  for (int node = (int) header->n_nodes - 1; node >= 0; node--) {
    if (g_str_equal (header->nodes[node].name, name))
      return node;
  }
  return PLUG_NONE;
}

/* A face from VMC has its gaze in the eye bones, and its look presets stay at 0. */
static void
find_gaze_rotations (PlugFaceReader *reader, gboolean is_vmc_face)
{
  const PlugHeader *header = reader->header;
  const char *look_at = plug_header_get_metadata (header, PLUG_LOOK_AT_METADATA);

  for (int side = PLUG_LEFT; side <= PLUG_RIGHT; side++) {
    const char *eye = plug_bones[plug_bone_on_side (PLUG_BONE_EYE, side)].unity_name;
    int node = look_at != NULL ? plug_header_find_node (header, look_at)
        : is_vmc_face          ? find_last_node (header, eye)
                               : PLUG_NONE;

    reader->properties[PLUG_FACE_LOOK_AT_CHANNEL + side] =
        node != PLUG_NONE ? header->nodes[node].rotation : PLUG_NONE;
  }
}

static gboolean
has_grandchild (const PlugHeader *header, int ancestor)
{
  for (const PlugNode *node = header->nodes; node < header->nodes + header->n_nodes; node++) {
    if (node->parent != PLUG_NONE && header->nodes[node->parent].parent == ancestor)
      return TRUE;
  }
  return FALSE;
}

/* A face tracker that speaks VMC sends the head as a bone, with at most a neck above it and
 * eyes below it. */
static int
find_lone_head (const PlugHeader *header)
{
  for (int head = 0; head < (int) header->n_nodes; head++) {
    const PlugNode *node = &header->nodes[head];
    int above = node->parent;

    if (!g_str_equal (node->name, "Head") || node->rotation == PLUG_NONE)
      continue;
    if (above != PLUG_NONE && g_str_equal (header->nodes[above].name, "Neck"))
      above = header->nodes[above].parent;
    if (above == PLUG_NONE || g_str_equal (header->nodes[above].name, "Root"))
      return has_grandchild (header, head) ? PLUG_NONE : head;
  }
  return PLUG_NONE;
}

void
plug_face_reader_init (PlugFaceReader *reader, PlugHeader *header)
{
  PlugFaceMap map = plug_face_map (header);

  *reader = (PlugFaceReader){ .header = header,
    .is_on_character = plug_header_get_metadata (header, PLUG_FACE_TARGETS) != NULL };
  memcpy (reader->properties, map.shapes, sizeof map.shapes);

  guint n_presets = find_presets (reader, TRUE);

  if (n_presets < PLUG_MIN_PRESETS && !map.keeps_spelling)
    n_presets = find_presets (reader, FALSE);

  gboolean is_vmc_face = map.keeps_spelling && n_presets + map.n_found > 0 &&
      plug_header_get_metadata (header, PLUG_CHARACTER_METADATA) == NULL;

  find_gaze_rotations (reader, is_vmc_face);
  reader->head_node = is_vmc_face ? find_lone_head (header) : PLUG_NONE;
  for (int i = 0; i < PLUG_FACE_N_CHANNELS; i++) {
    gboolean is_essential = i == JAW_OPEN || i == EYE (EYE_BLINK, 0) || i == EYE (EYE_BLINK, 1);

    if (!has (reader, i))
      continue;
    reader->full_weights[i] = plug_face_full_weight (header, reader->properties[i]);
    reader->is_arkit |= i < PLUG_FACE_N_WEIGHTS && (is_essential || n_presets == 0);
  }
}

static gboolean
is_any_set (const double *values, int n_values)
{
  for (int i = 0; i < n_values; i++) {
    if (values[i] != 0)
      return TRUE;
  }
  return FALSE;
}

static PlugQuat
turn_about_zyx (double z, double y, double x)
{
  return plug_quat_multiply (plug_quat_about_axis (2, z),
      plug_quat_multiply (plug_quat_about_axis (1, y), plug_quat_about_axis (0, x)));
}

static PlugGaze
gaze_from_rotation (PlugQuat rotation)
{
  PlugVec ahead = plug_quat_rotate (plug_quat_normalize (rotation), (PlugVec){ 0, 0, 1 });

  return (PlugGaze){ atan2 (ahead.x, ahead.z), atan2 (-ahead.y, hypot (ahead.x, ahead.z)) };
}

static gboolean
has_look_weights (const double *values)
{
  return is_any_set (values + EYE (EYE_LOOK_DOWN, 0), 4) ||
      is_any_set (values + EYE (EYE_LOOK_DOWN, 1), 4);
}

/* Senders fill what they do not measure with zeros, so this takes the first of the angles, the
 * weights, the look presets and the rotations that is not all zeros. */
static void
read_gaze (const PlugFaceReader *reader, const float *frame, PlugFaceState *state)
{
  double *values = state->channels;
  gboolean has_weights = has_look_weights (values);
  gboolean has_presets = !has_weights && is_any_set (values + PRESET (LOOK_UP), 4);

  if (has_presets)
    plug_face_derive_look_weights (values);
  for (int side = PLUG_LEFT; side <= PLUG_RIGHT; side++) {
    /* An eye that the stream lacks follows the other. */
    int measured = has (reader, EYE_ANGLES + 3 * side + YAW) ? side : !side;
    const double *angles = values + EYE_ANGLES + 3 * measured;
    int look_at = PLUG_FACE_LOOK_AT_CHANNEL + side;
    double *look = values + EYE (0, side);
    double outwards = side == PLUG_LEFT ? 1 : -1;
    PlugGaze *gaze = &state->gaze[side];

    if (is_any_set (values + EYE_ANGLES, 6)) {
      *gaze = gaze_from_rotation (turn_about_zyx (-angles[ROLL], -angles[YAW], angles[PITCH]));
    } else if (!has_weights && !has_presets && has (reader, look_at)) {
      guint offset = reader->header->properties[reader->properties[look_at]].offset;

      *gaze = gaze_from_rotation (plug_quat_load (frame + offset));
    } else {
      gaze->left = outwards * LOOK_RANGE *
          (clamp_weight (look[EYE_LOOK_OUT]) - clamp_weight (look[EYE_LOOK_IN]));
      gaze->down = LOOK_RANGE * clamp_weight (look[EYE_LOOK_DOWN]) -
          LOOK_UP_RANGE * clamp_weight (look[EYE_LOOK_UP]);
    }
    if (!has_weights && !has_presets) {
      look[EYE_LOOK_OUT] = clamp_weight (outwards * gaze->left / LOOK_RANGE);
      look[EYE_LOOK_IN] = clamp_weight (-outwards * gaze->left / LOOK_RANGE);
      look[EYE_LOOK_DOWN] = clamp_weight (gaze->down / LOOK_RANGE);
      look[EYE_LOOK_UP] = clamp_weight (-gaze->down / LOOK_UP_RANGE);
    }
  }
  plug_face_derive_look_presets (values);
}

static PlugQuat
read_head (const PlugFaceReader *reader, const float *frame, const double *angles)
{
  if (reader->head_node != PLUG_NONE) {
    PlugTransform head =
        plug_frame_get_relative (reader->header, frame, reader->head_node, PLUG_NONE);

    return plug_quat_normalize (plug_quat_load (head.rotation));
  }
  return plug_quat_multiply (plug_quat_about_axis (1, angles[YAW]),
      plug_quat_multiply (
          plug_quat_about_axis (0, -angles[PITCH]), plug_quat_about_axis (2, angles[ROLL])));
}

void
plug_face_reader_read (
    const PlugFaceReader *reader, const float *frame, guint presets, PlugFaceState *state)
{
  double *values = state->channels;

  *state = (PlugFaceState){ 0 };
  for (int i = 0; i < PLUG_FACE_LOOK_AT_CHANNEL; i++) {
    float value =
        has (reader, i) ? frame[reader->header->properties[reader->properties[i]].offset] : 0;

    if (value != 0 && isfinite (value))
      values[i] = value / reader->full_weights[i];
  }

  /* A VMC sender sends every expression of its model, with zeros for the set that is not in use. */
  gboolean is_tracked = reader->is_arkit && is_any_set (values, PLUG_FACE_N_WEIGHTS);

  plug_face_complete (reader, presets, is_tracked, state);
  read_gaze (reader, frame, state);
  state->head = read_head (reader, frame, values + HEAD_ANGLES);
}

gboolean
plug_face_reader_trace_head (const PlugFaceReader *reader, gboolean *used)
{
  const PlugNode *nodes = reader->header->nodes;
  gboolean has_any = reader->head_node != PLUG_NONE;

  for (int node = reader->head_node; node != PLUG_NONE; node = nodes[node].parent) {
    if (nodes[node].rotation != PLUG_NONE)
      used[nodes[node].rotation] = TRUE;
  }
  for (int i = HEAD_ANGLES; i < EYE_ANGLES; i++)
    has_any |= mark (reader, i, used);
  return has_any;
}

gboolean
plug_face_reader_trace_gaze (const PlugFaceReader *reader, gboolean *used)
{
  gboolean has_any = FALSE;

  for (int i = 0; i < PLUG_FACE_N_CHANNELS; i++) {
    if (plug_face_channel_is_look (i) || (i >= EYE_ANGLES && i < PLUG_FACE_N_VALUES) ||
        i >= PLUG_FACE_LOOK_AT_CHANNEL)
      has_any |= mark (reader, i, used);
  }
  return has_any;
}

gboolean
plug_face_reader_trace (const PlugFaceReader *reader, int channel, guint presets, gboolean *used)
{
  return plug_face_channel_is_look (channel)
      ? plug_face_reader_trace_gaze (reader, used)
      : plug_face_trace_complete (reader, channel, presets, used);
}
