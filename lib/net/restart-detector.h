/* Decides who a sender is when it may be one that is already known, started again.
 *
 * A datagram from a new port, with the id of a known player or with none, looks the same whether
 * that player restarted or another has begun. Its datagrams are held until the old sender is heard
 * again, or has been silent for long enough. One whose clock has long been running has not
 * restarted.
 */
#pragma once

#include "net/player.h"

/* @player is the one whose place @incoming takes, or NULL if it takes no one's. */
typedef void (*PlugDecidedFunc) (
    PlugPlayer *player, const PlugIncoming *incoming, gpointer user_data);

/* Start from zeros, but for the public fields. */
typedef struct {
  GPtrArray *players;
  GPtrArray *departed; /* who may come back */
  PlugMemoryBudget budget;
  PlugDecidedFunc decided; /* gets every datagram that was held, in order */
  gpointer user_data;

  /* Private. */
  GQueue waiting;
} PlugRestartDetector;

void plug_restart_detector_clear (PlugRestartDetector *detector);

/* FALSE if there is no room to hold it. */
gboolean plug_restart_detector_add (PlugRestartDetector *detector, const PlugIncoming *incoming);

static inline gboolean
plug_restart_detector_is_empty (const PlugRestartDetector *detector)
{
  return detector->waiting.length == 0;
}

/* Decides what can be decided at @now, and returns when more can be, or PLUG_NO_TIME. */
guint64 plug_restart_detector_decide (PlugRestartDetector *detector, guint64 now);
