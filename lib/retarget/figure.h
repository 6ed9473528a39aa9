/* A character's skeleton as something to pose: normalised rotations go in, and the local transforms
 * of its nodes come out. Its poses face +Z at rest, whichever way the character does. */
#pragma once

#include "retarget/body.h"
#include "retarget/character.h"

typedef struct {
  PlugCharacter *character;
  const PlugBoneMap *map;
  PlugBody rest;                 /* normalised */
  int parents[PLUG_N_BONES];     /* the nearest bone above each that it has, or -1 */
  PlugVec offsets[PLUG_N_BONES]; /* from that parent, in the T-pose */
  double leg_length;             /* metres */

  /* Private. */
  GArray *joints;
} PlugFigure;

PlugFigure *plug_figure_new (PlugCharacter *character);
void plug_figure_free (PlugFigure *figure);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugFigure, plug_figure_free)

/* The rotation that @bone has in @body if its joint stays at rest. */
PlugQuat plug_figure_get_carried (const PlugFigure *figure, const PlugBody *body, int bone);

/* Sets the positions of @body from its rotations, with the point between the hip joints there. */
void plug_figure_place (const PlugFigure *figure, PlugVec pelvis, PlugBody *body);

/* Adds the skeleton's nodes to an empty @header, and the motion of the bones in @driven. */
void plug_figure_describe (const PlugFigure *figure, const PlugBoneMap *driven, PlugHeader *header);

/* Writes that motion in a @frame of that @header. */
void plug_figure_write (
    const PlugFigure *figure, const PlugBody *body, const PlugHeader *header, float *frame);
