#include "codec/curves/stage.h"

#include "codec/curves/components.h"
#include "codec/curves/rotation.h"
#include "model/difference.h"

/* Steps are this many times the room that a probe has. No frame would stray at 2 / sqrt (3), but
 * the corners of a cube are seldom reached, and patching those frames is cheaper. */
#define STEP_PER_ROOM 1.5
/* With more patches than this share of the frames, and a few, the steps were too large. */
#define MOST_PATCHED 0.1
#define FEW_PATCHES 2
#define SHRINK 0.8
#define MOST_TRIES 4

/* The error that a stage inherits is measured on this many frames, and counted this many times. */
#define N_SAMPLES 16
#define INHERITED_WEIGHT 1.5
/* However large it is, this share of the aim is left. */
#define LEAST_ROOM 0.35

/* A joint makes up for this much of the error in its origin. All of it would pass on more noise
 * than the room that it wins is worth. */
#define AIM (2.0 / 3)

/* Finds the small turn that best brings the probes back to their places: least squares, in which
 * all that depends on the probes alone is summed beforehand. */
typedef struct {
  PlugVec centre;     /* the weighted sum of their positions */
  PlugAffine moments; /* and of the positions' outer products */
  PlugAffine inverse_inertia;
} Aimer;

typedef struct {
  const PlugStage *stage;
  Aimer aimer;
  float *wanted; /* by frame: the value that the channels should come near */
} Coder;

