#include "edit/trimmer.h"

#include "base/error.h"
#include "codec/curves.h"
#include "codec/delta/delta.h"
#include "plm/fields.h"
#include "plume/editor.h"
#include "plume/tables.h"

/* A decoder needs this much ahead of a cut to settle to within a step or two of 16 bits. After the
 * 80 ms that RFC 7845 asks for, a tone is still 5% off. */
#define OPUS_PRE_ROLL ((guint64) 240 * PLUG_MILLISECOND)
#define MAX_PRE_ROLL_PACKETS 96 /* of the shortest, 2.5 ms */

#define SETTINGS_PREFIX "plume.sample.unity.settings."

struct _PlugTrimmer {
  PlugTrimSpan span;
  GQueue done;
  gboolean has_begun; /* some data has been kept */

  /* Used until @has_begun. */
  PlugSetup *delta_setup;
  PlugDeltaDecoder *delta;
  GQueue pre_roll;
  int pre_skip;

  PlugPlumeSceneEditor *scene;
  guint64 scene_time;
};

PlugTrimmer *
plug_trimmer_new (void)
{
  PlugTrimmer *trimmer = g_new0 (PlugTrimmer, 1);

  trimmer->pre_skip = -1;
  trimmer->scene = plug_plume_scene_editor_new ();
  return trimmer;
}

static void
forget_delta (PlugTrimmer *trimmer)
{
  g_clear_pointer (&trimmer->delta_setup, plug_setup_unref);
  g_clear_pointer (&trimmer->delta, plug_delta_decoder_free);
}

void
plug_trimmer_free (PlugTrimmer *trimmer)
{
  g_queue_clear_full (&trimmer->done, (GDestroyNotify) plug_packet_free);
  g_queue_clear_full (&trimmer->pre_roll, (GDestroyNotify) plug_packet_free);
  forget_delta (trimmer);
  plug_plume_scene_editor_free (trimmer->scene);
  g_free (trimmer);
}

/* Narrows a stretch of time to @span, and moves it. */
static void
place (PlugTrimSpan span, guint64 *time, guint64 *duration)
{
  guint64 start = MAX (*time, span.from);

  if (*duration != PLUG_NO_TIME)
    *duration = MAX (MIN (*time + *duration, span.to), start) - start;
  *time = start - (guint64) span.origin;
}

gboolean
plug_trim_gap (PlugTrimSpan span, guint64 *time, guint64 *duration)
{
  if (*time >= span.to || (*time < span.from && plug_span_end (*time, *duration) <= span.from))
    return FALSE;
  place (span, time, duration);
  return TRUE;
}

/* Queues a copy of @packet with @data, which this takes, at its time on the new timeline. */
static PlugPacket *
keep (PlugTrimmer *trimmer, const PlugPacket *packet, GBytes *data)
{
  PlugPacket *kept = plug_packet_new (packet->setup, packet->time, packet->duration, data);

  kept->is_delta = packet->is_delta;
  kept->follows_loss = packet->follows_loss;
  kept->clip_start = packet->clip_start;
  kept->clip_end = packet->clip_end;
  if (kept->time != PLUG_NO_TIME)
    place (trimmer->span, &kept->time, &kept->duration);
  trimmer->has_begun |= data != NULL;
  g_queue_push_tail (&trimmer->done, kept);
  return kept;
}

static void
keep_whole (PlugTrimmer *trimmer, const PlugPacket *packet)
{
  keep (trimmer, packet, g_bytes_ref (packet->data));
}

static void
keep_as_gap (PlugTrimmer *trimmer, PlugPacket *packet)
{
  guint64 time = packet->time;
  guint64 duration = packet->duration;

  if (plug_trim_gap (trimmer->span, &time, &duration))
    keep (trimmer, packet, NULL);
}

static gboolean
keeps_frame (const PlugTrimmer *trimmer, guint64 time)
{
  return plug_cut_keeps (time, trimmer->span.from, trimmer->span.to);
}

