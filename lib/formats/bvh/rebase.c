#include "formats/bvh/rebase.h"

#include "model/frame.h"
#include "retarget/character.h"

#include <string.h>

/* Exporters leave scales of 1, and equal ones, off by a few steps of a float. */
#define SCALE_ROUNDING 1e-5

static gboolean
is_even (double x, double y, double z)
{
  return x > 0 && isfinite (x) && fabs (y / x - 1) < SCALE_ROUNDING &&
      fabs (z / x - 1) < SCALE_ROUNDING;
}

/* As much of the rest scale of @node as offsets can stand for. */
static double
get_even_scale (const PlugNode *node)
{
  const float *scale = node->rest.scale;

  return is_even (scale[0], scale[1], scale[2]) && fabs (scale[0] - 1.0) > SCALE_ROUNDING ? scale[0]
                                                                                          : 1;
}

static gboolean
has_scaled_parent (const PlugHeader *header)
{
  for (guint i = 0; i < header->n_nodes; i++) {
    int parent = header->nodes[i].parent;

    if (parent != PLUG_NONE && get_even_scale (&header->nodes[parent]) != 1)
      return TRUE;
  }
  return FALSE;
}

static void
remove_scale (const PlugBvhRebaser *self, int index, PlugTransform *local)
{
  const PlugNode *node = &self->pose->header->nodes[index];
  double outer = node->parent != PLUG_NONE ? self->scales[node->parent] : 1;

  plug_vec_store (plug_vec_scale (plug_vec_load (local->translation), outer), local->translation);
  plug_vec_store (
      plug_vec_scale (plug_vec_load (local->scale), outer / self->scales[index]), local->scale);
}

static void
describe_unscaled (PlugBvhRebaser *self, const PlugHeader *source)
{
  self->header = plug_header_copy (source);
  self->scales = g_new (double, source->n_nodes);
  for (guint i = 0; i < source->n_nodes; i++) {
    int index = (int) source->order[i];
    const PlugNode *node = &source->nodes[index];

    self->scales[index] =
        get_even_scale (node) * (node->parent != PLUG_NONE ? self->scales[node->parent] : 1);
    remove_scale (self, index, &self->header->nodes[index].rest);
  }
}

static void
apply_unscaled (PlugBvhRebaser *self, const float *frame)
{
  const PlugHeader *source = self->pose->header;

  memcpy (self->frame, frame, source->n_values * sizeof (float));
  for (int node = 0; node < (int) source->n_nodes; node++) {
    PlugTransform local = plug_frame_get_local (source, frame, node);

    remove_scale (self, node, &local);
    plug_frame_set_local (self->header, self->frame, node, &local);
  }
}

/* Adds @node of the source, whose pose is at rest, under @parent of the result. */
static int
add_joint (PlugBvhRebaser *self, int node, int parent)
{
  const PlugNode *model = &self->pose->header->nodes[node];
  const PlugAffine *above = parent != PLUG_NONE ? &self->pose->world[self->sources[parent]] : NULL;
  int joint = plug_header_add_node (self->header, model->label, parent, NULL);
  PlugVec origin = self->pose->world[node].origin;

  self->sources[joint] = node;
  self->unrests[joint] = plug_affine_invert (&self->pose->world[node]);
  plug_vec_store (above != NULL ? plug_vec_subtract (origin, above->origin) : origin,
      self->header->nodes[joint].rest.translation);
  /* Under an uneven scale, a bone's length changes as it turns. */
  if (above == NULL || model->translation != PLUG_NONE || self->sources[parent] != model->parent ||
      !is_even (plug_vec_length (above->axis[0]), plug_vec_length (above->axis[1]),
          plug_vec_length (above->axis[2])))
    plug_header_add_motion (self->header, joint, PLUG_KIND_TRANSLATION);
  plug_header_add_motion (self->header, joint, PLUG_KIND_ROTATION);
  return joint;
}

