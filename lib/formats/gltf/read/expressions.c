#include "formats/gltf/read/expressions.h"

#include "base/containers.h"
#include "formats/gltf/character/face.h"
#include "formats/gltf/read/track.h"
#include "formats/gltf/vrm.h"
#include "rig/face.h"
#include "rig/presets.h"

static gint64
make_key (int mesh, guint target)
{
  return (gint64) target << 32 | (guint) mesh;
}

static const char *
get_target_name (const PlugGltfFace *face, const PlugVrmBind *bind)
{
  return ((const GPtrArray *) face->targets->pdata[bind->mesh])->pdata[bind->target];
}

/* Targets of one name on several meshes count as one. */
static const char *
find_lone_target (const PlugGltfFace *face, const GArray *binds)
{
  const char *name = NULL;

  PLUG_FOR_ELEMENTS (const PlugVrmBind, bind, binds) {
    if (bind->weight != 1 ||
        (name != NULL && (*name == '\0' || !g_str_equal (name, get_target_name (face, bind)))))
      return NULL;
    name = get_target_name (face, bind);
  }
  return name;
}

GHashTable *
plug_gltf_list_lone_expressions (const PlugGltfAsset *asset, const GArray *nodes)
{
  GHashTable *lone = g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, NULL);
  PlugVrmKind kind;

  if (plug_vrm_find (asset, &kind) == NULL || kind == PLUG_VRM_ANIMATION)
    return lone;

  g_autoptr (PlugFaceRig) rig = plug_face_rig_new ();
  g_autoptr (GHashTable) shapes = g_hash_table_new (g_str_hash, g_str_equal);
  g_autofree gboolean *in_scene = g_new (gboolean, nodes->len + 1);
  PlugGltfFace face;

  for (guint i = 0; i < nodes->len; i++)
    in_scene[i] = TRUE;
  plug_gltf_face_read (&face, asset, nodes, in_scene, rig);
  PLUG_FOR_POINTERS (char, shape, rig->shapes)
    g_hash_table_add (shapes, shape);

  /* Presets come first, and so win over a custom expression of the same target. */
  PLUG_FOR_ELEMENTS (const PlugVrmExpression, expression, face.expressions) {
    const char *target = find_lone_target (&face, expression->binds);
    int preset = plug_preset_find (expression->name);

    if (target == NULL || plug_face_find (target) >= 0 ||
        (preset >= 0 && plug_preset_find (target) == preset) ||
        g_hash_table_contains (shapes, expression->name))
      continue;
    PLUG_FOR_ELEMENTS (const PlugVrmBind, bind, expression->binds) {
      gint64 key = make_key (bind->mesh, bind->target);

      if (!g_hash_table_contains (lone, &key))
        g_hash_table_insert (lone, g_memdup2 (&key, sizeof key), (gpointer) expression->name);
    }
  }
  plug_gltf_face_clear (&face);
  return lone;
}

void
plug_tracks_add_lone_expressions (GArray *tracks, GHashTable *lone, const GArray *nodes)
{
  g_autoptr (GHashTable) added = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0, n_tracks = tracks->len; i < n_tracks; i++) {
    PlugTrack track = g_array_index (tracks, PlugTrack, i);
    gint64 key = make_key (g_array_index (nodes, PlugGltfNode, track.node).mesh, track.target);

    track.name = track.kind == PLUG_KIND_SCALAR ? g_hash_table_lookup (lone, &key) : NULL;
    if (track.name != NULL && g_hash_table_add (added, (gpointer) track.name))
      g_array_append_val (tracks, track);
  }
}
