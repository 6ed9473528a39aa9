/* The inside of a writer's track: a queue of packets that wait for their turn. */
#pragma once

#include "plm/writer.h"

typedef struct {
  PlugPlmPacket *packet;
  /* Its place among the packets of all tracks. It is 0 for samples that come before any time. */
  guint64 turn;
} PlugPlmQueued;

struct _PlugPlmTrack {
  PlugPlmKind kind;
  guint rank;
  PlugPlmLayout layout;
  GHashTable *taken_names; /* shared by the tracks of a writer */
  PlugPlmSetup *setup;     /* for the packets that come next */

  GQueue queue; /* of PlugPlmQueued */
  gsize queued_size;
  guint n_due;       /* how many at the head of the queue wait for no other track */
  guint64 next_turn; /* no packet still to come has an earlier one */
  gboolean is_skipped;
  gboolean has_ended;
  gboolean is_awaited;

  GQueue batch; /* sample packets, from the first SceneFrame that is not yet in a batch */
  gsize batch_size;

  /* The writer's. */
  PlugPlmSetup *written_setup;
  guint setup_number;
  guint first_setup_number;
};

PlugPlmTrack *plug_plm_track_new (
    PlugPlmKind kind, guint rank, PlugPlmLayout layout, GHashTable *taken_names);
void plug_plm_track_free (PlugPlmTrack *track);

/* Makes every packet so far due. */
void plug_plm_track_flush (PlugPlmTrack *track);

/* NULL if the queue is empty. */
const PlugPlmQueued *plug_plm_track_peek (const PlugPlmTrack *track);
PlugPlmPacket *plug_plm_track_pop (PlugPlmTrack *track);
