/* The inverse of a joint's matrix puts it in the space of the skin's meshes. Exporters fold a
 * bind-shape or dequantisation matrix into that space, so it need not be the scene's. A skin's
 * `placement` leads from the one to the other, and cancels out between any two of its joints. */
#include "formats/gltf/character/bind-pose.h"

#include "base/arithmetic.h"
#include "base/containers.h"
#include "base/limits.h"
#include "formats/gltf/accessor.h"

#include <stdlib.h>
#include <string.h>

/* Each takes a pass over the nodes. Further skins seldom have joints of their own. */
#define MAX_SKINS 64

/* A smaller difference is rounding: in radians, or as a share of a scale or the skeleton's size. */
#define SLACK 1e-3

/* No pose makes a joint or a skeleton this many times larger or smaller. */
#define MAX_RATIO 10

typedef struct {
  PlugGltfAsset *asset;
  const GArray *nodes;
  const PlugPose *scene;
  const gboolean *in_scene;
  double size; /* of the largest skin's skeleton, in metres */
  char **warning;

  /* By node. */
  PlugAffine *world; /* in the bind pose, as far as that is known */
  gboolean *is_bound;
  PlugAffine *inverse; /* its matrix in the skin in hand */
  gboolean *is_joint;  /* and whether it has a usable one */
} Binder;

static gboolean
has_inverse (const PlugAffine *affine)
{
  const PlugVec *axis = affine->axis;
  double volume = plug_vec_dot (plug_vec_normalize (axis[0]),
      plug_vec_cross (plug_vec_normalize (axis[1]), plug_vec_normalize (axis[2])));

  return fabs (volume) > SLACK;
}

static gboolean
is_unturned (const PlugAffine *affine)
{
  const PlugAffine identity = PLUG_AFFINE_IDENTITY;
  double distance = 0;

  for (guint i = 0; i < 3; i++)
    distance += plug_vec_distance (affine->axis[i], identity.axis[i]);
  return distance < SLACK;
}

static const PlugJsonValue *
find_joints (const PlugGltfAsset *asset, int skin)
{
  return plug_gltf_find_typed (
      plug_gltf_item (asset, PLUG_ASSET_SKINS, (guint) skin), "joints", PLUG_JSON_LIST);
}

static const PlugJsonValue *
find_accessor (const PlugGltfAsset *asset, const PlugJsonValue *object, const char *key, int *index)
{
  const PlugJsonValue *value = plug_gltf_find_typed (object, key, PLUG_JSON_NUMBER);

  if (value == NULL ||
      !(value->number >= 0 && value->number < plug_gltf_count (asset, PLUG_ASSET_ACCESSORS)))
    return NULL;
  *index = (int) value->number;
  return plug_gltf_item (asset, PLUG_ASSET_ACCESSORS, (guint) *index);
}

/* FALSE if it has no matrices that can be read. */
static gboolean
read_skin (Binder *binder, int skin)
{
  PlugGltfAsset *asset = binder->asset;
  int index = PLUG_NONE;
  const PlugJsonValue *count = plug_gltf_find_typed (
      find_accessor (asset, plug_gltf_item (asset, PLUG_ASSET_SKINS, (guint) skin),
          "inverseBindMatrices", &index),
      "count", PLUG_JSON_NUMBER);
  g_autoptr (GError) failure = NULL;
  g_autoptr (PlugGltfValues) matrices = count != NULL && count->number <= PLUG_MAX_NODES
      ? plug_gltf_read_accessor (asset, (guint) index, &failure)
      : NULL;
  const PlugJsonValue *joints = find_joints (asset, skin);

  if (failure != NULL && *binder->warning == NULL)
    *binder->warning =
        g_strdup_printf ("the pose that skins[%d] is bound in cannot be read, so its "
                         "joints are taken as they rest: %s",
            skin, failure->message);
  if (matrices == NULL || matrices->width != 16 || matrices->count < joints->length)
    return FALSE;

  const float *at = matrices->values;

  memset (binder->is_joint, 0, binder->nodes->len * sizeof (gboolean));
  PLUG_JSON_FOR_ITEMS (joint, joints) {
    guint node = (guint) joint->number;

    binder->inverse[node] = (PlugAffine){
      { plug_vec_load (at), plug_vec_load (at + 4), plug_vec_load (at + 8) },
      plug_vec_load (at + 12),
    };
    /* A scale of 0 hides a part, which should stay hidden. */
    binder->is_joint[node] =
        has_inverse (&binder->inverse[node]) && has_inverse (&binder->scene->world[node]);
    at += 16;
  }
  return TRUE;
}

