#include "plm/lane.h"

/* Opus needs 80 ms to converge. Twice that leaves no audible trace of the seek. */
#define OPUS_PREROLL ((guint64) 160 * PLUG_MILLISECOND)

/* A smaller hole between packets is only the rounding of their times. */
#define MIN_HOLE ((guint64) PLUG_MILLISECOND / 10)

/* The latest time from which @stream can be decoded so as to be right at @start. */
static guint64
decoding_start (const PlugPlmStream *stream, guint64 start)
{
  for (guint i = 0; stream->kind == PLUG_STREAM_AUDIO && i < stream->setups->len; i++) {
    if (((PlugSetup *) stream->setups->pdata[i])->encoding == PLUG_ENCODING_OPUS)
      return start - MIN (start, OPUS_PREROLL);
  }
  return start;
}

static guint
find_start_point (const PlugPlmStream *stream, guint64 from)
{
  guint found = 0;

  /* Samples at exactly @from may also lie at the end of an earlier block. */
  if (stream->kind == PLUG_STREAM_SAMPLES && from > 0)
    from--;
  for (guint i = 0; i < stream->points->len && from > 0; i++) {
    const PlugPlmPoint *point = plug_plm_stream_point (stream, i);

    if (point->time > from)
      break;
    if (point->key_time <= from)
      found = i;
  }
  return found;
}

void
plug_plm_lane_init (PlugPlmLane *lane, const PlugPlmStream *stream, guint64 start, guint64 stop)
{
  *lane = (PlugPlmLane){
    .stream = stream,
    .start = decoding_start (stream, start),
    .stop = stop,
    .previous = PLUG_NO_TIME,
    .lost_from = PLUG_NO_TIME,
  };
  lane->next_point = find_start_point (stream, lane->start);
}

void
plug_plm_lane_clear (PlugPlmLane *lane)
{
  g_queue_clear_full (&lane->packets, (GDestroyNotify) plug_packet_free);
  g_clear_pointer (&lane->setup, plug_setup_unref);
}

static gboolean
is_key (const PlugPacket *packet)
{
  return packet->setup != NULL &&
      plug_encoding_is_key (packet->setup->encoding, packet->data == NULL, packet->is_delta);
}

/* Takes @packet. */
static void
enqueue (PlugPlmLane *lane, PlugPacket *packet)
{
  PlugPacket *last = g_queue_peek_tail (&lane->packets);
  gboolean is_sample = lane->stream->kind == PLUG_STREAM_SAMPLES;

  if (packet->time != PLUG_NO_TIME &&
      (packet->time >= lane->stop || (is_sample && packet->time < lane->start))) {
    plug_packet_free (packet);
    return;
  }
  if (last != NULL && last->time < packet->time && packet->time <= lane->start && is_key (packet))
    g_queue_clear_full (&lane->packets, (GDestroyNotify) plug_packet_free);
  packet->stream = lane->stream->place;
  g_queue_push_tail (&lane->packets, packet);
}

/* NULL for samples, which have no gaps. */
static PlugSetup *
setup_for_gap (const PlugPlmLane *lane)
{
  GPtrArray *setups = lane->stream->setups;

  return lane->setup != NULL || setups->len == 0 ? lane->setup : setups->pdata[0];
}

static guint64
frame_duration (const PlugSetup *setup)
{
  return setup != NULL && setup->header != NULL ? plug_header_frame_duration (setup->header) : 0;
}

void
plug_plm_lane_suspect_loss (PlugPlmLane *lane, guint64 time)
{
  lane->lost_from = MIN (lane->lost_from, time);
}

guint64
plug_plm_lane_get_loss_start (const PlugPlmLane *lane)
{
  return MAX (lane->lost_from, lane->end);
}

void
plug_plm_lane_end_loss (PlugPlmLane *lane, guint64 time)
{
  PlugPlmLoss loss = { lane->stream, plug_plm_lane_get_loss_start (lane), time, lane->previous,
    time != PLUG_NO_TIME ? setup_for_gap (lane) : NULL };

  lane->lost_from = PLUG_NO_TIME;
  /* Frames jitter, so less than half a frame is no loss. */
  if (loss.start >= time || time - loss.start < MAX (frame_duration (loss.setup) / 2, MIN_HOLE))
    return;
  if (lane->losses != NULL)
    g_array_append_val (lane->losses, loss);
  lane->is_after_gap = TRUE;
  if (loss.setup != NULL)
    enqueue (lane, plug_packet_new (loss.setup, loss.start, time - loss.start, NULL));
}

void
plug_plm_lane_add (PlugPlmLane *lane, PlugPacket *packet)
{
  gboolean follows_loss = lane->lost_from != PLUG_NO_TIME;

  /* Damage can move a block. Drop its packets, so that time never goes back. */
  if (follows_loss && packet->setup != NULL && lane->previous != PLUG_NO_TIME &&
      packet->time < lane->previous) {
    plug_packet_free (packet);
    return;
  }
  if (packet->time != PLUG_NO_TIME) {
    if (follows_loss)
      plug_plm_lane_end_loss (lane, packet->time);
    /* A copy of a damaged file can have a hole in its audio with no gap. */
    packet->follows_loss = lane->is_after_gap ||
        (lane->stream->kind == PLUG_STREAM_AUDIO && plug_plm_lane_has_begun (lane) &&
            lane->end > lane->previous && packet->duration != PLUG_NO_TIME &&
            packet->time > lane->end + packet->duration / 2);
    lane->is_after_gap = packet->data == NULL;
    lane->previous = packet->time;
    lane->end = packet->time +
        (packet->duration != PLUG_NO_TIME ? packet->duration : frame_duration (packet->setup));
  }
  if (packet->setup != lane->setup) {
    g_clear_pointer (&lane->setup, plug_setup_unref);
    lane->setup = plug_setup_ref (packet->setup);
  }
  enqueue (lane, packet);
}

void
plug_plm_lane_add_gap (PlugPlmLane *lane, guint64 time, guint64 duration)
{
  if (setup_for_gap (lane) != NULL)
    plug_plm_lane_add (lane, plug_packet_new (setup_for_gap (lane), time, duration, NULL));
}
