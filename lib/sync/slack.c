#include "sync/slack.h"

#include "base/units.h"

/* Stragglers and bursts are not steady for this many packets. */
#define MIN_STEADY 2

/* Jitter as large as the allowance makes the delay fall by a sixth of that, on average. Where there
 * is nearly as much, late packets are the network's doing, and must not move the others. */
#define MAX_FALL_PER_ALLOWANCE 0.1
#define JITTER_MEMORY 64

/* Later than this, the sender's clock may have jumped, which PlugSenderClock deals with. */
#define MAX_LATENESS (100 * PLUG_MILLISECOND)

static PlugStamp
add_slack (const PlugSlack *slack, PlugStamp stamp)
{
  stamp.sent = (gint64) ((guint64) stamp.sent + (guint64) slack->amount);
  return stamp;
}

/* A packet is steady if it came neither in a rush after the last, nor long after it was due. */
static void
compare_with_last (PlugSlack *slack, PlugStamp stamp, double allowance)
{
  double sent_apart = (double) stamp.sent - (double) slack->last.sent;
  double rise = (double) (stamp.arrival - slack->last.arrival) - sent_apart;
  gboolean is_steady = rise >= -sent_apart / 2 && rise <= allowance;

  if (slack->n_seen > 0)
    slack->mean_fall += (CLAMP (-rise, 0, allowance) - slack->mean_fall) / slack->n_seen;
  slack->n_seen = MIN (slack->n_seen + 1, JITTER_MEMORY);
  slack->n_steady = is_steady ? MIN (slack->n_steady + 1, MIN_STEADY) : 0;
  slack->last = stamp;
}

static gboolean
is_calm (const PlugSlack *slack, double allowance)
{
  return slack->n_steady == MIN_STEADY && slack->mean_fall < MAX_FALL_PER_ALLOWANCE * allowance;
}

PlugStamp
plug_slack_apply (
    PlugSlack *slack, const PlugSenderClock *clock, PlugStamp stamp, guint64 allowance)
{
  if (stamp.sent == PLUG_UNSTAMPED)
    return stamp;

  gint64 late = plug_sender_clock_get_lateness (clock, add_slack (slack, stamp));

  compare_with_last (slack, stamp, (double) allowance);
  if (late < 0)
    slack->amount = MAX (slack->amount + late, 0);
  else if (late > (gint64) allowance && late < MAX_LATENESS && is_calm (slack, (double) allowance))
    slack->amount += late;
  return add_slack (slack, stamp);
}
