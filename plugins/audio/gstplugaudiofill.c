/**
 * SECTION:element-plugaudiofill
 *
 * Keeps every sample at its time on the way to something that has no timestamps, such as an
 * encoder or a WAV file. It puts silence into holes and gaps. Samples that come after a gap or a
 * DISCONT, for a time that has already passed, are dropped with a warning.
 *
 * Unlike audiorate, it needs no tolerance to be chosen. A hole of any length is filled if a gap or
 * the DISCONT flag marks it, or if the timestamps have been exact until then. Timestamps that
 * jitter may stray by 15 ms without effect.
 *
 * |[
 * gst-launch-1.0 audiotestsrc num-buffers=50 ! identity drop-probability=0.2 ! plugaudiofill ! \
 *     plugwavenc ! filesink location=holes.wav
 * ]|
 */
#include "base/fill.h"
#include "base/units.h"
#include "gstplugfields.h"
#include "gstplugpads.h"
#include "gstplugstream.h"
#include "stream/packet.h"

#include <gst/audio/audio.h>

#define AUDIO_CAPS "audio/x-raw, layout = interleaved"

/* Less than one lost packet of voice, and more than the jitter of a sound card's timestamps. */
#define MAX_JITTER (15 * GST_MSECOND)
/* Containers round times to a millisecond, and the shortest Opus packet lasts 2.5. */
#define MAX_ROUNDING (2 * GST_MSECOND)
#define SILENCE_BLOCK_SIZE (64 << 10)

/* What the input's timestamps have been like, where one buffer meets the next. */
typedef enum {
  TIMING_UNKNOWN,
  TIMING_EXACT,
  TIMING_JITTERY,
} Timing;

#define GST_TYPE_PLUG_AUDIO_FILL (gst_plug_audio_fill_get_type ())
G_DECLARE_FINAL_TYPE (GstPlugAudioFill, gst_plug_audio_fill, GST, PLUG_AUDIO_FILL, GstElement)

struct _GstPlugAudioFill {
  GstElement parent;
  GstPad *srcpad;
  gboolean from_start; /* under the object lock */

  /* The streaming thread's. Times are running times. */
  GstAudioInfo info;
  GstSegment segment;
  gboolean has_sent_segment;
  GstClockTime origin;    /* where the output began, or none */
  guint64 n_samples;      /* that have left since then */
  GstClockTime input_end; /* of the last buffer, or none after a break */
  Timing timing;
  PlugFill filled;
  GstClockTime dropped;
};

G_DEFINE_FINAL_TYPE (GstPlugAudioFill, gst_plug_audio_fill, GST_TYPE_ELEMENT)
GST_ELEMENT_REGISTER_DECLARE (plugaudiofill);
GST_ELEMENT_REGISTER_DEFINE (
    plugaudiofill, "plugaudiofill", GST_RANK_NONE, GST_TYPE_PLUG_AUDIO_FILL);

static void
reset (GstPlugAudioFill *self)
{
  gst_segment_init (&self->segment, GST_FORMAT_TIME);
  self->has_sent_segment = FALSE;
  self->origin = self->input_end = GST_CLOCK_TIME_NONE;
  self->n_samples = 0;
  self->timing = TIMING_UNKNOWN;
  self->filled = (PlugFill){ 0 };
  self->dropped = 0;
}

/* Audio that plays faster, slower or backwards is left as it is. */
static gboolean
is_active (const GstPlugAudioFill *self)
{
  return self->segment.format == GST_FORMAT_TIME && self->segment.rate == 1.0;
}

static GstClockTime
duration_of (const GstPlugAudioFill *self, guint64 n_samples)
{
  return gst_util_uint64_scale_round (n_samples, GST_SECOND, self->info.rate);
}

static guint64
samples_in (const GstPlugAudioFill *self, GstClockTime duration)
{
  return gst_util_uint64_scale_round (duration, self->info.rate, GST_SECOND);
}

/* Negative ahead of the segment. */
static GstClockTimeDiff
running_time (const GstPlugAudioFill *self, GstClockTime timestamp)
{
  guint64 time = 0;
  int sign = gst_segment_to_running_time_full (&self->segment, GST_FORMAT_TIME, timestamp, &time);

  return sign * (GstClockTimeDiff) MIN (time, PLUG_MAX_TIME);
}

static GstFlowReturn
push (GstPlugAudioFill *self, GstBuffer *buffer)
{
  GstClockTime start = duration_of (self, self->n_samples);

  buffer = gst_buffer_make_writable (buffer);
  GST_BUFFER_FLAG_UNSET (buffer, GST_BUFFER_FLAG_DISCONT | GST_BUFFER_FLAG_RESYNC);
  if (self->n_samples == 0)
    GST_BUFFER_FLAG_SET (buffer, GST_BUFFER_FLAG_DISCONT);
  self->n_samples += gst_buffer_get_size (buffer) / self->info.bpf;
  GST_BUFFER_PTS (buffer) = self->origin + start;
  GST_BUFFER_DTS (buffer) = GST_CLOCK_TIME_NONE;
  GST_BUFFER_DURATION (buffer) = duration_of (self, self->n_samples) - start;
  GST_BUFFER_OFFSET (buffer) = GST_BUFFER_OFFSET_END (buffer) = GST_BUFFER_OFFSET_NONE;
  return gst_pad_push (self->srcpad, buffer);
}

