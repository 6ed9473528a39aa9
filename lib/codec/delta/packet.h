/* The points of one frame as bytes. */
#pragma once

#include "codec/delta/history.h"

/* The `codec_setup` of a delta stream is this one byte. */
#define PLUG_DELTA_VERSION 1

/* With no @history the packet is a keyframe. */
GBytes *plug_delta_packet_write (
    const PlugHeader *header, const PlugDeltaHistory *history, const PlugGridPoint *points);

/* Updates @points, which hold the last frame that was read. On failure their values are
 * undefined. */
gboolean plug_delta_packet_read (
    const PlugHeader *header, const guint8 *data, gsize size, PlugGridPoint *points);
