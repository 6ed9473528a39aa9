/* The one mapping between lib/stream and GStreamer: a setup is caps, and a packet is a buffer or a
 * GAP event. An application's samples have no setup. */
#pragma once

#include "gstplugstream.h"
#include "stream/packet.h"

#include <gst/audio/audio.h>

/* Reads as much as @caps say. Opus with no `streamheader` is given one. */
PlugSetup *gst_plug_setup_from_caps (GstCaps *caps, GError **error);

/* The same for a stream that is to be stored. Audio must be fully described, and animation
 * must keep to the rules of its groups. */
PlugSetup *gst_plug_setup_from_complete_caps (GstCaps *caps, GError **error);

/* @setup is NULL for samples. */
GstCaps *gst_plug_setup_to_caps (const PlugSetup *setup);

/* The times and flags of @buffer, with no data. The result borrows @setup. */
PlugPacket gst_plug_packet_describe_buffer (PlugSetup *setup, GstBuffer *buffer);

/* The same with a copy of the data, since a buffer that is held for long could starve its pool. */
PlugPacket *gst_plug_packet_from_buffer (PlugSetup *setup, GstBuffer *buffer);

/* For a packet with data, which the buffer shares. */
GstBuffer *gst_plug_packet_to_buffer (const PlugPacket *packet);

/* Pushes @packet as a buffer, or as a GAP event if it has no data. */
GstFlowReturn gst_plug_pad_push_packet (GstPad *pad, const PlugPacket *packet);

/* Unlike gst_buffer_new_wrapped_bytes(), this accepts empty @bytes. */
GstBuffer *gst_plug_buffer_from_bytes (GBytes *bytes);
