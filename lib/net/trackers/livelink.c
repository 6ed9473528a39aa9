#include "net/trackers/livelink.h"

#include "base/error.h"
#include "base/units.h"
#include "base/wire.h"
#include "model/timecode.h"
#include "net/sequence.h"
#include "rig/face.h"

#include <math.h>

#define VERSION 6
/* Leaves room for both names and all values in one datagram. */
#define MAX_NAME_SIZE 255

/* The device ids that Plug sends start with "PLUG" in hexadecimal. */
#define OWN_DEVICE "504C5547-"

typedef struct {
  PlugCursor device;
  PlugCursor subject;
  gsize identity_size; /* of the device's id and the subject, with their lengths */
  gint32 tick;
  float fraction;
  PlugTimecodeRate rate; /* of ticks, which frames need not keep to; 0/1 if it makes no sense */
  guint n_values;        /* 0 with no face in view */
  PlugCursor values;
} Packet;

static PlugCursor
parse_name (PlugCursor *cursor)
{
  guint32 size = plug_cursor_be (cursor, 4);
  const guint8 *name = plug_cursor_read (cursor, size);

  cursor->failed |= size > MAX_NAME_SIZE;
  return plug_cursor (name, cursor->failed ? 0 : size);
}

static gboolean
parse (const guint8 *data, gsize size, Packet *packet)
{
  PlugCursor cursor = plug_cursor (data, size);

  if (plug_cursor_u8 (&cursor) != VERSION)
    return FALSE;
  packet->device = parse_name (&cursor);
  packet->subject = parse_name (&cursor);
  packet->identity_size = (gsize) (cursor.at - data) - 1;
  packet->tick = (gint32) plug_cursor_be (&cursor, 4);
  packet->fraction = plug_float_from_bits (plug_cursor_be (&cursor, 4));

  guint32 rate_n = plug_cursor_be (&cursor, 4);
  guint32 rate_d = plug_cursor_be (&cursor, 4);

  /* PyLiveLinkFace declares 30 frames a second as 30/0. */
  if (!plug_timecode_rate_init (&packet->rate, rate_n, MAX (rate_d, 1)))
    packet->rate = PLUG_TIMECODE_WHOLE_RATE (0);

  const guint8 *count = plug_cursor_left (&cursor) > 0 ? plug_cursor_read (&cursor, 1) : NULL;

  packet->n_values = count != NULL ? *count : 0;
  packet->values = cursor;

  return !cursor.failed && plug_cursor_left (&cursor) == packet->n_values * sizeof (float);
}

static gboolean
recognise (
    const PlugProtocolOptions *options, const guint8 *data, gsize size, PlugIdentity *identity)
{
  Packet packet;

  if (!parse (data, size, &packet))
    return FALSE;

  /* Plug makes a new id for each run, so only the subject's name outlasts a restart. */
  identity->device_is_shared = plug_cursor_left (&packet.device) > strlen (OWN_DEVICE) &&
      memcmp (packet.device.at, OWN_DEVICE, strlen (OWN_DEVICE)) == 0;

  gsize skipped = identity->device_is_shared ? 4 + plug_cursor_left (&packet.device) : 0;

  identity->device = data + 1 + skipped;
  identity->device_size = packet.identity_size - skipped;
  return TRUE;
}

/* Where value @index of a datagram is among plug_face_names. */
static guint
to_name_index (const PlugProtocolOptions *options, guint index)
{
  return options->swap_left_right ? plug_face_swap_left_right (index) : index;
}

void
plug_livelink_set_origin (PlugHeader *header, gint64 origin)
{
  PlugClock clock = plug_clock_from_header (header);
  gint64 day = plug_timecode_day (clock.rate);

  clock.timecode_origin = (origin % day + day) % day;
  plug_clock_store_timecode (&clock, header);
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
  PlugHeader *header = plug_header_new (subject);

  plug_header_set_rate (header, packet->rate.n, packet->rate.d);
  plug_header_set_metadata (header, "csv", "livelink");
  if (packet->rate.n > 0)
    plug_timecode_rate_store (packet->rate, header);
  for (guint i = 0; i < PLUG_FACE_N_VALUES; i++)
    plug_header_add_value (header, plug_face_names[i], PLUG_KIND_SCALAR, PLUG_NONE, 0);
  /* Sealing cannot fail, since parsing has checked the name and the rate. */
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
  if (reader->header == NULL || reader->header->rate_n != packet.rate.n ||
      reader->header->rate_d != packet.rate.d) {
    g_clear_pointer (&reader->header, plug_header_unref);
    reader->header = make_header (&packet);
  }
  for (guint i = 0; i < MIN (packet.n_values, PLUG_FACE_N_VALUES); i++)
    values[to_name_index (reader->options, i)] =
        plug_float_from_bits (plug_cursor_be (&packet.values, 4));
  if (packet.n_values > PLUG_FACE_N_VALUES)
    plug_tally_add (reader->options->unstored, "Live Link values", "after the 61st");

  double fraction = packet.fraction >= 0 && packet.fraction <= 1 ? packet.fraction : 0;
  PlugReading reading = {
    .header = reader->header,
    .values = packet.n_values > 0 ? values : NULL,
    .arrival = arrival,
    .has_time = packet.rate.n > 0,
  };

  if (reading.has_time)
    reading.time = llround ((packet.tick + fraction) * packet.rate.d / packet.rate.n * PLUG_SECOND);
  reader->emit (&reading, reader->user_data);
  return TRUE;
}

