#include "plm/index-wire.h"

#include "base/containers.h"
#include "plm/fields.h"
#include "plm/index-records.h"
#include "plug.pb-c.h"

#define PERMISSIONS 0777

static Plug__Index__Entry *
pack_stream (const PlugPlmStream *stream, GPtrArray *pool)
{
  Plug__Index__Entry *entry = plug_pool_allocate (pool, 1, sizeof *entry);
  guint n_packed = stream->n_packed_points;
  guint n_points = n_packed + stream->points->len;
  PlugCursor packed = n_packed > 0
      ? plug_cursor (stream->packed_points->data, stream->packed_points->len)
      : (PlugCursor){ 0 };
  PlugPlmPoint last = stream->last_packed;

  plug__index__entry__init (entry);
  entry->first_setup = stream->first_setup;
  entry->has_first_setup = stream->kind != PLUG_STREAM_SAMPLES;
  entry->start = stream->start;
  entry->end = stream->end;
  entry->has_start = entry->has_end = stream->start != PLUG_NO_TIME;
  entry->offset_steps = plug_pool_allocate (pool, n_points, sizeof (guint64));
  entry->time_steps = plug_pool_allocate (pool, n_points, sizeof (guint64));
  entry->key_delays = plug_pool_allocate (pool, n_points, sizeof (guint64));
  entry->n_offset_steps = entry->n_time_steps = n_points;
  for (guint i = 0; i < n_points; i++) {
    if (i < n_packed) {
      entry->offset_steps[i] = plug_cursor_varint (&packed);
      entry->time_steps[i] = plug_cursor_varint (&packed);
      entry->key_delays[i] = plug_cursor_varint (&packed);
    } else {
      const PlugPlmPoint *point = plug_plm_stream_point (stream, i - n_packed);

      entry->offset_steps[i] = point->offset - last.offset;
      entry->time_steps[i] = point->time - last.time;
      entry->key_delays[i] = plug_plm_point_key_delay (point);
      last = *point;
    }
    if (entry->key_delays[i] != 1)
      entry->n_key_delays = n_points;
  }
  return entry;
}

static ProtobufCBinaryData
pack_sha256 (const char *digits, GPtrArray *pool)
{
  guint8 *digest = plug_pool_allocate (pool, PLUG_SHA256_SIZE, 1);

  for (gsize i = 0; i < PLUG_SHA256_SIZE; i++)
    digest[i] =
        g_ascii_xdigit_value (digits[2 * i]) * 16 + g_ascii_xdigit_value (digits[2 * i + 1]);
  return (ProtobufCBinaryData){ PLUG_SHA256_SIZE, digest };
}

static Plug__Index__Source *
pack_source (const PlugPlmSource *source, GPtrArray *pool)
{
  Plug__Index__Source *message = plug_pool_allocate (pool, 1, sizeof *message);

  plug__index__source__init (message);
  message->name = source->name;
  message->sha256 = pack_sha256 (source->sha256, pool);
  message->has_sha256 = TRUE;
  message->has_original_sha256 = plug_plm_source_is_salvaged (source);
  if (message->has_original_sha256)
    message->original_sha256 = pack_sha256 (source->original_sha256, pool);
  message->format = source->format;
  message->streams = source->streams;
  message->n_streams = source->streams != NULL ? g_strv_length (source->streams) : 0;
  message->modified = source->modified;
  message->mode = source->mode;
  message->has_modified = message->has_mode = source->has_status;
  return message;
}

GBytes *
plug_plm_index_pack (const PlugPlmIndex *index, PlugPlmIndexForm form, guint64 offset)
{
  gboolean with_streams = form != PLUG_PLM_INDEX_NO_STREAMS;
  g_autoptr (GPtrArray) pool = g_ptr_array_new_with_free_func (g_free);
  Plug__Index message = PLUG__INDEX__INIT;

  message.n_setups = form == PLUG_PLM_INDEX_WHOLE ? index->setup_messages->len : 0;
  message.setups = plug_pool_allocate (pool, message.n_setups, sizeof *message.setups);
  for (guint i = 0; i < message.n_setups; i++)
    message.setups[i].data =
        (guint8 *) g_bytes_get_data (index->setup_messages->pdata[i], &message.setups[i].len);

  message.n_entries = with_streams ? index->streams->len : 0;
  message.entries = plug_pool_allocate (pool, message.n_entries, sizeof (gpointer));
  for (guint i = 0; i < message.n_entries; i++)
    message.entries[i] = pack_stream (plug_plm_index_stream (index, i), pool);
  if (form == PLUG_PLM_INDEX_NO_SETUPS) {
    message.bare_entries = message.entries;
    message.n_bare_entries = message.n_entries;
    message.n_entries = 0;
  }

  message.n_sources = index->sources->len;
  message.sources = plug_pool_allocate (pool, message.n_sources, sizeof (gpointer));
  for (guint i = 0; i < message.n_sources; i++)
    message.sources[i] = pack_source (&g_array_index (index->sources, PlugPlmSource, i), pool);

  message.options = index->options;
  message.has_frames = message.has_has_frames = index->has_frames;
  message.offset = offset;
  message.has_offset = with_streams;
  message.start_time = index->start_time;
  message.has_start_time = with_streams && index->start_time != 0;
  return plug_plm_pack_message (&message.base);
}

