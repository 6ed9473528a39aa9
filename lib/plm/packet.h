/* What goes into a .plm file and comes out of it: packets, and the setups that say how to read
 * them.
 */
#pragma once

#include "model/header.h"
#include "plm/sample.h"

/* Opus counts its samples at this rate, whatever went in. */
#define PLUG_PLM_OPUS_RATE 48000

typedef enum {
  PLUG_PLM_ANIMATION,
  PLUG_PLM_AUDIO,
  PLUG_PLM_SAMPLES,
  PLUG_PLM_N_KINDS,
} PlugPlmKind;

/* These numbers are stored. */
typedef enum {
  PLUG_PLM_CURVES,
  PLUG_PLM_DELTA,
  PLUG_PLM_RAW,
  PLUG_PLM_PCM,
  PLUG_PLM_FLAC,
  PLUG_PLM_OPUS,
} PlugPlmEncoding;

/* How a run of a stream's packets is coded: its caps. It does not change once it is shared. */
typedef struct {
  PlugPlmEncoding encoding;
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
} PlugPlmSetup;

typedef struct {
  guint stream;        /* from a reader: the stream's place in the index */
  PlugPlmSetup *setup; /* owned; NULL for a sample */
  guint64 time;        /* nanoseconds; only a sample can have PLUG_PLM_NO_TIME */
  guint64 duration;    /* or PLUG_PLM_NO_TIME */
  GBytes *data;        /* owned: a chunk, frame, run of audio or PackedSample. NULL marks a gap. */
  gboolean is_delta;   /* decoding cannot begin here */
  gboolean follows_loss;
  guint32 clip_start; /* Opus: how many 48 kHz samples to drop from each end */
  guint32 clip_end;
} PlugPlmPacket;

/* "plug", "audio" or "sample", as in the names of pads. */
const char *plug_plm_kind_name (PlugPlmKind kind);

/* "curves", "delta", "raw", "pcm", "flac" or "opus". */
const char *plug_plm_encoding_name (PlugPlmEncoding encoding);

static inline PlugPlmKind
plug_plm_encoding_kind (PlugPlmEncoding encoding)
{
  return encoding >= PLUG_PLM_PCM ? PLUG_PLM_AUDIO : PLUG_PLM_ANIMATION;
}

/* The name and player id are those of @header. For audio it is NULL, and the caller fills in the
 * fields. */
PlugPlmSetup *plug_plm_setup_new (PlugPlmEncoding encoding, PlugHeader *header);
PlugPlmSetup *plug_plm_setup_ref (PlugPlmSetup *setup);
void plug_plm_setup_unref (PlugPlmSetup *setup);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugPlmSetup, plug_plm_setup_unref)

/* @setup under another name and player id, which go into its header too. */
PlugPlmSetup *plug_plm_setup_rename (
    PlugPlmSetup *setup, const char *name, guint player_id, GError **error);

/* The bytes of one PCM sample of every channel, or 0 if @setup is not PCM. */
guint plug_plm_setup_frame_size (const PlugPlmSetup *setup);

/* Refs @setup and takes @data. */
PlugPlmPacket *plug_plm_packet_new (
    PlugPlmSetup *setup, guint64 time, guint64 duration, GBytes *data);
void plug_plm_packet_free (PlugPlmPacket *packet);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugPlmPacket, plug_plm_packet_free)

/* The end of a span whose duration may be unknown. */
static inline guint64
plug_plm_span_end (guint64 time, guint64 duration)
{
  return duration != PLUG_PLM_NO_TIME ? time + duration : time;
}