/* The index of the output sample at @time. The first call also fixes the output's origin. */
static gint64
locate (GstPlugAudioFill *self, GstClockTimeDiff time)
{
  if (!GST_CLOCK_TIME_IS_VALID (self->origin)) {
    GST_OBJECT_LOCK (self);
    self->origin = self->from_start ? 0 : MAX (time, 0);
    GST_OBJECT_UNLOCK (self);
  }
  time -= (GstClockTimeDiff) self->origin;
  return time < 0 ? -(gint64) samples_in (self, -time) : (gint64) samples_in (self, time);
}

static GstFlowReturn
fill_up_to (GstPlugAudioFill *self, gint64 due)
{
  g_autoptr (GError) error = NULL;
  GstFlowReturn flow = GST_FLOW_OK;

  if (due > (gint64) self->n_samples &&
      !plug_fill_add (&self->filled, self->origin + duration_of (self, self->n_samples),
          self->origin + duration_of (self, due), PLUG_FILL_AUDIO_RATE, 1, &error)) {
    gst_plug_post_error (GST_ELEMENT (self), error);
    return GST_FLOW_ERROR;
  }
  while (flow == GST_FLOW_OK && (gint64) self->n_samples < due) {
    guint64 block = SILENCE_BLOCK_SIZE / self->info.bpf + 1;
    gsize size = MIN (due - self->n_samples, block) * self->info.bpf;
    gpointer data = g_malloc (size);

    gst_audio_format_info_fill_silence (self->info.finfo, data, size);
    flow = push (self, gst_buffer_new_wrapped (data, size));
  }
  return flow;
}

/* Whether a buffer at @time carries on from the last, as far as the timestamps can tell. */
static gboolean
is_contiguous (GstPlugAudioFill *self, GstClockTimeDiff time)
{
  if (!GST_CLOCK_TIME_IS_VALID (self->input_end))
    return FALSE;

  GstClockTimeDiff lateness = time - (GstClockTimeDiff) self->input_end;

  if (ABS (lateness) < (GstClockTimeDiff) duration_of (self, 1) * 3 / 2) {
    if (self->timing == TIMING_UNKNOWN && ABS (lateness) < GST_USECOND)
      self->timing = TIMING_EXACT;
    return TRUE;
  }
  if (lateness > MAX_JITTER || (self->timing == TIMING_EXACT && lateness > 0) ||
      (self->timing == TIMING_UNKNOWN && lateness > MAX_ROUNDING))
    return FALSE;
  self->timing = TIMING_JITTERY;
  return TRUE;
}

static GstFlowReturn
gst_plug_audio_fill_chain (GstPad *pad, GstObject *parent, GstBuffer *taken)
{
  GstPlugAudioFill *self = GST_PLUG_AUDIO_FILL (parent);
  g_autoptr (GstBuffer) buffer = taken;

  if (self->info.rate == 0)
    return GST_FLOW_NOT_NEGOTIATED;
  if (!is_active (self))
    return gst_pad_push (self->srcpad, g_steal_pointer (&buffer));
  if (!GST_BUFFER_PTS_IS_VALID (buffer)) {
    locate (self, 0);
    self->input_end = GST_CLOCK_TIME_NONE;
    return push (self, g_steal_pointer (&buffer));
  }

  GstClockTimeDiff time = running_time (self, GST_BUFFER_PTS (buffer));
  gint64 n_samples = (gint64) gst_buffer_get_size (buffer) / self->info.bpf;
  gboolean is_in_place = !GST_BUFFER_IS_DISCONT (buffer) && is_contiguous (self, time);
  gint64 due = is_in_place ? (gint64) self->n_samples : locate (self, time);
  GstFlowReturn flow = fill_up_to (self, due);
  gint64 n_late = (gint64) self->n_samples - due;

  if (flow == GST_FLOW_OK && time >= 0)
    self->dropped += duration_of (self, MIN (n_late, n_samples));
  if (flow != GST_FLOW_OK || n_late >= n_samples) {
    self->input_end = GST_CLOCK_TIME_NONE;
    return flow;
  }
  self->input_end = time + duration_of (self, n_samples);
  if (n_late > 0)
    buffer = gst_audio_buffer_truncate (buffer, self->info.bpf, n_late, n_samples - n_late);
  return push (self, g_steal_pointer (&buffer));
}

