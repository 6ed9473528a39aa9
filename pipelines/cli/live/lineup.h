/* What `plug play` makes of a take's bodies and faces, for --character and for VMC. */
#pragma once

#include "input/performer.h"

/* Start from zeros, fill in the options of @retargeting, and open it. */
typedef struct {
  CliRetargeting retargeting;

  /* Private. */
  GPtrArray *performers;
  GPtrArray *casts;
  gboolean has_noted_guess;
} CliLineup;

void cli_lineup_clear (CliLineup *lineup);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (CliLineup, cli_lineup_clear)

/* Returns @streams with performers, which @lineup owns, in place of bodies and faces. With no
 * character, it changes nothing. */
GPtrArray *cli_lineup_cast (CliLineup *lineup, const GPtrArray *streams, GError **error);

/* The same, for destination @place among the @n_places that are sent @streams as VMC. Each has one
 * avatar, so several performers need a place each. */
GPtrArray *cli_lineup_cast_for_vmc (
    CliLineup *lineup, const GPtrArray *streams, guint place, guint n_places, GError **error);

/* Fails if an option has taken effect on nothing that was cast. */
gboolean cli_lineup_check_options (const CliLineup *lineup, GError **error);
