/* `plug play --send`: a take's streams, sent in real time as a tracker would send them. */
#pragma once

#include "input/source.h"

/* Reads each "PROTOCOL://HOST[:PORT]" of @texts, which may be NULL. With @has_key, all must be
 * signable. */
GArray *cli_destinations_parse (char **texts, gboolean has_key, GError **error);

/* Sends each destination those of @streams that its protocol can carry, each as a player of its
 * own. A stream that goes nowhere is an error if @are_named, and otherwise a warning. */
gboolean cli_replay (const GPtrArray *streams, gboolean are_named, const GArray *destinations,
    const char *key, gboolean loops, GError **error);

/* "plug, avatar, vmc or livelink" */
char *cli_dup_protocol_names (void);
