#include "formats/bvh/euler-dsp.h"

#include "base/lanes-sincos.h"
#include "formats/bvh/euler.h"

#define DEGREES (180 / G_PI)

/* At gimbal lock (a pole) the middle angle is 90 degrees and the outer two turn about one line, so
 * only their sum or their difference is determined. Within about this many radians of a pole, the
 * other of those is lost in float rounding. */
#define AT_POLE 1e-7

/* Most files give angles to four decimals or fewer. */
#define ROUND_PARTS 1e4
#define ROUNDING_NOISE 2e-5

typedef struct {
  Doubles first, middle, last;
} Angles;

typedef struct {
  Doubles i, j, k, w;
} Quats;

PLUG_ALWAYS_INLINE Angles
angles_load (double rows[3][PLUG_MAX_LANES], guint lane)
{
  return (Angles){ doubles_load (&rows[0][lane]), doubles_load (&rows[1][lane]),
    doubles_load (&rows[2][lane]) };
}

PLUG_ALWAYS_INLINE void
angles_store (double rows[3][PLUG_MAX_LANES], guint lane, Angles angles)
{
  doubles_store (&rows[0][lane], angles.first);
  doubles_store (&rows[1][lane], angles.middle);
  doubles_store (&rows[2][lane], angles.last);
}

PLUG_ALWAYS_INLINE Angles
angles_select (DoublesMask mask, Angles yes, Angles no)
{
  return (Angles){ doubles_select (mask, yes.first, no.first),
    doubles_select (mask, yes.middle, no.middle), doubles_select (mask, yes.last, no.last) };
}

PLUG_ALWAYS_INLINE Quats
quats_load (float rows[4][PLUG_MAX_LANES], guint lane)
{
  return (Quats){ doubles_load_floats (&rows[0][lane]), doubles_load_floats (&rows[1][lane]),
    doubles_load_floats (&rows[2][lane]), doubles_load_floats (&rows[3][lane]) };
}

PLUG_ALWAYS_INLINE void
quats_store (float rows[4][PLUG_MAX_LANES], guint lane, Quats q)
{
  doubles_store_floats (&rows[0][lane], q.i);
  doubles_store_floats (&rows[1][lane], q.j);
  doubles_store_floats (&rows[2][lane], q.k);
  doubles_store_floats (&rows[3][lane], q.w);
}

/* The sines and cosines of half of some joints' angles. */
typedef struct {
  Doubles sines[3];
  Doubles cosines[3];
} HalfAngles;

PLUG_ALWAYS_INLINE void
halve (double degrees[3][PLUG_MAX_LANES], guint lane, HalfAngles *halves)
{
  for (guint n = 0; n < 3; n++)
    doubles_sincos (
        doubles_load (&degrees[n][lane]) / (2 * DEGREES), &halves->sines[n], &halves->cosines[n]);
}

PLUG_ALWAYS_INLINE Quats
compose (const HalfAngles *halves, Doubles handedness)
{
  Quats q = { .w = doubles_all (1) };

  /* Each round turns about the axis i, and renames the axes so that the next is i. A turn of 0
   * keeps even the signs of zeros. */
  for (guint n = 0; n < 3; n++) {
    Doubles sine = halves->sines[n];
    Doubles cosine = halves->cosines[n];
    DoublesMask is_still = sine == 0;

    q = (Quats){
      .k = doubles_select (is_still, q.i, q.i * cosine + q.w * sine),
      .w = doubles_select (is_still, q.w, q.w * cosine - q.i * sine),
      .i = doubles_select (is_still, q.j, q.j * cosine + q.k * (sine * handedness)),
      .j = doubles_select (is_still, q.k, q.k * cosine - q.j * (sine * handedness)),
    };
  }
  return q;
}

