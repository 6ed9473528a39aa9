#include "formats/gltf/character/face.h"

#include "base/containers.h"
#include "formats/gltf/vrm.h"
#include "rig/presets.h"

/* In degrees: how far an eye turns if the file does not say, and if it says not at all. */
#define DEFAULT_EYE_LIMIT 10
#define LEAST_EYE_LIMIT 1e-6

typedef struct {
  PlugGltfFace *face;
  const GArray *nodes;
  PlugFaceRig *rig;
  GHashTable *names; /* of the expressions so far */
} Reader;

static double
get_number (const PlugJsonValue *object, const char *key, double fallback)
{
  const PlugJsonValue *value = plug_gltf_find_typed (object, key, PLUG_JSON_NUMBER);

  return value != NULL && isfinite ((float) value->number) ? value->number : fallback;
}

static int
get_index (const PlugJsonValue *object, const char *key, guint count)
{
  double index = get_number (object, key, PLUG_NONE);

  return index >= 0 && index < count ? (int) index : PLUG_NONE;
}

static const PlugJsonValue *
get_list (const PlugJsonValue *object, const char *key)
{
  static const PlugJsonValue empty = { .type = PLUG_JSON_LIST, .size = 1 };
  const PlugJsonValue *list = plug_gltf_find_typed (object, key, PLUG_JSON_LIST);

  return list != NULL ? list : &empty;
}

static void
read_targets (Reader *reader, const PlugGltfAsset *asset, const gboolean *in_scene)
{
  guint n_meshes = plug_gltf_count (asset, PLUG_ASSET_MESHES);
  g_autofree gboolean *is_shown = g_new0 (gboolean, n_meshes + 1);
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);

  PLUG_FOR_ELEMENTS (const PlugGltfNode, node, reader->nodes) {
    if (node->mesh != PLUG_NONE && in_scene[node_index])
      is_shown[node->mesh] = TRUE;
  }
  for (guint mesh = 0; mesh < n_meshes; mesh++) {
    g_autofree char **names = is_shown[mesh] ? plug_gltf_dup_target_names (asset, mesh) : NULL;
    GPtrArray *targets = g_ptr_array_new_with_free_func (g_free);

    for (char **name = names; name != NULL && *name != NULL; name++) {
      g_ptr_array_add (targets, *name);
      if (**name != '\0' && g_hash_table_add (seen, *name))
        g_ptr_array_add (reader->rig->shapes, g_strdup (*name));
    }
    plug_face_rig_note_mesh (reader->rig, targets);
    g_ptr_array_add (reader->face->targets, targets);
  }
}

/* VRM 1.0 binds a node's target, with a weight up to 1; 0.x binds a mesh's, with one up to 100. */
static void
read_bind (const Reader *reader, const PlugJsonValue *object, gboolean is_old, GArray *binds)
{
  const GPtrArray *meshes = reader->face->targets;
  PlugVrmBind bind = { .mesh = PLUG_NONE, .node = PLUG_NONE };

  if (is_old)
    bind.mesh = get_index (object, "mesh", meshes->len);
  else if ((bind.node = get_index (object, "node", reader->nodes->len)) != PLUG_NONE)
    bind.mesh = g_array_index (reader->nodes, PlugGltfNode, bind.node).mesh;
  if (bind.mesh == PLUG_NONE)
    return;

  int target = get_index (object, "index", ((GPtrArray *) meshes->pdata[bind.mesh])->len);

  bind.target = (guint) target;
  bind.weight =
      is_old ? get_number (object, "weight", 100) / 100 : get_number (object, "weight", 1);
  if (target != PLUG_NONE && bind.weight != 0)
    g_array_append_val (binds, bind);
}

static PlugVrmGroup
find_group (const char *name)
{
  int preset = plug_preset_find (name);

  if (preset < 0 || !g_str_equal (name, plug_presets[preset].name))
    return PLUG_VRM_N_GROUPS;
  if (preset >= PLUG_PRESET_BLINK && preset <= PLUG_PRESET_BLINK_RIGHT)
    return PLUG_VRM_GROUP_BLINK;
  if (plug_preset_is_look (preset))
    return PLUG_VRM_GROUP_LOOK_AT;
  return plug_preset_is_vowel (preset) ? PLUG_VRM_GROUP_MOUTH : PLUG_VRM_N_GROUPS;
}

