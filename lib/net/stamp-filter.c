#include "net/stamp-filter.h"

#include "base/arithmetic.h"
#include "base/units.h"

#include <stdlib.h>
#include <string.h>

/* A delay that changes by more than this, beyond the usual jitter, is a stall or a jump. */
#define MAX_JITTER (100 * PLUG_MILLISECOND)

/* No network holds a datagram back for longer, so a repeat after this is a replay. */
#define MAX_DELAY PLUG_SECOND

/* Trackers send no two frames this close together, unless the network has bunched them. */
#define BUNCHED (8 * PLUG_MILLISECOND)

/* A clock is established after this many consistent steps, which random stamps seldom give. */
#define MIN_CONSISTENT 5
/* Random stamps have all but certainly shown themselves after this many. */
#define MIN_DECISIVE 12

/* Each consistent step lowers the suspicion by 1, so it takes two jumps close together to lose
 * trust. */
#define SUSPICION_OF_A_JUMP 32
#define MAX_SUSPICION (3 * SUSPICION_OF_A_JUMP)

/* A clock that steadily gains or loses MAX_DRIFT within TRIAL_TIME counts frames at a false rate.
 */
#define MAX_DRIFT (80 * PLUG_MILLISECOND)
#define TRIAL_TIME (2 * PLUG_SECOND)
#define MIN_TRIED 8

#define N_STEPS_FOR_INTERVAL 16

/* A longer hole in a sender's times is a pause, and not loss. */
#define MAX_LOSS_TIME PLUG_SECOND

/* Longer steps are cut to this in a sort key, so that sort keys never overflow. */
#define MAX_KEY_STEP (10 * PLUG_SECOND)

/* Wraps, and is clamped, so that neither it nor sums of a few such can overflow. */
static gint64
time_between (gint64 from, gint64 to)
{
  gint64 difference = (gint64) ((guint64) to - (guint64) from);

  return CLAMP (difference, -G_MAXINT64 / 16, G_MAXINT64 / 16);
}

static PlugStampRecord *
get_newest (PlugStampFilter *filter)
{
  return &filter->history[filter->n_records - 1];
}

static gint64
get_step (const PlugStampFilter *filter, guint index)
{
  return time_between (filter->history[index - 1].time, filter->history[index].time);
}

static gboolean
is_established (const PlugStampFilter *filter)
{
  return filter->n_consistent >= MIN_CONSISTENT && !filter->is_distrusted;
}

/* Returns the index that @record gets, which is one less if the oldest had to make room. */
static guint
insert_record (PlugStampFilter *filter, guint index, PlugStampRecord record)
{
  PlugStampRecord *history = filter->history;

  if (filter->n_records == PLUG_STAMP_HISTORY) {
    memmove (history, history + 1, --index * sizeof record);
  } else {
    memmove (history + index + 1, history + index, (filter->n_records++ - index) * sizeof record);
  }
  history[index] = record;
  return index;
}

/* The lower quartile of the latest steps, which neither losses nor a few short steps move. */
static void
measure_interval (PlugStampFilter *filter)
{
  gint64 steps[N_STEPS_FOR_INTERVAL];
  guint n_steps = MIN (filter->n_consistent, N_STEPS_FOR_INTERVAL);

  for (guint i = 0; i < n_steps; i++)
    steps[i] = get_step (filter, filter->n_records - 1 - i);
  qsort (steps, n_steps, sizeof *steps, plug_compare_int64s);
  filter->interval = steps[n_steps / 4];
}

/* How many intervals @step is, or 0 if it is not about a whole number of them. */
static gint64
count_intervals (const PlugStampFilter *filter, gint64 step)
{
  gint64 interval = filter->interval;

  if (interval < PLUG_MILLISECOND)
    return 0;

  gint64 count = (step + interval / 2) / interval;

  return ABS (step - count * interval) <= count * interval / 8 ? count : 0;
}

