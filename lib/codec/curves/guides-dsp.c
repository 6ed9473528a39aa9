#include "codec/curves/guides-dsp.h"

#include "base/lanes.h"

typedef Floats Real;
#include "codec/curves/lane-space.h"

/* Near a swing of half a turn, the twist would change without limit. */
#define LEAST_DIVISOR 0.25F

/* In steps. A larger guide, or one that is not a number, counts as 0. */
#define LARGEST_GUIDE 0x1p16F
/* In 1024ths of a step. */
#define LARGEST_PULL 0x1p30F

PLUG_ALWAYS_INLINE Vec
load_vec (PlugRows rows, guint row, gssize frame)
{
  const float *at = plug_row (rows, row) + frame;

  return (
      Vec){ floats_load (at), floats_load (at + rows.length), floats_load (at + 2 * rows.length) };
}

PLUG_ALWAYS_INLINE void
store_vec (PlugRows rows, guint row, gssize frame, Vec v)
{
  float *at = plug_row (rows, row) + frame;

  floats_store (at, v.x);
  floats_store (at + rows.length, v.y);
  floats_store (at + 2 * rows.length, v.z);
}

PLUG_ALWAYS_INLINE Quat
load_rotation (PlugRows place, gssize frame)
{
  Vec v = load_vec (place, PLUG_PLACE_ROTATION, frame);

  return (Quat){ v.x, v.y, v.z, floats_load (plug_row (place, PLUG_PLACE_ROTATION + 3) + frame) };
}

PLUG_ALWAYS_INLINE void
place_frames (PlugRows to, PlugRows from, PlugKind kind, PlugPartValues part, gssize frame)
{
  Vec origin = load_vec (from, PLUG_PLACE_ORIGIN, frame);
  Quat rotation = load_rotation (from, frame);
  Floats size = floats_load (plug_row (from, PLUG_PLACE_SIZE) + frame);
  Floats v[4];

  if (kind == PLUG_KIND_ROTATION) {
    floats_gather_four (part.values, part.stride, v);
    rotation = quat_multiply (rotation, (Quat){ v[0], v[1], v[2], v[3] });
  } else if (kind == PLUG_KIND_TRANSLATION) {
    for (guint i = 0; i < 3; i++)
      v[i] = floats_gather (part.values + i, part.stride);
    origin = vec_add (origin, vec_scale (quat_rotate (rotation, (Vec){ v[0], v[1], v[2] }), size));
  } else {
    size *= floats_gather (part.values, part.stride);
  }
  if (kind == PLUG_KIND_TRANSLATION)
    store_vec (to, PLUG_PLACE_ORIGIN, frame, origin);
  if (kind != PLUG_KIND_SCALE) {
    store_vec (to, PLUG_PLACE_ROTATION, frame, (Vec){ rotation.x, rotation.y, rotation.z });
    floats_store (plug_row (to, PLUG_PLACE_ROTATION + 3) + frame, rotation.w);
  }
  if (kind != PLUG_KIND_ROTATION)
    floats_store (plug_row (to, PLUG_PLACE_SIZE) + frame, size);
}

PLUG_ALWAYS_INLINE void
place_kind (PlugRows to, PlugRows from, PlugKind kind, PlugPartValues part, gsize n_frames)
{
  gsize width = kind == PLUG_KIND_ROTATION ? 4 : 3;
  float last[N_FLOATS][4] = { 0 };
  gsize frame = 0;

  for (; frame + N_FLOATS <= n_frames; frame += N_FLOATS)
    place_frames (to, from, kind,
        (PlugPartValues){ part.values + frame * part.stride, part.stride }, (gssize) frame);
  if (frame == n_frames)
    return;
  for (gsize i = frame; i < n_frames; i++)
    memcpy (last[i - frame], part.values + i * part.stride, width * sizeof (float));
  place_frames (to, from, kind, (PlugPartValues){ last[0], 4 }, (gssize) frame);
}

static void
place (PlugRows to, PlugRows from, PlugKind kind, PlugPartValues part, gsize n_frames)
{
  /* With constant arguments, each case gets a loop of its own. */
  if (kind == PLUG_KIND_ROTATION)
    place_kind (to, from, PLUG_KIND_ROTATION, part, n_frames);
  else if (kind == PLUG_KIND_TRANSLATION && part.stride == 0)
    place_kind (to, from, PLUG_KIND_TRANSLATION, (PlugPartValues){ part.values, 0 }, n_frames);
  else
    place_kind (to, from, kind, part, n_frames);
}

PLUG_ALWAYS_INLINE Floats
unless_beyond (Floats value, float limit)
{
  return floats_select (floats_abs (value) < limit, value, floats_all (0));
}

