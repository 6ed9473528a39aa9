/* The base of elements with one stream in and one out. It holds the pads, the input's header and
 * segment, and answers the queries for latency and for the union of headers.
 *
 * Every method is optional. The simplest filter has only transform_frame(), and convert_header() if
 * it changes the header. One that holds frames back has handle_frame(), drain() and reset(). One
 * that takes coded streams has set_setup() and handle_buffer().
 *
 * Each subclass calls gst_plug_class_add_pads(). There are no default templates: in GStreamer 1.22,
 * one that replaces its parent's is left floating, and Python then frees it. */
#pragma once

#include "gstplugpacket.h"
#include "gstplugpads.h"

G_BEGIN_DECLS

typedef struct {
  GstElement parent;
  GstPad *sinkpad;
  GstPad *srcpad;

  /* Under the stream lock. */
  PlugSetup *setup;          /* of the input; NULL for samples, or without usable caps */
  PlugHeader *header;        /* that of @setup, or NULL */
  PlugHeader *output_header; /* the last one pushed, or NULL */
  GstSegment segment;
  GstFlowReturn input_flow; /* what buffers are refused with, or GST_FLOW_OK */
  GstClockID timer;         /* or NULL */

  GstClockTime latency; /* under the object lock */
} GstPlugFilter;

/* Methods run in the streaming thread unless they say otherwise. */
typedef struct {
  GstElementClass parent_class;

  /* The sealed output header for an input @header. Any thread may call it, for the union of the
   * stream's headers. */
  PlugHeader *(*convert_header) (GstPlugFilter *self, PlugHeader *header, GError **error);

  /* New caps have come, and are in `setup` and `header`. By default the converted header is pushed.
   * Setting @error refuses the input. FALSE with no error means that downstream took no caps. */
  gboolean (*set_setup) (GstPlugFilter *self, GError **error);

  /* Fills in one frame of `output_header` from one of `header`. */
  void (*transform_frame) (GstPlugFilter *self, const float *in, float *out);

  /* Pushes any number of buffers. @values are those of @frame, whose size has been checked. By
   * default this calls transform_frame(). */
  GstFlowReturn (*handle_frame) (GstPlugFilter *self, GstBuffer *frame, const float *values);

  /* Takes @buffer. By default this calls handle_frame(). */
  GstFlowReturn (*handle_buffer) (GstPlugFilter *self, GstBuffer *buffer);

  /* For gaps and fillers, which may come while there is no header. By default they pass on. */
  gboolean (*handle_gap) (GstPlugFilter *self, GstEvent *gap);

  /* Pushes all that is held, because a segment or the stream ends. */
  void (*drain) (GstPlugFilter *self);

  /* The timer has run out. Called from another thread, with the stream lock held. */
  void (*time_out) (GstPlugFilter *self);

  /* Drops all that is held, after a flush and ahead of stop(). */
  void (*reset) (GstPlugFilter *self);

  /* Frees what set_setup() made. Called on the way to READY, with the stream lock held. */
  void (*stop) (GstPlugFilter *self);

  /* Chain up for what these do not handle. The first takes @event; any thread calls the second. */
  gboolean (*sink_event) (GstPlugFilter *self, GstEvent *event);
  gboolean (*query) (GstPlugFilter *self, GstPad *pad, GstQuery *query);

  /* Whether errors about the input name the file that it comes from. */
  gboolean names_input_file;
} GstPlugFilterClass;

#define GST_TYPE_PLUG_FILTER (gst_plug_filter_get_type ())
#define GST_PLUG_FILTER(object) \
  G_TYPE_CHECK_INSTANCE_CAST (object, GST_TYPE_PLUG_FILTER, GstPlugFilter)
#define GST_PLUG_FILTER_CLASS(klass) \
  G_TYPE_CHECK_CLASS_CAST (klass, GST_TYPE_PLUG_FILTER, GstPlugFilterClass)

GType gst_plug_filter_get_type (void);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstPlugFilter, gst_object_unref)

/* These two push caps, unless they are the current ones. */
gboolean gst_plug_filter_push_caps (GstPlugFilter *self, GstCaps *caps);
gboolean gst_plug_filter_push_header (
    GstPlugFilter *self, PlugEncoding encoding, PlugHeader *header);

/* Posts @error, and makes buffers fail until new caps come. */
void gst_plug_filter_refuse_input (GstPlugFilter *self, const GError *error);

/* One timer, for an element that must act when no input comes. Both need the stream lock. A flush
 * stops it too. */
void gst_plug_filter_start_timer (GstPlugFilter *self, GstClockTime delay);
void gst_plug_filter_stop_timer (GstPlugFilter *self);

/* How long a frame may be held. Any thread may call it, without the object lock. */
void gst_plug_filter_set_latency (GstPlugFilter *self, GstClockTime latency);

G_END_DECLS