static void
trim_chunk (PlugTrimmer *trimmer, PlugPacket *packet, GError **fault)
{
  const PlugHeader *header = packet->setup->header;
  PlugTrimSpan span = trimmer->span;
  PlugCursor chunk = plug_cursor_from_bytes (packet->data);
  PlugChunkInfo info;

  if (plug_curves_peek (chunk.at, plug_cursor_left (&chunk), &info, NULL))
    packet->duration = info.duration;

  guint64 end = plug_span_end (packet->time, packet->duration);

  if (packet->time >= span.to || end + PLUG_CUT_SNAP < span.from)
    return;
  if (packet->time >= span.from && keeps_frame (trimmer, end)) {
    keep_whole (trimmer, packet);
    return;
  }

  g_autoptr (PlugClip) kept = plug_clip_new (header->n_values);
  GBytes *cut = NULL;

  if (!plug_curves_cut (
          header, packet->data, packet->time, span.from, span.to, kept, &cut, fault)) {
    keep_as_gap (trimmer, packet);
  } else if (cut != NULL) {
    packet->time = plug_clip_start (kept);
    packet->duration = kept->end - packet->time;
    keep (trimmer, packet, cut);
  }
}

/* Returns whether the decoder now holds the frame of @packet. */
static gboolean
decode_delta (PlugTrimmer *trimmer, const PlugPacket *packet)
{
  PlugHeader *header = packet->setup->header;
  PlugCursor data = plug_cursor_from_bytes (packet->data);
  g_autofree float *frame = g_new (float, header->n_values + 1);

  if (packet->setup != trimmer->delta_setup) {
    forget_delta (trimmer);
    trimmer->delta_setup = plug_setup_ref (packet->setup);
    trimmer->delta = plug_delta_decoder_new (header, NULL);
  }
  return trimmer->delta != NULL &&
      plug_delta_decode (trimmer->delta, data.at, plug_cursor_left (&data), frame);
}

static void
trim_delta (PlugTrimmer *trimmer, PlugPacket *packet)
{
  if (!keeps_frame (trimmer, packet->time)) {
    if (packet->time < trimmer->span.from)
      decode_delta (trimmer, packet);
  } else if (trimmer->delta != NULL && decode_delta (trimmer, packet)) {
    packet->is_delta = FALSE;
    keep (trimmer, packet, plug_delta_decoder_dup_keyframe (trimmer->delta));
    forget_delta (trimmer);
  } else {
    keep_whole (trimmer, packet);
  }
}

/* The nearest sample to @time. Counting from time 0 lets two cuts at one time share no sample. */
static guint64
sample_at (guint64 time, guint rate)
{
  return plug_scale_round (time, rate, PLUG_SECOND);
}

/* Which of the @n_samples from @time on are kept: those from @first up to @end. */
static void
find_samples (
    PlugTrimSpan span, guint64 time, guint rate, guint64 n_samples, guint64 *first, guint64 *end)
{
  guint64 start = sample_at (time, rate);

  *first = CLAMP (sample_at (span.from, rate), start, start + n_samples) - start;
  *end = span.to != PLUG_NO_TIME
      ? CLAMP (sample_at (span.to, rate), start, start + n_samples) - start
      : n_samples;
}

/* The samples of a PCM packet that lie in @span, or NULL if there are none. */
static GBytes *
cut_pcm (const PlugPacket *packet, PlugTrimSpan span)
{
  gsize frame_size = MAX (plug_setup_frame_size (packet->setup), 1);
  guint64 first = 0;
  guint64 end = 0;

  find_samples (span, packet->time, packet->setup->rate,
      g_bytes_get_size (packet->data) / frame_size, &first, &end);
  if (first >= end)
    return NULL;
  return g_bytes_new_from_bytes (packet->data, first * frame_size, (end - first) * frame_size);
}

static void
trim_pcm (PlugTrimmer *trimmer, PlugPacket *packet)
{
  gsize frame_size = MAX (plug_setup_frame_size (packet->setup), 1);
  GBytes *data = cut_pcm (packet, trimmer->span);

  if (data == NULL)
    return;

  guint64 n_kept = g_bytes_get_size (data) / frame_size;
  gboolean is_whole = n_kept == g_bytes_get_size (packet->data) / frame_size;

  keep (trimmer, packet, data)->duration =
      is_whole ? packet->duration : n_kept * PLUG_SECOND / packet->setup->rate;
}

