/* Passes one sender's datagrams to the reader of a foreign protocol, and gives the frames that come
 * out an order and a time for the playout. */
#pragma once

#include "net/playout.h"
#include "net/protocol.h"

typedef struct _PlugForeignDepacketizer PlugForeignDepacketizer;

/* @options and @playout must outlive it. It counts in the playout's statistics. */
PlugForeignDepacketizer *plug_foreign_depacketizer_new (const PlugProtocol *protocol,
    const PlugProtocolOptions *options, guint player_id, PlugPlayout *playout);
void plug_foreign_depacketizer_free (PlugForeignDepacketizer *self);

/* @data has been recognised. FALSE if the reader rejects it. */
gboolean plug_foreign_depacketizer_add (PlugForeignDepacketizer *self, const guint8 *data,
    gsize size, guint32 fingerprint, guint64 arrival);

/* If the protocol has timecodes, gives @packet a header that records the timecode of running time
 * 0. @sent is the packet's time on the sender's clock. */
void plug_foreign_depacketizer_note_origin (
    PlugForeignDepacketizer *self, PlugPacket *packet, gint64 sent);

/* Says that the next datagram is from a sender that has started again. */
void plug_foreign_depacketizer_restart (PlugForeignDepacketizer *self);

/* Closes a frame that spans datagrams, if its deadline has come. */
void plug_foreign_depacketizer_advance (PlugForeignDepacketizer *self, guint64 now);
guint64 plug_foreign_depacketizer_get_deadline (const PlugForeignDepacketizer *self);
