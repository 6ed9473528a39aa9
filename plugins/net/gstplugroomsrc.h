#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

#define GST_TYPE_PLUG_ROOM_SRC (gst_plug_room_src_get_type ())
G_DECLARE_FINAL_TYPE (GstPlugRoomSrc, gst_plug_room_src, GST, PLUG_ROOM_SRC, GstElement)

GST_ELEMENT_REGISTER_DECLARE (plugroomsrc);

G_END_DECLS
