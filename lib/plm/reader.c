/* Each stream has a lane, into which packets are read ahead. A file with entry points is read as a
 * merge: the lane whose next packet is earliest fetches its next block, wherever that is. So a seek
 * reads only the blocks that it needs, and chunks that a live recording stored late come out on
 * time. Any other file is read from the top. */
#include "plm/reader.h"

#include "base/units.h"
#include "plm/batch.h"
#include "plm/fields.h"
#include "plm/index-records.h"
#include "plm/scene/splitter.h"

/* Opus needs 80 ms to converge. Twice that leaves no audible trace of the seek. */
#define OPUS_PREROLL ((guint64) 160 * PLUG_MILLISECOND)

/* How far out of order a file that is read from the top is taken to be. */
#define MAX_LATENESS (30 * PLUG_SECOND)

/* A lane with this many packets waiting leaves its share of a block for later. */
#define LONG_QUEUE 1024

#define MAX_WARNINGS 100

typedef struct {
  PlugPlmStream *stream;
  gboolean is_wanted;
  gboolean is_loading; /* from the block that is being read */
  gboolean follows_loss;
  GQueue packets;
  guint next_point;
  guint64 last_time;
} Lane;

struct _PlugPlmReader {
  PlugPlmFile *file;
  int wanted_stream;
  PlugPlmRecordReader *records;
  GArray *lanes;             /* by place in the index */
  GQueue batched;            /* as plug_plm_batch_unpack() leaves it */
  PlugPlmSplitter *splitter; /* NULL until the first of PLUME's Frames */

  guint64 start;
  guint64 stop;
  gboolean is_before_start; /* these two are for reading from the top */
  gboolean is_at_end;

  GQueue warnings;
  GHashTable *given_warnings;
};

static void
free_packet (gpointer packet)
{
  if (packet != NULL)
    plug_plm_packet_free (packet);
}

static void
clear_lane (gpointer lane)
{
  g_queue_clear_full (&((Lane *) lane)->packets, free_packet);
}

static Lane *
get_lane (const PlugPlmReader *reader, guint place)
{
  return &g_array_index (reader->lanes, Lane, place);
}

static void
add_lanes (PlugPlmReader *reader)
{
  for (guint i = reader->lanes->len; i < reader->file->index->streams->len; i++) {
    Lane lane = {
      .stream = plug_plm_index_stream (reader->file->index, i),
      .is_wanted =
          reader->wanted_stream == PLUG_PLM_ALL_STREAMS || reader->wanted_stream == (int) i,
      .is_loading = TRUE,
    };

    g_array_append_val (reader->lanes, lane);
  }
}

/* Takes @text. The same damage can be met many times. */
static void
warn (PlugPlmReader *reader, char *text)
{
  if (g_hash_table_size (reader->given_warnings) < MAX_WARNINGS &&
      g_hash_table_add (reader->given_warnings, g_strdup (text)))
    g_queue_push_tail (&reader->warnings, text);
  else
    g_free (text);
}

PlugPlmReader *
plug_plm_reader_new (PlugPlmFile *file, int stream)
{
  PlugPlmReader *reader = g_new0 (PlugPlmReader, 1);

  reader->file = file;
  reader->wanted_stream = stream;
  reader->records = plug_plm_record_reader_new (&file->input);
  reader->lanes = g_array_new (FALSE, FALSE, sizeof (Lane));
  g_array_set_clear_func (reader->lanes, clear_lane);
  reader->stop = PLUG_PLM_NO_TIME;
  reader->given_warnings = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  for (guint i = 0; i < file->faults->len; i++)
    warn (reader, g_strdup (file->faults->pdata[i]));
  add_lanes (reader);
  return reader;
}

void
plug_plm_reader_free (PlugPlmReader *reader)
{
  plug_plm_record_reader_free (reader->records);
  g_array_unref (reader->lanes);
  g_queue_clear_full (&reader->batched, free_packet);
  g_clear_pointer (&reader->splitter, plug_plm_splitter_free);
  g_queue_clear_full (&reader->warnings, g_free);
  g_hash_table_unref (reader->given_warnings);
  g_free (reader);
}

