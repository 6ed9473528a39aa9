/* Takes in the datagrams of one sender's stream, and passes whole messages to its playout. */
#pragma once

#include "net/pieces.h"
#include "net/playout.h"
#include "net/protocols.h"

typedef struct _PlugIntake PlugIntake;

/* @options and @playout must outlive it. It counts in the playout's statistics. */
PlugIntake *plug_intake_new (PlugProtocolId protocol, const PlugProtocolOptions *options,
    guint player_id, PlugPlayout *playout);
void plug_intake_free (PlugIntake *intake);

/* @data has been recognised. @datagram is its envelope, if the protocol is Plug's own. */
void plug_intake_add (PlugIntake *intake, const guint8 *data, gsize size,
    const PlugDatagram *datagram, guint64 arrival);

/* For a protocol whose clock tells the time of day, gives @item a header that records it. @sent is
 * the item's time on that clock. */
void plug_intake_note_origin (PlugIntake *intake, PlugNetItem *item, gint64 sent);

/* Says that the next datagram is from a sender that has started again. */
void plug_intake_restart (PlugIntake *intake);

/* Closes a frame that spans datagrams, if its deadline has come. */
void plug_intake_advance (PlugIntake *intake, guint64 now);
guint64 plug_intake_get_deadline (const PlugIntake *intake);
