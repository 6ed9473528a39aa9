#include "model/select.h"

#include "base/containers.h"
#include "model/frame.h"
#include "model/origin.h"
#include "model/pose.h"

#include <string.h>

/* What dropped nodes may do, in some frame, to a node below them. */
typedef enum {
  DISPLACES = 1 << 0, /* moves it at all, even by a constant */
  MOVES = 1 << 1,
  TURNS = 1 << 2,
  SCALES = 1 << 3,
  STRETCHES = 1 << 4, /* scales unevenly */
  HIDES = 1 << 5,
  REPARENTS = 1 << 6,
} Effects;

/* What a node passes to its children in one frame. */
typedef struct {
  int anchor; /* the nearest kept node, itself or above, as an index in the output */
  gboolean active;
  gboolean displaced;
  PlugAffine offset; /* if @displaced: from the anchor as it is output to this node as it came */
} Fold;

typedef struct {
  guint from;
  guint to;
  guint width;
} Copy;

struct _PlugSelection {
  PlugHeader *input;
  PlugHeader *output;
  int *places;      /* by input node: its index in the output, or PLUG_NONE */
  Effects *effects; /* by input node: the effects that reach it */
  GArray *copies;

  /* Working space, or NULL if everything is kept. */
  PlugPose *pose;
  Fold *folds;
  gboolean *needed; /* by input node: whether it is kept or above one that is */
};

static gboolean
is_identity (const PlugTransform *transform)
{
  const float *t = transform->translation;
  const float *r = transform->rotation;
  const float *s = transform->scale;

  return t[0] == 0 && t[1] == 0 && t[2] == 0 && r[0] == 0 && r[1] == 0 && r[2] == 0 && s[0] == 1 &&
      s[1] == 1 && s[2] == 1;
}

static Effects
own_effects (const PlugNode *node)
{
  const float *scale = node->rest.scale;
  Effects effects = is_identity (&node->rest) ? 0 : DISPLACES;

  if (node->translation != PLUG_NONE)
    effects |= DISPLACES | MOVES;
  if (node->rotation != PLUG_NONE)
    effects |= DISPLACES | MOVES | TURNS;
  if (node->scale != PLUG_NONE)
    effects |= DISPLACES | MOVES | SCALES | STRETCHES;
  if (scale[0] != scale[1] || scale[1] != scale[2])
    effects |= STRETCHES;
  if (node->active != PLUG_NONE)
    effects |= HIDES;
  return effects;
}

/* Shear that a kept node cannot hold is passed on to its children. */
static Effects
effects_below_kept (Effects reaching)
{
  return reaching & STRETCHES ? DISPLACES | MOVES | TURNS | SCALES | STRETCHES : 0;
}

/* A node that changes parent may come under any dropped node. */
static Effects
effects_of_any_parent (const PlugSelection *selection)
{
  Effects effects = 0;

  for (guint i = 0; i < selection->input->n_nodes; i++) {
    const PlugNode *node = &selection->input->nodes[i];

    if (selection->places[i] == PLUG_NONE)
      effects |= own_effects (node) | (node->rest.scale[0] != 1 ? SCALES : 0);
  }
  return effects & DISPLACES ? effects | MOVES | TURNS | effects_below_kept (effects) : effects;
}

static void
trace_effects (PlugSelection *selection)
{
  const PlugHeader *input = selection->input;
  Effects anywhere = effects_of_any_parent (selection) | REPARENTS;

  for (guint i = 0; i < input->n_nodes; i++) {
    guint index = input->order[i];
    int parent = input->nodes[index].parent;
    Effects *effects = &selection->effects[index];

    if (input->nodes[index].moving_parent != PLUG_NONE)
      *effects = anywhere;
    else if (parent != PLUG_NONE && selection->places[parent] != PLUG_NONE)
      *effects = effects_below_kept (selection->effects[parent]);
    else if (parent != PLUG_NONE)
      *effects = selection->effects[parent] | own_effects (&input->nodes[parent]);
  }
}

/* What is left of @whole inside @outer, which has the same origin and axes at right angles. */
static PlugAffine
divide (const PlugAffine *whole, const PlugAffine *outer)
{
  PlugVec rows[3];
  PlugAffine rest = *whole;

  for (guint i = 0; i < 3; i++) {
    double squared = plug_vec_dot (outer->axis[i], outer->axis[i]);

    rows[i] = plug_vec_scale (outer->axis[i], squared > 0 ? 1 / squared : 0);
  }
  for (guint i = 0; i < 3; i++)
    rest.axis[i] = (PlugVec){ plug_vec_dot (rows[0], whole->axis[i]),
      plug_vec_dot (rows[1], whole->axis[i]), plug_vec_dot (rows[2], whole->axis[i]) };
  rest.origin = (PlugVec){ 0, 0, 0 };
  return rest;
}

/* The nearest transform to @local inside @outer. Its own scale is put back afterwards, which keeps
 * the signs, and the rotation where the scale is 0. */
