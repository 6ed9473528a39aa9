/* Nodes are coded parents first, each against its parent as that will be decoded, so that errors do
 * not add up along a limb. The result is then measured. If a node breaks the bound, it and its
 * ancestors are coded again: first with the nearest points instead of the cheapest, then on finer
 * grids, and in the end exactly. */
#include "codec/delta/quantiser.h"

#include "codec/bound.h"
#include "codec/delta/kinematics.h"
#include "codec/delta/scalar.h"
#include "model/difference.h"
#include "model/frame.h"

/* Held back from the limits, for rounding where frames are read from and written as text. */
#define TOLERANCE_MARGIN 0.001 /* a fraction */
#define DISTANCE_MARGIN 1e-5   /* metres */

/* How far one step may move a measured point, as a fraction of the bound. A property that has never
 * changed gets fine steps, which cost nothing between keyframes and leave more of the bound to
 * those that move. */
#define ROTATION_FRACTION 1.0
#define TRANSLATION_FRACTION 0.5
#define FINE_FRACTION 0.0625

/* Changing a level costs many bits, so a grid may be up to this many levels off its best. */
#define LEVEL_SLACK 8

#define LEAST_CHANGE 1e-6
#define MAX_PASSES 16

typedef struct {
  gboolean has_moved; /* since the first frame */
  gboolean has_level;
  PlugGridPoint origin; /* of its grid */
} Plan;

typedef struct {
  PlugPlacement placement;
  gboolean failed; /* it, or a node under it, broke the bound in this pass */
  guint n_failures;
} Outcome;

struct _PlugQuantiser {
  PlugHeader *header;
  PlugBound bound;
  const PlugDeltaHistory *history;
  PlugDeltaGrid grid;
  PlugKinematics kinematics;
  float *first_frame;

  const float *frame;
  float *decoded;
  PlugScalarState *scalars; /* by property */
  Plan *plans;              /* by property */
  PlugGridPoint *points;    /* by property */
  Outcome *outcomes;        /* by node */
};

/* The search for the point of one property of a node. */
typedef struct {
  guint index;
  const PlugPlacement *parent;
  gboolean prefers_cheap; /* take the cheapest point within the bound, not the nearest */

  PlugGridPoint best;
  int cost;
  double error;
} Search;

PlugQuantiser *
plug_quantiser_new (PlugHeader *header, PlugBound bound, const PlugDeltaHistory *history)
{
  PlugQuantiser *self = g_new0 (PlugQuantiser, 1);

  self->header = header;
  self->bound.tolerance = bound.tolerance * (1 - TOLERANCE_MARGIN);
  self->bound.distance = bound.distance - MIN (bound.distance / 10, DISTANCE_MARGIN);
  self->history = history;
  plug_delta_grid_init (&self->grid, header);
  plug_kinematics_init (&self->kinematics, header);
  self->decoded = g_new0 (float, header->n_values + 1);
  self->scalars = g_new0 (PlugScalarState, header->n_properties + 1);
  self->plans = g_new0 (Plan, header->n_properties + 1);
  self->points = g_new0 (PlugGridPoint, header->n_properties + 1);
  self->outcomes = g_new0 (Outcome, header->n_nodes + 1);
  return self;
}

void
plug_quantiser_follow_ranges (PlugQuantiser *self)
{
  const PlugHeader *header = self->header;

  for (guint i = 0; i < header->n_properties; i++)
    self->scalars[i].follows_range = !plug_property_is_shape (header, &header->properties[i]);
}

void
plug_quantiser_free (PlugQuantiser *self)
{
  plug_kinematics_clear (&self->kinematics);
  plug_delta_grid_clear (&self->grid);
  g_free (self->first_frame);
  g_free (self->decoded);
  g_free (self->scalars);
  g_free (self->plans);
  g_free (self->points);
  g_free (self->outcomes);
  g_free (self);
}

static void
set_point (PlugQuantiser *self, guint index, PlugGridPoint point)
{
  const PlugProperty *property = &self->header->properties[index];

  point.still = plug_kind_is_motion (property->kind) && !self->plans[index].has_moved;
  self->points[index] = point;
  plug_grid_to_values (&self->grid, property, &point, self->decoded + property->offset);
}

static void
keep_exactly (PlugQuantiser *self, guint index)
{
  const PlugProperty *property = &self->header->properties[index];

  set_point (self, index, plug_grid_exact (self->header, property, self->frame + property->offset));
}

