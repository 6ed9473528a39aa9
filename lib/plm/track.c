#include "plm/track.h"

#include "base/error.h"
#include "base/limits.h"
#include "base/unique-name.h"
#include "base/units.h"
#include "plm/batch.h"
#include "plm/messages.h"

#define BATCH_DURATION (10 * PLUG_SECOND)
#define BATCH_SIZE (4 << 20)

/* Longer runs of PCM are split, so that each fits a block and a seek reads little. */
#define MAX_PCM_SIZE (32 << 10)

/* About what a queued packet takes besides its data. */
#define PACKET_OVERHEAD 192

PlugPlmTrack *
plug_plm_track_new (
    PlugStreamKind kind, guint order, gboolean is_for_scene, GHashTable *taken_names)
{
  PlugPlmTrack *track = g_new0 (PlugPlmTrack, 1);

  track->kind = kind;
  track->order = order;
  track->is_for_scene = is_for_scene;
  track->taken_names = taken_names;
  if (plug_plm_track_feeds_scene (track))
    track->decoder = plug_decoder_new ();
  return track;
}

void
plug_plm_track_free (PlugPlmTrack *track)
{
  while (track->queue.length > 0)
    plug_packet_free (plug_plm_track_pop (track));
  g_queue_clear_full (&track->batch, (GDestroyNotify) plug_packet_free);
  g_clear_pointer (&track->setup, plug_setup_unref);
  g_clear_pointer (&track->written_setup, plug_setup_unref);
  g_clear_pointer (&track->decoder, plug_decoder_free);
  g_free (track);
}

static const char *
claim_name (PlugPlmTrack *track, const char *wanted)
{
  if (wanted == NULL || *wanted == '\0')
    wanted = track->kind == PLUG_STREAM_AUDIO ? "audio" : "animation";
  return plug_unique_name (track->taken_names, wanted);
}

gboolean
plug_plm_track_set_setup (PlugPlmTrack *track, PlugSetup *setup, GError **error)
{
  g_return_val_if_fail (plug_encoding_kind (setup->encoding) == track->kind, FALSE);

  const char *name = track->setup != NULL ? track->setup->name : claim_name (track, setup->name);
  PlugSetup *named = plug_setup_rename (setup, name, setup->player_id, error);

  if (named == NULL)
    return FALSE;
  g_clear_pointer (&track->setup, plug_setup_unref);
  track->setup = named;
  return TRUE;
}

static gsize
packet_size (const PlugPacket *packet)
{
  return PACKET_OVERHEAD + (packet->data != NULL ? g_bytes_get_size (packet->data) : 0);
}

static void
advance_turn (PlugPlmTrack *track, guint64 time)
{
  if (time == PLUG_NO_TIME)
    return;
  /* A frame must come before its SceneFrame, although coding may have made it a little later. */
  if (plug_plm_track_feeds_scene (track))
    time -= MIN (time, PLUG_PLM_JOIN_TOLERANCE);
  track->next_turn = MAX (track->next_turn, time + 1);
}

static void
enqueue (PlugPlmTrack *track, PlugPacket *packet)
{
  PlugPlmQueued *queued = g_new (PlugPlmQueued, 1);

  advance_turn (track, packet->time);
  *queued = (PlugPlmQueued){ packet, track->next_turn };
  g_queue_push_tail (&track->queue, queued);
  track->queued_size += packet_size (packet);
}

const PlugPlmQueued *
plug_plm_track_peek (const PlugPlmTrack *track)
{
  return track->queue.head != NULL ? track->queue.head->data : NULL;
}

PlugPacket *
plug_plm_track_pop (PlugPlmTrack *track)
{
  g_autofree PlugPlmQueued *queued = g_queue_pop_head (&track->queue);

  track->queued_size -= packet_size (queued->packet);
  track->n_due -= MIN (track->n_due, 1);
  return queued->packet;
}

static void
close_batch (PlugPlmTrack *track)
{
  GQueue packed = G_QUEUE_INIT;

  if (track->batch.length > 0)
    plug_plm_batch_pack (&track->batch, &packed);
  while (packed.length > 0)
    enqueue (track, g_queue_pop_head (&packed));
  track->batch_size = 0;
}

static void
close_batch_if_due (PlugPlmTrack *track, guint64 time)
{
  const PlugPacket *first = g_queue_peek_head (&track->batch);

  if (first != NULL &&
      (track->batch_size >= BATCH_SIZE || track->batch.length >= PLUG_PLM_MAX_BATCH_LENGTH ||
          (time != PLUG_NO_TIME && time >= first->time + BATCH_DURATION)))
    close_batch (track);
}