static void
read_expression (Reader *reader, const char *name, const PlugJsonValue *object, gboolean is_old)
{
  static const char *const override_keys[] = { "overrideBlink", "overrideLookAt", "overrideMouth" };
  const PlugJsonValue *binary = plug_gltf_find_typed (object, "isBinary", PLUG_JSON_BOOLEAN);
  const PlugJsonValue *list = get_list (object, is_old ? "binds" : "morphTargetBinds");
  g_autoptr (GArray) binds = g_array_new (FALSE, FALSE, sizeof (PlugVrmBind));
  PlugVrmExpression expression = {
    .name = name,
    .moves_materials = get_list (object, "materialValues")->length > 0 ||
        get_list (object, "materialColorBinds")->length > 0 ||
        get_list (object, "textureTransformBinds")->length > 0,
    .is_binary = binary != NULL && binary->number != 0,
    .group = find_group (name),
  };

  PLUG_JSON_FOR_ITEMS (bind, list)
    read_bind (reader, bind, is_old, binds);
  if (*name == '\0' || (binds->len == 0 && !expression.moves_materials) ||
      !g_hash_table_add (reader->names, (gpointer) name))
    return;
  for (guint group = 0; group < PLUG_VRM_N_GROUPS; group++) {
    const char *kind = plug_gltf_find_string (object, override_keys[group]);

    /* The specification voids an override of the expression's own group. */
    if (group != expression.group && g_strcmp0 (kind, "block") == 0)
      expression.overrides[group] = PLUG_VRM_OVERRIDE_BLOCK;
    if (group != expression.group && g_strcmp0 (kind, "blend") == 0)
      expression.overrides[group] = PLUG_VRM_OVERRIDE_BLEND;
  }
  expression.binds = g_steal_pointer (&binds);
  g_array_append_val (reader->face->expressions, expression);
  g_ptr_array_add (reader->rig->expressions, g_strdup (name));
}

static const char *
respell (const char *old_name)
{
  int preset = old_name != NULL ? plug_preset_find (old_name) : -1;

  return preset >= 0 ? plug_presets[preset].name : NULL;
}

static void
read_old_expressions (Reader *reader, const PlugJsonValue *vrm)
{
  const PlugJsonValue *groups =
      get_list (plug_gltf_find (vrm, "blendShapeMaster"), "blendShapeGroups");

  /* Presets come first, so that a custom one of the same name does not displace them. */
  PLUG_JSON_FOR_ITEMS (group, groups) {
    const char *preset = respell (plug_gltf_find_string (group, "presetName"));

    if (preset != NULL)
      read_expression (reader, preset, group, TRUE);
  }
  PLUG_JSON_FOR_ITEMS (group, groups) {
    const char *name = plug_gltf_find_string (group, "name");

    if (name != NULL && respell (plug_gltf_find_string (group, "presetName")) == NULL)
      read_expression (reader, name, group, TRUE);
  }
}

static void
read_expressions (Reader *reader, const PlugJsonValue *vrm, const char *kind)
{
  const PlugJsonValue *expressions =
      plug_gltf_find_typed (plug_gltf_find (vrm, "expressions"), kind, PLUG_JSON_OBJECT);

  if (expressions == NULL)
    return;
  PLUG_JSON_FOR_KEYS (key, expressions) {
    if (key->type == PLUG_JSON_STRING)
      read_expression (reader, key->string, key + 1, FALSE);
  }
}

static void
read_look_at (PlugFaceRig *rig, const PlugJsonValue *vrm, gboolean is_old)
{
  static const char *const ranges[] = { "HorizontalInner", "HorizontalOuter", "VerticalUp",
    "VerticalDown" };
  double *limits[] = { &rig->eye_limit_in, &rig->eye_limit_out, &rig->eye_limit_up,
    &rig->eye_limit_down };
  const PlugJsonValue *look_at = plug_gltf_find (vrm, is_old ? "firstPerson" : "lookAt");

  rig->looks_by_expression =
      g_strcmp0 (plug_gltf_find_string (look_at, is_old ? "lookAtTypeName" : "type"),
          is_old ? "BlendShape" : "expression") == 0;
  if (look_at == NULL || rig->looks_by_expression)
    return;
  for (guint i = 0; i < G_N_ELEMENTS (ranges); i++) {
    g_autofree char *key = g_strconcat (is_old ? "lookAt" : "rangeMap", ranges[i], NULL);
    double degrees = get_number (
        plug_gltf_find (look_at, key), is_old ? "yRange" : "outputScale", DEFAULT_EYE_LIMIT);

    *limits[i] = MAX (degrees, LEAST_EYE_LIMIT) * G_PI / 180;
  }
}

static void
clear_expression (gpointer expression)
{
  g_array_unref (((PlugVrmExpression *) expression)->binds);
}

void
plug_gltf_face_read (PlugGltfFace *face, const PlugGltfAsset *asset, const GArray *nodes,
    const gboolean *in_scene, PlugFaceRig *rig)
{
  g_autoptr (GHashTable) names = g_hash_table_new (g_str_hash, g_str_equal);
  Reader reader = { face, nodes, rig, names };
  PlugVrmKind kind;
  const PlugJsonValue *vrm = plug_vrm_find (asset, &kind);

  face->targets = g_ptr_array_new_with_free_func ((GDestroyNotify) g_ptr_array_unref);
  face->expressions = plug_array_new (sizeof (PlugVrmExpression), clear_expression);
  read_targets (&reader, asset, in_scene);
  read_look_at (rig, vrm, kind == PLUG_VRM_0);
  if (kind == PLUG_VRM_0) {
    read_old_expressions (&reader, vrm);
  } else {
    read_expressions (&reader, vrm, "preset");
    read_expressions (&reader, vrm, "custom");
  }
}

void
plug_gltf_face_clear (PlugGltfFace *face)
{
  g_clear_pointer (&face->targets, g_ptr_array_unref);
  g_clear_pointer (&face->expressions, g_array_unref);
}
