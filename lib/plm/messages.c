#include "plm/messages.h"

#include "base/deflate.h"
#include "base/error.h"
#include "base/limits.h"
#include "plm/fields.h"
#include "plug.pb-c.h"
#include "plume.pb-c.h"

#define MAX_CHANNELS 255
#define LINEAR_COLOR_SPACE 2

/* Field numbers in the .proto files. */
enum {
  STREAM_SETUP = 1
};
enum {
  PACKET_SETUP = 1,
  PACKET_DURATION,
  PACKET_DATA,
  PACKET_IS_DELTA,
  PACKET_CLIP_START,
  PACKET_CLIP_END,
};
enum {
  PREAMBLE_PLUG_VERSION = 1000
};

/* Raw frames are stored as they lie in memory. */
G_STATIC_ASSERT (G_BYTE_ORDER == G_LITTLE_ENDIAN);

static void
free_stream_message (Plug__Stream *message)
{
  plug__stream__free_unpacked (message, NULL);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Plug__Stream, free_stream_message)

static ProtobufCBinaryData
borrow_bytes (GBytes *bytes)
{
  return (ProtobufCBinaryData){ g_bytes_get_size (bytes),
    (guint8 *) plug_cursor_from_bytes (bytes).at };
}

GBytes *
plug_plm_pack_message (const ProtobufCMessage *message)
{
  guint8 *data = g_malloc (protobuf_c_message_get_packed_size (message) + 1);

  return g_bytes_new_take (data, protobuf_c_message_pack (message, data));
}

static GBytes *
message_to_record (guint64 time, const char *url, const ProtobufCMessage *message)
{
  g_autoptr (GBytes) payload = plug_plm_pack_message (message);

  return plug_plm_sample_new (
      time, url, g_bytes_get_data (payload, NULL), g_bytes_get_size (payload));
}

GBytes *
plug_plm_setup_to_record (const PlugPlmSetup *setup, guint number, guint first)
{
  Plug__Stream message = PLUG__STREAM__INIT;
  g_autofree ProtobufCBinaryData *codec_headers =
      g_new (ProtobufCBinaryData, setup->codec_headers->len + 1);
  g_autoptr (GBytes) header = NULL;

  message.setup = number;
  message.has_setup = number != 0;
  message.first_setup = first;
  message.has_first_setup = first != number;
  message.encoding = (Plug__Stream__Encoding) setup->encoding;
  message.has_encoding = setup->encoding != PLUG_PLM_CURVES;
  if (setup->header != NULL) {
    PlugCursor plain = plug_cursor_from_bytes (plug_header_get_bytes (setup->header));

    header = plug_deflate (plain.at, plug_cursor_left (&plain));
    message.header = borrow_bytes (header);
    message.has_header = TRUE;
  } else {
    message.name = setup->name;
    message.player_id = setup->player_id;
    message.has_player_id = setup->player_id != 0;
    message.rate = setup->rate;
    message.channels = setup->channels;
    message.has_rate = message.has_channels = TRUE;
    message.channel_mask = setup->channel_mask;
    message.has_channel_mask = setup->channel_mask != 0;
    message.sample_format = setup->sample_format;
    message.codec_headers = codec_headers;
    for (guint i = 0; i < setup->codec_headers->len; i++)
      codec_headers[message.n_codec_headers++] = borrow_bytes (setup->codec_headers->pdata[i]);
  }
  return message_to_record (0, PLUG_PLM_URL (PLUG_PLM_TYPE_STREAM), &message.base);
}

guint
plug_plm_setup_peek_number (PlugCursor message)
{
  return (guint) plug_find_varint (message, STREAM_SETUP);
}

static PlugPlmSetup *
parse_animation (const Plug__Stream *message, GError **error)
{
  g_autoptr (GBytes) plain =
      plug_inflate (message->header.data, message->header.len, PLUG_MAX_RECORD_SIZE, error);

  if (plain == NULL)
    return NULL;

  g_autoptr (PlugHeader) header =
      plug_header_from_bytes (g_bytes_get_data (plain, NULL), g_bytes_get_size (plain), error);

  return header != NULL ? plug_plm_setup_new ((PlugPlmEncoding) message->encoding, header) : NULL;
}

