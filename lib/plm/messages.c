#include "plm/messages.h"

#include "base/error.h"
#include "base/limits.h"
#include "codec/header/header-codec.h"
#include "plm/compressed.h"
#include "plm/fields.h"
#include "plm/scene-hooks.h"
#include "plug.pb-c.h"
#include "plume.pb-c.h"

#define MAX_CHANNELS 255
#define LINEAR_COLOR_SPACE 2

/* A modelled header takes a millisecond or more to write and to read. A take whose header keeps
 * changing, or that has very many streams, would be slow to record and to open. So only the first
 * setup of a stream may have one, and only among this many setups. */
#define MAX_MODELLED_SETUPS 32

/* A scene's header changes whenever an object appears, and its GUIDs are slow to model. */
#define MAX_MODELLED_SCENE_SIZE (4 << 10)

/* Field numbers in the .proto files. */
enum {
  STREAM_SETUP = 1,
  STREAM_FIRST_SETUP,
  STREAM_ENCODING,
  STREAM_HEADER,
  STREAM_NAME,
  STREAM_PLAYER_ID,
  STREAM_RATE,
  STREAM_CHANNELS,
  STREAM_CHANNEL_MASK,
  STREAM_SAMPLE_FORMAT,
  STREAM_CODEC_HEADERS,
  STREAM_KIND,
  STREAM_HEADER_COLUMNS,
  STREAM_HEADER_MODELLED,
  STREAM_TIME_REFERENCE = 20,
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
  SCENE_GAP_DURATION = 1,
  SCENE_GAP_IS_LOSS = 2,
  TIMESTAMP_SECONDS = 1,
  TIMESTAMP_NANOS = 2,
  METADATA_START_TIME = 2,
  PREAMBLE_PLUG_VERSION = 1000,
};

static const Plug__Stream__Encoding stored_encodings[] = {
  [PLUG_ENCODING_CURVES] = PLUG__STREAM__ENCODING__CURVES,
  [PLUG_ENCODING_DELTA] = PLUG__STREAM__ENCODING__DELTA,
  [PLUG_ENCODING_RAW] = PLUG__STREAM__ENCODING__RAW,
  [PLUG_ENCODING_PCM] = PLUG__STREAM__ENCODING__PCM,
  [PLUG_ENCODING_FLAC] = PLUG__STREAM__ENCODING__FLAC,
  [PLUG_ENCODING_OPUS] = PLUG__STREAM__ENCODING__OPUS,
};

/* Raw frames are stored as they lie in memory. */
G_STATIC_ASSERT (G_BYTE_ORDER == G_LITTLE_ENDIAN);

static void
free_stream_message (Plug__Stream *message)
{
  plug__stream__free_unpacked (message, NULL);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Plug__Stream, free_stream_message)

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
plug_plm_setup_message_to_record (PlugCursor message, guint64 time)
{
  return plug_plm_sample_new (
      time, PLUG_PLM_URL (PLUG_PLM_TYPE_STREAM), message.at, plug_cursor_left (&message));
}

static void
put_animation (GByteArray *message, const PlugSetup *setup, gboolean may_model)
{
  PlugCursor plain = plug_cursor_from_bytes (plug_header_get_bytes (setup->header));
  gboolean is_scene = plug_plm_header_is_scene (setup->header);
  guint start = message->len;

  /* A scene's header is mostly GUIDs, which suit columns. */
  if (is_scene)
    plug_plm_put_compressed (message, STREAM_HEADER, STREAM_HEADER_COLUMNS, plain);
  else
    plug_plm_put_deflated (message, STREAM_HEADER, plain);
  if (may_model && (!is_scene || plug_cursor_left (&plain) <= MAX_MODELLED_SCENE_SIZE))
    plug_plm_try_modelled (message, start, STREAM_HEADER_MODELLED, plain);
  plug_put_varint (message, STREAM_KIND, PLUG__STREAM__KIND__ANIMATION);
}

