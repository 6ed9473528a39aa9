#pragma once

#include <gst/base/gstbasesink.h>

G_BEGIN_DECLS

#define GST_TYPE_PLUG_UDP_SINK (gst_plug_udp_sink_get_type ())
G_DECLARE_FINAL_TYPE (GstPlugUdpSink, gst_plug_udp_sink, GST, PLUG_UDP_SINK, GstBaseSink)

GST_ELEMENT_REGISTER_DECLARE (plugudpsink);

G_END_DECLS
