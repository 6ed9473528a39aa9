/* The error at a measured point is at most the sum, over the curves of its node and the node's
 * ancestors, of each curve's own error times its lever on that point. So the curves are fitted from
 * the roots down. In every frame, what the ancestors left of the bound is split equally among the
 * curves below. */
#include "codec/keys/motion.h"

#include "codec/bound.h"
#include "model/difference.h"
#include "model/frame.h"

#include <string.h>

/* A weight must stay at an end value for this many samples to count as resting there. */
#define MIN_REST 3

/* One node's use of the bound in one frame. */
typedef struct {
  float reach; /* how far away, in its own space, are the measured points that it carries */
  float gain;  /* the most by which it and its ancestors, as fitted, stretch a length */
  float spent; /* metres of the bound that they have used */
} Usage;

typedef struct {
  const PlugKeyJob *job;
  Usage *usages;         /* by node, then by frame */
  guint *n_curves_below; /* by node: the most curves on one path down from it, its own included */
  gboolean *moves;       /* by property */
  float *values;         /* by frame, for the property in hand */
  double *levers;
  double *tolerances;
} Fitter;

static PlugCurve *
fit_samples (const PlugSamples *samples, PlugSlopeUse slope_use)
{
  if (slope_use != PLUG_SLOPES_BY_CURVE)
    return plug_samples_fit (samples, slope_use == PLUG_SLOPES_BY_KEY);

  g_autoptr (PlugCurve) straight = plug_samples_fit (samples, FALSE);
  g_autoptr (PlugCurve) curved = plug_samples_fit (samples, TRUE);

  if ((gsize) curved->n_keys * (1 + 3 * samples->width) >=
      (gsize) straight->n_keys * (1 + samples->width))
    return g_steal_pointer (&straight);
  for (guint i = 0; i < curved->n_keys; i++)
    plug_curve_ensure_slopes (curved, i);
  return g_steal_pointer (&curved);
}

/* The default tolerance is tightened for a signal that it would flatten. */
static double
find_tolerance (const PlugKeyJob *job, const PlugProperty *property)
{
  double low = INFINITY;
  double high = -INFINITY;

  if (job->bound.tolerance != PLUG_DEFAULT_TOLERANCE ||
      plug_property_is_shape (job->header, property))
    return job->bound.tolerance;
  for (guint frame = 0; frame < job->clip->n_frames; frame++) {
    float value = plug_clip_frame (job->clip, frame)[property->offset];

    if (isfinite (value)) {
      low = MIN (low, value);
      high = MAX (high, value);
    }
  }
  return high > low ? plug_tolerance_for_range (job->bound.tolerance, high - low)
                    : job->bound.tolerance;
}

/* Keeps a weight exact wherever it stays at 0, 1 or 100. A key that several scalars share always
 * has its sample's values, so there only the first and last samples of such a run need be exact. */
static void
keep_rests (const PlugSamples *samples, guint component, double *tolerances)
{
  for (guint first = 0, end; first < samples->n_samples; first = end) {
    float value = plug_samples_at (samples, first)[component];

    end = first + 1;
    while (end < samples->n_samples && plug_samples_at (samples, end)[component] == value)
      end++;
    if (!plug_is_end_value (value) || end - first < MIN_REST || end - first == samples->n_samples)
      continue;
    tolerances[first] = tolerances[end - 1] = 0;
    for (guint i = first; i < end && samples->width == 1; i++)
      tolerances[i] = 0;
  }
}

PlugCurve *
plug_keys_fit_values (const PlugKeyJob *job, const int *properties, guint n_properties)
{
  const PlugProperty *all = job->header->properties;
  guint n_frames = job->clip->n_frames;
  gsize n_values = (gsize) n_frames * n_properties;
  g_autofree float *values = g_new0 (float, n_values);
  g_autofree double *tolerances = g_new (double, n_frames);
  float *next = values;

  for (guint frame = 0; frame < n_frames; frame++) {
    for (guint i = 0; i < n_properties; i++)
      *next++ = plug_clip_frame (job->clip, frame)[all[properties[i]].offset];
  }

  double tolerance = plug_values_are_whole (values, n_values) ? 0 : job->bound.tolerance;
  PlugSamples samples = { all[properties[0]].kind, n_properties, n_frames, job->positions, values,
    tolerances };

  for (guint i = 0; i < n_properties; i++)
    tolerance = fmin (tolerance, find_tolerance (job, &all[properties[i]]));
  for (guint frame = 0; frame < n_frames; frame++)
    tolerances[frame] = tolerance;
  for (guint i = 0; i < n_properties; i++)
    keep_rests (&samples, i, tolerances);
  return fit_samples (&samples, job->slope_use);
}