static double
get_scale (const PlugAffine *affine)
{
  const PlugVec *axis = affine->axis;

  return cbrt (fabs (plug_vec_dot (axis[0], plug_vec_cross (axis[1], axis[2]))));
}

/* From the skin's space to the scene's, going by one joint. */
static double
get_joint_scale (const Binder *binder, guint node)
{
  return get_scale (&binder->scene->world[node]) * get_scale (&binder->inverse[node]);
}

/* The median over the joints, since the pose may scale any one of them. */
static double
measure_scale (const Binder *binder)
{
  g_autofree double *scales = g_new (double, binder->nodes->len);
  guint n_scales = 0;

  for (guint i = 0; i < binder->nodes->len; i++) {
    if (binder->is_joint[i])
      scales[n_scales++] = get_joint_scale (binder, i);
  }
  qsort (scales, n_scales, sizeof (double), plug_compare_doubles);
  return n_scales > 0 ? scales[n_scales / 2] : 1;
}

static gboolean
is_within (double a, double b, double factor)
{
  return a <= b * factor && b <= a * factor;
}

/* Drops the joints whose matrices make no sense, and measures the skin. Returns its first joint
 * from the top, or PLUG_NONE if it is of no use. */
static int
sift_joints (Binder *binder)
{
  const PlugAffine *rest = binder->scene->world;
  double scale = measure_scale (binder);
  double size = 0, bound_size = 0;
  int top = PLUG_NONE;

  for (guint i = 0; i < binder->nodes->len; i++) {
    guint node = binder->scene->order[i];
    const PlugAffine *inverse = &binder->inverse[node];
    /* Exporters give the identity to a joint that moves no vertex. */
    gboolean is_blank =
        top != PLUG_NONE && is_unturned (inverse) && plug_vec_length (inverse->origin) == 0;

    binder->is_joint[node] = binder->is_joint[node] && !is_blank &&
        is_within (get_joint_scale (binder, node), scale, MAX_RATIO);
    if (!binder->is_joint[node])
      continue;
    if (top == PLUG_NONE)
      top = (int) node;

    PlugVec bound = plug_affine_apply (&binder->inverse[top], plug_affine_invert (inverse).origin);

    size = MAX (size, plug_vec_distance (rest[node].origin, rest[top].origin));
    bound_size =
        MAX (bound_size, plug_vec_length (bound) * scale / get_scale (&binder->inverse[top]));
  }
  if (size == 0 || !is_within (size, bound_size, MAX_RATIO))
    return PLUG_NONE;
  binder->size = MAX (binder->size, size);
  return top;
}

/* The placement that leaves @node where @world has it. */
static PlugAffine
place_by (const Binder *binder, const PlugAffine *world, int node)
{
  return plug_affine_multiply (&world[node], &binder->inverse[node]);
}

static PlugAffine
locate (const Binder *binder, const PlugAffine *placement, guint node)
{
  PlugAffine bound = plug_affine_invert (&binder->inverse[node]);

  return plug_affine_multiply (placement, &bound);
}

/* Whether the nodes rest in the bind pose already. */
static gboolean
fits_scene (const Binder *binder, const PlugAffine *placement)
{
  for (guint i = 0; i < binder->nodes->len; i++) {
    if (!binder->is_joint[i])
      continue;

    const PlugAffine *rest = &binder->scene->world[i];
    PlugAffine bound = locate (binder, placement, i);

    if (plug_vec_distance (bound.origin, rest->origin) > SLACK * binder->size ||
        plug_quat_angle_between (
            plug_affine_get_rotation (&bound), plug_affine_get_rotation (rest)) > 10 * SLACK)
      return FALSE;
  }
  return TRUE;
}

/* The pose may have turned and moved the @top joint too. Spaces differ by quarter turns and a
 * scale, so any other turn is the pose's. */
