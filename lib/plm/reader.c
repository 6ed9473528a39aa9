/* Hands out the earliest packet among the demuxer's lanes. merge.c fills the lanes if the file has
 * entry points. Any other file is read here, record by record from the top. */
#include "plm/reader.h"

#include "plm/index-wire.h"
#include "plm/merge.h"

/* Reading from the top ends this long after the stop time, since records can be out of order. */
#define MAX_LATENESS (30 * PLUG_SECOND)

struct _PlugPlmReader {
  PlugPlmDemuxer demuxer;
  gboolean is_before_start; /* these two are for reading from the top */
  gboolean is_at_end;
};

PlugPlmReader *
plug_plm_reader_new (PlugPlmFile *file, int stream)
{
  PlugPlmReader *reader = g_new0 (PlugPlmReader, 1);

  plug_plm_demuxer_init (&reader->demuxer, file, stream);
  plug_plm_reader_seek (reader, 0, PLUG_NO_TIME);
  return reader;
}

void
plug_plm_reader_free (PlugPlmReader *reader)
{
  plug_plm_demuxer_clear (&reader->demuxer);
  g_free (reader);
}

static gboolean
merges (const PlugPlmReader *reader)
{
  return reader->demuxer.file->has_entry_points;
}

void
plug_plm_reader_seek (PlugPlmReader *reader, guint64 start, guint64 stop)
{
  reader->is_before_start = start > 0;
  reader->is_at_end = FALSE;
  plug_plm_demuxer_reset (&reader->demuxer, start, stop);
  if (merges (reader))
    plug_plm_merge_begin (&reader->demuxer);
}

void
plug_plm_reader_list_losses (PlugPlmReader *reader, GArray *losses)
{
  reader->demuxer.losses = losses;
  plug_plm_reader_seek (reader, reader->demuxer.start, reader->demuxer.stop);
}

/* Whether the stored index, in @listed, has blocks of @stream after the last that was found. */
static gboolean
lacks_last_blocks (const PlugPlmStream *stream, const PlugPlmStream *listed)
{
  return listed != NULL && listed->points->len > 0 && stream->points->len > 0 &&
      plug_plm_stream_point (listed, listed->points->len - 1)->time >
      plug_plm_stream_point (stream, stream->points->len - 1)->time;
}

/* Ends the losses that are still open at the end of the file, where the stored index says that each
 * stream ended. */
static void
end_losses (PlugPlmDemuxer *demuxer)
{
  const PlugPlmIndex *index = demuxer->file->index;
  g_autoptr (PlugPlmIndex) stored = plug_plm_index_unpack_times (demuxer->records->status.index);

  for (guint i = 0; i < demuxer->lanes->len; i++) {
    PlugPlmLane *lane = plug_plm_demuxer_lane (demuxer, i);
    const PlugPlmStream *listed = plug_plm_index_find_like (stored, lane->stream);

    if (lane->is_wanted &&
        lacks_last_blocks (lane->stream == index->scene ? index->samples : lane->stream, listed))
      plug_plm_lane_suspect_loss (lane, listed->start);
    plug_plm_lane_end_loss (lane, listed != NULL ? listed->end : PLUG_NO_TIME);
  }
}

static gboolean
read_next_record (PlugPlmReader *reader, GError **error)
{
  PlugPlmDemuxer *demuxer = &reader->demuxer;
  PlugPlmRecord record;
  gboolean is_loss;
  PlugPlmRead result = plug_plm_demuxer_read (demuxer, &record, &is_loss, error);

  for (guint i = 0; is_loss && i < demuxer->lanes->len; i++) {
    PlugPlmLane *lane = plug_plm_demuxer_lane (demuxer, i);

    if (lane->is_wanted)
      plug_plm_lane_suspect_loss (
          lane, plug_plm_lane_has_begun (lane) ? 0 : demuxer->records->intact_until);
  }
  if (result == PLUG_PLM_READ_OK && record.sample.time != PLUG_NO_TIME) {
    reader->is_before_start &= record.sample.time <= demuxer->start;
    reader->is_at_end =
        demuxer->stop != PLUG_NO_TIME && record.sample.time > demuxer->stop + MAX_LATENESS;
  }
  reader->is_at_end |= result == PLUG_PLM_READ_END;
  if (reader->is_at_end) {
    reader->is_before_start = FALSE;
    plug_plm_demuxer_release_batch (demuxer, TRUE);
  }
  if (result == PLUG_PLM_READ_END)
    end_losses (demuxer);
  return result != PLUG_PLM_READ_ERROR;
}

/* When the next packet of @lane begins, as far as is known, or PLUG_NO_TIME. */
static guint64
next_time (const PlugPlmReader *reader, const PlugPlmLane *lane)
{
  if (lane->packets.length == 0)
    return merges (reader) ? plug_plm_merge_next_time (&reader->demuxer, lane) : PLUG_NO_TIME;

  const PlugPacket *packet = lane->packets.head->data;

  return packet->time != PLUG_NO_TIME ? packet->time : lane->last_time;
}

static PlugPlmLane *
find_earliest_lane (const PlugPlmReader *reader)
{
  guint64 earliest = PLUG_NO_TIME;
  PlugPlmLane *found = NULL;

  for (guint i = 0; i < reader->demuxer.lanes->len; i++) {
    PlugPlmLane *lane = plug_plm_demuxer_lane (&reader->demuxer, i);
    guint64 time = next_time (reader, lane);

    if (time < earliest ||
        (found != NULL && time == earliest && lane->stream->kind < found->stream->kind)) {
      earliest = time;
      found = lane;
    }
  }
  return found;
}

PlugPacket *
plug_plm_reader_next (PlugPlmReader *reader, GError **error)
{
  for (;;) {
    PlugPlmLane *lane =
        reader->is_before_start && !merges (reader) ? NULL : find_earliest_lane (reader);

    if (lane != NULL && lane->packets.length > 0) {
      lane->last_time = next_time (reader, lane);
      return g_queue_pop_head (&lane->packets);
    }
    if (lane == NULL && (merges (reader) || reader->is_at_end))
      return NULL;
    if (!(lane != NULL ? plug_plm_merge_load (&reader->demuxer, lane, error)
                       : read_next_record (reader, error)))
      return NULL;
  }
}

gboolean
plug_plm_reader_has_ended (const PlugPlmReader *reader, guint stream)
{
  return (merges (reader) || reader->is_at_end) &&
      next_time (reader, plug_plm_demuxer_lane (&reader->demuxer, stream)) == PLUG_NO_TIME;
}

char *
plug_plm_reader_pop_warning (PlugPlmReader *reader)
{
  return g_queue_pop_head (&reader->demuxer.warnings);
}
