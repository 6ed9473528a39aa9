/* One animation stack as a stream: what moves in it, when its frames fall, and whether it can be
 * read right. */
#pragma once

#include "formats/fbx/scene.h"
#include "formats/reader.h"

/* The channels that take a node from its rest pose, by part. Any may be NULL. */
typedef struct {
  const PlugFbxChannel *parts[PLUG_FBX_N_MOVING_PARTS];
} PlugFbxMotion;

typedef struct {
  const PlugFbxStack *stack;
  PlugFbxMotion *motions; /* by node */
  GPtrArray *weights;     /* PlugFbxChannel */
  double weight_error;    /* the most that a shape differs from the twin that stands for it */
  PlugRate rate;
  GArray *times; /* of the frames, as doubles in the file's seconds */
} PlugFbxClip;

/* A PlugFbxClip for each stack that has keys. @reader is told of what is left out. */
GPtrArray *plug_fbx_plan_clips (const PlugFbxScene *scene, PlugReader *reader, GError **error);
