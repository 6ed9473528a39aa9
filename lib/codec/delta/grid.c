/* Rotations are projected stereographically: a turn by A about the unit axis U lies at U tan (A/4).
 * That keeps steps equal in all directions, and the way back needs no trigonometry. */
#include "codec/delta/grid.h"

#include "base/wire.h"

#define LEVELS_PER_OCTAVE 8

/* A rotation may run on past a half turn, where w is 0, until w falls to this. */
#define LOWEST_W (-0.25)

static PlugQuat
turn_z_along (PlugVec bone)
{
  double length = plug_vec_length (bone);

  return plug_quat_normalize (
      (PlugQuat){ -bone.y, bone.x, 0, bone.z < 0 ? bone.z - length : bone.z + length });
}

/* A node's bone leads to the first of its children that is not at its origin. */
void
plug_delta_grid_init (PlugDeltaGrid *grid, PlugHeader *header)
{
  grid->header = plug_header_ref (header);
  grid->bones = g_new (PlugQuat, header->n_nodes + 1);
  for (guint i = 0; i < header->n_nodes; i++)
    grid->bones[i] = PLUG_QUAT_IDENTITY;
  for (guint i = header->n_nodes; i-- > 0;) {
    const PlugNode *child = &header->nodes[i];
    PlugVec bone = plug_vec_load (child->rest.translation);

    if (child->parent != PLUG_NONE && plug_vec_length (bone) > 0)
      grid->bones[child->parent] = turn_z_along (bone);
  }
}

void
plug_delta_grid_clear (PlugDeltaGrid *grid)
{
  plug_header_unref (grid->header);
  g_free (grid->bones);
}

double
plug_level_to_step (guint level)
{
  int octave = (int) (level / LEVELS_PER_OCTAVE) - PLUG_LEVEL_UNIT / LEVELS_PER_OCTAVE;

  return ldexp (1 + (double) (level % LEVELS_PER_OCTAVE) / LEVELS_PER_OCTAVE, octave);
}

guint
plug_level_from_step (double step)
{
  int exponent;

  if (!(step > 0))
    return PLUG_LEVEL_EXACT;
  if (isinf (step))
    return PLUG_LEVEL_MAX;

  int within = (int) ((frexp (step, &exponent) * 2 - 1) * LEVELS_PER_OCTAVE);
  int level = PLUG_LEVEL_UNIT + (exponent - 1) * LEVELS_PER_OCTAVE + within;

  return (guint) CLAMP (level, PLUG_LEVEL_EXACT, PLUG_LEVEL_MAX);
}

guint
plug_grid_count_axes (const PlugProperty *property, guint level)
{
  if (property->kind != PLUG_KIND_ROTATION || level == PLUG_LEVEL_EXACT)
    return plug_kind_width (property->kind);
  return property->axes[0] == '\0' ? 3 : property->axes[1] == '\0' ? 1 : 2;
}

static PlugQuat
unproject (PlugVec place)
{
  double squared = plug_vec_dot (place, place);
  PlugQuat unscaled = { 2 * place.x, 2 * place.y, 2 * place.z, 1 - squared };

  return plug_quat_scale (unscaled, 1 / (1 + squared));
}

static PlugQuat
unproject_about (char axis, double place)
{
  return unproject (
      (PlugVec){ axis == 'x' ? place : 0, axis == 'y' ? place : 0, axis == 'z' ? place : 0 });
}

static PlugQuat
swing_and_twist (PlugQuat bone, const double *place, guint twist)
{
  PlugQuat q = plug_quat_multiply (bone, unproject ((PlugVec){ place[0], place[1], 0 }));

  q = plug_quat_multiply (q, unproject_about ('z', place[2] * (1 << twist)));
  return plug_quat_multiply (q, plug_quat_conjugate (bone));
}

static PlugQuat
rotation_at (
    const PlugDeltaGrid *grid, const PlugProperty *property, guint twist, const double *place)
{
  if (property->axes[0] != '\0')
    return plug_quat_multiply (unproject_about (property->axes[0], place[0]),
        unproject_about (property->axes[1], place[1]));

  PlugQuat rest = plug_quat_normalize (plug_quat_load (grid->header->defaults + property->offset));

  return plug_quat_multiply (rest,
      twist != 0 ? swing_and_twist (grid->bones[property->node], place, twist)
                 : unproject ((PlugVec){ place[0], place[1], place[2] }));
}

