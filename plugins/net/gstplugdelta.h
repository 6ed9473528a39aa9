#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

#define GST_TYPE_PLUG_DELTA_ENC (gst_plug_delta_enc_get_type ())
G_DECLARE_FINAL_TYPE (GstPlugDeltaEnc, gst_plug_delta_enc, GST, PLUG_DELTA_ENC, GstElement)

GST_ELEMENT_REGISTER_DECLARE (plugdelta);

G_END_DECLS
