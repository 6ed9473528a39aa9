/* Biovision hierarchy files. docs/bvh.md says what is read, guessed and written. */
#pragma once

#include "formats/options.h"
#include "formats/reader.h"
#include "formats/writer.h"
#include "model/up-axis.h"

/* Whether position channels take the place of a joint's OFFSET, or are added to it. */
typedef enum {
  PLUG_BVH_POSITIONS_AUTO,
  PLUG_BVH_ABSOLUTE,
  PLUG_BVH_RELATIVE,
  PLUG_BVH_RELATIVE_ROOT,
  PLUG_BVH_RELATIVE_JOINTS, /* all but the root */
} PlugBvhPositions;

/* What a BVH file does not say about its numbers. A reader guesses those that are 0. A writer takes
 * them from the file that the stream came from, or else writes cm, Y up and absolute positions. */
typedef struct {
  double unit; /* metres */
  PlugUp up;
  PlugBvhPositions positions;
} PlugBvhOptions;

/* The values of the option `positions` and of the metadata that keeps it, by PlugBvhPositions. */
extern const PlugOptionChoice plug_bvh_positions_choices[];

static inline gboolean
plug_bvh_is_relative (PlugBvhPositions positions, gboolean is_root)
{
  return positions == PLUG_BVH_RELATIVE ||
      positions == (is_root ? PLUG_BVH_RELATIVE_ROOT : PLUG_BVH_RELATIVE_JOINTS);
}

/* @options is a PlugBvhOptions. */
PlugReader *plug_bvh_reader_new (gconstpointer options);
PlugWriter *plug_bvh_writer_new (gconstpointer options);