static void
count_loss (PlugStampFilter *filter, guint index)
{
  PlugStampRecord *record = &filter->history[index];
  gint64 step = index > 0 ? get_step (filter, index) : 0;
  gint64 n_intervals = step <= MAX_LOSS_TIME ? count_intervals (filter, step) : 0;

  filter->n_lost -= record->n_missing;
  record->n_missing = (guint) MAX (n_intervals - 1, 0);
  filter->n_lost += record->n_missing;
}

/* Equal datagrams are not always duplicates: a face that is still, under a stuck clock, gives them
 * too. */
static gboolean
is_copy (PlugStampFilter *filter, PlugStampedFrame frame)
{
  gboolean clock_runs =
      is_established (filter) || (filter->n_consistent > 0 && filter->suspicion == 0);
  gboolean has_moved = FALSE;

  for (guint i = filter->n_records; i-- > 0;) {
    const PlugStampedFrame *earlier = &filter->history[i].frame;
    guint64 age = frame.arrival - earlier->arrival;

    if (earlier->sent == frame.sent && earlier->fingerprint == frame.fingerprint)
      return age < BUNCHED ||
          (!filter->has_restarted &&
              ((clock_runs && age <= MAX_DELAY) || (has_moved && age <= MAX_JITTER)));
    has_moved |= earlier->fingerprint != frame.fingerprint;
  }
  return FALSE;
}

static gboolean
is_near (gint64 a, gint64 b)
{
  return ABS (a - b) <= b / 64;
}

/* Before the clock is established, a frame that is a little behind may have been overtaken or may
 * have a random stamp. It was overtaken if it came in a bunch, or if it came soon and makes two
 * steps of one length. */
static gboolean
was_surely_overtaken (const PlugStampFilter *filter, guint index, guint64 wait)
{
  gint64 step = get_step (filter, index + 1);

  for (guint i = MAX (index, 2) - 1; i < MIN (index + 3, filter->n_records); i++) {
    if (i != index + 1 && is_near (get_step (filter, i), step))
      return wait < BUNCHED || filter->n_consistent > 3 ||
          ((gint64) wait < step && (gint64) wait + step < MAX_JITTER * 3 / 4);
  }
  return wait < BUNCHED;
}

/* Whether a frame fits between two earlier ones. Far behind the newest it must fit closely, since a
 * clock that stepped back is then likelier than a delayed frame. */
static gboolean
is_hole (const PlugStampFilter *filter, gint64 room_before, gint64 room_after, gint64 behind)
{
  if (behind > MAX_JITTER)
    return count_intervals (filter, room_before) > 0 && count_intervals (filter, room_after) > 0;
  return MIN (room_before, room_after) > filter->interval / 4 &&
      room_before + room_after > filter->interval * 3 / 2;
}

/* Puts a frame that was overtaken into the hole that it left. FALSE if there is no such hole. */
static gboolean
place_straggler (PlugStampFilter *filter, PlugStampRecord *record)
{
  const PlugStampRecord *newest = get_newest (filter);
  guint64 wait = record->frame.arrival - newest->frame.arrival;
  gint64 behind = time_between (record->time, newest->time);
  gboolean is_sure = is_established (filter);
  guint index = filter->n_records - 1;

  if (filter->is_distrusted || filter->has_restarted || wait > MAX_DELAY ||
      behind > (is_sure ? MAX_DELAY : MAX_JITTER))
    return FALSE;
  while (index > 0 && time_between (record->time, filter->history[index - 1].time) >= 0)
    index--;

  const PlugStampRecord *next = &filter->history[index];
  gint64 room_after = time_between (record->time, next->time);
  gint64 room_before = index > 0 ? time_between (next[-1].time, record->time) : room_after;

  if (!is_hole (filter, room_before, room_after, behind) ||
      (index == 0 && (behind > 2 * MAX_JITTER || filter->n_records == PLUG_STAMP_HISTORY)))
    return FALSE;
  record->sort_key =
      MAX (next->sort_key - room_after, index > 0 ? next[-1].sort_key + 1 : G_MININT64);
  index = insert_record (filter, index, *record);
  filter->jitter += (MIN (behind + (gint64) wait, MAX_JITTER) - filter->jitter) / 8;
  filter->n_consistent++;
  count_loss (filter, index);
  count_loss (filter, index + 1);

  if (!is_sure && !was_surely_overtaken (filter, index, wait)) {
    record->sort_key = plug_stamp_filter_add_unstamped (filter);
    record->time = PLUG_UNSTAMPED;
  }
  return TRUE;
}

