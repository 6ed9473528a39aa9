#include "codec/curves/geometry-dsp.h"

#include "base/lanes.h"
#include "model/difference.h"

typedef Doubles Real;
#include "codec/curves/lane-space.h"

#define ALL_LANES ((1u << N_DOUBLES) - 1)

typedef struct {
  Vec axis[3];
  Vec origin;
} Affine;

PLUG_ALWAYS_INLINE Vec
load_column (const PlugAffineBlock *blocks, gsize frame, guint column)
{
  const PlugAffineBlock *block = &blocks[frame / PLUG_BLOCK_FRAMES];
  gsize lane = frame % PLUG_BLOCK_FRAMES;

  return (Vec){ doubles_load (block->numbers[3 * column] + lane),
    doubles_load (block->numbers[3 * column + 1] + lane),
    doubles_load (block->numbers[3 * column + 2] + lane) };
}

PLUG_ALWAYS_INLINE void
store_column (PlugAffineBlock *blocks, gsize frame, guint column, Vec v)
{
  PlugAffineBlock *block = &blocks[frame / PLUG_BLOCK_FRAMES];
  gsize lane = frame % PLUG_BLOCK_FRAMES;

  doubles_store (block->numbers[3 * column] + lane, v.x);
  doubles_store (block->numbers[3 * column + 1] + lane, v.y);
  doubles_store (block->numbers[3 * column + 2] + lane, v.z);
}

PLUG_ALWAYS_INLINE Affine
load_affine (const PlugAffineBlock *blocks, gsize frame)
{
  return (Affine){ { load_column (blocks, frame, 0), load_column (blocks, frame, 1),
                       load_column (blocks, frame, 2) },
    load_column (blocks, frame, 3) };
}

PLUG_ALWAYS_INLINE Vec
load_vec (const float *values, gsize stride)
{
  return (Vec){ doubles_gather (values, stride), doubles_gather (values + 1, stride),
    doubles_gather (values + 2, stride) };
}

PLUG_ALWAYS_INLINE Quat
load_quat (const float *values, gsize stride)
{
  Doubles parts[4];

  doubles_gather_four (values, stride, parts);
  return (Quat){ parts[0], parts[1], parts[2], parts[3] };
}

PLUG_ALWAYS_INLINE Doubles
finite_or (Doubles value, double otherwise)
{
  return doubles_select (doubles_abs (value) < INFINITY, value, doubles_all (otherwise));
}

PLUG_ALWAYS_INLINE Vec
load_finite_vec (const float *values, gsize stride, double otherwise)
{
  Vec v = load_vec (values, stride);

  return (
      Vec){ finite_or (v.x, otherwise), finite_or (v.y, otherwise), finite_or (v.z, otherwise) };
}

PLUG_ALWAYS_INLINE Vec
turn (const Affine *affine, Vec v)
{
  return vec_add (vec_add (vec_scale (affine->axis[0], v.x), vec_scale (affine->axis[1], v.y)),
      vec_scale (affine->axis[2], v.z));
}

/* As plug_affine_from_quat(). */
PLUG_ALWAYS_INLINE Affine
affine_from_quat (Quat q)
{
  Doubles squared = quat_dot (q, q);
  DoublesMask is_valid = (squared > 0) & (squared < INFINITY);
  Doubles zero = doubles_all (0);

  if (G_UNLIKELY (doubles_mask_bits (is_valid) != ALL_LANES)) {
    q = (Quat){ doubles_select (is_valid, q.x, zero), doubles_select (is_valid, q.y, zero),
      doubles_select (is_valid, q.z, zero), doubles_select (is_valid, q.w, zero) };
    squared = doubles_select (is_valid, squared, doubles_all (1));
  }

  Vec v = vec_scale ((Vec){ q.x, q.y, q.z }, 2 / squared);

  return (Affine){
    { { 1 - q.y * v.y - q.z * v.z, q.x * v.y + q.w * v.z, q.x * v.z - q.w * v.y },
        { q.x * v.y - q.w * v.z, 1 - q.x * v.x - q.z * v.z, q.y * v.z + q.w * v.x },
        { q.x * v.z + q.w * v.y, q.y * v.z - q.w * v.x, 1 - q.x * v.x - q.y * v.y } },
    { zero, zero, zero },
  };
}

