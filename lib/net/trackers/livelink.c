#include "net/trackers/livelink.h"

#include "base/error.h"
#include "base/units.h"
#include "model/names.h"
#include "net/trackers/big-endian.h"

#include <math.h>

#define VERSION 6
#define DEFAULT_BASE 60
#define MAX_BASE 1000
/* Leaves room for both names and all values in one datagram. */
#define MAX_NAME_SIZE 255
#define DAY (24 * 60 * 60)

typedef struct {
  PlugCursor subject;
  gsize identity_size; /* of the device's id and the subject, with their lengths */
  gint32 tick;
  float fraction;
  guint32 rate_n, rate_d; /* of ticks, which frames need not keep to */
  guint n_values;         /* 0 with no face in view */
  PlugCursor values;
} Packet;

static PlugCursor
take_name (PlugCursor *cursor)
{
  guint32 size = plug_cursor_be32 (cursor);
  const guint8 *name = plug_cursor_take (cursor, size);

  cursor->failed |= size > MAX_NAME_SIZE;
  return plug_cursor (name, cursor->failed ? 0 : size);
}

static gboolean
parse (const guint8 *data, gsize size, Packet *packet)
{
  PlugCursor cursor = plug_cursor (data, size);

  if (plug_cursor_u8 (&cursor) != VERSION)
    return FALSE;
  take_name (&cursor);
  packet->subject = take_name (&cursor);
  packet->identity_size = (gsize) (cursor.at - data) - 1;
  packet->tick = (gint32) plug_cursor_be32 (&cursor);
  packet->fraction = plug_cursor_be_float (&cursor);
  packet->rate_n = plug_cursor_be32 (&cursor);
  packet->rate_d = plug_cursor_be32 (&cursor);

  const guint8 *count = plug_cursor_left (&cursor) > 0 ? plug_cursor_take (&cursor, 1) : NULL;

  packet->n_values = count != NULL ? *count : 0;
  packet->values = cursor;

  return !cursor.failed && packet->n_values <= PLUG_FACE_N_VALUES &&
      plug_cursor_left (&cursor) == packet->n_values * sizeof (float) && packet->rate_d > 0 &&
      packet->rate_n >= packet->rate_d && packet->rate_n <= G_MAXINT &&
      packet->rate_n / packet->rate_d < MAX_BASE;
}

static gboolean
recognise (
    const PlugProtocolOptions *options, const guint8 *data, gsize size, PlugIdentity *identity)
{
  Packet packet;

  if (!parse (data, size, &packet))
    return FALSE;
  identity->device = data + 1;
  identity->device_size = packet.identity_size;
  return TRUE;
}

/* Where value @index of a datagram is among plug_face_names. */
static guint
to_name_index (const PlugProtocolOptions *options, guint index)
{
  return options->swap_left_right ? plug_face_swap_left_right (index) : index;
}

static guint
get_base (const PlugHeader *header)
{
  const char *text = plug_header_get_metadata (header, "timecode-base");
  guint64 base = DEFAULT_BASE;

  if (text != NULL)
    g_ascii_string_to_unsigned (text, 10, 1, MAX_BASE, &base, NULL);
  return (guint) base;
}

void
plug_livelink_set_origin (PlugHeader *header, gint64 origin)
{
  gint64 per_second = get_base (header) * 1000, per_day = per_second * DAY;
  gint64 thousandths = llround ((double) origin / PLUG_SECOND * (double) per_second);
  gint64 of_day = (thousandths % per_day + per_day) % per_day;
  int seconds = (int) (of_day / per_second), rest = (int) (of_day % per_second);
  g_autofree char *timecode = g_strdup_printf ("%02d:%02d:%02d:%02d.%03d", seconds / 3600,
      seconds / 60 % 60, seconds % 60, rest / 1000, rest % 1000);

  plug_header_set_metadata (header, "timecode", timecode);
}

/* The ticks at running time 0. */
static double
get_origin (const PlugHeader *header)
{
  const char *timecode = plug_header_get_metadata (header, "timecode");
  g_auto (GStrv) fields = g_strsplit (timecode != NULL ? timecode : "", ":", 4);
  double ticks = 0;

  if (g_strv_length (fields) < 4)
    return 0;
  for (guint i = 0; i < 4; i++)
    ticks = ticks * (i < 3 ? 60 : get_base (header)) + g_ascii_strtod (fields[i], NULL);
  return ticks >= 0 && ticks < G_MAXINT ? ticks : 0;
}

typedef struct {
  const PlugProtocolOptions *options;
  PlugReadingFunc emit;
  gpointer user_data;
  PlugHeader *header;
} Reader;

static gpointer
reader_new (const PlugProtocolOptions *options, PlugReadingFunc emit, gpointer user_data)
{
  Reader *reader = g_new (Reader, 1);

  *reader = (Reader){ options, emit, user_data, NULL };
  return reader;
}

static void
reader_free (gpointer data)
{
  Reader *reader = data;

  g_clear_pointer (&reader->header, plug_header_unref);
  g_free (reader);
}

static PlugHeader *
make_header (const Packet *packet)
{
  g_autofree char *subject =
      g_strndup ((const char *) packet->subject.at, plug_cursor_left (&packet->subject));
  g_autofree char *base = g_strdup_printf ("%u", (packet->rate_n - 1) / packet->rate_d + 1);
  PlugHeader *header = plug_header_new (subject);

  plug_header_set_rate (header, packet->rate_n, packet->rate_d);
  plug_header_set_metadata (header, "csv", "livelink");
  plug_header_set_metadata (header, "timecode-base", base);
  for (guint i = 0; i < PLUG_FACE_N_VALUES; i++)
    plug_header_add_value (header, plug_face_names[i], PLUG_KIND_SCALAR, PLUG_NONE, 0);
  /* Parsing has checked all that could be wrong with it. */
  plug_header_seal (header, NULL);
  return header;
}

