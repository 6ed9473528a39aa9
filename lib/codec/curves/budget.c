#include "codec/curves/budget.h"

#include "codec/curves/outliers.h"
#include "model/difference.h"

#include <float.h>

/* Of the tolerance, a freely turning node's origin may take this much, and is aimed at this much.
 * The rest is for the node's own rotation. */
#define ORIGIN_LIMIT 0.8
#define ORIGIN_AIM 0.6

/* The bound from text to text is promised this far out, and may take this much of the tolerance. */
#define TEXT_DISTANCE 128
#define MOST_ROUNDING 0.75

/* Beyond this a turn in a scaled space is too far from being a turn for a child to undo it. */
#define MOST_UNEVEN_SCALE 1.05

/* Allowing for a deeper dip in scale would cost more in every frame than a stricter pass does. */
#define DEEPEST_DIP 0.5

/* A property is mostly still unless it changes in one frame out of this many. */
#define MOVING_EVERY 16

/* The share of a limit that the closed stages on a path hold back from their ancestors. */
#define CLOSED_RESERVE 0.05

typedef struct {
  PlugVec lowest;
  PlugVec highest;
} Box;

PlugAffine
plug_stage_affine (PlugKind kind, const float *value)
{
  PlugTransform transform = PLUG_TRANSFORM_IDENTITY;

  if (kind == PLUG_KIND_TRANSLATION)
    memcpy (transform.translation, value, sizeof transform.translation);
  else if (kind == PLUG_KIND_ROTATION)
    memcpy (transform.rotation, value, sizeof transform.rotation);
  else
    memcpy (transform.scale, value, sizeof transform.scale);
  return plug_affine_from_transform (&transform);
}

/* The track of a stage, or NULL if it is always at rest. */
static const PlugTrack *
get_track (const PlugBudget *budget, guint node, guint stage)
{
  return plug_stage_property (&budget->header->nodes[node], stage) != PLUG_NONE
      ? budget->tracks[stage]
      : NULL;
}

static void
load_tracks (PlugBudget *budget, guint node)
{
  for (guint stage = 0; stage < PLUG_N_STAGES; stage++) {
    int property = plug_stage_property (&budget->header->nodes[node], stage);

    if (property == PLUG_NONE)
      continue;
    plug_track_load (budget->tracks[stage], budget->header, budget->clip, property);
    plug_outliers_keep (budget->nodes[node].outliers, budget->tracks[stage]);
  }
}

/* The box round a translation or scale, in the frames that are not kept. */
static Box
find_box (const PlugBudget *budget, guint node, guint stage)
{
  const PlugTrack *track = get_track (budget, node, stage);
  const float *values =
      track ? track->source : plug_stage_rest (&budget->header->nodes[node], stage);
  gsize n_frames = track ? track->n_frames : 1;
  float neutral = plug_stage_kind (stage) == PLUG_KIND_SCALE ? 1 : 0;
  float lowest[3] = { INFINITY, INFINITY, INFINITY };
  float highest[3] = { -INFINITY, -INFINITY, -INFINITY };

  for (gsize frame = 0; frame < n_frames; frame++) {
    if (track != NULL && track->kept[frame])
      continue;
    for (guint i = 0; i < 3; i++) {
      float value = isfinite (values[3 * frame + i]) ? values[3 * frame + i] : neutral;

      lowest[i] = MIN (lowest[i], value);
      highest[i] = MAX (highest[i], value);
    }
  }
  if (lowest[0] > highest[0])
    return (Box){ { neutral, neutral, neutral }, { neutral, neutral, neutral } };
  return (Box){ plug_vec_load (lowest), plug_vec_load (highest) };
}

static PlugVec
largest_sizes (Box box)
{
  return (PlugVec){ MAX (-box.lowest.x, box.highest.x), MAX (-box.lowest.y, box.highest.y),
    MAX (-box.lowest.z, box.highest.z) };
}

static double
largest_part (PlugVec v)
{
  return MAX (v.x, MAX (v.y, v.z));
}

