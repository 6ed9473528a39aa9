/* Reads the face in a stream as ARKit's weights, as VRM's presets and as turns of the head and
 * eyes, whichever of those the stream has. docs/faces.md has the tables. */
#pragma once

#include "model/space.h"
#include "rig/face.h"
#include "rig/presets.h"

/* Metadata: the label of a node whose local rotation is the gaze, as in a .vrma. */
#define PLUG_LOOK_AT_METADATA "look-at"
/* Metadata: `weight-node/NAME` is the label of a node whose translation only repeats that weight.
 */
#define PLUG_WEIGHT_NODE_KEY_PREFIX "weight-node/"

/* Metadata of a stream that is on a character: whether its scalars name morph targets or VRM
 * expressions. They are all of one kind, except that emotions may come with ARKit's shapes. */
#define PLUG_FACE_TARGETS "face-targets"
#define PLUG_FACE_TARGETS_SHAPES "shapes"
#define PLUG_FACE_TARGETS_EXPRESSIONS "expressions"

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

void plug_face_reader_init (PlugFaceReader *reader, PlugHeader *header);
/* For a stream whose values only have the names of presets. */
void plug_face_reader_drop_presets (PlugFaceReader *reader);

/* @presets has a bit for each preset that the character can show. */
void plug_face_reader_read (
    const PlugFaceReader *reader, const float *frame, guint presets, PlugFaceState *state);

/* Each of these sets @used, by property, for all that a result is made from, and says whether there
 * is any. The first is for the channel of a weight or a preset. */
gboolean plug_face_reader_trace (
    const PlugFaceReader *reader, int channel, guint presets, gboolean *used);
gboolean plug_face_reader_trace_head (const PlugFaceReader *reader, gboolean *used);
gboolean plug_face_reader_trace_gaze (const PlugFaceReader *reader, gboolean *used);

/* Whether @channel is one of the eight eyeLook weights or the four look presets. */
gboolean plug_face_channel_is_look (int channel);