static gboolean
read_datagram (gpointer data, const guint8 *datagram, gsize size, guint64 arrival)
{
  Reader *reader = data;
  float values[PLUG_FACE_N_VALUES] = { 0 };
  Packet packet;

  if (!parse (datagram, size, &packet))
    return FALSE;
  if (reader->header == NULL ||
      (guint64) reader->header->rate_n * packet.rate_d !=
          (guint64) reader->header->rate_d * packet.rate_n) {
    g_clear_pointer (&reader->header, plug_header_unref);
    reader->header = make_header (&packet);
  }
  for (guint i = 0; i < packet.n_values; i++)
    values[to_name_index (reader->options, i)] = plug_cursor_be_float (&packet.values);

  double fraction = packet.fraction >= 0 && packet.fraction <= 1 ? packet.fraction : 0;
  PlugReading reading = {
    .header = reader->header,
    .values = packet.n_values > 0 ? values : NULL,
    .arrival = arrival,
    .has_time = TRUE,
    .time = llround ((packet.tick + fraction) * packet.rate_d / packet.rate_n * PLUG_SECOND),
  };

  reader->emit (&reading, reader->user_data);
  return TRUE;
}

typedef struct {
  const PlugProtocolOptions *options;
  PlugDatagramFunc send;
  gpointer user_data;
  GByteArray *datagram;
  guint identity_end;              /* what comes before is the same in every datagram */
  int offsets[PLUG_FACE_N_VALUES]; /* in a frame, by name; or PLUG_NONE */
  guint base;
  double origin;
} Writer;

static gpointer
writer_new (const PlugProtocolOptions *options, PlugDatagramFunc send, gpointer user_data)
{
  Writer *writer = g_new (Writer, 1);

  *writer = (Writer){
    .options = options, .send = send, .user_data = user_data, .datagram = g_byte_array_new ()
  };
  return writer;
}

static void
writer_free (gpointer data)
{
  Writer *writer = data;

  g_byte_array_unref (writer->datagram);
  g_free (writer);
}

static void
append_name (GByteArray *out, const char *name)
{
  const char *end;

  /* Finds the last whole character. */
  g_utf8_validate_len (name, MIN (strlen (name), MAX_NAME_SIZE), &end);
  plug_append_be32 (out, (guint32) (end - name));
  g_byte_array_append (out, (const guint8 *) name, (guint) (end - name));
}

/* Some receivers assume an id of 36 characters, as the app's UUID has. */
static void
write_identity (Writer *writer, const PlugHeader *header, guint player_id)
{
  g_autofree char *device = g_strdup_printf ("504C5547-0000-4000-8000-%012X", player_id);

  g_byte_array_set_size (writer->datagram, 0);
  plug_append_u8 (writer->datagram, VERSION);
  append_name (writer->datagram, device);
  append_name (writer->datagram, *header->name != '\0' ? header->name : "Plug");
  writer->identity_end = writer->datagram->len;
}

static gboolean
set_header (gpointer data, PlugHeader *header, guint player_id, char **warning, GError **error)
{
  Writer *writer = data;
  guint n_found = 0;

  for (guint i = 0; i < PLUG_FACE_N_VALUES; i++)
    writer->offsets[i] = PLUG_NONE;
  for (guint i = 0; i < header->n_properties; i++) {
    int index = plug_face_find (header->properties[i].name);

    if (index >= 0 && writer->offsets[index] == PLUG_NONE) {
      writer->offsets[index] = (int) header->properties[i].offset;
      n_found++;
    }
  }
  if (n_found == 0)
    return plug_fail (error, PLUG_ERROR_UNSUPPORTED,
        "Live Link Face carries ARKit's shapes, such as JawOpen, and the stream \"%s\" has none",
        header->name);
  if (n_found < header->n_properties)
    *warning = g_strdup_printf (
        "Live Link Face carries only ARKit's shapes: %u of the stream's %u properties are sent",
        n_found, header->n_properties);

  writer->base = get_base (header);
  writer->origin = get_origin (header);
  write_identity (writer, header, player_id);
  return TRUE;
}

static void
write_frame (gpointer data, guint64 time, const float *values)
{
  Writer *writer = data;
  GByteArray *out = writer->datagram;
  /* Rounded to the clock's nanoseconds, a frame on a tick may fall just short of it. */
  double ticks = writer->origin + (double) (time + 1) / PLUG_SECOND * writer->base;

  g_byte_array_set_size (out, writer->identity_end);
  plug_append_be32 (out, (guint32) fmod (ticks, G_MAXINT + 1.0));
  plug_append_be_float (out, fminf ((float) fmod (ticks, 1), nextafterf (1, 0)));
  plug_append_be32 (out, writer->base);
  plug_append_be32 (out, 1);
  if (values != NULL)
    plug_append_u8 (out, PLUG_FACE_N_VALUES);
  for (guint i = 0; values != NULL && i < PLUG_FACE_N_VALUES; i++) {
    int offset = writer->offsets[to_name_index (writer->options, i)];

    plug_append_be_float (out, offset != PLUG_NONE ? values[offset] : 0);
  }
  writer->send (out->data, out->len, writer->user_data);
}

const PlugProtocol plug_livelink_protocol = {
  .name = "livelink",
  .order = PLUG_ORDER_TIME,
  .recognise = recognise,
  .reader_new = reader_new,
  .reader_free = reader_free,
  .read = read_datagram,
  .set_origin = plug_livelink_set_origin,
  .writer_new = writer_new,
  .writer_free = writer_free,
  .set_header = set_header,
  .write = write_frame,
};
