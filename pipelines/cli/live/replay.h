/* `plug play --send`: a take's streams, sent in real time as a tracker would send them. */
#pragma once

#include "input/feed.h"
#include "live/lineup.h"
#include "live/loop.h"
#include "live/routes.h"

typedef struct {
  CliFeed *feed;
  CliLoop *loop; /* or NULL */
  CliLineup *lineup;
  const char *key; /* or NULL */
} CliReplay;

/* Adds to the feed's pipeline what sends each destination of @route those of @streams that its
 * protocol can carry. A stream that goes nowhere is an error if it was named, or else a warning. */
gboolean cli_replay_add_route (
    const CliReplay *replay, const CliRoute *route, GPtrArray *streams, GError **error);
