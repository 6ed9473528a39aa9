#include "retarget/face-reader.h"

#include "model/frame.h"
#include "retarget/character.h"

#include <string.h>

/* Indices into plug_face_names. Those of an eye are the left's, and EYE() gives either side's. Of
 * each other pair, the right follows the left. */
enum {
  EYE_BLINK,
  EYE_LOOK_DOWN,
  EYE_LOOK_IN,
  EYE_LOOK_OUT,
  EYE_LOOK_UP,
  EYE_WIDE = 6,
  JAW_OPEN = 17,
  MOUTH_CLOSE,
  MOUTH_FUNNEL,
  MOUTH_PUCKER,
  MOUTH_SMILE = 23,
  MOUTH_FROWN = 25,
  MOUTH_STRETCH = 29,
  MOUTH_LOWER_DOWN = 37,
  BROW_DOWN = 41,
  BROW_INNER_UP = 43,
  BROW_OUTER_UP,
  HEAD_ANGLES = PLUG_FACE_N_WEIGHTS,
  EYE_ANGLES = HEAD_ANGLES + 3,
};
enum {
  YAW,
  PITCH,
  ROLL
};

#define EYE(shape, side) ((shape) + 7 * (side))
#define PRESET(name) PLUG_FACE_PRESET_CHANNEL (PLUG_PRESET_##name)
#define CAN_SHOW(presets, channel) (((presets) >> ((channel) -PLUG_FACE_N_VALUES) & 1) != 0)

/* How far ARKit's eye has turned at a full eyeLook weight. */
#define LOOK_RANGE (35 * G_PI / 180)
#define LOOK_UP_RANGE (25 * G_PI / 180)

/* A face at rest has weights up to about this. They must not start an emotion, since a character
 * may stop blinking and speaking while it shows one. */
#define EMOTION_THRESHOLD 0.2

/* Coding may leave an emotion this far above the weights that it was made from. */
#define EMOTION_SLACK 0.01

/* A preset and the one or two ARKit shapes that are most like it. */
typedef struct {
  int preset;
  int shapes[2];
  double gain; /* the shapes' weight at a full preset */
} Likeness;

static const Likeness likenesses[] = {
  /* The first row of a preset is also what it is made from. */
  { PRESET (BLINK), { EYE (EYE_BLINK, 0), EYE (EYE_BLINK, 1) }, 1 },
  { PRESET (BLINK_LEFT), { EYE (EYE_BLINK, 0), EYE (EYE_BLINK, 0) }, 1 },
  { PRESET (BLINK_RIGHT), { EYE (EYE_BLINK, 1), EYE (EYE_BLINK, 1) }, 1 },
  { PRESET (AA), { JAW_OPEN, JAW_OPEN }, 0.7 },
  { PRESET (IH), { MOUTH_STRETCH, MOUTH_STRETCH + 1 }, 0.5 },
  { PRESET (OU), { MOUTH_PUCKER, MOUTH_PUCKER }, 0.8 },
  { PRESET (EE), { MOUTH_LOWER_DOWN, MOUTH_LOWER_DOWN + 1 }, 0.5 },
  { PRESET (OH), { MOUTH_FUNNEL, MOUTH_FUNNEL }, 0.7 },
  { PRESET (HAPPY), { MOUTH_SMILE, MOUTH_SMILE + 1 }, 1 },
  { PRESET (RELAXED), { MOUTH_SMILE, MOUTH_SMILE + 1 }, 0.6 },
  { PRESET (SURPRISED), { EYE (EYE_WIDE, 0), EYE (EYE_WIDE, 1) }, 1 },
  { PRESET (ANGRY), { BROW_DOWN, BROW_DOWN + 1 }, 1 },
  { PRESET (SAD), { MOUTH_FROWN, MOUTH_FROWN + 1 }, 0.7 },
  { PRESET (LOOK_UP), { EYE (EYE_LOOK_UP, 0), EYE (EYE_LOOK_UP, 1) }, 1 },
  { PRESET (LOOK_DOWN), { EYE (EYE_LOOK_DOWN, 0), EYE (EYE_LOOK_DOWN, 1) }, 1 },
  { PRESET (LOOK_LEFT), { EYE (EYE_LOOK_OUT, 0), EYE (EYE_LOOK_IN, 1) }, 1 },
  { PRESET (LOOK_RIGHT), { EYE (EYE_LOOK_IN, 0), EYE (EYE_LOOK_OUT, 1) }, 1 },

  { PRESET (IH), { JAW_OPEN, JAW_OPEN }, 0.15 },
  { PRESET (OU), { JAW_OPEN, JAW_OPEN }, 0.15 },
  { PRESET (EE), { JAW_OPEN, JAW_OPEN }, 0.3 },
  { PRESET (OH), { JAW_OPEN, JAW_OPEN }, 0.45 },
  { PRESET (SURPRISED), { BROW_OUTER_UP, BROW_OUTER_UP + 1 }, 0.8 },
  { PRESET (SURPRISED), { BROW_INNER_UP, BROW_INNER_UP }, 0.8 },
  { PRESET (SAD), { BROW_INNER_UP, BROW_INNER_UP }, 0.8 },
};

