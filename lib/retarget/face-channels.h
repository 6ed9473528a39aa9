/* The values of a face, and where a stream has them. */
#pragma once

#include "model/space.h"
#include "rig/face.h"
#include "rig/presets.h"

/* A channel is an index into plug_face_names, or one of these. */
#define PLUG_FACE_PRESET_CHANNEL(preset) (PLUG_FACE_N_VALUES + (preset))
/* The rotation that is the left eye's gaze. The right's follows it. */
#define PLUG_FACE_LOOK_AT_CHANNEL PLUG_FACE_PRESET_CHANNEL (PLUG_N_PRESETS)
#define PLUG_FACE_N_CHANNELS (PLUG_FACE_LOOK_AT_CHANNEL + 2)

typedef struct {
  PlugHeader *header;                   /* not owned */
  int properties[PLUG_FACE_N_CHANNELS]; /* or PLUG_NONE */
  float full_weights[PLUG_FACE_N_CHANNELS];
  int head_node; /* VMC's Head bone, if it comes with no body; or PLUG_NONE */
  /* FALSE if it has no ARKit weights, or only extras such as tongueOut beside its presets. */
  gboolean is_arkit;
  gboolean is_on_character;
  /* The caller may set a bit for each preset that is an emotion which it shows beside ARKit's
   * weights. That is then neither made from them nor added to them. */
  guint shown_emotions;
} PlugFaceReader;

/* In radians, to the face's own left and downwards. */
typedef struct {
  double left, down;
} PlugGaze;

typedef struct {
  double channels[PLUG_FACE_N_CHANNELS]; /* all finite; those of weights and presets are complete */
  PlugQuat head;
  PlugGaze gaze[2]; /* by side */
} PlugFaceState;

/* Whether @channel is one of the eight eyeLook weights or the four look presets. */
gboolean plug_face_channel_is_look (int channel);
