/* Gives each of a sender's packets an extended sequence number, which keeps rising when the
 * sender's own numbers wrap or restart, and detects lost and duplicate packets. */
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
  gint64 first; /* the lowest extended number since the sender started */
  gint64 newest;
  gint64 newest_number;
  guint64 newest_arrival;
  guint32 fingerprints[PLUG_SEQUENCE_HISTORY]; /* 0 for a packet that has not come */
} PlugSequence;

/* A digest of a packet that is never 0. A repeated number with another fingerprint is a restart. */
guint32 plug_sequence_fingerprint (const guint8 *data, gsize size);

/* For packets that count up in a number of @n_bits. */
PlugSequenceVerdict plug_sequence_add_number (PlugSequence *sequence, guint32 number, guint n_bits,
    guint32 fingerprint, guint64 arrival, gint64 *extended_sequence);

/* Makes the next packet a restart. */
void plug_sequence_restart (PlugSequence *sequence);

/* Whether a numbered packet between two extended numbers may still come. */
gboolean plug_sequence_has_hole (const PlugSequence *sequence, gint64 after, gint64 before);
