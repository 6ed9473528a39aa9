/* What users can choose about retargeting. */
#pragma once

#include "retarget/character.h"

typedef enum {
  PLUG_FEET_PLANT, /* the legs bend so that a foot on the floor stays where it is */
  PLUG_FEET_FREE,  /* every limb keeps its direction */
} PlugFeet;

/* What turns the head, if the stream has both a body and a face tracker's angles. */
typedef enum {
  PLUG_HEAD_AUTO, /* the face if its angles move, which they do not from a camera on a helmet */
  PLUG_HEAD_FACE,
  PLUG_HEAD_BODY,
} PlugHeadSource;

typedef struct {
  /* NULL gives the normalised humanoid of VRM Animation and VMC: only bones, under Unity's names,
   * at rest in a T-pose with no rotations. It has the proportions of the character that the stream
   * is already on, or else an adult's. Scalars then pass as they are, for the writer to convert. */
  PlugCharacter *character;
  GHashTable *bone_overrides; /* as for plug_humanoid_find() */
  PlugFeet feet;
  PlugHeadSource head;
  gboolean is_live; /* each frame comes out at once, with no look ahead */
  /* Live, this many frames may be left out before a stream with no body or face is refused. */
  guint patience;
} PlugRetargetOptions;