PLUG_ALWAYS_INLINE Affine
rotate (const Affine *affine, Quat q)
{
  Affine by = affine_from_quat (q);

  return (Affine){
    { turn (affine, by.axis[0]), turn (affine, by.axis[1]), turn (affine, by.axis[2]) },
    affine->origin,
  };
}

PLUG_ALWAYS_INLINE Affine
apply_value (Affine affine, PlugKind kind, const float *values, gsize stride)
{
  if (kind == PLUG_KIND_ROTATION)
    return rotate (&affine, load_quat (values, stride));

  Vec v = load_finite_vec (values, stride, kind == PLUG_KIND_SCALE ? 1 : 0);

  if (kind == PLUG_KIND_TRANSLATION) {
    affine.origin = vec_add (affine.origin, turn (&affine, v));
    return affine;
  }
  return (Affine){ { vec_scale (affine.axis[0], v.x), vec_scale (affine.axis[1], v.y),
                       vec_scale (affine.axis[2], v.z) },
    affine.origin };
}

/* The inverse of @affine without its translation, or zeros if it flattens space. */
PLUG_ALWAYS_INLINE Affine
invert (const Affine *affine)
{
  Vec a = vec_cross (affine->axis[1], affine->axis[2]);
  Vec b = vec_cross (affine->axis[2], affine->axis[0]);
  Vec c = vec_cross (affine->axis[0], affine->axis[1]);
  Doubles volume = vec_dot (a, affine->axis[0]);
  Doubles zero = doubles_all (0);
  Doubles factor = doubles_select (doubles_abs (volume) > 1e-200, 1 / volume, zero);

  return (Affine){
    { vec_scale ((Vec){ a.x, b.x, c.x }, factor), vec_scale ((Vec){ a.y, b.y, c.y }, factor),
        vec_scale ((Vec){ a.z, b.z, c.z }, factor) },
    { zero, zero, zero },
  };
}

PLUG_ALWAYS_INLINE Affine
subtract (const Affine *a, const Affine *b)
{
  return (Affine){ { vec_subtract (a->axis[0], b->axis[0]), vec_subtract (a->axis[1], b->axis[1]),
                       vec_subtract (a->axis[2], b->axis[2]) },
    vec_subtract (a->origin, b->origin) };
}

PLUG_ALWAYS_INLINE void
apply_kind (PlugAffineBlock *to, const PlugAffineBlock *from, PlugKind kind, const float *values,
    gsize stride, gsize n_frames)
{
  for (gsize frame = 0; frame < plug_pad_to_lanes (n_frames); frame += N_DOUBLES) {
    Affine affine = apply_value (load_affine (from, frame), kind, values + frame * stride, stride);

    for (guint i = 0; i < 3; i++)
      store_column (to, frame, i, affine.axis[i]);
    store_column (to, frame, 3, affine.origin);
  }
}

static void
apply (PlugAffineBlock *to, const PlugAffineBlock *from, PlugKind kind, const float *values,
    gsize stride, gsize n_frames)
{
  /* With constant arguments, each case gets a loop of its own. */
  if (kind == PLUG_KIND_ROTATION && stride == 4)
    apply_kind (to, from, PLUG_KIND_ROTATION, values, 4, n_frames);
  else if (kind == PLUG_KIND_TRANSLATION && stride == 0)
    apply_kind (to, from, PLUG_KIND_TRANSLATION, values, 0, n_frames);
  else if (kind == PLUG_KIND_TRANSLATION && stride == 3)
    apply_kind (to, from, PLUG_KIND_TRANSLATION, values, 3, n_frames);
  else
    apply_kind (to, from, kind, values, stride, n_frames);
}