/* The least share of its largest size that a value between the two has. */
static double
find_dip (double lowest, double highest)
{
  return lowest == highest ? 1 : lowest > 0 ? lowest / highest : highest < 0 ? highest / lowest : 0;
}

static double
find_deepest_dip (Box box)
{
  return fmin (find_dip (box.lowest.x, box.highest.x),
      fmin (find_dip (box.lowest.y, box.highest.y), find_dip (box.lowest.z, box.highest.z)));
}

/* Whether every frame holds a value that can be adjusted. */
static gboolean
is_regular (const PlugTrack *track)
{
  gboolean regular = TRUE;

  for (guint frame = 0; frame < track->n_frames; frame++) {
    const float *value = plug_track_source (track, frame);
    float sum = 0;

    for (guint i = 0; i < track->width; i++)
      sum += fabsf (value[i]);
    regular &= isfinite (sum) && (sum > 0 || track->property->kind != PLUG_KIND_ROTATION);
  }
  return regular;
}

/* Making up for a parent keeps a property moving, which is dear if it would mostly be still. */
static gboolean
is_mostly_moving (const PlugTrack *track)
{
  guint n_wanted = track->n_frames / MOVING_EVERY;
  guint frame = 0;

  for (guint run = 0; run < n_wanted && frame < track->n_frames; run++)
    frame = plug_track_end_of_run (track, frame);
  return frame < track->n_frames;
}

static PlugLoop
choose_loop (const PlugBudget *budget, guint node, guint stage, gboolean is_even)
{
  const PlugTrack *track = get_track (budget, node, stage);
  PlugKind kind = plug_stage_kind (stage);

  if (track == NULL || plug_track_is_held (track))
    return PLUG_LOOP_EXACT;
  if (budget->is_sparse || kind == PLUG_KIND_SCALE || !is_regular (track) ||
      !is_mostly_moving (track))
    return PLUG_LOOP_OPEN;
  if (kind == PLUG_KIND_ROTATION)
    return is_even && track->property->axes[0] == '\0' ? PLUG_LOOP_CLOSED : PLUG_LOOP_OPEN;

  Box box = find_box (budget, node, stage);

  return box.lowest.x < box.highest.x && box.lowest.y < box.highest.y &&
          box.lowest.z < box.highest.z
      ? PLUG_LOOP_CLOSED
      : PLUG_LOOP_OPEN;
}

/* The worst of all the parents that @node has, or of the world if it has none. */
static PlugNodeBudget
combine_parents (const PlugBudget *budget, guint node)
{
  const PlugHierarchy *hierarchy = budget->hierarchy;
  PlugNodeBudget worst = { .largest_scale = 1, .smallest_scale = 1, .dip = 1 };

  for (guint i = hierarchy->first_parent[node]; i < hierarchy->first_parent[node + 1]; i++) {
    const PlugNodeBudget *parent = &budget->nodes[hierarchy->parents[i]];

    if (i == hierarchy->first_parent[node])
      worst = *parent;
    worst.n_lossy = MAX (worst.n_lossy, parent->n_lossy);
    worst.largest_scale = MAX (worst.largest_scale, parent->largest_scale);
    worst.smallest_scale = MIN (worst.smallest_scale, parent->smallest_scale);
    worst.dip = MIN (worst.dip, parent->dip);
    worst.rounding = MAX (worst.rounding, parent->rounding);
    worst.depth = MAX (worst.depth, parent->depth);
  }
  return worst;
}

/* An outlier magnifies the errors of the nodes above it and below it alike. This passes it down,
 * while the node's tracks are loaded. */
static void
find_outliers (PlugBudget *budget, guint node)
{
  const PlugHierarchy *hierarchy = budget->hierarchy;
  GBytes **outliers = &budget->nodes[node].outliers;

  for (guint i = hierarchy->first_parent[node]; i < hierarchy->first_parent[node + 1]; i++)
    plug_outliers_merge (outliers, budget->nodes[hierarchy->parents[i]].outliers);
  for (guint stage = 0; stage < PLUG_N_STAGES; stage++) {
    const PlugTrack *track = get_track (budget, node, stage);
    g_autoptr (GBytes) found = track != NULL ? plug_outliers_find (track) : NULL;

    plug_outliers_merge (outliers, found);
  }
  for (guint stage = 0; stage < PLUG_N_STAGES; stage++)
    plug_outliers_keep (*outliers, budget->tracks[stage]);
}