static void
choose_value (PlugQuantiser *self, guint index)
{
  const PlugProperty *property = &self->header->properties[index];
  double tolerance = property->kind == PLUG_KIND_SCALAR ? self->bound.tolerance : 0;
  PlugGridPoint point;

  if (plug_scalar_quantise (
          &self->scalars[index], self->frame[property->offset], tolerance, &point))
    set_point (self, index, point);
  else
    keep_exactly (self, index);
}

static void
notice_change (PlugQuantiser *self, guint index)
{
  const PlugProperty *property = &self->header->properties[index];
  Plan *plan = &self->plans[index];

  for (guint i = 0; i < plug_kind_width (property->kind) && !plan->has_moved; i++) {
    guint at = property->offset + i;

    if (!(fabs ((double) self->frame[at] - self->first_frame[at]) <= LEAST_CHANGE))
      *plan = (Plan){ .has_moved = TRUE };
  }
  if (property->kind == PLUG_KIND_ROTATION)
    self->kinematics.joints[property->node].turns = plan->has_moved;
}

static double
find_best_step (const PlugQuantiser *self, const PlugProperty *property, gboolean has_moved)
{
  const PlugJoint *joint = &self->kinematics.joints[property->node];
  const float *scale = joint->local.scale;
  double distance = self->bound.distance;

  if (property->kind == PLUG_KIND_TRANSLATION) {
    double magnification =
        plug_kinematics_get_magnification (&self->kinematics, (guint) property->node);

    return distance * (has_moved ? TRANSLATION_FRACTION : FINE_FRACTION) /
        (magnification > 0 ? magnification : 1);
  }

  /* Near the middle of the grid, a step turns by four times its size in radians. */
  if (property->kind == PLUG_KIND_ROTATION)
    return distance *
        (has_moved ? ROTATION_FRACTION / joint->lever : FINE_FRACTION / joint->reach) / 4;

  double least_scale = fminf (fabsf (scale[0]), fminf (fabsf (scale[1]), fabsf (scale[2])));

  return distance * FINE_FRACTION * least_scale / joint->reach;
}

/* A twist about a long bone moves little, and so can have larger steps than a swing. */
static guint
find_best_twist (const PlugQuantiser *self, const PlugProperty *property)
{
  if (property->kind != PLUG_KIND_ROTATION || property->axes[0] != '\0')
    return 0;

  guint node = (guint) property->node;
  PlugVec bone = plug_quat_rotate (self->grid.bones[node], (PlugVec){ 0, 0, 1 });
  double slenderness = self->kinematics.joints[node].lever /
      plug_kinematics_get_radius (&self->kinematics, node, bone);
  guint twist = 0;

  while (twist < PLUG_TWIST_MAX && 2 << twist <= slenderness)
    twist++;
  return twist;
}

static void
plan_level (PlugQuantiser *self, guint index, gboolean keyframe)
{
  Plan *plan = &self->plans[index];
  guint best = plug_level_from_step (
      find_best_step (self, &self->header->properties[index], plan->has_moved));

  if (!plan->has_level || plan->origin.level > best + LEVEL_SLACK ||
      (keyframe && plan->origin.level + LEVEL_SLACK < best)) {
    plan->origin.level = best;
    plan->origin.twist =
        plan->has_moved ? find_best_twist (self, &self->header->properties[index]) : 0;
  }
  plan->has_level = TRUE;
}

/* A grid holds only finite values, and would make a unit quaternion of what is far from one. */
static gboolean
suits_grid (const PlugProperty *property, const float *values)
{
  if (property->kind != PLUG_KIND_ROTATION)
    return isfinite (plug_vec_length (plug_vec_load (values)));
  return fabs (plug_quat_dot (plug_quat_load (values), plug_quat_load (values)) - 1) < 0.01;
}

static PlugAffine
place_node (const PlugQuantiser *self, int node, const PlugPlacement *parent)
{
  PlugTransform transform = plug_frame_get_local (self->header, self->decoded, node);
  PlugAffine local = plug_affine_from_transform (&transform);

  return plug_affine_multiply (&parent->world, &local);
}