static void
put_audio (GByteArray *message, const PlugSetup *setup)
{
  if (setup->name != NULL)
    plug_put_string (message, STREAM_NAME, setup->name);
  plug_put_nonzero (message, STREAM_PLAYER_ID, setup->player_id);
  plug_put_varint (message, STREAM_RATE, setup->rate);
  plug_put_varint (message, STREAM_CHANNELS, setup->channels);
  plug_put_nonzero (message, STREAM_CHANNEL_MASK, setup->channel_mask);
  if (setup->sample_format != NULL)
    plug_put_string (message, STREAM_SAMPLE_FORMAT, setup->sample_format);
  for (guint i = 0; i < setup->codec_headers->len; i++)
    plug_put_bytes (
        message, STREAM_CODEC_HEADERS, plug_cursor_from_bytes (setup->codec_headers->pdata[i]));
  plug_put_varint (message, STREAM_KIND, PLUG__STREAM__KIND__AUDIO);
  if (setup->time_reference != PLUG_NO_TIME)
    plug_put_varint (message, STREAM_TIME_REFERENCE, setup->time_reference);
}

GBytes *
plug_plm_setup_to_record (const PlugSetup *setup, guint number, guint first)
{
  g_autoptr (GByteArray) message = g_byte_array_new ();

  plug_put_nonzero (message, STREAM_SETUP, number);
  if (first != number)
    plug_put_varint (message, STREAM_FIRST_SETUP, first);
  if (setup->encoding == PLUG_ENCODING_UNKNOWN) {
    plug_put_fields_except (
        message, plug_cursor_from_bytes (setup->description), STREAM_SETUP, STREAM_FIRST_SETUP);
  } else {
    plug_put_nonzero (message, STREAM_ENCODING, stored_encodings[setup->encoding]);
    if (setup->header != NULL)
      put_animation (message, setup, number == first && number < MAX_MODELLED_SETUPS);
    else
      put_audio (message, setup);
  }
  return plug_plm_setup_message_to_record (plug_cursor_from_array (message), 0);
}

guint
plug_plm_setup_peek_number (PlugCursor message)
{
  return (guint) plug_find_varint (message, STREAM_SETUP);
}

guint
plug_plm_setup_peek_first (PlugCursor message)
{
  guint first = plug_plm_setup_peek_number (message);

  for (PlugField field; plug_cursor_field (&message, &field);) {
    if (plug_field_is (&field, STREAM_FIRST_SETUP, PLUG_WIRE_VARINT))
      first = (guint) field.varint;
  }
  return first;
}

PlugStreamKind
plug_plm_setup_peek_kind (PlugCursor message)
{
  guint64 kind = plug_find_varint (message, STREAM_KIND);
  PlugCursor header = plug_find_field (message, STREAM_HEADER);

  if (kind == PLUG__STREAM__KIND__ANIMATION || (kind == 0 && plug_cursor_left (&header) > 0))
    return PLUG_STREAM_ANIMATION;
  if (kind == PLUG__STREAM__KIND__AUDIO ||
      (kind == 0 && plug_find_varint (message, STREAM_RATE) > 0))
    return PLUG_STREAM_AUDIO;
  return PLUG_STREAM_UNKNOWN;
}

static PlugHeader *
parse_header (PlugCursor message, GError **error)
{
  PlugCursor modelled = plug_find_field (message, STREAM_HEADER_MODELLED);

  if (plug_cursor_left (&modelled) > 0 &&
      plug_plm_setup_peek_number (message) >= MAX_MODELLED_SETUPS)
    return plug_fail_null (error, PLUG_ERROR_LIMIT,
        "only the first 32 descriptions of streams can have a modelled header");

  g_autoptr (GBytes) plain = plug_cursor_left (&modelled) > 0
      ? plug_header_codec_decode (modelled, error)
      : plug_plm_find_compressed (message, STREAM_HEADER, STREAM_HEADER_COLUMNS, error);

  if (plain == NULL)
    return NULL;
  return plug_header_from_bytes (g_bytes_get_data (plain, NULL), g_bytes_get_size (plain), error);
}

PlugSetup *
plug_plm_setup_new_unknown (PlugCursor message)
{
  PlugSetup *setup = plug_setup_new (PLUG_ENCODING_UNKNOWN, NULL);
  g_autoptr (PlugHeader) header = parse_header (message, NULL);
  PlugCursor name = plug_find_field (message, STREAM_NAME);
  gsize size = MIN (plug_cursor_left (&name), PLUG_MAX_NAME_SIZE);

  if (header != NULL && header->name != NULL)
    setup->name = g_strdup (header->name);
  else
    setup->name = size > 0 ? plug_cursor_dup_text (plug_cursor (name.at, size)) : g_strdup ("");
  setup->player_id =
      header != NULL ? header->player_id : (guint) plug_find_varint (message, STREAM_PLAYER_ID);
  setup->description = plug_cursor_dup_bytes (message);
  return setup;
}