static void
survey_node (PlugBudget *budget, guint node, double tolerance)
{
  PlugNodeBudget above = combine_parents (budget, node);
  PlugNodeBudget *own = &budget->nodes[node];
  gboolean is_even = above.largest_scale <= above.smallest_scale * MOST_UNEVEN_SCALE;

  load_tracks (budget, node);
  find_outliers (budget, node);
  own->n_lossy = above.n_lossy;
  for (guint stage = 0; stage < PLUG_N_STAGES; stage++) {
    own->loops[stage] = choose_loop (budget, node, stage, is_even);
    own->n_lossy += own->loops[stage] != PLUG_LOOP_EXACT;
  }
  own->is_measured = own->n_lossy > 0;

  Box scales = find_box (budget, node, PLUG_STAGE_SCALE);
  PlugVec scale = largest_sizes (scales);

  own->length = plug_vec_length (largest_sizes (find_box (budget, node, PLUG_STAGE_TRANSLATION)));
  own->stretch = largest_part (scale);
  own->largest_scale = above.largest_scale * own->stretch;
  own->smallest_scale = above.smallest_scale * MIN (scale.x, MIN (scale.y, scale.z));
  own->dip = MAX (above.dip * find_deepest_dip (scales), DEEPEST_DIP);
  own->depth = above.depth + 1;

  /* Reading text rounds this translation and every rotation above it; so does writing it. */
  own->rounding = above.rounding +
      MIN (own->length * above.largest_scale, TEXT_DISTANCE) * FLT_EPSILON * own->depth;
  own->tolerance = tolerance -
      MIN (own->rounding + PLUG_SHELL * FLT_EPSILON * own->depth, MOST_ROUNDING * tolerance);
  own->strictness = 1;
}

static void
report_to_parents (PlugBudget *budget, guint node)
{
  const PlugHierarchy *hierarchy = budget->hierarchy;
  const PlugNodeBudget *own = &budget->nodes[node];

  for (guint i = hierarchy->first_parent[node]; i < hierarchy->first_parent[node + 1]; i++) {
    PlugNodeBudget *parent = &budget->nodes[hierarchy->parents[i]];

    plug_outliers_merge (&parent->outliers, own->outliers);
    parent->is_measured |= own->is_measured;
    parent->extent = MAX (parent->extent, own->length + own->stretch * own->extent);
  }
}

PlugBudget *
plug_budget_new (const PlugHeader *header, const PlugClip *clip, const PlugHierarchy *hierarchy,
    double tolerance)
{
  PlugBudget *budget = g_new0 (PlugBudget, 1);

  budget->header = header;
  budget->clip = clip;
  budget->hierarchy = hierarchy;
  budget->is_sparse = plug_header_get_metadata (header, PLUG_KEY_SPARSE_UPDATES) != NULL;
  budget->nodes = g_new0 (PlugNodeBudget, header->n_nodes + 1);
  for (guint stage = 0; stage < PLUG_N_STAGES; stage++)
    budget->tracks[stage] = plug_track_new (clip->n_frames);
  for (guint i = 0; i < header->n_nodes; i++)
    survey_node (budget, hierarchy->order[i], tolerance);
  for (guint i = header->n_nodes; i-- > 0;)
    report_to_parents (budget, hierarchy->order[i]);
  return budget;
}

static void
forget_probes (PlugBudget *budget)
{
  for (guint i = 0; i < budget->header->n_nodes; i++)
    g_clear_pointer (&budget->nodes[i].inherited, g_array_unref);
}

void
plug_budget_free (PlugBudget *budget)
{
  forget_probes (budget);
  for (guint i = 0; i < budget->header->n_nodes; i++)
    g_clear_pointer (&budget->nodes[i].outliers, g_bytes_unref);
  for (guint stage = 0; stage < PLUG_N_STAGES; stage++)
    plug_track_free (budget->tracks[stage]);
  g_free (budget->nodes);
  g_free (budget);
}