static PlugTransform
transform_inside (const PlugAffine *outer, const PlugTransform *local)
{
  PlugTransform unscaled = *local;

  unscaled.scale[0] = unscaled.scale[1] = unscaled.scale[2] = 1;

  PlugAffine inner = plug_affine_from_transform (&unscaled);
  PlugAffine whole = plug_affine_multiply (outer, &inner);
  PlugTransform result = plug_affine_to_transform (&whole);

  for (guint i = 0; i < 3; i++)
    result.scale[i] *= local->scale[i];
  return result;
}

/* Turns @local, and @fold as it comes from the parent, into those of @node. */
static void
fold_node (const PlugSelection *selection, guint node, PlugTransform *local, Fold *fold)
{
  gboolean kept = selection->places[node] != PLUG_NONE;

  if (!fold->displaced && (kept || is_identity (local)))
    return;

  PlugAffine own = plug_affine_from_transform (local);

  if (kept)
    *local = transform_inside (&fold->offset, local);
  fold->offset = fold->displaced ? plug_affine_multiply (&fold->offset, &own) : own;
  fold->displaced = !kept || (selection->effects[node] & STRETCHES);
  if (kept && fold->displaced) {
    PlugAffine written = plug_affine_from_transform (local);

    fold->offset = divide (&fold->offset, &written);
  }
}

static Fold
inherit (const PlugSelection *selection, int parent)
{
  return parent != PLUG_NONE ? selection->folds[parent]
                             : (Fold){ .anchor = PLUG_NONE, .active = TRUE };
}

/* Gives each node of the output its parent and its rest pose. */
static void
fold_rest_pose (PlugSelection *selection)
{
  const PlugHeader *input = selection->input;

  for (guint i = 0; i < input->n_nodes; i++) {
    guint node = input->order[i];
    int place = selection->places[node];
    PlugTransform rest = input->nodes[node].rest;
    Fold fold = inherit (selection, input->nodes[node].parent);

    fold_node (selection, node, &rest, &fold);
    if (place != PLUG_NONE) {
      selection->output->nodes[place].parent = fold.anchor;
      selection->output->nodes[place].rest = rest;
      fold.anchor = place;
    }
    selection->folds[node] = fold;
  }
}

static void
add_nodes (PlugSelection *selection, const PlugMatch *match)
{
  g_autoptr (GHashTable) dropped = g_hash_table_new (g_str_hash, g_str_equal);
  g_autofree gboolean *is_origin = g_new0 (gboolean, selection->input->n_nodes + 1);

  /* A kept node keeps its origin, since a float32 cannot hold the sum of the two. */
  for (guint i = 0; i < selection->input->n_nodes; i++) {
    int origin = plug_header_find_origin_node (selection->input, (int) i);

    if (origin != PLUG_NONE && match->nodes[i] != PLUG_WANT_NOTHING)
      is_origin[origin] = TRUE;
  }
  for (guint i = 0; i < selection->input->n_nodes; i++) {
    PlugNode node = selection->input->nodes[i];

    if (match->nodes[i] == PLUG_WANT_NOTHING && !is_origin[i]) {
      g_hash_table_add (dropped, (gpointer) node.name);
      selection->places[i] = PLUG_NONE;
      continue;
    }
    /* Cube#2 must not become Cube when the first is dropped. */
    if (g_hash_table_contains (dropped, node.name))
      node.name = node.label;
    selection->places[i] = plug_header_add_node_like (selection->output, &node, PLUG_NONE);
  }
}

/* Adds the properties that @index lacks and needs for folding. */
static void
add_folded_properties (PlugSelection *selection, int index)
{
  PlugHeader *output = selection->output;
  const PlugNode *node = &selection->input->nodes[index];
  int place = selection->places[index];
  Effects effects = selection->effects[index];
  gboolean turns = (effects & TURNS) || node->rotation != PLUG_NONE;
  gboolean scales = (effects & SCALES) || ((effects & STRETCHES) && turns);

  if (node->translation == PLUG_NONE && (effects & MOVES))
    plug_header_add_motion (output, place, PLUG_KIND_TRANSLATION);
  if (node->rotation == PLUG_NONE && (turns || scales))
    plug_header_add_motion (output, place, PLUG_KIND_ROTATION);
  if (node->scale == PLUG_NONE && scales)
    plug_header_add_motion (output, place, PLUG_KIND_SCALE);
  if (node->active == PLUG_NONE && (effects & HIDES))
    plug_header_add_value (output, "active", PLUG_KIND_DISCRETE, place, 1);
  if (node->moving_parent == PLUG_NONE && (effects & REPARENTS))
    plug_header_add_value (
        output, "parent", PLUG_KIND_DISCRETE, place, (float) output->nodes[place].parent);
}

static void
add_kept_property (PlugSelection *selection, int index)
{
  PlugProperty property = selection->input->properties[index];
  int node = property.node;

  property.name = property.label;
  if (node != PLUG_NONE && (selection->effects[node] & DISPLACES))
    property.axes[0] = '\0';
  if (node != PLUG_NONE && selection->input->nodes[node].moving_parent == index)
    property.default_value = (float) selection->output->nodes[selection->places[node]].parent;
  plug_header_add_property_like (
      selection->output, &property, node != PLUG_NONE ? selection->places[node] : PLUG_NONE);
}

