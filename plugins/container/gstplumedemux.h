#pragma once

#include <gst/gst.h>

#define GST_TYPE_PLUME_DEMUX (gst_plume_demux_get_type ())
G_DECLARE_FINAL_TYPE (GstPlumeDemux, gst_plume_demux, GST, PLUME_DEMUX, GstElement)

/* This registers the typefinder too. */
GST_ELEMENT_REGISTER_DECLARE (plumedemux);
