/* The decoded frames of one stream around some time, all under the union of its headers. */
#pragma once

#include "formats/source.h"
#include "model/clip.h"
#include "model/remap.h"
#include "stream/decoder.h"

typedef struct {
  /* For any time that is covered: the frame at or before it, unless the stream has none, and what
   * comes next. Damage and a change of nodes or properties appear as gaps. */
  PlugClip *clip;

  /* Private. */
  const PlugSourceStream *stream;
  PlugHeader *header;
  PlugSourceReader *reader;
  guint64 from; /* the times that are covered; none if @until is 0 */
  guint64 until;
  PlugSetup *setup; /* of the last packet */
  PlugRemap *remap;
  PlugDecoder *decoder;
  float *frame; /* working space */
} PlugFrameCache;

/* @source, which has been measured, must outlive the cache. */
PlugFrameCache *plug_frame_cache_new (PlugSource *source, const PlugSourceStream *stream);
void plug_frame_cache_free (PlugFrameCache *cache);

/* Does nothing if @time is covered already. */
gboolean plug_frame_cache_cover (PlugFrameCache *cache, guint64 time, GError **error);

/* How many of the clip's frames are at or before @time. */
guint plug_frame_cache_count_frames (const PlugFrameCache *cache, guint64 time);
