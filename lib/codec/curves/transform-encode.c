#include "codec/curves/transform-encode.h"

#include "codec/curves/components.h"
#include "codec/curves/rotation.h"
#include "model/difference.h"

/* A step is this many times a probe's allowance. At 2 / sqrt (3) no frame would exceed it, but all
 * three channels are seldom at their worst together, and patching those frames is cheaper. */
#define STEP_PER_ALLOWANCE 1.5
/* If more than MOST_PATCHED of the frames plus FEW_PATCHES need patches, the steps are shrunk. */
#define MOST_PATCHED 0.1
#define FEW_PATCHES 2
#define SHRINK 0.8
#define MOST_TRIES 4

/* The error inherited from ancestors is sampled on up to this many frames, and given this weight.
 */
#define N_SAMPLES 16
#define FRAMES_PER_SAMPLE 8
#define INHERITED_WEIGHT 1.5
/* However large that error is, this fraction of a probe's target is left as its allowance. */
#define LEAST_ALLOWANCE 0.35

/* A joint rotates to correct this fraction of the error in its origin. Correcting all of it would
 * add more noise to its channels than the larger steps would save. */
#define ORIGIN_CORRECTION 0.5

typedef struct {
  const PlugTransformPart *part;
  PlugCorrector corrector;
  float *wanted; /* by frame: the value that the channels should come near */
} Coder;

static PlugCorrector
make_corrector (const PlugProbes *probes)
{
  PlugCorrector corrector = { 0 };
  PlugVec *moments = corrector.moments.axis;

  for (guint i = 0; i < probes->n_probes; i++) {
    const PlugProbe *probe = &probes->probes[i];
    double weight = probe->target > 0 ? 1 / (probe->target * probe->target) : 0;
    double ball = weight * probe->radius * probe->radius / 2;
    PlugVec weighted = plug_vec_scale (probe->centre, weight);

    corrector.centre = plug_vec_add (corrector.centre, weighted);
    plug_affine_add_outer_product (&corrector.moments, weighted, probe->centre);
    moments[0].x += ball;
    moments[1].y += ball;
    moments[2].z += ball;
  }

  double trace = moments[0].x + moments[1].y + moments[2].z;
  PlugAffine inertia = { { { trace, 0, 0 }, { 0, trace, 0 }, { 0, 0, trace } }, { 0, 0, 0 } };

  for (guint i = 0; i < 3; i++)
    inertia.axis[i] = plug_vec_subtract (inertia.axis[i], moments[i]);
  corrector.inverse_inertia = plug_affine_invert (&inertia);
  return corrector;
}

static void
test_frames (gpointer data, guint first, guint end)
{
  const PlugTransformPart *part = ((const Coder *) data)->part;

  plug_geometry_dsp ()->check (&part->geometry, part->track->decoded, part->track->is_accepted,
      first - first % PLUG_BLOCK_FRAMES, end);
}

static void
fall_back (gpointer data, guint frame, float *value)
{
  const Coder *coder = data;
  const PlugTrack *track = coder->part->track;
  const float *chosen = plug_track_source (track, frame);
  float block[PLUG_BLOCK_FRAMES][4];

  if (coder->part->loop == PLUG_LOOP_CLOSED && coder->part->inherits_error &&
      track->property->kind == PLUG_KIND_ROTATION) {
    plug_geometry_dsp ()->correct_rotations (&coder->part->geometry, &coder->corrector, 0,
        track->source, block[0], frame - frame % PLUG_BLOCK_FRAMES, frame + 1);
    chosen = block[frame % PLUG_BLOCK_FRAMES];
  }
  memcpy (value, chosen, track->width * sizeof (float));
}

static void
find_wanted (Coder *coder)
{
  const PlugTransformPart *part = coder->part;
  const PlugTrack *track = part->track;
  gsize length = plug_pad_to_lanes (track->n_frames);
  gsize frame_size = track->width * sizeof (float);

  coder->wanted = g_memdup2 (track->source, length * frame_size);
  if (part->loop != PLUG_LOOP_CLOSED || !part->inherits_error)
    return;
  if (track->property->kind == PLUG_KIND_ROTATION) {
    coder->corrector = make_corrector (part->geometry.probes);
    plug_geometry_dsp ()->correct_rotations (&part->geometry, &coder->corrector, ORIGIN_CORRECTION,
        track->source, coder->wanted, 0, length);
  } else {
    plug_geometry_dsp ()->correct_translations (
        &part->geometry, track->source, coder->wanted, track->n_frames);
  }
  for (gsize frame = 0; frame < track->n_frames; frame++) {
    if (track->is_exact[frame])
      memcpy (coder->wanted + frame * track->width, plug_track_source (track, frame), frame_size);
  }
}

