#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

#define GST_TYPE_PLUG_SELECT (gst_plug_select_get_type ())
G_DECLARE_FINAL_TYPE (GstPlugSelect, gst_plug_select, GST, PLUG_SELECT, GstElement)

GST_ELEMENT_REGISTER_DECLARE (plugselect);

G_END_DECLS
