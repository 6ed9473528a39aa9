/* Finds where a joint is in the world, for its guides, from the frames of a clip. It keeps only the
 * path down to the last node asked for, which is usually most of the path to the next. */
#pragma once

#include "codec/curves/guides.h"

typedef struct {
  const PlugHeader *header;
  const PlugClip *clip;
  guint8 *is_used;

  /* Level 0 is the world itself. */
  guint depth;
  int nodes[PLUG_MAX_GUIDED_DEPTH + 1];
  guint n_parts[PLUG_MAX_GUIDED_DEPTH + 1]; /* how many have been applied */
  PlugRows places[PLUG_MAX_GUIDED_DEPTH + 1];
  guint capacity; /* the frames that those have room for */
} PlugLineage;

/* Start from zeros. @is_used is by property, or NULL. It is set for each that a place depends on.
 */
void plug_lineage_reset (
    PlugLineage *lineage, const PlugHeader *header, const PlugClip *clip, guint8 *is_used);
void plug_lineage_clear (PlugLineage *lineage);

/* The place of @node after its translation, until the next call. Its rows are NULL if @node is too
 * deep to be guided. */
PlugRows plug_lineage_get_place (PlugLineage *lineage, int node);