char *
plug_plm_setup_describe_unknown (const PlugSetup *setup)
{
  PlugCursor message = plug_cursor_from_bytes (setup->description);
  PlugStreamKind kind = plug_plm_setup_peek_kind (message);

  return g_strdup_printf ("the %s \"%s\" has the unknown encoding %" G_GUINT64_FORMAT
                          ", which needs a later version of Plug",
      kind == PLUG_STREAM_ANIMATION   ? "animation"
          : kind == PLUG_STREAM_AUDIO ? "audio"
                                      : "stream",
      setup->name, plug_find_varint (message, STREAM_ENCODING));
}

static PlugSetup *
parse_audio (const Plug__Stream *message, PlugEncoding encoding, GError **error)
{
  g_autoptr (PlugSetup) setup = plug_setup_new (encoding, NULL);

  setup->name = g_utf8_make_valid (message->name != NULL ? message->name : "", -1);
  setup->player_id = message->player_id;
  setup->rate = message->rate;
  setup->channels = message->channels;
  setup->channel_mask = message->channel_mask;
  if (message->has_time_reference && message->time_reference < PLUG_MAX_TIME)
    setup->time_reference = message->time_reference;
  if (message->sample_format != NULL)
    setup->sample_format = g_utf8_make_valid (message->sample_format, -1);
  for (gsize i = 0; i < message->n_codec_headers; i++)
    g_ptr_array_add (setup->codec_headers,
        g_bytes_new (message->codec_headers[i].data, message->codec_headers[i].len));

  if (setup->rate == 0 || setup->rate > G_MAXINT || setup->channels == 0 ||
      setup->channels > MAX_CHANNELS ||
      (setup->encoding == PLUG_ENCODING_PCM && plug_setup_frame_size (setup) == 0))
    return plug_fail_null (error, PLUG_ERROR_INVALID,
        "an audio stream has an impossible rate, sample format or number of channels");
  if (strlen (setup->name) > PLUG_MAX_NAME_SIZE)
    return plug_fail_null (
        error, PLUG_ERROR_LIMIT, "the name of an audio stream is longer than the limit of 1 KiB");
  return g_steal_pointer (&setup);
}

PlugSetup *
plug_plm_setup_parse (PlugCursor message, GError **error)
{
  g_autoptr (Plug__Stream) stream =
      plug__stream__unpack (NULL, plug_cursor_left (&message), message.at);

  if (stream == NULL)
    return plug_fail_null (error, PLUG_ERROR_INVALID, "the description of a stream is damaged");

  PlugEncoding encoding = 0;

  while (
      encoding < G_N_ELEMENTS (stored_encodings) && stored_encodings[encoding] != stream->encoding)
    encoding++;
  if (encoding == G_N_ELEMENTS (stored_encodings))
    return plug_plm_setup_new_unknown (message);
  if (plug_encoding_kind (encoding) == PLUG_STREAM_AUDIO)
    return parse_audio (stream, encoding, error);

  g_autoptr (PlugHeader) header = parse_header (message, error);

  return header != NULL ? plug_setup_new (encoding, header) : NULL;
}

GBytes *
plug_plm_packet_to_record (const PlugPacket *packet, guint setup)
{
  g_autoptr (GByteArray) message = g_byte_array_new ();

  plug_put_nonzero (message, PACKET_SETUP, setup);
  if (packet->data != NULL && packet->setup->encoding == PLUG_ENCODING_UNKNOWN) {
    plug_put_fields_except (
        message, plug_cursor_from_bytes (packet->data), PACKET_SETUP, PACKET_SETUP);
  } else {
    if (packet->duration != PLUG_NO_TIME)
      plug_put_varint (message, PACKET_DURATION, packet->duration);
    if (packet->data != NULL)
      plug_put_bytes (message, PACKET_DATA, plug_cursor_from_bytes (packet->data));
    plug_put_nonzero (message, PACKET_IS_DELTA, packet->is_delta != FALSE);
    plug_put_nonzero (message, PACKET_CLIP_START, packet->clip_start);
    plug_put_nonzero (message, PACKET_CLIP_END, packet->clip_end);
  }
  return plug_plm_sample_new (
      packet->time, PLUG_PLM_URL (PLUG_PLM_TYPE_PACKET), message->data, message->len);
}

