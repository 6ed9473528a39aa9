#include "net/message.h"

#include "base/error.h"
#include "base/limits.h"
#include "codec/curves.h"
#include "codec/delta/delta.h"
#include "net/opus.h"
#include "net/squeeze.h"

#define MAX_SPAN_DURATION (G_GUINT64_CONSTANT (3600) * 1000000000)

/* From RFC 6716. */
#define OPUS_MAX_SAMPLES 5760

static GBytes *
join (GByteArray *start, GBytes *rest)
{
  gsize size;
  const guint8 *data = g_bytes_get_data (rest, &size);

  if (size > 0)
    g_byte_array_append (start, data, (guint) size);
  return g_byte_array_free_to_bytes (start);
}

GBytes *
plug_message_pack_setup (const PlugNetSetup *setup, GError **error)
{
  gsize size;
  const guint8 *data = g_bytes_get_data (
      setup->header != NULL ? plug_header_get_bytes (setup->header) : setup->opus_head, &size);

  if (size > PLUG_MAX_NETWORK_HEADER_SIZE) {
    plug_set_error (error, PLUG_ERROR_LIMIT,
        "the header has %" G_GSIZE_FORMAT " bytes, more than the limit of 1 MiB on the network",
        size);
    return NULL;
  }

  g_autoptr (GBytes) squeezed = plug_squeeze (data, size);
  GByteArray *body = g_byte_array_new ();

  plug_append_u8 (body, (guint8) setup->encoding);
  return join (body, squeezed);
}

static gboolean
can_decode (PlugNetEncoding encoding, PlugHeader *header)
{
  if (encoding != PLUG_NET_DELTA)
    return encoding == PLUG_NET_RAW || encoding == PLUG_NET_CURVES;

  g_autoptr (PlugDeltaDecoder) decoder = plug_delta_decoder_new (header, NULL);

  return decoder != NULL;
}

PlugNetSetup *
plug_message_unpack_setup (GBytes *body, guint player_id, gboolean is_voice)
{
  gsize size;
  const guint8 *data = g_bytes_get_data (body, &size);

  if (size == 0 || is_voice != (data[0] == PLUG_NET_OPUS))
    return NULL;

  PlugNetEncoding encoding = data[0];
  g_autoptr (GBytes) bytes = plug_unsqueeze (data + 1, size - 1, PLUG_MAX_NETWORK_HEADER_SIZE);

  if (bytes == NULL)
    return NULL;
  data = g_bytes_get_data (bytes, &size);
  if (is_voice)
    return plug_opus_check_head (bytes) ? plug_net_setup_new_opus (bytes) : NULL;

  g_autoptr (PlugHeader) header = plug_header_from_bytes (data, size, NULL);

  if (header == NULL || !plug_header_check_groups (header, NULL) || !can_decode (encoding, header))
    return NULL;
  return plug_net_setup_new_for_player (encoding, header, player_id);
}

GBytes *
plug_message_pack_item (const PlugNetItem *item, PlugNetEncoding encoding, PlugMessageType *type)
{
  if (item->kind == PLUG_NET_GAP) {
    *type = PLUG_MESSAGE_GAP;
    return g_bytes_new (NULL, 0);
  }
  if (!plug_net_is_span (encoding)) {
    *type = PLUG_MESSAGE_FRAME;
    return g_bytes_ref (item->data);
  }

  GByteArray *body = g_byte_array_new ();

  *type = PLUG_MESSAGE_SPAN;
  plug_append_varint (
      body, item->duration != PLUG_NO_DURATION ? MIN (item->duration, MAX_SPAN_DURATION) : 0);
  plug_append_varint (body, item->clip_start);
  plug_append_varint (body, item->clip_end);
  return join (body, item->data);
}

static gboolean
unpack_frame (GBytes *body, PlugNetItem *item)
{
  const PlugHeader *header = item->setup->header;
  guint64 duration = plug_header_frame_duration (header);

  item->data = g_bytes_ref (body);
  item->duration = duration > 0 ? duration : PLUG_NO_DURATION;
  return item->setup->encoding == PLUG_NET_DELTA ||
      g_bytes_get_size (body) == header->n_values * sizeof (float);
}

/* A chunk that does not decode would be an error downstream, and stop every player. */
static gboolean
is_sound_chunk (const PlugHeader *header, const guint8 *data, gsize size)
{
  g_autoptr (PlugClip) clip = plug_clip_new (header->n_values);

  return plug_curves_decode (header, data, size, 0, clip, NULL, NULL);
}

static gboolean
unpack_span (GBytes *body, PlugNetItem *item)
{
  PlugCursor cursor = plug_cursor (g_bytes_get_data (body, NULL), g_bytes_get_size (body));
  guint64 duration = plug_cursor_varint (&cursor);
  guint64 clip_start = plug_cursor_varint (&cursor);
  guint64 clip_end = plug_cursor_varint (&cursor);
  gsize size = plug_cursor_left (&cursor);

  if (cursor.failed || size == 0 || duration > MAX_SPAN_DURATION ||
      MAX (clip_start, clip_end) > OPUS_MAX_SAMPLES)
    return FALSE;

  item->duration = duration > 0 ? duration : PLUG_NO_DURATION;
  item->clip_start = (guint32) clip_start;
  item->clip_end = (guint32) clip_end;
  item->data = g_bytes_new_from_bytes (body, g_bytes_get_size (body) - size, size);
  if (item->setup->encoding == PLUG_NET_OPUS)
    return plug_opus_check_packet (item->setup->opus_head, item->data);
  return is_sound_chunk (item->setup->header, cursor.at, size);
}

PlugNetItem *
plug_message_unpack_item (PlugMessageType type, GBytes *body, PlugNetSetup *setup)
{
  g_autoptr (PlugNetItem) item = g_new0 (PlugNetItem, 1);
  gboolean sound = TRUE;

  item->setup = plug_net_setup_ref (setup);
  if (type == PLUG_MESSAGE_GAP)
    item->kind = PLUG_NET_GAP;
  else if (plug_net_is_span (setup->encoding))
    sound = type == PLUG_MESSAGE_SPAN && unpack_span (body, item);
  else
    sound = type == PLUG_MESSAGE_FRAME && unpack_frame (body, item);
  return sound ? g_steal_pointer (&item) : NULL;
}
