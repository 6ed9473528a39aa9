#include "sync/sender-clock.h"

#include "base/units.h"
#include "sync/envelope.h"

#include <math.h>
#include <string.h>

/* A clock that moves in larger steps than this says less than arrival times do. */
#define MAX_RESOLUTION (50 * PLUG_MILLISECOND)

/* A packet this many seconds from its expected time, beyond the usual jitter, may be a jump. */
#define MIN_JUMP 0.1
/* How long that must last to confirm a jump of the clock. Late packets get longer, since the
 * network may only be working through a backlog. */
#define CONFIRM_TIME (100 * PLUG_MILLISECOND)
#define CONFIRM_TIME_WHEN_LATE (750 * PLUG_MILLISECOND)

/* A correction is eased in with this time constant, and changes no interval by more than
 * MAX_SLEW of itself. Times further ahead than MAX_LEAD are corrected at once. */
#define EASING_TIME 1.0
#define MAX_SLEW 0.02
#define MAX_LEAD 5.0

#define MAX_EPOCHS 4

/* A stretch in which the sender's clock does not jump. Its lines give the delay of the quickest
 * packets by sender's time, both in seconds relative to the first packet. */
typedef struct {
  PlugStamp first;
  PlugLine measured;
  PlugLine eased; /* what mapped times follow */
  gboolean has_mapped;
} Epoch;

struct _PlugSenderClock {
  Epoch epochs[MAX_EPOCHS]; /* newest first; the older serve packets that still wait to be mapped */
  guint n_epochs;
  PlugEnvelope envelope; /* of the newest epoch */
  gint64 last_sent;

  /* Packets are far from their expected times. Unless that ends first, @next begins at @confirm_at.
   */
  gboolean suspects_jump;
  Epoch next;
  guint64 confirm_at;
  double suspect_delay; /* when @confirm_at was set */
};

PlugSenderClock *
plug_sender_clock_new (void)
{
  return g_new0 (PlugSenderClock, 1);
}

void
plug_sender_clock_free (PlugSenderClock *clock)
{
  g_free (clock);
}

static gboolean
is_usable (PlugStamp stamp)
{
  return stamp.sent != PLUG_UNSTAMPED && stamp.resolution <= MAX_RESOLUTION;
}

/* Unsigned, so that no pair of times can overflow. */
static double
seconds_between (guint64 from, guint64 to)
{
  return (double) (gint64) (to - from) / PLUG_SECOND;
}

static PlugPoint
to_point (const Epoch *epoch, PlugStamp stamp)
{
  double sent = seconds_between ((guint64) epoch->first.sent, (guint64) stamp.sent);

  return (PlugPoint){ sent, seconds_between (epoch->first.arrival, stamp.arrival) - sent };
}

static double
lateness (const Epoch *epoch, PlugStamp stamp)
{
  PlugPoint point = to_point (epoch, stamp);

  return point.y - plug_line_at (&epoch->measured, point.x);
}

static double
jump_threshold (const PlugSenderClock *clock)
{
  return MIN_JUMP + 4 * clock->envelope.spread;
}

/* @seconds ahead of @time, or 0 if there is no such time. */
static guint64
earlier_by (guint64 time, double seconds)
{
  if (seconds * PLUG_SECOND >= (double) time)
    return 0;
  return time - (guint64) llround (seconds * PLUG_SECOND);
}

static void
begin_next_epoch (PlugSenderClock *clock)
{
  memmove (clock->epochs + 1, clock->epochs, (MAX_EPOCHS - 1) * sizeof (Epoch));
  clock->epochs[0] = clock->next;
  clock->n_epochs = MIN (clock->n_epochs + 1, MAX_EPOCHS);
  clock->suspects_jump = FALSE;
  plug_envelope_restart (&clock->envelope, clock->next.measured.through);
}

static void
suspect_jump (PlugSenderClock *clock, PlugStamp stamp)
{
  gboolean may_be_backlog = lateness (&clock->epochs[0], stamp) > 0 &&
      seconds_between ((guint64) clock->last_sent, (guint64) stamp.sent) > -jump_threshold (clock);

  clock->suspects_jump = TRUE;
  clock->next = (Epoch){ .first = stamp, .measured.slope = clock->envelope.line.slope };
  clock->confirm_at = stamp.arrival + (may_be_backlog ? CONFIRM_TIME_WHEN_LATE : CONFIRM_TIME);
  clock->suspect_delay = 0;
}

static void
update_suspicion (PlugSenderClock *clock, PlugStamp stamp)
{
  PlugPoint point = to_point (&clock->next, stamp);

  if (lateness (&clock->next, stamp) < 0)
    clock->next.measured.through = point;

  /* Packets that are catching up with their times are a backlog, however slowly it clears. */
  if (point.y < clock->suspect_delay - MIN_JUMP / 2 && lateness (&clock->epochs[0], stamp) > 0) {
    clock->suspect_delay = point.y;
    clock->confirm_at = stamp.arrival + CONFIRM_TIME_WHEN_LATE;
  }
}

