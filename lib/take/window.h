/* The decoded frames of one stream around some time, all under the union of its headers. */
#pragma once

#include "codec/delta/delta.h"
#include "model/clip.h"
#include "model/remap.h"
#include "plm/reader.h"

typedef struct {
  /* For any time that is covered: the frame at or before it, unless the stream has none, and what
   * comes next. Damage and a change of header appear as gaps. */
  PlugClip *clip;

  /* Private. */
  const PlugPlmStream *stream;
  PlugHeader *header;
  PlugPlmReader *reader;
  guint64 from; /* the times that are covered; none if @until is 0 */
  guint64 until;
  PlugPlmSetup *setup; /* of the last packet */
  PlugRemap *remap;
  PlugDeltaDecoder *delta;
  PlugClip *decoded; /* the last packet, under its own header */
  float *frame;      /* working space */
} PlugWindow;

/* @file and @header must outlive the window. */
PlugWindow *plug_window_new (PlugPlmFile *file, guint stream, PlugHeader *header);
void plug_window_free (PlugWindow *window);

/* Does nothing if @time is covered already. */
gboolean plug_window_cover (PlugWindow *window, guint64 time, GError **error);

/* How many of the clip's frames are at or before @time. */
guint plug_window_count_frames (const PlugWindow *window, guint64 time);