static Usage *
usage_of (const Fitter *fitter, int node, guint frame)
{
  return &fitter->usages[(gsize) node * fitter->job->clip->n_frames + frame];
}

/* A value that is not finite counts as in plug_affine_from_transform(). */
static double
largest_scale (const float *scale)
{
  double largest = 0;

  for (guint i = 0; i < 3; i++)
    largest = MAX (largest, isfinite (scale[i]) ? fabsf (scale[i]) : 1);
  return largest;
}

static void
measure_reaches (Fitter *fitter, PlugPose *pose, guint frame)
{
  const PlugHeader *header = fitter->job->header;
  const float *values = plug_clip_frame (fitter->job->clip, frame);

  plug_pose_update (pose, values);
  for (guint i = header->n_nodes; i-- > 0;) {
    int node = (int) pose->order[i];
    Usage *usage = usage_of (fitter, node, frame);

    for (guint axis = 0; axis < 3; axis++) {
      double scale = plug_vec_length (pose->world[node].axis[axis]);

      usage->reach = MAX (usage->reach, PLUG_SHELL / (scale > 0 && scale < 1 ? scale : 1));
    }
    if (pose->parents[node] == PLUG_NONE)
      continue;

    PlugTransform local = plug_frame_get_local (header, values, node);
    Usage *parent = usage_of (fitter, pose->parents[node], frame);
    double reach = plug_vec_length (plug_affine_from_transform (&local).origin) +
        largest_scale (local.scale) * usage->reach;

    parent->reach = MAX (parent->reach, reach);
  }
}

static gboolean
property_moves (const PlugClip *clip, const PlugProperty *property)
{
  for (guint frame = 1; frame < clip->n_frames; frame++) {
    if (memcmp (plug_clip_frame (clip, frame) + property->offset, clip->values + property->offset,
            plug_kind_width (property->kind) * sizeof (float)) != 0)
      return TRUE;
  }
  return FALSE;
}

static void
count_curves_below (Fitter *fitter)
{
  const PlugHeader *header = fitter->job->header;
  g_autofree guint *n_own = g_new0 (guint, header->n_nodes + 1);

  for (guint i = 0; i < header->n_properties; i++) {
    const PlugProperty *property = &header->properties[i];

    fitter->moves[i] =
        plug_kind_is_motion (property->kind) && property_moves (fitter->job->clip, property);
    if (fitter->moves[i])
      n_own[property->node]++;
  }
  for (guint i = header->n_nodes; i-- > 0;) {
    guint node = header->order[i];
    int parent = header->nodes[node].parent;

    fitter->n_curves_below[node] += n_own[node];
    if (parent != PLUG_NONE)
      fitter->n_curves_below[parent] =
          MAX (fitter->n_curves_below[parent], fitter->n_curves_below[node]);
  }
}

/* Makes unit quaternions of like sign. Those that are not finite stay as they are. */
static void
align_rotations (float *values, guint n_frames)
{
  PlugQuat previous = { 0, 0, 0, 0 };

  for (float *at = values; at < values + (gsize) n_frames * 4; at += 4) {
    PlugQuat q = plug_quat_load (at);

    if (!isfinite (plug_quat_dot (q, q)))
      continue;
    q = plug_quat_normalize (q);
    previous = plug_quat_dot (q, previous) < 0 ? plug_quat_scale (q, -1) : q;
    plug_quat_store (previous, at);
  }
}

/* Metres in world space for each unit of plug_sample_error(). */
static double
find_lever (const Fitter *fitter, const PlugProperty *property, guint frame)
{
  const Usage *usage = usage_of (fitter, property->node, frame);

  if (property->kind == PLUG_KIND_TRANSLATION)
    return usage->gain;
  if (property->kind == PLUG_KIND_SCALE)
    return (double) usage->gain * usage->reach;

  PlugTransform local = plug_frame_get_local (
      fitter->job->header, plug_clip_frame (fitter->job->clip, frame), property->node);

  return largest_scale (local.scale) * usage->gain * usage->reach;
}

