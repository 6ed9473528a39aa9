/* What `plug play` makes of a take's bodies and faces, for --character and for VMC. */
#pragma once

#include "input/performer.h"

/* Start from zeros, fill in the options of @retargeting, and open it. */
typedef struct {
  CliRetargeting retargeting;

  /* Private. */
  GPtrArray *performers;
  gboolean has_body;
  gboolean has_two_heads; /* a performer has a body, and head angles too */
} CliLineup;

void cli_lineup_clear (CliLineup *lineup);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (CliLineup, cli_lineup_clear)

/* The next two return @streams, with performers in place of bodies and faces. @lineup owns those.
 */

/* With no character, it changes nothing. */
GPtrArray *cli_lineup_cast (CliLineup *lineup, const GPtrArray *streams, GError **error);

/* For destination @place among the @n_places that are sent @streams as VMC. Each has one avatar, so
 * several performers need a place each. */
GPtrArray *cli_lineup_cast_for_vmc (
    CliLineup *lineup, const GPtrArray *streams, guint place, guint n_places, GError **error);

/* Fails if an option has taken effect on nothing that was cast. */
gboolean cli_lineup_check_options (const CliLineup *lineup, GError **error);
