/* The envelope of Plug's own datagram. docs/format-datagram.md defines it. */
#pragma once

#include "base/wire.h"

#define PLUG_DATAGRAM_TIME_BITS 24
#define PLUG_DATAGRAM_SEQUENCE_BITS 16
#define PLUG_DATAGRAM_N_RUNS 32
#define PLUG_DATAGRAM_N_GENERATIONS 8

#define PLUG_MAX_MESSAGE_SIZE (16 << 20)

typedef enum {
  PLUG_MESSAGE_SETUP,
  PLUG_MESSAGE_FRAME,
  PLUG_MESSAGE_SPAN,
  PLUG_MESSAGE_GAP,
} PlugMessageType;

typedef struct {
  PlugMessageType type;
  gboolean is_voice;
  guint player_id;
  guint run;        /* drawn at random when the sender starts */
  guint generation; /* of the setup: one more at each change */
  guint16 sequence;
  guint32 ticks;

  /* A message is sent in pieces with consecutive sequence numbers. Most have one. */
  guint piece;
  guint n_pieces;
  const guint8 *body;
  gsize body_size;
} PlugDatagram;

/* An HMAC keyed with @secret, or NULL if that is NULL or empty. A NULL @key below means unsigned.
 */
GHmac *plug_datagram_key_new (const char *secret);

/* The largest body that fits in one datagram. */
gsize plug_datagram_get_room (const GHmac *key, gboolean in_pieces);

/* Replaces the content of @out. */
void plug_datagram_write (const PlugDatagram *datagram, const GHmac *key, GByteArray *out);

/* Whether @data is marked as signed. Without the key, that mark cannot be checked. */
gboolean plug_datagram_looks_signed (const guint8 *data, gsize size);

/* FALSE unless all of @data is an undamaged datagram, signed with @key if there is one. */
gboolean plug_datagram_parse (
    const guint8 *data, gsize size, const GHmac *key, PlugDatagram *datagram);

guint32 plug_datagram_ticks_from_time (guint64 time);

/* Of all the times that @ticks can stand for, the nearest to @expected. */
gint64 plug_datagram_time_from_ticks (guint32 ticks, gint64 expected);

/* The difference of two times that were unwrapped apart, and so may differ by whole wraps. */
gint64 plug_datagram_time_between (gint64 from, gint64 to);