static void
hold_as_pre_roll (PlugTrimmer *trimmer, const PlugPacket *packet, guint64 n_samples)
{
  if (trimmer->has_begun || packet->time + packet->duration + OPUS_PRE_ROLL <= trimmer->span.from)
    return;

  PlugPacket *held = plug_packet_new (packet->setup, packet->time, 0, g_bytes_ref (packet->data));

  held->clip_start = packet->clip_start + (guint32) n_samples + packet->clip_end;
  g_queue_push_tail (&trimmer->pre_roll, held);

  /* Pre-roll left by an earlier cut has no duration, so measure it in samples. */
  guint64 n_held = 0;

  for (GList *link = trimmer->pre_roll.tail; link->prev != NULL; link = link->prev)
    n_held += ((const PlugPacket *) link->data)->clip_start;
  if (n_held >= sample_at (OPUS_PRE_ROLL, PLUG_OPUS_RATE) ||
      trimmer->pre_roll.length > MAX_PRE_ROLL_PACKETS)
    plug_packet_free (g_queue_pop_head (&trimmer->pre_roll));
}

/* If there is a gap at the cut, the packets before it do not help the decoder, and are dropped. */
static void
release_pre_roll (PlugTrimmer *trimmer, const PlugPacket *first)
{
  gboolean is_adjacent = first->time <= trimmer->span.from + PLUG_MILLISECOND;
  guint64 n_skipped = first->clip_start;

  for (PlugPacket *held; (held = g_queue_pop_head (&trimmer->pre_roll)) != NULL;) {
    if (is_adjacent && held->setup == first->setup) {
      n_skipped += held->clip_start;
      keep_whole (trimmer, held);
    }
    plug_packet_free (held);
  }
  trimmer->pre_skip = (int) MIN (n_skipped, G_MAXUINT16);
}

/* A packet's time and duration cover only the samples that are left after its clip counts. */
static void
trim_opus (PlugTrimmer *trimmer, PlugPacket *packet)
{
  guint64 n_samples = sample_at (packet->duration, PLUG_OPUS_RATE);
  guint64 first = 0;
  guint64 end = 0;

  find_samples (trimmer->span, packet->time, PLUG_OPUS_RATE, n_samples, &first, &end);
  if (packet->time < trimmer->span.from && first == n_samples) {
    hold_as_pre_roll (trimmer, packet, n_samples);
    return;
  }
  if (packet->time >= trimmer->span.to || (first >= end && n_samples > 0))
    return;

  packet->clip_start += (guint32) first;
  packet->clip_end += (guint32) (n_samples - end);
  if (!trimmer->has_begun && (first > 0 || !g_queue_is_empty (&trimmer->pre_roll)))
    release_pre_roll (trimmer, packet);
  keep_whole (trimmer, packet);
}

static gboolean
trim_audio (PlugTrimmer *trimmer, PlugPacket *packet, GError **error)
{
  PlugEncoding encoding = packet->setup->encoding;
  PlugTrimSpan span = trimmer->span;
  guint64 end = plug_span_end (packet->time, packet->duration);

  if (encoding == PLUG_ENCODING_PCM)
    trim_pcm (trimmer, packet);
  else if (encoding == PLUG_ENCODING_OPUS && packet->duration != PLUG_NO_TIME)
    trim_opus (trimmer, packet);
  else if (packet->time >= span.from && packet->time < span.to && end <= span.to)
    keep_whole (trimmer, packet);
  else if (packet->time < span.to && end > span.from)
    return plug_fail (error, PLUG_ERROR_UNSUPPORTED,
        "FLAC cannot be cut within a block; put flacdec ahead of the cut");
  return TRUE;
}

static gboolean
trim_scene_frame (
    PlugTrimmer *trimmer, const PlugPacket *packet, const PlugPlmSample *sample, GError **error)
{
  if (packet->time != PLUG_NO_TIME)
    trimmer->scene_time = MAX (trimmer->scene_time, packet->time);
  if (!plug_cut_keeps (trimmer->scene_time, 0, trimmer->span.to))
    return TRUE;
  if (trimmer->span.from == 0) {
    keep_whole (trimmer, packet);
    return TRUE;
  }
  if (!plug_plume_scene_editor_add (trimmer->scene, sample, error))
    return FALSE;
  if (keeps_frame (trimmer, trimmer->scene_time))
    keep (trimmer, packet, plug_plume_scene_editor_pop (trimmer->scene, sample->time));
  return TRUE;
}

static gboolean
is_setting (const PlugPlmSample *sample)
{
  return plug_cursor_left (&sample->type) > strlen (SETTINGS_PREFIX) &&
      memcmp (sample->type.at, SETTINGS_PREFIX, strlen (SETTINGS_PREFIX)) == 0;
}

