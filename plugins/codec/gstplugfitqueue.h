/* Fits clips on worker threads, and hands the chunks back in the order that they came in. One
 * thread at a time may call these functions. */
#pragma once

#include "codec/curves.h"

#include <gst/gst.h>

typedef struct _GstPlugFitQueue GstPlugFitQueue;
typedef void (*GstPlugFittedFunc) (gpointer user_data);

/* With 1 for @n_threads, clips are fitted as they are added. Otherwise @fitted is called, from a
 * worker, whenever one is done. */
GstPlugFitQueue *gst_plug_fit_queue_new (
    guint n_threads, GstPlugFittedFunc fitted, gpointer user_data);

/* Waits for the workers, and drops what they made. */
void gst_plug_fit_queue_free (GstPlugFitQueue *queue);

/* Takes @clip. Limits of @bound may be unset. */
void gst_plug_fit_queue_add (
    GstPlugFitQueue *queue, PlugHeader *header, PlugBound bound, PlugClip *clip);

/* The oldest chunk, or NULL. If that is not done yet, this waits for it when @drain is set or when
 * the queue holds all that it should. Adds the chunk's figures to @stats. */
GstBuffer *gst_plug_fit_queue_pop (GstPlugFitQueue *queue, gboolean drain, PlugCurvesStats *stats);

/* Those figures as the `stats` property shows them. */
GstStructure *gst_plug_fit_stats_to_structure (const PlugCurvesStats *stats);
