/* Tracing the streams of a .plm back to the files from which it was converted. */
#pragma once

#include "formats/source.h"

/* The format of a sound or video file that is not WAV, beside the names of the registry. */
#define PLUG_FORMAT_AUDIO "audio"
/* The variant of a .plm whose motion is in PLUME's own Frames. */
#define PLUG_VARIANT_PLUME "plume"

/* One source, and what the take has of it. */
typedef struct {
  const PlugPlmSource *source;
  char *format;       /* NULL for a file that only holds another's data, as a .gltf's buffer */
  char *variant;      /* as in a PlugSource, or NULL */
  GPtrArray *streams; /* of the take's PlugSourceStream */
} PlugTrace;

/* Returns a PlugTrace for each source of @take, a .plm, in their order. If the file does not record
 * which streams came from which, that is worked out from their names and headers. @is_whole, which
 * may be NULL, is set to whether every stream has one source and every source with a format has a
 * stream. That is not so once streams have been joined, as into a performer. */
GPtrArray *plug_trace_sources (const PlugSource *take, gboolean *is_whole);
