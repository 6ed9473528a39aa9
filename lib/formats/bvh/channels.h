/* A joint's CHANNELS, and how a header remembers them in few bytes.
 *
 * A list of channels is a string with a letter for each: XYZ for positions, xyz for rotations and
 * UVW for scales.
 */
#pragma once

#include "formats/number.h"
#include "model/header.h"

#define PLUG_BVH_MAX_CHANNELS 9
#define PLUG_BVH_POSITIONS "XYZ"
#define PLUG_BVH_ROTATIONS "xyz"
#define PLUG_BVH_SCALES "UVW"
#define PLUG_BVH_DEFAULT_ORDER "zxy"

/* An End Site is a node with no properties, named after its parent. */
#define PLUG_BVH_END_SUFFIX "_End"

/* Keys of metadata. */
#define PLUG_BVH_UNIT "unit"                 /* metres */
#define PLUG_BVH_ORDER "bvh.channels"        /* the usual rotation order, if not the default */
#define PLUG_BVH_FRAME_TIME "bvh.frame-time" /* as it was written, if not as it would be */
#define PLUG_BVH_POSITIONS_METADATA "bvh.positions" /* one of plug_bvh_positions_choices */
#define PLUG_BVH_END_SITES "bvh.end-sites"          /* "no" if a limb may end without one */

typedef struct {
  char letters[PLUG_BVH_MAX_CHANNELS + 1];
} PlugBvhChannels;

/* The letter for a word such as "Xposition" in any letter case, or 0. */
char plug_bvh_channel_from_word (const char *word, gsize length);
const char *plug_bvh_channel_word (char letter);

/* Those of @channels that are in @letters, in order. */
PlugBvhChannels plug_bvh_channels_filter (const char *channels, const char *letters);

gboolean plug_bvh_channels_repeat (const char *channels);

/* The next three need a sealed header. */

/* The channels to write for @node: those of its source, as long as they can hold its motion. */
PlugBvhChannels plug_bvh_channels_of_node (const PlugHeader *header, int node);

/* Whether @node, if it has no children, is an End Site and not a joint. */
gboolean plug_bvh_node_is_end_site (const PlugHeader *header, int node);

/* Stores a joint's @channels in @copy, an unsealed copy of @header, unless they are the default. */
void plug_bvh_channels_remember (
    PlugHeader *copy, const PlugHeader *header, int node, const char *channels);

/* The text of `Frame Time` for a rate. */
#define plug_bvh_format_frame_time(rate_n, rate_d) \
  plug_number_text ("%.10g", (double) (rate_d) / (rate_n))