void
plug_grid_to_values (const PlugDeltaGrid *grid, const PlugProperty *property,
    const PlugGridPoint *point, float *values)
{
  const float *rest = grid->header->defaults + property->offset;

  if (point->level == PLUG_LEVEL_EXACT) {
    for (guint i = 0; i < plug_kind_width (property->kind); i++)
      values[i] = plug_float_from_bits (plug_float_to_bits (rest[i]) + (guint32) point->counts[i]);
    return;
  }

  double step = plug_level_to_step (point->level);
  double place[3] = { point->counts[0] * step, point->counts[1] * step, point->counts[2] * step };

  if (property->kind == PLUG_KIND_ROTATION)
    plug_quat_store (rotation_at (grid, property, point->twist, place), values);
  else if (plug_kind_is_motion (property->kind))
    plug_vec_store (
        (PlugVec){ rest[0] + place[0], rest[1] + place[1], rest[2] + place[2] }, values);
  else
    values[0] = (float) place[0];
}

PlugGridPoint
plug_grid_exact (const PlugHeader *header, const PlugProperty *property, const float *values)
{
  const float *rest = header->defaults + property->offset;
  PlugGridPoint point = { .level = PLUG_LEVEL_EXACT };

  for (guint i = 0; i < plug_kind_width (property->kind); i++)
    point.counts[i] = (gint32) (plug_float_to_bits (values[i]) - plug_float_to_bits (rest[i]));
  return point;
}

static void
locate_free_rotation (PlugQuat q, const PlugGridPoint *near, double *place)
{
  double agreement = q.x * near->counts[0] + q.y * near->counts[1] + q.z * near->counts[2];
  gboolean either_will_do = near->level != PLUG_LEVEL_EXACT && fabs (q.w) < -LOWEST_W;

  if (either_will_do ? agreement < 0 : q.w < 0)
    q = plug_quat_scale (q, -1);
  place[0] = q.x / (1 + q.w);
  place[1] = q.y / (1 + q.w);
  place[2] = q.z / (1 + q.w);
}

static void
locate_swing_and_twist (PlugQuat q, PlugQuat bone, double *place)
{
  q = plug_quat_multiply (plug_quat_multiply (plug_quat_conjugate (bone), q), bone);
  if (q.w < 0)
    q = plug_quat_scale (q, -1);

  PlugQuat twist = plug_quat_normalize ((PlugQuat){ 0, 0, q.z, q.w });
  PlugQuat swing = plug_quat_multiply (q, plug_quat_conjugate (twist));

  place[0] = swing.x / (1 + swing.w);
  place[1] = swing.y / (1 + swing.w);
  place[2] = twist.z / (1 + twist.w);
}

static void
locate_hinged_rotation (PlugQuat q, const char *axes, double *place)
{
  plug_quat_to_hinge_angles (q, axes, place);
  for (guint i = 0; i < 2; i++)
    place[i] = tan (remainder (place[i], 2 * G_PI) / 4);
}

void
plug_grid_locate (const PlugDeltaGrid *grid, const PlugProperty *property, const float *values,
    const PlugGridPoint *origin, const PlugGridPoint *near, double *place)
{
  const float *rest = grid->header->defaults + property->offset;
  double step = plug_level_to_step (origin->level);

  place[0] = place[1] = place[2] = 0;
  if (property->kind == PLUG_KIND_ROTATION) {
    PlugQuat q = plug_quat_normalize (plug_quat_load (values));
    PlugQuat from_rest = plug_quat_conjugate (plug_quat_normalize (plug_quat_load (rest)));

    if (property->axes[0] != '\0')
      locate_hinged_rotation (q, property->axes, place);
    else if (origin->twist != 0)
      locate_swing_and_twist (
          plug_quat_multiply (from_rest, q), grid->bones[property->node], place);
    else
      locate_free_rotation (plug_quat_multiply (from_rest, q), near, place);
  } else if (plug_kind_is_motion (property->kind)) {
    for (guint i = 0; i < 3; i++)
      place[i] = (double) values[i] - rest[i];
  } else {
    place[0] = values[0];
  }
  place[0] /= step;
  place[1] /= step;
  place[2] /= step * (1 << origin->twist);
}
