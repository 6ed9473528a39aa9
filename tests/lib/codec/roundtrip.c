#include "roundtrip.h"

#include "base/wire.h"
#include "model/space.h"

typedef enum {
  SIGNAL_CONSTANT,
  SIGNAL_RAMP,
  SIGNAL_WAVE,
  SIGNAL_NOISY_WAVE,
  SIGNAL_NOISE,
  SIGNAL_STEPS,
  N_SIGNALS,
} SignalKind;

static gboolean
happens (GRand *rand, double chance)
{
  return g_rand_double (rand) < chance;
}

static double
any_up_to (GRand *rand, double size)
{
  return size * (2 * g_rand_double (rand) - 1);
}

static double *
make_signal (GRand *rand, guint n_frames, double size)
{
  SignalKind kind = (SignalKind) g_rand_int_range (rand, 0, N_SIGNALS);
  double *values = g_new0 (double, n_frames);
  double speed = any_up_to (rand, 0.2);
  double level = any_up_to (rand, 1);

  for (guint i = 0; i < n_frames; i++) {
    if (kind == SIGNAL_NOISE || (kind == SIGNAL_STEPS && happens (rand, 0.1)))
      level = any_up_to (rand, 1);
    values[i] = level;
    if (kind == SIGNAL_RAMP)
      values[i] += speed * i / 4;
    if (kind == SIGNAL_WAVE || kind == SIGNAL_NOISY_WAVE)
      values[i] = sin (level + speed * i) + (kind == SIGNAL_WAVE ? 0 : any_up_to (rand, 0.01));
    values[i] *= size;
  }
  return values;
}

static void
add_random_node (GRand *rand, const Recipe *recipe, PlugHeader *header)
{
  static const char *const hinges[] = { "x", "y", "z", "zx", "xz", "yx", "xy", "yz", "zy" };
  static const double scales[] = { 0.01, 0.5, 3, 200, -1, 0 };
  int index = (int) header->n_nodes;
  int parent = happens (rand, recipe->branching) ? g_rand_int_range (rand, -1, index) : index - 1;
  gboolean is_scaled = happens (rand, recipe->scaling);
  gboolean is_uneven = is_scaled && happens (rand, 0.3);
  double length = happens (rand, 0.2) ? 0 : 0.3;
  double scale = is_scaled ? scales[g_rand_int_range (rand, 0, G_N_ELEMENTS (scales))] : 1;
  PlugTransform rest = PLUG_TRANSFORM_IDENTITY;

  for (guint i = 0; i < 3; i++) {
    rest.translation[i] = (float) (any_up_to (rand, length) + (parent < 0) * recipe->root_distance);
    rest.scale[i] = (float) (scale * (is_uneven ? 1 + any_up_to (rand, 0.7) : 1));
  }
  plug_header_add_node (header, "joint", parent, &rest);

  if (parent < 0 || happens (rand, recipe->sliding))
    plug_header_add_motion (header, index, PLUG_KIND_TRANSLATION);
  if (happens (rand, 0.9)) {
    int property = plug_header_add_motion (header, index, PLUG_KIND_ROTATION);

    if (happens (rand, recipe->hinging))
      strcpy (header->properties[property].axes,
          hinges[g_rand_int_range (rand, 0, G_N_ELEMENTS (hinges))]);
  }
  if (is_scaled && happens (rand, 0.5))
    plug_header_add_motion (header, index, PLUG_KIND_SCALE);
  if (index > 0 && happens (rand, recipe->reparenting))
    plug_header_add_value (header, "parent", PLUG_KIND_DISCRETE, index, (float) parent);
}

PlugHeader *
make_random_header (GRand *rand, const Recipe *recipe)
{
  PlugHeader *header = plug_header_new ("random");

  plug_header_set_rate (header, 30, 1);
  for (guint i = 0; i < recipe->n_nodes; i++)
    add_random_node (rand, recipe, header);
  for (guint i = 0; i < 6; i++)
    plug_header_add_value (header, "value", i < 5 ? PLUG_KIND_SCALAR : PLUG_KIND_DISCRETE, -1, 0);
  return sealed (header);
}