static PlugCurve *
fit_property (Fitter *fitter, int index, gboolean exact)
{
  const PlugKeyJob *job = fitter->job;
  const PlugProperty *property = &job->header->properties[index];
  guint width = plug_kind_width (property->kind);
  PlugSamples samples = { property->kind, width, job->clip->n_frames, job->positions,
    fitter->values, fitter->tolerances };
  guint n_curves_below = fitter->n_curves_below[property->node];

  /* Between two rotations about the same two axes lie some that need the third. */
  exact |= !fitter->moves[index] || strlen (property->axes) == 2;
  fitter->n_curves_below[property->node] -= fitter->moves[index];

  for (guint frame = 0; frame < samples.n_samples; frame++) {
    double left = job->bound.distance - usage_of (fitter, property->node, frame)->spent;
    double lever = fitter->levers[frame] = find_lever (fitter, property, frame);

    /* Under a scale of zero any error would do, but keys should still follow the motion. */
    fitter->tolerances[frame] = exact ? 0 : MIN (left / n_curves_below / lever, 1);
    memcpy (fitter->values + (gsize) frame * width,
        plug_clip_frame (job->clip, frame) + property->offset, width * sizeof (float));
  }
  if (property->kind == PLUG_KIND_ROTATION && !exact)
    align_rotations (fitter->values, samples.n_samples);

  PlugCurve *curve = fit_samples (&samples, job->slope_use);

  for (guint frame = 0, key = 0; frame < samples.n_samples && !exact; frame++) {
    float fitted[4];

    plug_curve_evaluate (curve, &key, job->positions[frame], fitted);
    usage_of (fitter, property->node, frame)->spent += fitter->levers[frame] *
        plug_sample_error (property->kind, width, plug_samples_at (&samples, frame), fitted);
  }
  return curve;
}

static void
fit_node (Fitter *fitter, int index, gboolean exact, GPtrArray *curves)
{
  const PlugKeyJob *job = fitter->job;
  const PlugNode *node = &job->header->nodes[index];
  const int properties[] = { node->translation, node->rotation, node->scale };

  for (guint frame = 0; frame < job->clip->n_frames; frame++) {
    Usage *usage = usage_of (fitter, index, frame);
    Usage above =
        node->parent != PLUG_NONE ? *usage_of (fitter, node->parent, frame) : (Usage){ .gain = 1 };

    usage->gain = above.gain;
    usage->spent = above.spent;
  }
  for (guint i = 0; i < G_N_ELEMENTS (properties); i++) {
    if (properties[i] != PLUG_NONE)
      curves->pdata[properties[i]] = fit_property (fitter, properties[i], exact);
  }
  for (guint frame = 0, key = 0; frame < job->clip->n_frames; frame++) {
    PlugTransform local = node->rest;

    if (node->scale != PLUG_NONE)
      plug_curve_evaluate (curves->pdata[node->scale], &key, job->positions[frame], local.scale);
    usage_of (fitter, index, frame)->gain *= largest_scale (local.scale);
  }
}

/* The bound is split along the hierarchy at rest. A node that is ever reparented is outside that
 * split, so it and its descendants are kept exactly. */
static void
mark_reparented (const PlugPose *pose, gboolean *reparented)
{
  for (guint i = 0; i < pose->header->n_nodes; i++) {
    guint node = pose->order[i];
    int parent = pose->parents[node];

    reparented[node] |=
        parent != pose->header->nodes[node].parent || (parent != PLUG_NONE && reparented[parent]);
  }
}

GPtrArray *
plug_keys_fit_motion (const PlugKeyJob *job)
{
  const PlugHeader *header = job->header;
  guint n_frames = job->clip->n_frames;
  GPtrArray *curves = g_ptr_array_new_with_free_func ((GDestroyNotify) plug_curve_free);
  g_autoptr (PlugPose) pose = plug_pose_new (job->header);
  g_autofree Usage *usages = g_new0 (Usage, (gsize) header->n_nodes * n_frames + 1);
  g_autofree guint *n_curves_below = g_new0 (guint, header->n_nodes + 1);
  g_autofree gboolean *reparented = g_new0 (gboolean, header->n_nodes + 1);
  g_autofree gboolean *moves = g_new0 (gboolean, header->n_properties + 1);
  g_autofree float *values = g_new (float, (gsize) n_frames * 4);
  g_autofree double *levers = g_new (double, n_frames);
  g_autofree double *tolerances = g_new (double, n_frames);
  Fitter fitter = { job, usages, n_curves_below, moves, values, levers, tolerances };

  for (guint frame = 0; frame < n_frames; frame++) {
    measure_reaches (&fitter, pose, frame);
    if (header->has_moving_parents)
      mark_reparented (pose, reparented);
  }
  count_curves_below (&fitter);

  g_ptr_array_set_size (curves, (int) header->n_properties);
  for (guint i = 0; i < header->n_nodes; i++) {
    guint node = header->order[i];

    fit_node (&fitter, (int) node, job->bound.distance == 0 || reparented[node], curves);
  }
  return curves;
}
