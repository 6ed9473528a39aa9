/* Makes the buffers of raw frames, and fills them again once downstream has dropped them. For a
 * small frame that costs far less than a new buffer, or one from a GstBufferPool.
 *
 * The ring keeps a reference to the last few, so an element that changes one gets a copy first.
 * Start from zeros. One thread uses a ring at a time. */
#pragma once

#include <gst/gst.h>

typedef struct {
  GstBuffer *buffer; /* or NULL */
  GstMemory *memory; /* of @buffer */
  float *values;     /* in @memory */
} GstPlugFrameSlot;

typedef struct {
  GstPlugFrameSlot slots[2]; /* a sink keeps one frame until the next comes */
  guint next;
} GstPlugFrameRing;

void gst_plug_frame_ring_clear (GstPlugFrameRing *ring);

/* A buffer with no flags. Fill in its times and its @values before anything else sees it. */
GstBuffer *gst_plug_frame_ring_acquire (GstPlugFrameRing *ring, guint n_values, float **values);
