/* One property of a clip while it is being encoded. */
#pragma once

#include "codec/curves/grid.h"

/* A property with no more runs of equal values than this is stored as those values. */
#define PLUG_MAX_HELD_RUNS 3

/* Its arrays are padded to lanes. */
typedef struct {
  int index;
  const PlugProperty *property;
  guint width;
  guint n_frames;
  const float *defaults;
  float *source;  /* width floats for each frame */
  float *decoded; /* likewise, once written */

  /* For a grid. */
  guint8 *is_exact;    /* by frame: whether it must be stored exactly, in a patch */
  guint8 *is_accepted; /* by frame: what a PlugFrameCheck last found */
  double *targets[PLUG_MAX_CHANNELS];
  double *channels[PLUG_MAX_CHANNELS]; /* as they will be decoded */
} PlugTrack;

/* A track is made once for a clip and then loaded with one property after another. */
PlugTrack *plug_track_new (guint n_frames);
void plug_track_free (PlugTrack *track);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugTrack, plug_track_free)

void plug_track_load (PlugTrack *track, const PlugHeader *header, const PlugClip *clip, int index);

static inline const float *
plug_track_source (const PlugTrack *track, guint frame)
{
  return track->source + (gsize) frame * track->width;
}

/* The first frame after @frame whose bits differ from it, or the number of frames. */
guint plug_track_end_of_run (const PlugTrack *track, guint frame);

/* The same for a run of exact frames, which one patch can hold. */
guint plug_track_end_of_exact_run (const PlugTrack *track, guint frame);

/* The number of runs of equal values, counting no further than @most. */
guint plug_track_count_runs (const PlugTrack *track, guint most);

/* Whether it has few enough runs to be stored as held values. */
gboolean plug_track_is_held (const PlugTrack *track);

/* Whether so many frames need exact patches that storing every frame exactly would cost less. */
gboolean plug_track_has_too_many_exact (const PlugTrack *track);

/* Stores every bit, in whichever form suits. A property at its default takes no room at all. */
void plug_track_write_exact (PlugChunkWriter *writer, PlugTrack *track);

/* To write a grid: begin it, write its channels, write its patches, and end the track. */
PlugChunkMark plug_track_begin_grid (
    PlugChunkWriter *writer, const PlugTrack *track, const PlugGrid *grid);
void plug_track_end (PlugChunkWriter *writer, const PlugTrack *track, const PlugChunkMark *start);
