#include "formats/gltf/write/document.h"

#define GLB_VERSION 2
#define GLB_HEADER_SIZE 12
#define CHUNK_HEADER_SIZE 8

void
plug_gltf_document_init (PlugGltfDocument *document, const char *name)
{
  *document = (PlugGltfDocument){
    .name = name,
    .buffer = g_string_new (NULL),
    .inputs =
        g_hash_table_new_full (g_bytes_hash, g_bytes_equal, (GDestroyNotify) g_bytes_unref, NULL),
  };
  for (guint i = 0; i < PLUG_GLTF_N_LISTS; i++)
    document->lists[i] = g_string_new (NULL);
}

void
plug_gltf_document_clear (PlugGltfDocument *document)
{
  for (guint i = 0; i < PLUG_GLTF_N_LISTS; i++)
    g_string_free (document->lists[i], TRUE);
  g_string_free (document->buffer, TRUE);
  g_hash_table_unref (document->inputs);
}

GString *
plug_gltf_open (PlugGltfDocument *document, PlugGltfList list, guint *index)
{
  if (index != NULL)
    *index = document->lengths[list];
  document->lengths[list]++;
  plug_json_open (document->lists[list], '{');
  return document->lists[list];
}

static void
append_little_endian (GString *out, const void *data, gsize component_size, gsize n_components)
{
  const char *bytes = data;

  if (G_BYTE_ORDER == G_LITTLE_ENDIAN) {
    g_string_append_len (out, bytes, (gssize) (component_size * n_components));
    return;
  }
  for (gsize i = 0; i < component_size * n_components; i++)
    g_string_append_c (out, bytes[i ^ (component_size - 1)]);
}

static void
pad (GString *out, char filler)
{
  while (out->len % 4 != 0)
    g_string_append_c (out, filler);
}

gsize
plug_gltf_add_bytes (PlugGltfDocument *document, GBytes *bytes)
{
  gsize offset = document->buffer->len;

  if (g_bytes_get_size (bytes) > 0)
    g_string_append_len (
        document->buffer, g_bytes_get_data (bytes, NULL), (gssize) g_bytes_get_size (bytes));
  pad (document->buffer, '\0');
  return offset;
}

guint
plug_gltf_add_view (PlugGltfDocument *document, const PlugGltfArray *array)
{
  gsize offset = document->buffer->len;
  guint index;
  GString *out = plug_gltf_open (document, PLUG_GLTF_VIEWS, &index);

  append_little_endian (document->buffer, array->data, array->type == PLUG_GLTF_UINT16 ? 2 : 4,
      array->count * array->width);
  plug_json_add_int_member (out, "buffer", 0);
  plug_json_add_int_member (out, "byteOffset", (gint64) offset);
  plug_json_add_int_member (out, "byteLength", (gint64) (document->buffer->len - offset));
  if (array->target != 0)
    plug_json_add_int_member (out, "target", array->target);
  g_string_append_c (out, '}');
  pad (document->buffer, '\0');
  return index;
}

static void
add_extreme (GString *out, const char *key, const PlugGltfArray *array, float sign)
{
  const float *values = array->data;

  plug_json_open_member (out, key, '[');
  for (guint component = 0; component < array->width; component++) {
    float bound = values[component];

    for (gsize i = 1; i < array->count; i++)
      bound = sign * MAX (sign * bound, sign * values[i * array->width + component]);
    /* In full, for readers that compare it with the data as doubles. */
    plug_json_add_double (out, bound);
  }
  g_string_append_c (out, ']');
}

guint
plug_gltf_add_accessor (PlugGltfDocument *document, const PlugGltfArray *array)
{
  static const char *const shapes[] = { [1] = "SCALAR", [3] = "VEC3", [4] = "VEC4", [16] = "MAT4" };
  guint index;
  GString *out = plug_gltf_open (document, PLUG_GLTF_ACCESSORS, &index);

  plug_json_add_int_member (out, "bufferView", plug_gltf_add_view (document, array));
  plug_json_add_int_member (out, "componentType", array->type);
  plug_json_add_int_member (out, "count", (gint64) array->count);
  plug_json_add_string_member (out, "type", shapes[array->width]);
  if (array->has_bounds) {
    add_extreme (out, "min", array, -1);
    add_extreme (out, "max", array, 1);
  }
  g_string_append_c (out, '}');
  return index;
}

void
plug_gltf_add_children (GString *out, const GString *children)
{
  if (children != NULL && children->len > 0)
    g_string_append_printf (out, ",\"children\":[%s]", children->str);
}

void
plug_gltf_add_hierarchy (PlugGltfDocument *document, const PlugHeader *header, GString *roots)
{
  guint first = document->lengths[PLUG_GLTF_NODES];
  g_autofree GString **children = g_new0 (GString *, header->n_nodes + 1);

  for (guint i = 0; i < header->n_nodes; i++) {
    int parent = header->nodes[i].parent;

    if (parent != PLUG_NONE && children[parent] == NULL)
      children[parent] = g_string_new (NULL);
    plug_json_add_int (parent != PLUG_NONE ? children[parent] : roots, first + i);
  }
  for (guint i = 0; i < header->n_nodes; i++) {
    GString *out = plug_gltf_open (document, PLUG_GLTF_NODES, NULL);
    g_autoptr (GString) own_children = children[i];

    plug_json_add_string_member (out, "name", header->nodes[i].label);
    plug_json_add_transform (out, &header->nodes[i].rest);
    plug_gltf_add_children (out, own_children);
    g_string_append_c (out, '}');
  }
}

