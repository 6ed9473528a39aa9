/* The humanoid in a stream: reads its frames as normalised poses. */
#pragma once

#include "model/clip.h"
#include "retarget/axes.h"

typedef struct {
  PlugBoneMap map;
  PlugBoneMap moving; /* the bones that a character is to follow */
  PlugBody *samples;  /* normalised: those of the sample frames that are whole */
  guint n_samples;

  /* In metres. Each is 0 if it lacks that pair of limbs. */
  double leg_length;
  double arm_length;

  gboolean is_retargeted;      /* it is on a character already */
  gboolean has_only_rotations; /* its limbs have no length, so it is given an adult's */
  PlugRestParts neutral_parts; /* of its rest pose */
  const char *up_axis;         /* as "Z", if it was found not to be Y; otherwise NULL */

  /* A VRM, a VRM animation or a retargeted stream rests upright on a floor at Y = 0. */
  gboolean has_floor;
  double ankle_height; /* at rest, if it has a floor */

  /* Private. */
  PlugPose *pose;
  gboolean *moves_a_bone;          /* by node */
  int turning_nodes[PLUG_N_BONES]; /* whose rotation is the bone's */
  PlugBoneAxes axes;
  PlugQuat upright; /* turns the stream's world so that Y is up */
} PlugPerformer;

/* @samples are frames of @header from all over the take. */
PlugPerformer *plug_performer_new (
    PlugHeader *header, const PlugBoneMap *map, const PlugClip *samples);
void plug_performer_free (PlugPerformer *performer);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugPerformer, plug_performer_free)

/* Frames are of @header from now on. It has the same nodes as the last, but may move others. */
void plug_performer_set_header (PlugPerformer *performer, PlugHeader *header);

/* FALSE if a value that moves a bone is not finite. */
gboolean plug_performer_read (PlugPerformer *performer, const float *frame, PlugBody *body);

/* Sets @moves, by node, for every node that moves a bone which @other has too. */
void plug_performer_mark_nodes (
    const PlugPerformer *performer, const PlugBoneMap *other, gboolean *moves);
