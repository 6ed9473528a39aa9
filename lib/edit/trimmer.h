/* Keeps a span of one stream, coded or not, and moves it along the timeline. It adds no error.
 *
 *   curves    whole chunks are copied, and those at the ends are cut by plug_curves_cut()
 *   delta     the first frame that is kept becomes a keyframe
 *   PCM       is cut at the nearest sample
 *   Opus      keeps its packets, with clip counts, and those just before that prime a decoder
 *   FLAC      can be moved, but has to be decoded to be cut
 *   samples   those that declare something stay, and a scene's first Frame gains all the state that
 *             earlier ones built up
 *
 * After each packet that goes in, call plug_trimmer_pop() until it returns NULL. */
#pragma once

#include "stream/packet.h"

/* In nanoseconds, on the timeline of the packets that go in. */
typedef struct {
  guint64 from;
  guint64 to;    /* not included; or PLUG_NO_TIME */
  gint64 origin; /* becomes time 0, and is no later than @from */
} PlugTrimSpan;

typedef struct _PlugTrimmer PlugTrimmer;

PlugTrimmer *plug_trimmer_new (void);
void plug_trimmer_free (PlugTrimmer *trimmer);

/* Takes @packet, which has no setup if it is a sample. A chunk that cannot be decoded for a cut
 * becomes a gap: @fault says why, and the result is TRUE. Otherwise FALSE ends the stream. */
gboolean plug_trimmer_push (
    PlugTrimmer *trimmer, PlugTrimSpan span, PlugPacket *packet, GError **fault);

PlugPacket *plug_trimmer_pop (PlugTrimmer *trimmer);

/* How many samples an Opus decoder must drop from the start of what has come out, or -1 if the cut
 * has not changed that. It is known once there is a packet to pop. */
int plug_trimmer_get_pre_skip (const PlugTrimmer *trimmer);

/* Moves the part of a gap that lies in @span, and returns whether there is any. @duration may be
 * PLUG_NO_TIME. */
gboolean plug_trim_gap (PlugTrimSpan span, guint64 *time, guint64 *duration);

/* Clips @packet as a GStreamer segment does, which differs from a cut: a frame that is showing at
 * @from is kept and begins there, and no time is moved. FLAC and unknown data become a gap. Only
 * PCM loses data at @to. Returns FALSE if no sample of PCM is left. */
gboolean plug_clip_packet (PlugPacket *packet, guint64 from, guint64 to);
