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

/* The error inherited from ancestors is sampled on this many frames, and given this weight. */
#define N_SAMPLES 16
#define INHERITED_WEIGHT 1.5
/* However large that error is, this fraction of a probe's target is left as its allowance. */
#define LEAST_ALLOWANCE 0.35

/* A joint rotates to correct this fraction of the error in its origin. Correcting all of it would
 * add more noise to its channels than the larger steps would save. */
#define ORIGIN_CORRECTION (2.0 / 3)

/* For the least-squares fit of the small rotation that brings the probes nearest to where they
 * should be. These sums depend on the probes alone, so they serve every frame. */
typedef struct {
  PlugVec centre;     /* the weighted sum of their positions */
  PlugAffine moments; /* and of the positions' outer products */
  PlugAffine inverse_inertia;
} Corrector;

typedef struct {
  const PlugTransformPart *part;
  Corrector corrector;
  float *wanted; /* by frame: the value that the channels should come near */
} Coder;

static Corrector
make_corrector (const PlugProbes *probes)
{
  Corrector corrector = { 0 };
  PlugVec *moments = corrector.moments.axis;

  for (guint i = 0; i < probes->n_probes; i++) {
    const PlugProbe *probe = &probes->probes[i];
    double weight = probe->target > 0 ? 1 / (probe->target * probe->target) : 0;
    double ball = weight * probe->radius * probe->radius / 2;
    PlugVec weighted = plug_vec_scale (probe->centre, weight);

    corrector.centre = plug_vec_add (corrector.centre, weighted);
    moments[0] = plug_vec_add (moments[0], plug_vec_scale (weighted, probe->centre.x));
    moments[1] = plug_vec_add (moments[1], plug_vec_scale (weighted, probe->centre.y));
    moments[2] = plug_vec_add (moments[2], plug_vec_scale (weighted, probe->centre.z));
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

/* With a @strength of 0 the node only regains its orientation in the world. With 1 it also rotates
 * to correct, at its probes, the error in its origin. */
static void
correct_rotation (const Coder *coder, guint frame, double strength, float *value)
{
  const PlugTransformPart *part = coder->part;
  const float *source = plug_track_source (part->track, frame);
  PlugAffine reached = plug_part_apply (&part->reached[frame], PLUG_KIND_ROTATION, source);
  PlugAffine inverse = plug_affine_invert (&reached);
  PlugAffine wanted = plug_affine_multiply (&inverse, &part->original[frame]);
  PlugVec torque =
      plug_vec_scale (plug_vec_cross (coder->corrector.centre, wanted.origin), strength);

  for (guint i = 0; i < 3; i++)
    torque =
        plug_vec_add (torque, plug_vec_cross (coder->corrector.moments.axis[i], wanted.axis[i]));

  PlugVec turn = plug_vec_scale (plug_affine_turn (&coder->corrector.inverse_inertia, torque), 0.5);
  PlugQuat correction = { turn.x, turn.y, turn.z, 1 };

  plug_quat_store (
      plug_quat_normalize (plug_quat_multiply (plug_quat_load (source), correction)), value);
}

static void
correct_translation (const PlugTransformPart *part, guint frame, float *value)
{
  const float *source = plug_track_source (part->track, frame);
  PlugAffine inverse = plug_affine_invert (&part->reached[frame]);
  PlugVec miss = plug_vec_subtract (part->original[frame].origin,
      plug_affine_apply (&part->reached[frame], plug_vec_load (source)));

  plug_vec_store (plug_vec_add (plug_vec_load (source), plug_affine_turn (&inverse, miss)), value);
}

static gboolean
accepts (gpointer data, guint frame, const float *value)
{
  const PlugTransformPart *part = ((const Coder *) data)->part;
  PlugAffine decoded = plug_part_apply (&part->reached[frame], part->track->property->kind, value);

  return plug_probes_accept (part->probes, &part->original[frame], &decoded);
}

static void
fall_back (gpointer data, guint frame, float *value)
{
  const Coder *coder = data;
  const PlugTrack *track = coder->part->track;

  if (coder->part->loop == PLUG_LOOP_CLOSED && track->property->kind == PLUG_KIND_ROTATION)
    correct_rotation (coder, frame, 0, value);
  else
    memcpy (value, plug_track_source (track, frame), track->width * sizeof (float));
}

static void
find_wanted (Coder *coder)
{
  const PlugTransformPart *part = coder->part;
  const PlugTrack *track = part->track;

  coder->wanted =
      g_memdup2 (track->source, (gsize) track->n_frames * track->width * sizeof (float));
  if (part->loop != PLUG_LOOP_CLOSED)
    return;
  coder->corrector = make_corrector (part->probes);
  for (guint frame = 0; frame < track->n_frames; frame++) {
    float *wanted = coder->wanted + (gsize) frame * track->width;

    if (track->is_exact[frame])
      continue;
    if (track->property->kind == PLUG_KIND_ROTATION)
      correct_rotation (coder, frame, ORIGIN_CORRECTION, wanted);
    else
      correct_translation (part, frame, wanted);
  }
}

/* The probes, each with its target reduced by the inherited error and put in the node's units. */
static PlugProbes
find_allowances (const Coder *coder)
{
  const PlugTransformPart *part = coder->part;
  const PlugTrack *track = part->track;
  PlugProbes allowances = *part->probes;
  double squares[PLUG_MAX_PROBES] = { 0 };
  guint n_samples = MIN (track->n_frames, N_SAMPLES);
  double scale = 0;

  for (guint i = 0; i < n_samples; i++) {
    guint frame = (2 * i + 1) * track->n_frames / (2 * n_samples);

    if (track->is_exact[frame])
      continue;

    const PlugAffine *reached = &part->reached[frame];
    PlugAffine decoded = plug_part_apply (
        reached, track->property->kind, coder->wanted + (gsize) frame * track->width);
    PlugPoseError pose_error = plug_pose_error (&part->original[frame], &decoded);

    for (guint j = 0; j < allowances.n_probes; j++) {
      double error = plug_probe_error (&allowances.probes[j], &pose_error);

      squares[j] += error * error / n_samples;
    }
    for (guint j = 0; j < 3; j++)
      scale = MAX (scale, plug_vec_length (reached->axis[j]));
  }

  for (guint j = 0; j < allowances.n_probes; j++) {
    PlugProbe *probe = &allowances.probes[j];
    double left = probe->target * probe->target - INHERITED_WEIGHT * squares[j];

    probe->target =
        MAX (sqrt (MAX (left, 0)), LEAST_ALLOWANCE * probe->target) / (scale > 0 ? scale : 1);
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
    least_target = MIN (least_target, part->probes->probes[i].target);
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
  PlugFrameCheck check = { accepts, fall_back, coder };

  if (track->property->kind == PLUG_KIND_ROTATION)
    return plug_rotation_write (
        writer, track, coder->wanted, allowances, STEP_PER_ALLOWANCE * shrink, &check);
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