static void
correct_translations (
    const PlugPartGeometry *part, const float *source, float *wanted, gsize n_frames)
{
  for (gsize frame = 0; frame < plug_pad_to_lanes (n_frames); frame += N_DOUBLES) {
    Affine reached = load_affine (part->reached, frame);
    Affine inverse = invert (&reached);
    Vec value = load_vec (source + 3 * frame, 3);
    Vec miss = vec_subtract (
        load_column (part->original, frame, 3), vec_add (reached.origin, turn (&reached, value)));

    value = vec_add (value, turn (&inverse, miss));
    doubles_scatter (wanted + 3 * frame, 3, value.x);
    doubles_scatter (wanted + 3 * frame + 1, 3, value.y);
    doubles_scatter (wanted + 3 * frame + 2, 3, value.z);
  }
}

static void
correct_rotations (const PlugPartGeometry *part, const PlugCorrector *corrector, double strength,
    const float *source, float *wanted, gsize first, gsize end)
{
  const Vec centre = VEC_ALL (plug_vec_scale (corrector->centre, strength));
  Affine half_inverse_inertia = { 0 };
  Vec moments[3];

  for (guint i = 0; i < 3; i++) {
    moments[i] = VEC_ALL (corrector->moments.axis[i]);
    half_inverse_inertia.axis[i] =
        VEC_ALL (plug_vec_scale (corrector->inverse_inertia.axis[i], 0.5));
  }
  for (gsize frame = first; frame < end; frame += N_DOUBLES, wanted += 4 * N_DOUBLES) {
    Quat value = load_quat (source + 4 * frame, 4);
    Affine parent = load_affine (part->reached, frame);
    Affine reached = rotate (&parent, value);
    Affine inverse = invert (&reached);
    Vec torque = vec_cross (centre,
        turn (&inverse, vec_subtract (load_column (part->original, frame, 3), reached.origin)));

    for (guint i = 0; i < 3; i++)
      torque = vec_add (
          torque, vec_cross (moments[i], turn (&inverse, load_column (part->original, frame, i))));

    Vec half_turn = turn (&half_inverse_inertia, torque);

    value = quat_multiply (value, (Quat){ half_turn.x, half_turn.y, half_turn.z, doubles_all (1) });
    value = quat_scale (value, 1 / doubles_sqrt (quat_dot (value, value)));
    doubles_scatter_four (wanted, 4, (const Doubles[]){ value.x, value.y, value.z, value.w });
  }
}

PLUG_ALWAYS_INLINE void
check_kind (const PlugPartGeometry *part, PlugKind kind, const float *decoded, guint8 *is_accepted,
    gsize first, gsize end)
{
  gsize width = kind == PLUG_KIND_ROTATION ? 4 : 3;

  for (gsize frame = first; frame < end; frame += N_DOUBLES) {
    Affine moved =
        apply_value (load_affine (part->reached, frame), kind, decoded + frame * width, width);
    Affine original = load_affine (part->original, frame);
    Affine change = subtract (&moved, &original);
    /* As in plug_pose_error(). */
    Doubles angle = doubles_sqrt (
        (vec_dot (change.axis[0], change.axis[0]) + vec_dot (change.axis[1], change.axis[1]) +
            vec_dot (change.axis[2], change.axis[2])) /
        2);
    guint accepted = ALL_LANES;

    for (guint i = 0; i < part->probes->n_probes; i++) {
      const PlugProbe *probe = &part->probes->probes[i];
      Vec error = vec_add (change.origin, turn (&change, VEC_ALL (probe->centre)));
      Doubles room = probe->limit - angle * probe->radius;

      accepted &= doubles_mask_bits ((room >= 0) & (vec_dot (error, error) <= room * room));
    }
    for (guint lane = 0; lane < N_DOUBLES; lane++)
      is_accepted[frame + lane] = accepted >> lane & 1;
  }
}

