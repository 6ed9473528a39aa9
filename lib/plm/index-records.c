#include "plm/index-records.h"

#include "base/error.h"
#include "base/units.h"
#include "codec/curves.h"
#include "plm/batch.h"
#include "plm/fields.h"

#include <math.h>

typedef struct {
  PlugPlmSetup *setup;
  PlugPlmStream *stream;
  GBytes *message;
} KnownSetup;

static KnownSetup *
find_setup (const PlugPlmIndex *index, guint number)
{
  return g_hash_table_lookup (index->setups, GUINT_TO_POINTER (number));
}

static PlugPlmStream *
stream_for_setup (PlugPlmIndex *index, const PlugPlmSetup *setup, guint first, GError **error)
{
  PlugPlmKind kind = plug_plm_encoding_kind (setup->encoding);

  for (guint i = 0; i < index->streams->len; i++) {
    PlugPlmStream *stream = plug_plm_index_stream (index, i);

    if (stream->kind == kind && stream != index->scene && stream->first_setup == first)
      return stream;
  }
  if (index->streams->len >= PLUG_PLM_MAX_STREAMS) {
    plug_set_error (error, PLUG_ERROR_LIMIT, "there are more streams than the limit of 4,096");
    return NULL;
  }

  PlugPlmStream *stream = plug_plm_index_add_stream (index, kind, setup->name);

  stream->first_setup = first;
  return stream;
}

PlugPlmStream *
plug_plm_index_add_setup (PlugPlmIndex *index, PlugCursor message, GError **error)
{
  guint number = plug_plm_setup_peek_number (message);
  g_autoptr (GBytes) bytes = g_bytes_new (message.at, plug_cursor_left (&message));
  KnownSetup *known = find_setup (index, number);
  guint first;

  if (known != NULL && g_bytes_equal (known->message, bytes))
    return known->stream;
  if (known != NULL) {
    plug_set_error (error, PLUG_ERROR_INVALID, "two stream descriptions are numbered %u", number);
    return NULL;
  }

  g_autoptr (PlugPlmSetup) setup = plug_plm_setup_parse (message, &first, error);
  PlugPlmStream *stream = setup != NULL ? stream_for_setup (index, setup, first, error) : NULL;

  if (stream == NULL)
    return NULL;
  known = g_new (KnownSetup, 1);
  *known = (KnownSetup){ setup, stream, bytes };
  g_hash_table_insert (index->setups, GUINT_TO_POINTER (number), known);
  g_ptr_array_add (stream->setups, g_steal_pointer (&setup));
  g_ptr_array_add (index->setup_messages, g_steal_pointer (&bytes));
  return stream;
}

PlugPlmStream *
plug_plm_index_need_samples (PlugPlmIndex *index)
{
  if (index->samples == NULL)
    index->samples = plug_plm_index_add_stream (index, PLUG_PLM_SAMPLES, "samples");
  return index->samples;
}

static gboolean
identify_packet (
    const PlugPlmIndex *index, const PlugPlmSample *sample, PlugPlmEntry *entry, GError **error)
{
  if (!plug_plm_packet_parse (sample, &entry->packet))
    return plug_fail (error, PLUG_ERROR_INVALID, "a packet is malformed");

  KnownSetup *known = find_setup (index, entry->packet.setup);

  entry->role = known != NULL ? PLUG_PLM_ROLE_PACKET : PLUG_PLM_ROLE_ORPHAN;
  if (known == NULL)
    return TRUE;
  entry->stream = known->stream;
  entry->setup = known->setup;
  return entry->packet.is_gap ||
      plug_plm_setup_check_size (known->setup, plug_cursor_left (&entry->packet.data), error);
}

