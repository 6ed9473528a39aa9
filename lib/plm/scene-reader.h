/* Gives a file's Frames to the scene decoder, from the top. A Frame holds only changes, so this
 * also tells the decoder where Frames may be missing. */
#pragma once

#include "plm/index-records.h"
#include "plm/record-reader.h"
#include "plm/scene-hooks.h"

/* The caller sets the fields down to @state, and zeros the rest. */
typedef struct {
  const PlugPlmSceneDecoder *decoder;
  PlugPlmIndex *index;
  const PlugPlmBlockStatus *status;
  gboolean builds_index;     /* or else @index has the Frames already */
  gboolean has_stored_index; /* so the losses in @index are known, and not inferred from holes */
  gpointer state;            /* of the decoder; the caller frees it */

  guint64 time; /* of the last Frame in the stream, which never goes back */

  /* Private. */
  guint n_losses;
  guint next_point;
  gboolean follows_loss;
} PlugPlmSceneReader;

void plug_plm_scene_reader_add_gap (PlugPlmSceneReader *reader, const PlugPlmSample *gap);

/* @rest is as for the decoder's `apply`. */
gboolean plug_plm_scene_reader_add_frame (
    PlugPlmSceneReader *reader, const PlugPlmRecord *record, GBytes **rest, GError **error);
