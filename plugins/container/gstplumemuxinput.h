/* One input of plumemux: turns the events and buffers of a pad into the setups and packets of a
 * track. The muxer's lock guards all of it. */
#pragma once

#include "plm/writer.h"

#include <gst/gst.h>

typedef struct {
  GstPad *pad; /* which owns this */
  PlugStreamKind kind;
  guint number;        /* in the pad's name */
  PlugPlmTrack *track; /* NULL while the muxer is stopped, and once the pad is released */

  GstSegment segment;
  guint group_id;
  PlugSetup *setup;
  gboolean is_setup_pending;
  gboolean is_exact;    /* its caps are those of a stored file */
  gboolean has_samples; /* in this file */
  GstEvent *identity;
  GstClockTime time_reference; /* of audio, or none */
  gint64 start_time;           /* the date of running time 0, as an event gave it; or 0 */

  GstClockTime end;    /* of the last packet */
  GstClockTime offset; /* from running time to the file's */
  gboolean was_flushed;

  gboolean knows_liveness;
  gboolean is_flushing;
  gboolean is_eos;
} GstPlumeMuxInput;

/* Attaches an input to @pad. */
GstPlumeMuxInput *gst_plume_mux_input_new (GstPad *pad, PlugStreamKind kind, guint number);

/* Begins a track in @writer, under the caps that the input already has. */
void gst_plume_mux_input_start (GstPlumeMuxInput *input, PlugPlmWriter *writer);
void gst_plume_mux_input_stop (GstPlumeMuxInput *input);

/* For serialised events. */
gboolean gst_plume_mux_input_add_event (GstPlumeMuxInput *input, GstEvent *event, GError **error);
gboolean gst_plume_mux_input_add_buffer (
    GstPlumeMuxInput *input, GstBuffer *buffer, GError **error);