typedef struct {
  const PlugProtocolOptions *options;
  PlugDatagramFunc send;
  gpointer user_data;
  GByteArray *datagram;
  guint identity_end;              /* what comes before is the same in every datagram */
  int offsets[PLUG_FACE_N_VALUES]; /* in a frame, for each of the app's headings; or PLUG_NONE */
  float full_weights[PLUG_FACE_N_VALUES];
  PlugClock clock;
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
  plug_append_be (out, (guint32) (end - name), 4);
  g_byte_array_append (out, (const guint8 *) name, (guint) (end - name));
}

/* Unreal takes one subject from each device id, so no two senders may share one. Some receivers
 * assume an id of 36 characters, as the app's UUID has. */
static void
write_identity (Writer *writer, const PlugHeader *header, guint player_id)
{
  guint32 subject =
      plug_sequence_fingerprint ((const guint8 *) header->name, strlen (header->name));
  g_autofree char *device = g_strdup_printf (OWN_DEVICE "%04X-4000-8%03X-%04X%08X", subject >> 16,
      player_id & 0xfff, subject & 0xffff, writer->options->seed);

  g_byte_array_set_size (writer->datagram, 0);
  plug_append_u8 (writer->datagram, VERSION);
  append_name (writer->datagram, device);
  append_name (writer->datagram, *header->name != '\0' ? header->name : "Plug");
  writer->identity_end = writer->datagram->len;
}

static gboolean
set_header (gpointer data, PlugHeader *header, guint player_id, GError **error)
{
  Writer *writer = data;
  PlugFaceMap map = plug_face_map (header);

  for (guint i = 0; i < PLUG_FACE_N_VALUES; i++) {
    int property = plug_face_map_app_value (&map, i);

    writer->offsets[i] =
        property != PLUG_NONE ? (int) header->properties[property].offset : PLUG_NONE;
    writer->full_weights[i] = property != PLUG_NONE ? plug_face_full_weight (header, property) : 1;
  }
  if (map.n_found == 0)
    return plug_fail (error, PLUG_ERROR_UNSUPPORTED,
        "Live Link Face carries ARKit's shapes, such as JawOpen, and the stream \"%s\" has none",
        header->name);
  if (map.n_found < header->n_properties)
    plug_protocol_report (writer->options, writer->user_data, TRUE,
        "Live Link Face carries only ARKit's shapes: %u of the stream's %u properties are sent",
        map.n_found, header->n_properties);

  writer->clock = plug_clock_from_header (header);
  write_identity (writer, header, player_id);
  return TRUE;
}

static gboolean
write_frame (gpointer data, guint64 time, const float *values, GError **error)
{
  Writer *writer = data;
  GByteArray *out = writer->datagram;
  PlugTimecodeRate rate = writer->clock.rate;
  double ticks =
      ((double) writer->clock.timecode_origin + (double) time) / PLUG_SECOND * rate.n / rate.d;

  /* Times are rounded where they are stored, so a frame on a tick may fall just short of it. */
  if (ceil (ticks) - ticks < 1.0 / PLUG_TICK_PARTS)
    ticks = ceil (ticks);
  g_byte_array_set_size (out, writer->identity_end);
  plug_append_be (out, (guint32) fmod (ticks, G_MAXINT + 1.0), 4);
  plug_append_be (out, plug_float_to_bits ((float) fmod (ticks, 1)), 4);
  plug_append_be (out, rate.n, 4);
  plug_append_be (out, rate.d, 4);
  if (values != NULL)
    plug_append_u8 (out, PLUG_FACE_N_VALUES);
  for (guint i = 0; values != NULL && i < PLUG_FACE_N_VALUES; i++) {
    guint index = to_name_index (writer->options, i);
    int offset = writer->offsets[index];

    plug_append_be (out,
        plug_float_to_bits (offset != PLUG_NONE ? values[offset] / writer->full_weights[index] : 0),
        4);
  }
  writer->send (out->data, out->len, writer->user_data);
  return TRUE;
}

const PlugProtocol plug_livelink_protocol = {
  .name = "livelink",
  .description = "Live Link Face",
  .default_port = 11111,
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