static PlugPlmStream *
find_stream (PlugPlmIndex *index, const Plug__Index__Entry *entry)
{
  if (!entry->has_first_setup)
    return plug_plm_index_ensure_samples (index);
  for (guint i = 0; i < index->streams->len; i++) {
    PlugPlmStream *stream = plug_plm_index_stream (index, i);

    if (stream != index->samples && stream->first_setup == entry->first_setup)
      return stream;
  }
  return NULL;
}

static PlugPlmStream *
add_bare_stream (PlugPlmIndex *index, const Plug__Index__Entry *entry)
{
  PlugPlmStream *stream = plug_plm_index_add_stream (index, PLUG_STREAM_UNKNOWN, "");

  if (entry->has_first_setup)
    stream->first_setup = entry->first_setup;
  return stream;
}

static gboolean
unpack_stream (PlugPlmStream *stream, const Plug__Index__Entry *entry)
{
  gsize n_points = entry->n_offset_steps;
  PlugPlmPoint point = { .lost_from = PLUG_NO_TIME, .hole_from = PLUG_NO_TIME };

  if (stream == NULL || stream->points->len > 0 || entry->n_time_steps != n_points ||
      (entry->n_key_delays != 0 && entry->n_key_delays != n_points) || entry->start > entry->end ||
      entry->end > 2 * PLUG_MAX_TIME)
    return FALSE;
  if (entry->has_start)
    plug_plm_stream_cover (stream, entry->start, entry->end);

  for (gsize i = 0; i < n_points; i++) {
    guint64 delay = entry->n_key_delays > 0 ? entry->key_delays[i] : 1;

    if (entry->offset_steps[i] == 0 || entry->offset_steps[i] > G_MAXINT64 / 2 - point.offset ||
        entry->time_steps[i] > PLUG_MAX_TIME - point.time || delay > PLUG_MAX_TIME)
      return FALSE;
    point.offset += entry->offset_steps[i];
    point.time += entry->time_steps[i];
    point.key_time = delay > 0 ? point.time + delay - 1 : PLUG_NO_TIME;
    g_array_append_val (stream->points, point);
  }
  return TRUE;
}

static gboolean
unpack_sha256 (const ProtobufCBinaryData *digest, char *digits)
{
  if (digest->len != PLUG_SHA256_SIZE)
    return FALSE;
  plug_sha256_print (digest->data, digits);
  return TRUE;
}

static gboolean
unpack_source (PlugPlmIndex *index, const Plug__Index__Source *message)
{
  PlugPlmSource source = { .has_status = message->has_modified && message->has_mode,
    .modified = message->modified,
    .mode = message->mode & PERMISSIONS };

  if (message->name == NULL || !unpack_sha256 (&message->sha256, source.sha256) ||
      (message->has_original_sha256 &&
          !unpack_sha256 (&message->original_sha256, source.original_sha256)))
    return FALSE;
  source.name = g_utf8_make_valid (message->name, -1);
  source.format = message->format != NULL ? g_utf8_make_valid (message->format, -1) : NULL;
  source.streams = message->n_streams > 0 ? g_new0 (char *, message->n_streams + 1) : NULL;
  for (gsize i = 0; i < message->n_streams; i++)
    source.streams[i] = g_utf8_make_valid (message->streams[i], -1);
  g_array_append_val (index->sources, source);
  return TRUE;
}

/* With @times_only it makes a stream with no setups for each entry, bare or not. */
static gboolean
fill_index (PlugPlmIndex *index, const Plug__Index *message, gboolean times_only)
{
  gboolean is_bare = times_only && message->n_bare_entries > 0;
  Plug__Index__Entry **entries = is_bare ? message->bare_entries : message->entries;
  gsize n_entries = is_bare ? message->n_bare_entries : message->n_entries;
  gboolean is_valid = message->version == PLUG_PLM_VERSION && n_entries <= PLUG_PLM_MAX_STREAMS + 1;

  for (gsize i = 0; is_valid && !times_only && i < message->n_setups; i++) {
    PlugCursor setup = plug_cursor (message->setups[i].data, message->setups[i].len);

    is_valid = plug_plm_index_add_setup (index, setup, NULL) != NULL;
  }
  for (gsize i = 0; is_valid && i < n_entries; i++)
    is_valid = unpack_stream (
        times_only ? add_bare_stream (index, entries[i]) : find_stream (index, entries[i]),
        entries[i]);
  for (gsize i = 0; is_valid && !times_only && i < message->n_sources; i++)
    is_valid = unpack_source (index, message->sources[i]);
  if (message->options != NULL)
    index->options = g_utf8_make_valid (message->options, -1);
  index->has_frames = message->has_frames;
  index->start_time = CLAMP (message->start_time, 0, PLUG_PLM_MAX_START_TIME);
  return is_valid;
}

static PlugPlmIndex *
unpack (GBytes *message, gboolean times_only)
{
  if (message == NULL)
    return NULL;

  PlugCursor bytes = plug_cursor_from_bytes (message);
  Plug__Index *unpacked = plug__index__unpack (NULL, plug_cursor_left (&bytes), bytes.at);

  if (unpacked == NULL)
    return NULL;

  g_autoptr (PlugPlmIndex) index = plug_plm_index_new ();
  gboolean is_valid = fill_index (index, unpacked, times_only);

  plug__index__free_unpacked (unpacked, NULL);
  return is_valid ? g_steal_pointer (&index) : NULL;
}

PlugPlmIndex *
plug_plm_index_unpack (GBytes *message)
{
  return unpack (message, FALSE);
}

PlugPlmIndex *
plug_plm_index_unpack_times (GBytes *message)
{
  return unpack (message, TRUE);
}
