#include "sync/slack.h"

#include "base/units.h"

/* Stragglers and bursts are not steady for this many packets. */
#define MIN_STEADY 2

/* Later than this, the sender's clock may have jumped, which PlugSenderClock deals with. */
#define MAX_LATENESS (100 * PLUG_MILLISECOND)

static PlugStamp
add_slack (const PlugSlack *slack, PlugStamp stamp)
{
  stamp.sent = (gint64) ((guint64) stamp.sent + (guint64) slack->amount);
  return stamp;
}

/* Whether @stamp came neither in a rush after the last, nor long after it was due. */
static gboolean
is_steady (const PlugSlack *slack, PlugStamp stamp, guint64 allowance)
{
  guint64 sent_apart = (guint64) stamp.sent - (guint64) slack->last.sent;
  guint64 came_apart = stamp.arrival - slack->last.arrival;

  return came_apart >= sent_apart / 2 && came_apart <= sent_apart + allowance;
}

PlugStamp
plug_slack_apply (
    PlugSlack *slack, const PlugSenderClock *clock, PlugStamp stamp, guint64 allowance)
{
  if (stamp.sent == PLUG_UNSTAMPED)
    return stamp;

  gint64 late = plug_sender_clock_get_lateness (clock, add_slack (slack, stamp));

  slack->n_steady = is_steady (slack, stamp, allowance) ? MIN (slack->n_steady + 1, MIN_STEADY) : 0;
  slack->last = stamp;
  if (late < 0)
    slack->amount = MAX (slack->amount + late, 0);
  else if (slack->n_steady == MIN_STEADY && late > (gint64) allowance && late < MAX_LATENESS)
    slack->amount += late;
  return add_slack (slack, stamp);
}