static void
fill_rotation (GRand *rand, const PlugProperty *property, PlugClip *clip)
{
  const char *axes = property->axes[0] != '\0' ? property->axes : "zyx";
  /* The largest spins several times over. */
  double size = happens (rand, 0.2) ? 9 : happens (rand, 0.5) ? 1 : 0.05;
  double *angles[3];

  for (guint i = 0; i < 3; i++)
    angles[i] = make_signal (rand, clip->n_frames, size);
  for (guint frame = 0; frame < clip->n_frames; frame++) {
    PlugQuat q = plug_quat_scale (PLUG_QUAT_IDENTITY, happens (rand, 0.1) ? -1 : 1);

    for (guint i = 0; i < 3 && axes[i] != '\0'; i++)
      q = plug_quat_multiply (q, plug_quat_about_axis ((guint) (axes[i] - 'x'), angles[i][frame]));
    plug_quat_store (q, plug_clip_frame (clip, frame) + property->offset);
  }
  for (guint i = 0; i < 3; i++)
    g_free (angles[i]);
}

static void
fill_components (GRand *rand, const PlugProperty *property, PlugClip *clip)
{
  gboolean is_motion = plug_kind_is_motion (property->kind);
  double size = is_motion ? 0.4 : pow (10, g_rand_int_range (rand, -4, 7));
  gboolean is_whole = !is_motion && happens (rand, 0.3);

  for (guint i = 0; i < plug_kind_width (property->kind); i++) {
    g_autofree double *signal = make_signal (rand, clip->n_frames, size);

    for (guint frame = 0; frame < clip->n_frames; frame++) {
      float *value = plug_clip_frame (clip, frame) + property->offset + i;

      if (property->kind == PLUG_KIND_SCALE)
        *value *= (float) (1 + signal[frame]);
      else
        *value += (float) (is_whole ? round (signal[frame]) : signal[frame]);
    }
  }
}

static void
fill_parent (GRand *rand, const PlugProperty *property, PlugClip *clip)
{
  float parent = property->default_value;

  for (guint frame = 0; frame < clip->n_frames; frame++) {
    if (happens (rand, 0.05))
      parent = (float) g_rand_int_range (rand, -1, property->node);
    plug_clip_frame (clip, frame)[property->offset] = parent;
  }
}

PlugClip *
make_random_clip (GRand *rand, const Recipe *recipe, const PlugHeader *header)
{
  static const float spoilt[] = { NAN, INFINITY, -INFINITY, 3e38f, -1e20f };
  PlugClip *clip = make_still_clip (header, recipe->n_frames);

  for (guint i = 0; i < header->n_properties; i++) {
    const PlugProperty *property = &header->properties[i];
    /* Huge motion would leave the rest of a skeleton no precision to be measured in. */
    gint32 n_spoilt = plug_kind_is_motion (property->kind) ? 3 : G_N_ELEMENTS (spoilt);

    if (property->kind == PLUG_KIND_DISCRETE && property->node != PLUG_NONE) {
      fill_parent (rand, property, clip);
      continue;
    }
    if (property->kind == PLUG_KIND_ROTATION)
      fill_rotation (rand, property, clip);
    else
      fill_components (rand, property, clip);
    for (guint frame = 0; frame < clip->n_frames; frame++) {
      if (happens (rand, recipe->spoiling))
        plug_clip_frame (clip, frame)[property->offset] =
            spoilt[g_rand_int_range (rand, 0, n_spoilt)];
    }
  }
  return clip;
}

PlugHeader *
make_scalar_header (guint n_values)
{
  PlugHeader *header = plug_header_new ("scalars");

  plug_header_set_rate (header, 30, 1);
  for (guint i = 0; i < n_values; i++)
    plug_header_add_value (header, "value", PLUG_KIND_SCALAR, PLUG_NONE, 0);
  return sealed (header);
}

