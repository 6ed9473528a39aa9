/* Carrying frames from one header of a stream to another.
 *
 * A node is the same in two headers if it has the same id or, lacking one, the same label. A
 * property is the same if its node, kind and label are.
 */
#pragma once

#include "model/header.h"

typedef struct {
  PlugHeader *from;
  PlugHeader *to;
  int *source_nodes;      /* for each node of @to: its index in @from, or PLUG_NONE */
  int *source_properties; /* likewise */
  int *target_nodes;      /* for each node of @from: its index in @to, or PLUG_NONE */
  gboolean is_identity;   /* frames need no change, as when only the metadata differs */
} PlugRemap;

PlugRemap *plug_remap_new (PlugHeader *from, PlugHeader *to);
void plug_remap_free (PlugRemap *remap);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugRemap, plug_remap_free)

/* Writes a frame of @to. A node that @from has but does not animate is at its rest pose in @from.
 * Whatever @from lacks is at the default of @to, except that such a node is not `active`. */
void plug_remap_apply (const PlugRemap *remap, const float *frame, float *out);

/* A sealed header with all that @earlier has, in the same places, then what @later adds. A node
 * whose parent or rest pose differs between them gains the property that can say so. The bound is
 * the larger of the two. Fails only past a limit. */
PlugHeader *plug_header_union (PlugHeader *earlier, PlugHeader *later, GError **error);
