/* Decides who a sender is when it may be one that is already known, started again.
 *
 * A datagram from a new port, with the id of a known player or with none, looks the same whether
 * that player restarted or another has begun. Its datagrams are held until the old sender is heard
 * again, or has been silent for long enough.
 */
#pragma once

#include "net/player.h"

/* @player is the one whose place @incoming takes, or NULL if it takes no one's. */
typedef void (*PlugVerdictFunc) (
    PlugPlayer *player, const PlugIncoming *incoming, gpointer user_data);

/* Start from zeros, but for the public fields. */
typedef struct {
  GPtrArray *players;
  PlugBudget budget;
  PlugVerdictFunc decided; /* gets every datagram that was held, in order */
  gpointer user_data;

  /* Private. */
  GQueue waiting;
} PlugNewcomers;

void plug_newcomers_clear (PlugNewcomers *newcomers);

/* FALSE if there is no room to hold it. */
gboolean plug_newcomers_add (PlugNewcomers *newcomers, const PlugIncoming *incoming);

static inline gboolean
plug_newcomers_is_empty (const PlugNewcomers *newcomers)
{
  return newcomers->waiting.length == 0;
}

/* Decides what can be decided at @now, and returns when more can be, or PLUG_NEVER. */
guint64 plug_newcomers_decide (PlugNewcomers *newcomers, guint64 now);
