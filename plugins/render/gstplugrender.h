#pragma once

#include "../filters/gstplugresampler.h"

G_BEGIN_DECLS

#define GST_TYPE_PLUG_RENDER (gst_plug_render_get_type ())
G_DECLARE_FINAL_TYPE (GstPlugRender, gst_plug_render, GST, PLUG_RENDER, GstPlugResampler)

GST_ELEMENT_REGISTER_DECLARE (plugrender);

G_END_DECLS
