/* One stream that goes into a writer: a queue of packets that wait for their turn. */
#pragma once

#include "stream/decoder.h"

typedef struct {
  PlugPacket *packet;
  /* Orders the packets of all tracks: about 1 + its time, or 0 before the first timed sample. */
  guint64 turn;
} PlugPlmQueued;

/* The fields are for the writer alone. */
typedef struct {
  PlugStreamKind kind;
  guint order;
  gboolean is_for_scene;   /* the writer has a scene encoder */
  GHashTable *taken_names; /* shared by the tracks of a writer */
  PlugSetup *setup;        /* for the packets that come next */
  PlugDecoder *decoder;    /* only for animation that goes to the scene encoder */

  GQueue queue; /* of PlugPlmQueued */
  gsize queued_size;
  guint n_due;       /* how many at the head were flushed, and so wait for no other track */
  guint64 next_turn; /* the earliest turn that a later packet can have */
  gboolean is_skipped;
  gboolean has_ended;
  gboolean is_awaited;

  GQueue batch; /* sample packets, from the first SceneFrame that is not yet in a batch */
  gsize batch_size;

  /* Kept by the writer. */
  PlugSetup *written_setup;
  guint setup_number;
  guint first_setup_number;
} PlugPlmTrack;

/* Comes before the first packet of an animation or audio track, and at each change. The stream
 * keeps the first name that it is given, with "#2" added if another has it. */
gboolean plug_plm_track_set_setup (PlugPlmTrack *track, PlugSetup *setup, GError **error);

/* Takes @packet, whose own setup is ignored. A sample is stored with the packet's time. */
gboolean plug_plm_track_add (PlugPlmTrack *track, PlugPacket *packet, GError **error);

/* The writer waits for every track, to keep packets in order. These say that it need not wait for
 * @track: up to @time, until its next packet, or from now on. */
void plug_plm_track_advance (PlugPlmTrack *track, guint64 time);
void plug_plm_track_skip (PlugPlmTrack *track);
void plug_plm_track_end (PlugPlmTrack *track);

/* What a track has waiting. */
gsize plug_plm_track_queued_size (const PlugPlmTrack *track);
guint64 plug_plm_track_queued_time (const PlugPlmTrack *track);

/* Whether nothing more can be written until @track gets a packet. */
gboolean plug_plm_track_is_awaited (const PlugPlmTrack *track);

/* The rest is for the writer. */

PlugPlmTrack *plug_plm_track_new (
    PlugStreamKind kind, guint order, gboolean is_for_scene, GHashTable *taken_names);
void plug_plm_track_free (PlugPlmTrack *track);

static inline gboolean
plug_plm_track_feeds_scene (const PlugPlmTrack *track)
{
  return track->is_for_scene && track->kind == PLUG_STREAM_ANIMATION;
}

/* Lets every packet so far be written without waiting for other tracks. */
void plug_plm_track_flush (PlugPlmTrack *track);

/* NULL if the queue is empty. */
const PlugPlmQueued *plug_plm_track_peek (const PlugPlmTrack *track);
PlugPacket *plug_plm_track_pop (PlugPlmTrack *track);
