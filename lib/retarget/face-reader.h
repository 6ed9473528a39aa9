/* Reads the face in a stream as ARKit's weights, as VRM's presets and as turns of the head and
 * eyes, whichever of those the stream has. docs/faces.md has the tables. */
#pragma once

#include "retarget/face-channels.h"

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