PlugClip *
make_still_clip (const PlugHeader *header, guint n_frames)
{
  PlugClip *clip = plug_clip_new (header->n_values);

  for (guint i = 0; i < n_frames; i++)
    plug_clip_add_frame (clip, i * SECOND / 30, SECOND / 30, header->defaults);
  return clip;
}

PlugHeader *
make_chain (guint n_nodes, float length)
{
  PlugHeader *header = plug_header_new ("chain");
  PlugTransform rest = PLUG_TRANSFORM_IDENTITY;

  rest.translation[1] = length;
  for (int i = 0; i < (int) n_nodes; i++) {
    plug_header_add_node (header, "link", i - 1, &rest);
    plug_header_add_motion (header, i, PLUG_KIND_ROTATION);
  }
  return header;
}

PlugClip *
round_trip (PlugHeader *header, PlugBound bound, const PlugClip *clip, PlugCurvesStats *stats)
{
  return round_trip_with_effort (header, bound, PLUG_EFFORT_NORMAL, clip, stats);
}

PlugClip *
round_trip_with_effort (PlugHeader *header, PlugBound bound, PlugEffort effort,
    const PlugClip *clip, PlugCurvesStats *stats)
{
  g_autoptr (GBytes) chunk = plug_curves_encode_full (header, bound, FALSE, effort, clip, stats);
  g_autoptr (GError) error = NULL;
  PlugClip *decoded = plug_clip_new (header->n_values);

  if (!plug_curves_decode (header, g_bytes_get_data (chunk, NULL), g_bytes_get_size (chunk),
          plug_clip_start (clip), decoded, NULL, &error))
    ck_abort_msg ("%s", error->message);
  ck_assert_uint_eq (decoded->n_frames, clip->n_frames);
  ck_assert_uint_eq (decoded->n_gaps, clip->n_gaps);
  return decoded;
}

static gboolean
is_always_whole (const PlugClip *clip, guint offset)
{
  for (guint frame = 0; frame < clip->n_frames; frame++) {
    float value = plug_clip_frame (clip, frame)[offset];

    if (isfinite (value) && value != floorf (value))
      return FALSE;
  }
  return TRUE;
}

/* Each of Check's assertions costs a system call, so these loops call it only to fail. */
static void
assert_values (const PlugProperty *property, guint offset, PlugBound bound,
    const PlugClip *original, const PlugClip *decoded)
{
  gboolean is_motion = plug_kind_is_motion (property->kind);
  gboolean keeps_bits =
      property->kind == PLUG_KIND_DISCRETE || (is_motion ? bound.distance : bound.tolerance) == 0;
  double tolerance = is_motion             ? INFINITY
      : is_always_whole (original, offset) ? 0
                                           : bound.tolerance;

  for (guint frame = 0; frame < original->n_frames; frame++) {
    float in = plug_clip_frame (original, frame)[offset];
    float out = plug_clip_frame (decoded, frame)[offset];
    gboolean is_right = keeps_bits || !isfinite (in)
        ? plug_float_to_bits (in) == plug_float_to_bits (out)
        : isfinite (out) && fabs ((double) in - out) <= tolerance;

    if (!is_right)
      ck_abort_msg ("value %u of frame %u went from %.9g to %.9g", offset, frame, in, out);
  }
}

void
assert_within_bound (
    const PlugHeader *header, PlugBound bound, const PlugClip *original, const PlugClip *decoded)
{
  for (guint i = 0; i < header->n_properties; i++) {
    const PlugProperty *property = &header->properties[i];

    for (guint j = 0; j < plug_kind_width (property->kind); j++)
      assert_values (property, property->offset + j, bound, original, decoded);
  }
  for (guint frame = 0; frame < original->n_frames; frame++) {
    double distance = measure_distance (
        header, plug_clip_frame (original, frame), plug_clip_frame (decoded, frame));

    if (distance > bound.distance)
      ck_abort_msg ("frame %u is %g m out, past the bound of %g", frame, distance, bound.distance);
  }
}
