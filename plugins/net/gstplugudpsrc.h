#pragma once

#include <gst/base/gstpushsrc.h>

G_BEGIN_DECLS

#define GST_TYPE_PLUG_UDP_SRC (gst_plug_udp_src_get_type ())
G_DECLARE_FINAL_TYPE (GstPlugUdpSrc, gst_plug_udp_src, GST, PLUG_UDP_SRC, GstPushSrc)

GST_ELEMENT_REGISTER_DECLARE (plugudpsrc);

G_END_DECLS
