#include "plm/index-records.h"

#include "base/error.h"
#include "base/units.h"
#include "codec/curves.h"
#include "plm/batch.h"
#include "plm/fields.h"

#include <math.h>

/* Frames jitter and keys are sparse. So a skip in time counts as a hole only once the stream has
 * shown its rate, and if it spans several frames and about one block of a live recording. */
#define MIN_FRAMES_BEFORE_HOLE 4
#define MIN_HOLE_FRAMES 4
#define MIN_HOLE ((guint64) 200 * PLUG_MILLISECOND)

static PlugPlmStream *
stream_for_setup (PlugPlmIndex *index, const PlugSetup *setup, PlugCursor message, GError **error)
{
  guint first = plug_plm_setup_peek_first (message);
  PlugStreamKind kind = plug_encoding_kind (setup->encoding);

  for (guint i = 0; i < index->streams->len; i++) {
    PlugPlmStream *stream = plug_plm_index_stream (index, i);

    if (stream->first_setup == first && first != PLUG_PLM_NO_SETUP &&
        (stream->kind == kind || stream->kind == PLUG_STREAM_UNKNOWN ||
            kind == PLUG_STREAM_UNKNOWN))
      return stream;
  }
  if (index->streams->len >= PLUG_PLM_MAX_STREAMS)
    return plug_fail_null (
        error, PLUG_ERROR_LIMIT, "there are more streams than the limit of 4,096");

  PlugPlmStream *stream = plug_plm_index_add_stream (index, kind, setup->name);

  stream->first_setup = first;
  /* Count it under its stated kind too, so that the other streams get the same numbers as in a
   * version that knows the encoding. */
  if (kind == PLUG_STREAM_UNKNOWN && plug_plm_setup_peek_kind (message) != kind)
    index->n_streams_by_kind[plug_plm_setup_peek_kind (message)]++;
  return stream;
}

PlugPlmStream *
plug_plm_index_add_setup (PlugPlmIndex *index, PlugCursor message, GError **error)
{
  guint number = plug_plm_setup_peek_number (message);
  g_autoptr (GBytes) bytes = plug_cursor_dup_bytes (message);
  PlugPlmSetup *known = plug_plm_index_find_setup (index, number);

  if (known != NULL && g_bytes_equal (known->message, bytes))
    return known->stream;
  if (known != NULL)
    return plug_fail_null (
        error, PLUG_ERROR_INVALID, "two stream descriptions are numbered %u", number);

  g_autoptr (PlugSetup) setup = plug_plm_setup_parse (message, error);
  PlugPlmStream *stream = setup != NULL ? stream_for_setup (index, setup, message, error) : NULL;

  if (stream == NULL)
    return NULL;
  if (stream->kind == PLUG_STREAM_UNKNOWN && setup->encoding != PLUG_ENCODING_UNKNOWN) {
    plug_setup_unref (setup);
    setup = plug_plm_setup_new_unknown (message);
  }
  if (setup->encoding == PLUG_ENCODING_UNKNOWN && stream->unknown == NULL)
    stream->unknown = setup;
  /* A stream that changes to an unknown encoding has a gap there. */
  if (plug_encoding_kind (setup->encoding) == stream->kind)
    g_ptr_array_add (stream->setups, plug_setup_ref (setup));
  known = g_new (PlugPlmSetup, 1);
  *known = (PlugPlmSetup){ g_steal_pointer (&setup), stream, bytes, FALSE };
  g_hash_table_insert (index->setups, GUINT_TO_POINTER (number), known);
  g_ptr_array_add (index->setup_messages, g_steal_pointer (&bytes));
  return stream;
}

PlugPlmStream *
plug_plm_index_ensure_samples (PlugPlmIndex *index)
{
  if (index->samples == NULL)
    index->samples = plug_plm_index_add_stream (index, PLUG_STREAM_SAMPLES, "samples");
  return index->samples;
}

