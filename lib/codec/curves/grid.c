#include "codec/curves/grid.h"

#include "codec/curves/rotation-dsp.h"

/* A step is stored as the top bits of a positive float32. */
#define STEP_SHIFT 14
#define STEP_BITS 17
/* Keeps a step finite as a float, however large the tolerance. */
#define LARGEST_STEP 0x1p100

#define PRECISION_BITS 4

/* A joint's steps are coded as 16 to the octave, from 2^-20 radians. */
#define JOINT_STEP_SHIFT 19
#define LEAST_JOINT_STEP ((127 - 20) << 4)
#define N_JOINT_STEPS (20 << 4)

/* The distance between the rows of a hexagonal grid, near the square root of 3, over 2. */
#define ROW_SPACING 0.875

#define LEVER_BITS 4
#define LEAST_LEVER (-8)

PlugGrid
plug_grid_init (const PlugProperty *property)
{
  PlugGrid grid = { .property = property };

  grid.n_channels = property->axes[0] != '\0'
      ? (guint) strlen (property->axes)
      : MIN (plug_kind_width (property->kind), PLUG_MAX_CHANNELS);
  return grid;
}

static guint32
step_to_code (double step)
{
  return plug_float_to_bits ((float) MIN (step, LARGEST_STEP)) >> STEP_SHIFT;
}

static double
step_from_code (guint32 code)
{
  return plug_float_from_bits (code << STEP_SHIFT);
}

double
plug_grid_round_step (double step)
{
  guint32 code = step_to_code (step);

  return step_from_code (step_from_code (code) > step ? code - 1 : code);
}

static guint32
joint_step_to_code (double step)
{
  guint32 nearest = ((plug_float_to_bits ((float) step) >> (JOINT_STEP_SHIFT - 1)) + 1) / 2;

  return CLAMP (nearest, LEAST_JOINT_STEP, LEAST_JOINT_STEP + N_JOINT_STEPS - 1) - LEAST_JOINT_STEP;
}

static void
set_joint_steps (PlugGrid *grid, guint32 swing_code, guint32 twist_code)
{
  grid->steps[0] = plug_float_from_bits ((LEAST_JOINT_STEP + swing_code) << JOINT_STEP_SHIFT);
  grid->steps[1] = grid->steps[0] * ROW_SPACING;
  grid->steps[2] = plug_float_from_bits ((LEAST_JOINT_STEP + twist_code) << JOINT_STEP_SHIFT);
}

void
plug_grid_make_joint (PlugGrid *grid, double swing_step, double twist_step)
{
  grid->is_joint = TRUE;
  set_joint_steps (grid, joint_step_to_code (swing_step), joint_step_to_code (twist_step));
}

void
plug_grid_add_guides (PlugGrid *grid, double length)
{
  grid->is_guided = TRUE;
  grid->lever = isnormal (length) ? ilogb (length) : 0;
  grid->lever = CLAMP (grid->lever, LEAST_LEVER, LEAST_LEVER + (1 << LEVER_BITS) - 1);
}

PlugPackedQuat
plug_quat_pack (PlugQuat q, guint precision)
{
  const double parts[4] = { q.x, q.y, q.z, q.w };
  double half = 1u << precision;
  PlugPackedQuat packed = { .largest = 3 };

  for (guint i = 0; i < 3; i++) {
    if (fabs (parts[i]) > fabs (parts[packed.largest]))
      packed.largest = i;
  }
  for (guint i = 0; i < 3; i++) {
    double ratio = parts[(packed.largest + 1 + i) % 4] / parts[packed.largest];

    packed.others[i] = (guint32) plug_round ((ratio + 1) * half);
  }
  return packed;
}

PlugQuat
plug_quat_unpack (const PlugPackedQuat *packed, guint precision)
{
  double parts[4] = { 1, 1, 1, 1 };

  for (guint i = 0; i < 3; i++)
    parts[(packed->largest + 1 + i) % 4] = packed->others[i] / (double) (1u << precision) - 1;
  return plug_quat_normalize ((PlugQuat){ parts[0], parts[1], parts[2], parts[3] });
}

static void
write_quat (PlugBitWriter *bits, const PlugPackedQuat *packed, guint precision)
{
  plug_bits_put (bits, packed->largest, 2);
  for (guint i = 0; i < 3; i++)
    plug_bits_put_choice (bits, packed->others[i], (2u << precision) + 1);
}

static PlugPackedQuat
read_quat (PlugBitReader *bits, guint precision)
{
  PlugPackedQuat packed = { .largest = plug_bits_get (bits, 2) };

  for (guint i = 0; i < 3; i++)
    packed.others[i] = plug_bits_get_choice (bits, (2u << precision) + 1);
  return packed;
}

static void
write_steps (PlugChunkWriter *writer, const PlugGrid *grid)
{
  for (guint i = 0; i < grid->n_channels; i++) {
    guint32 code = step_to_code (grid->steps[i]);

    plug_bits_put (writer->bits, code == writer->last_step, 1);
    if (code != writer->last_step)
      plug_bits_put (writer->bits, code, STEP_BITS);
    if (code == 0)
      plug_bits_put (writer->bits, plug_float_to_bits (grid->fixed[i]), 32);
    writer->last_step = code;
  }
}

