/* One output of plumedemux: turns the packets of a stream into the events and buffers of a pad.
 * One task uses it, or a seek while that is stopped. */
#pragma once

#include "plm/index.h"

#include <gst/gst.h>

typedef struct {
  GstPad *pad;
  GstStream *description;
  PlugSetup *setup; /* of the pad's caps */
  GstClockTime position;
  gboolean needs_segment;
  gboolean needs_codec_headers;
  gboolean has_prerolled;
  gboolean is_discont;
  gboolean is_eos;
} GstPlumeDemuxOutput;

/* Readies @pad to be added to @element. */
GstPlumeDemuxOutput *gst_plume_demux_output_new (
    GstElement *element, GstPad *pad, const PlugPlmStream *stream, guint group_id);
void gst_plume_demux_output_free (GstPlumeDemuxOutput *output);

/* A new segment begins. */
void gst_plume_demux_output_rewind (GstPlumeDemuxOutput *output);

/* Does nothing if the pad has had @segment. @start_time is the file's date, or 0. */
void gst_plume_demux_output_push_segment (
    GstPlumeDemuxOutput *output, const GstSegment *segment, guint32 seqnum, gint64 start_time);

GstFlowReturn gst_plume_demux_output_push_packet (
    GstPlumeDemuxOutput *output, const GstSegment *segment, const PlugPacket *packet);

/* Tells downstream that nothing comes before @time. */
void gst_plume_demux_output_push_filler (GstPlumeDemuxOutput *output, GstClockTime time);

void gst_plume_demux_output_push_eos (GstPlumeDemuxOutput *output, guint32 seqnum);