#define LIKENESSES_END (likenesses + G_N_ELEMENTS (likenesses))

/* NULL for neutral. */
static const Likeness *
find_likeness (int preset)
{
  for (const Likeness *row = likenesses; row < LIKENESSES_END; row++) {
    if (row->preset == preset)
      return row;
  }
  return NULL;
}

static gboolean
has (const PlugFaceReader *reader, int channel)
{
  return reader->properties[channel] != PLUG_NONE;
}

static gboolean
is_vowel (int channel)
{
  return plug_preset_is_vowel (channel - PLUG_FACE_N_VALUES);
}

gboolean
plug_face_channel_is_look (int channel)
{
  if (channel >= 0 && channel < EYE (0, 2))
    return channel % EYE (0, 1) >= EYE_LOOK_DOWN && channel % EYE (0, 1) <= EYE_LOOK_UP;
  return plug_preset_is_look (channel - PLUG_FACE_N_VALUES);
}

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

/* Whether the stream's ARKit weights give @preset to a character that can show @presets. */
static gboolean
can_derive (const PlugFaceReader *reader, int preset, guint presets)
{
  const Likeness *row = find_likeness (preset);

  /* Brows and lips also move like that in plain speech. */
  if (row == NULL || preset == PRESET (ANGRY) || preset == PRESET (SAD))
    return FALSE;
  /* Happy often shuts the eyes, so a smile is better shown as relaxed. */
  if (preset == PRESET (HAPPY) && CAN_SHOW (presets, PRESET (RELAXED)))
    return FALSE;
  if (preset == PRESET (BLINK) && CAN_SHOW (presets, PRESET (BLINK_LEFT)) &&
      CAN_SHOW (presets, PRESET (BLINK_RIGHT)))
    return FALSE;
  if ((preset == PRESET (BLINK_LEFT) || preset == PRESET (BLINK_RIGHT)) &&
      CAN_SHOW (presets, PRESET (BLINK)) && can_derive (reader, PRESET (BLINK), presets))
    return FALSE;
  if (is_vowel (preset) && !has (reader, JAW_OPEN))
    return FALSE;
  return has (reader, row->shapes[0]) || has (reader, row->shapes[1]);
}

static double
clamp_weight (double weight)
{
  return CLAMP (weight, 0, 1);
}

static double
get_mean (const double *values, int preset)
{
  const int *shapes = find_likeness (preset)->shapes;

  return (clamp_weight (values[shapes[0]]) + clamp_weight (values[shapes[1]])) / 2;
}

/* The opening of the mouth is shared among the vowels that the character has. */
static void
derive_vowels (guint presets, double *values)
{
  double jaw = clamp_weight (values[JAW_OPEN]);
  double opening = clamp_weight (jaw - clamp_weight (values[MOUTH_CLOSE]));
  double total = 0;

  for (int vowel = PRESET (IH); vowel <= PRESET (OH); vowel++) {
    /* An open jaw stretches the lips too, and that is still aa. */
    double fade = vowel == PRESET (IH) || vowel == PRESET (EE) ? 1 - jaw : 1;

    values[vowel] = CAN_SHOW (presets, vowel) ? fade * get_mean (values, vowel) : 0;
    total += values[vowel];
  }
  values[PRESET (AA)] = fmax (1 - total, 0);
  for (int vowel = PRESET (AA); vowel <= PRESET (OH); vowel++)
    values[vowel] *= opening / fmax (total, 1);
}

static double
derive_emotion (const double *values, int emotion)
{
  double strength = (get_mean (values, emotion) - EMOTION_THRESHOLD) / (1 - EMOTION_THRESHOLD);

  return emotion == PRESET (SURPRISED) ? strength
                                       : strength * (1 - clamp_weight (values[JAW_OPEN]));
}

/* Some senders, Plug among them, make emotions from the ARKit weights that they send too. This
 * leaves what the performer chose beyond that, so that a smile does not show twice. */
static void
keep_chosen_emotions (const PlugFaceReader *reader, double *values)
{
  for (int i = PRESET (HAPPY); i < PRESET (NEUTRAL); i++) {
    double made = can_derive (reader, i, G_MAXUINT) ? derive_emotion (values, i) : 0;

    if (made > 0)
      values[i] = clamp_weight (
          (values[i] - made - EMOTION_SLACK) / fmax (1 - made - EMOTION_SLACK, EMOTION_SLACK));
  }
}

