#include "retarget/face-likeness.h"

#define CAN_SHOW(presets, channel) (((presets) >> ((channel) -PLUG_FACE_N_VALUES) & 1) != 0)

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

void
plug_face_complete (
    const PlugFaceReader *reader, guint presets, gboolean is_tracked, PlugFaceState *state)
{
  double *values = state->channels;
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
}

void
plug_face_derive_look_weights (double *values)
{
  for (int i = PRESET (LOOK_UP); i <= PRESET (LOOK_RIGHT); i++)
    values[find_likeness (i)->shapes[0]] = values[find_likeness (i)->shapes[1]] = values[i];
}

void
plug_face_derive_look_presets (double *values)
{
  for (int i = PRESET (LOOK_UP); i <= PRESET (LOOK_RIGHT); i++)
    values[i] = get_mean (values, i);
}

gboolean
plug_face_trace_complete (const PlugFaceReader *reader, int channel, guint presets, gboolean *used)
{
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