static gboolean
add_sample (PlugPlmTrack *track, const PlugPacket *packet, GError **error)
{
  PlugPlmSample sample;

  if (!plug_plm_sample_parse_bytes (packet->data, &sample))
    return plug_fail (
        error, PLUG_ERROR_INVALID, "a sample is not a PackedSample with a typed payload");
  if (plug_plm_sample_is (&sample, PLUG_PLM_TYPE_STREAM) ||
      plug_plm_sample_is (&sample, PLUG_PLM_TYPE_PACKET) ||
      plug_plm_sample_is (&sample, PLUG_PLM_TYPE_SCENE_GAP) ||
      plug_plm_sample_is (&sample, PLUG_PLM_TYPE_BATCH))
    return plug_fail (error, PLUG_ERROR_INVALID, "a sample has one of the container's own types");

  PlugPacket *stamped = plug_packet_new (NULL, packet->time, PLUG_NO_TIME,
      sample.time == packet->time ? g_bytes_ref (packet->data)
                                  : plug_plm_sample_restamp (packet->data, packet->time));

  sample.time = packet->time;
  close_batch_if_due (track, packet->time);
  if (track->batch.length == 0 && (track->is_for_scene || !plug_plm_batch_accepts (&sample))) {
    enqueue (track, stamped);
    return TRUE;
  }
  if (track->batch.length == 0)
    advance_turn (track, packet->time);
  g_queue_push_tail (&track->batch, stamped);
  track->batch_size += packet_size (stamped);
  return TRUE;
}

static guint64
samples_to_time (guint64 n_samples, guint rate)
{
  return n_samples * PLUG_SECOND / rate;
}

static void
add_pcm (PlugPlmTrack *track, const PlugPacket *packet, guint frame_size)
{
  guint rate = track->setup->rate;
  gsize n_samples = g_bytes_get_size (packet->data) / frame_size;
  gsize step = MAX_PCM_SIZE / frame_size;
  guint64 duration = packet->duration != PLUG_NO_TIME && n_samples <= step
      ? packet->duration
      : samples_to_time (n_samples, rate);

  for (gsize first = 0; first < n_samples; first += step) {
    gsize next = MIN (first + step, n_samples);
    guint64 start = samples_to_time (first, rate);
    guint64 end = next == n_samples ? duration : samples_to_time (next, rate);

    enqueue (track,
        plug_packet_new (track->setup, packet->time + start, end - start,
            g_bytes_new_from_bytes (
                packet->data, first * frame_size, (next - first) * frame_size)));
  }
}

static void
add_decoded (PlugPlmTrack *track, const PlugPacket *packet)
{
  gsize size = track->setup->header->n_values * sizeof (float);

  plug_decoder_push (track->decoder, packet, NULL);
  for (PlugClipEntry entry; plug_decoder_next (track->decoder, &entry);)
    enqueue (track,
        plug_packet_new (track->setup, MIN (entry.time, PLUG_MAX_TIME), entry.duration,
            entry.values != NULL ? g_bytes_new (entry.values, size) : NULL));
}

gboolean
plug_plm_track_add (PlugPlmTrack *track, PlugPacket *packet, GError **error)
{
  g_autoptr (PlugPacket) owned = packet;
  gsize size = packet->data != NULL ? g_bytes_get_size (packet->data) : 0;
  gboolean is_sample = track->kind == PLUG_STREAM_SAMPLES;

  g_return_val_if_fail (is_sample ? packet->data != NULL : track->setup != NULL, FALSE);

  if ((packet->time > PLUG_MAX_TIME && !(is_sample && packet->time == PLUG_NO_TIME)) ||
      (packet->duration > PLUG_MAX_TIME && packet->duration != PLUG_NO_TIME))
    return plug_fail (error, PLUG_ERROR_LIMIT, "a time is past the limit of 146 years");
  if (size > PLUG_MAX_RECORD_SIZE)
    return plug_fail (error, PLUG_ERROR_LIMIT, "a record is larger than the limit of 256 MiB");

  track->is_skipped = FALSE;
  if (is_sample)
    return add_sample (track, packet, error);

  if (packet->data != NULL && !plug_plm_setup_check_size (track->setup, size, error))
    return FALSE;

  guint frame_size = plug_setup_frame_size (track->setup);

  g_clear_pointer (&packet->setup, plug_setup_unref);
  packet->setup = plug_setup_ref (track->setup);
  if (track->decoder != NULL && track->setup->encoding != PLUG_ENCODING_RAW)
    add_decoded (track, packet);
  else if (packet->data != NULL && frame_size > 0)
    add_pcm (track, packet, frame_size);
  else
    enqueue (track, g_steal_pointer (&owned));
  return TRUE;
}

void
plug_plm_track_advance (PlugPlmTrack *track, guint64 time)
{
  close_batch_if_due (track, time);
  if (track->batch.length == 0 && time <= PLUG_MAX_TIME)
    advance_turn (track, time);
}

void
plug_plm_track_skip (PlugPlmTrack *track)
{
  close_batch (track);
  track->is_skipped = TRUE;
}

void
plug_plm_track_end (PlugPlmTrack *track)
{
  close_batch (track);
  track->has_ended = TRUE;
}

void
plug_plm_track_flush (PlugPlmTrack *track)
{
  close_batch (track);
  track->n_due = track->queue.length;
}

gsize
plug_plm_track_queued_size (const PlugPlmTrack *track)
{
  return track->queued_size;
}

guint64
plug_plm_track_queued_time (const PlugPlmTrack *track)
{
  return track->queue.length > 0 ? track->next_turn - plug_plm_track_peek (track)->turn : 0;
}

gboolean
plug_plm_track_is_awaited (const PlugPlmTrack *track)
{
  return track->is_awaited && track->queue.length == 0 && !track->is_skipped && !track->has_ended;
}