static double
measure_error (const PlugQuantiser *self, const PlugProperty *property, const Search *search)
{
  guint node = (guint) property->node;

  if (property->kind == PLUG_KIND_ROTATION) {
    PlugAffine world = place_node (self, property->node, search->parent);

    return plug_kinematics_get_error (&self->kinematics, node, &world);
  }

  PlugVec origin =
      plug_affine_apply (&search->parent->world, plug_vec_load (self->decoded + property->offset));

  return plug_vec_length (plug_vec_subtract (origin, self->kinematics.pose->world[node].origin)) /
      TRANSLATION_FRACTION;
}

static gboolean
is_settled (const PlugQuantiser *self, const Search *search)
{
  return search->prefers_cheap && search->error <= self->bound.distance;
}

static void
try_point (PlugQuantiser *self, Search *search, PlugGridPoint point)
{
  PlugWidths widths = plug_delta_history_get_widths (self->history, search->index, &point);
  int cost = (point.twist != 0 ? 2 : 3) * widths.main + widths.twist;

  if (is_settled (self, search) && cost > search->cost)
    return;
  set_point (self, search->index, point);

  double error = measure_error (self, &self->header->properties[search->index], search);
  gboolean saves = search->prefers_cheap && error <= self->bound.distance && cost < search->cost;

  if (saves || error < search->error) {
    search->best = point;
    search->cost = cost;
    search->error = error;
  }
}

/* Gives the place of @values in steps, or FALSE if the grid does not reach them. */
static gboolean
locate (const PlugQuantiser *self, guint index, const float *values, double *place)
{
  const PlugProperty *property = &self->header->properties[index];

  plug_grid_locate (&self->grid, property, values, &self->plans[index].origin,
      &self->history->frames[0][index], place);
  for (guint i = 0; i < 3; i++) {
    if (!(fabs (place[i]) < PLUG_MAX_COUNT))
      return FALSE;
  }
  return TRUE;
}

/* Tries the corners of the grid's cell that holds @values. */
static void
try_around (PlugQuantiser *self, Search *search, const float *values)
{
  double place[3];

  if (!locate (self, search->index, values, place))
    return;
  for (guint corner = 0; corner < 8; corner++) {
    PlugGridPoint point = self->plans[search->index].origin;
    gboolean is_new = TRUE;

    for (guint i = 0; i < 3; i++) {
      guint upper = corner >> i & 1;

      point.counts[i] = (gint32) floor (place[i]) + (gint32) upper;
      is_new &= !upper || place[i] != floor (place[i]);
    }
    if (is_new)
      try_point (self, search, point);
  }
}

/* The values that would correct the errors of the node's ancestors. */
static void
find_ideal (const PlugQuantiser *self, const PlugProperty *property, const PlugPlacement *parent,
    float *ideal)
{
  const float *rest = self->header->defaults + property->offset;
  guint node = (guint) property->node;

  if (property->kind == PLUG_KIND_ROTATION) {
    PlugTransform local = plug_frame_get_local (self->header, self->decoded, property->node);

    plug_quat_store (plug_kinematics_find_rotation (
                         &self->kinematics, node, parent, plug_vec_load (local.translation)),
        ideal);
    return;
  }

  plug_vec_store (plug_kinematics_find_translation (&self->kinematics, node, parent), ideal);
  /* The joint may have no channel for an axis on which it is at rest. */
  for (guint i = 0; i < 3; i++) {
    if (self->frame[property->offset + i] == rest[i])
      ideal[i] = rest[i];
  }
}

static void
improve_point (PlugQuantiser *self, guint index, const PlugPlacement *parent)
{
  const PlugProperty *property = &self->header->properties[index];
  const PlugGridPoint *held = &self->history->frames[0][index];
  PlugGridPoint nearest = self->points[index];
  Search search = { .index = index,
    .parent = parent,
    .prefers_cheap = self->outcomes[property->node].n_failures == 0,
    .best = nearest,
    .cost = G_MAXINT,
    .error = INFINITY };
  float ideal[4];

  if (plug_grid_is_same (held, &nearest))
    try_point (self, &search, *held);
  if (!is_settled (self, &search)) {
    find_ideal (self, property, parent, ideal);
    try_around (self, &search, ideal);
    try_point (self, &search, nearest);
  }
  set_point (self, index, search.best);
}

