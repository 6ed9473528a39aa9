#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

#define GST_TYPE_PLUG_DEC (gst_plug_dec_get_type ())
G_DECLARE_FINAL_TYPE (GstPlugDec, gst_plug_dec, GST, PLUG_DEC, GstElement)

GST_ELEMENT_REGISTER_DECLARE (plugdec);

G_END_DECLS
