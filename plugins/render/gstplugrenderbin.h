#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

#define GST_TYPE_PLUG_RENDER_BIN (gst_plug_render_bin_get_type ())
G_DECLARE_FINAL_TYPE (GstPlugRenderBin, gst_plug_render_bin, GST, PLUG_RENDER_BIN, GstBin)

GST_ELEMENT_REGISTER_DECLARE (plugrenderbin);

G_END_DECLS
