#include "plm/merge.h"

/* A lane with this many packets waiting leaves another lane's block to be read again later. */
#define LONG_QUEUE 1024

/* The next block of @lane, or NULL if it needs no more. */
static const PlugPlmPoint *
next_point (const PlugPlmDemuxer *demuxer, const PlugPlmLane *lane)
{
  if (!lane->is_wanted || lane->next_point >= lane->stream->points->len)
    return NULL;

  const PlugPlmPoint *point = plug_plm_stream_point (lane->stream, lane->next_point);
  /* A point after a batch has the time of the batch's end, but may hold earlier samples. */
  gboolean is_in_batch =
      lane->stream == demuxer->file->index->samples && demuxer->batched.length > 0;

  return point->time < demuxer->stop || is_in_batch ? point : NULL;
}

/* Tells @lane what the index says is lost after its last block. If it will read no more blocks, no
 * packet will come to end the loss, so this does. */
static void
note_listed_loss (const PlugPlmDemuxer *demuxer, PlugPlmLane *lane)
{
  const PlugPlmStream *stream = lane->stream;

  if (lane->next_point < stream->points->len) {
    const PlugPlmPoint *point = plug_plm_stream_point (stream, lane->next_point);

    plug_plm_lane_suspect_loss (lane, point->lost_from);
    if (next_point (demuxer, lane) == NULL)
      plug_plm_lane_end_loss (lane, point->time);
  } else {
    plug_plm_lane_suspect_loss (lane, stream->lost_from);
    plug_plm_lane_end_loss (lane, stream->is_end_lost ? PLUG_NO_TIME : stream->end);
  }
}

/* The block that @lane is loading has turned out to be damaged. */
static void
note_damaged_block (const PlugPlmDemuxer *demuxer, PlugPlmLane *lane)
{
  const PlugPlmPoint *point = plug_plm_stream_point (lane->stream, lane->next_point - 1);

  plug_plm_lane_suspect_loss (lane, MAX (point->time, lane->stream->start));
}

static void
for_each_loading (
    const PlugPlmDemuxer *demuxer, void (*func) (const PlugPlmDemuxer *, PlugPlmLane *))
{
  for (guint i = 0; i < demuxer->lanes->len; i++) {
    if (plug_plm_demuxer_lane (demuxer, i)->is_loading)
      func (demuxer, plug_plm_demuxer_lane (demuxer, i));
  }
}

void
plug_plm_merge_begin (PlugPlmDemuxer *demuxer)
{
  for_each_loading (demuxer, note_listed_loss);
}

guint64
plug_plm_merge_next_time (const PlugPlmDemuxer *demuxer, const PlugPlmLane *lane)
{
  const PlugPlmPoint *point = next_point (demuxer, lane);

  if (point == NULL)
    return PLUG_NO_TIME;
  /* A sample can be earlier than its point says. */
  if (lane->stream->kind == PLUG_STREAM_SAMPLES)
    return lane->last_time;
  return MIN (point->time, plug_plm_lane_get_loss_start (lane));
}

gboolean
plug_plm_merge_load (PlugPlmDemuxer *demuxer, const PlugPlmLane *lane, GError **error)
{
  guint64 offset = next_point (demuxer, lane)->offset;
  const PlugPlmStream *samples = demuxer->file->index->samples;
  PlugPlmRecord record;
  PlugPlmRead result;
  gboolean is_loss;

  for (guint i = 0; i < demuxer->lanes->len; i++) {
    PlugPlmLane *each = plug_plm_demuxer_lane (demuxer, i);
    const PlugPlmPoint *point = next_point (demuxer, each);

    each->is_loading =
        point != NULL && point->offset == offset && each->packets.length < LONG_QUEUE;
    each->next_point += each->is_loading ? 1 : 0;
  }

  plug_plm_record_reader_seek (demuxer->records, offset);
  do {
    result = plug_plm_demuxer_read (demuxer, &record, &is_loss, error);
    if (is_loss)
      for_each_loading (demuxer, note_damaged_block);
  } while (result != PLUG_PLM_READ_ERROR &&
      !plug_plm_record_reader_is_between_blocks (demuxer->records));

  if (samples != NULL &&
      next_point (demuxer, plug_plm_demuxer_lane (demuxer, samples->place)) == NULL)
    plug_plm_demuxer_release_batch (demuxer, TRUE);
  for_each_loading (demuxer, note_listed_loss);
  return result != PLUG_PLM_READ_ERROR;
}
