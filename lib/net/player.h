/* One player at a receiver: a stream of motion, a stream of voice, or both on one timeline. */
#pragma once

#include "net/intake.h"
#include "net/receiver.h"
#include "net/timeline.h"

/* Where a stream's datagrams come from. A restart changes the port, the run or both. */
typedef struct {
  PlugProtocolId protocol;
  PlugAddress address;
  guint run;
} PlugOrigin;

/* A datagram that has been recognised. */
typedef struct {
  const guint8 *data;
  gsize size;
  guint64 arrival;
  PlugOrigin origin;
  PlugIdentity identity;
  PlugDatagram envelope; /* zeros for a protocol other than Plug's own */
} PlugIncoming;

typedef struct {
  PlugOrigin origin;
  guint64 n_from_origin;
  gboolean was_taken_over;
  guint64 last_arrival;
  guint64 last_challenge; /* when another sender was last refused its place, or 0 */
  gboolean is_contested;  /* a sender waits to take its place, and may be the same one */

  PlugNetStats stats;
  PlugBudget budget;
  PlugIntake *intake;
  PlugPlayout playout;
  PlugTimeline timeline;
} PlugPlayerStream;

typedef struct {
  guint id;
  GBytes *device; /* or NULL */
  PlugPlayerStream *motion;
  PlugPlayerStream *voice;
  GQueue out; /* items for the receiver to collect */

  /* Private. */
  const PlugReceiverSettings *settings;
  gsize *drawn;
  gint64 motion_sent;  /* of the last frame, on the sender's clock */
  guint64 motion_time; /* the same on the local clock, or PLUG_NEVER */
  gint64 voice_shift;
} PlugPlayer;

/* @drawn counts what all players have taken from the pool of net/budget.h. */
PlugPlayer *plug_player_new (guint id, const PlugReceiverSettings *settings, gsize *drawn);
void plug_player_free (PlugPlayer *player);

/* If @incoming is of another origin than its stream so far, it takes that stream over. */
void plug_player_add (PlugPlayer *player, const PlugIncoming *incoming);

void plug_player_advance (PlugPlayer *player, guint64 now);
guint64 plug_player_get_deadline (const PlugPlayer *player);

/* Gives out all that is held. */
void plug_player_finish (PlugPlayer *player);

/* When the last of what it has sent arrived, or was over. */
guint64 plug_player_get_last_activity (const PlugPlayer *player);

void plug_player_add_stats (const PlugPlayer *player, PlugNetStats *sum);

gboolean plug_origin_equal (const PlugOrigin *a, const PlugOrigin *b);
