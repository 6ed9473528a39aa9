/* Keeping a file's own Euler angles. Many sets of angles give one quaternion: they differ by whole
 * turns, or are on the other branch (a + 180, 180 - b, c + 180).
 *
 * An anchor is a joint's angles in one frame, to the nearest degree. From that frame on, of all the
 * angles that give the joint's rotation, the file's are those nearest to the anchor. A reader adds
 * an anchor only where that would stop being true, so most joints have none. They are kept in the
 * header's metadata, as docs/bvh.md describes.
 */
#pragma once

#include "formats/bvh/skeleton.h"

/* Finds the anchors of the rows of a file. */
typedef struct _PlugBvhAnchorFinder PlugBvhAnchorFinder;

/* It is given the rows from @first_row on. */
PlugBvhAnchorFinder *plug_bvh_anchor_finder_new (const GArray *joints, guint64 first_row);
void plug_bvh_anchor_finder_free (PlugBvhAnchorFinder *finder);

/* Takes the file's next row. FALSE once there are as many anchors as one header should hold. */
gboolean plug_bvh_anchor_finder_add (PlugBvhAnchorFinder *finder, const double *row);

/* Returns an unsealed copy of @header with the anchors for the rows since the last call, or NULL if
 * no new anchor was needed. @header is sealed, and its nodes are the joints. */
PlugHeader *plug_bvh_anchor_finder_flush (PlugBvhAnchorFinder *finder, const PlugHeader *header);

/* The anchors of one joint, for a writer. Start from zeros. */
typedef struct {
  GArray *list; /* or NULL */
  const char *axes;
  guint n_passed;
  gboolean are_stale;
} PlugBvhAnchors;

/* Replaces them with what @header has for the node @label, if that is well formed. @axes, which
 * must outlive them, are the joint's rotation channels. */
void plug_bvh_anchors_load (
    PlugBvhAnchors *anchors, const PlugHeader *header, const char *label, const char *axes);
void plug_bvh_anchors_clear (PlugBvhAnchors *anchors);

/* The angles in force for the frame at @time in the take, or NULL. Times must not fall.
 *
 * A stream may have been changed or moved in time by something that knows nothing of anchors. They
 * would then make its angles jump, so they are dropped once one does not match its @rotation. */
const double *plug_bvh_anchors_find (PlugBvhAnchors *anchors, gint64 time, const float rotation[4]);