static PlugAffine
place_posed (const Binder *binder, int top, PlugStanceHints *hints)
{
  PlugAffine placement = place_by (binder, binder->scene->world, top);
  double scale = measure_scale (binder) / get_scale (&placement);
  PlugVec axes[3];

  for (guint i = 0; i < 3; i++) {
    PlugVec rest = placement.axis[i];

    for (guint j = 0; j < i; j++)
      rest = plug_vec_reject (rest, axes[j]);
    axes[i] = plug_vec_nearest_axis (rest);
    placement.axis[i] = plug_vec_scale (axes[i], plug_vec_length (placement.axis[i]) * scale);
  }
  if (is_unturned (&placement))
    return PLUG_AFFINE_IDENTITY;

  PlugVec origin = binder->scene->world[top].origin;

  placement.origin = (PlugVec){ 0, 0, 0 };
  placement.origin = plug_vec_subtract (origin, locate (binder, &placement, (guint) top).origin);
  hints->is_height_guessed = fabs (origin.y) > SLACK * binder->size;
  return placement;
}

/* By a joint that an earlier skin has placed, or else by its top joint as that rests. */
static PlugAffine
place_further (const Binder *binder, int top)
{
  for (guint i = 0; i < binder->nodes->len; i++) {
    guint node = binder->scene->order[i];

    if (binder->is_joint[node] && binder->is_bound[node])
      return place_by (binder, binder->world, (int) node);
  }
  return place_by (binder, binder->world, top);
}

/* No pose takes a joint this far from its parent. */
static gboolean
is_absurd (const Binder *binder, guint node, int parent, PlugVec position)
{
  const PlugAffine *rest = binder->scene->world;

  return parent != PLUG_NONE && binder->is_bound[parent] &&
      !(plug_vec_distance (position, binder->world[parent].origin) <=
          3 * plug_vec_distance (rest[node].origin, rest[parent].origin) + binder->size / 2);
}

static void
bind_joints (Binder *binder, const PlugAffine *placement)
{
  for (guint i = 0; i < binder->nodes->len; i++) {
    guint index = binder->scene->order[i];
    const PlugGltfNode *node = &g_array_index (binder->nodes, PlugGltfNode, index);

    if (binder->is_bound[index])
      continue;
    if (binder->is_joint[index]) {
      binder->world[index] = locate (binder, placement, index);
      binder->is_bound[index] =
          !is_absurd (binder, index, node->parent, binder->world[index].origin);
    }
    if (!binder->is_bound[index])
      binder->world[index] = node->parent != PLUG_NONE
          ? plug_affine_multiply (&binder->world[node->parent], &node->exact_rest)
          : node->exact_rest;
  }
}

static void
add_box (const PlugGltfAsset *asset, const PlugJsonValue *primitive, const PlugAffine *placement,
    PlugStanceHints *hints)
{
  int index = PLUG_NONE;
  const PlugJsonValue *positions =
      find_accessor (asset, plug_gltf_find (primitive, "attributes"), "POSITION", &index);
  const PlugJsonValue *normalized =
      plug_gltf_find_typed (positions, "normalized", PLUG_JSON_BOOLEAN);
  double ends[2][3] = { { NAN }, { NAN } };

  if (positions == NULL || (normalized != NULL && normalized->number != 0) ||
      !plug_gltf_get_numbers (asset, positions, "min", 3, ends[0], NULL) ||
      !plug_gltf_get_numbers (asset, positions, "max", 3, ends[1], NULL) ||
      isnan (ends[0][0] + ends[1][0]))
    return;
  for (guint i = 0; i < 8; i++)
    plug_stance_hints_add_point (hints,
        plug_affine_apply (
            placement, (PlugVec){ ends[i % 2][0], ends[i / 2 % 2][1], ends[i / 4][2] }));
}

static void
add_boxes (const Binder *binder, int skin, const PlugAffine *placement, PlugStanceHints *hints)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);

  PLUG_FOR_ELEMENTS (const PlugGltfNode, node, binder->nodes) {
    if (node->skin != skin || node->mesh == PLUG_NONE || !binder->in_scene[node_index] ||
        !g_hash_table_add (seen, GINT_TO_POINTER (node->mesh)))
      continue;

    const PlugJsonValue *primitives =
        plug_gltf_find_typed (plug_gltf_item (binder->asset, PLUG_ASSET_MESHES, (guint) node->mesh),
            "primitives", PLUG_JSON_LIST);

    if (primitives != NULL) {
      PLUG_JSON_FOR_ITEMS (primitive, primitives)
        add_box (binder->asset, primitive, placement, hints);
    }
  }
}

typedef struct {
  int index;
  guint n_joints;
} Skin;

static int
compare_skins (const void *a, const void *b)
{
  return (int) ((const Skin *) b)->n_joints - (int) ((const Skin *) a)->n_joints;
}

