/* Gives each of a sender's packets a rank that only rises with the order of sending, through wraps
 * and restarts, and notices those that are missing or come twice. */
#pragma once

#include <glib.h>

#define PLUG_SEQUENCE_HISTORY 1024

typedef enum {
  PLUG_SEQUENCE_NEW,
  PLUG_SEQUENCE_DUPLICATE,
  PLUG_SEQUENCE_RESTART, /* new, and the first since the sender started again */
} PlugSequenceVerdict;

/* Start from zeros. */
typedef struct {
  guint64 n_lost; /* falls again when a missing packet turns up */

  /* Private. */
  gboolean started;
  gint64 first; /* the lowest rank since the sender started */
  gint64 newest;
  gint64 newest_number;
  guint64 newest_arrival;
  guint n_times;
  guint32 prints[PLUG_SEQUENCE_HISTORY]; /* 0 for a packet that has not come */
} PlugSequence;

/* A digest of a packet that is never 0. A repeated number with another print is a restart. */
guint32 plug_sequence_print (const guint8 *data, gsize size);

/* For packets that count up in a number of @n_bits. */
PlugSequenceVerdict plug_sequence_add_number (PlugSequence *sequence, guint32 number, guint n_bits,
    guint32 print, guint64 arrival, gint64 *rank);

/* For packets that have only the sender's time, in nanoseconds. It cannot show loss. */
PlugSequenceVerdict plug_sequence_add_time (
    PlugSequence *sequence, gint64 time, guint32 print, guint64 arrival, gint64 *rank);

/* The rank of a packet that has nothing to go by but its arrival. */
gint64 plug_sequence_add_next (PlugSequence *sequence);

/* Makes the next packet a restart. */
void plug_sequence_restart (PlugSequence *sequence);

/* Whether a numbered packet between two ranks may still come. */
gboolean plug_sequence_has_hole (const PlugSequence *sequence, gint64 after, gint64 before);
