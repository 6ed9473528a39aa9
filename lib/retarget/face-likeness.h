/* Translates between ARKit's weights and VRM's presets, for face-reader.c alone. docs/faces.md has
 * the tables. */
#pragma once

#include "retarget/face-channels.h"

/* Indices into plug_face_names. Those of an eye are the left's, and EYE() gives either side's. Of
 * each other pair, the right follows the left. */
enum {
  EYE_BLINK,
  EYE_LOOK_DOWN,
  EYE_LOOK_IN,
  EYE_LOOK_OUT,
  EYE_LOOK_UP,
  EYE_WIDE = 6,
  JAW_OPEN = 17,
  MOUTH_CLOSE,
  MOUTH_FUNNEL,
  MOUTH_PUCKER,
  MOUTH_SMILE = 23,
  MOUTH_FROWN = 25,
  MOUTH_STRETCH = 29,
  MOUTH_LOWER_DOWN = 37,
  BROW_DOWN = 41,
  BROW_INNER_UP = 43,
  BROW_OUTER_UP,
  HEAD_ANGLES = PLUG_FACE_N_WEIGHTS,
  EYE_ANGLES = HEAD_ANGLES + 3,
};

#define EYE(shape, side) ((shape) + 7 * (side))
#define PRESET(name) PLUG_FACE_PRESET_CHANNEL (PLUG_PRESET_##name)

static inline gboolean
has (const PlugFaceReader *reader, int channel)
{
  return reader->properties[channel] != PLUG_NONE;
}

static inline double
clamp_weight (double weight)
{
  return CLAMP (weight, 0, 1);
}

static inline gboolean
mark (const PlugFaceReader *reader, int channel, gboolean *used)
{
  if (has (reader, channel))
    used[reader->properties[channel]] = TRUE;
  return has (reader, channel);
}

/* Makes presets from ARKit's weights and the reverse, apart from the gaze, for a character that can
 * show @presets. A face @is_tracked in a frame in which its ARKit weights are in use. */
void plug_face_complete (
    const PlugFaceReader *reader, guint presets, gboolean is_tracked, PlugFaceState *state);
/* Sets @used, by property, for all that this makes @channel from, and says whether there is any. */
gboolean plug_face_trace_complete (
    const PlugFaceReader *reader, int channel, guint presets, gboolean *used);

/* The eyeLook weights from the look presets, and the reverse. */
void plug_face_derive_look_weights (double *values);
void plug_face_derive_look_presets (double *values);