static Aimer
make_aimer (const PlugProbes *probes)
{
  Aimer aimer = { 0 };
  PlugVec *moments = aimer.moments.axis;

  for (guint i = 0; i < probes->n_probes; i++) {
    const PlugProbe *probe = &probes->probes[i];
    double weight = probe->aim > 0 ? 1 / (probe->aim * probe->aim) : 0;
    double ball = weight * probe->radius * probe->radius / 2;
    PlugVec weighted = plug_vec_scale (probe->centre, weight);

    aimer.centre = plug_vec_add (aimer.centre, weighted);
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
  aimer.inverse_inertia = plug_affine_invert (&inertia);
  return aimer;
}

/* With @aim of 0 the node only regains its orientation. With 1 it also turns so that its probes
 * make up for the error in its origin. */
static void
mend_rotation (const Coder *coder, guint frame, double aim, float *value)
{
  const PlugStage *stage = coder->stage;
  const float *source = plug_track_source (stage->track, frame);
  PlugAffine reached = plug_stage_apply (&stage->reached[frame], PLUG_KIND_ROTATION, source);
  PlugAffine inverse = plug_affine_invert (&reached);
  PlugAffine wanted = plug_affine_multiply (&inverse, &stage->original[frame]);
  PlugVec torque = plug_vec_scale (plug_vec_cross (coder->aimer.centre, wanted.origin), aim);

  for (guint i = 0; i < 3; i++)
    torque = plug_vec_add (torque, plug_vec_cross (coder->aimer.moments.axis[i], wanted.axis[i]));

  PlugVec turn = plug_vec_scale (plug_affine_turn (&coder->aimer.inverse_inertia, torque), 0.5);
  PlugQuat mend = { turn.x, turn.y, turn.z, 1 };

  plug_quat_store (plug_quat_normalize (plug_quat_multiply (plug_quat_load (source), mend)), value);
}

static void
mend_translation (const PlugStage *stage, guint frame, float *value)
{
  const float *source = plug_track_source (stage->track, frame);
  PlugAffine inverse = plug_affine_invert (&stage->reached[frame]);
  PlugVec miss = plug_vec_subtract (stage->original[frame].origin,
      plug_affine_apply (&stage->reached[frame], plug_vec_load (source)));

  plug_vec_store (plug_vec_add (plug_vec_load (source), plug_affine_turn (&inverse, miss)), value);
}

static gboolean
accepts (gpointer data, guint frame, const float *value)
{
  const PlugStage *stage = ((const Coder *) data)->stage;
  PlugAffine decoded =
      plug_stage_apply (&stage->reached[frame], stage->track->property->kind, value);

  return plug_probes_accept (stage->probes, &stage->original[frame], &decoded);
}

static void
fall_back (gpointer data, guint frame, float *value)
{
  const Coder *coder = data;
  const PlugTrack *track = coder->stage->track;

  if (coder->stage->loop == PLUG_LOOP_CLOSED && track->property->kind == PLUG_KIND_ROTATION)
    mend_rotation (coder, frame, 0, value);
  else
    memcpy (value, plug_track_source (track, frame), track->width * sizeof (float));
}

static void
find_wanted (Coder *coder)
{
  const PlugStage *stage = coder->stage;
  const PlugTrack *track = stage->track;

  coder->wanted =
      g_memdup2 (track->source, (gsize) track->n_frames * track->width * sizeof (float));
  if (stage->loop != PLUG_LOOP_CLOSED)
    return;
  coder->aimer = make_aimer (stage->probes);
  for (guint frame = 0; frame < track->n_frames; frame++) {
    float *wanted = coder->wanted + (gsize) frame * track->width;

    if (track->kept[frame])
      continue;
    if (track->property->kind == PLUG_KIND_ROTATION)
      mend_rotation (coder, frame, AIM, wanted);
    else
      mend_translation (stage, frame, wanted);
  }
}

/* The probes, with each aim cut down to what the inherited error leaves, in the node's units. */
static PlugProbes
find_rooms (const Coder *coder)
{
  const PlugStage *stage = coder->stage;
  const PlugTrack *track = stage->track;
  PlugProbes rooms = *stage->probes;
  double squares[PLUG_MAX_PROBES] = { 0 };
  guint n_samples = MIN (track->n_frames, N_SAMPLES);
  double scale = 0;

  for (guint i = 0; i < n_samples; i++) {
    guint frame = (2 * i + 1) * track->n_frames / (2 * n_samples);

    if (track->kept[frame])
      continue;

    const PlugAffine *reached = &stage->reached[frame];
    PlugAffine decoded = plug_stage_apply (
        reached, track->property->kind, coder->wanted + (gsize) frame * track->width);
    PlugMisfit misfit = plug_misfit (&stage->original[frame], &decoded);

    for (guint j = 0; j < rooms.n_probes; j++) {
      double error = plug_probe_error (&rooms.probes[j], &misfit);

      squares[j] += error * error / n_samples;
    }
    for (guint j = 0; j < 3; j++)
      scale = MAX (scale, plug_vec_length (reached->axis[j]));
  }

  for (guint j = 0; j < rooms.n_probes; j++) {
    PlugProbe *probe = &rooms.probes[j];
    double left = probe->aim * probe->aim - INHERITED_WEIGHT * squares[j];

    probe->aim = MAX (sqrt (MAX (left, 0)), LEAST_ROOM * probe->aim) / (scale > 0 ? scale : 1);
  }
  return rooms;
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
find_component_step (const PlugStage *stage, const PlugProbes *rooms)
{
  gboolean is_scale = stage->track->property->kind == PLUG_KIND_SCALE;
  double step = INFINITY;
  double least_aim = INFINITY;

  for (guint i = 0; i < rooms->n_probes; i++) {
    const PlugProbe *probe = &rooms->probes[i];
    double lever = is_scale ? plug_vec_length (probe->centre) + probe->radius : 1;

    if (lever > 0)
      step = MIN (step, STEP_PER_ROOM * probe->aim / lever);
    /* Probes end at the joints below, but no turn of those can undo a stretch of the whole limb. */
    if (is_scale && stage->extent > 0)
      step = MIN (step, probe->aim / stage->extent);
    least_aim = MIN (least_aim, stage->probes->probes[i].aim);
  }
  /* A node that is scaled down is still measured at full distance. */
  if (is_scale)
    step = MIN (step, STEP_PER_ROOM * least_aim / PLUG_SHELL * find_smallest_scale (stage->track));
  return step;
}

/* Returns the number of patches, or -1 if it wrote nothing. */
static int
write_with_steps (PlugChunkWriter *writer, Coder *coder, const PlugProbes *rooms, double shrink)
{
  PlugTrack *track = coder->stage->track;
  PlugJudge judge = { accepts, fall_back, coder };

  if (track->property->kind == PLUG_KIND_ROTATION)
    return plug_rotation_write (
        writer, track, coder->wanted, rooms, STEP_PER_ROOM * shrink, &judge);
  return plug_components_write (
      writer, track, coder->wanted, find_component_step (coder->stage, rooms) * shrink, &judge);
}

void
plug_stage_write (PlugChunkWriter *writer, const PlugStage *stage)
{
  PlugChunkMark start = plug_chunk_mark (writer);
  Coder coder = { .stage = stage };
  double shrink = 1;
  int n_patches;

  find_wanted (&coder);

  PlugProbes rooms = find_rooms (&coder);

  for (guint tries = 1;; tries++, shrink *= SHRINK) {
    n_patches = write_with_steps (writer, &coder, &rooms, shrink);
    if (n_patches <= MOST_PATCHED * stage->track->n_frames + FEW_PATCHES || tries == MOST_TRIES)
      break;
    plug_chunk_rewind (writer, &start);
  }
  if (n_patches < 0)
    plug_track_write_exact (writer, stage->track);
  else
    plug_track_end (writer, stage->track, &start);
  g_free (coder.wanted);
}