static gboolean
identify_packet (
    const PlugPlmIndex *index, const PlugPlmSample *sample, PlugPlmEntry *entry, GError **error)
{
  if (!plug_plm_packet_parse (sample, &entry->packet))
    return plug_fail (error, PLUG_ERROR_INVALID, "a packet is malformed");

  PlugPlmSetup *known = plug_plm_index_find_setup (index, entry->packet.setup);

  entry->role = known != NULL ? PLUG_PLM_ROLE_PACKET : PLUG_PLM_ROLE_ORPHAN;
  if (known == NULL)
    return TRUE;
  entry->stream = known->stream;
  entry->setup = known->setup;
  if (known->setup->encoding == PLUG_ENCODING_UNKNOWN) {
    entry->packet.data = sample->payload;
    entry->packet.is_gap = FALSE;
  }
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
  if (plug_plm_sample_is (sample, PLUG_PLM_TYPE_SCENE_GAP)) {
    entry->role = sample->time != PLUG_NO_TIME ? PLUG_PLM_ROLE_SCENE_GAP : PLUG_PLM_ROLE_NONE;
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
  if (start == PLUG_NO_TIME)
    return;
  stream->start = MIN (stream->start, start);
  stream->end = MAX (stream->end, end);
}

void
plug_plm_index_note_date (PlugPlmIndex *index, const PlugPlmRecord *record)
{
  if (index->start_time == 0 && plug_plm_sample_is (&record->sample, PLUG_PLM_TYPE_METADATA))
    index->start_time = plug_plm_metadata_get_start_time (&record->sample);
}

gboolean
plug_plm_record_begins_stream (const PlugPlmRecord *record)
{
  PlugCursor message = record->sample.payload;

  return record->sample.time == 0 &&
      plug_plm_setup_peek_first (message) == plug_plm_setup_peek_number (message);
}

static void
pack_finished_point (PlugPlmStream *stream)
{
  const PlugPlmPoint *point = plug_plm_stream_point (stream, 0);

  plug_append_varint (stream->packed_points, point->offset - stream->last_packed.offset);
  plug_append_varint (stream->packed_points, point->time - stream->last_packed.time);
  plug_append_varint (stream->packed_points, plug_plm_point_key_delay (point));
  stream->last_packed = *point;
  stream->n_packed_points++;
  g_array_set_size (stream->points, 0);
}

/* The point of @stream for the block of @record. */
static PlugPlmPoint *
ensure_point (PlugPlmStream *stream, const PlugPlmRecord *record, guint64 time)
{
  GArray *points = stream->points;
  PlugPlmPoint point = { record->block, MAX (time, stream->latest), PLUG_NO_TIME, PLUG_NO_TIME,
    PLUG_NO_TIME };

  if (record->n_losses != stream->n_losses)
    point.lost_from = stream->start != PLUG_NO_TIME ? stream->end : record->intact_until;
  stream->n_losses = record->n_losses;
  if (points->len == 0 ||
      plug_plm_stream_point (stream, points->len - 1)->offset != record->block) {
    if (points->len > 0 && stream->packed_points != NULL)
      pack_finished_point (stream);
    g_array_append_val (points, point);
  }
  return plug_plm_stream_point (stream, points->len - 1);
}

/* Blocks that were removed exactly at their edges show only as a skip in time. @point is the block
 * with the next packet of @stream, which is at @time. */
static void
look_for_hole (PlugPlmStream *stream, PlugPlmPoint *point, guint64 time)
{
  gboolean is_new_block = stream->last_block != point->offset;

  stream->last_block = point->offset;
  if (!is_new_block || stream->n_frames < MIN_FRAMES_BEFORE_HOLE || time < stream->end)
    return;

  guint64 hole = time - stream->end;
  guint64 mean_step = (stream->end - stream->start) / stream->n_frames;

  if (hole >= MIN_HOLE && hole / MIN_HOLE_FRAMES >= mean_step)
    point->hole_from = stream->end;
}

static gboolean
add_setup_record (
    PlugPlmIndex *index, const PlugPlmRecord *record, PlugPlmEntry *entry, GError **error)
{
  entry->stream = plug_plm_index_add_setup (index, record->sample.payload, error);
  if (entry->stream == NULL)
    return plug_plm_record_fail (record, error);

  PlugPlmSetup *known =
      plug_plm_index_find_setup (index, plug_plm_setup_peek_number (record->sample.payload));

  if (!known->is_recorded && plug_plm_record_begins_stream (record)) {
    entry->stream->n_losses = record->n_losses;
    entry->stream->announced = record->intact_until;
  }
  /* A spare is written only after some packet. */
  if (record->sample.time != 0 && entry->stream->n_packets + entry->stream->n_gaps == 0)
    entry->stream->is_start_lost = TRUE;
  /* List the block, so that a reader visits it and notices any damage. A spare setup needs no
   * point, since a packet follows it. */
  if (!known->is_recorded && record->sample.time == 0)
    ensure_point (entry->stream, record, 0);
  known->is_recorded = TRUE;
  return TRUE;
}

static guint64
count_frames (const PlugSetup *setup, const PlugPlmPacketView *packet)
{
  gsize size = plug_cursor_left (&packet->data);
  guint frame_size = plug_setup_frame_size (setup);
  PlugChunkInfo chunk;

  if (setup->encoding == PLUG_ENCODING_CURVES)
    return plug_curves_peek (packet->data.at, size, &chunk, NULL) ? chunk.n_frames : 0;
  if (setup->header != NULL)
    return 1;
  if (frame_size > 0)
    return size / frame_size;
  if (packet->duration == PLUG_NO_TIME)
    return 0;
  return (guint64) llround ((double) packet->duration / PLUG_SECOND * setup->rate);
}

static void
add_packet (const PlugPlmRecord *record, const PlugPlmEntry *entry)
{
  PlugPlmStream *stream = entry->stream;
  const PlugPlmPacketView *packet = &entry->packet;
  guint64 time = record->sample.time;
  PlugPlmPoint *point = ensure_point (stream, record, time);
  gboolean is_key = plug_encoding_is_key (entry->setup->encoding, packet->is_gap, packet->is_delta);

  look_for_hole (stream, point, time);
  stream->latest = MAX (stream->latest, time);
  /* Before the first packet, the point was only for a setup, which has no time. */
  if (stream->n_packets + stream->n_gaps == 0) {
    point->time = time;
    if (stream->is_start_lost)
      point->hole_from = stream->announced;
  }
  if (is_key && point->key_time == PLUG_NO_TIME)
    point->key_time = stream->latest;
  plug_plm_stream_cover (stream, time, plug_span_end (time, packet->duration));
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
  guint64 time = record->sample.time != PLUG_NO_TIME ? record->sample.time : 0;
  guint64 duration = 0;
  guint n_samples = 1;
  PlugPlmPoint *point = ensure_point (stream, record, time);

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
  char *type = plug_cursor_dup_text (sample->type);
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
  plug_plm_index_note_date (index, record);

  switch (entry->role) {
    case PLUG_PLM_ROLE_NONE:
    case PLUG_PLM_ROLE_ORPHAN:
      return TRUE;
    case PLUG_PLM_ROLE_SCENE_GAP:
      if (index->scene != NULL)
        plug_plm_stream_cover (index->scene, record->sample.time,
            record->sample.time + plug_plm_scene_gap_get_duration (&record->sample));
      return TRUE;
    case PLUG_PLM_ROLE_SETUP:
      if (!add_setup_record (index, record, entry, error))
        return FALSE;
      break;
    case PLUG_PLM_ROLE_PACKET:
      add_packet (record, entry);
      break;
    default:
      entry->stream = plug_plm_index_ensure_samples (index);
      index->has_frames |= entry->role == PLUG_PLM_ROLE_FRAME;
      add_sample (record, entry);
      break;
  }

  /* The bytes of a Frame count towards the scene. */
  if (entry->role != PLUG_PLM_ROLE_FRAME)
    entry->stream->n_bytes += plug_prefixed_size (plug_cursor_left (&record->bytes));
  return TRUE;
}

void
plug_plm_index_add_frame (
    PlugPlmIndex *index, const PlugPlmRecord *record, guint64 time, gboolean is_start_lost)
{
  PlugPlmPoint *point = ensure_point (index->samples, record, time);

  if (index->scene == NULL)
    index->scene = plug_plm_index_add_stream (index, PLUG_STREAM_ANIMATION, PLUG_PLM_SCENE_NAME);
  look_for_hole (index->scene, point, time);
  if (index->scene->n_frames == 0 && record->n_losses > 0) {
    plug_plm_stream_cover (index->scene, record->intact_until, time);
  } else if (is_start_lost) {
    point->hole_from = 0;
    plug_plm_stream_cover (index->scene, 0, time);
  }
  plug_plm_stream_cover (index->scene, time, time);
  index->scene->n_frames++;
  index->scene->n_packets++;
  index->scene->n_bytes += plug_prefixed_size (plug_cursor_left (&record->bytes));
}

static void
forget_record (gpointer number, gpointer setup, gpointer unused)
{
  ((PlugPlmSetup *) setup)->is_recorded = FALSE;
}

void
plug_plm_index_forget_records (PlugPlmIndex *index)
{
  g_tree_remove_all (index->type_counts);
  g_hash_table_foreach (index->setups, forget_record, NULL);
  for (guint i = 0; i < index->streams->len; i++) {
    PlugPlmStream *stream = plug_plm_index_stream (index, i);

    g_array_set_size (stream->points, 0);
    stream->start = PLUG_NO_TIME;
    stream->end = stream->latest = 0;
    stream->n_losses = 0;
    stream->is_start_lost = FALSE;
    stream->n_frames = stream->n_packets = stream->n_gaps = stream->n_bytes = 0;
  }
}
