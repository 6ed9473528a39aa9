/* One player at a receiver: a stream of motion, a stream of voice, or both on one timeline. */
#pragma once

#include "net/depacketizer-foreign.h"
#include "net/depacketizer.h"
#include "net/receiver-settings.h"
#include "net/timeline.h"

/* Where a stream's datagrams come from. A restart changes the port, the run or both. */
typedef struct {
  const PlugProtocol *protocol;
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
  guint64 n_overflowed;  /* how many datagrams the system had dropped before this one */
} PlugIncoming;

typedef struct {
  PlugOrigin origin;
  guint64 n_from_origin;
  gboolean was_taken_over;
  guint64 last_arrival;
  guint64 last_challenge; /* when another sender was last refused its place, or 0 */
  gboolean is_contested;  /* the restart detector holds datagrams that may continue it */
  guint64 uptime_arrival; /* of the last datagram with an uptime, or 0 */
  gint64 uptime;

  PlugNetStats stats;
  guint64 n_overflowed; /* as of its last datagram */
  PlugMemoryBudget budget;
  PlugDepacketizer *depacketizer;   /* for Plug's own protocol, or NULL */
  PlugForeignDepacketizer *foreign; /* for another, or NULL */
  PlugPlayout playout;
  PlugTimeline timeline;
} PlugPlayerStream;

typedef struct {
  guint id;
  guint claimed_id; /* the id that it sends, if another player has that; or 0 */
  GBytes *device;   /* or NULL */
  PlugPlayerStream *motion;
  PlugPlayerStream *voice;
  GQueue out; /* items for the receiver to collect */
  PlugTally unstored;
  guint64 first_arrival;
  gboolean has_left;
  gboolean has_returned;

  /* Private. */
  const PlugReceiverSettings *settings;
  PlugProtocolOptions options;
  gsize *drawn;
  gint64 motion_sent;  /* of the last frame, on the sender's clock */
  guint64 motion_time; /* the same on the local clock, or PLUG_NO_TIME */
  gint64 voice_shift;
} PlugPlayer;

/* Goes through whichever of its motion and its voice @player has. */
#define PLUG_FOR_STREAMS(stream, player) \
  for (PlugPlayerStream *stream = (player)->motion != NULL ? (player)->motion : (player)->voice; \
       (stream) != NULL; (stream) = (stream) != (player)->voice ? (player)->voice : NULL)

/* @drawn counts the bytes that all players have taken from the pool of net/memory-budget.h. */
PlugPlayer *plug_player_new (guint id, const PlugReceiverSettings *settings, gsize *drawn);
void plug_player_free (PlugPlayer *player);

/* If @incoming is of another origin than its stream so far, it takes that stream over. */
void plug_player_add (PlugPlayer *player, const PlugIncoming *incoming);

void plug_player_advance (PlugPlayer *player, guint64 now);
guint64 plug_player_get_deadline (const PlugPlayer *player);

/* Gives out all that is held, and a gap for the silence that it ends in. */
void plug_player_finish (PlugPlayer *player);

/* Gives out all that is held. If the player comes back, its items begin again with data. */
void plug_player_leave (PlugPlayer *player);

/* For one that has left: frees its headers and clocks, and keeps who it is and its counts. */
void plug_player_shrink (PlugPlayer *player);
gboolean plug_player_draws_on_pool (const PlugPlayer *player);

/* When the last of what it has sent arrived, or was over. */
guint64 plug_player_get_last_activity (const PlugPlayer *player);

void plug_player_add_stats (const PlugPlayer *player, PlugNetStats *sum);

/* Whether @identity gives the device that @player has, or neither has one. */
gboolean plug_player_has_device (const PlugPlayer *player, const PlugIdentity *identity);

gboolean plug_origin_equal (const PlugOrigin *a, const PlugOrigin *b);
