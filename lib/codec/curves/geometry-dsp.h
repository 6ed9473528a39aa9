/* World transforms, and the errors between them, for all the frames of a node. */
#pragma once

#include "codec/curves/probes.h"
#include "codec/curves/rows.h"

#define PLUG_BLOCK_FRAMES 4

/* The PlugAffine of each of a few frames, number by number. An array of blocks is padded to lanes,
 * as are the arrays of values below. */
typedef struct {
  double numbers[12][PLUG_BLOCK_FRAMES];
} PlugAffineBlock;

static inline gsize
plug_count_blocks (gsize n_frames)
{
  return plug_pad_to_lanes (n_frames) / PLUG_BLOCK_FRAMES;
}

static inline PlugAffine
plug_affine_block_get (const PlugAffineBlock *blocks, gsize frame)
{
  double numbers[12];
  PlugAffine affine;

  for (guint i = 0; i < G_N_ELEMENTS (numbers); i++)
    numbers[i] = blocks[frame / PLUG_BLOCK_FRAMES].numbers[i][frame % PLUG_BLOCK_FRAMES];
  memcpy (&affine, numbers, sizeof affine);
  return affine;
}

/* For the least-squares fit of the small rotation that brings the probes nearest to where they
 * should be. These sums depend on the probes alone, so they serve every frame. */
typedef struct {
  PlugVec centre;     /* the weighted sum of their positions */
  PlugAffine moments; /* and of the positions' outer products */
  PlugAffine inverse_inertia;
} PlugCorrector;

/* One part of a node's transform. */
typedef struct {
  PlugKind kind;
  const PlugAffineBlock *reached;  /* the decoded world transform before it */
  const PlugAffineBlock *original; /* the original one after it */
  const PlugProbes *probes;
} PlugPartGeometry;

/* The routines that take @first and @end work on whole blocks, from and to those frames. */
typedef struct {
  /* Sets @to, which may be @from, to @from times the transforms that @values stand for. @stride is
   * 0 for a value that stays the same. As in a pose, what is not finite counts as the identity. */
  void (*apply) (PlugAffineBlock *to, const PlugAffineBlock *from, PlugKind kind,
      const float *values, gsize stride, gsize n_frames);

  /* Sets @wanted to the translations that undo the error of the parent. */
  void (*correct_translations) (
      const PlugPartGeometry *part, const float *source, float *wanted, gsize n_frames);

  /* With a @strength of 0 the node only regains its orientation in the world. With 1 it also
   * rotates to correct, at its probes, the error in its origin. @wanted begins with the frame
   * @first. */
  void (*correct_rotations) (const PlugPartGeometry *part, const PlugCorrector *corrector,
      double strength, const float *source, float *wanted, gsize first, gsize end);

  /* Sets each of @is_accepted to whether every probe is within its limit, given @decoded. */
  void (*check) (const PlugPartGeometry *part, const float *decoded, guint8 *is_accepted,
      gsize first, gsize end);

  /* For a rotation, the error of each probe given @wanted, in the node's own units and in the axes
   * of @inner. @misses has a row for each coordinate of each probe, and then one for the square
   * of that unit in metres. */
  void (*find_misses) (const PlugPartGeometry *part, const float *wanted, PlugQuat inner,
      PlugRows misses, gsize n_frames);

  /* Whether plug_node_distance() is within @tolerance in every frame. */
  gboolean (*is_within) (const PlugAffineBlock *original, const PlugAffineBlock *decoded,
      gboolean was_z_up, double tolerance, gsize n_frames);
} PlugGeometryDsp;

PLUG_DECLARE_DSP (PlugGeometryDsp, plug_geometry_dsp)
