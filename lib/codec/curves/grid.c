#include "codec/curves/grid.h"

/* A step is stored as the top bits of a positive float32. */
#define STEP_SHIFT 14
#define STEP_BITS 17
/* Keeps a step finite as a float, however large the tolerance. */
#define LARGEST_STEP 0x1p100

#define PRECISION_BITS 4

/* Frames are evaluated in batches of this many, first into a block that stays in the cache. */
#define BATCH 64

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

void
plug_grid_write (PlugChunkWriter *writer, const PlugGrid *grid)
{
  for (guint i = 0; i < grid->n_channels; i++) {
    guint32 code = step_to_code (grid->steps[i]);

    plug_bits_put (&writer->bits, code == writer->last_step, 1);
    if (code != writer->last_step)
      plug_bits_put (&writer->bits, code, STEP_BITS);
    if (code == 0)
      plug_bits_put (&writer->bits, plug_float_to_bits (grid->fixed[i]), 32);
    writer->last_step = code;
  }
  if (plug_grid_is_free_rotation (grid)) {
    plug_bits_put (&writer->bits, grid->precision, PRECISION_BITS);
    write_quat (&writer->bits, &grid->outer, grid->precision);
    write_quat (&writer->bits, &grid->inner, grid->precision);
  }
}

PlugGrid
plug_grid_read (PlugChunkReader *reader, const PlugProperty *property)
{
  PlugGrid grid = plug_grid_init (property);

  for (guint i = 0; i < grid.n_channels; i++) {
    if (!plug_bits_get (&reader->bits, 1))
      reader->last_step = plug_bits_get (&reader->bits, STEP_BITS);
    if (reader->last_step == 0)
      grid.fixed[i] = plug_float_from_bits (plug_bits_get (&reader->bits, 32));
    grid.steps[i] = step_from_code (reader->last_step);
    reader->failed |= !isfinite (grid.steps[i]);
    reader->failed |= reader->last_step == 0 && property->kind == PLUG_KIND_ROTATION;
  }
  if (plug_grid_is_free_rotation (&grid)) {
    grid.precision = plug_bits_get (&reader->bits, PRECISION_BITS);
    grid.outer = read_quat (&reader->bits, grid.precision);
    grid.inner = read_quat (&reader->bits, grid.precision);
  }
  return grid;
}

/* The reciprocals of factorials, by the power of x that each goes with. */
static const double taylor[] = { 1, 1, 1 / 2.0, 1 / 6.0, 1 / 24.0, 1 / 120.0, 1 / 720.0, 1 / 5040.0,
  1 / 40320.0, 1 / 362880.0, 1 / 3628800.0, 1 / 39916800.0, 1 / 479001600.0 };

/* Every other term from @lowest to @highest, with alternating signs, by Horner's rule. */
static inline double
sum_series (double squared, guint lowest, guint highest)
{
  double sum = taylor[highest];

  for (guint power = highest; power > lowest; power -= 2)
    sum = taylor[power - 2] - squared * sum;
  return sum;
}

/* A rotation by @angle about X. The C library's sine differs between machines, so this sums a
 * Taylor series, for a quarter of the angle so that few terms are needed. */
static inline PlugQuat
twist (double angle)
{
  double turns = angle * (1 / (4 * G_PI));
  double x = (turns - plug_round (turns)) * G_PI;
  double sine = x * sum_series (x * x, 1, 11);
  double cosine = sum_series (x * x, 0, 12);

  return (PlugQuat){ 2 * sine * cosine, 0, 0, cosine * cosine - sine * sine };
}

static void
evaluate_free_rotation (
    const PlugGrid *grid, double *const *channels, guint n_frames, float *out, gsize stride)
{
  static const PlugQuat units[4] = { { 1, 0, 0, 0 }, { 0, 1, 0, 0 }, { 0, 0, 1, 0 },
    { 0, 0, 0, 1 } };
  PlugQuat outer = plug_quat_unpack (&grid->outer, grid->precision);
  PlugQuat inner = plug_quat_conjugate (plug_quat_unpack (&grid->inner, grid->precision));
  PlugQuat to[4];

  /* Both products together are one 4 x 4 matrix. */
  for (guint i = 0; i < 4; i++)
    to[i] = plug_quat_multiply (plug_quat_multiply (outer, units[i]), inner);

  for (gsize first = 0; first < n_frames; first += BATCH) {
    gsize n_batched = MIN (n_frames - first, BATCH);
    float batch[4][BATCH];

    for (gsize i = 0; i < n_batched; i++) {
      PlugQuat s = plug_swing (
          channels[0][first + i] * grid->steps[0], channels[1][first + i] * grid->steps[1]);
      PlugQuat t = twist (channels[2][first + i] * grid->steps[2]);
      PlugQuat q = { s.w * t.x, s.y * t.w + s.z * t.x, s.z * t.w - s.y * t.x, s.w * t.w };

      batch[0][i] = (float) (q.x * to[0].x + q.y * to[1].x + q.z * to[2].x + q.w * to[3].x);
      batch[1][i] = (float) (q.x * to[0].y + q.y * to[1].y + q.z * to[2].y + q.w * to[3].y);
      batch[2][i] = (float) (q.x * to[0].z + q.y * to[1].z + q.z * to[2].z + q.w * to[3].z);
      batch[3][i] = (float) (q.x * to[0].w + q.y * to[1].w + q.z * to[2].w + q.w * to[3].w);
    }
    for (gsize i = 0; i < n_batched; i++) {
      for (guint part = 0; part < 4; part++)
        out[(first + i) * stride + part] = batch[part][i];
    }
  }
}

static PlugQuat
turn_about (char axis, double angle)
{
  PlugQuat turn = twist (angle);

  return (PlugQuat){ axis == 'x' ? turn.x : 0, axis == 'y' ? turn.x : 0, axis == 'z' ? turn.x : 0,
    turn.w };
}

static void
evaluate_hinges (
    const PlugGrid *grid, double *const *channels, guint n_frames, float *out, gsize stride)
{
  const char *axes = grid->property->axes;

  for (guint frame = 0; frame < n_frames; frame++) {
    PlugQuat q = turn_about (axes[0], channels[0][frame] * grid->steps[0]);

    if (grid->n_channels > 1)
      q = plug_quat_multiply (q, turn_about (axes[1], channels[1][frame] * grid->steps[1]));
    plug_quat_store (q, out + frame * stride);
  }
}

void
plug_grid_evaluate (
    const PlugGrid *grid, double *const *channels, guint n_frames, float *out, gsize stride)
{
  if (plug_grid_is_free_rotation (grid)) {
    evaluate_free_rotation (grid, channels, n_frames, out, stride);
  } else if (grid->property->kind == PLUG_KIND_ROTATION) {
    evaluate_hinges (grid, channels, n_frames, out, stride);
  } else {
    for (guint i = 0; i < grid->n_channels; i++) {
      for (guint frame = 0; frame < n_frames; frame++)
        out[frame * stride + i] =
            grid->steps[i] > 0 ? (float) (channels[i][frame] * grid->steps[i]) : grid->fixed[i];
    }
  }
}
