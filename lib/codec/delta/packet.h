/* The points of one frame as bytes. */
#pragma once

#include "codec/delta/window.h"

/* The `codec_setup` of a delta stream is this one byte. */
#define PLUG_DELTA_VERSION 1

/* With no @window the packet is a keyframe. */
GBytes *plug_packet_write (
    const PlugHeader *header, const PlugWindow *window, const PlugGridPoint *points);

/* Moves @points on from the last frame that was read. If it fails, they are left in disarray. */
gboolean plug_packet_read (
    const PlugHeader *header, const guint8 *data, gsize size, PlugGridPoint *points);
