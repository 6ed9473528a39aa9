/* Writes one lossy part of a node's transform: its translation, rotation or scale. */
#pragma once

#include "codec/curves/budget.h"
#include "codec/curves/probes.h"

typedef struct {
  PlugTrack *track;
  PlugLoop loop;
  const PlugProbes *probes;
  double extent; /* of the node's descendants */
  /* World transforms by frame: the original one after this part, and the decoded one before it. */
  const PlugAffine *original;
  const PlugAffine *reached;
} PlugTransformPart;

/* @affine times the transform that one part's value stands for. */
__attribute__ ((always_inline)) static inline PlugAffine
plug_part_apply (const PlugAffine *affine, PlugKind kind, const float *value)
{
  PlugAffine moved = *affine;

  if (kind == PLUG_KIND_TRANSLATION && isfinite (value[0] + value[1] + value[2])) {
    moved.origin = plug_affine_apply (affine, plug_vec_load (value));
  } else if (kind == PLUG_KIND_ROTATION) {
    PlugAffine turn = plug_affine_from_quat (plug_quat_load (value));

    for (guint i = 0; i < 3; i++)
      moved.axis[i] = plug_affine_turn (affine, turn.axis[i]);
  } else {
    PlugAffine effect = plug_part_affine (kind, value);

    moved = plug_affine_multiply (affine, &effect);
  }
  return moved;
}

/* Fills in the track's decoded values. */
void plug_transform_encode (PlugChunkWriter *writer, const PlugTransformPart *part);
