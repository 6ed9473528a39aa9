/* Writing binary glTF: any number of streams on one timeline. docs/gltf-export.md describes the
 * result. */
#pragma once

#include "formats/writer.h"

/* Collects one stream in memory. Times are nanoseconds from the start of the take. */
typedef struct _PlugGltfStream PlugGltfStream;

typedef struct {
  PlugBound bound;
  gboolean allow_cubic;
  PlugWarningFunc warn;
  gpointer user_data;
} PlugGltfOptions;

PlugGltfStream *plug_gltf_stream_new (void);
void plug_gltf_stream_free (PlugGltfStream *stream);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugGltfStream, plug_gltf_stream_free)

/* May come again at any time: the file gets the union. Fails only past a limit. */
gboolean plug_gltf_stream_set_header (PlugGltfStream *stream, PlugHeader *header, GError **error);

/* @values is a frame of the last header, or NULL for a gap. */
void plug_gltf_stream_add_frame (PlugGltfStream *stream, guint64 time, const float *values);

/* Forgets the frames and every header but the last. */
void plug_gltf_stream_restart (PlugGltfStream *stream);

/* The bytes of a .glb file that holds @streams. Those that never had a header are left out. */
GBytes *plug_gltf_write (const GPtrArray *streams, const PlugGltfOptions *options, GError **error);
