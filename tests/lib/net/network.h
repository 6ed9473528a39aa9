/* A network with a scripted fate for each datagram, and a receiver at the end of it. */
#pragma once

#include "net/opus.h"
#include "net/protocols.h"
#include "net/receiver.h"
#include "net/sender.h"
#include "net/trackers/livelink.h"
#include "suite.h"

#define MS G_GUINT64_CONSTANT (1000000)
#define SECOND (1000 * MS)
#define LATENCY (50 * MS)

/* Frames are sent this far apart. It is a whole number of the datagram's ticks. */
#define STEP (25 * MS)

typedef struct {
  GBytes *data;
  guint16 port; /* of the sender */
  guint64 arrival;
} Flight;

typedef struct {
  PlugReceiver *receiver;
  guint64 now;
  GArray *flights;  /* that have not arrived yet */
  GPtrArray *items; /* all that the receiver has given */
} Network;

/* What is sent reaches the network at @now, but for the fields that follow it. */
typedef struct {
  Network *network;
  PlugSender *sender;
  PlugSetup *setup;
  guint16 port;
  guint64 clock_offset;

  guint64 now;
  guint64 delay;
  guint n_copies; /* 0 loses it */
} Peer;

/* A latency of 0 in @settings stands for LATENCY. */
Network *network_new (PlugReceiverSettings settings);
void network_free (Network *network);
void network_add (Network *network, const void *data, gsize size, guint16 port, guint64 arrival);

/* Delivers what arrives by @time, and advances the receiver at each deadline that it names. */
void network_run (Network *network, guint64 time);

/* The items of a kind that a player's motion has had so far. Player 0 is any. */
GPtrArray *network_get_items (const Network *network, guint player_id, PlugNetItemKind kind);

/* Checks that the first values of a player's frames count from @first, with none after @last. */
void assert_counts (const Network *network, guint player_id, guint first, guint last);

/* Checks that frames and gaps follow one another, and returns how long the gaps last in all. */
guint64 check_timeline (const Network *network, guint player_id);

/* It begins with a header of one scalar, JawOpen, which every protocol can carry. */
Peer *peer_new (Network *network, PlugSenderSettings settings, guint16 port);
void peer_free (Peer *peer);

void peer_set_header (Peer *peer, PlugEncoding encoding, PlugHeader *header);
void peer_send_values (Peer *peer, guint64 time, const float *values);

/* Sends the frames @first to @last, each at its number of STEPs and filled with its number. */
void peer_count (Peer *peer, guint first, guint last);

/* A sealed header. The scalars after JawOpen have names that do not compress. */
PlugHeader *scalars_header (guint n_scalars);

/* The value of JawOpen, or of shape0, in a raw frame. */
float first_value (const PlugNetItem *item);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Network, network_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Peer, peer_free)
