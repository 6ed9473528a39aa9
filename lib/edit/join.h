/* One header for the streams of one performer, and one frame from a frame of each.
 *
 * The properties are those of each part in turn. The lead is the part that moves most nodes: the
 * result has its name and its humanoid, and its labels and metadata win a clash. */
#pragma once

#include "model/header.h"

/* Added to the names of the lead's ARKit values and expressions if another part is a face that
 * has them too. They then drive nothing. */
#define PLUG_JOIN_YIELDED_SUFFIX " (body)"

typedef struct {
  PlugHeader *header; /* sealed */
  gboolean lead_yields_face;

  /* Private. */
  GArray *parts;
  float *full_weights; /* by offset, or NULL if no part is in percent */
} PlugJoin;

/* @parts holds one or more sealed headers. Fails past a limit, or if two faces or two bodies have
 * the same ARKit shape, since only one of them could count. */
PlugJoin *plug_join_new (const GPtrArray *parts, GError **error);
void plug_join_free (PlugJoin *join);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugJoin, plug_join_free)

/* Whether @join was made of these very headers. */
gboolean plug_join_is_of (const PlugJoin *join, const GPtrArray *parts);

/* A joined frame is first the frames of the parts, end to end. This then makes it true to the
 * joined header. */
void plug_join_finish_frame (const PlugJoin *join, float *frame);