/* The latest time from which @stream can be decoded so as to be right at the start. */
static guint64
decoding_start (const PlugPlmReader *reader, const PlugPlmStream *stream)
{
  for (guint i = 0; stream->kind == PLUG_PLM_AUDIO && i < stream->setups->len; i++) {
    if (((PlugPlmSetup *) stream->setups->pdata[i])->encoding == PLUG_PLM_OPUS)
      return reader->start - MIN (reader->start, OPUS_PREROLL);
  }
  return reader->start;
}

static guint
find_start_point (const PlugPlmReader *reader, const PlugPlmStream *stream)
{
  guint64 from = decoding_start (reader, stream);
  guint found = 0;

  /* A block that begins with a sample at the start may follow one that ends with another. */
  if (stream->kind == PLUG_PLM_SAMPLES && from > 0)
    from--;
  for (guint i = 0; i < stream->points->len && from > 0; i++) {
    const PlugPlmPoint *point = &g_array_index (stream->points, PlugPlmPoint, i);

    if (point->time > from)
      break;
    if (point->key_time <= from)
      found = i;
  }
  return found;
}

void
plug_plm_reader_seek (PlugPlmReader *reader, guint64 start, guint64 stop)
{
  reader->start = start;
  reader->stop = stop;
  reader->is_before_start = start > 0;
  reader->is_at_end = FALSE;
  g_queue_clear_full (&reader->batched, free_packet);
  g_clear_pointer (&reader->splitter, plug_plm_splitter_free);
  plug_plm_record_reader_seek (reader->records, 0);

  g_array_set_size (reader->lanes, 0);
  add_lanes (reader);
  for (guint i = 0; i < reader->lanes->len; i++)
    get_lane (reader, i)->next_point = find_start_point (reader, get_lane (reader, i)->stream);
}

static gboolean
is_listening (const PlugPlmReader *reader, const PlugPlmStream *stream)
{
  return stream != NULL && get_lane (reader, stream->place)->is_wanted &&
      get_lane (reader, stream->place)->is_loading;
}

static gboolean
is_key (const PlugPlmPacket *packet)
{
  return packet->data != NULL ? !packet->is_delta : packet->setup->encoding != PLUG_PLM_DELTA;
}

/* Takes @packet. */
static void
admit (PlugPlmReader *reader, const PlugPlmStream *stream, PlugPlmPacket *packet)
{
  Lane *lane = get_lane (reader, stream->place);
  PlugPlmPacket *last = g_queue_peek_tail (&lane->packets);
  gboolean is_sample = stream->kind == PLUG_PLM_SAMPLES;

  if (packet->time != PLUG_PLM_NO_TIME &&
      (packet->time >= reader->stop || (is_sample && packet->time < reader->start))) {
    plug_plm_packet_free (packet);
    return;
  }
  if (!is_sample && last != NULL && last->time < packet->time && packet->time <= reader->start &&
      packet->time <= decoding_start (reader, stream) && is_key (packet))
    clear_lane (lane);

  packet->stream = stream->place;
  packet->follows_loss = lane->follows_loss;
  lane->follows_loss = FALSE;
  g_queue_push_tail (&lane->packets, packet);
}

/* Lets the frames of a batch go, up to the place of the next other sample or else all of them. */
static void
release_batched (PlugPlmReader *reader, gboolean all)
{
  while (reader->batched.length > 0 && (all || g_queue_peek_head (&reader->batched) != NULL)) {
    PlugPlmPacket *packet = g_queue_pop_head (&reader->batched);

    if (packet != NULL)
      admit (reader, reader->file->index->samples, packet);
  }
}

static void
admit_packet (PlugPlmReader *reader, const PlugPlmRecord *record, const PlugPlmEntry *entry)
{
  const PlugPlmPacketView *view = &entry->packet;
  PlugPlmPacket *packet = plug_plm_packet_new (entry->setup, record->sample.time, view->duration,
      view->is_gap ? NULL : g_bytes_new (view->data.at, plug_cursor_left (&view->data)));

  packet->is_delta = view->is_delta;
  packet->clip_start = view->clip_start;
  packet->clip_end = view->clip_end;
  admit (reader, entry->stream, packet);
}

/* The index of an unseekable input learns of the scene only now. */
static void
extend_scene (PlugPlmReader *reader, const PlugPlmRecord *record, PlugPlmSetup *setup)
{
  PlugPlmIndex *index = reader->file->index;

  plug_plm_index_add_frame (index, record, plug_plm_splitter_get_time (reader->splitter));
  if (index->scene->setups->len == 0)
    g_ptr_array_add (index->scene->setups, plug_plm_setup_ref (setup));
  add_lanes (reader);
}