/* Stores the changes of the channels that make up a small @turn. These are the kinematic equations
 * of modified Rodrigues parameters, which @y and @z are, with the twist taken out. */
PLUG_ALWAYS_INLINE void
store_guide (PlugGuideState *state, guint guide, gsize at, Vec turn, Floats y, Floats z)
{
  Floats near = 1 - (y * y + z * z);
  Floats gain = 2 / floats_max (near, floats_all (LEAST_DIVISOR));
  Floats twist = turn.x + (z * turn.y - y * turn.z) * gain;
  Floats along = y * turn.y + z * turn.z;
  Floats round = turn.x + twist;
  const Floats changes[3] = { near * turn.y + 2 * (y * along - z * round),
    near * turn.z + 2 * (z * along + y * round), twist };

  for (guint i = 0; i < 3; i++)
    floats_store (state->guides[guide][i] + PLUG_MAX_LANES + at,
        unless_beyond (changes[i] * state->per_step[i], LARGEST_GUIDE));
}

static void
find_guides (PlugGuideState *state, gsize first)
{
  const PlugRows place = state->place;
  const Quat outer = { floats_all (state->outer[0]), floats_all (state->outer[1]),
    floats_all (state->outer[2]), floats_all (state->outer[3]) };
  Vec turns[PLUG_GUIDE_BLOCK / N_FLOATS];
  Vec shifts[PLUG_GUIDE_BLOCK / N_FLOATS];

  for (guint guide = 0; guide < PLUG_N_GUIDES; guide++) {
    for (guint i = 0; i < 3; i++)
      memcpy (state->guides[guide][i], state->guides[guide][i] + PLUG_GUIDE_BLOCK,
          PLUG_MAX_LANES * sizeof (float));
  }

  /* How the parent turns and the origin moves back to the frame before, in the grid's axes. */
  for (gsize at = 0; at < PLUG_GUIDE_BLOCK; at += N_FLOATS) {
    gssize frame = (gssize) (first + at);
    Quat undo = quat_conjugate (quat_multiply (load_rotation (place, frame), outer));
    Quat back = quat_multiply (undo, quat_multiply (load_rotation (place, frame - 1), outer));
    /* A quaternion and its negative are the same rotation. */
    Floats twice = floats_select (back.w < 0, floats_all (-2), floats_all (2));
    Vec shift = vec_subtract (
        load_vec (place, PLUG_PLACE_ORIGIN, frame - 1), load_vec (place, PLUG_PLACE_ORIGIN, frame));

    turns[at / N_FLOATS] = vec_scale ((Vec){ back.x, back.y, back.z }, twice);
    shifts[at / N_FLOATS] = vec_scale (quat_rotate (undo, shift), floats_all (state->per_lever));
  }
  for (gsize at = 0; at < PLUG_GUIDE_BLOCK; at += N_FLOATS) {
    Floats y = floats_load (state->swings[0] + at);
    Floats z = floats_load (state->swings[1] + at);
    Floats r = y * y + z * z;
    Floats gain = 4 / ((1 + r) * (1 + r));
    Vec bone = { 1 - 2 * r * gain, z * (1 - r) * gain, y * (r - 1) * gain };

    store_guide (state, 0, at, turns[at / N_FLOATS], y, z);
    store_guide (state, 1, at, vec_cross (bone, shifts[at / N_FLOATS]), y, z);
  }
  for (guint guide = 0; guide < PLUG_N_GUIDES && first == 0; guide++) {
    for (guint i = 0; i < 3; i++)
      state->guides[guide][i][PLUG_MAX_LANES] = 0;
  }
}

static void
add_pulls (const PlugGuideState *state, guint channel, guint delay, gint32 *pulls)
{
  for (gsize at = 0; at < PLUG_GUIDE_BLOCK; at += N_FLOATS) {
    Floats sums[PLUG_N_GUIDES];

    for (guint guide = 0; guide < PLUG_N_GUIDES; guide++) {
      const float *filter = state->filters[guide][channel];
      const float *now = state->guides[guide][channel] + PLUG_MAX_LANES + at - delay;

      sums[guide] = floats_load (now) * filter[0];
      for (guint lag = 1; lag < PLUG_GUIDE_TAPS; lag++)
        sums[guide] += floats_load (now - lag) * filter[lag];
    }

    Ints pull = LANES_CONVERT (Ints, unless_beyond (sums[0] + sums[1], LARGEST_PULL));

    ints_store (pulls + at, (Ints) ((Words) ints_load (pulls + at) + (Words) pull));
  }
}

const PlugGuidesDsp PLUG_DSP (plug_guides_dsp) = { place, find_guides, add_pulls };
