/* Turns the face in a stream into the weights that a character has, and into turns of its head and
 * eyes. Each frame stands alone. */
#pragma once

#include "retarget/face-reader.h"
#include "retarget/face-rig.h"
#include "rig/bones.h"

/* Metadata of the output: "yes" if the character has expressions with ARKit's names ("perfect
 * sync"), and "no" if it has only others. A player of VMC or .vrma reaches a face only through
 * expressions. */
#define PLUG_FACE_ARKIT_EXPRESSIONS "arkit-expressions"

/* Metadata of the output: `expression/SHAPE` is the character's expression for that ARKit shape, if
 * the two are spelled differently. Players mind even the letter case. */
#define PLUG_EXPRESSION_KEY_PREFIX "expression/"

/* The expression that stands for the weight called @name in @header, which may be @name itself. */
const char *plug_face_get_expression (const PlugHeader *header, const char *name);

/* Rotations about the T-pose's axes: the head's from the chest, and each eye's from the head. */
typedef struct {
  PlugQuat head;
  PlugQuat eyes[2]; /* by side */
} PlugFaceTurns;

typedef struct _PlugFaceDriver PlugFaceDriver;

/* Adds to @output, which is not sealed, a scalar of no node for each weight that it drives. That is
 * named as one of the shapes or expressions of @rig, and a full weight is 1. Adds metadata too.
 *
 * Returns NULL if @source has nothing that moves the face, head or eyes. */
PlugFaceDriver *plug_face_driver_new (
    PlugHeader *source, const PlugFaceRig *rig, gboolean has_eye_bones, PlugHeader *output);
void plug_face_driver_free (PlugFaceDriver *driver);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugFaceDriver, plug_face_driver_free)

gboolean plug_face_driver_turns_head (const PlugFaceDriver *driver);
gboolean plug_face_driver_turns_eyes (const PlugFaceDriver *driver);

/* Whether that property of the source has any effect. */
gboolean plug_face_driver_uses (const PlugFaceDriver *driver, int property);

/* What drives what, as "52 ARKit weights drive the character's shapes". It belongs to @driver. */
const char *plug_face_driver_describe (const PlugFaceDriver *driver);

/* Fills in @weights, which are the scalars that were added to the output, in order. */
void plug_face_driver_apply (
    const PlugFaceDriver *driver, const float *frame, float *weights, PlugFaceTurns *turns);
