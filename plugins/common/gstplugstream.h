/* What Plug's elements agree on: caps, frames, gaps and errors. */
#pragma once

#include "model/header.h"
#include "stream/encoding.h"

#include <gst/gst.h>

#define GST_PLUG_RAW PLUG_MEDIA_RAW
#define GST_PLUG_DELTA PLUG_MEDIA_DELTA
#define GST_PLUG_CURVES PLUG_MEDIA_CURVES
#define GST_PLUME_SAMPLE "application/x-plume-sample"
/* The samples that store a file exactly. They have a type of their own so that nothing but plumemux
 * takes them. */
#define GST_PLUME_EXACT "application/x-plume-exact"
#define GST_PLUME "application/x-plume"

/* Fixed caps for raw, delta or curves animation, with `codec_data` and `framerate` from @header. */
GstCaps *gst_plug_caps_new (const char *media_type, const PlugHeader *header);

/* The sealed header in @caps, or NULL. */
PlugHeader *gst_plug_caps_parse (const GstCaps *caps, GError **error);

/* The same for an element that exports the stream: it checks the groups as
 * well, and posts any error. */
PlugHeader *gst_plug_accept_header (GstElement *element, const GstCaps *caps);

GstBuffer *gst_plug_frame_new (
    const PlugHeader *header, const float *values, GstClockTime pts, GstClockTime duration);

/* Maps a raw frame for reading. Posts an error if there is no @header or the size is wrong. */
gboolean gst_plug_frame_map (
    GstElement *element, const PlugHeader *header, GstBuffer *buffer, GstMapInfo *map);

/* A plain GAP event says that nothing was measured, and is kept in files. A filler is a GAP event
 * that only moves time on, so that sinks and muxers need not wait. Elements pass it on, and
 * neither store it nor stop interpolating for it. */
GstEvent *gst_plug_event_new_filler (GstClockTime timestamp, GstClockTime duration);
gboolean gst_plug_event_is_filler (GstEvent *event);

/* An exporter asks upstream for the union of all the headers that its stream will have. A source
 * that knows them answers; a filter that changes headers changes the answer. NULL if none does. */
PlugHeader *gst_plug_pad_query_union (GstPad *sinkpad);
gboolean gst_plug_query_is_union (GstQuery *query);
void gst_plug_query_set_union (GstQuery *query, const PlugHeader *header);

/* Whether the file that @pad reads or writes can seek. */
gboolean gst_plug_peer_can_seek_bytes (GstPad *pad);

/* Whether @sinkpad can pull from anywhere in its input. */
gboolean gst_plug_peer_can_pull (GstPad *sinkpad);

/* NULL unless @pad leads to a source or sink of a local file. */
char *gst_plug_peer_query_path (GstPad *pad);

/* Posts @error, whose message is for users, under the GStreamer code that fits it best. */
void gst_plug_post_error (GstElement *element, const GError *error);

/* For faults in a file that arrives on @sinkpad. These put the file's name, if upstream knows it,
 * ahead of the message, and the message alone in the "cause" field of the details. */
void gst_plug_post_input_error (GstPad *sinkpad, const GError *error);
void gst_plug_post_input_warning (GstPad *sinkpad, const char *message);
