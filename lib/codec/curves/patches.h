/* Patches mend the single frames that a grid's channels leave out of bounds. */
#pragma once

#include "codec/curves/track.h"

/* Tests whether decoded frames are within the bound. */
typedef struct {
  /* Sets the track's `is_accepted` for at least the frames from @first up to @end. */
  void (*test) (gpointer data, guint first, guint end);
  /* Gives the value to store exactly when no smaller patch is accepted. */
  void (*fall_back) (gpointer data, guint frame, float *value);
  gpointer data;
} PlugFrameCheck;

/* Fills in the track's decoded values, with a patch for each frame that is marked exact or that
 * fails @check, which may be NULL. Returns how many failed. */
guint plug_patches_write (
    PlugChunkWriter *writer, PlugTrack *track, const PlugGrid *grid, const PlugFrameCheck *check);
