/* A header describes the frames of a stream: its nodes, and the properties whose float values make
 * up each frame, in order.
 *
 * Space is glTF's: right-handed, Y up, metres. Names are UTF-8, and are copied.
 *
 * Threads: one thread builds a header and seals it. From then on it never changes, and any number
 * of threads may read it and hold references to it.
 */
#pragma once

#include <plug/error.h>

G_BEGIN_DECLS

/* Stands in for the index of a node or property where there is none. */
#define PLUG_NONE (-1)

typedef enum {
  PLUG_KIND_SCALAR,      /* 1 value, interpolated between frames */
  PLUG_KIND_DISCRETE,    /* 1 value, held between frames and never approximated */
  PLUG_KIND_TRANSLATION, /* x, y, z in the parent's space */
  PLUG_KIND_ROTATION,    /* a unit quaternion: x, y, z, w */
  PLUG_KIND_SCALE,       /* x, y, z */
} PlugKind;

/* Applied to a point in the order scale, rotation, translation. */
typedef struct {
  float translation[3];
  float rotation[4];
  float scale[3];
} PlugTransform;

/* clang-format off */
#define PLUG_TRANSFORM_IDENTITY { { 0, 0, 0 }, { 0, 0, 0, 1 }, { 1, 1, 1 } }
/* clang-format on */

typedef struct _PlugHeader PlugHeader;

PLUG_API PlugHeader *plug_header_new (const char *name);
PLUG_API PlugHeader *plug_header_ref (PlugHeader *header);
PLUG_API void plug_header_unref (PlugHeader *header);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugHeader, plug_header_unref)

/* Building. Whatever is wrong with the result is reported by plug_header_seal(). */

/* The nominal number of frames a second. Frames need not keep to it. 0/1 means there is none. */
PLUG_API void plug_header_set_rate (PlugHeader *header, guint numerator, guint denominator);

/* A NULL @value removes @key. */
PLUG_API void plug_header_set_metadata (PlugHeader *header, const char *key, const char *value);

/* Returns the node's index. @parent is an index or PLUG_NONE. A NULL @rest is the identity. */
PLUG_API int plug_header_add_node (
    PlugHeader *header, const char *name, int parent, const PlugTransform *rest);

/* Lets frames move @node: @kind is translation, rotation or scale. Returns the property's index. */
PLUG_API int plug_header_add_motion (PlugHeader *header, int node, PlugKind kind);

/* Adds a scalar or discrete property, of @node or of PLUG_NONE. Returns its index. */
PLUG_API int plug_header_add_value (
    PlugHeader *header, const char *name, PlugKind kind, int node, float default_value);

/* Checks the header and lays out its frames. Only a sealed header can be used. */
PLUG_API gboolean plug_header_seal (PlugHeader *header, GError **error);

/* Reading a sealed header. Strings and arrays belong to it. */

PLUG_API const char *plug_header_get_name (const PlugHeader *header);
PLUG_API void plug_header_get_rate (const PlugHeader *header, guint *numerator, guint *denominator);

/* NULL if there is no such key. */
PLUG_API const char *plug_header_get_metadata (const PlugHeader *header, const char *key);

/* How many floats a frame has, and the frame in which nothing has moved. */
PLUG_API int plug_header_get_n_values (const PlugHeader *header);
PLUG_API const float *plug_header_get_defaults (const PlugHeader *header);

/* Names are unique: a second node called NAME is NAME#2. The parent is the one at rest. */
PLUG_API int plug_header_get_n_nodes (const PlugHeader *header);
PLUG_API const char *plug_header_get_node_name (const PlugHeader *header, int node);
PLUG_API int plug_header_get_node_parent (const PlugHeader *header, int node);
PLUG_API const PlugTransform *plug_header_get_node_rest (const PlugHeader *header, int node);

/* Motion is called "translation", "rotation" or "scale". The offset is that of the property's first
 * value in a frame. */
PLUG_API int plug_header_get_n_properties (const PlugHeader *header);
PLUG_API const char *plug_header_get_property_name (const PlugHeader *header, int property);
PLUG_API PlugKind plug_header_get_property_kind (const PlugHeader *header, int property);
PLUG_API int plug_header_get_property_node (const PlugHeader *header, int property);
PLUG_API int plug_header_get_property_offset (const PlugHeader *header, int property);

/* These search for an exact name, and return an index or PLUG_NONE. @node may be PLUG_NONE, for a
 * property of the whole stream. */
PLUG_API int plug_header_find_node (const PlugHeader *header, const char *name);
PLUG_API int plug_header_find_property (const PlugHeader *header, int node, const char *name);

/* A sealed header as a `plug.Header` message, which is the `codec_data` of Plug's caps. Equal
 * headers give equal bytes. They belong to @header. */
PLUG_API GBytes *plug_header_get_bytes (const PlugHeader *header);

/* Returns a sealed header, or NULL. */
PLUG_API PlugHeader *plug_header_from_bytes (const void *data, gsize size, GError **error);

G_END_DECLS