static void
suspect (PlugStampFilter *filter, guint amount)
{
  filter->suspicion = MIN (filter->suspicion + amount, MAX_SUSPICION);
  filter->is_distrusted |= filter->suspicion > SUSPICION_OF_A_JUMP;
  filter->keeps_pace = FALSE;
  filter->trial_start = get_newest (filter)->frame.arrival;
  filter->n_tried = 0;

  /* The holes in a clock that was never good were no losses. */
  if (filter->is_distrusted && !filter->was_ever_proven) {
    filter->n_lost = 0;
    for (guint i = 0; i < filter->n_records; i++)
      filter->history[i].n_missing = 0;
  }
}

/* Tests whether the clock runs at the pace of arrivals. Once it has passed, changes in delay are
 * put down to the network. */
static void
try_pace (PlugStampFilter *filter, gint64 step, gint64 rise, guint64 arrival)
{
  if (filter->keeps_pace)
    return;
  /* Neither a stall nor the burst after it says anything of the clock. */
  if (filter->n_tried == 0 || filter->backlog > 0 || -rise > step * 7 / 8) {
    filter->drift = filter->wander = 0;
    filter->n_tried = 1;
    return;
  }
  /* Clamped, so that a few spikes of network delay cannot fail the test. */
  rise = CLAMP (rise, -MAX_DRIFT / 5, MAX_DRIFT / 5);
  filter->drift += rise;
  filter->wander += ABS (rise);
  if (++filter->n_tried > MIN_TRIED &&
      ABS (filter->drift) > MAX (MAX_DRIFT, filter->wander * 2 / 3))
    suspect (filter, MAX_SUSPICION);
  else
    filter->keeps_pace = arrival - filter->trial_start >= TRIAL_TIME;
}

/* @rise is how much longer the frame took to arrive than the one before it. */
static gboolean
is_consistent (const PlugStampFilter *filter, gint64 step, gint64 rise)
{
  /* Frames are not reordered while the clock is distrusted, so a small step back is then no jump.
   */
  if (step < 0)
    return filter->is_distrusted && step > -MAX_JITTER;
  return step > 0 &&
      (-rise <= MAX_JITTER + 2 * filter->jitter + filter->backlog ||
          step <= filter->interval * 3 / 2);
}

static void
follow_step (PlugStampFilter *filter, gint64 step, gint64 rise, guint64 arrival)
{
  if (rise > MAX_JITTER || rise < 0)
    filter->backlog = CLAMP (filter->backlog + rise, 0, MAX_KEY_STEP * 100);
  filter->jitter += (MIN (ABS (rise), MAX_JITTER) - filter->jitter) / 8;
  filter->suspicion -= filter->suspicion > 0;
  filter->n_consistent = MIN (filter->n_consistent + 1, PLUG_STAMP_HISTORY);
  try_pace (filter, step, rise, arrival);
  if (filter->suspicion == 0 && filter->keeps_pace) {
    filter->is_distrusted = FALSE;
    filter->was_ever_proven = TRUE;
  }
}

/* Holes are counted only once the clock is established, and then those since its last jump too. */
static void
count_new_losses (PlugStampFilter *filter, gboolean was_established)
{
  if (!is_established (filter)) {
    filter->interval = 0;
    return;
  }
  filter->was_ever_established = TRUE;
  measure_interval (filter);
  for (guint i = 0; i < (was_established ? 1 : MIN_CONSISTENT); i++)
    count_loss (filter, filter->n_records - 1 - i);
}