static void
to_rotations (PlugEulerBlock *blocks, guint n_joints)
{
  for (guint first = 0; first < n_joints; first += PLUG_MAX_LANES) {
    PlugEulerBlock *block = &blocks[first / PLUG_MAX_LANES];
    HalfAngles halves[PLUG_MAX_LANES / N_DOUBLES];

    for (guint lane = 0; lane < PLUG_MAX_LANES; lane += N_DOUBLES)
      halve (block->degrees, lane, &halves[lane / N_DOUBLES]);
    for (guint lane = 0; lane < PLUG_MAX_LANES; lane += N_DOUBLES)
      quats_store (block->rotation, lane,
          compose (&halves[lane / N_DOUBLES], doubles_load (&block->handedness[lane])));
  }
}

PLUG_ALWAYS_INLINE Doubles
nearest_turn (Doubles degrees, Doubles reference)
{
  return degrees + 360 * doubles_round ((reference - degrees) / 360);
}

/* Moves @angles by whole turns to be nearest to @reference. */
PLUG_ALWAYS_INLINE Angles
approach (Angles angles, Angles reference)
{
  return (Angles){ nearest_turn (angles.first, reference.first),
    nearest_turn (angles.middle, reference.middle), nearest_turn (angles.last, reference.last) };
}

PLUG_ALWAYS_INLINE Doubles
square (Doubles a)
{
  return a * a;
}

PLUG_ALWAYS_INLINE Doubles
squared_distance (Angles a, Angles b)
{
  return square (a.first - b.first) + square (a.middle - b.middle) + square (a.last - b.last);
}

/* Of all the angles with the same rotation as @angles, those nearest to @reference. */
PLUG_ALWAYS_INLINE Angles
choose_branch (Angles angles, Angles reference)
{
  /* Nearly always so. Any others are half a turn or more away from these. */
  DoublesMask is_close = squared_distance (angles, reference) < PLUG_EULER_CLOSE * PLUG_EULER_CLOSE;

  if (doubles_mask_bits (is_close) == (1U << N_DOUBLES) - 1)
    return angles;

  Angles one = approach (angles, reference);
  Angles other =
      approach ((Angles){ angles.first + 180, 180 - angles.middle, angles.last + 180 }, reference);

  return angles_select (is_close, angles,
      angles_select (
          squared_distance (one, reference) <= squared_distance (other, reference), one, other));
}

/* The comparison fails only for NaN. */
PLUG_ALWAYS_INLINE DoublesMask
is_set (Angles anchor)
{
  return doubles_abs (anchor.first) >= 0;
}

/* From 0 at a pole to 1 where a circle's @radius is well clear of the noise. */
PLUG_ALWAYS_INLINE Doubles
trust (Doubles radius, double noise, DoublesMask has_started)
{
  Doubles clearance = radius / (2 * noise + AT_POLE);

  return doubles_select (
      has_started, doubles_min (square (clearance), doubles_all (1)), doubles_all (1));
}

/* A quaternion of zeros counts as no rotation. */
PLUG_ALWAYS_INLINE Quats
load_rotation (PlugEulerBlock *block, guint lane)
{
  Quats q = quats_load (block->rotation, lane);

  q.w = doubles_select ((q.i == 0) & (q.j == 0) & (q.k == 0) & (q.w == 0), doubles_all (1), q.w);
  return q;
}

/* Sums and differences of the components are points on two circles, whose angles are half the sum
 * and half the difference of the outer angles, and whose radii give the middle one. Unlike the
 * usual arcsine this stays accurate at the poles. The two halves are left in place of the outer
 * angles. */
PLUG_ALWAYS_INLINE void
measure_circles (PlugEulerBlock *block, guint lane)
{
  Quats q = load_rotation (block, lane);
  Doubles k = q.k * doubles_load (&block->handedness[lane]);
  Doubles plus = doubles_sqrt (square (q.w + q.j) + square (q.i + k));
  Doubles minus = doubles_sqrt (square (q.w - q.j) + square (q.i - k));

  doubles_store (&block->radii[0][lane], plus);
  doubles_store (&block->radii[1][lane], minus);
  doubles_store (&block->degrees[0][lane], doubles_atan2 (q.i + k, q.w + q.j) * DEGREES);
  doubles_store (&block->degrees[2][lane], doubles_atan2 (q.i - k, q.w - q.j) * DEGREES);
}

