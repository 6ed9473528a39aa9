#include "formats/gltf/write/key-times.h"

#include "base/units.h"
#include "codec/curves.h"
#include "model/space.h"

#include <float.h>

/* A pose is held through a gap until this many seconds ahead of the next frame. Importers merge
 * keys that are much closer. */
#define JUMP_TIME 0.001

/* Where floats are closer than this many seconds, a frame's two samples have the same values, which
 * also suits a player that rounds its time. Further apart, equal samples would make the motion
 * stutter and cost two keys a frame, so they are moved along the motion. */
#define FINE_STEP 2e-6

typedef struct {
  const float *values; /* NULL at an end of the stream or of a gap */
  double seconds;
} Frame;

static gboolean
has_neighbour_within (const PlugClip *frames, guint index, double nanoseconds)
{
  const guint64 *time = &frames->times[index];

  return (index > 0 && (double) (time[0] - time[-1]) < nanoseconds) ||
      (index + 1 < frames->n_frames && (double) (time[1] - time[0]) < nanoseconds);
}

/* A frame that was a key in glTF has lost under a nanosecond, and goes back to the key's time. A
 * stream that has been retargeted no longer says so, but keys a float apart can only fit that way.
 */
static Frame
frame_at (const PlugClip *frames, guint index, gboolean is_keyframed)
{
  double seconds = (double) frames->times[index] / PLUG_SECOND;
  double key = (float) seconds;
  gboolean was_key = fabs (key - seconds) * PLUG_SECOND <= 1 &&
      (is_keyframed || has_neighbour_within (frames, index, 3 * FLT_EPSILON * key * PLUG_SECOND));

  return (Frame){ plug_clip_frame (frames, index), was_key ? key : seconds };
}

static float
float_at_or_before (double seconds)
{
  return (float) seconds <= seconds ? (float) seconds : nextafterf ((float) seconds, 0);
}

/* The neighbour of @frame towards which @property moves more slowly, or NULL if it turns back or
 * stops at @frame. So a jump, a peak or a rest is never overshot. */
static const Frame *
find_guide (
    const PlugProperty *property, const Frame *before, const Frame *frame, const Frame *after)
{
  double in_squared = 0;
  double out_squared = 0;
  double agreement = 0;

  for (guint i = property->offset; i < property->offset + plug_kind_width (property->kind); i++) {
    double in =
        ((double) frame->values[i] - before->values[i]) / (frame->seconds - before->seconds);
    double out = ((double) after->values[i] - frame->values[i]) / (after->seconds - frame->seconds);

    in_squared += in * in;
    out_squared += out * out;
    agreement += in * out;
  }
  if (!(agreement > 0 && isfinite (agreement)))
    return NULL;
  return in_squared < out_squared ? before : after;
}

/* Moves @values, a copy of @frame's, along the motion to @seconds. */
static void
follow_motion (const PlugHeader *header, const Frame *before, const Frame *frame,
    const Frame *after, double seconds, float *values)
{
  for (guint i = 0; i < header->n_properties; i++) {
    const PlugProperty *property = &header->properties[i];
    float *value = values + property->offset;
    /* Whole numbers must stay exact. */
    gboolean is_held = property->kind == PLUG_KIND_DISCRETE ||
        (property->kind == PLUG_KIND_SCALAR && *value == rintf (*value));
    const Frame *guide = is_held ? NULL : find_guide (property, before, frame, after);

    if (guide == NULL)
      continue;

    const float *toward = guide->values + property->offset;
    double fraction = (seconds - frame->seconds) / (guide->seconds - frame->seconds);

    if (property->kind == PLUG_KIND_ROTATION) {
      plug_quat_store (
          plug_quat_slerp (plug_quat_load (value), plug_quat_load (toward), fraction), value);
      continue;
    }
    for (guint j = 0; j < plug_kind_width (property->kind); j++)
      value[j] = (float) (value[j] + ((double) toward[j] - value[j]) * fraction);
  }
}

static float *
add_sample (PlugGltfSamples *samples, float seconds, const float *values)
{
  samples->seconds[samples->clip->n_frames] = seconds;
  plug_clip_add_frame (samples->clip, 0, 0, values);
  return plug_clip_frame (samples->clip, samples->clip->n_frames - 1);
}

static double
last_seconds (const PlugGltfSamples *samples)
{
  return samples->clip->n_frames > 0 ? samples->seconds[samples->clip->n_frames - 1] : -1;
}

/* Drops the samples from @seconds on, and counts their frame, at @time, as crowded out. */
static void
make_room (PlugGltfSamples *samples, float seconds, guint64 time)
{
  if (samples->n_crowded++ == 0)
    samples->first_crowded = time;
  while (last_seconds (samples) >= seconds)
    samples->clip->n_frames--;
}

static void
add_frame (PlugGltfSamples *samples, const PlugHeader *header, const Frame *before,
    const Frame *frame, const Frame *after, gboolean exact)
{
  float ends[2] = { float_at_or_before (frame->seconds) };

  ends[1] = ends[0] == frame->seconds ? ends[0] : nextafterf (ends[0], INFINITY);

  double step = (double) ends[1] - ends[0];
  gboolean follows = !exact && step > FINE_STEP && before->values != NULL &&
      after->values != NULL && frame->seconds - before->seconds > step &&
      after->seconds - frame->seconds > step;

  for (guint i = 0; i < (step > 0 ? 2 : 1); i++) {
    float *values = add_sample (samples, ends[i], frame->values);

    if (follows)
      follow_motion (header, before, frame, after, ends[i], values);
  }
}

static gboolean
follows_gap (const PlugClip *frames, guint *gap, guint index)
{
  while (*gap < frames->n_gaps && frames->gaps[*gap].next_frame < index)
    (*gap)++;
  return *gap < frames->n_gaps && frames->gaps[*gap].next_frame == index;
}

/* Holds the last sample until just before @seconds. */
static void
hold (PlugGltfSamples *samples, float seconds, const float *values)
{
  float until =
      float_at_or_before (seconds - MIN (JUMP_TIME, (seconds - last_seconds (samples)) / 4));

  if (until > last_seconds (samples) && until < seconds)
    add_sample (samples, until, values);
}

PlugGltfSamples
plug_gltf_sample (const PlugHeader *header, const PlugClip *frames, gboolean exact)
{
  guint most = 2 * frames->n_frames + frames->n_gaps + 1;
  PlugGltfSamples samples = { .clip = plug_clip_new (header->n_values),
    .seconds = g_new0 (double, most) };
  const Frame none = { 0 };
  gboolean is_keyframed = plug_header_get_metadata (header, PLUG_KEY_KEYFRAMED) != NULL;

  plug_clip_reserve (samples.clip, most);
  for (guint i = 0, gap = 0; i < frames->n_frames; i++) {
    Frame frame = frame_at (frames, i, is_keyframed);
    Frame before =
        i > 0 && !follows_gap (frames, &gap, i) ? frame_at (frames, i - 1, is_keyframed) : none;
    Frame after = i + 1 < frames->n_frames && !follows_gap (frames, &gap, i + 1)
        ? frame_at (frames, i + 1, is_keyframed)
        : none;
    float start = float_at_or_before (frame.seconds);

    if (last_seconds (&samples) >= start)
      make_room (&samples, start, frames->times[i - 1]);
    else if (i > 0 && before.values == NULL)
      hold (&samples, start, plug_clip_frame (frames, i - 1));
    add_frame (&samples, header, &before, &frame, &after, exact);
  }
  return samples;
}