static void
write_joint (PlugBitWriter *bits, const PlugGrid *grid)
{
  plug_bits_put_choice (bits, joint_step_to_code (grid->steps[0]), N_JOINT_STEPS);
  plug_bits_put_choice (bits, joint_step_to_code (grid->steps[2]), N_JOINT_STEPS);
  plug_bits_put (bits, grid->is_guided, 1);
  if (grid->is_guided)
    plug_bits_put (bits, (guint32) (grid->lever - LEAST_LEVER), LEVER_BITS);
}

void
plug_grid_write (PlugChunkWriter *writer, const PlugGrid *grid)
{
  if (plug_grid_is_free_rotation (grid))
    plug_bits_put (writer->bits, grid->is_joint, 1);
  if (grid->is_joint)
    write_joint (writer->bits, grid);
  else
    write_steps (writer, grid);
  if (plug_grid_is_free_rotation (grid)) {
    plug_bits_put (writer->bits, grid->precision, PRECISION_BITS);
    write_quat (writer->bits, &grid->outer, grid->precision);
    write_quat (writer->bits, &grid->inner, grid->precision);
  }
}

static void
read_steps (PlugChunkReader *reader, PlugGrid *grid)
{
  for (guint i = 0; i < grid->n_channels; i++) {
    if (!plug_bits_get (reader->bits, 1))
      reader->last_step = plug_bits_get (reader->bits, STEP_BITS);
    if (reader->last_step == 0)
      grid->fixed[i] = plug_float_from_bits (plug_bits_get (reader->bits, 32));
    grid->steps[i] = step_from_code (reader->last_step);
    reader->failed |= !isfinite (grid->steps[i]);
    reader->failed |= reader->last_step == 0 && grid->property->kind == PLUG_KIND_ROTATION;
  }
}

static void
read_joint (PlugBitReader *bits, PlugGrid *grid)
{
  guint32 swing_code = plug_bits_get_choice (bits, N_JOINT_STEPS);

  set_joint_steps (grid, swing_code, plug_bits_get_choice (bits, N_JOINT_STEPS));
  grid->is_guided = (gboolean) plug_bits_get (bits, 1);
  if (grid->is_guided)
    grid->lever = LEAST_LEVER + (int) plug_bits_get (bits, LEVER_BITS);
}

PlugGrid
plug_grid_read (PlugChunkReader *reader, const PlugProperty *property)
{
  PlugGrid grid = plug_grid_init (property);

  if (plug_grid_is_free_rotation (&grid) && reader->version > 1)
    grid.is_joint = (gboolean) plug_bits_get (reader->bits, 1);
  if (grid.is_joint)
    read_joint (reader->bits, &grid);
  else
    read_steps (reader, &grid);
  if (plug_grid_is_free_rotation (&grid)) {
    grid.precision = plug_bits_get (reader->bits, PRECISION_BITS);
    grid.outer = read_quat (reader->bits, grid.precision);
    grid.inner = read_quat (reader->bits, grid.precision);
  }
  return grid;
}

static void
evaluate_free_rotation (
    const PlugGrid *grid, double *const *channels, guint n_frames, float *out, gsize stride)
{
  static const PlugQuat units[4] = { { 1, 0, 0, 0 }, { 0, 1, 0, 0 }, { 0, 0, 1, 0 },
    { 0, 0, 0, 1 } };
  PlugQuat outer = plug_quat_unpack (&grid->outer, grid->precision);
  PlugQuat inner = plug_quat_conjugate (plug_quat_unpack (&grid->inner, grid->precision));
  PlugQuat images[4];

  /* Both products together are one 4 x 4 matrix. */
  for (guint i = 0; i < 4; i++)
    images[i] = plug_quat_multiply (plug_quat_multiply (outer, units[i]), inner);
  plug_rotation_dsp ()->evaluate (images, grid->steps, channels, n_frames, out, stride);
}

void
plug_grid_evaluate (
    const PlugGrid *grid, double *const *channels, guint n_frames, float *out, gsize stride)
{
  if (plug_grid_is_free_rotation (grid)) {
    evaluate_free_rotation (grid, channels, n_frames, out, stride);
  } else if (grid->property->kind == PLUG_KIND_ROTATION) {
    plug_rotation_dsp ()->evaluate_hinges (
        grid->property->axes, grid->steps, channels, n_frames, out, stride);
  } else {
    for (guint i = 0; i < grid->n_channels; i++) {
      for (guint frame = 0; frame < n_frames; frame++)
        out[frame * stride + i] =
            grid->steps[i] > 0 ? (float) (channels[i][frame] * grid->steps[i]) : grid->fixed[i];
    }
  }
}

void
plug_grid_split (const PlugGrid *grid, const float *rotations, guint n_frames,
    double *const *angles, PlugRows slopes)
{
  plug_rotation_dsp ()->split (plug_quat_unpack (&grid->outer, grid->precision),
      plug_quat_unpack (&grid->inner, grid->precision), rotations, n_frames, angles, slopes);
}