/* Adds each probe as it lies before a stage that has exactly @value. */
static void
pull_through_values (const PlugProbes *after, PlugKind kind, const float *value, PlugProbes *before)
{
  PlugAffine affine = plug_stage_affine (kind, value);
  PlugVec scale = { fabs (affine.axis[0].x), fabs (affine.axis[1].y), fabs (affine.axis[2].z) };

  for (guint i = 0; i < after->n_probes; i++) {
    PlugProbe probe = after->probes[i];

    probe.centre = plug_affine_apply (&affine, probe.centre);
    probe.radius *= kind == PLUG_KIND_SCALE ? largest_part (scale) : 1;
    plug_probes_add (before, probe);
  }
}

static void
pull_through_held (const PlugProbes *after, const PlugTrack *track, PlugProbes *before)
{
  for (guint frame = 0, end; frame < track->n_frames; frame = end) {
    end = plug_track_end_of_run (track, frame);
    /* Where a frame is kept, so are those above it, and they have no error to answer for. */
    if (memchr (track->kept + frame, FALSE, end - frame) != NULL)
      pull_through_values (after, track->property->kind, plug_track_source (track, frame), before);
  }
}

/* Probes before a stage that cannot mend them: balls that hold wherever it takes them. */
static void
pull_through_range (const PlugProbes *after, PlugKind kind, Box box, PlugProbes *before)
{
  PlugVec middle = plug_vec_scale (plug_vec_add (box.lowest, box.highest), 0.5);
  double spread = plug_vec_length (plug_vec_subtract (box.highest, middle));

  for (guint i = 0; i < after->n_probes; i++) {
    PlugProbe probe = after->probes[i];

    if (kind == PLUG_KIND_TRANSLATION) {
      probe.centre = plug_vec_add (probe.centre, middle);
      probe.radius += spread;
    } else {
      probe.radius += plug_vec_length (probe.centre);
      probe.radius *= kind == PLUG_KIND_SCALE ? largest_part (largest_sizes (box)) : 1;
      probe.centre = (PlugVec){ 0, 0, 0 };
    }
    plug_probes_add (before, probe);
  }
}

/* A free rotation mends everything but the place of its own origin. */
static void
pull_through_free_rotation (const PlugProbes *after, double tolerance, PlugProbes *before)
{
  PlugProbe origin = { .limit = ORIGIN_LIMIT * tolerance };

  for (guint i = 0; i < after->n_probes; i++)
    origin.limit = MIN (origin.limit, after->probes[i].limit);
  origin.aim = MIN (ORIGIN_AIM * tolerance, origin.limit);
  plug_probes_add (before, origin);
}

static void
scale_limits (PlugProbes *probes, double limit_factor, double aim_factor)
{
  for (guint i = 0; i < probes->n_probes; i++) {
    probes->probes[i].limit *= limit_factor;
    probes->probes[i].aim *= aim_factor;
  }
}

/* @n_lossy counts the stages that are not exact from a root down to this one. */
static void
pull_through_stage (const PlugBudget *budget, guint node, guint stage, guint n_lossy,
    PlugProbes *after, PlugProbes *before)
{
  const PlugNodeBudget *own = &budget->nodes[node];
  const PlugTrack *track = get_track (budget, node, stage);
  PlugKind kind = plug_stage_kind (stage);
  PlugLoop loop = own->loops[stage];

  before->n_probes = 0;
  if (track == NULL) {
    pull_through_values (
        after, kind, plug_stage_rest (&budget->header->nodes[node], stage), before);
  } else if (loop == PLUG_LOOP_EXACT) {
    pull_through_held (after, track, before);
  } else if (loop == PLUG_LOOP_CLOSED && kind == PLUG_KIND_ROTATION) {
    pull_through_free_rotation (after, own->tolerance * own->strictness, before);
  } else {
    Box unused = { { 0, 0, 0 }, { 0, 0, 0 } };

    pull_through_range (
        after, kind, kind == PLUG_KIND_ROTATION ? unused : find_box (budget, node, stage), before);
  }

  /* Open stages get equal shares. A closed one needs only enough room to be sure of finding a
   * value. Where errors have to add up in the worst case, a stage is held to its share alone. */
  if (loop == PLUG_LOOP_OPEN)
    scale_limits (before, 1 - 1.0 / n_lossy, 1 - 1.0 / n_lossy);
  else if (loop == PLUG_LOOP_CLOSED)
    scale_limits (before, 1 - CLOSED_RESERVE / n_lossy, 1);
  if (loop == PLUG_LOOP_OPEN && budget->is_sparse)
    scale_limits (after, 1.0 / n_lossy, 1.0 / n_lossy);
}