static gboolean
handle_gap (GstPlugAudioFill *self, GstEvent *event)
{
  GstClockTime timestamp = 0;
  GstClockTime duration = 0;

  gst_event_parse_gap (event, &timestamp, &duration);

  GstClockTimeDiff start = MAX (running_time (self, timestamp), 0);
  GstClockTimeDiff end = MAX (running_time (self, plug_span_end (timestamp, duration)), 0);

  /* A filler does not mean that more audio will follow, so no silence is added for it yet. */
  if (gst_plug_event_is_filler (event) || self->info.rate == 0)
    return gst_pad_push_event (self->srcpad, gst_plug_event_new_filler (start, end - start));
  self->input_end = GST_CLOCK_TIME_NONE;
  locate (self, start);
  fill_up_to (self, locate (self, end));
  return TRUE;
}

/* The output is stamped in running time, so one segment lasts until a flush. */
static gboolean
handle_segment (GstPlugAudioFill *self, GstEvent *event)
{
  GstSegment timeline;

  gst_event_copy_segment (event, &self->segment);
  if (!is_active (self)) {
    self->has_sent_segment = FALSE;
    return gst_pad_push_event (self->srcpad, gst_event_ref (event));
  }
  if (self->has_sent_segment)
    return TRUE;
  self->has_sent_segment = TRUE;
  gst_segment_init (&timeline, GST_FORMAT_TIME);
  timeline.flags = self->segment.flags;
  timeline.time = self->segment.time - MIN (self->segment.base, self->segment.time);

  GstEvent *replacement = gst_event_new_segment (&timeline);

  gst_event_set_seqnum (replacement, gst_event_get_seqnum (event));
  return gst_pad_push_event (self->srcpad, replacement);
}

static gboolean
set_caps (GstPlugAudioFill *self, GstEvent *event)
{
  GstCaps *caps = NULL;
  GstAudioInfo info;

  gst_event_parse_caps (event, &caps);
  if (!gst_audio_info_from_caps (&info, caps))
    return FALSE;
  if (self->n_samples > 0 && info.rate != self->info.rate) {
    self->origin += duration_of (self, self->n_samples);
    self->n_samples = 0;
  }
  self->info = info;
  return TRUE;
}

static gboolean
gst_plug_audio_fill_sink_event (GstPad *pad, GstObject *parent, GstEvent *taken)
{
  GstPlugAudioFill *self = GST_PLUG_AUDIO_FILL (parent);
  g_autoptr (GstEvent) event = taken;

  if (GST_EVENT_TYPE (event) == GST_EVENT_SEGMENT)
    return handle_segment (self, event);
  if (GST_EVENT_TYPE (event) == GST_EVENT_GAP && is_active (self))
    return handle_gap (self, event);
  if (GST_EVENT_TYPE (event) == GST_EVENT_CAPS && !set_caps (self, event))
    return FALSE;
  if (GST_EVENT_TYPE (event) == GST_EVENT_EOS && self->dropped > MAX_ROUNDING)
    GST_ELEMENT_WARNING (self, STREAM, FAILED,
        ("%" G_GUINT64_FORMAT " ms of audio overlap earlier sound, and are left out",
            GST_TIME_AS_MSECONDS (self->dropped)),
        (NULL));
  if (GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_STOP)
    reset (self);
  return gst_pad_event_default (pad, parent, g_steal_pointer (&event));
}

static GstStateChangeReturn
gst_plug_audio_fill_change_state (GstElement *element, GstStateChange transition)
{
  GstPlugAudioFill *self = GST_PLUG_AUDIO_FILL (element);

  if (transition == GST_STATE_CHANGE_READY_TO_PAUSED) {
    gst_audio_info_init (&self->info);
    reset (self);
  }
  return GST_ELEMENT_CLASS (gst_plug_audio_fill_parent_class)->change_state (element, transition);
}

static void
gst_plug_audio_fill_class_init (GstPlugAudioFillClass *klass)
{
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);

  element_class->change_state = gst_plug_audio_fill_change_state;

  gst_plug_class_add_field (klass, offsetof (GstPlugAudioFill, from_start),
      g_param_spec_boolean ("from-start", "From start",
          "Also put silence between running time 0 and the first sound", TRUE,
          GST_PLUG_FIELD_READY));

  gst_plug_class_add_pads (klass, AUDIO_CAPS, AUDIO_CAPS);
  gst_element_class_set_static_metadata (element_class, "Silence filler", "Filter/Audio",
      "Fills holes in audio with silence, so that every sample keeps its time",
      "The Plug contributors");
}

static void
gst_plug_audio_fill_init (GstPlugAudioFill *self)
{
  GstPad *sinkpad =
      gst_plug_add_sink_pad (self, gst_plug_audio_fill_chain, gst_plug_audio_fill_sink_event);

  gst_plug_fields_init (self);
  self->srcpad = gst_plug_add_src_pad (self);
  GST_PAD_SET_PROXY_CAPS (sinkpad);
  GST_PAD_SET_PROXY_CAPS (self->srcpad);
}
