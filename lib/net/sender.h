/* Turns one stream into the datagrams of a protocol. */
#pragma once

#include "net/protocols.h"
#include "stream/packet.h"

typedef struct {
  const PlugProtocol *protocol;
  PlugProtocolOptions options;
  const char *key; /* or NULL */
  guint player_id; /* 0 takes the header's, or else 1 */
  guint32 seed;    /* differs from one start to the next, so that receivers notice a restart */
} PlugSenderSettings;

typedef struct _PlugSender PlugSender;

/* The lists in @settings must outlive the sender. Fails if the protocol cannot use a key. */
PlugSender *plug_sender_new (
    const PlugSenderSettings *settings, PlugDatagramFunc send, gpointer user_data, GError **error);
void plug_sender_free (PlugSender *sender);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugSender, plug_sender_free)

/* Comes before the first packet and at each change. */
gboolean plug_sender_set_setup (PlugSender *sender, PlugSetup *setup, GError **error);

/* Sends data or the start of a gap. The time of @packet is on a clock that a player's voice and
 * motion share; its setup is not used. A raw frame has the size that its header gives. Fails if
 * the data is too large, or turns out to hold nothing that the protocol can carry. */
gboolean plug_sender_send (PlugSender *sender, const PlugPacket *packet, GError **error);
