/* What a receiver is told when it starts, which its players read too. */
#pragma once

#include "net/protocols.h"
#include "net/refusals.h"

/* Senders that give no player id are numbered from here. */
#define PLUG_FIRST_ASSIGNED_ID 256

typedef struct {
  const PlugProtocol *protocol; /* or NULL for any */
  PlugProtocolOptions options;
  const char *key; /* or NULL */
  guint64 latency;
  gboolean drop_late;

  const guint *players; /* if there are any, only these are received, and they never leave */
  guint n_players;
  guint ignored_player;     /* or 0 */
  const PlugAddress *hosts; /* if there are any, only these may send, from any port */
  guint n_hosts;

  /* The silence after which a player leaves, or 0. One that comes back has the same id. */
  guint64 timeout;

  /* Gives the motion of one player at a time as a single stream, and no voice. */
  gboolean follow_one;
} PlugReceiverSettings;