static void
place_newest (PlugStampFilter *filter, PlugStampRecord *record)
{
  const PlugStampRecord *last = get_newest (filter);
  gint64 step = time_between (last->time, record->time);
  gint64 wait = time_between ((gint64) last->frame.arrival, (gint64) record->frame.arrival);
  gboolean was_established = filter->interval > 0;
  gboolean is_kept = is_consistent (filter, step, wait - step);

  if (is_kept) {
    follow_step (filter, step, wait - step, record->frame.arrival);
  } else {
    /* The same frame again may be a copy after all. */
    gboolean is_repeat = step == 0 && last->frame.fingerprint == record->frame.fingerprint;

    if (!filter->has_restarted && !is_repeat)
      suspect (filter, filter->was_ever_established ? SUSPICION_OF_A_JUMP : MAX_SUSPICION);
    filter->backlog = 0;
  }
  if (!is_kept || filter->has_restarted || filter->is_distrusted)
    filter->n_consistent = 0;
  if (!is_kept || filter->is_distrusted) {
    step = MAX (wait, 1);
    record->time = (gint64) ((guint64) last->time + (guint64) step);
    filter->former_offset = filter->offset;
    filter->offset = (guint64) record->time - (guint64) record->frame.sent;
  }
  record->sort_key = filter->newest_sort_key += MIN (step, MAX_KEY_STEP);
  insert_record (filter, filter->n_records, *record);
  count_new_losses (filter, was_established);
}

/* If @frame fits the clock as it was before the last jump, that jump was a single bad stamp. */
static void
undo_stray_jump (PlugStampFilter *filter, PlugStampedFrame frame)
{
  const PlugStampRecord *last = get_newest (filter);
  gint64 expected = (gint64) ((guint64) last->time + frame.arrival - last->frame.arrival);
  gint64 now = time_between (expected, (gint64) ((guint64) frame.sent + filter->offset));
  gint64 before = time_between (expected, (gint64) ((guint64) frame.sent + filter->former_offset));

  if (ABS (before) < ABS (now) / 2)
    filter->offset = filter->former_offset;
  filter->former_offset = filter->offset;
}

gboolean
plug_stamp_filter_add (
    PlugStampFilter *filter, PlugStampedFrame frame, gint64 *sort_key, gint64 *time)
{
  if (is_copy (filter, frame))
    return FALSE;
  if (filter->former_offset != filter->offset && !filter->is_distrusted)
    undo_stray_jump (filter, frame);

  PlugStampRecord record = { frame, .time = (gint64) ((guint64) frame.sent + filter->offset) };

  if (filter->n_records == 0) {
    filter->trial_start = frame.arrival;
    record.sort_key = filter->newest_sort_key += MAX_DELAY;
    insert_record (filter, 0, record);
  } else if (time_between (get_newest (filter)->time, record.time) > 0 ||
      !place_straggler (filter, &record)) {
    place_newest (filter, &record);
  }
  filter->has_restarted = FALSE;
  *sort_key = record.sort_key;
  *time = filter->is_distrusted ? PLUG_UNSTAMPED : record.time;
  return TRUE;
}

gboolean
plug_stamp_filter_follows_loss (const PlugStampFilter *filter, gint64 sort_key)
{
  for (guint i = filter->n_records; i-- > 0;) {
    if (filter->history[i].sort_key == sort_key)
      return filter->history[i].n_missing > 0;
  }
  return FALSE;
}

gboolean
plug_stamp_filter_is_undecided (const PlugStampFilter *filter)
{
  return filter->n_records > 0 && filter->n_records < MIN_DECISIVE && !filter->is_distrusted;
}

gint64
plug_stamp_filter_add_unstamped (PlugStampFilter *filter)
{
  return ++filter->newest_sort_key;
}

void
plug_stamp_filter_restart (PlugStampFilter *filter)
{
  filter->has_restarted = filter->n_records > 0;
}
