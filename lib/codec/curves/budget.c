/* Surveys a clip: how each part will be coded, and how much error each node can have. */
#include "codec/curves/budget.h"

#include "codec/curves/outliers.h"
#include "model/difference.h"
#include "model/origin.h"

#include <float.h>

/* The bound also covers reading from text and writing back to it, up to PLUG_ORIGIN_NEAR_DISTANCE
 * from the origin. That rounding may use at most this fraction of the tolerance. */
#define MOST_ROUNDING 0.75

/* Under a parent scaled more unevenly than this, a rotation also shears, so a child cannot correct
 * its parent's error by rotating. */
#define MOST_UNEVEN_SCALE 1.05

/* A scale that shrinks further than this within a clip is left to a stricter pass. Budgeting for it
 * would cost bits in every frame. */
#define MIN_SCALE_RATIO 0.5

/* A property is mostly still unless it changes in one frame out of this many. */
#define MOVING_EVERY 16

PlugAffine
plug_part_affine (PlugKind kind, const float *value)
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
  for (guint part = 0; part < PLUG_N_PARTS; part++) {
    int property = plug_part_property (&budget->header->nodes[node], part);

    if (property == PLUG_NONE)
      continue;
    plug_track_load (budget->tracks[part], budget->header, budget->clip, property);
    plug_outliers_mark (budget->nodes[node].outliers, budget->tracks[part]);
  }
}

static PlugValueRange
find_range (const PlugBudget *budget, guint node, guint part)
{
  const PlugTrack *track = plug_budget_track (budget, node, part);

  if (track != NULL)
    return plug_value_range_around (track);
  return plug_value_range_at (
      plug_part_kind (part), plug_part_rest (&budget->header->nodes[node], part));
}

/* Whether every value is finite, and no rotation is zero. */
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

/* Correcting a parent's error changes a property in every frame, which wastes bits if it is
 * otherwise mostly still. */
static gboolean
is_mostly_moving (const PlugTrack *track)
{
  guint n_wanted = track->n_frames / MOVING_EVERY;

  return plug_track_count_runs (track, n_wanted + 1) > n_wanted;
}

static PlugLoop
choose_loop (const PlugBudget *budget, guint node, guint part, gboolean is_even)
{
  const PlugTrack *track = plug_budget_track (budget, node, part);
  PlugKind kind = plug_part_kind (part);

  if (track == NULL || plug_track_is_held (track))
    return PLUG_LOOP_EXACT;
  if (budget->is_sparse || kind == PLUG_KIND_SCALE || !is_regular (track) ||
      !is_mostly_moving (track))
    return PLUG_LOOP_OPEN;
  if (kind == PLUG_KIND_ROTATION)
    return is_even && track->property->axes[0] == '\0' ? PLUG_LOOP_CLOSED : PLUG_LOOP_OPEN;
  return plug_value_range_has_volume (budget->nodes[node].translations) ? PLUG_LOOP_CLOSED
                                                                        : PLUG_LOOP_OPEN;
}

/* The worst of all the parents that @node has, or of the world if it has none. */
static PlugNodeBudget
combine_parents (const PlugBudget *budget, guint node)
{
  const PlugHierarchy *hierarchy = budget->hierarchy;
  PlugNodeBudget worst = { .largest_scale = 1, .smallest_scale = 1, .scale_ratio = 1 };

  for (guint i = hierarchy->first_parent[node]; i < hierarchy->first_parent[node + 1]; i++) {
    const PlugNodeBudget *parent = &budget->nodes[hierarchy->parents[i]];

    if (i == hierarchy->first_parent[node])
      worst = *parent;
    worst.n_lossy = MAX (worst.n_lossy, parent->n_lossy);
    worst.largest_scale = MAX (worst.largest_scale, parent->largest_scale);
    worst.smallest_scale = MIN (worst.smallest_scale, parent->smallest_scale);
    worst.scale_ratio = MIN (worst.scale_ratio, parent->scale_ratio);
    worst.rounding = MAX (worst.rounding, parent->rounding);
    worst.depth = MAX (worst.depth, parent->depth);
  }
  return worst;
}

/* An outlier magnifies the errors of the node's ancestors and descendants, so they all store that
 * frame exactly. This passes outliers down, and report_to_parents() passes them up. The node's
 * tracks must be loaded. */
static void
find_outliers (PlugBudget *budget, guint node)
{
  const PlugHierarchy *hierarchy = budget->hierarchy;
  GBytes **outliers = &budget->nodes[node].outliers;

  for (guint i = hierarchy->first_parent[node]; i < hierarchy->first_parent[node + 1]; i++)
    plug_outliers_merge (outliers, budget->nodes[hierarchy->parents[i]].outliers);
  for (guint part = 0; part < PLUG_N_PARTS; part++) {
    const PlugTrack *track = plug_budget_track (budget, node, part);
    g_autoptr (GBytes) found = track != NULL ? plug_outliers_find (track) : NULL;

    plug_outliers_merge (outliers, found);
  }
  for (guint part = 0; part < PLUG_N_PARTS; part++)
    plug_outliers_mark (*outliers, budget->tracks[part]);
}

static void
survey_node (PlugBudget *budget, guint node, double tolerance)
{
  PlugNodeBudget above = combine_parents (budget, node);
  PlugNodeBudget *own = &budget->nodes[node];
  gboolean is_even = above.largest_scale <= above.smallest_scale * MOST_UNEVEN_SCALE;

  plug_budget_load_tracks (budget, node);
  find_outliers (budget, node);
  own->translations = find_range (budget, node, PLUG_PART_TRANSLATION);
  own->scales = find_range (budget, node, PLUG_PART_SCALE);
  own->n_lossy = above.n_lossy;
  for (guint part = 0; part < PLUG_N_PARTS; part++) {
    own->loops[part] = choose_loop (budget, node, part, is_even);
    own->n_lossy += own->loops[part] != PLUG_LOOP_EXACT;
  }
  own->is_measured = own->n_lossy > 0;

  PlugVec scale = plug_value_range_sizes (own->scales);
  double length =
      plug_vec_length (plug_value_range_sizes (own->translations)) * above.largest_scale;

  own->largest_scale = above.largest_scale * plug_value_range_largest_size (own->scales);
  own->smallest_scale = above.smallest_scale * MIN (scale.x, MIN (scale.y, scale.z));
  own->scale_ratio =
      MAX (above.scale_ratio * plug_value_range_scale_ratio (own->scales), MIN_SCALE_RATIO);
  own->depth = above.depth + 1;

  /* Reading text rounds this translation and every rotation above it; so does writing it. */
  own->rounding =
      above.rounding + MIN (length, PLUG_ORIGIN_NEAR_DISTANCE) * FLT_EPSILON * own->depth;
  own->tolerance = tolerance -
      MIN (own->rounding + PLUG_SHELL * FLT_EPSILON * own->depth, MOST_ROUNDING * tolerance);
  own->strictness = 1;
}

static void
report_to_parents (PlugBudget *budget, guint node)
{
  const PlugHierarchy *hierarchy = budget->hierarchy;
  const PlugNodeBudget *own = &budget->nodes[node];
  double extent = plug_vec_length (plug_value_range_sizes (own->translations)) +
      plug_value_range_largest_size (own->scales) * own->extent;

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
  for (guint part = 0; part < PLUG_N_PARTS; part++)
    budget->tracks[part] = plug_track_new (clip->n_frames);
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
  for (guint part = 0; part < PLUG_N_PARTS; part++)
    plug_track_free (budget->tracks[part]);
  g_free (budget->nodes);
  g_free (budget);
}
