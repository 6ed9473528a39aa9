#include "input/audio-times.h"

#include "codec/flac-frame.h"

#define OGG_MAX_PAGE_PACKETS 255
#define ROUNDING (10 * GST_USECOND) /* less than a sample */

typedef struct {
  gboolean has_origin;
  guint64 origin; /* the sample that is at @origin_time */
  GstClockTime origin_time;
  guint64 due; /* the sample after the last frame */
  guint block_size;
} FlacClock;

typedef struct {
  gboolean expects_hole;
  gboolean is_releasing;
  GQueue held; /* the packets of the page after a hole */
} OggClock;

static GstClockTime
time_of_sample (const FlacClock *clock, guint64 sample, int rate)
{
  return clock->origin_time + gst_util_uint64_scale_int (sample - clock->origin, GST_SECOND, rate);
}

static GstPadProbeReturn
stamp_flac_frame (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  FlacClock *clock = data;

  /* After a seek, a step back is no repeat. */
  if (GST_IS_EVENT (info->data)) {
    if (GST_EVENT_TYPE (info->data) == GST_EVENT_FLUSH_STOP)
      clock->due = clock->origin;
    return GST_PAD_PROBE_OK;
  }

  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  guint8 header[PLUG_FLAC_MAX_FRAME_HEADER_SIZE];
  gsize size = gst_buffer_extract (info->data, 0, header, sizeof header);
  PlugFlacFrame frame;
  int rate = 0;

  if (caps == NULL || !gst_structure_get_int (gst_caps_get_structure (caps, 0), "rate", &rate) ||
      rate <= 0 || !plug_flac_read_frame (header, size, clock->block_size, &frame))
    return GST_PAD_PROBE_OK;
  if (!clock->has_origin) {
    clock->origin = clock->due = frame.first_sample;
    clock->origin_time = GST_BUFFER_PTS_IS_VALID (info->data) ? GST_BUFFER_PTS (info->data) : 0;
    clock->has_origin = TRUE;
  }
  /* Files that were joined count from 0 again. Any other step back is bytes that are repeated. */
  if (frame.first_sample < clock->due && frame.first_sample > 0)
    return GST_PAD_PROBE_DROP;
  if (frame.first_sample < clock->due) {
    clock->origin_time = time_of_sample (clock, clock->due, rate);
    clock->origin = clock->block_size = 0;
  }

  GstBuffer *buffer = info->data = gst_buffer_make_writable (info->data);

  clock->block_size = MAX (clock->block_size, frame.n_samples);
  clock->due = frame.first_sample + frame.n_samples;
  GST_BUFFER_PTS (buffer) = GST_BUFFER_DTS (buffer) =
      time_of_sample (clock, frame.first_sample, rate);
  GST_BUFFER_DURATION (buffer) = time_of_sample (clock, clock->due, rate) - GST_BUFFER_PTS (buffer);
  return GST_PAD_PROBE_OK;
}

void
cli_pad_restore_flac_times (GstPad *pad, const PlugAudioDamage *damage)
{
  FlacClock *clock = g_new0 (FlacClock, 1);

  clock->has_origin = damage->kind == PLUG_AUDIO_FILE_FLAC || damage->lacks_start;
  clock->origin = clock->due = damage->first_sample;
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_EVENT_FLUSH,
      stamp_flac_frame, clock, g_free);
}

static void
ogg_clock_free (gpointer data)
{
  OggClock *clock = data;

  g_queue_clear_full (&clock->held, (GDestroyNotify) gst_buffer_unref);
  g_free (clock);
}

static void
release_packets (OggClock *clock, GstPad *pad, GstClockTime lateness)
{
  clock->is_releasing = TRUE;
  while (!g_queue_is_empty (&clock->held)) {
    GstBuffer *packet = gst_buffer_make_writable (g_queue_pop_head (&clock->held));

    GST_BUFFER_PTS (packet) += lateness;
    gst_pad_chain (pad, packet);
  }
  clock->is_releasing = FALSE;
}

/* A page states only when its last packet ends. So the packets after a hole are held until the
 * timestamps jump, and are moved by as much. That never happens on a stream's last page, whose
 * stated end leaves out some unknown padding. It cannot be placed, and is lost with the hole. */
static GstPadProbeReturn
stamp_ogg_packet (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  OggClock *clock = data;
  GstBuffer *packet = info->data;
  const GstBuffer *last = g_queue_peek_tail (&clock->held);

  if (clock->is_releasing || !GST_BUFFER_PTS_IS_VALID (packet) ||
      !GST_BUFFER_DURATION_IS_VALID (packet) ||
      GST_BUFFER_FLAG_IS_SET (packet, GST_BUFFER_FLAG_HEADER))
    return GST_PAD_PROBE_OK;

  GstClockTime due = last != NULL ? GST_BUFFER_PTS (last) + GST_BUFFER_DURATION (last) : 0;
  gboolean follows_hole = clock->expects_hole && GST_BUFFER_IS_DISCONT (packet);

  clock->expects_hole = TRUE;
  if (last != NULL && GST_BUFFER_PTS (packet) > due + ROUNDING)
    release_packets (clock, pad, GST_BUFFER_PTS (packet) - due);
  else if (clock->held.length > OGG_MAX_PAGE_PACKETS)
    release_packets (clock, pad, 0);
  if (!follows_hole && g_queue_is_empty (&clock->held))
    return GST_PAD_PROBE_OK;
  g_queue_push_tail (&clock->held, packet);
  return GST_PAD_PROBE_HANDLED;
}

void
cli_pad_restore_ogg_times (GstPad *pad, const PlugAudioDamage *damage)
{
  OggClock *clock = g_new0 (OggClock, 1);

  clock->expects_hole = damage->lacks_start;
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, stamp_ogg_packet, clock, ogg_clock_free);
}

static GstPadProbeReturn
start_from_zero (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  GstSegment segment;

  if (GST_EVENT_TYPE (info->data) != GST_EVENT_SEGMENT)
    return GST_PAD_PROBE_OK;

  g_autoptr (GstEvent) old = info->data;

  gst_event_copy_segment (old, &segment);
  if (segment.base == 0) {
    segment.start = segment.time = segment.position = 0;
    segment.stop = GST_CLOCK_TIME_NONE;
  }
  info->data = gst_event_new_segment (&segment);
  gst_event_set_seqnum (info->data, gst_event_get_seqnum (old));
  return GST_PAD_PROBE_OK;
}

void
cli_pad_restore_start (GstPad *pad)
{
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, start_from_zero, NULL, NULL);
}