PLUG_ALWAYS_INLINE void
find_middle_angle (PlugEulerBlock *block, guint lane)
{
  Doubles radians = 2 *
      doubles_atan2 (doubles_load (&block->radii[0][lane]), doubles_load (&block->radii[1][lane]));

  doubles_store (&block->degrees[1][lane], radians * DEGREES - 90);
}

/* Picks the turns and the branch that are nearest to the anchor or @reference, and moves that on.
 * Until the end, the last angle is negated for odd orders. */
PLUG_ALWAYS_INLINE Angles
solve_three (PlugEulerBlock *block, guint lane, double noise, Angles *reference)
{
  Doubles handedness = doubles_load (&block->handedness[lane]);
  DoublesMask has_started = doubles_load (&block->n_frames[lane]) > 0;
  Angles circles = angles_load (block->degrees, lane);
  Doubles plus = doubles_load (&block->radii[0][lane]);
  Doubles minus = doubles_load (&block->radii[1][lane]);
  Doubles sum_trust = trust (plus, noise, has_started);
  Doubles difference_trust = trust (minus, noise, has_started);
  Angles anchor = angles_load (block->anchor, lane);

  anchor.last *= handedness;

  DoublesMask is_clear = doubles_min (sum_trust, difference_trust) == 1;
  Angles near = angles_select (is_set (anchor) & is_clear, anchor, *reference);
  Doubles sum = doubles_select (plus > AT_POLE, circles.first, (near.first + near.last) / 2);
  Doubles difference = doubles_select (minus > AT_POLE, circles.last, (near.first - near.last) / 2);
  Angles found =
      choose_branch ((Angles){ sum + difference, circles.middle, sum - difference }, near);

  /* Near a pole the outer angles are mostly noise. The reference follows them only as far as they
   * are trusted, so that noise does not choose the branch on which the joint leaves the pole. */
  Doubles first_step = found.first - near.first;
  Doubles last_step = found.last - near.last;
  Doubles sum_step = (first_step + last_step) / 2 * sum_trust;
  Doubles difference_step = (first_step - last_step) / 2 * difference_trust;

  *reference = (Angles){ near.first + (sum_step + difference_step), found.middle,
    near.last + (sum_step - difference_step) };
  found.last *= handedness;
  return found;
}

/* One or two axes have no pole, and only one branch. */
PLUG_ALWAYS_INLINE Angles
solve_hinge (PlugEulerBlock *block, guint lane, Angles reference)
{
  Quats q = load_rotation (block, lane);
  Doubles zero = doubles_all (0);
  DoublesMask has_two = doubles_load (&block->n_axes[lane]) == 2;
  Doubles j = doubles_select (has_two, q.j, zero);
  Doubles k = doubles_select (has_two, q.k * doubles_load (&block->handedness[lane]), zero);
  Doubles sum = doubles_atan2 (q.i + j, q.w - k) * DEGREES;
  Doubles difference = doubles_atan2 (q.i - j, q.w + k) * DEGREES;
  Angles anchor = angles_load (block->anchor, lane);
  Angles near = angles_select (is_set (anchor), anchor, reference);

  return (Angles){ nearest_turn (sum + difference, near.first),
    doubles_select (has_two, nearest_turn (sum - difference, near.middle), zero), zero };
}

