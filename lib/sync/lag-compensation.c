#include "sync/lag-compensation.h"

#include "base/units.h"

/* A lag must last this many packets, which a single late packet or a burst does not. */
#define MIN_STEADY 2

/* Jitter is measured as the mean fall in delay from one packet to the next. Jitter as large as the
 * allowance gives a sixth of the allowance. Above this limit jitter explains the late packets, so
 * the timeline is not delayed for them. */
#define MAX_FALL_PER_ALLOWANCE 0.1
#define JITTER_MEMORY 64

/* Later than this, the sender's clock may have jumped, which PlugSenderClock deals with. */
#define MAX_LATENESS (100 * PLUG_MILLISECOND)

static PlugStamp
compensate (const PlugLagCompensation *self, PlugStamp stamp)
{
  stamp.sent = (gint64) ((guint64) stamp.sent + (guint64) self->amount);
  return stamp;
}

/* A packet is steady if it came neither in a rush after the last, nor long after it was due. */
static void
compare_with_last (PlugLagCompensation *self, PlugStamp stamp, double allowance)
{
  double sent_apart = (double) stamp.sent - (double) self->last.sent;
  double rise = (double) (stamp.arrival - self->last.arrival) - sent_apart;
  gboolean is_steady = rise >= -sent_apart / 2 && rise <= allowance;

  if (self->n_seen > 0)
    self->mean_fall += (CLAMP (-rise, 0, allowance) - self->mean_fall) / self->n_seen;
  self->n_seen = MIN (self->n_seen + 1, JITTER_MEMORY);
  self->n_steady = is_steady ? MIN (self->n_steady + 1, MIN_STEADY) : 0;
  self->last = stamp;
}

static gboolean
is_calm (const PlugLagCompensation *self, double allowance)
{
  return self->n_steady == MIN_STEADY && self->mean_fall < MAX_FALL_PER_ALLOWANCE * allowance;
}

PlugStamp
plug_lag_compensation_apply (
    PlugLagCompensation *self, const PlugSenderClock *clock, PlugStamp stamp, guint64 allowance)
{
  if (stamp.sent == PLUG_UNSTAMPED)
    return stamp;

  gint64 late = plug_sender_clock_get_lateness (clock, compensate (self, stamp));

  compare_with_last (self, stamp, (double) allowance);
  if (late < 0)
    self->amount = MAX (self->amount + late, 0);
  else if (late > (gint64) allowance && late < MAX_LATENESS && is_calm (self, (double) allowance))
    self->amount += late;
  return compensate (self, stamp);
}