static void
choose_motion (PlugQuantiser *self, int index, const PlugPlacement *parent)
{
  if (index == PLUG_NONE)
    return;

  const PlugProperty *property = &self->header->properties[index];
  const float *values = self->frame + property->offset;
  const Plan *plan = &self->plans[index];
  double place[3];

  if (plan->origin.level == PLUG_LEVEL_EXACT || !suits_grid (property, values) ||
      !locate (self, (guint) index, values, place)) {
    keep_exactly (self, (guint) index);
    return;
  }

  PlugGridPoint nearest = plan->origin;

  for (guint i = 0; i < 3; i++)
    nearest.counts[i] = (gint32) rint (place[i]);
  set_point (self, (guint) index, nearest);
  if (plan->has_moved && property->kind != PLUG_KIND_SCALE)
    improve_point (self, (guint) index, parent);
}

/* Returns whether every node is within the bound. */
static gboolean
choose_nodes (PlugQuantiser *self)
{
  const PlugPlacement world = { PLUG_AFFINE_IDENTITY, PLUG_QUAT_IDENTITY };
  const PlugPose *pose = self->kinematics.pose;
  gboolean within = TRUE;

  for (guint i = 0; i < self->header->n_nodes; i++) {
    int node = (int) pose->order[i];
    const PlugNode *moved = &self->header->nodes[node];
    const PlugPlacement *parent =
        pose->parents[node] != PLUG_NONE ? &self->outcomes[pose->parents[node]].placement : &world;
    Outcome *outcome = &self->outcomes[node];

    choose_motion (self, moved->translation, parent);
    choose_motion (self, moved->scale, parent);
    choose_motion (self, moved->rotation, parent);

    PlugTransform local = plug_frame_get_local (self->header, self->decoded, node);

    outcome->placement.world = place_node (self, node, parent);
    outcome->placement.turn =
        plug_quat_multiply (parent->turn, plug_quat_normalize (plug_quat_load (local.rotation)));
    outcome->failed = !(plug_node_distance (self->header, &pose->world[node],
                            &outcome->placement.world) <= self->bound.distance);
    within &= !outcome->failed;
  }
  return within;
}

static void
refine (PlugQuantiser *self, int index, guint n_levels)
{
  if (index != PLUG_NONE)
    self->plans[index].origin.level -= MIN (n_levels, self->plans[index].origin.level);
}

static void
tighten_failed_nodes (PlugQuantiser *self)
{
  const PlugPose *pose = self->kinematics.pose;

  for (guint i = self->header->n_nodes; i-- > 0;) {
    guint node = pose->order[i];
    Outcome *outcome = &self->outcomes[node];

    if (!outcome->failed)
      continue;
    if (pose->parents[node] != PLUG_NONE)
      self->outcomes[pose->parents[node]].failed = TRUE;

    guint n_levels = (1u << outcome->n_failures++) - 1;

    refine (self, self->header->nodes[node].translation, n_levels);
    refine (self, self->header->nodes[node].rotation, n_levels);
    refine (self, self->header->nodes[node].scale, n_levels);
  }
}

/* FALSE if all motion has to be kept exactly. */
static gboolean
choose_pose (PlugQuantiser *self, gboolean keyframe)
{
  const PlugHeader *header = self->header;

  if (self->bound.distance == 0)
    return FALSE;

  plug_kinematics_update (&self->kinematics, self->frame);
  for (guint i = 0; i < header->n_properties; i++) {
    if (plug_kind_is_motion (header->properties[i].kind))
      plan_level (self, i, keyframe);
  }
  for (guint i = 0; i < header->n_nodes; i++)
    self->outcomes[i].n_failures = 0;

  for (guint pass = 0; pass < MAX_PASSES; pass++) {
    if (choose_nodes (self))
      return TRUE;
    tighten_failed_nodes (self);
  }
  return FALSE;
}

const PlugGridPoint *
plug_quantise (PlugQuantiser *self, const float *frame, gboolean keyframe)
{
  const PlugHeader *header = self->header;

  self->frame = frame;
  if (self->first_frame == NULL)
    self->first_frame = g_memdup2 (frame, header->n_values * sizeof (float));

  for (guint i = 0; i < header->n_properties; i++) {
    if (plug_kind_is_motion (header->properties[i].kind))
      notice_change (self, i);
    else
      choose_value (self, i);
  }
  if (!choose_pose (self, keyframe)) {
    for (guint i = 0; i < header->n_properties; i++) {
      if (plug_kind_is_motion (header->properties[i].kind))
        keep_exactly (self, i);
    }
  }
  return self->points;
}