/* The node's own points, in its own space. */
static void
add_shell (const PlugBudget *budget, guint node, PlugProbes *probes)
{
  const PlugNodeBudget *own = &budget->nodes[node];
  double lever = plug_shell_lever (own->smallest_scale * own->dip);
  double limit = own->tolerance * own->strictness;
  const PlugVec points[] = { { 0, 0, 0 }, { lever, 0, 0 }, { 0, lever, 0 }, { 0, 0, lever } };

  for (guint i = 0; i < G_N_ELEMENTS (points); i++)
    plug_probes_add (probes, (PlugProbe){ points[i], 0, limit, limit });
}

static void
load_inherited (const PlugNodeBudget *own, PlugProbes *probes)
{
  probes->n_probes = own->inherited != NULL ? own->inherited->len : 0;
  if (probes->n_probes > 0)
    memcpy (probes->probes, own->inherited->data, probes->n_probes * sizeof (PlugProbe));
}

static void
pull_through_node (
    PlugBudget *budget, guint node, PlugProbes probes[PLUG_N_STAGES], PlugProbes *for_parent)
{
  const PlugNodeBudget *own = &budget->nodes[node];
  guint n_lossy = own->n_lossy;

  load_tracks (budget, node);
  load_inherited (own, &probes[PLUG_N_STAGES - 1]);
  add_shell (budget, node, &probes[PLUG_N_STAGES - 1]);
  for (guint stage = PLUG_N_STAGES; stage-- > 0;) {
    pull_through_stage (
        budget, node, stage, n_lossy, &probes[stage], stage > 0 ? &probes[stage - 1] : for_parent);
    n_lossy -= own->loops[stage] != PLUG_LOOP_EXACT;
  }
}

void
plug_budget_load (PlugBudget *budget, guint node, PlugProbes probes[PLUG_N_STAGES])
{
  PlugProbes unused;

  pull_through_node (budget, node, probes, &unused);
}

static void
bequeath (PlugNodeBudget *parent, const PlugProbes *probes)
{
  PlugProbes all;

  load_inherited (parent, &all);
  for (guint i = 0; i < probes->n_probes; i++)
    plug_probes_add (&all, probes->probes[i]);
  if (parent->inherited == NULL)
    parent->inherited = g_array_new (FALSE, FALSE, sizeof (PlugProbe));
  g_array_set_size (parent->inherited, 0);
  g_array_append_vals (parent->inherited, all.probes, all.n_probes);
}

void
plug_budget_share (PlugBudget *budget)
{
  const PlugHierarchy *hierarchy = budget->hierarchy;

  forget_probes (budget);
  for (guint i = budget->header->n_nodes; i-- > 0;) {
    guint node = hierarchy->order[i];
    gboolean is_pulled = FALSE;
    PlugProbes probes[PLUG_N_STAGES];
    PlugProbes for_parent;

    for (guint j = hierarchy->first_parent[node]; j < hierarchy->first_parent[node + 1]; j++) {
      PlugNodeBudget *parent = &budget->nodes[hierarchy->parents[j]];

      if (parent->n_lossy == 0)
        continue;
      if (!is_pulled)
        pull_through_node (budget, node, probes, &for_parent);
      is_pulled = TRUE;
      bequeath (parent, &for_parent);
    }
  }
}