static PlugPlmSetup *
parse_audio (const Plug__Stream *message, GError **error)
{
  g_autoptr (PlugPlmSetup) setup = plug_plm_setup_new ((PlugPlmEncoding) message->encoding, NULL);

  setup->name = g_utf8_make_valid (message->name != NULL ? message->name : "", -1);
  setup->player_id = message->player_id;
  setup->rate = message->rate;
  setup->channels = message->channels;
  setup->channel_mask = message->channel_mask;
  if (message->sample_format != NULL)
    setup->sample_format = g_utf8_make_valid (message->sample_format, -1);
  for (gsize i = 0; i < message->n_codec_headers; i++)
    g_ptr_array_add (setup->codec_headers,
        g_bytes_new (message->codec_headers[i].data, message->codec_headers[i].len));

  if (setup->rate == 0 || setup->rate > G_MAXINT || setup->channels == 0 ||
      setup->channels > MAX_CHANNELS ||
      (setup->encoding == PLUG_PLM_PCM && plug_plm_setup_frame_size (setup) == 0)) {
    plug_set_error (error, PLUG_ERROR_INVALID,
        "an audio stream has an impossible rate, sample format or number of channels");
    return NULL;
  }
  if (strlen (setup->name) > PLUG_MAX_NAME_SIZE) {
    plug_set_error (
        error, PLUG_ERROR_LIMIT, "the name of an audio stream is longer than the limit of 1 KiB");
    return NULL;
  }
  return g_steal_pointer (&setup);
}

PlugPlmSetup *
plug_plm_setup_parse (PlugCursor message, guint *first, GError **error)
{
  g_autoptr (Plug__Stream) stream =
      plug__stream__unpack (NULL, plug_cursor_left (&message), message.at);

  if (stream == NULL) {
    plug_set_error (error, PLUG_ERROR_INVALID, "the description of a stream is damaged");
    return NULL;
  }
  if ((guint) stream->encoding > PLUG_PLM_OPUS) {
    plug_set_error (error, PLUG_ERROR_UNSUPPORTED,
        "a stream has encoding %u, which needs a later version of Plug", (guint) stream->encoding);
    return NULL;
  }
  *first = stream->has_first_setup ? stream->first_setup : stream->setup;
  return plug_plm_encoding_kind ((PlugPlmEncoding) stream->encoding) == PLUG_PLM_AUDIO
      ? parse_audio (stream, error)
      : parse_animation (stream, error);
}

GBytes *
plug_plm_packet_to_record (const PlugPlmPacket *packet, guint setup)
{
  Plug__Packet message = PLUG__PACKET__INIT;

  message.setup = setup;
  message.has_setup = setup != 0;
  message.duration = packet->duration;
  message.has_duration = packet->duration != PLUG_PLM_NO_TIME;
  message.has_data = packet->data != NULL;
  if (message.has_data)
    message.data = borrow_bytes (packet->data);
  message.is_delta = message.has_is_delta = packet->is_delta != FALSE;
  message.clip_start = packet->clip_start;
  message.has_clip_start = packet->clip_start != 0;
  message.clip_end = packet->clip_end;
  message.has_clip_end = packet->clip_end != 0;
  return message_to_record (packet->time, PLUG_PLM_URL (PLUG_PLM_TYPE_PACKET), &message.base);
}

