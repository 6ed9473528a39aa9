/* One property of a clip, on its way into a chunk. */
#pragma once

#include "codec/curves/grid.h"

/* A property with no more runs of equal values than this is stored as those values. */
#define PLUG_MAX_HELD_RUNS 3

typedef struct {
  int index;
  const PlugProperty *property;
  guint width;
  guint n_frames;
  const float *defaults;
  float *source;  /* width floats for each frame */
  float *decoded; /* likewise, once written */

  /* For a grid. */
  guint8 *kept; /* by frame: whether it is stored exactly, whatever the grid makes of it */
  double *targets[PLUG_MAX_CHANNELS];
  double *channels[PLUG_MAX_CHANNELS]; /* as they will be decoded */
} PlugTrack;

/* What decides whether a frame is near enough. */
typedef struct {
  gboolean (*accepts) (gpointer data, guint frame, const float *value);
  /* Gives a value that is near enough when none on the way to the target is. */
  void (*fall_back) (gpointer data, guint frame, float *value);
  gpointer data;
} PlugJudge;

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

/* Whether it has few enough runs to be stored as held values. */
gboolean plug_track_is_held (const PlugTrack *track);

/* Whether the kept frames are so many that storing every frame exactly would cost less. */
gboolean plug_track_keeps_too_many (const PlugTrack *track);

/* Stores every bit, in whichever form suits. A property at its default takes no room at all. */
void plug_track_write_exact (PlugChunkWriter *writer, PlugTrack *track);

/* The parts of a grid, in order. Between the first two come its channels.
 * plug_track_write_patches() evaluates the grid, mends each frame that is kept or that @judge, if
 * any, does not accept, and returns how many @judge did not. */
PlugChunkMark plug_track_begin_grid (
    PlugChunkWriter *writer, const PlugTrack *track, const PlugGrid *grid);
guint plug_track_write_patches (
    PlugChunkWriter *writer, PlugTrack *track, const PlugGrid *grid, const PlugJudge *judge);
void plug_track_end (PlugChunkWriter *writer, const PlugTrack *track, const PlugChunkMark *start);
