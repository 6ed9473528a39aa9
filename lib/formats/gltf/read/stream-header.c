#include "formats/gltf/read/stream-header.h"

#include "base/containers.h"
#include "codec/curves.h"
#include "formats/gltf/character/bind-pose.h"
#include "formats/gltf/read/expressions.h"
#include "formats/gltf/read/scalars.h"
#include "formats/gltf/vrm.h"
#include "model/origin.h"
#include "retarget/character.h"
#include "retarget/face-driver.h"
#include "rig/face.h"

/* A matrix that was printed with few digits has less shear than this share of its size. */
#define NEGLIGIBLE_SHEAR 1e-4

static gboolean
read_expressions (PlugGltfRig *rig, const PlugJsonValue *by_name, GError **error)
{
  if (by_name == NULL || by_name->type != PLUG_JSON_OBJECT)
    return TRUE;
  PLUG_JSON_FOR_KEYS (key, by_name) {
    PlugExpressionNode expression = { key->type == PLUG_JSON_STRING ? key->string : "", PLUG_NONE };

    if (!plug_gltf_get_index (
            rig->asset, key + 1, "node", PLUG_ASSET_NODES, &expression.node, error))
      return FALSE;
    g_array_append_val (rig->expressions, expression);
  }
  return TRUE;
}

static gboolean
read_face (PlugGltfRig *rig, GError **error)
{
  PlugVrmKind kind;
  const PlugJsonValue *vrm = plug_vrm_find (rig->asset, &kind);
  const PlugJsonValue *expressions = plug_gltf_find (vrm, "expressions");

  return kind != PLUG_VRM_ANIMATION ||
      (read_expressions (rig, plug_gltf_find (expressions, "preset"), error) &&
          read_expressions (rig, plug_gltf_find (expressions, "custom"), error) &&
          plug_gltf_get_index (rig->asset, plug_gltf_find (vrm, "lookAt"), "node", PLUG_ASSET_NODES,
              &rig->look_at, error));
}

static gboolean
has_shear (const PlugGltfNode *node)
{
  PlugAffine kept = plug_affine_from_transform (&node->rest);

  for (guint i = 0; i < 3; i++) {
    PlugVec axis = node->exact_rest.axis[i];

    if (plug_vec_length (plug_vec_subtract (kept.axis[i], axis)) >
        NEGLIGIBLE_SHEAR * plug_vec_length (axis))
      return TRUE;
  }
  return FALSE;
}

static void
warn_of_shear (const GArray *nodes, PlugReader *reader)
{
  const char *first = NULL;
  guint n_sheared = 0;

  PLUG_FOR_ELEMENTS (const PlugGltfNode, node, nodes) {
    if (node->has_matrix && has_shear (node) && n_sheared++ == 0)
      first = node->name;
  }
  if (n_sheared > 0)
    plug_reader_warn (reader,
        "the shear in the matrices of nodes (%u, beginning with %s) is left out: glTF allows "
        "none, and the bound does not count it",
        n_sheared, plug_excerpt (first, -1).text);
}

/* A VRM rests in its T-pose, whatever its skin is bound in. */
static PlugTransform *
find_bind_pose (const PlugGltfRig *rig, PlugReader *reader)
{
  g_autoptr (PlugHeader) header = plug_header_new ("");
  PlugVrmKind kind;

  if (plug_gltf_count (rig->asset, PLUG_ASSET_SKINS) == 0 ||
      plug_vrm_find (rig->asset, &kind) != NULL)
    return NULL;
  plug_gltf_add_nodes (rig->nodes, header);
  if (!plug_header_seal (header, NULL))
    return NULL;

  g_autoptr (PlugPose) scene = plug_pose_new (header);
  g_autofree gboolean *in_scene = g_new (gboolean, header->n_nodes + 1);
  g_autofree PlugTransform *pose = g_new (PlugTransform, header->n_nodes + 1);
  PlugStanceHints hints = { 0 };
  g_autofree char *warning = NULL;

  plug_pose_update (scene, header->defaults);
  for (guint i = 0; i < header->n_nodes; i++) {
    in_scene[i] = TRUE;
    pose[i] = header->nodes[i].rest;
  }

  gboolean differs =
      plug_gltf_find_bind_pose (rig->asset, rig->nodes, scene, in_scene, pose, &hints, &warning);

  if (warning != NULL)
    plug_reader_warn (reader, "%s", warning);
  return differs ? g_steal_pointer (&pose) : NULL;
}

gboolean
plug_gltf_rig_init (PlugGltfRig *rig, PlugGltfAsset *asset, PlugReader *reader, GError **error)
{
  *rig = (PlugGltfRig){
    .asset = asset,
    .nodes = plug_gltf_read_nodes (asset, error),
    .expressions = g_array_new (FALSE, FALSE, sizeof (PlugExpressionNode)),
    .look_at = PLUG_NONE,
    .name = reader->name,
  };
  if (rig->nodes == NULL || !plug_vrm_read_bones (asset, &rig->bones, error) ||
      !read_face (rig, error))
    return FALSE;
  warn_of_shear (rig->nodes, reader);
  rig->lone_expressions = plug_gltf_list_lone_expressions (asset, rig->nodes);
  rig->bind_pose = find_bind_pose (rig, reader);
  return TRUE;
}

void
plug_gltf_rig_clear (PlugGltfRig *rig)
{
  g_clear_pointer (&rig->nodes, g_array_unref);
  g_clear_pointer (&rig->lone_expressions, g_hash_table_unref);
  g_clear_pointer (&rig->bind_pose, g_free);
  g_clear_pointer (&rig->expressions, g_array_unref);
}

