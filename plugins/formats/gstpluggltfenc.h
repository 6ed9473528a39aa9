#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

#define GST_TYPE_PLUG_GLTF_ENC (gst_plug_gltf_enc_get_type ())
G_DECLARE_FINAL_TYPE (GstPlugGltfEnc, gst_plug_gltf_enc, GST, PLUG_GLTF_ENC, GstElement)

GST_ELEMENT_REGISTER_DECLARE (pluggltfenc);

G_END_DECLS
