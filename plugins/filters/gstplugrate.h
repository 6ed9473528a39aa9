#pragma once

#include "filters/gstplugresampler.h"

G_BEGIN_DECLS

#define GST_TYPE_PLUG_RATE (gst_plug_rate_get_type ())
G_DECLARE_FINAL_TYPE (GstPlugRate, gst_plug_rate, GST, PLUG_RATE, GstPlugResampler)

GST_ELEMENT_REGISTER_DECLARE (plugrate);

G_END_DECLS