static gboolean
trim_sample (PlugTrimmer *trimmer, const PlugPacket *packet, GError **error)
{
  gsize size = 0;
  const void *data = g_bytes_get_data (packet->data, &size);
  PlugPlmSample sample;
  gboolean is_parsed = plug_plm_sample_parse (data, size, &sample);

  if (is_parsed && plug_plm_sample_is (&sample, PLUG_PLM_TYPE_SCENE_FRAME))
    return trim_scene_frame (trimmer, packet, &sample, error);

  gboolean still_applies =
      is_parsed && (is_setting (&sample) || plug_table_sample_declares (data, size));

  if (packet->time == PLUG_NO_TIME ||
      (packet->time < trimmer->span.to && (packet->time >= trimmer->span.from || still_applies)))
    keep_whole (trimmer, packet);
  return TRUE;
}

gboolean
plug_trimmer_push (PlugTrimmer *trimmer, PlugTrimSpan span, PlugPacket *packet, GError **fault)
{
  g_autoptr (PlugPacket) owned = packet;

  trimmer->span = span;
  if (packet->setup == NULL)
    return trim_sample (trimmer, packet, fault);

  if (packet->time == PLUG_NO_TIME) {
    keep_whole (trimmer, packet);
    return TRUE;
  }
  if (plug_encoding_kind (packet->setup->encoding) == PLUG_STREAM_AUDIO)
    return trim_audio (trimmer, packet, fault);

  if (packet->setup->encoding == PLUG_ENCODING_CURVES)
    trim_chunk (trimmer, packet, fault);
  else if (packet->setup->encoding == PLUG_ENCODING_DELTA)
    trim_delta (trimmer, packet);
  else if (keeps_frame (trimmer, packet->time))
    keep_whole (trimmer, packet);
  return TRUE;
}

PlugPacket *
plug_trimmer_pop (PlugTrimmer *trimmer)
{
  return g_queue_pop_head (&trimmer->done);
}

int
plug_trimmer_get_pre_skip (const PlugTrimmer *trimmer)
{
  return trimmer->pre_skip;
}

/* The first frame gets a new time, so the rest of the chunk is coded again, bit for bit. NULL if
 * nothing is left, or if the chunk is damaged. */
static GBytes *
clip_chunk (const PlugPacket *packet, guint64 from)
{
  PlugHeader *header = packet->setup->header;
  PlugCursor chunk = plug_cursor_from_bytes (packet->data);
  g_autoptr (PlugClip) whole = plug_clip_new (header->n_values);
  g_autoptr (PlugClip) kept = plug_clip_new (header->n_values);

  if (!plug_curves_decode (header, chunk.at, plug_cursor_left (&chunk), 0, whole, NULL, NULL))
    return NULL;
  for (PlugClipEntry entry = PLUG_CLIP_ENTRY_INIT; plug_clip_next (whole, &entry);) {
    guint64 start = MAX (entry.time, from - packet->time);
    guint64 end = entry.time + entry.duration;

    if (entry.time < start && end <= start)
      continue;
    plug_clip_add (kept, start, end - start, entry.values);
  }
  return plug_clip_is_empty (kept) ? NULL
                                   : plug_curves_encode (header, (PlugBound){ 0, 0 }, kept, NULL);
}

gboolean
plug_clip_packet (PlugPacket *packet, guint64 from, guint64 to)
{
  PlugTrimSpan span = { from, to, 0 };
  PlugEncoding encoding = packet->data != NULL ? packet->setup->encoding : PLUG_ENCODING_RAW;
  gboolean loses_start = packet->time < from;
  GBytes *old_data = packet->data;

  if (encoding == PLUG_ENCODING_PCM)
    packet->data = cut_pcm (packet, span);
  else if (loses_start && encoding == PLUG_ENCODING_CURVES)
    packet->data = clip_chunk (packet, from);
  else if (loses_start && (encoding == PLUG_ENCODING_FLAC || encoding == PLUG_ENCODING_UNKNOWN))
    packet->data = NULL;
  else
    old_data = NULL;
  g_bytes_unref (old_data);

  if (loses_start && encoding == PLUG_ENCODING_OPUS)
    packet->clip_start += (guint32) sample_at (from - packet->time, PLUG_OPUS_RATE);
  place (span, &packet->time, &packet->duration);
  return encoding != PLUG_ENCODING_PCM || packet->data != NULL;
}
