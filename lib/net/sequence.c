#include "net/sequence.h"

#include "base/units.h"

#include <string.h>

/* A number further ahead than this, or further below the first, is from a sender that restarted. */
#define MAX_DROPOUT 3000
#define MAX_HEAD_START 16

/* No network delays a copy for longer, so after this much silence a repeat is a replay. */
#define MAX_ECHO PLUG_SECOND

/* Ranks of time leave this much room below a start, and leap too little ever to overflow. */
#define MAX_TIME_REORDER PLUG_SECOND
#define MAX_TIME_STEP (10 * PLUG_SECOND)
#define N_TIMES 128

guint32
plug_sequence_print (const guint8 *data, gsize size)
{
  guint32 print = 2166136261u;

  for (gsize i = 0; i < size; i++)
    print = (print ^ data[i]) * 16777619u;
  return MAX (print, 1);
}

void
plug_sequence_restart (PlugSequence *sequence)
{
  sequence->started = FALSE;
}

static gint64
start_again (PlugSequence *sequence, gint64 room, gint64 number, guint64 arrival)
{
  memset (sequence->prints, 0, sizeof sequence->prints);
  sequence->started = TRUE;
  sequence->first = sequence->newest += room + 1;
  sequence->newest_number = number;
  sequence->newest_arrival = arrival;
  return sequence->newest;
}

static gboolean
is_echo (const PlugSequence *sequence, guint64 arrival)
{
  return arrival <= sequence->newest_arrival + MAX_ECHO;
}

static guint
slot_of (gint64 rank)
{
  return (guint) ((guint64) rank % PLUG_SEQUENCE_HISTORY);
}

static void
move_ahead (PlugSequence *sequence, gint64 step, guint64 arrival)
{
  for (gint64 i = 1; i < MIN (step, PLUG_SEQUENCE_HISTORY + 1); i++)
    sequence->prints[slot_of (sequence->newest + i)] = 0;
  sequence->n_lost += (guint64) step - 1;
  sequence->newest += step;
  sequence->newest_number += step;
  sequence->newest_arrival = arrival;
}

static void
fill_hole (PlugSequence *sequence, gint64 rank)
{
  if (rank > sequence->first) {
    sequence->n_lost--;
  } else {
    sequence->n_lost += (guint64) (sequence->first - rank) - 1;
    sequence->first = rank;
  }
}

PlugSequenceVerdict
plug_sequence_add_number (PlugSequence *sequence, guint32 number, guint n_bits, guint32 print,
    guint64 arrival, gint64 *rank)
{
  guint32 ahead = (number - (guint32) sequence->newest_number) << (32 - n_bits);
  gint64 step = (gint32) ahead / (G_GINT64_CONSTANT (1) << (32 - n_bits));
  gboolean in_reach = sequence->started && step <= MAX_DROPOUT && step > -PLUG_SEQUENCE_HISTORY &&
      sequence->newest + step >= sequence->first - MAX_HEAD_START;
  guint32 earlier_print = sequence->prints[slot_of (sequence->newest + step)];
  PlugSequenceVerdict verdict = PLUG_SEQUENCE_NEW;

  *rank = sequence->newest + step;
  if (in_reach && step > 0) {
    move_ahead (sequence, step, arrival);
  } else if (in_reach && earlier_print == 0) {
    fill_hole (sequence, *rank);
  } else if (in_reach && earlier_print == print && is_echo (sequence, arrival)) {
    return PLUG_SEQUENCE_DUPLICATE;
  } else {
    *rank = start_again (sequence, PLUG_SEQUENCE_HISTORY, number, arrival);
    verdict = PLUG_SEQUENCE_RESTART;
  }
  sequence->prints[slot_of (*rank)] = print;
  return verdict;
}

static gboolean
is_recent_print (const PlugSequence *sequence, guint32 print)
{
  for (guint i = 0; i < N_TIMES; i++) {
    if (sequence->prints[i] == print)
      return TRUE;
  }
  return FALSE;
}

PlugSequenceVerdict
plug_sequence_add_time (
    PlugSequence *sequence, gint64 time, guint32 print, guint64 arrival, gint64 *rank)
{
  gint64 step = (gint64) ((guint64) time - (guint64) sequence->newest_number);
  PlugSequenceVerdict verdict = PLUG_SEQUENCE_NEW;

  if (!sequence->started || step < -MAX_TIME_REORDER ||
      (step <= 0 && !is_echo (sequence, arrival))) {
    *rank = start_again (sequence, MAX_TIME_REORDER, time, arrival);
    verdict = PLUG_SEQUENCE_RESTART;
  } else if (step <= 0 && is_recent_print (sequence, print)) {
    return PLUG_SEQUENCE_DUPLICATE;
  } else if (step < 0) {
    *rank = sequence->newest + step;
  } else {
    /* A sender whose clock stands still is taken in the order of arrival. */
    *rank = sequence->newest += CLAMP (step, 1, MAX_TIME_STEP);
    sequence->newest_number = time;
    sequence->newest_arrival = arrival;
  }
  sequence->prints[sequence->n_times++ % N_TIMES] = print;
  return verdict;
}

gint64
plug_sequence_add_next (PlugSequence *sequence)
{
  return ++sequence->newest;
}

gboolean
plug_sequence_has_hole (const PlugSequence *sequence, gint64 after, gint64 before)
{
  gint64 lowest = MAX (sequence->first, sequence->newest - PLUG_SEQUENCE_HISTORY + 1);

  for (gint64 rank = MAX (after + 1, lowest); rank < before; rank++) {
    if (sequence->prints[slot_of (rank)] == 0)
      return TRUE;
  }
  return FALSE;
}