static gboolean
identify (
    const PlugPlmIndex *index, const PlugPlmSample *sample, PlugPlmEntry *entry, GError **error)
{
  *entry = (PlugPlmEntry){ .role = PLUG_PLM_ROLE_NONE };
  if (plug_plm_sample_is (sample, PLUG_PLM_TYPE_PACKET))
    return identify_packet (index, sample, entry, error);
  if (plug_plm_sample_is (sample, PLUG_PLM_TYPE_STREAM)) {
    entry->role = PLUG_PLM_ROLE_SETUP;
    return TRUE;
  }

  guint64 version = plug_plm_preamble_version (sample);

  if (version > PLUG_PLM_VERSION)
    return plug_fail (error, PLUG_ERROR_UNSUPPORTED,
        "the file is of version %" G_GUINT64_FORMAT ", which needs a later version of Plug",
        version);
  if (version > 0)
    return TRUE;
  entry->stream = index->samples;
  if (plug_plm_sample_is (sample, PLUG_PLM_TYPE_FRAME))
    entry->role = PLUG_PLM_ROLE_FRAME;
  else if (plug_plm_sample_is (sample, PLUG_PLM_TYPE_BATCH))
    entry->role = PLUG_PLM_ROLE_BATCH;
  else
    entry->role = PLUG_PLM_ROLE_SAMPLE;
  return TRUE;
}

gboolean
plug_plm_record_fail (const PlugPlmRecord *record, GError **error)
{
  g_prefix_error (error, "in the block at byte %" G_GUINT64_FORMAT ": ", record->block);
  return FALSE;
}

gboolean
plug_plm_index_identify (
    const PlugPlmIndex *index, const PlugPlmRecord *record, PlugPlmEntry *entry, GError **error)
{
  return identify (index, &record->sample, entry, error) || plug_plm_record_fail (record, error);
}

void
plug_plm_stream_cover (PlugPlmStream *stream, guint64 start, guint64 end)
{
  if (start == PLUG_PLM_NO_TIME)
    return;
  stream->start = MIN (stream->start, start);
  stream->end = MAX (stream->end, end);
}

/* The point of @stream for the block of @record. */
static PlugPlmPoint *
need_point (PlugPlmStream *stream, const PlugPlmRecord *record, guint64 time)
{
  GArray *points = stream->points;
  PlugPlmPoint point = { record->block, MAX (time, stream->latest), PLUG_PLM_NO_TIME };

  if (points->len == 0 ||
      g_array_index (points, PlugPlmPoint, points->len - 1).offset != record->block)
    g_array_append_val (points, point);
  return &g_array_index (points, PlugPlmPoint, points->len - 1);
}

static guint64
count_frames (const PlugPlmSetup *setup, const PlugPlmPacketView *packet)
{
  gsize size = plug_cursor_left (&packet->data);
  guint frame_size = plug_plm_setup_frame_size (setup);
  PlugChunkInfo chunk;

  if (setup->encoding == PLUG_PLM_CURVES)
    return plug_curves_peek (packet->data.at, size, &chunk, NULL) ? chunk.n_frames : 0;
  if (setup->header != NULL)
    return 1;
  if (frame_size > 0)
    return size / frame_size;
  if (packet->duration == PLUG_PLM_NO_TIME)
    return 0;
  return (guint64) llround ((double) packet->duration / PLUG_SECOND * setup->rate);
}

static void
add_packet (const PlugPlmRecord *record, const PlugPlmEntry *entry)
{
  PlugPlmStream *stream = entry->stream;
  const PlugPlmPacketView *packet = &entry->packet;
  guint64 time = record->sample.time;
  PlugPlmPoint *point = need_point (stream, record, time);
  gboolean is_key = packet->is_gap ? entry->setup->encoding != PLUG_PLM_DELTA : !packet->is_delta;

  stream->latest = MAX (stream->latest, time);
  /* Until now the point stood for a setup, which has no time of its own. */
  if (stream->n_packets + stream->n_gaps == 0)
    point->time = time;
  if (is_key && point->key_time == PLUG_PLM_NO_TIME)
    point->key_time = stream->latest;
  plug_plm_stream_cover (stream, time, plug_plm_span_end (time, packet->duration));
  if (packet->is_gap) {
    stream->n_gaps++;
  } else {
    stream->n_packets++;
    stream->n_frames += count_frames (entry->setup, packet);
  }
}