/* Replaces the stream's own presets, apart from emotions: the performer chose those. */
static void
derive_presets (const PlugFaceReader *reader, guint presets, double *values)
{
  double chosen = 0;

  for (int i = PRESET (HAPPY); i < PRESET (NEUTRAL); i++)
    chosen = fmax (chosen, clamp_weight (values[i]));
  for (int i = PRESET (HAPPY); i < PRESET (NEUTRAL); i++) {
    if (can_derive (reader, i, presets))
      values[i] = fmax (values[i], derive_emotion (values, i) * (1 - chosen));
  }
  if (has (reader, JAW_OPEN))
    derive_vowels (presets, values);
  if (has (reader, EYE (EYE_BLINK, 0)) || has (reader, EYE (EYE_BLINK, 1))) {
    for (int i = PRESET (BLINK); i <= PRESET (BLINK_RIGHT); i++)
      values[i] = can_derive (reader, i, presets) ? get_mean (values, i) : 0;
  }
}

/* Moves a blink that the character cannot show to the presets that it can. */
static void
fold_blinks (guint presets, double *values)
{
  for (int i = PRESET (BLINK_LEFT); i <= PRESET (BLINK_RIGHT); i++) {
    if (!CAN_SHOW (presets, PRESET (BLINK)))
      values[i] += values[PRESET (BLINK)];
    else if (!CAN_SHOW (presets, i))
      values[PRESET (BLINK)] += values[i] / 2;
  }
}

/* Fills in the weights that the stream lacks, or all if it is not @is_tracked. Emotions always
 * show. */
static void
derive_weights (const PlugFaceReader *reader, gboolean is_tracked, double *values)
{
  for (const Likeness *row = likenesses; row < LIKENESSES_END; row++) {
    for (int i = 0; i < (row->shapes[0] == row->shapes[1] ? 1 : 2); i++) {
      int shape = row->shapes[i];

      if (values[row->preset] <= 0 || plug_face_channel_is_look (shape) ||
          CAN_SHOW (reader->shown_emotions, row->preset))
        continue;
      if (is_tracked && plug_preset_is_emotion (row->preset - PLUG_FACE_N_VALUES))
        values[shape] = fmax (values[shape], clamp_weight (row->gain * values[row->preset]));
      else if (!is_tracked || !(has (reader, shape) || can_derive (reader, row->preset, 0)))
        values[shape] = clamp_weight (values[shape] + row->gain * values[row->preset]);
    }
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

  for (int i = PRESET (LOOK_UP); has_presets && i <= PRESET (LOOK_RIGHT); i++)
    values[find_likeness (i)->shapes[0]] = values[find_likeness (i)->shapes[1]] = values[i];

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
  for (int i = PRESET (LOOK_UP); i <= PRESET (LOOK_RIGHT); i++)
    values[i] = get_mean (values, i);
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
  PlugFaceState as_presets = *state;

  if (is_tracked && presets != 0)
    derive_presets (reader, presets, as_presets.channels);
  fold_blinks (presets, as_presets.channels);
  if (is_tracked && !reader->is_on_character)
    keep_chosen_emotions (reader, values);
  derive_weights (reader, is_tracked, values);
  for (int i = PRESET (HAPPY); i < PLUG_FACE_LOOK_AT_CHANNEL; i++) {
    if (!CAN_SHOW (reader->shown_emotions, i))
      values[i] = as_presets.channels[i];
  }
  read_gaze (reader, frame, state);
  state->head = read_head (reader, frame, values + HEAD_ANGLES);
}

static gboolean
mark (const PlugFaceReader *reader, int channel, gboolean *used)
{
  if (has (reader, channel))
    used[reader->properties[channel]] = TRUE;
  return has (reader, channel);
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
  if (plug_face_channel_is_look (channel))
    return plug_face_reader_trace_gaze (reader, used);

  gboolean has_any = mark (reader, channel, used);

  for (const Likeness *row = likenesses; row < LIKENESSES_END; row++) {
    if (row->shapes[0] == channel || row->shapes[1] == channel)
      has_any |= mark (reader, row->preset, used);
  }
  if (channel < PLUG_FACE_N_VALUES)
    return has_any;

  for (int i = PRESET (BLINK_LEFT); i <= PRESET (BLINK_RIGHT); i++) {
    if (channel == i && !CAN_SHOW (presets, PRESET (BLINK)))
      has_any |= mark (reader, PRESET (BLINK), used);
    if (channel == PRESET (BLINK) && !CAN_SHOW (presets, i))
      has_any |= mark (reader, i, used);
  }
  if (!reader->is_arkit || !can_derive (reader, channel, presets))
    return has_any;

  mark (reader, find_likeness (channel)->shapes[0], used);
  mark (reader, find_likeness (channel)->shapes[1], used);
  if (is_vowel (channel)) {
    mark (reader, JAW_OPEN, used);
    mark (reader, MOUTH_CLOSE, used);
  }
  return TRUE;
}
