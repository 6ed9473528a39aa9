/* A coded stream: packets, and the setups that say how to read them. */
#pragma once

#include "base/units.h"
#include "model/header.h"
#include "stream/encoding.h"

/* How a run of a stream's packets is coded: its caps. It does not change once it is shared. */
typedef struct {
  PlugEncoding encoding;
  char *name;
  guint player_id; /* 0 if there is none */

  /* Animation. */
  PlugHeader *header;

  /* Audio. */
  guint rate;
  guint channels;
  guint64 channel_mask;     /* GStreamer's, or 0 */
  char *sample_format;      /* of PCM, as "S24LE"; otherwise NULL */
  GPtrArray *codec_headers; /* of GBytes, for FLAC and Opus */
  guint64 time_reference;   /* the recorder's clock at time 0, from midnight; or PLUG_NO_TIME */

  /* An unknown encoding: the setup as it was stored. */
  GBytes *description;
} PlugSetup;

typedef struct {
  guint stream;      /* from a reader: the stream's place in the index */
  PlugSetup *setup;  /* owned; NULL for a sample */
  guint64 time;      /* nanoseconds; only a sample can have PLUG_NO_TIME */
  guint64 duration;  /* or PLUG_NO_TIME */
  GBytes *data;      /* owned: a chunk, frame, run of audio or PackedSample. NULL marks a gap. */
  gboolean is_delta; /* decoding cannot begin here */
  gboolean follows_loss; /* it does not follow on from the packet before */
  guint32 clip_start;    /* Opus: how many 48 kHz samples to drop from each end */
  guint32 clip_end;
} PlugPacket;

/* The name and player id are those of @header. For audio it is NULL, and the caller fills in the
 * fields. */
PlugSetup *plug_setup_new (PlugEncoding encoding, PlugHeader *header);
PlugSetup *plug_setup_ref (PlugSetup *setup);
void plug_setup_unref (PlugSetup *setup);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugSetup, plug_setup_unref)

/* @setup under another name and player id, which go into its header too. One of an unknown
 * encoding cannot be changed. */
PlugSetup *plug_setup_rename (PlugSetup *setup, const char *name, guint player_id, GError **error);

/* The bytes of one PCM sample of every channel, or 0 if @setup is not PCM. */
guint plug_setup_frame_size (const PlugSetup *setup);

/* Refs @setup and takes @data. */
PlugPacket *plug_packet_new (PlugSetup *setup, guint64 time, guint64 duration, GBytes *data);
void plug_packet_free (PlugPacket *packet);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugPacket, plug_packet_free)

/* The end of a span whose duration may be unknown. */
static inline guint64
plug_span_end (guint64 time, guint64 duration)
{
  return duration != PLUG_NO_TIME ? time + duration : time;
}
