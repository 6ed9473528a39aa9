#pragma once

#include <gst/gst.h>

#define GST_TYPE_PLUME_MUX (gst_plume_mux_get_type ())
G_DECLARE_FINAL_TYPE (GstPlumeMux, gst_plume_mux, GST, PLUME_MUX, GstElement)

GST_ELEMENT_REGISTER_DECLARE (plumemux);