/* Those in the scene, with the most joints first. */
static GArray *
list_skins (const Binder *binder)
{
  GArray *skins = g_array_new (FALSE, FALSE, sizeof (Skin));
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);

  PLUG_FOR_ELEMENTS (const PlugGltfNode, node, binder->nodes) {
    if (node->skin == PLUG_NONE || !binder->in_scene[node_index] ||
        !g_hash_table_add (seen, GINT_TO_POINTER (node->skin)))
      continue;

    const PlugJsonValue *joints = find_joints (binder->asset, node->skin);

    if (joints != NULL)
      g_array_append_vals (skins, &(Skin){ node->skin, joints->length }, 1);
  }
  g_array_sort (skins, compare_skins);
  return g_array_set_size (skins, MIN (skins->len, MAX_SKINS));
}

/* Replaces those parts of @rest that differ by more than rounding. */
static gboolean
update_rest (const Binder *binder, guint node, PlugTransform *rest)
{
  int parent = binder->scene->parents[node];
  PlugAffine space = parent != PLUG_NONE ? binder->world[parent] : PLUG_AFFINE_IDENTITY;
  PlugAffine inverse = plug_affine_invert (&space);
  PlugAffine local = plug_affine_multiply (&inverse, &binder->world[node]);
  PlugVec moved = plug_vec_subtract (local.origin, plug_vec_load (rest->translation));
  PlugVec scale = plug_vec_load (rest->scale);

  /* A mirror can be spelled in several ways, so keep the file's. */
  for (guint i = 0; i < 3; i++)
    local.axis[i] = plug_vec_scale (local.axis[i], rest->scale[i] < 0 ? -1 : 1);

  PlugTransform bound = plug_affine_to_transform (&local);

  for (guint i = 0; i < 3; i++)
    bound.scale[i] *= rest->scale[i] < 0 ? -1 : 1;
  if (!isfinite (plug_vec_length (plug_vec_load (bound.translation)) +
          plug_vec_length (plug_vec_load (bound.scale))))
    return FALSE;

  gboolean is_moved =
      plug_vec_length (plug_affine_turn (&space, moved)) > SLACK / 100 * binder->size;
  gboolean is_turned =
      plug_quat_angle_between (plug_quat_normalize (plug_quat_load (bound.rotation)),
          plug_quat_normalize (plug_quat_load (rest->rotation))) > SLACK / 10;
  gboolean is_scaled =
      plug_vec_distance (plug_vec_load (bound.scale), scale) > SLACK / 10 * plug_vec_length (scale);

  if (is_moved)
    memcpy (rest->translation, bound.translation, sizeof bound.translation);
  if (is_turned)
    memcpy (rest->rotation, bound.rotation, sizeof bound.rotation);
  if (is_scaled)
    memcpy (rest->scale, bound.scale, sizeof bound.scale);
  return is_moved || is_turned || is_scaled;
}

gboolean
plug_gltf_find_bind_pose (PlugGltfAsset *asset, const GArray *nodes, const PlugPose *scene,
    const gboolean *in_scene, PlugTransform *rests, PlugStanceHints *hints, char **warning)
{
  g_autofree PlugAffine *world = g_new0 (PlugAffine, nodes->len + 1);
  g_autofree PlugAffine *inverse = g_new0 (PlugAffine, nodes->len + 1);
  g_autofree gboolean *is_bound = g_new0 (gboolean, nodes->len + 1);
  g_autofree gboolean *is_joint = g_new0 (gboolean, nodes->len + 1);
  Binder binder = { asset, nodes, scene, in_scene, 0, warning, world, is_bound, inverse, is_joint };
  g_autoptr (GArray) skins = list_skins (&binder);
  gboolean is_first = TRUE;
  gboolean is_posed = FALSE;
  gboolean differs = FALSE;

  PLUG_FOR_ELEMENTS (const Skin, skin, skins) {
    int top = read_skin (&binder, skin->index) ? sift_joints (&binder) : PLUG_NONE;

    if (top == PLUG_NONE)
      continue;

    PlugAffine placement =
        is_first ? place_by (&binder, scene->world, top) : place_further (&binder, top);

    if (!fits_scene (&binder, &placement)) {
      is_posed = TRUE;
      if (is_first)
        placement = place_posed (&binder, top, hints);
    }
    bind_joints (&binder, &placement);
    add_boxes (&binder, skin->index, &placement, hints);
    is_first = FALSE;
  }
  for (guint i = 0; i < nodes->len && is_posed; i++)
    differs |= is_bound[i] && update_rest (&binder, i, &rests[i]);
  return differs;
}
