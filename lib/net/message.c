#include "net/message.h"

#include "base/error.h"
#include "base/limits.h"
#include "codec/delta/delta.h"
#include "model/source-angles.h"
#include "net/header-deflate.h"
#include "net/opus.h"
#include "stream/decoder.h"

#define MAX_SPAN_DURATION (G_GUINT64_CONSTANT (3600) * 1000000000)

/* From RFC 6716. */
#define OPUS_MAX_SAMPLES 5760

/* By the number that is sent, which docs/format-datagram.md defines. */
static const PlugEncoding sent_encodings[] = { PLUG_ENCODING_RAW, PLUG_ENCODING_DELTA,
  PLUG_ENCODING_CURVES, PLUG_ENCODING_OPUS };

static GBytes *
join (GByteArray *start, GBytes *rest)
{
  if (g_bytes_get_size (rest) > 0)
    g_byte_array_append (start, g_bytes_get_data (rest, NULL), (guint) g_bytes_get_size (rest));
  return g_byte_array_free_to_bytes (start);
}

/* Leaves out the source file's Euler angles, whose times would not match the receiver's. */
static PlugHeader *
dup_live_header (PlugHeader *header)
{
  if (plug_header_get_metadata (header, PLUG_SOURCE_ANGLES) == NULL)
    return plug_header_ref (header);
  return plug_header_dup_without_angles (header);
}

GBytes *
plug_message_pack_setup (const PlugSetup *setup, GError **error)
{
  guint8 number = 0;

  while (sent_encodings[number] != setup->encoding) {
    if (++number == G_N_ELEMENTS (sent_encodings))
      return plug_fail_null (
          error, PLUG_ERROR_UNSUPPORTED, "%s cannot be sent", plug_encoding_name (setup->encoding));
  }

  g_autoptr (PlugHeader) header = setup->header != NULL ? dup_live_header (setup->header) : NULL;
  gsize size;
  const guint8 *data = g_bytes_get_data (
      header != NULL ? plug_header_get_bytes (header) : setup->codec_headers->pdata[0], &size);

  if (size > PLUG_MAX_NETWORK_HEADER_SIZE)
    return plug_fail_null (error, PLUG_ERROR_LIMIT,
        "the header has %" G_GSIZE_FORMAT " bytes, more than the limit of 1 MiB on the network",
        size);

  g_autoptr (GBytes) deflated = plug_header_deflate (data, size);
  GByteArray *body = g_byte_array_new ();

  plug_append_u8 (body, number);
  return join (body, deflated);
}

PlugSetup *
plug_message_unpack_setup (GBytes *body, guint player_id, gboolean is_voice)
{
  gsize size;
  const guint8 *data = g_bytes_get_data (body, &size);

  if (size == 0 || data[0] >= G_N_ELEMENTS (sent_encodings) ||
      is_voice != (sent_encodings[data[0]] == PLUG_ENCODING_OPUS))
    return NULL;

  PlugEncoding encoding = sent_encodings[data[0]];
  g_autoptr (GBytes) bytes = plug_header_inflate (data + 1, size - 1, PLUG_MAX_NETWORK_HEADER_SIZE);

  if (bytes == NULL)
    return NULL;
  data = g_bytes_get_data (bytes, &size);
  if (is_voice)
    return plug_opus_setup_new (bytes);

  g_autoptr (PlugHeader) header = plug_header_from_bytes (data, size, NULL);

  if (header == NULL || !plug_header_check_groups (header, NULL))
    return NULL;

  g_autoptr (PlugSetup) setup = plug_setup_new (encoding, header);
  g_autoptr (PlugDecoder) decoder = plug_decoder_new ();

  if (!plug_decoder_set_setup (decoder, setup, NULL))
    return NULL;
  return plug_setup_rename (setup, setup->name, player_id, NULL);
}

GBytes *
plug_message_pack_packet (const PlugPacket *packet, PlugEncoding encoding, PlugMessageType *type)
{
  if (packet->data == NULL) {
    *type = PLUG_MESSAGE_GAP;
    return g_bytes_new (NULL, 0);
  }
  if (!plug_net_is_span (encoding)) {
    *type = PLUG_MESSAGE_FRAME;
    return g_bytes_ref (packet->data);
  }

  GByteArray *body = g_byte_array_new ();

  *type = PLUG_MESSAGE_SPAN;
  plug_append_varint (
      body, packet->duration != PLUG_NO_TIME ? MIN (packet->duration, MAX_SPAN_DURATION) : 0);
  plug_append_varint (body, packet->clip_start);
  plug_append_varint (body, packet->clip_end);
  return join (body, packet->data);
}

static gboolean
unpack_frame (GBytes *body, PlugPacket *packet)
{
  const PlugHeader *header = packet->setup->header;
  guint64 duration = plug_header_frame_duration (header);

  packet->data = g_bytes_ref (body);
  packet->is_delta = packet->setup->encoding == PLUG_ENCODING_DELTA &&
      !plug_delta_is_keyframe (g_bytes_get_data (body, NULL), g_bytes_get_size (body));
  packet->duration = duration > 0 ? duration : PLUG_NO_TIME;
  return packet->setup->encoding == PLUG_ENCODING_DELTA ||
      g_bytes_get_size (body) == header->n_values * sizeof (float);
}

/* A damaged chunk is rejected here, so that it is counted and never reaches a recording. */
static gboolean
is_decodable (const PlugPacket *packet)
{
  g_autoptr (PlugDecoder) decoder = plug_decoder_new ();

  return plug_decoder_push (decoder, packet, NULL);
}

static gboolean
unpack_span (GBytes *body, PlugPacket *packet)
{
  PlugCursor cursor = plug_cursor_from_bytes (body);
  guint64 duration = plug_cursor_varint (&cursor);
  guint64 clip_start = plug_cursor_varint (&cursor);
  guint64 clip_end = plug_cursor_varint (&cursor);
  gsize size = plug_cursor_left (&cursor);

  if (cursor.failed || size == 0 || duration > MAX_SPAN_DURATION ||
      MAX (clip_start, clip_end) > OPUS_MAX_SAMPLES)
    return FALSE;

  packet->duration = duration > 0 ? duration : PLUG_NO_TIME;
  packet->data = g_bytes_new_from_bytes (body, g_bytes_get_size (body) - size, size);
  if (packet->setup->encoding != PLUG_ENCODING_OPUS)
    return is_decodable (packet);
  packet->clip_start = (guint32) clip_start;
  packet->clip_end = (guint32) clip_end;
  return plug_opus_check_packet (packet->setup, packet->data);
}

PlugNetItem *
plug_message_unpack_item (PlugMessageType type, GBytes *body, PlugSetup *setup)
{
  g_autoptr (PlugNetItem) item = g_new0 (PlugNetItem, 1);
  gboolean is_valid = TRUE;

  item->packet.setup = plug_setup_ref (setup);
  if (type == PLUG_MESSAGE_GAP)
    item->kind = PLUG_NET_GAP;
  else if (plug_net_is_span (setup->encoding))
    is_valid = type == PLUG_MESSAGE_SPAN && unpack_span (body, &item->packet);
  else
    is_valid = type == PLUG_MESSAGE_FRAME && unpack_frame (body, &item->packet);
  return is_valid ? g_steal_pointer (&item) : NULL;
}
