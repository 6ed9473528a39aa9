#include "net/datagram.h"

#include "net/protocol.h"

#include <math.h>

#define VERSION 1
#define VERSION_SHIFT 5
#define FLAG_SIGNED 0x10
#define FLAG_VOICE 0x08
#define FLAG_PIECE 0x04
#define TYPE_MASK 0x03

#define ENVELOPE_SIZE 8
#define PIECE_FIELDS_SIZE 4
#define CRC_SIZE 2
#define SIGNATURE_SIZE 16

/* There are 48,000 ticks a second, so six are a whole number of nanoseconds. */
#define TICKS_PER_UNIT 6
#define TIME_PER_UNIT 125000
#define TICKS_MASK ((1u << PLUG_DATAGRAM_TIME_BITS) - 1)

GHmac *
plug_datagram_key_new (const char *secret)
{
  if (secret == NULL || *secret == '\0')
    return NULL;
  return g_hmac_new (G_CHECKSUM_SHA256, (const guchar *) secret, strlen (secret));
}

static gsize
trailer_size (const GHmac *key)
{
  return key != NULL ? SIGNATURE_SIZE : CRC_SIZE;
}

gsize
plug_datagram_get_room (const GHmac *key, gboolean in_pieces)
{
  return PLUG_DATAGRAM_SIZE - ENVELOPE_SIZE - (in_pieces ? PIECE_FIELDS_SIZE : 0) -
      trailer_size (key);
}

/* The polynomial 0x1021, from 0xffff, a byte at a time. */
static guint16
compute_crc (const guint8 *data, gsize size)
{
  guint16 crc = 0xffff;

  for (gsize i = 0; i < size; i++) {
    guint top = (crc >> 8) ^ data[i];

    top ^= top >> 4;
    crc = (guint16) ((guint) crc << 8 ^ top << 12 ^ top << 5 ^ top);
  }
  return crc;
}

typedef struct {
  guint8 bytes[32];
} Trailer;

static Trailer
compute_trailer (const guint8 *data, gsize size, const GHmac *key)
{
  if (key == NULL) {
    guint16 crc = compute_crc (data, size);

    return (Trailer){ { (guint8) (crc >> 8), (guint8) crc } };
  }

  g_autoptr (GHmac) hmac = g_hmac_copy (key);
  Trailer trailer;
  gsize digest_size = sizeof trailer.bytes;

  g_hmac_update (hmac, data, (gssize) size);
  g_hmac_get_digest (hmac, trailer.bytes, &digest_size);
  return trailer;
}

void
plug_datagram_write (const PlugDatagram *datagram, const GHmac *key, GByteArray *out)
{
  guint flags = (key != NULL ? FLAG_SIGNED : 0) | (datagram->is_voice ? FLAG_VOICE : 0) |
      (datagram->n_pieces > 1 ? FLAG_PIECE : 0);

  g_byte_array_set_size (out, 0);
  plug_append_be (out, VERSION << VERSION_SHIFT | flags | datagram->type, 1);
  plug_append_be (out, datagram->player_id, 1);
  plug_append_be (out, datagram->run * PLUG_DATAGRAM_N_GENERATIONS + datagram->generation, 1);
  plug_append_be (out, datagram->sequence, 2);
  plug_append_be (out, datagram->ticks, 3);
  if (datagram->n_pieces > 1) {
    plug_append_be (out, datagram->piece, 2);
    plug_append_be (out, datagram->n_pieces, 2);
  }
  if (datagram->body_size > 0)
    g_byte_array_append (out, datagram->body, (guint) datagram->body_size);

  Trailer trailer = compute_trailer (out->data, out->len, key);

  g_byte_array_append (out, trailer.bytes, (guint) trailer_size (key));
}

/* Takes the same time wherever a forged signature goes wrong. */
static gboolean
has_right_trailer (const guint8 *data, gsize size, const GHmac *key)
{
  Trailer trailer = compute_trailer (data, size, key);
  guint8 differences = 0;

  for (gsize i = 0; i < trailer_size (key); i++)
    differences |= trailer.bytes[i] ^ data[size + i];
  return differences == 0;
}

gboolean
plug_datagram_looks_signed (const guint8 *data, gsize size)
{
  return size >= ENVELOPE_SIZE + SIGNATURE_SIZE && size <= PLUG_DATAGRAM_SIZE &&
      data[0] >> VERSION_SHIFT == VERSION && (data[0] & FLAG_SIGNED) != 0;
}

gboolean
plug_datagram_parse (const guint8 *data, gsize size, const GHmac *key, PlugDatagram *datagram)
{
  if (size < ENVELOPE_SIZE + trailer_size (key) || size > PLUG_DATAGRAM_SIZE)
    return FALSE;
  size -= trailer_size (key);

  PlugCursor cursor = plug_cursor (data, size);
  guint first = plug_cursor_be (&cursor, 1);

  if (first >> VERSION_SHIFT != VERSION || ((first & FLAG_SIGNED) != 0) != (key != NULL) ||
      !has_right_trailer (data, size, key))
    return FALSE;

  datagram->type = (PlugMessageType) (first & TYPE_MASK);
  datagram->is_voice = (first & FLAG_VOICE) != 0;
  datagram->player_id = plug_cursor_be (&cursor, 1);

  guint stream = plug_cursor_be (&cursor, 1);

  datagram->run = stream / PLUG_DATAGRAM_N_GENERATIONS;
  datagram->generation = stream % PLUG_DATAGRAM_N_GENERATIONS;
  datagram->sequence = (guint16) plug_cursor_be (&cursor, 2);
  datagram->ticks = plug_cursor_be (&cursor, 3);
  datagram->piece = first & FLAG_PIECE ? plug_cursor_be (&cursor, 2) : 0;
  datagram->n_pieces = first & FLAG_PIECE ? plug_cursor_be (&cursor, 2) : 1;
  datagram->body = cursor.at;
  datagram->body_size = plug_cursor_left (&cursor);
  return !cursor.failed && datagram->player_id != 0 && datagram->piece < datagram->n_pieces;
}

guint32
plug_datagram_ticks_from_time (guint64 time)
{
  guint64 rest = (time % TIME_PER_UNIT * TICKS_PER_UNIT + TIME_PER_UNIT / 2) / TIME_PER_UNIT;

  return (guint32) (time / TIME_PER_UNIT * TICKS_PER_UNIT + rest) & TICKS_MASK;
}

gint64
plug_datagram_time_from_ticks (guint32 ticks, gint64 expected)
{
  const gint64 half_period = TICKS_MASK / 2 + 1;
  gint64 earliest = expected / TIME_PER_UNIT * TICKS_PER_UNIT - half_period;
  gint64 unwrapped = earliest + ((ticks - (guint32) earliest) & TICKS_MASK);

  return unwrapped / TICKS_PER_UNIT * TIME_PER_UNIT +
      unwrapped % TICKS_PER_UNIT * TIME_PER_UNIT / TICKS_PER_UNIT;
}

gint64
plug_datagram_time_between (gint64 from, gint64 to)
{
  const double period = (TICKS_MASK + 1.0) / TICKS_PER_UNIT * TIME_PER_UNIT;

  return llround (remainder ((double) (to - from), period));
}
