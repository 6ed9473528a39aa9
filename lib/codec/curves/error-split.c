#include "codec/curves/error-split.h"

#include "model/difference.h"

/* The fractions of the tolerance that are the limit and the target for the origin of a freely
 * rotating node. The rest is left for the node's own rotation. */
#define ORIGIN_LIMIT 0.9
#define ORIGIN_TARGET 0.58

/* The fraction of a limit that the closed-loop parts on a path withhold from their ancestors. */
#define CLOSED_RESERVE 0.05

/* Each pull_through function moves probes from the space @after a part of a transform into the
 * space @before it. This one is for a part that is exactly @value. */
static void
pull_through_values (const PlugProbes *after, PlugKind kind, const float *value, PlugProbes *before)
{
  PlugAffine affine = plug_part_affine (kind, value);
  double stretch = kind == PLUG_KIND_SCALE
      ? plug_value_range_largest_size (plug_value_range_at (kind, value))
      : 1;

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
    /* An exact frame is also exact in every ancestor, so it needs no probes. */
    if (memchr (track->is_exact + frame, FALSE, end - frame) != NULL)
      pull_through_values (after, track->property->kind, plug_track_source (track, frame), before);
  }
}

/* For a part that cannot correct the probes' errors. Each probe grows to a ball that covers every
 * value in @range, which a rotation ignores. */
static void
pull_through_range (
    const PlugProbes *after, PlugKind kind, PlugValueRange range, PlugProbes *before)
{
  PlugVec middle = plug_vec_scale (plug_vec_add (range.lowest, range.highest), 0.5);
  double spread = plug_vec_length (plug_vec_subtract (range.highest, middle));

  for (guint i = 0; i < after->n_probes; i++) {
    PlugProbe probe = after->probes[i];

    if (kind == PLUG_KIND_TRANSLATION) {
      probe.centre = plug_vec_add (probe.centre, middle);
      probe.radius += spread;
    } else {
      probe.radius += plug_vec_length (probe.centre);
      probe.radius *= kind == PLUG_KIND_SCALE ? plug_value_range_largest_size (range) : 1;
      probe.centre = (PlugVec){ 0, 0, 0 };
    }
    plug_probes_add (before, probe);
  }
}

/* A closed-loop rotation corrects every error but that of its own origin. */
static void
pull_through_free_rotation (const PlugProbes *after, double tolerance, PlugProbes *before)
{
  PlugProbe origin = { .limit = ORIGIN_LIMIT * tolerance };

  for (guint i = 0; i < after->n_probes; i++)
    origin.limit = MIN (origin.limit, after->probes[i].limit);
  origin.target = MIN (ORIGIN_TARGET * tolerance, origin.limit);
  plug_probes_add (before, origin);
}

static void
scale_limits (PlugProbes *probes, double limit_factor, double target_factor)
{
  for (guint i = 0; i < probes->n_probes; i++) {
    probes->probes[i].limit *= limit_factor;
    probes->probes[i].target *= target_factor;
  }
}

/* @n_lossy counts the parts that are not exact from a root down to this one. */
static void
pull_through_part (const PlugBudget *budget, guint node, guint part, guint n_lossy,
    PlugProbes *after, PlugProbes *before)
{
  const PlugNodeBudget *own = &budget->nodes[node];
  const PlugTrack *track = plug_budget_track (budget, node, part);
  PlugKind kind = plug_part_kind (part);
  PlugLoop loop = own->loops[part];

  before->n_probes = 0;
  if (track == NULL) {
    pull_through_values (after, kind, plug_part_rest (&budget->header->nodes[node], part), before);
  } else if (loop == PLUG_LOOP_EXACT) {
    pull_through_held (after, track, before);
  } else if (loop == PLUG_LOOP_CLOSED && kind == PLUG_KIND_ROTATION) {
    pull_through_free_rotation (after, own->tolerance * own->strictness, before);
  } else {
    pull_through_range (
        after, kind, kind == PLUG_KIND_SCALE ? own->scales : own->translations, before);
  }

  /* Open-loop parts split the limit equally. A closed-loop part needs only a small reserve, to be
   * sure of finding a value. In a sparse stream errors can add up in the worst way, so each part
   * must also keep within its own fraction. */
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
  double lever = plug_shell_lever (own->smallest_scale * own->scale_ratio);
  double limit = own->tolerance * own->strictness;
  const PlugVec points[] = { { 0, 0, 0 }, { lever, 0, 0 }, { 0, lever, 0 }, { 0, 0, lever },
    { 0, 0, -lever } };

  for (guint i = 0; i < G_N_ELEMENTS (points) - !budget->header->was_z_up; i++)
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
    PlugBudget *budget, guint node, PlugProbes probes[PLUG_N_PARTS], PlugProbes *for_parent)
{
  const PlugNodeBudget *own = &budget->nodes[node];
  guint n_lossy = own->n_lossy;

  plug_budget_load_tracks (budget, node);
  load_inherited (own, &probes[PLUG_N_PARTS - 1]);
  add_shell (budget, node, &probes[PLUG_N_PARTS - 1]);
  for (guint part = PLUG_N_PARTS; part-- > 0;) {
    pull_through_part (
        budget, node, part, n_lossy, &probes[part], part > 0 ? &probes[part - 1] : for_parent);
    n_lossy -= own->loops[part] != PLUG_LOOP_EXACT;
  }
}

void
plug_error_split_load (PlugBudget *budget, guint node, PlugProbes probes[PLUG_N_PARTS])
{
  PlugProbes unused;

  pull_through_node (budget, node, probes, &unused);
}

static void
pass_to_parent (PlugNodeBudget *parent, const PlugProbes *probes)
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
plug_error_split_gather (PlugBudget *budget)
{
  const PlugHierarchy *hierarchy = budget->hierarchy;

  for (guint i = 0; i < budget->header->n_nodes; i++)
    g_clear_pointer (&budget->nodes[i].inherited, g_array_unref);
  for (guint i = budget->header->n_nodes; i-- > 0;) {
    guint node = hierarchy->order[i];
    gboolean is_pulled = FALSE;
    PlugProbes probes[PLUG_N_PARTS];
    PlugProbes for_parent;

    for (guint j = hierarchy->first_parent[node]; j < hierarchy->first_parent[node + 1]; j++) {
      PlugNodeBudget *parent = &budget->nodes[hierarchy->parents[j]];

      if (parent->n_lossy == 0)
        continue;
      if (!is_pulled)
        pull_through_node (budget, node, probes, &for_parent);
      is_pulled = TRUE;
      pass_to_parent (parent, &for_parent);
    }
  }
}
