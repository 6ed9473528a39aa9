/* Values that are too far from 0 for a float32 to hold their digits, such as map coordinates.
 *
 * A scalar keeps its origin in the metadata `origin/PROPERTY`: the true value is that plus the
 * frame's. A node hangs from a root that never moves, `NODE.origin`, so its pose in the world is
 * true as it stands.
 */
#pragma once

#include "model/header.h"

#define PLUG_ORIGIN_KEY_PREFIX "origin/"
#define PLUG_ORIGIN_NODE_SUFFIX ".origin"

/* Values that are FAR_RATIO times their own range from 0 get an origin if float32 would round them
 * by more than FINE_ERROR. Others get one only past COARSE_ERROR, because a program that knows
 * nothing of origins misreads them. */
#define PLUG_ORIGIN_FAR_RATIO 64
#define PLUG_ORIGIN_FINE_ERROR 1e-6
#define PLUG_ORIGIN_COARSE_ERROR 2.5e-4

/* The codecs' bounds allow for float32's rounding of positions up to this many metres. */
#define PLUG_ORIGIN_NEAR_DISTANCE 128

/* Any float32 below 128 is rounded by less than this, which is not added to the bound. */
#define PLUG_NEGLIGIBLE_ROUNDING 1e-5

/* Metadata: present while the bound is only what a reader rounded off, so that an encoder does not
 * take it for limits that somebody chose. An encoder removes it. */
#define PLUG_KEY_ROUNDED "rounded"

/* Raises the bound to @rounding, which is what float32 cannot hold of a source's numbers, rounded
 * up to one digit. Returns whether the bound grew. */
gboolean plug_header_allow_rounding (PlugHeader *header, PlugBound rounding);

/* @name is the scalar's, as plug_header_dup_property_name() gives it. 0 removes the origin. */
void plug_header_set_origin (PlugHeader *header, const char *name, double origin);

/* The rest need a sealed header. */

/* What to add to each value of a frame, by its offset; or NULL if no scalar has an origin. */
double *plug_header_dup_origins (const PlugHeader *header);

/* The root that holds the origin of @node, or PLUG_NONE. */
int plug_header_find_origin_node (const PlugHeader *header, int node);
