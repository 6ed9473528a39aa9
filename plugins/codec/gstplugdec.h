#pragma once

#include "gstplugfilter.h"

G_BEGIN_DECLS

#define GST_PLUG_DEC_SINK_CAPS GST_PLUG_CURVES "; " GST_PLUG_DELTA "; " GST_PLUG_RAW

#define GST_TYPE_PLUG_DEC (gst_plug_dec_get_type ())
G_DECLARE_FINAL_TYPE (GstPlugDec, gst_plug_dec, GST, PLUG_DEC, GstPlugFilter)

GST_ELEMENT_REGISTER_DECLARE (plugdec);

G_END_DECLS
