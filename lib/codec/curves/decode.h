/* Reading a chunk along with the way in which it holds each property. */
#pragma once

#include "codec/curves/grid.h"
#include "codec/curves/keys.h"

/* How a property was coded. All but the first two fields are for a grid. */
typedef struct {
  int index;
  gboolean is_grid;
  PlugGrid grid;
  PlugKeys keys[PLUG_MAX_CHANNELS];     /* with no spans for a channel of whole numbers */
  double *unpatched[PLUG_MAX_CHANNELS]; /* by frame */
  double *patched[PLUG_MAX_CHANNELS];
} PlugStoredProperty;

typedef void (*PlugStoredPropertyFunc) (const PlugStoredProperty *stored, gpointer user_data);

/* As plug_curves_decode_in(). @func, unless it is NULL, gets each property that the chunk lists. */
gboolean plug_chunk_read (PlugCurvesMemory *memory, const PlugHeader *header, const guint8 *data,
    gsize size, guint64 start, PlugClip *clip, PlugCurvesStats *stats, PlugStoredPropertyFunc func,
    gpointer user_data, GError **error);
