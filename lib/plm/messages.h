/* Plug's own records: setups, packets, scene gaps, and the two samples that open a file. */
#pragma once

#include "plm/sample.h"
#include "stream/packet.h"

#include <protobuf-c/protobuf-c.h>

#define PLUG_PLM_VERSION 1

/* The end of the year 9999, in microseconds since 1970. */
#define PLUG_PLM_MAX_START_TIME (G_GINT64_CONSTANT (253402300799) * G_USEC_PER_SEC)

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
GBytes *plug_plm_setup_to_record (const PlugSetup *setup, guint number, guint first);

/* These take a `plug.Stream` message. */
GBytes *plug_plm_setup_message_to_record (PlugCursor message, guint64 time);
guint plug_plm_setup_peek_number (PlugCursor message);
guint plug_plm_setup_peek_first (PlugCursor message);
PlugSetup *plug_plm_setup_parse (PlugCursor message, GError **error);

/* Likewise, for a setup whose encoding is unknown. Its kind may be unknown too. Each of its packets
 * has the whole `plug.Packet` message as its data, so that a copy loses no field. */
PlugSetup *plug_plm_setup_new_unknown (PlugCursor message);
PlugStreamKind plug_plm_setup_peek_kind (PlugCursor message);

/* A message that says that the encoding of @setup is unknown. */
char *plug_plm_setup_describe_unknown (const PlugSetup *setup);

GBytes *plug_plm_packet_to_record (const PlugPacket *packet, guint setup);
gboolean plug_plm_packet_parse (const PlugPlmSample *sample, PlugPlmPacketView *view);

/* Whether @size bytes can be a packet under @setup. */
gboolean plug_plm_setup_check_size (const PlugSetup *setup, gsize size, GError **error);

GBytes *plug_plm_scene_gap_record_new (guint64 time, guint64 duration, gboolean is_loss);
guint64 plug_plm_scene_gap_get_duration (const PlugPlmSample *sample);
gboolean plug_plm_scene_gap_is_loss (const PlugPlmSample *sample);

/* @start_time is in microseconds since 1970, or 0. */
GBytes *plug_plm_metadata_record_new (gint64 start_time);
GBytes *plug_plm_graphics_record_new (void);

/* The start time in a RecordMetadata, whoever wrote it, and the same record with another. */
gint64 plug_plm_metadata_get_start_time (const PlugPlmSample *sample);
GBytes *plug_plm_metadata_with_start_time (const PlugPlmSample *sample, gint64 start_time);

/* The container's version if @sample is one of Plug's two opening samples, and otherwise 0. */
guint64 plug_plm_preamble_version (const PlugPlmSample *sample);
