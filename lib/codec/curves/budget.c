/* Surveys a clip: how each stage will be coded, and how much error each node can have. */
#include "codec/curves/budget.h"

#include "codec/curves/outliers.h"
#include "model/difference.h"

#include <float.h>

/* The bound from text to text is promised this far out, and may take this much of the tolerance. */
#define TEXT_DISTANCE 128
#define MOST_ROUNDING 0.75

/* Beyond this a turn in a scaled space is too far from being a turn for a child to undo it. */
#define MOST_UNEVEN_SCALE 1.05

/* Allowing for a deeper dip in scale would cost more in every frame than a stricter pass does. */
#define DEEPEST_DIP 0.5

/* A property is mostly still unless it changes in one frame out of this many. */
#define MOVING_EVERY 16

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

void
plug_budget_load_tracks (PlugBudget *budget, guint node)
{
  for (guint stage = 0; stage < PLUG_N_STAGES; stage++) {
    int property = plug_stage_property (&budget->header->nodes[node], stage);

    if (property == PLUG_NONE)
      continue;
    plug_track_load (budget->tracks[stage], budget->header, budget->clip, property);
    plug_outliers_keep (budget->nodes[node].outliers, budget->tracks[stage]);
  }
}

static PlugBox
find_box (const PlugBudget *budget, guint node, guint stage)
{
  const PlugTrack *track = plug_budget_track (budget, node, stage);

  if (track != NULL)
    return plug_box_around (track);
  return plug_box_at (
      plug_stage_kind (stage), plug_stage_rest (&budget->header->nodes[node], stage));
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
  const PlugTrack *track = plug_budget_track (budget, node, stage);
  PlugKind kind = plug_stage_kind (stage);

  if (track == NULL || plug_track_is_held (track))
    return PLUG_LOOP_EXACT;
  if (budget->is_sparse || kind == PLUG_KIND_SCALE || !is_regular (track) ||
      !is_mostly_moving (track))
    return PLUG_LOOP_OPEN;
  if (kind == PLUG_KIND_ROTATION)
    return is_even && track->property->axes[0] == '\0' ? PLUG_LOOP_CLOSED : PLUG_LOOP_OPEN;
  return plug_box_has_volume (budget->nodes[node].translations) ? PLUG_LOOP_CLOSED : PLUG_LOOP_OPEN;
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
    const PlugTrack *track = plug_budget_track (budget, node, stage);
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

  plug_budget_load_tracks (budget, node);
  find_outliers (budget, node);
  own->translations = find_box (budget, node, PLUG_STAGE_TRANSLATION);
  own->scales = find_box (budget, node, PLUG_STAGE_SCALE);
  own->n_lossy = above.n_lossy;
  for (guint stage = 0; stage < PLUG_N_STAGES; stage++) {
    own->loops[stage] = choose_loop (budget, node, stage, is_even);
    own->n_lossy += own->loops[stage] != PLUG_LOOP_EXACT;
  }
  own->is_measured = own->n_lossy > 0;

  PlugVec scale = plug_box_sizes (own->scales);
  double length = plug_vec_length (plug_box_sizes (own->translations)) * above.largest_scale;

  own->largest_scale = above.largest_scale * plug_box_largest_size (own->scales);
  own->smallest_scale = above.smallest_scale * MIN (scale.x, MIN (scale.y, scale.z));
  own->dip = MAX (above.dip * plug_box_dip (own->scales), DEEPEST_DIP);
  own->depth = above.depth + 1;

  /* Reading text rounds this translation and every rotation above it; so does writing it. */
  own->rounding = above.rounding + MIN (length, TEXT_DISTANCE) * FLT_EPSILON * own->depth;
  own->tolerance = tolerance -
      MIN (own->rounding + PLUG_SHELL * FLT_EPSILON * own->depth, MOST_ROUNDING * tolerance);
  own->strictness = 1;
}

static void
report_to_parents (PlugBudget *budget, guint node)
{
  const PlugHierarchy *hierarchy = budget->hierarchy;
  const PlugNodeBudget *own = &budget->nodes[node];
  double extent = plug_vec_length (plug_box_sizes (own->translations)) +
      plug_box_largest_size (own->scales) * own->extent;

  for (guint i = hierarchy->first_parent[node]; i < hierarchy->first_parent[node + 1]; i++) {
    PlugNodeBudget *parent = &budget->nodes[hierarchy->parents[i]];

    plug_outliers_merge (&parent->outliers, own->outliers);
    parent->is_measured |= own->is_measured;
    parent->extent = MAX (parent->extent, extent);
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

void
plug_budget_free (PlugBudget *budget)
{
  for (guint i = 0; i < budget->header->n_nodes; i++) {
    g_clear_pointer (&budget->nodes[i].outliers, g_bytes_unref);
    g_clear_pointer (&budget->nodes[i].inherited, g_array_unref);
  }
  for (guint stage = 0; stage < PLUG_N_STAGES; stage++)
    plug_track_free (budget->tracks[stage]);
  g_free (budget->nodes);
  g_free (budget);
}