void
plug_sender_clock_observe (PlugSenderClock *clock, PlugStamp stamp)
{
  Epoch *epoch = &clock->epochs[0];

  if (!is_usable (stamp))
    return;
  if (clock->n_epochs == 0)
    clock->next = (Epoch){ .first = stamp };
  if (clock->n_epochs == 0 || (clock->suspects_jump && stamp.arrival >= clock->confirm_at))
    begin_next_epoch (clock);

  double late = lateness (epoch, stamp);
  /* Until a time has been given out, an early packet only shows that the first ones were slow. */
  double earliest = epoch->has_mapped ? jump_threshold (clock) : MAX_LEAD;

  if (late <= jump_threshold (clock) && late >= -earliest) {
    clock->suspects_jump = FALSE;
    clock->last_sent = stamp.sent;
    plug_envelope_add (&clock->envelope, to_point (epoch, stamp));
    epoch->measured = clock->envelope.line;
  } else if (clock->suspects_jump) {
    update_suspicion (clock, stamp);
  } else {
    suspect_jump (clock, stamp);
  }
}

/* A coarse stamp only gives a range of times. Within that range, the arrival time is used. */
static double
discount_resolution (double late, PlugStamp stamp)
{
  return late > 0 ? MAX (late - (double) stamp.resolution / PLUG_SECOND, 0) : late;
}

gint64
plug_sender_clock_get_lateness (const PlugSenderClock *clock, PlugStamp stamp)
{
  if (!is_usable (stamp) || clock->n_epochs == 0)
    return 0;

  double late = discount_resolution (lateness (&clock->epochs[0], stamp), stamp);

  return llround (CLAMP (late, -MAX_LEAD, MAX_LEAD) * PLUG_SECOND);
}

static gboolean
is_suspect (const PlugSenderClock *clock, PlugStamp stamp)
{
  return clock->suspects_jump && stamp.arrival >= clock->next.first.arrival &&
      fabs (lateness (&clock->epochs[0], stamp)) > jump_threshold (clock);
}

/* The epoch in which @stamp arrived, unless it is a straggler that fits the one before. */
static guint
find_epoch (const PlugSenderClock *clock, PlugStamp stamp)
{
  guint index = 0;

  while (index + 1 < clock->n_epochs && stamp.arrival < clock->epochs[index].first.arrival)
    index++;
  if (index + 1 < clock->n_epochs &&
      fabs (lateness (&clock->epochs[index], stamp)) > jump_threshold (clock) &&
      fabs (lateness (&clock->epochs[index + 1], stamp)) <= jump_threshold (clock))
    index++;
  return index;
}

guint64
plug_sender_clock_get_due (const PlugSenderClock *clock, PlugStamp stamp, guint64 latency)
{
  if (!is_usable (stamp) || clock->n_epochs == 0)
    return stamp.arrival + latency;
  if (is_suspect (clock, stamp))
    return MAX (clock->confirm_at, stamp.arrival + latency);

  double late = lateness (&clock->epochs[find_epoch (clock, stamp)], stamp);

  return earlier_by (stamp.arrival, MAX (late, 0)) + latency;
}

/* Moves the eased line on to @x, and part of the way to the measured one. */
static void
ease (Epoch *epoch, double x)
{
  double target = plug_line_at (&epoch->measured, x);

  if (!epoch->has_mapped) {
    /* A backlog at the very start may predate the local clock. It keeps its spacing. */
    double earliest = -(double) epoch->first.arrival / PLUG_SECOND - x;

    epoch->eased = (PlugLine){ { x, MAX (target, earliest) }, epoch->measured.slope };
    epoch->has_mapped = TRUE;
  }

  double step = x - epoch->eased.through.x;
  double current = plug_line_at (&epoch->eased, x);
  double error = target - current;

  if (step <= 0)
    return;
  if (error < MIN_JUMP && error > -MAX_LEAD)
    error = CLAMP (error * MIN (step / EASING_TIME, 1), -MAX_SLEW * step, MAX_SLEW * step);
  epoch->eased = (PlugLine){ { x, current + error }, epoch->measured.slope };
}

static guint64
map_usable (PlugSenderClock *clock, PlugStamp stamp)
{
  if (is_suspect (clock, stamp))
    begin_next_epoch (clock);

  Epoch *epoch = &clock->epochs[find_epoch (clock, stamp)];
  PlugPoint point = to_point (epoch, stamp);

  /* Nothing arrives before it is sent, so this stamp is wrong. */
  if (lateness (epoch, stamp) < -jump_threshold (clock))
    return stamp.arrival;
  ease (epoch, point.x);

  double late = discount_resolution (point.y - plug_line_at (&epoch->eased, point.x), stamp);

  return earlier_by (stamp.arrival, MAX (late, -2 * MAX_LEAD));
}

guint64
plug_sender_clock_map (PlugSenderClock *clock, PlugStamp stamp, guint64 previous)
{
  guint64 time =
      is_usable (stamp) && clock->n_epochs > 0 ? map_usable (clock, stamp) : stamp.arrival;

  return previous == PLUG_NO_TIME ? time : MAX (time, previous + PLUG_SENDER_CLOCK_MIN_STEP);
}

double
plug_sender_clock_get_drift (const PlugSenderClock *clock)
{
  return (1 / (1 + clock->envelope.line.slope) - 1) * 1e6;
}

guint64
plug_sender_clock_get_jitter (const PlugSenderClock *clock)
{
  return (guint64) (clock->envelope.spread * PLUG_SECOND);
}
