/* The records that Plug adds to PLUME's: setups and packets, and the two samples that open a file.
 */
#pragma once

#include "plm/packet.h"

#include <protobuf-c/protobuf-c.h>

#define PLUG_PLM_VERSION 1

/* PLUME's readers look only at what follows the slash, so nothing need come before it. */
#define PLUG_PLM_URL(type) "/" type

/* A `plug.Packet` that has not been copied out of its record. */
typedef struct {
  guint setup;
  guint64 duration;
  gboolean is_gap;
  PlugCursor data;
  gboolean is_delta;
  guint32 clip_start;
  guint32 clip_end;
} PlugPlmPacketView;

GBytes *plug_plm_pack_message (const ProtobufCMessage *message);

/* @number is the setup's own, and @first that of its stream's first. */
GBytes *plug_plm_setup_to_record (const PlugPlmSetup *setup, guint number, guint first);

/* These take a `plug.Stream` message. */
guint plug_plm_setup_peek_number (PlugCursor message);
PlugPlmSetup *plug_plm_setup_parse (PlugCursor message, guint *first, GError **error);

GBytes *plug_plm_packet_to_record (const PlugPlmPacket *packet, guint setup);
gboolean plug_plm_packet_parse (const PlugPlmSample *sample, PlugPlmPacketView *view);

/* Whether @size bytes can be a packet under @setup. */
gboolean plug_plm_setup_check_size (const PlugPlmSetup *setup, gsize size, GError **error);

/* @start_time is in microseconds since 1970, or 0. */
GBytes *plug_plm_metadata_record_new (gint64 start_time);
GBytes *plug_plm_graphics_record_new (void);

/* The container's version if @sample is one of those two, and otherwise 0. */
guint64 plug_plm_preamble_version (const PlugPlmSample *sample);
