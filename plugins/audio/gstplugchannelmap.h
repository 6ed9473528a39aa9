/* An element that reorders the channels of PCM and gives them another mask, and never mixes them.
 * It stands between a codec and the layout that the audio really has. */
#pragma once

#include "gstplugspeakers.h"

GstElement *gst_plug_channel_map_new (int channels, guint64 mask, GstPlugChannelOrder order);
