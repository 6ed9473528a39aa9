/* Turns the datagrams of any number of senders into a stream of items for each player, in order and
 * on the local clock. It does no I/O: add each datagram, advance it by each deadline, and pop what
 * comes of that. Times are nanoseconds, and never fall from one call to the next.
 */
#pragma once

#include "net/playout.h"
#include "net/receiver-settings.h"

typedef struct {
  guint player_id;
  const char *name; /* from its header; empty until that has come */
  const PlugProtocol *protocol;
  PlugAddress address;
  PlugNetStats stats;
  const PlugTally *unstored;
} PlugSenderInfo;

typedef struct _PlugReceiver PlugReceiver;

/* The lists in @settings must outlive the receiver. Fails if the protocol cannot use a key. */
PlugReceiver *plug_receiver_new (const PlugReceiverSettings *settings, GError **error);
void plug_receiver_free (PlugReceiver *receiver);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugReceiver, plug_receiver_free)

/* Any bytes will do: what is not understood is counted and dropped. */
void plug_receiver_add (PlugReceiver *receiver, const guint8 *data, gsize size,
    const PlugAddress *from, guint64 arrival);

/* Says how many datagrams the system has dropped in all, ahead of the next that is added. */
void plug_receiver_set_overflowed (PlugReceiver *receiver, guint64 n_packets);
guint64 plug_receiver_get_overflowed (const PlugReceiver *receiver);

/* Nothing happens before the deadline, which may be PLUG_NO_TIME, unless a datagram is added. */
guint64 plug_receiver_get_deadline (const PlugReceiver *receiver);
void plug_receiver_advance (PlugReceiver *receiver, guint64 now);

/* Gives out all that is held, due or not. */
void plug_receiver_finish (PlugReceiver *receiver);

/* The next item, which the caller frees, or NULL. */
PlugNetItem *plug_receiver_pop (PlugReceiver *receiver);

const PlugRefusals *plug_receiver_get_refusals (const PlugReceiver *receiver);

/* Over all senders, past and present. The jitter is that of the worst. */
PlugNetStats plug_receiver_get_stats (const PlugReceiver *receiver);

/* Describes the present players in the order of joining, until it returns FALSE. The name is valid
 * until the receiver next changes. */
gboolean plug_receiver_get_sender (const PlugReceiver *receiver, guint index, PlugSenderInfo *info);
