/* Turning the rows of a BVH file into a stream.
 *
 * The header depends on the rows: see guess.h and anchors.h. So rows are held back, a few megabytes
 * at a time, and a new header precedes any batch that needs new anchors or a larger bound.
 */
#pragma once

#include "formats/bvh/anchors.h"
#include "formats/bvh/hierarchy.h"
#include "formats/bvh/poser.h"
#include "formats/rate.h"

typedef struct {
  /* Set by the parser before the first row. */
  gint64 n_declared; /* -1 if there is no Frames line */
  PlugRate rate;
  char *frame_time; /* owned, or NULL */

  guint64 n_rows;

  /* Private. */
  const PlugBvhHierarchy *hierarchy;
  PlugBvhOptions options;
  PlugBvhAnchorFinder *anchors;
  GArray *held;        /* double, row after row */
  GArray *lines;       /* guint64, by held row */
  PlugHeader *header;  /* without anchors or rounding */
  PlugHeader *emitted; /* the last header that was emitted */
  PlugBvhPoser *poser;
  double rounding; /* in metres: the most of any row so far */
  gboolean has_warned;
  gboolean has_jumped;
} PlugBvhStream;

void plug_bvh_stream_init (
    PlugBvhStream *stream, const PlugBvhHierarchy *hierarchy, const PlugBvhOptions *options);
void plug_bvh_stream_clear (PlugBvhStream *stream);

gboolean plug_bvh_stream_add_row (PlugBvhStream *stream, const double *row, GError **error);

/* Emits the rows that are held, after a header if they need one. */
gboolean plug_bvh_stream_flush (PlugBvhStream *stream, GError **error);

/* After the first flush: drops the rows that are held, and goes on from @row. */
void plug_bvh_stream_go_to (PlugBvhStream *stream, guint64 row);

/* Emits the rows that are held, and then a gap in place of the next @n_rows. */
gboolean plug_bvh_stream_lose (PlugBvhStream *stream, guint64 n_rows, GError **error);
