#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

#define GST_TYPE_PLUG_AUDIO_SYNC (gst_plug_audio_sync_get_type ())
G_DECLARE_FINAL_TYPE (GstPlugAudioSync, gst_plug_audio_sync, GST, PLUG_AUDIO_SYNC, GstElement)

GST_ELEMENT_REGISTER_DECLARE (plugaudiosync);

G_END_DECLS