PLUG_ALWAYS_INLINE void
solve (PlugEulerBlock *block, guint lane, double noise)
{
  DoublesMask is_finite = doubles_load (&block->radii[0][lane]) < INFINITY;
  DoublesMask is_hinge = doubles_load (&block->n_axes[lane]) < 3;
  Angles before = angles_load (block->reference, lane);
  Angles reference = before;
  Doubles nan = doubles_all (NAN);
  Angles found = solve_three (block, lane, noise, &reference);

  if (doubles_mask_bits (is_hinge) != 0) {
    found = angles_select (is_hinge, solve_hinge (block, lane, before), found);
    reference = angles_select (is_hinge, found, reference);
  }
  angles_store (block->degrees, lane, angles_select (is_finite, found, (Angles){ nan, nan, nan }));
  angles_store (block->reference, lane, angles_select (is_finite, reference, before));
  doubles_store (&block->n_frames[lane],
      doubles_load (&block->n_frames[lane]) +
          doubles_select (is_finite, doubles_all (1), doubles_all (0)));
}

PLUG_ALWAYS_INLINE Doubles
round_angle (Doubles degrees)
{
  return doubles_round (degrees * ROUND_PARTS) / ROUND_PARTS;
}

PLUG_ALWAYS_INLINE DoublesMask
is_near (Doubles a, Doubles b, double limit)
{
  return doubles_abs (a - b) <= limit;
}

/* Whether @a is @b times @sign, but for the rounding of what should be 0. */
PLUG_ALWAYS_INLINE DoublesMask
are_same (Quats a, Quats b, double sign)
{
  return is_near (a.i, sign * b.i, 1e-12) & is_near (a.j, sign * b.j, 1e-12) &
      is_near (a.k, sign * b.k, 1e-12) & is_near (a.w, sign * b.w, 1e-12);
}

/* Gives 90 in place of 89.999998 if that is the very same rotation in floats. */
PLUG_ALWAYS_INLINE void
prefer_round_angles (PlugEulerBlock *block, guint lane)
{
  Angles found = angles_load (block->degrees, lane);
  Angles rounded = { round_angle (found.first), round_angle (found.middle),
    round_angle (found.last) };
  DoublesMask is_close = is_near (rounded.first, found.first, ROUNDING_NOISE) &
      is_near (rounded.middle, found.middle, ROUNDING_NOISE) &
      is_near (rounded.last, found.last, ROUNDING_NOISE);
  DoublesMask would_change = (rounded.first != found.first) | (rounded.middle != found.middle) |
      (rounded.last != found.last);
  double degrees[3][PLUG_MAX_LANES];
  HalfAngles halves;
  float floats[4][PLUG_MAX_LANES];

  if (doubles_mask_bits (is_close & would_change) == 0)
    return;
  angles_store (degrees, 0, rounded);
  halve (degrees, 0, &halves);
  quats_store (floats, 0, compose (&halves, doubles_load (&block->handedness[lane])));

  Quats again = quats_load (floats, 0);
  Quats q = quats_load (block->rotation, lane);

  angles_store (block->degrees, lane,
      angles_select (is_close & would_change & (are_same (again, q, 1) | are_same (again, q, -1)),
          rounded, found));
}

static void
to_angles (PlugEulerBlock *blocks, guint n_joints, double noise)
{
  /* In short loops the processor can overlap the long chains of one round with the next. */
  for (guint joint = 0; joint < n_joints; joint += N_DOUBLES)
    measure_circles (&blocks[joint / PLUG_MAX_LANES], joint % PLUG_MAX_LANES);
  for (guint joint = 0; joint < n_joints; joint += N_DOUBLES)
    find_middle_angle (&blocks[joint / PLUG_MAX_LANES], joint % PLUG_MAX_LANES);
  for (guint joint = 0; joint < n_joints; joint += N_DOUBLES)
    solve (&blocks[joint / PLUG_MAX_LANES], joint % PLUG_MAX_LANES, noise);
  for (guint joint = 0; joint < n_joints; joint += N_DOUBLES)
    prefer_round_angles (&blocks[joint / PLUG_MAX_LANES], joint % PLUG_MAX_LANES);
}

const PlugEulerDsp PLUG_DSP (plug_euler_dsp) = { to_rotations, to_angles };