gboolean
plug_plm_packet_parse (const PlugPlmSample *sample, PlugPlmPacketView *view)
{
  PlugCursor cursor = sample->payload;
  PlugField field;

  *view = (PlugPlmPacketView){ .duration = PLUG_PLM_NO_TIME, .is_gap = TRUE };
  while (plug_cursor_field (&cursor, &field)) {
    switch (field.number) {
      case PACKET_SETUP:
        view->setup = (guint) field.varint;
        break;
      case PACKET_DURATION:
        view->duration = MIN (field.varint, PLUG_PLM_MAX_TIME);
        break;
      case PACKET_DATA:
        view->data = field.content;
        view->is_gap = FALSE;
        break;
      case PACKET_IS_DELTA:
        view->is_delta = field.varint != 0;
        break;
      case PACKET_CLIP_START:
        view->clip_start = (guint32) field.varint;
        break;
      case PACKET_CLIP_END:
        view->clip_end = (guint32) field.varint;
        break;
      default:
        break;
    }
  }
  return !cursor.failed && sample->time != PLUG_PLM_NO_TIME;
}

gboolean
plug_plm_setup_check_size (const PlugPlmSetup *setup, gsize size, GError **error)
{
  guint frame_size = plug_plm_setup_frame_size (setup);

  if (setup->encoding == PLUG_PLM_RAW && size != setup->header->n_values * sizeof (float))
    return plug_fail (error, PLUG_ERROR_INVALID,
        "a frame of \"%s\" has %" G_GSIZE_FORMAT
        " bytes, but its header describes %u float32 values",
        setup->name, size, setup->header->n_values);
  if (frame_size > 0 && size % frame_size != 0)
    return plug_fail (error, PLUG_ERROR_INVALID,
        "%" G_GSIZE_FORMAT " bytes of \"%s\" are not a whole number of audio samples", size,
        setup->name);
  return TRUE;
}

GBytes *
plug_plm_metadata_record_new (gint64 start_time)
{
  g_auto (GStrv) numbers = g_strsplit (PLUG_VERSION, ".", 3);
  Plume__Sample__RecorderVersion version = PLUME__SAMPLE__RECORDER_VERSION__INIT;
  Plume__Sample__RecordMetadata__Timestamp start = PLUME__SAMPLE__RECORD_METADATA__TIMESTAMP__INIT;
  Plume__Sample__RecordMetadata message = PLUME__SAMPLE__RECORD_METADATA__INIT;

  version.name = (char *) "Plug";
  version.major = numbers[0];
  version.minor = numbers[1];
  version.patch = numbers[2];
  start.seconds = start_time / G_USEC_PER_SEC;
  start.nanos = (gint32) (start_time % G_USEC_PER_SEC * 1000);
  start.has_seconds = start.has_nanos = start_time != 0;
  message.recorder_version = &version;
  message.start_time = &start;
  message.plug_version = PLUG_PLM_VERSION;
  message.has_plug_version = TRUE;
  return message_to_record (
      PLUG_PLM_NO_TIME, "type.googleapis.com/" PLUG_PLM_TYPE_METADATA, &message.base);
}

GBytes *
plug_plm_graphics_record_new (void)
{
  Plume__Sample__Unity__AssetIdentifier asset = PLUME__SAMPLE__UNITY__ASSET_IDENTIFIER__INIT;
  Plume__Sample__Unity__Settings__GraphicsSettings message =
      PLUME__SAMPLE__UNITY__SETTINGS__GRAPHICS_SETTINGS__INIT;

  asset.guid = (char *) "00000000000000000000000000000000";
  message.default_render_pipeline_asset = &asset;
  message.color_space = LINEAR_COLOR_SPACE;
  message.plug_version = PLUG_PLM_VERSION;
  message.has_color_space = message.has_plug_version = TRUE;
  return message_to_record (
      PLUG_PLM_NO_TIME, "type.googleapis.com/" PLUG_PLM_TYPE_GRAPHICS, &message.base);
}

guint64
plug_plm_preamble_version (const PlugPlmSample *sample)
{
  if (!plug_plm_sample_is (sample, PLUG_PLM_TYPE_METADATA) &&
      !plug_plm_sample_is (sample, PLUG_PLM_TYPE_GRAPHICS))
    return 0;
  return plug_find_varint (sample->payload, PREAMBLE_PLUG_VERSION);
}
