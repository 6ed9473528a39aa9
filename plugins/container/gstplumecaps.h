/* Caps as the container stores them, and back. */
#pragma once

#include "common/gstplugstream.h"
#include "plm/packet.h"

#include <gst/audio/audio.h>

#define GST_PLUME_ANIMATION_CAPS GST_PLUG_CURVES "; " GST_PLUG_RAW "; " GST_PLUG_DELTA

#define GST_PLUME_AUDIO_CAPS \
  "audio/x-raw, format = (string) " GST_AUDIO_FORMATS_ALL ", layout = (string) interleaved, " \
  "rate = " GST_AUDIO_RATE_RANGE ", channels = (int) [ 1, 255 ]; " \
  "audio/x-flac; audio/x-opus"

PlugPlmSetup *gst_plume_setup_from_caps (GstCaps *caps, GError **error);
GstCaps *gst_plume_setup_to_caps (const PlugPlmSetup *setup);