void
plug_gltf_add_bound (GString *out, PlugBound bound)
{
  plug_json_open_member (out, "extras", '{');
  plug_json_add_double_member (out, "tolerance", bound.tolerance);
  plug_json_add_double_member (out, "distance", bound.distance);
  g_string_append_c (out, '}');
}

void
plug_gltf_add_list (
    GString *out, const PlugGltfDocument *document, const char *key, PlugGltfList list)
{
  if (document->lists[list]->len == 0)
    return;
  plug_json_add_key (out, key);
  g_string_append_c (out, '[');
  g_string_append_len (out, document->lists[list]->str, (gssize) document->lists[list]->len);
  g_string_append_c (out, ']');
}

void
plug_gltf_open_animation (GString *out, const PlugGltfDocument *document)
{
  plug_json_open (out, '{');
  plug_json_add_string_member (out, "name", document->name);
  plug_gltf_add_list (out, document, "channels", PLUG_GLTF_CHANNELS);
  plug_gltf_add_list (out, document, "samplers", PLUG_GLTF_SAMPLERS);
}

static void
write_json (const PlugGltfDocument *document, GString *out)
{
  g_string_append (out,
      "{\"asset\":{\"version\":\"2.0\",\"generator\":\"Plug " PLUG_VERSION "\"},"
      "\"scene\":0,\"scenes\":[{\"name\":\"take\"");
  plug_gltf_add_list (out, document, "nodes", PLUG_GLTF_ROOTS);
  g_string_append (out, "}]");
  if (document->lengths[PLUG_GLTF_CHANNELS] > 0) {
    plug_json_open_member (out, "animations", '[');
    plug_gltf_open_animation (out, document);
    g_string_append (out, "}]");
  }
  /* The default material is metal, which is black in a viewer that has nothing to reflect. */
  if (document->lengths[PLUG_GLTF_MESHES] > 0)
    g_string_append (out,
        ",\"materials\":[{\"name\":\"stand-in\",\"doubleSided\":true,\"pbrMetallicRoughness\":"
        "{\"baseColorFactor\":[0.2,0.45,0.8,1],\"metallicFactor\":0}}]");
  plug_gltf_add_list (out, document, "nodes", PLUG_GLTF_NODES);
  plug_gltf_add_list (out, document, "skins", PLUG_GLTF_SKINS);
  plug_gltf_add_list (out, document, "meshes", PLUG_GLTF_MESHES);
  plug_gltf_add_list (out, document, "accessors", PLUG_GLTF_ACCESSORS);
  plug_gltf_add_list (out, document, "bufferViews", PLUG_GLTF_VIEWS);
  if (document->buffer->len > 0)
    g_string_append_printf (
        out, ",\"buffers\":[{\"byteLength\":%" G_GSIZE_FORMAT "}]", document->buffer->len);
  if (document->lists[PLUG_GLTF_MEMBERS]->len > 0)
    g_string_append_printf (out, ",%s", document->lists[PLUG_GLTF_MEMBERS]->str);
  g_string_append_c (out, '}');
}

static void
append_chunk_header (GString *out, const char type[4], const GString *content)
{
  append_little_endian (out, &(guint32){ (guint32) content->len }, 4, 1);
  g_string_append_len (out, type, 4);
}

GBytes *
plug_gltf_pack (PlugGltfDocument *document, GString *json, GError **error)
{
  GString *buffer = document->buffer;

  pad (json, ' ');

  guint64 size = (guint64) GLB_HEADER_SIZE + CHUNK_HEADER_SIZE + json->len +
      (buffer->len > 0 ? (guint64) CHUNK_HEADER_SIZE + buffer->len : 0);

  if (size > G_MAXUINT32)
    return plug_fail_null (
        error, PLUG_ERROR_LIMIT, "the take is larger than glTF's limit of 4 GiB");

  g_autoptr (GString) start = g_string_new ("glTF");

  append_little_endian (start, (guint32[]){ GLB_VERSION, (guint32) size }, 4, 2);
  append_chunk_header (start, "JSON", json);
  g_string_append_len (start, json->str, (gssize) json->len);
  if (buffer->len > 0)
    append_chunk_header (start, "BIN\0", buffer);
  /* The buffer becomes the file, which saves a copy of a character's textures. */
  document->buffer = g_string_new (NULL);
  return g_string_free_to_bytes (g_string_prepend_len (buffer, start->str, (gssize) start->len));
}

GBytes *
plug_gltf_document_finish (PlugGltfDocument *document, GError **error)
{
  g_autoptr (GString) json = g_string_new (NULL);

  write_json (document, json);
  return plug_gltf_pack (document, json, error);
}
