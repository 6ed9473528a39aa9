#include "codec/curves/share.h"

#include "model/difference.h"

/* Of the tolerance, a freely turning node's origin may take this much, and is aimed at this much.
 * The rest is for the node's own rotation. */
#define ORIGIN_LIMIT 0.8
#define ORIGIN_AIM 0.6

/* The share of a limit that the closed stages on a path hold back from their ancestors. */
#define CLOSED_RESERVE 0.05

/* Adds each probe as it lies before a stage that has exactly @value. */
static void
pull_through_values (const PlugProbes *after, PlugKind kind, const float *value, PlugProbes *before)
{
  PlugAffine affine = plug_stage_affine (kind, value);
  double stretch = kind == PLUG_KIND_SCALE ? plug_box_largest_size (plug_box_at (kind, value)) : 1;

  for (guint i = 0; i < after->n_probes; i++) {
    PlugProbe probe = after->probes[i];

    probe.centre = plug_affine_apply (&affine, probe.centre);
    probe.radius *= stretch;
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

/* Probes before a stage that cannot mend them: balls that hold wherever it takes them. A
 * rotation has no use for @box. */
static void
pull_through_range (const PlugProbes *after, PlugKind kind, PlugBox box, PlugProbes *before)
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
      probe.radius *= kind == PLUG_KIND_SCALE ? plug_box_largest_size (box) : 1;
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
  const PlugTrack *track = plug_budget_track (budget, node, stage);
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
    pull_through_range (
        after, kind, kind == PLUG_KIND_SCALE ? own->scales : own->translations, before);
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

  plug_budget_load_tracks (budget, node);
  load_inherited (own, &probes[PLUG_N_STAGES - 1]);
  add_shell (budget, node, &probes[PLUG_N_STAGES - 1]);
  for (guint stage = PLUG_N_STAGES; stage-- > 0;) {
    pull_through_stage (
        budget, node, stage, n_lossy, &probes[stage], stage > 0 ? &probes[stage - 1] : for_parent);
    n_lossy -= own->loops[stage] != PLUG_LOOP_EXACT;
  }
}

void
plug_share_load (PlugBudget *budget, guint node, PlugProbes probes[PLUG_N_STAGES])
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
plug_share_gather (PlugBudget *budget)
{
  const PlugHierarchy *hierarchy = budget->hierarchy;

  for (guint i = 0; i < budget->header->n_nodes; i++)
    g_clear_pointer (&budget->nodes[i].inherited, g_array_unref);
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
