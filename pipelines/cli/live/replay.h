/* `plug play --send`: a take's streams, sent in real time as a tracker would send them. */
#pragma once

#include "live/endpoint.h"
#include "net/protocols.h"
#include "take/source.h"

typedef struct {
  PlugProtocolId protocol;
  CliEndpoint endpoint;
} CliDestination;

static inline void
cli_destination_clear (CliDestination *destination)
{
  cli_endpoint_clear (&destination->endpoint);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (CliDestination, cli_destination_clear)

/* Reads "PROTOCOL://HOST[:PORT]". */
gboolean cli_destination_parse (const char *text, CliDestination *destination, GError **error);

/* Sends those of @streams that the protocol can carry, each as a player of its own. */
gboolean cli_replay (const GPtrArray *streams, const CliDestination *destination, GError **error);