/* A clip in a VRM is on that character. */
static gboolean
is_character (const PlugGltfRig *rig)
{
  PlugVrmKind kind;

  return plug_vrm_find (rig->asset, &kind) != NULL && kind != PLUG_VRM_ANIMATION &&
      plug_bone_map_has (&rig->bones, PLUG_BONE_HIPS);
}

static gboolean
is_of_head (const PlugBoneMap *map, int node)
{
  return node == map->nodes[PLUG_BONE_NECK] || node == map->nodes[PLUG_BONE_HEAD] ||
      node == map->nodes[PLUG_BONE_JAW] || node == map->nodes[PLUG_BONE_EYE] ||
      node == map->nodes[plug_bone_on_side (PLUG_BONE_EYE, PLUG_RIGHT)];
}

/* On a character, a stream whose hips have no rotation is a face alone. But files leave out a
 * channel that stays at rest, so a body that moves gets that one back. */
static void
key_hips (const PlugGltfRig *rig, GArray *tracks)
{
  int hips = rig->bones.nodes[PLUG_BONE_HIPS];
  PlugTrack still = { PLUG_KIND_ROTATION, hips, .n_keys = 1,
    .elements = g_array_index (rig->nodes, PlugGltfNode, hips).rest.rotation };

  PLUG_FOR_ELEMENTS (const PlugTrack, track, tracks) {
    if (track->kind == PLUG_KIND_ROTATION && track->node == hips)
      return;
    if (track->kind != PLUG_KIND_SCALAR && !is_of_head (&rig->bones, track->node))
      still.times = track->times;
  }
  if (still.times != NULL)
    g_array_append_val (tracks, still);
}

PlugHeader *
plug_gltf_rig_lay_out (const PlugGltfRig *rig, const char *name, GArray *tracks,
    PlugGltfBudget *budget, GError **error)
{
  g_autoptr (PlugHeader) header = plug_header_new (name);
  guint n_of_channels = tracks->len;

  if (!plug_gltf_spend_on_header (budget, rig->nodes->len + rig->expressions->len, error))
    return NULL;
  if (is_character (rig))
    key_hips (rig, tracks);
  plug_tracks_add_lone_expressions (tracks, rig->lone_expressions, rig->nodes);
  plug_tracks_add_expressions (tracks, rig->expressions);
  for (guint i = n_of_channels; i < tracks->len; i++) {
    if (!plug_gltf_spend_on_keys (budget, g_array_index (tracks, PlugTrack, i).n_keys, error))
      return NULL;
  }

  plug_gltf_add_nodes (rig->nodes, header);
  plug_tracks_name_scalars (tracks, header);
  PLUG_FOR_ELEMENTS (const PlugTrack, track, tracks) {
    if (track->kind == PLUG_KIND_SCALAR)
      plug_header_add_value (header, track->name, PLUG_KIND_SCALAR, PLUG_NONE, 0);
    else
      plug_header_add_motion (header, track->node, track->kind);
    /* Many clips rest in one of their frames. Where keys replace that, it is of no use, while the
     * bind pose shows retargeting how the rig stands. */
    if (track->kind == PLUG_KIND_ROTATION && rig->bind_pose != NULL)
      plug_quat_store (plug_quat_load (rig->bind_pose[track->node].rotation),
          header->nodes[track->node].rest.rotation);
  }
  return plug_header_seal (header, error) ? g_steal_pointer (&header) : NULL;
}

PlugHeader *
plug_gltf_rig_finish_header (
    const PlugGltfRig *rig, const PlugHeader *layout, const PlugSampling *sampling, GError **error)
{
  g_autoptr (PlugHeader) header = plug_header_copy (layout);

  plug_header_set_rate (header, sampling->rate.n, sampling->rate.d);
  plug_header_allow_rounding (header, plug_bound_add (layout->bound, sampling->error));
  plug_header_set_metadata (header, PLUG_KEY_KEYFRAMED, "yes");
  plug_bone_map_store (&rig->bones, layout, header);
  if (is_character (rig)) {
    PlugVrmKind kind;

    plug_vrm_find (rig->asset, &kind);
    plug_header_set_metadata (
        header, PLUG_CHARACTER_METADATA, *rig->name != '\0' ? rig->name : "VRM");
    if (kind == PLUG_VRM_0)
      plug_header_set_metadata (header, PLUG_FACES_BACK_METADATA, "yes");
  }
  if (rig->look_at != PLUG_NONE)
    plug_header_set_metadata (header, PLUG_LOOK_AT_METADATA, layout->nodes[rig->look_at].label);
  PLUG_FOR_ELEMENTS (const PlugExpressionNode, expression, rig->expressions) {
    g_autofree char *key = g_strconcat (PLUG_WEIGHT_NODE_KEY_PREFIX, expression->name, NULL);

    if (expression->node != PLUG_NONE)
      plug_header_set_metadata (header, key, layout->nodes[expression->node].label);
    /* They are expressions already, so a .vrma that is made of them keeps them as they are. */
    if (plug_face_find (expression->name) >= 0)
      plug_header_set_metadata (header, PLUG_FACE_ARKIT_EXPRESSIONS, "yes");
  }
  if (plug_header_count_kind (layout, PLUG_KIND_SCALAR) > 0)
    plug_header_set_metadata (header, PLUG_FACE_NAMING, PLUG_FACE_NAMING_ARKIT);
  return plug_header_seal (header, error) ? g_steal_pointer (&header) : NULL;
}
