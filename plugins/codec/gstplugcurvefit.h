#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

#define GST_TYPE_PLUG_CURVE_FIT (gst_plug_curve_fit_get_type ())
G_DECLARE_FINAL_TYPE (GstPlugCurveFit, gst_plug_curve_fit, GST, PLUG_CURVE_FIT, GstElement)

GST_ELEMENT_REGISTER_DECLARE (plugcurvefit);

G_END_DECLS
