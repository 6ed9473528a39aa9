/* Keeps a live stream going when its sender falls behind its own stamps.
 *
 * A program that counts frames for a clock and runs slow, or a route that has become longer, makes
 * every packet late, and dropping them all helps nobody. An offset is added to such a sender's
 * stamps, and taken back when it catches up. Times are nanoseconds.
 */
#pragma once

#include "sync/sender-clock.h"

/* Start from zeros. */
typedef struct {
  gint64 amount;
  PlugStamp last;
  guint n_steady; /* packets in a row whose delay was much like that of the one before */
  guint n_seen;
  double mean_fall; /* of the delay, from one packet to the next: a measure of jitter */
} PlugLagCompensation;

/* Returns @stamp with the offset added, for @clock to observe. A packet is late when it is more
 * than @allowance behind the quickest. */
PlugStamp plug_lag_compensation_apply (
    PlugLagCompensation *self, const PlugSenderClock *clock, PlugStamp stamp, guint64 allowance);
