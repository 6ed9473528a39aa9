/* Turns the datagrams of any number of senders into a stream of items for each player, in order and
 * on the local clock. It does no I/O: add each datagram, advance it by each deadline, and pop what
 * comes of that. Times are nanoseconds, and never fall from one call to the next.
 */
#pragma once

#include "net/item.h"
#include "net/playout.h"
#include "net/protocols.h"

/* Senders that give no player id are numbered from here. */
#define PLUG_FIRST_ASSIGNED_ID 256

typedef struct {
  guint8 host[16]; /* IPv6, or IPv4 mapped into it */
  guint16 port;
} PlugAddress;

typedef struct {
  PlugProtocolId protocol;
  PlugProtocolOptions options;
  const char *key; /* or NULL */
  guint64 latency;
  gboolean drop_late;

  const guint *players; /* if there are any, only these are received, and they never leave */
  guint n_players;
  guint ignored_player; /* or 0 */
  guint64 timeout;      /* the silence after which a player leaves, or 0 */

  /* Gives the motion of one player at a time as a single stream, and no voice. */
  gboolean follow_one;
} PlugReceiverSettings;

typedef struct {
  guint player_id;
  const char *name; /* from its header; empty until that has come */
  PlugProtocolId protocol;
  PlugAddress address;
  PlugNetStats stats;
} PlugSenderInfo;

typedef struct _PlugReceiver PlugReceiver;

/* The lists in @settings must outlive the receiver. Fails if the protocol cannot use a key. */
PlugReceiver *plug_receiver_new (const PlugReceiverSettings *settings, GError **error);
void plug_receiver_free (PlugReceiver *receiver);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugReceiver, plug_receiver_free)

/* Any bytes will do: what is not understood is counted and dropped. */
void plug_receiver_add (PlugReceiver *receiver, const guint8 *data, gsize size,
    const PlugAddress *from, guint64 arrival);

/* Nothing happens before the deadline, which may be PLUG_NEVER, unless a datagram is added. */
guint64 plug_receiver_get_deadline (const PlugReceiver *receiver);
void plug_receiver_advance (PlugReceiver *receiver, guint64 now);

/* Gives out all that is held, due or not. */
void plug_receiver_finish (PlugReceiver *receiver);

/* The next item, which the caller frees, or NULL. */
PlugNetItem *plug_receiver_pop (PlugReceiver *receiver);

/* Whether a sender has ever been refused because there were too many. */
gboolean plug_receiver_has_overflowed (const PlugReceiver *receiver);

/* Over all senders, past and present. The jitter is that of the worst. */
PlugNetStats plug_receiver_get_stats (const PlugReceiver *receiver);

/* Describes the present players in the order of joining, until it returns FALSE. The name is valid
 * until the receiver next changes. */
gboolean plug_receiver_get_sender (const PlugReceiver *receiver, guint index, PlugSenderInfo *info);