static gboolean
admit_frame (PlugPlmReader *reader, const PlugPlmRecord *record, GError **error)
{
  const PlugPlmFile *file = reader->file;
  guint64 time = record->sample.time;
  gboolean keeps_rest = is_listening (reader, file->index->samples) && time >= reader->start;
  g_autoptr (GBytes) rest = NULL;

  if (reader->splitter == NULL)
    reader->splitter = plug_plm_splitter_new (
        file->splitter != NULL ? plug_plm_splitter_get_scene (file->splitter) : NULL);
  if (!plug_plm_splitter_split (
          reader->splitter, &record->sample, keeps_rest ? &rest : NULL, error))
    return FALSE;

  PlugPlmScene *scene = plug_plm_splitter_get_scene (reader->splitter);
  PlugPlmSetup *setup = plug_plm_scene_get_setup (scene, error);

  if (setup == NULL)
    return FALSE;
  if (file->input.size == PLUG_PLM_UNSEEKABLE)
    extend_scene (reader, record, setup);
  if (is_listening (reader, file->index->scene))
    admit (reader, file->index->scene,
        plug_plm_packet_new (setup, plug_plm_splitter_get_time (reader->splitter), PLUG_PLM_NO_TIME,
            plug_plm_scene_dup_frame (scene)));
  if (rest != NULL)
    admit (reader, file->index->samples,
        plug_plm_packet_new (NULL, time, PLUG_PLM_NO_TIME, g_steal_pointer (&rest)));
  return TRUE;
}

static gboolean
admit_record (PlugPlmReader *reader, const PlugPlmRecord *record, GError **error)
{
  PlugPlmIndex *index = reader->file->index;
  PlugPlmEntry entry;

  if (!(reader->file->input.size == PLUG_PLM_UNSEEKABLE
              ? plug_plm_index_add (index, record, &entry, error)
              : plug_plm_index_identify (index, record, &entry, error)))
    return FALSE;
  add_lanes (reader);

  if (entry.role == PLUG_PLM_ROLE_FRAME)
    return admit_frame (reader, record, error) || plug_plm_record_fail (record, error);
  if (entry.role == PLUG_PLM_ROLE_ORPHAN)
    warn (reader, g_strdup ("the header of a stream is lost, so its data cannot be read"));
  if (!is_listening (reader, entry.stream))
    return TRUE;

  if (entry.role == PLUG_PLM_ROLE_PACKET) {
    admit_packet (reader, record, &entry);
  } else if (entry.role == PLUG_PLM_ROLE_SAMPLE) {
    admit (reader, entry.stream,
        plug_plm_packet_new (NULL, record->sample.time, PLUG_PLM_NO_TIME,
            g_bytes_new (record->bytes.at, plug_cursor_left (&record->bytes))));
    g_queue_pop_head (&reader->batched);
    release_batched (reader, FALSE);
  } else if (entry.role == PLUG_PLM_ROLE_BATCH) {
    release_batched (reader, TRUE);
    if (!plug_plm_batch_unpack (&record->sample, &reader->batched, error))
      return FALSE;
    release_batched (reader, FALSE);
  }
  return TRUE;
}

static PlugPlmRead
read_record (PlugPlmReader *reader, PlugPlmRecord *record, GError **error)
{
  g_autoptr (GError) problem = NULL;
  PlugPlmRead result = plug_plm_record_reader_next (reader->records, record, &problem);

  if (result == PLUG_PLM_READ_OK)
    return admit_record (reader, record, error) ? result : PLUG_PLM_READ_ERROR;
  if (result == PLUG_PLM_READ_ERROR)
    g_propagate_error (error, g_steal_pointer (&problem));
  if (result == PLUG_PLM_READ_FAULT) {
    warn (reader, plug_plm_file_describe_fault (reader->file, problem));
    for (guint i = 0; i < reader->lanes->len; i++)
      get_lane (reader, i)->follows_loss |= get_lane (reader, i)->is_loading;
  }
  return result;
}

static const PlugPlmPoint *
next_point (const PlugPlmReader *reader, const Lane *lane)
{
  GArray *points = lane->stream->points;

  if (!reader->file->has_entry_points || !lane->is_wanted || lane->next_point >= points->len)
    return NULL;

  const PlugPlmPoint *point = &g_array_index (points, PlugPlmPoint, lane->next_point);

  /* The time of a point can be that of the end of a batch, whose samples come after it. */
  return point->time < reader->stop ||
          (lane->stream == reader->file->index->samples && reader->batched.length > 0)
      ? point
      : NULL;
}

