/* The base of elements that take raw frames at any times and give something at a fixed rate. It
 * holds the resampler. A tick is the time of one output frame; ticks count from running time 0. */
#pragma once

#include "gstplugfilter.h"
#include "model/resample.h"

G_BEGIN_DECLS

#define GST_TYPE_PLUG_RESAMPLER (gst_plug_resampler_get_type ())
G_DECLARE_DERIVABLE_TYPE (GstPlugResampler, gst_plug_resampler, GST, PLUG_RESAMPLER, GstPlugFilter)

/* A subclass adds the pad templates. Its methods run in the streaming thread. If it has a
 * stop(), that chains up. */
struct _GstPlugResamplerClass {
  GstPlugFilterClass parent_class;

  /* Pushes caps that have a framerate, chosen from @allowed, which is what downstream takes. It is
   * called for the first header, and when downstream asks. */
  gboolean (*negotiate) (GstPlugResampler *self, GstStructure *allowed, PlugHeader *header);

  /* Pushes a frame that lies in the segment. @in_gap is for subclasses that fill gaps. */
  GstFlowReturn (*push) (GstPlugResampler *self, const PlugResampled *frame, gboolean in_gap);

  /* Whether ticks in gaps and fillers repeat the last frame, in place of passing the events on. */
  gboolean fills_gaps;
  /* Whether to leave out ticks that a sink has said would come too late. */
  gboolean skips_late_ticks;
};

/* Gives @buffer the times of @frame, and pushes it. */
GstFlowReturn gst_plug_resampler_push_buffer (
    GstPlugResampler *self, GstBuffer *buffer, const PlugResampled *frame);

/* See plug_resampler_set_transition_speed(). Any thread may call these. */
void gst_plug_resampler_set_transition_speed (GstPlugResampler *self, double speed);
double gst_plug_resampler_get_transition_speed (GstPlugResampler *self);

G_END_DECLS