static void
add_sample (const PlugPlmRecord *record, const PlugPlmEntry *entry)
{
  PlugPlmStream *stream = entry->stream;
  guint64 time = record->sample.time != PLUG_PLM_NO_TIME ? record->sample.time : 0;
  guint64 duration = 0;
  guint n_samples = 1;
  PlugPlmPoint *point = need_point (stream, record, time);

  if (entry->role == PLUG_PLM_ROLE_BATCH)
    plug_plm_batch_peek (&record->sample, &duration, &n_samples);
  point->key_time = point->time;
  stream->latest = MAX (stream->latest, time + duration);
  plug_plm_stream_cover (stream, record->sample.time, time + duration);
  stream->n_packets++;
  stream->n_frames += n_samples;
}

static void
count_type (PlugPlmIndex *index, const PlugPlmSample *sample)
{
  char *type = plug_plm_sample_dup_type (sample);
  guint64 *count = g_tree_lookup (index->type_counts, type);

  if (count == NULL) {
    count = g_new0 (guint64, 1);
    g_tree_insert (index->type_counts, g_steal_pointer (&type), count);
  }
  (*count)++;
  g_free (type);
}

gboolean
plug_plm_index_add (
    PlugPlmIndex *index, const PlugPlmRecord *record, PlugPlmEntry *entry, GError **error)
{
  if (!plug_plm_index_identify (index, record, entry, error))
    return FALSE;
  count_type (index, &record->sample);

  switch (entry->role) {
    case PLUG_PLM_ROLE_NONE:
    case PLUG_PLM_ROLE_ORPHAN:
      return TRUE;
    case PLUG_PLM_ROLE_SETUP:
      entry->stream = plug_plm_index_add_setup (index, record->sample.payload, error);
      if (entry->stream == NULL)
        return plug_plm_record_fail (record, error);
      /* So that a reader visits the block, and notices if it is damaged. */
      need_point (entry->stream, record, 0);
      break;
    case PLUG_PLM_ROLE_PACKET:
      add_packet (record, entry);
      break;
    default:
      entry->stream = plug_plm_index_need_samples (index);
      index->has_frames |= entry->role == PLUG_PLM_ROLE_FRAME;
      add_sample (record, entry);
      break;
  }

  gsize size = plug_cursor_left (&record->bytes);

  /* The bytes of a Frame count towards the scene. */
  if (entry->role != PLUG_PLM_ROLE_FRAME)
    entry->stream->n_bytes += plug_varint_size (size) + size;
  return TRUE;
}

void
plug_plm_index_add_frame (PlugPlmIndex *index, const PlugPlmRecord *record, guint64 time)
{
  gsize size = plug_cursor_left (&record->bytes);

  if (index->scene == NULL)
    index->scene = plug_plm_index_add_stream (index, PLUG_PLM_ANIMATION, PLUG_PLM_SCENE_NAME);
  plug_plm_stream_cover (index->scene, time, time);
  index->scene->n_frames++;
  index->scene->n_packets++;
  index->scene->n_bytes += plug_varint_size (size) + size;
}

void
plug_plm_index_forget_records (PlugPlmIndex *index)
{
  g_tree_remove_all (index->type_counts);
  for (guint i = 0; i < index->streams->len; i++) {
    PlugPlmStream *stream = plug_plm_index_stream (index, i);

    g_array_set_size (stream->points, 0);
    stream->start = PLUG_PLM_NO_TIME;
    stream->end = stream->latest = 0;
    stream->n_frames = stream->n_packets = stream->n_gaps = stream->n_bytes = 0;
  }
}
