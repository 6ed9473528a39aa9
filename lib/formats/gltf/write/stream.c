#include "formats/gltf/write/stream.h"

#include "base/containers.h"
#include "model/remap.h"

/* The frames under one header. */
typedef struct {
  PlugHeader *header;
  PlugClip *clip;
} Part;

struct _PlugGltfStream {
  GArray *parts;
  PlugHeader *merged; /* the union of their headers */
  guint64 latest;
};

static void
clear_part (gpointer data)
{
  Part *part = data;

  plug_header_unref (part->header);
  plug_clip_free (part->clip);
}

static Part *
last_part (const PlugGltfStream *stream)
{
  return &g_array_index (stream->parts, Part, stream->parts->len - 1);
}

PlugGltfStream *
plug_gltf_stream_new (void)
{
  PlugGltfStream *stream = g_new0 (PlugGltfStream, 1);

  stream->parts = plug_array_new (sizeof (Part), clear_part);
  return stream;
}

void
plug_gltf_stream_free (PlugGltfStream *stream)
{
  g_array_unref (stream->parts);
  g_clear_pointer (&stream->merged, plug_header_unref);
  g_free (stream);
}

gboolean
plug_gltf_stream_set_header (PlugGltfStream *stream, PlugHeader *header, GError **error)
{
  PlugHeader *merged = stream->merged != NULL ? plug_header_union (stream->merged, header, error)
                                              : plug_header_ref (header);

  if (merged == NULL)
    return FALSE;
  g_clear_pointer (&stream->merged, plug_header_unref);
  stream->merged = merged;

  Part part = { plug_header_ref (header), plug_clip_new (header->n_values) };

  g_array_append_val (stream->parts, part);
  return TRUE;
}

void
plug_gltf_stream_add_frame (PlugGltfStream *stream, guint64 time, const float *values)
{
  if (stream->merged == NULL)
    return;
  stream->latest = MAX (stream->latest, time);
  plug_clip_add (last_part (stream)->clip, stream->latest, 0, values);
}

void
plug_gltf_stream_restart (PlugGltfStream *stream)
{
  if (stream->merged == NULL)
    return;
  g_array_remove_range (stream->parts, 0, stream->parts->len - 1);
  plug_clip_clear (last_part (stream)->clip);
  plug_header_unref (stream->merged);
  stream->merged = plug_header_ref (last_part (stream)->header);
  stream->latest = 0;
}

PlugHeader *
plug_gltf_stream_get_union (const PlugGltfStream *stream)
{
  return stream->merged;
}

PlugClip *
plug_gltf_stream_merge (const PlugGltfStream *stream)
{
  PlugClip *merged = plug_clip_new (stream->merged->n_values);
  g_autofree float *values = g_new (float, merged->n_values + 1);

  PLUG_FOR_ELEMENTS (const Part, part, stream->parts) {
    g_autoptr (PlugRemap) remap = plug_remap_new (part->header, stream->merged);

    for (PlugClipEntry entry = PLUG_CLIP_ENTRY_INIT; plug_clip_next (part->clip, &entry);) {
      if (entry.values != NULL)
        plug_remap_apply (remap, entry.values, values);
      plug_clip_add (merged, entry.time, 0, entry.values != NULL ? values : NULL);
    }
  }
  return merged;
}
