/* What a stream has collected, for the rest of the writer. */
#pragma once

#include "formats/gltf/gltf.h"
#include "model/clip.h"

/* The union of its headers, which belongs to @stream; or NULL if it never had one. */
PlugHeader *plug_gltf_stream_get_union (const PlugGltfStream *stream);

/* Every frame and gap, under that union. */
PlugClip *plug_gltf_stream_merge (const PlugGltfStream *stream);
