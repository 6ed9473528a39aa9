#include "net/sequence.h"

#include "base/units.h"

#include <string.h>

/* A number further ahead than this, or further below the first, is from a sender that restarted. */
#define MAX_DROPOUT 3000
#define MAX_HEAD_START 16

/* No network delays a copy for longer, so after this much silence a repeat is a restart. */
#define MAX_DUPLICATE_AGE PLUG_SECOND

guint32
plug_sequence_fingerprint (const guint8 *data, gsize size)
{
  guint32 fingerprint = 2166136261u;

  for (gsize i = 0; i < size; i++)
    fingerprint = (fingerprint ^ data[i]) * 16777619u;
  return MAX (fingerprint, 1);
}

void
plug_sequence_restart (PlugSequence *sequence)
{
  sequence->started = FALSE;
}

static gint64
start_again (PlugSequence *sequence, gint64 number, guint64 arrival)
{
  memset (sequence->fingerprints, 0, sizeof sequence->fingerprints);
  sequence->started = TRUE;
  sequence->first = sequence->newest += PLUG_SEQUENCE_HISTORY + 1;
  sequence->newest_number = number;
  sequence->newest_arrival = arrival;
  return sequence->newest;
}

static gboolean
may_be_duplicate (const PlugSequence *sequence, guint64 arrival)
{
  return arrival <= sequence->newest_arrival + MAX_DUPLICATE_AGE;
}

static guint
slot_of (gint64 extended_sequence)
{
  return (guint) ((guint64) extended_sequence % PLUG_SEQUENCE_HISTORY);
}

static void
move_ahead (PlugSequence *sequence, gint64 step, guint64 arrival)
{
  for (gint64 i = 1; i < MIN (step, PLUG_SEQUENCE_HISTORY + 1); i++)
    sequence->fingerprints[slot_of (sequence->newest + i)] = 0;
  sequence->n_lost += (guint64) step - 1;
  sequence->newest += step;
  sequence->newest_number += step;
  sequence->newest_arrival = arrival;
}

static void
fill_hole (PlugSequence *sequence, gint64 extended_sequence)
{
  if (extended_sequence > sequence->first) {
    sequence->n_lost--;
  } else {
    sequence->n_lost += (guint64) (sequence->first - extended_sequence) - 1;
    sequence->first = extended_sequence;
  }
}

PlugSequenceVerdict
plug_sequence_add_number (PlugSequence *sequence, guint32 number, guint n_bits, guint32 fingerprint,
    guint64 arrival, gint64 *extended_sequence)
{
  guint32 ahead = (number - (guint32) sequence->newest_number) << (32 - n_bits);
  gint64 step = (gint32) ahead / (G_GINT64_CONSTANT (1) << (32 - n_bits));
  gboolean in_reach = sequence->started && step <= MAX_DROPOUT && step > -PLUG_SEQUENCE_HISTORY &&
      sequence->newest + step >= sequence->first - MAX_HEAD_START;
  guint32 earlier_fingerprint = sequence->fingerprints[slot_of (sequence->newest + step)];
  PlugSequenceVerdict verdict = PLUG_SEQUENCE_NEW;

  *extended_sequence = sequence->newest + step;
  if (in_reach && step > 0) {
    move_ahead (sequence, step, arrival);
  } else if (in_reach && earlier_fingerprint == 0) {
    fill_hole (sequence, *extended_sequence);
  } else if (in_reach && earlier_fingerprint == fingerprint &&
      may_be_duplicate (sequence, arrival)) {
    return PLUG_SEQUENCE_DUPLICATE;
  } else {
    *extended_sequence = start_again (sequence, number, arrival);
    verdict = PLUG_SEQUENCE_RESTART;
  }
  sequence->fingerprints[slot_of (*extended_sequence)] = fingerprint;
  return verdict;
}

gboolean
plug_sequence_has_hole (const PlugSequence *sequence, gint64 after, gint64 before)
{
  gint64 lowest = MAX (sequence->first, sequence->newest - PLUG_SEQUENCE_HISTORY + 1);

  for (gint64 extended_sequence = MAX (after + 1, lowest); extended_sequence < before;
       extended_sequence++) {
    if (sequence->fingerprints[slot_of (extended_sequence)] == 0)
      return TRUE;
  }
  return FALSE;
}
