#include "plm/index-wire.h"

#include "plm/fields.h"
#include "plm/index-records.h"
#include "plug.pb-c.h"

#define SHA256_SIZE 32

static gpointer
allocate (GPtrArray *allocations, gsize n_items, gsize item_size)
{
  g_ptr_array_add (allocations, g_malloc0_n (n_items + 1, item_size));
  return allocations->pdata[allocations->len - 1];
}

static Plug__Index__Entry *
pack_stream (const PlugPlmStream *stream, GPtrArray *allocations)
{
  Plug__Index__Entry *entry = allocate (allocations, 1, sizeof *entry);
  guint n_points = stream->points->len;
  PlugPlmPoint last = { 0 };

  plug__index__entry__init (entry);
  entry->first_setup = stream->first_setup;
  entry->has_first_setup = stream->kind != PLUG_PLM_SAMPLES;
  entry->start = stream->start;
  entry->end = stream->end;
  entry->has_start = entry->has_end = stream->start != PLUG_PLM_NO_TIME;
  entry->offset_steps = allocate (allocations, n_points, sizeof (guint64));
  entry->time_steps = allocate (allocations, n_points, sizeof (guint64));
  entry->key_delays = allocate (allocations, n_points, sizeof (guint64));
  entry->n_offset_steps = entry->n_time_steps = n_points;
  for (guint i = 0; i < n_points; i++) {
    PlugPlmPoint point = g_array_index (stream->points, PlugPlmPoint, i);

    entry->offset_steps[i] = point.offset - last.offset;
    entry->time_steps[i] = point.time - last.time;
    entry->key_delays[i] = point.key_time != PLUG_PLM_NO_TIME ? point.key_time - point.time + 1 : 0;
    if (point.key_time != point.time)
      entry->n_key_delays = n_points;
    last = point;
  }
  return entry;
}

static Plug__Index__Source *
pack_source (const PlugPlmSource *source, GPtrArray *allocations)
{
  Plug__Index__Source *message = allocate (allocations, 1, sizeof *message);
  guint8 *digest = allocate (allocations, SHA256_SIZE, 1);

  for (gsize i = 0; i < SHA256_SIZE; i++)
    digest[i] = g_ascii_xdigit_value (source->sha256[2 * i]) * 16 +
        g_ascii_xdigit_value (source->sha256[2 * i + 1]);
  plug__index__source__init (message);
  message->name = source->name;
  message->sha256 = (ProtobufCBinaryData){ SHA256_SIZE, digest };
  message->has_sha256 = TRUE;
  return message;
}

GBytes *
plug_plm_index_pack (const PlugPlmIndex *index, gboolean with_streams)
{
  g_autoptr (GPtrArray) allocations = g_ptr_array_new_with_free_func (g_free);
  Plug__Index message = PLUG__INDEX__INIT;

  message.n_setups = with_streams ? index->setup_messages->len : 0;
  message.setups = allocate (allocations, message.n_setups, sizeof *message.setups);
  for (guint i = 0; i < message.n_setups; i++)
    message.setups[i].data =
        (guint8 *) g_bytes_get_data (index->setup_messages->pdata[i], &message.setups[i].len);

  message.n_entries = with_streams ? index->streams->len : 0;
  message.entries = allocate (allocations, message.n_entries, sizeof (gpointer));
  for (guint i = 0; i < message.n_entries; i++)
    message.entries[i] = pack_stream (plug_plm_index_stream (index, i), allocations);

  message.n_sources = index->sources->len;
  message.sources = allocate (allocations, message.n_sources, sizeof (gpointer));
  for (guint i = 0; i < message.n_sources; i++)
    message.sources[i] =
        pack_source (&g_array_index (index->sources, PlugPlmSource, i), allocations);

  message.options = index->options;
  message.has_frames = message.has_has_frames = index->has_frames;
  return plug_plm_pack_message (&message.base);
}

static PlugPlmStream *
find_stream (PlugPlmIndex *index, const Plug__Index__Entry *entry)
{
  if (!entry->has_first_setup)
    return plug_plm_index_need_samples (index);
  for (guint i = 0; i < index->streams->len; i++) {
    PlugPlmStream *stream = plug_plm_index_stream (index, i);

    if (stream != index->samples && stream->first_setup == entry->first_setup)
      return stream;
  }
  return NULL;
}

static gboolean
unpack_stream (PlugPlmIndex *index, const Plug__Index__Entry *entry)
{
  PlugPlmStream *stream = find_stream (index, entry);
  gsize n_points = entry->n_offset_steps;
  PlugPlmPoint point = { 0 };

  if (stream == NULL || stream->points->len > 0 || entry->n_time_steps != n_points ||
      (entry->n_key_delays != 0 && entry->n_key_delays != n_points) || entry->start > entry->end ||
      entry->end > 2 * PLUG_PLM_MAX_TIME)
    return FALSE;
  if (entry->has_start)
    plug_plm_stream_cover (stream, entry->start, entry->end);

  for (gsize i = 0; i < n_points; i++) {
    guint64 delay = entry->n_key_delays > 0 ? entry->key_delays[i] : 1;

    if (entry->offset_steps[i] == 0 || entry->offset_steps[i] > G_MAXINT64 / 2 - point.offset ||
        entry->time_steps[i] > PLUG_PLM_MAX_TIME - point.time || delay > PLUG_PLM_MAX_TIME)
      return FALSE;
    point.offset += entry->offset_steps[i];
    point.time += entry->time_steps[i];
    point.key_time = delay > 0 ? point.time + delay - 1 : PLUG_PLM_NO_TIME;
    g_array_append_val (stream->points, point);
  }
  return TRUE;
}

static gboolean
unpack_source (PlugPlmIndex *index, const Plug__Index__Source *source)
{
  char digits[2 * SHA256_SIZE + 1];

  if (source->name == NULL || source->sha256.len != SHA256_SIZE)
    return FALSE;
  for (gsize i = 0; i < SHA256_SIZE; i++)
    g_snprintf (digits + 2 * i, 3, "%02x", source->sha256.data[i]);
  return plug_plm_index_add_source (index, source->name, digits);
}

static gboolean
unpack_index (PlugPlmIndex *index, const Plug__Index *message)
{
  gboolean is_sound =
      message->version == PLUG_PLM_VERSION && message->n_entries <= PLUG_PLM_MAX_STREAMS + 1;

  for (gsize i = 0; is_sound && i < message->n_setups; i++) {
    PlugCursor setup = plug_cursor (message->setups[i].data, message->setups[i].len);

    is_sound = plug_plm_index_add_setup (index, setup, NULL) != NULL;
  }
  for (gsize i = 0; is_sound && i < message->n_entries; i++)
    is_sound = unpack_stream (index, message->entries[i]);
  for (gsize i = 0; is_sound && i < message->n_sources; i++)
    is_sound = unpack_source (index, message->sources[i]);
  if (message->options != NULL)
    index->options = g_utf8_make_valid (message->options, -1);
  index->has_frames = message->has_frames;
  return is_sound;
}

PlugPlmIndex *
plug_plm_index_unpack (GBytes *message)
{
  PlugCursor bytes = plug_cursor_from_bytes (message);
  Plug__Index *unpacked = plug__index__unpack (NULL, plug_cursor_left (&bytes), bytes.at);

  if (unpacked == NULL)
    return NULL;

  g_autoptr (PlugPlmIndex) index = plug_plm_index_new ();
  gboolean is_sound = unpack_index (index, unpacked);

  plug__index__free_unpacked (unpacked, NULL);
  return is_sound ? g_steal_pointer (&index) : NULL;
}
