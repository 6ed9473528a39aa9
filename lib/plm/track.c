#include "plm/track.h"

#include "base/error.h"
#include "base/limits.h"
#include "base/units.h"
#include "codec/curves.h"
#include "plm/batch.h"
#include "plm/fields.h"
#include "plm/messages.h"

#define BATCH_DURATION (10 * PLUG_SECOND)
#define BATCH_SIZE (4 << 20)

/* Longer runs of PCM are split, so that each fits a block and a seek reads little. */
#define MAX_PCM_SIZE (32 << 10)

/* About what a queued packet takes besides its data. */
#define PACKET_OVERHEAD 192

PlugPlmTrack *
plug_plm_track_new (PlugPlmKind kind, guint rank, PlugPlmLayout layout, GHashTable *taken_names)
{
  PlugPlmTrack *track = g_new0 (PlugPlmTrack, 1);

  track->kind = kind;
  track->rank = rank;
  track->layout = layout;
  track->taken_names = taken_names;
  return track;
}

void
plug_plm_track_free (PlugPlmTrack *track)
{
  while (track->queue.length > 0)
    plug_plm_packet_free (plug_plm_track_pop (track));
  g_queue_clear_full (&track->batch, (GDestroyNotify) plug_plm_packet_free);
  g_clear_pointer (&track->setup, plug_plm_setup_unref);
  g_clear_pointer (&track->written_setup, plug_plm_setup_unref);
  g_free (track);
}

static const char *
claim_name (PlugPlmTrack *track, const char *wanted)
{
  const char *base = track->kind == PLUG_PLM_AUDIO ? "audio" : "animation";

  if (wanted != NULL && *wanted != '\0')
    base = wanted;

  char *name = g_strdup (base);

  for (guint number = 2; g_hash_table_contains (track->taken_names, name); number++) {
    g_free (name);
    name = g_strdup_printf ("%s#%u", base, number);
  }
  g_hash_table_add (track->taken_names, name);
  return name;
}

gboolean
plug_plm_track_set_setup (PlugPlmTrack *track, PlugPlmSetup *setup, GError **error)
{
  g_return_val_if_fail (plug_plm_encoding_kind (setup->encoding) == track->kind, FALSE);

  if (track->layout == PLUG_PLM_LAYOUT_PLUME && setup->encoding == PLUG_PLM_DELTA)
    return plug_fail (error, PLUG_ERROR_UNSUPPORTED,
        "PLUME's layout cannot hold the delta frames of \"%s\": decode them first", setup->name);

  const char *name = track->setup != NULL ? track->setup->name : claim_name (track, setup->name);
  PlugPlmSetup *named = plug_plm_setup_rename (setup, name, setup->player_id, error);

  if (named == NULL)
    return FALSE;
  g_clear_pointer (&track->setup, plug_plm_setup_unref);
  track->setup = named;
  return TRUE;
}

static gsize
packet_size (const PlugPlmPacket *packet)
{
  return PACKET_OVERHEAD + (packet->data != NULL ? g_bytes_get_size (packet->data) : 0);
}

static void
move_on (PlugPlmTrack *track, guint64 time)
{
  if (time == PLUG_PLM_NO_TIME)
    return;
  /* A frame must come before its SceneFrame, although coding may have made it a little later. */
  if (track->layout == PLUG_PLM_LAYOUT_PLUME && track->kind == PLUG_PLM_ANIMATION)
    time -= MIN (time, PLUG_PLM_JOIN_TOLERANCE);
  track->next_turn = MAX (track->next_turn, time + 1);
}

static void
enqueue (PlugPlmTrack *track, PlugPlmPacket *packet)
{
  PlugPlmQueued *queued = g_new (PlugPlmQueued, 1);

  move_on (track, packet->time);
  *queued = (PlugPlmQueued){ packet, track->next_turn };
  g_queue_push_tail (&track->queue, queued);
  track->queued_size += packet_size (packet);
}

const PlugPlmQueued *
plug_plm_track_peek (const PlugPlmTrack *track)
{
  return track->queue.head != NULL ? track->queue.head->data : NULL;
}

PlugPlmPacket *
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
  const PlugPlmPacket *first = g_queue_peek_head (&track->batch);

  if (first != NULL &&
      (track->batch_size >= BATCH_SIZE || track->batch.length >= PLUG_PLM_MAX_BATCH_LENGTH ||
          (time != PLUG_PLM_NO_TIME && time >= first->time + BATCH_DURATION)))
    close_batch (track);
}