static void
check (
    const PlugPartGeometry *part, const float *decoded, guint8 *is_accepted, gsize first, gsize end)
{
  if (part->kind == PLUG_KIND_ROTATION)
    check_kind (part, PLUG_KIND_ROTATION, decoded, is_accepted, first, end);
  else if (part->kind == PLUG_KIND_TRANSLATION)
    check_kind (part, PLUG_KIND_TRANSLATION, decoded, is_accepted, first, end);
  else
    check_kind (part, PLUG_KIND_SCALE, decoded, is_accepted, first, end);
}

static void
find_misses (const PlugPartGeometry *part, const float *wanted, PlugQuat inner, PlugRows misses,
    gsize n_frames)
{
  gsize length = misses.length;
  PlugAffine to_inner = plug_affine_from_quat (plug_quat_conjugate (inner));
  const Affine axes = { .axis = { VEC_ALL (to_inner.axis[0]), VEC_ALL (to_inner.axis[1]),
                            VEC_ALL (to_inner.axis[2]) } };

  for (gsize frame = 0; frame < plug_pad_to_lanes (n_frames); frame += N_DOUBLES) {
    Affine parent = load_affine (part->reached, frame);
    Affine moved = rotate (&parent, load_quat (wanted + 4 * frame, 4));
    Affine original = load_affine (part->original, frame);
    Affine change = subtract (&moved, &original);
    Affine inverse = invert (&moved);
    Doubles squared_scale = doubles_all (0);
    float *row = misses.first + frame;

    for (guint i = 0; i < 3; i++) {
      inverse.axis[i] = turn (&axes, inverse.axis[i]);
      squared_scale = doubles_max (vec_dot (moved.axis[i], moved.axis[i]), squared_scale);
    }
    for (guint i = 0; i < 3; i++)
      change.axis[i] = turn (&inverse, change.axis[i]);
    change.origin = turn (&inverse, change.origin);
    for (guint i = 0; i < part->probes->n_probes; i++, row += 3 * length) {
      Vec miss = vec_add (change.origin, turn (&change, VEC_ALL (part->probes->probes[i].centre)));

      doubles_store_floats (row, miss.x);
      doubles_store_floats (row + length, miss.y);
      doubles_store_floats (row + 2 * length, miss.z);
    }
    doubles_store_floats (row, squared_scale);
  }
}

static gboolean
is_within (const PlugAffineBlock *original, const PlugAffineBlock *decoded, gboolean was_z_up,
    double tolerance, gsize n_frames)
{
  for (gsize frame = 0; frame < n_frames; frame += N_DOUBLES) {
    Vec at_origin =
        vec_subtract (load_column (decoded, frame, 3), load_column (original, frame, 3));
    Doubles worst = vec_dot (at_origin, at_origin);

    for (guint i = 0; i < 3; i++) {
      Vec axis = load_column (original, frame, i);
      Doubles scale = doubles_sqrt (vec_dot (axis, axis));
      Doubles lever =
          doubles_select ((scale > 0) & (scale < 1), PLUG_SHELL / scale, doubles_all (PLUG_SHELL));
      Vec turned = vec_scale (vec_subtract (load_column (decoded, frame, i), axis), lever);
      Vec at_point = vec_add (at_origin, turned);

      worst = doubles_max (vec_dot (at_point, at_point), worst);
      if (i == 2 && was_z_up) {
        at_point = vec_subtract (at_origin, turned);
        worst = doubles_max (vec_dot (at_point, at_point), worst);
      }
    }

    guint real_lanes = n_frames - frame < N_DOUBLES ? (1u << (n_frames - frame)) - 1 : ALL_LANES;

    if (~doubles_mask_bits (doubles_sqrt (worst) <= tolerance) & real_lanes)
      return FALSE;
  }
  return TRUE;
}

const PlugGeometryDsp PLUG_DSP (plug_geometry_dsp) = { apply, correct_translations,
  correct_rotations, check, find_misses, is_within };