gboolean
plug_plm_packet_parse (const PlugPlmSample *sample, PlugPlmPacketView *view)
{
  PlugCursor cursor = sample->payload;

  *view = (PlugPlmPacketView){ .duration = PLUG_NO_TIME, .is_gap = TRUE };
  for (PlugField field; plug_cursor_field (&cursor, &field);) {
    view->is_gap &= field.number != PACKET_DATA;
    if (field.number == PACKET_SETUP)
      view->setup = (guint) field.varint;
    else if (field.number == PACKET_DURATION)
      view->duration = MIN (field.varint, PLUG_MAX_TIME);
    else if (field.number == PACKET_DATA)
      view->data = field.content;
    else if (field.number == PACKET_IS_DELTA)
      view->is_delta = field.varint != 0;
    else if (field.number == PACKET_CLIP_START)
      view->clip_start = (guint32) field.varint;
    else if (field.number == PACKET_CLIP_END)
      view->clip_end = (guint32) field.varint;
  }
  return !cursor.failed && sample->time != PLUG_NO_TIME;
}

gboolean
plug_plm_setup_check_size (const PlugSetup *setup, gsize size, GError **error)
{
  guint frame_size = plug_setup_frame_size (setup);

  if (setup->encoding == PLUG_ENCODING_RAW && size != setup->header->n_values * sizeof (float))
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
plug_plm_scene_gap_record_new (guint64 time, guint64 duration, gboolean is_loss)
{
  Plug__SceneGap message = PLUG__SCENE_GAP__INIT;

  message.duration = duration;
  message.has_duration = TRUE;
  message.is_loss = message.has_is_loss = is_loss;
  return message_to_record (time, PLUG_PLM_URL (PLUG_PLM_TYPE_SCENE_GAP), &message.base);
}

gboolean
plug_plm_scene_gap_is_loss (const PlugPlmSample *sample)
{
  return plug_find_varint (sample->payload, SCENE_GAP_IS_LOSS) != 0;
}

guint64
plug_plm_scene_gap_get_duration (const PlugPlmSample *sample)
{
  guint64 duration = plug_find_varint (sample->payload, SCENE_GAP_DURATION);

  return MIN (duration, PLUG_MAX_TIME);
}

gint64
plug_plm_metadata_get_start_time (const PlugPlmSample *sample)
{
  PlugCursor start = plug_find_field (sample->payload, METADATA_START_TIME);
  guint64 seconds = plug_find_varint (start, TIMESTAMP_SECONDS);
  guint64 nanos = plug_find_varint (start, TIMESTAMP_NANOS);

  if (seconds >= PLUG_PLM_MAX_START_TIME / G_USEC_PER_SEC || nanos >= PLUG_SECOND)
    return 0;
  return (gint64) (seconds * G_USEC_PER_SEC + nanos / 1000);
}

GBytes *
plug_plm_metadata_with_start_time (const PlugPlmSample *sample, gint64 start_time)
{
  g_autoptr (GByteArray) message = g_byte_array_new ();
  g_autofree char *url = g_strndup ((const char *) sample->url.at, plug_cursor_left (&sample->url));

  plug_put_fields_except (message, sample->payload, METADATA_START_TIME, METADATA_START_TIME);

  guint start = plug_begin_field (message, METADATA_START_TIME);

  plug_put_varint (message, TIMESTAMP_SECONDS, start_time / G_USEC_PER_SEC);
  plug_put_varint (message, TIMESTAMP_NANOS, start_time % G_USEC_PER_SEC * 1000);
  plug_end_field (message, start);
  return plug_plm_sample_new (sample->time, url, message->data, message->len);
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
  return message_to_record (PLUG_NO_TIME, PLUG_PLM_URL (PLUG_PLM_TYPE_METADATA), &message.base);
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
  return message_to_record (PLUG_NO_TIME, PLUG_PLM_URL (PLUG_PLM_TYPE_GRAPHICS), &message.base);
}

guint64
plug_plm_preamble_version (const PlugPlmSample *sample)
{
  if (!plug_plm_sample_is (sample, PLUG_PLM_TYPE_METADATA) &&
      !plug_plm_sample_is (sample, PLUG_PLM_TYPE_GRAPHICS))
    return 0;
  return plug_find_varint (sample->payload, PREAMBLE_PLUG_VERSION);
}
