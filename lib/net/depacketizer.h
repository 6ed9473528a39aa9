/* Turns one sender's datagrams, in Plug's own protocol, into whole messages for its playout. It
 * joins their pieces, and keeps the setups that they refer to. */
#pragma once

#include "net/playout.h"

typedef struct _PlugDepacketizer PlugDepacketizer;

/* @playout must outlive it. It counts in the playout's statistics. */
PlugDepacketizer *plug_depacketizer_new (guint player_id, PlugPlayout *playout);
void plug_depacketizer_free (PlugDepacketizer *self);

/* FALSE if it rejects the datagram. */
gboolean plug_depacketizer_add (
    PlugDepacketizer *self, const PlugDatagram *datagram, guint32 fingerprint, guint64 arrival);

/* Says that the next datagram is from a sender that has started again. */
void plug_depacketizer_restart (PlugDepacketizer *self);