/* Reads the block at @offset, into every lane that needs it next. */
static gboolean
load_block (PlugPlmReader *reader, guint64 offset, GError **error)
{
  PlugPlmStream *samples = reader->file->index->samples;
  PlugPlmRecord record;
  PlugPlmRead result;

  for (guint i = 0; i < reader->lanes->len; i++) {
    Lane *lane = get_lane (reader, i);
    const PlugPlmPoint *point = next_point (reader, lane);

    lane->is_loading =
        point != NULL && point->offset == offset && lane->packets.length < LONG_QUEUE;
    lane->next_point += lane->is_loading ? 1 : 0;
  }

  plug_plm_record_reader_seek (reader->records, offset);
  do
    result = read_record (reader, &record, error);
  while (
      result != PLUG_PLM_READ_ERROR && !plug_plm_record_reader_is_between_blocks (reader->records));

  if (samples != NULL && next_point (reader, get_lane (reader, samples->place)) == NULL)
    release_batched (reader, TRUE);
  return result != PLUG_PLM_READ_ERROR;
}

static gboolean
read_on (PlugPlmReader *reader, GError **error)
{
  PlugPlmRecord record;
  PlugPlmRead result = read_record (reader, &record, error);

  if (result == PLUG_PLM_READ_OK && record.sample.time != PLUG_PLM_NO_TIME) {
    reader->is_before_start &= record.sample.time <= reader->start;
    reader->is_at_end =
        reader->stop != PLUG_PLM_NO_TIME && record.sample.time > reader->stop + MAX_LATENESS;
  }
  reader->is_at_end |= result == PLUG_PLM_READ_END;
  if (reader->is_at_end) {
    reader->is_before_start = FALSE;
    release_batched (reader, TRUE);
  }
  return result != PLUG_PLM_READ_ERROR;
}

/* When the next packet of @lane begins, as far as is known, or PLUG_PLM_NO_TIME. */
static guint64
next_time (const PlugPlmReader *reader, const Lane *lane)
{
  if (lane->packets.length > 0) {
    const PlugPlmPacket *packet = lane->packets.head->data;

    return packet->time != PLUG_PLM_NO_TIME ? packet->time : lane->last_time;
  }

  const PlugPlmPoint *point = next_point (reader, lane);

  if (point == NULL)
    return PLUG_PLM_NO_TIME;
  /* A sample can be earlier than its point says. */
  return lane->stream->kind == PLUG_PLM_SAMPLES ? lane->last_time : point->time;
}

static Lane *
find_earliest_lane (const PlugPlmReader *reader)
{
  guint64 earliest = PLUG_PLM_NO_TIME;
  Lane *found = NULL;

  for (guint i = 0; i < reader->lanes->len; i++) {
    Lane *lane = get_lane (reader, i);
    guint64 time = next_time (reader, lane);

    if (time < earliest ||
        (found != NULL && time == earliest && lane->stream->kind < found->stream->kind)) {
      earliest = time;
      found = lane;
    }
  }
  return found;
}

PlugPlmPacket *
plug_plm_reader_next (PlugPlmReader *reader, GError **error)
{
  gboolean merges = reader->file->has_entry_points;

  for (;;) {
    Lane *lane = !merges && reader->is_before_start ? NULL : find_earliest_lane (reader);

    if (lane != NULL && lane->packets.length > 0) {
      lane->last_time = next_time (reader, lane);
      return g_queue_pop_head (&lane->packets);
    }
    if (lane == NULL && (merges || reader->is_at_end))
      return NULL;
    if (!(lane != NULL ? load_block (reader, next_point (reader, lane)->offset, error)
                       : read_on (reader, error)))
      return NULL;
  }
}

gboolean
plug_plm_reader_has_ended (const PlugPlmReader *reader, guint stream)
{
  return (reader->file->has_entry_points || reader->is_at_end) &&
      next_time (reader, get_lane (reader, stream)) == PLUG_PLM_NO_TIME;
}

char *
plug_plm_reader_take_warning (PlugPlmReader *reader)
{
  return g_queue_pop_head (&reader->warnings);
}