static gboolean
add_sample (PlugPlmTrack *track, const PlugPlmPacket *packet, GError **error)
{
  PlugCursor bytes = plug_cursor_from_bytes (packet->data);
  PlugPlmSample sample;

  if (!plug_plm_sample_parse (bytes.at, plug_cursor_left (&bytes), &sample))
    return plug_fail (
        error, PLUG_ERROR_INVALID, "a sample is not a PackedSample with a typed payload");
  if (plug_plm_sample_is (&sample, PLUG_PLM_TYPE_STREAM) ||
      plug_plm_sample_is (&sample, PLUG_PLM_TYPE_PACKET) ||
      plug_plm_sample_is (&sample, PLUG_PLM_TYPE_BATCH))
    return plug_fail (error, PLUG_ERROR_INVALID, "a sample has one of the container's own types");

  PlugPlmPacket *stamped = plug_plm_packet_new (NULL, packet->time, PLUG_PLM_NO_TIME,
      sample.time == packet->time ? g_bytes_ref (packet->data)
                                  : plug_plm_sample_restamp (packet->data, packet->time));

  sample.time = packet->time;
  close_batch_if_due (track, packet->time);
  if (track->batch.length == 0 &&
      (track->layout != PLUG_PLM_LAYOUT_PLUG || !plug_plm_batch_takes (&sample))) {
    enqueue (track, stamped);
    return TRUE;
  }
  if (track->batch.length == 0)
    move_on (track, packet->time);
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
add_pcm (PlugPlmTrack *track, const PlugPlmPacket *packet, guint frame_size)
{
  guint rate = track->setup->rate;
  gsize n_samples = g_bytes_get_size (packet->data) / frame_size;
  gsize step = MAX_PCM_SIZE / frame_size;
  guint64 duration = packet->duration != PLUG_PLM_NO_TIME && n_samples <= step
      ? packet->duration
      : samples_to_time (n_samples, rate);

  for (gsize first = 0; first < n_samples; first += step) {
    gsize next = MIN (first + step, n_samples);
    guint64 start = samples_to_time (first, rate);
    guint64 end = next == n_samples ? duration : samples_to_time (next, rate);

    enqueue (track,
        plug_plm_packet_new (track->setup, packet->time + start, end - start,
            g_bytes_new_from_bytes (
                packet->data, first * frame_size, (next - first) * frame_size)));
  }
}

static gboolean
add_decoded (PlugPlmTrack *track, const PlugPlmPacket *packet, GError **error)
{
  PlugHeader *header = track->setup->header;
  PlugCursor chunk = plug_cursor_from_bytes (packet->data);
  g_autoptr (PlugClip) clip = plug_clip_new (header->n_values);

  if (!plug_curves_decode (
          header, chunk.at, plug_cursor_left (&chunk), packet->time, clip, NULL, error))
    return FALSE;
  for (guint i = 0; i < clip->n_frames; i++)
    enqueue (track,
        plug_plm_packet_new (track->setup, MIN (clip->times[i], PLUG_PLM_MAX_TIME),
            PLUG_PLM_NO_TIME,
            g_bytes_new (plug_clip_frame (clip, i), header->n_values * sizeof (float))));
  return TRUE;
}

gboolean
plug_plm_track_add (PlugPlmTrack *track, PlugPlmPacket *packet, GError **error)
{
  g_autoptr (PlugPlmPacket) owned = packet;
  gsize size = packet->data != NULL ? g_bytes_get_size (packet->data) : 0;
  gboolean is_sample = track->kind == PLUG_PLM_SAMPLES;

  g_return_val_if_fail (is_sample ? packet->data != NULL : track->setup != NULL, FALSE);

  if ((packet->time > PLUG_PLM_MAX_TIME && !(is_sample && packet->time == PLUG_PLM_NO_TIME)) ||
      (packet->duration > PLUG_PLM_MAX_TIME && packet->duration != PLUG_PLM_NO_TIME))
    return plug_fail (error, PLUG_ERROR_LIMIT, "a time is past the limit of 146 years");
  if (size > PLUG_MAX_RECORD_SIZE)
    return plug_fail (error, PLUG_ERROR_LIMIT, "a record is larger than the limit of 256 MiB");

  track->is_skipped = FALSE;
  if (is_sample)
    return add_sample (track, packet, error);

  if (packet->data != NULL) {
    guint frame_size = plug_plm_setup_frame_size (track->setup);

    if (!plug_plm_setup_check_size (track->setup, size, error))
      return FALSE;
    if (track->layout == PLUG_PLM_LAYOUT_PLUME && track->setup->encoding == PLUG_PLM_CURVES)
      return add_decoded (track, packet, error);
    if (frame_size > 0) {
      add_pcm (track, packet, frame_size);
      return TRUE;
    }
  }
  g_clear_pointer (&packet->setup, plug_plm_setup_unref);
  packet->setup = plug_plm_setup_ref (track->setup);
  enqueue (track, g_steal_pointer (&owned));
  return TRUE;
}

void
plug_plm_track_advance (PlugPlmTrack *track, guint64 time)
{
  close_batch_if_due (track, time);
  if (track->batch.length == 0 && time <= PLUG_PLM_MAX_TIME)
    move_on (track, time);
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
