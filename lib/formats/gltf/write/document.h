/* The pieces of a .glb file while it is built: lists of JSON objects, and one binary buffer. */
#pragma once

#include "formats/json/printer.h"

typedef enum {
  PLUG_GLTF_ROOTS,    /* of the one scene; these are numbers */
  PLUG_GLTF_CHANNELS, /* of the one animation */
  PLUG_GLTF_SAMPLERS,
  PLUG_GLTF_NODES,
  PLUG_GLTF_SKINS,
  PLUG_GLTF_MESHES,
  PLUG_GLTF_ACCESSORS,
  PLUG_GLTF_VIEWS,
  PLUG_GLTF_MEMBERS, /* further keys and values at the top of the JSON */
  PLUG_GLTF_N_LISTS,
} PlugGltfList;

/* glTF's numbers for the types of components, and for what a view of the buffer is used as. */
enum {
  PLUG_GLTF_UINT16 = 5123,
  PLUG_GLTF_UINT32 = 5125,
  PLUG_GLTF_FLOAT = 5126,
  PLUG_GLTF_VERTICES = 34962,
  PLUG_GLTF_INDICES = 34963,
};

typedef struct {
  const char *name; /* of its animation; not owned */
  GString *lists[PLUG_GLTF_N_LISTS];
  guint lengths[PLUG_GLTF_N_LISTS];
  GString *buffer;
  GHashTable *inputs; /* accessors by their times, which many curves share */
} PlugGltfDocument;

typedef struct {
  const void *data; /* in this machine's byte order */
  guint type;
  guint width; /* 1, 3, 4 or 16 components */
  gsize count;
  guint target;        /* or 0 */
  gboolean has_bounds; /* for floats: give their minimum and maximum */
} PlugGltfArray;

void plug_gltf_document_init (PlugGltfDocument *document, const char *name);
void plug_gltf_document_clear (PlugGltfDocument *document);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PlugGltfDocument, plug_gltf_document_clear)

/* Opens a new object in @list, and returns the text to go on with. The caller closes it. */
GString *plug_gltf_open (PlugGltfDocument *document, PlugGltfList list, guint *index);

/* Each returns the index of what it adds. */
guint plug_gltf_add_view (PlugGltfDocument *document, const PlugGltfArray *array);
guint plug_gltf_add_accessor (PlugGltfDocument *document, const PlugGltfArray *array);

/* Returns where in the buffer it has put them. */
gsize plug_gltf_add_bytes (PlugGltfDocument *document, GBytes *bytes);

/* Adds a node for each of @header's, in order, and the indices of the roots to @roots. */
void plug_gltf_add_hierarchy (PlugGltfDocument *document, const PlugHeader *header, GString *roots);

/* These add a member to the object that is open in @out. An empty list is left out, as glTF asks.
 */
void plug_gltf_add_children (GString *out, const GString *children);
void plug_gltf_add_bound (GString *out, PlugBound bound);
void plug_gltf_add_list (
    GString *out, const PlugGltfDocument *document, const char *key, PlugGltfList list);

/* Adds the animation to @out, and leaves it open. */
void plug_gltf_open_animation (GString *out, const PlugGltfDocument *document);

/* Both empty the buffer into a .glb file. The second takes other @json than the document's. */
GBytes *plug_gltf_document_finish (PlugGltfDocument *document, GError **error);
GBytes *plug_gltf_pack (PlugGltfDocument *document, GString *json, GError **error);