/* The probes, each with its target reduced by the inherited error and put in the node's units. */
static PlugProbes
find_allowances (const Coder *coder)
{
  const PlugTransformPart *part = coder->part;
  const PlugTrack *track = part->track;
  PlugProbes allowances = *part->geometry.probes;
  double squares[PLUG_MAX_PROBES] = { 0 };
  guint n_samples = MIN (track->n_frames / FRAMES_PER_SAMPLE + 1, N_SAMPLES);
  double squared_scale = 0;

  for (guint i = 0; i < n_samples; i++) {
    guint frame = (2 * i + 1) * track->n_frames / (2 * n_samples);

    if (track->is_exact[frame])
      continue;

    PlugAffine reached = plug_affine_block_get (part->geometry.reached, frame);

    for (guint j = 0; j < 3; j++)
      squared_scale = MAX (squared_scale, plug_vec_dot (reached.axis[j], reached.axis[j]));
    if (!part->inherits_error)
      continue;

    PlugAffine original = plug_affine_block_get (part->geometry.original, frame);
    PlugAffine own =
        plug_part_affine (track->property->kind, coder->wanted + (gsize) frame * track->width);
    PlugAffine decoded = plug_affine_multiply (&reached, &own);
    PlugPoseError pose_error = plug_pose_error (&original, &decoded);

    for (guint j = 0; j < allowances.n_probes; j++) {
      double error = plug_probe_error (&allowances.probes[j], &pose_error);

      squares[j] += error * error / n_samples;
    }
  }

  for (guint j = 0; j < allowances.n_probes; j++) {
    PlugProbe *probe = &allowances.probes[j];
    double left = probe->target * probe->target - INHERITED_WEIGHT * squares[j];

    probe->target = MAX (sqrt (MAX (left, 0)), LEAST_ALLOWANCE * probe->target) /
        (squared_scale > 0 ? sqrt (squared_scale) : 1);
  }
  return allowances;
}

/* The least size of any scale but zero. */
static double
find_smallest_scale (const PlugTrack *track)
{
  double smallest = INFINITY;

  for (gsize i = 0; i < (gsize) track->n_frames * 3; i++) {
    if (track->source[i] != 0 && fabsf (track->source[i]) < smallest)
      smallest = fabsf (track->source[i]);
  }
  return smallest;
}

static double
find_component_step (const PlugTransformPart *part, const PlugProbes *allowances)
{
  gboolean is_scale = part->track->property->kind == PLUG_KIND_SCALE;
  double step = INFINITY;
  double least_target = INFINITY;

  for (guint i = 0; i < allowances->n_probes; i++) {
    const PlugProbe *probe = &allowances->probes[i];
    double lever = is_scale ? plug_vec_length (probe->centre) + probe->radius : 1;

    if (lever > 0)
      step = MIN (step, STEP_PER_ALLOWANCE * probe->target / lever);
    /* Probes stop at the joints below, but those cannot correct a scaled limb by rotating. */
    if (is_scale && part->extent > 0)
      step = MIN (step, probe->target / part->extent);
    least_target = MIN (least_target, part->geometry.probes->probes[i].target);
  }
  /* A node that is scaled down is still measured at full distance. */
  if (is_scale)
    step = MIN (
        step, STEP_PER_ALLOWANCE * least_target / PLUG_SHELL * find_smallest_scale (part->track));
  return step;
}

/* Returns the number of patches, or -1 if it wrote nothing. */
static int
write_with_steps (
    PlugChunkWriter *writer, Coder *coder, const PlugProbes *allowances, double shrink)
{
  PlugTrack *track = coder->part->track;
  PlugFrameCheck check = { test_frames, fall_back, coder };

  if (track->property->kind == PLUG_KIND_ROTATION)
    return plug_rotation_write (
        writer, coder->part, coder->wanted, allowances, STEP_PER_ALLOWANCE * shrink, &check);
  return plug_components_write (
      writer, track, coder->wanted, find_component_step (coder->part, allowances) * shrink, &check);
}

void
plug_transform_encode (PlugChunkWriter *writer, const PlugTransformPart *part)
{
  PlugChunkMark start = plug_chunk_mark (writer);
  Coder coder = { .part = part };
  double shrink = 1;
  int n_patches;

  find_wanted (&coder);

  PlugProbes allowances = find_allowances (&coder);

  for (guint tries = 1;; tries++, shrink *= SHRINK) {
    n_patches = write_with_steps (writer, &coder, &allowances, shrink);
    if (n_patches <= MOST_PATCHED * part->track->n_frames + FEW_PATCHES || tries == MOST_TRIES)
      break;
    plug_chunk_rewind (writer, &start);
  }
  if (n_patches < 0)
    plug_track_write_exact (writer, part->track);
  else
    plug_track_end (writer, part->track, &start);
  g_free (coder.wanted);
}