/* What is above the hips is left out, and what else hangs from there hangs from the hips. No
 * metadata is kept, since the unit and axes of the clip's file are not the character's. */
static void
describe_character (PlugBvhRebaser *self, const PlugHeader *source, int hips)
{
  g_autofree gboolean *is_added = g_new0 (gboolean, source->n_nodes);
  g_autofree int *joints = g_new0 (int, source->n_nodes); /* the hips are joint 0 */

  self->header = plug_header_new (source->name);
  self->header->bound = source->bound;
  plug_header_set_rate (self->header, source->rate_n, source->rate_d);
  self->sources = g_new (int, source->n_nodes);
  self->unrests = g_new (PlugAffine, source->n_nodes);
  self->turns = g_new (PlugQuat, source->n_nodes);
  plug_pose_update (self->pose, source->defaults);

  add_joint (self, hips, PLUG_NONE);
  for (int node = hips; node != PLUG_NONE; node = source->nodes[node].parent)
    is_added[node] = TRUE;
  for (guint i = 0; i < source->n_nodes; i++) {
    int node = (int) source->order[i];
    int parent = source->nodes[node].parent;

    if (!is_added[node])
      joints[node] = add_joint (self, node, parent != PLUG_NONE ? joints[parent] : 0);
  }
}

static void
apply_character (PlugBvhRebaser *self, const float *frame)
{
  const PlugAffine *world = self->pose->world;

  plug_pose_update (self->pose, frame);
  for (int joint = 0; joint < (int) self->header->n_nodes; joint++) {
    int parent = self->header->nodes[joint].parent;
    PlugAffine moved = plug_affine_multiply (&world[self->sources[joint]], &self->unrests[joint]);
    PlugTransform local = plug_affine_to_transform (&moved);
    PlugVec origin = world[self->sources[joint]].origin;

    self->turns[joint] = plug_quat_normalize (plug_quat_load (local.rotation));
    if (parent != PLUG_NONE) {
      PlugQuat back = plug_quat_conjugate (self->turns[parent]);

      origin =
          plug_quat_rotate (back, plug_vec_subtract (origin, world[self->sources[parent]].origin));
      plug_quat_store (plug_quat_multiply (back, self->turns[joint]), local.rotation);
    }
    plug_vec_store (origin, local.translation);
    plug_frame_set_local (self->header, self->frame, joint, &local);
  }
}

PlugBvhRebaser *
plug_bvh_rebaser_new (PlugHeader *source)
{
  PlugBoneMap map;
  gboolean is_character = plug_header_get_metadata (source, PLUG_CHARACTER_METADATA) != NULL &&
      plug_bone_map_load (source, &map) && plug_bone_map_has (&map, PLUG_BONE_HIPS);

  if (source->has_moving_parents || !(is_character || has_scaled_parent (source)))
    return NULL;

  g_autoptr (PlugBvhRebaser) self = g_new0 (PlugBvhRebaser, 1);

  self->pose = plug_pose_new (source);
  if (is_character)
    describe_character (self, source, map.nodes[PLUG_BONE_HIPS]);
  else
    describe_unscaled (self, source);
  /* Only past a limit, as of depth. The skeleton is then written as it is, with warnings. */
  if (!plug_header_seal (self->header, NULL))
    return NULL;
  self->frame = g_new (float, self->header->n_values + 1);
  return g_steal_pointer (&self);
}

void
plug_bvh_rebaser_free (PlugBvhRebaser *rebaser)
{
  plug_header_unref (rebaser->header);
  plug_pose_free (rebaser->pose);
  g_free (rebaser->frame);
  g_free (rebaser->sources);
  g_free (rebaser->unrests);
  g_free (rebaser->turns);
  g_free (rebaser->scales);
  g_free (rebaser);
}

const float *
plug_bvh_rebaser_apply (PlugBvhRebaser *rebaser, const float *frame)
{
  (rebaser->sources != NULL ? apply_character : apply_unscaled) (rebaser, frame);
  return rebaser->frame;
}
