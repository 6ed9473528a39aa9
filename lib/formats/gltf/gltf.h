/* Writing binary glTF: any number of streams on one timeline. docs/gltf-export.md describes the
 * result. */
#pragma once

#include "formats/gltf/character/file.h"
#include "formats/writer.h"

/* Collects one stream in memory. Times are nanoseconds from the start of the take. */
typedef struct _PlugGltfStream PlugGltfStream;

typedef struct {
  PlugBound bound;
  gboolean allow_cubic;
  PlugWarningFunc warn;
  gpointer user_data;
  PlugWarningFunc note; /* for what was guessed; may be NULL */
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

/* Fails unless @header is on the skeleton of that character, as plugretarget leaves a stream. */
gboolean plug_gltf_check_performer (
    const PlugCharacterFile *file, const PlugHeader *header, GError **error);

/* The character's file as a .glb, with @stream as its first animation. */
GBytes *plug_gltf_write_on_character (const PlugGltfStream *stream, PlugCharacterFile *file,
    const PlugGltfOptions *options, GError **error);

/* A .vrma file of any @stream that has a humanoid or a face. Its keys are never cubic.
 * @bone_overrides is as for plug_humanoid_find(). */
GBytes *plug_vrma_write (const PlugGltfStream *stream, GHashTable *bone_overrides,
    const PlugGltfOptions *options, GError **error);