/* Kept properties stay in order, and those for folding follow them. */
static void
add_properties (PlugSelection *selection, const PlugMatch *match)
{
  const PlugHeader *input = selection->input;
  guint n_values = 0;

  for (guint i = 0; i < input->n_properties; i++) {
    Copy copy = { input->properties[i].offset, n_values,
      plug_kind_width (input->properties[i].kind) };

    if (!match->properties[i])
      continue;
    add_kept_property (selection, (int) i);
    g_array_append_val (selection->copies, copy);
    n_values += copy.width;
  }
  for (guint i = 0; i < input->n_nodes; i++) {
    if (match->nodes[i] == PLUG_WANT_POSE)
      add_folded_properties (selection, (int) i);
  }
}

static gboolean
is_everything (const PlugMatch *match)
{
  gboolean everything = TRUE;

  for (guint i = 0; i < match->header->n_nodes; i++)
    everything &= match->nodes[i] != PLUG_WANT_NOTHING;
  for (guint i = 0; i < match->header->n_properties; i++)
    everything &= match->properties[i];
  return everything;
}

PlugSelection *
plug_selection_new (const PlugMatch *match, GError **error)
{
  g_autoptr (PlugSelection) selection = g_new0 (PlugSelection, 1);
  PlugHeader *input = match->header;

  selection->input = plug_header_ref (input);
  selection->copies = g_array_new (FALSE, FALSE, sizeof (Copy));
  if (is_everything (match)) {
    selection->output = plug_header_ref (input);
    g_array_append_vals (selection->copies, &(Copy){ 0, 0, input->n_values }, input->n_values > 0);
    return g_steal_pointer (&selection);
  }

  selection->output = plug_header_copy_empty (input);
  selection->places = g_new0 (int, input->n_nodes + 1);
  selection->effects = g_new0 (Effects, input->n_nodes + 1);
  selection->pose = plug_pose_new (input);
  selection->folds = g_new0 (Fold, input->n_nodes + 1);
  selection->needed = g_new0 (gboolean, input->n_nodes + 1);

  add_nodes (selection, match);
  trace_effects (selection);
  fold_rest_pose (selection);
  add_properties (selection, match);
  return plug_header_seal (selection->output, error) ? g_steal_pointer (&selection) : NULL;
}

void
plug_selection_free (PlugSelection *selection)
{
  plug_header_unref (selection->input);
  plug_header_unref (selection->output);
  g_array_unref (selection->copies);
  g_clear_pointer (&selection->pose, plug_pose_free);
  g_free (selection->places);
  g_free (selection->effects);
  g_free (selection->folds);
  g_free (selection->needed);
  g_free (selection);
}

PlugHeader *
plug_selection_get_header (const PlugSelection *selection)
{
  return selection->output;
}

/* Picking one object out of thousands should not cost a transform for each. */
static void
mark_needed (PlugSelection *selection)
{
  const PlugPose *pose = selection->pose;
  guint n_nodes = selection->input->n_nodes;

  for (guint i = 0; i < n_nodes; i++)
    selection->needed[i] = selection->places[i] != PLUG_NONE;
  for (guint i = n_nodes; i-- > 0;) {
    guint node = pose->order[i];

    if (selection->needed[node] && pose->parents[node] != PLUG_NONE)
      selection->needed[pose->parents[node]] = TRUE;
  }
}

static void
apply_to_node (PlugSelection *selection, guint node, const float *frame, float *out)
{
  const PlugHeader *output = selection->output;
  int place = selection->places[node];
  PlugTransform local = plug_frame_get_local (selection->input, frame, (int) node);
  Fold fold = inherit (selection, selection->pose->parents[node]);

  fold_node (selection, node, &local, &fold);
  if (place == PLUG_NONE) {
    fold.active &= plug_frame_is_active (selection->input, frame, (int) node);
  } else {
    const PlugNode *kept = &output->nodes[place];

    plug_frame_set_local (output, out, place, &local);
    if (kept->moving_parent != PLUG_NONE)
      out[output->properties[kept->moving_parent].offset] = (float) fold.anchor;
    if (kept->active != PLUG_NONE && !fold.active)
      out[output->properties[kept->active].offset] = 0;
    fold.anchor = place;
    fold.active = TRUE;
  }
  selection->folds[node] = fold;
}

void
plug_selection_apply (PlugSelection *selection, const float *frame, float *out)
{
  if (selection->output->n_values == 0)
    return;

  memcpy (out, selection->output->defaults, selection->output->n_values * sizeof (float));
  PLUG_FOR_ELEMENTS (const Copy, copy, selection->copies)
    memcpy (out + copy->to, frame + copy->from, copy->width * sizeof (float));
  if (selection->pose == NULL)
    return;

  plug_pose_update_hierarchy (selection->pose, frame);
  mark_needed (selection);
  for (guint i = 0; i < selection->input->n_nodes; i++) {
    if (selection->needed[selection->pose->order[i]])
      apply_to_node (selection, selection->pose->order[i], frame, out);
  }
}
