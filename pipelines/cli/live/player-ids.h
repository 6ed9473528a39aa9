/* Keeps the player ids of `plug play` apart from those of others that run on this computer and send
 * to the same place, since a receiver takes only one sender for each id. */
#pragma once

#include "live/endpoint.h"

/* Returns @wanted, or else the next id that is free; @wanted if that cannot be known. The id is
 * held until the process ends. */
guint cli_player_id_reserve (const CliEndpoint *receiver, guint wanted);
