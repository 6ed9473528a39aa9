/* The header and frames of one marker table. It is read twice: first to learn which markers are
 * ever hidden and which way is up, then for its frames. */
#pragma once

#include "formats/markers/times.h"

/* What the positions in a file say about its up axis. Both arrays are for Y and Z. */
typedef struct {
  guint64 n_positions;
  guint64 n_underground[2];
  guint64 n_shape_rows; /* with enough markers to show the performer's shape */
  double extents[2];    /* of those rows, summed */
} PlugMarkerShape;

/* A marker or body. Columns are -1 where it has none. */
typedef struct {
  const PlugMarkerColumn *first;
  int position[3];
  int rotation[4];
  double metres; /* in a unit of its position */
  gboolean is_ever_hidden;
  gboolean has_been_seen;
  PlugTransform pose; /* the last visible one or, before any, the first */
} PlugMarkerNode;

typedef struct {
  guint column;
  int node;
} PlugMarkerScalar;

typedef struct {
  PlugMarkerFile *file;
  const PlugMarkerTable *table;
  GArray *nodes;
  GArray *scalars;
  GArray *rows; /* of PlugMarkerRow */
  PlugBound rounding;

  /* The current row. An empty cell is NaN in @numbers. */
  GString *text;
  GPtrArray *cells;
  double *numbers;
  guint8 *is_empty;

  /* For the second pass. */
  PlugHeader *header;
  gboolean is_z_up;
  double origin;
  float *frame;
  guint n_emitted;
} PlugMarkerStream;

/* survey.c */

/* Checks every row of @table, and adds to @shape. */
PlugMarkerStream *plug_marker_stream_new (
    PlugMarkerFile *file, const PlugMarkerTable *table, PlugMarkerShape *shape, GError **error);
void plug_marker_stream_free (PlugMarkerStream *self);

/* Makes @record the current row. The next two are about that row. */
gboolean plug_marker_stream_parse_row (PlugMarkerStream *self, guint record, GError **error);
gboolean plug_marker_stream_is_gap (const PlugMarkerStream *self);
/* FALSE if the node is hidden. */
gboolean plug_marker_stream_read_pose (
    PlugMarkerStream *self, const PlugMarkerNode *node, PlugTransform *pose);

/* emit.c */

/* @origin is the reading of the table's clock, in seconds, at the start of the take. */
gboolean plug_marker_stream_emit_header (
    PlugMarkerStream *self, const char *name, double origin, gboolean is_z_up, GError **error);

/* The time of the next row on the table's clock, or infinity if there is none. */
double plug_marker_stream_next_time (const PlugMarkerStream *self);
void plug_marker_stream_emit_row (PlugMarkerStream *self);
