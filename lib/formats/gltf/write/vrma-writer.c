/* A VRM animation: a glTF file of bare nodes, and the extension that says what each stands for. */
#include "formats/gltf/write/channels.h"
#include "formats/gltf/write/vrma-stream.h"
#include "retarget/face-reader.h"

#define EXTENSION "VRMC_vrm_animation"

static void
add_node_member (GString *out, const char *key, guint node)
{
  plug_json_open_member (out, key, '{');
  plug_json_add_int_member (out, "node", node);
  g_string_append_c (out, '}');
}

static void
add_bones (GString *out, const PlugHeader *header)
{
  PlugBoneMap map;

  plug_bone_map_load (header, &map);
  g_string_append (out, ",\"humanoid\":{\"humanBones\":{");
  for (int bone = 0; bone < PLUG_N_BONES; bone++) {
    if (plug_bone_map_has (&map, bone))
      add_node_member (out, plug_bones[bone].name, (guint) map.nodes[bone]);
  }
  g_string_append (out, "}}");
}

/* The weight of an expression is the X of its node's translation. */
static guint
add_expression_node (PlugGltfDocument *document, const PlugKeyJob *job, int property)
{
  g_autoptr (PlugCurve) weights = plug_keys_fit_values (job, &property, 1);
  g_autoptr (PlugCurve) curve =
      plug_gltf_widen (weights, PLUG_KIND_TRANSLATION, 3, (float[3]){ 0 }, &(guint){ 0 });
  guint node;
  GString *out = plug_gltf_open (document, PLUG_GLTF_NODES, &node);

  plug_json_add_string_member (out, "name", job->header->properties[property].label);
  g_string_append_c (out, '}');
  plug_json_add_int (document->lists[PLUG_GLTF_ROOTS], node);
  plug_gltf_add_channel (document, curve, node);
  return node;
}

static void
add_expressions (PlugGltfDocument *document, const PlugKeyJob *job, GString *out)
{
  g_autoptr (GString) presets = g_string_new (NULL);
  g_autoptr (GString) customs = g_string_new (NULL);

  for (int i = 0; i < (int) job->header->n_properties; i++) {
    const char *name = job->header->properties[i].label;
    int preset = plug_preset_find (name);

    if (job->header->properties[i].kind == PLUG_KIND_SCALAR)
      add_node_member (
          preset >= 0 && g_str_equal (name, plug_presets[preset].name) ? presets : customs, name,
          add_expression_node (document, job, i));
  }
  if (presets->len + customs->len > 0)
    g_string_append_printf (
        out, ",\"expressions\":{\"preset\":{%s},\"custom\":{%s}}", presets->str, customs->str);
}

static void
add_extension (PlugGltfDocument *document, const PlugKeyJob *job)
{
  const char *look_at = plug_header_get_metadata (job->header, PLUG_LOOK_AT_METADATA);
  GString *out = document->lists[PLUG_GLTF_MEMBERS];

  g_string_append (out,
      "\"extensionsUsed\":[\"" EXTENSION "\"],"
      "\"extensions\":{\"" EXTENSION "\":{\"specVersion\":\"1.0\"");
  add_bones (out, job->header);
  add_expressions (document, job, out);
  if (look_at != NULL)
    add_node_member (out, "lookAt", (guint) plug_header_find_node (job->header, look_at));
  g_string_append (out, "}}");
  plug_gltf_add_bound (out, plug_bound_add (job->header->bound, job->bound));
}

GBytes *
plug_vrma_write (const PlugGltfStream *stream, GHashTable *bone_overrides,
    const PlugGltfOptions *options, GError **error)
{
  g_autoptr (PlugGltfStream) converted = plug_vrma_convert (stream, bone_overrides, options, error);
  g_auto (PlugGltfFlat) flat = { 0 };

  if (converted == NULL || !plug_gltf_flatten (converted, options, &flat, error))
    return NULL;
  if (flat.header == NULL || flat.samples.clip->n_frames == 0)
    return plug_fail_null (
        error, PLUG_ERROR_UNSUPPORTED, "the stream has no frames, and a .vrma needs at least one");
  if (flat.header->n_properties == 0)
    return plug_fail_null (error, PLUG_ERROR_UNSUPPORTED,
        "the stream \"%s\" has neither a humanoid nor a face, which are all that a .vrma holds",
        flat.header->name);

  PlugKeyJob job = plug_gltf_key_job (&flat, options);
  g_auto (PlugGltfDocument) document;

  /* three-vrm would take the tangents of cubic keys for values. */
  job.slope_use = PLUG_SLOPES_NEVER;
  plug_gltf_document_init (&document, *flat.header->name != '\0' ? flat.header->name : "take");
  plug_gltf_add_hierarchy (&document, flat.header, document.lists[PLUG_GLTF_ROOTS]);
  plug_gltf_add_motion (&document, &job, 0);
  add_extension (&document, &job);
  return plug_gltf_document_finish (&document, error);
}
