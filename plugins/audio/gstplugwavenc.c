/**
 * SECTION:element-plugwavenc
 *
 * Writes PCM as a WAV file, with any number of channels. The file becomes RF64 if it passes 4 GiB,
 * and Broadcast Wave if the audio has a time reference. If the sink cannot seek, the header says
 * that all that follows is samples.
 *
 * A WAV file has no timestamps, so put plugaudiofill ahead of this if the audio may start late or
 * have holes. A hole that reaches this element gets a warning.
 *
 * |[
 * gst-launch-1.0 audiotestsrc num-buffers=50 ! plugwavenc ! filesink location=tone.wav
 * ]|
 */
#include "gstplugfields.h"
#include "gstplugpads.h"
#include "gstplugspeakers.h"
#include "gstplugstream.h"
#include "gstplugtimereference.h"

/* A quarter of what RIFF holds, in case the expected duration is far too short. */
#define SMALL_FILE_SIZE (1 << 30)
/* More than the jitter of a sound card's timestamps. */
#define MAX_JITTER (15 * GST_MSECOND)

#define GST_TYPE_PLUG_WAV_ENC (gst_plug_wav_enc_get_type ())
G_DECLARE_FINAL_TYPE (GstPlugWavEnc, gst_plug_wav_enc, GST, PLUG_WAV_ENC, GstElement)

struct _GstPlugWavEnc {
  GstElement parent;
  GstPad *srcpad;

  /* Under the object lock. */
  GstClockTime expected_duration;
  GstClockTime default_reference;

  /* The streaming thread's. */
  GstAudioInfo info;
  GstSegment segment;
  GstClockTime reference;
  gboolean has_started;
  gboolean can_seek;
  PlugWavHeader header;
  GstPlugChannelOrder order;
  guint64 data_size;
  GstClockTime due; /* the running time at which the last buffer ended, or none */
  gboolean has_warned;
};

G_DEFINE_FINAL_TYPE (GstPlugWavEnc, gst_plug_wav_enc, GST_TYPE_ELEMENT)
GST_ELEMENT_REGISTER_DECLARE (plugwavenc);
GST_ELEMENT_REGISTER_DEFINE (plugwavenc, "plugwavenc", GST_RANK_NONE, GST_TYPE_PLUG_WAV_ENC);

static GstFlowReturn
push_header (GstPlugWavEnc *self, guint64 data_size)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GBytes) header = plug_wav_header_write (&self->header, data_size, &error);
  GstSegment top;

  if (header == NULL) {
    gst_plug_post_error (GST_ELEMENT (self), error);
    return GST_FLOW_ERROR;
  }
  gst_segment_init (&top, GST_FORMAT_BYTES);
  gst_pad_push_event (self->srcpad, gst_event_new_segment (&top));
  return gst_pad_push (self->srcpad, gst_buffer_new_wrapped_bytes (header));
}

/* @time is the running time of the first sample, if that is known. */
static GstFlowReturn
start_file (GstPlugWavEnc *self, GstClockTime time)
{
  const GstAudioInfo *info = &self->info;
  GstClockTime expected = 0;

  g_object_get (self, "expected-duration", &expected, NULL);
  self->can_seek = gst_plug_peer_can_seek_bytes (self->srcpad);
  self->header = (PlugWavHeader){
    .format = { GST_AUDIO_INFO_IS_FLOAT (info) ? PLUG_WAV_FLOAT : PLUG_WAV_INTEGER, info->rate,
        info->channels, info->bpf, gst_plug_speakers_from_info (info) },
    .time_reference = self->reference,
    .may_be_large =
        self->can_seek && (double) expected / GST_SECOND * info->rate * info->bpf > SMALL_FILE_SIZE,
  };
  if (GST_CLOCK_TIME_IS_VALID (self->reference) && GST_CLOCK_TIME_IS_VALID (time))
    self->header.time_reference += time;
  self->order = gst_plug_order_to_wav (self->header.format.speakers);
  self->has_started = TRUE;
  self->due = GST_CLOCK_TIME_NONE;
  self->has_warned = FALSE;
  return push_header (self, PLUG_WAV_UNKNOWN_SIZE);
}

static GstFlowReturn
finish_file (GstPlugWavEnc *self)
{
  GstFlowReturn flow = self->has_started ? GST_FLOW_OK : start_file (self, 0);

  /* With no size stated, a reader would take the padding for a sample. */
  if (!self->can_seek)
    return flow;
  if (flow == GST_FLOW_OK && self->data_size % 2 != 0)
    flow = gst_pad_push (self->srcpad, gst_buffer_new_memdup ("", 1));
  return flow == GST_FLOW_OK ? push_header (self, self->data_size) : flow;
}

static void
warn_of_hole (GstPlugWavEnc *self, GstClockTime time, gsize size)
{
  if (!GST_CLOCK_TIME_IS_VALID (time) || self->segment.rate != 1.0) {
    self->due = GST_CLOCK_TIME_NONE;
    return;
  }
  if (GST_CLOCK_TIME_IS_VALID (self->due) && time > self->due + MAX_JITTER && !self->has_warned) {
    GST_ELEMENT_WARNING (self, STREAM, ENCODE,
        ("the audio has a hole at %" GST_TIME_FORMAT ", so what follows is early in the file; "
         "put plugaudiofill ahead of this",
            GST_TIME_ARGS (self->due)),
        (NULL));
    self->has_warned = TRUE;
  }
  self->due = time + gst_util_uint64_scale_int (size / self->info.bpf, GST_SECOND, self->info.rate);
}

static GstFlowReturn
gst_plug_wav_enc_chain (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  GstPlugWavEnc *self = GST_PLUG_WAV_ENC (parent);
  GstFlowReturn flow = self->info.rate > 0 ? GST_FLOW_OK : GST_FLOW_NOT_NEGOTIATED;
  GstClockTime time =
      gst_segment_to_running_time (&self->segment, GST_FORMAT_TIME, GST_BUFFER_PTS (buffer));

  if (flow == GST_FLOW_OK && !self->has_started)
    flow = start_file (self, time);
  if (flow != GST_FLOW_OK) {
    gst_buffer_unref (buffer);
    return flow;
  }
  warn_of_hole (self, time, gst_buffer_get_size (buffer));
  self->data_size += gst_buffer_get_size (buffer);
  buffer = gst_buffer_make_writable (gst_plug_reorder_channels (buffer, &self->info, &self->order));
  GST_BUFFER_OFFSET (buffer) = GST_BUFFER_OFFSET_END (buffer) = GST_BUFFER_OFFSET_NONE;
  return gst_pad_push (self->srcpad, buffer);
}

static gboolean
set_caps (GstPlugWavEnc *self, GstEvent *event)
{
  g_autoptr (GstCaps) wav = gst_pad_get_pad_template_caps (self->srcpad);
  GstCaps *caps = NULL;
  GstAudioInfo info;

  gst_event_parse_caps (event, &caps);
  if (!gst_audio_info_from_caps (&info, caps))
    return FALSE;
  if (self->has_started && !gst_audio_info_is_equal (&info, &self->info)) {
    GST_ELEMENT_ERROR (self, STREAM, FORMAT,
        ("the audio changes from %s, %d Hz and %d channels to %s, %d Hz and %d, which WAV cannot "
         "hold",
            self->info.finfo->name, self->info.rate, self->info.channels, info.finfo->name,
            info.rate, info.channels),
        (NULL));
    return FALSE;
  }
  self->info = info;
  return gst_pad_push_event (self->srcpad, gst_event_new_caps (wav));
}

static gboolean
gst_plug_wav_enc_sink_event (GstPad *pad, GstObject *parent, GstEvent *taken)
{
  GstPlugWavEnc *self = GST_PLUG_WAV_ENC (parent);
  g_autoptr (GstEvent) event = taken;

  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_CAPS:
      return set_caps (self, event);
    case GST_EVENT_SEGMENT:
      gst_event_copy_segment (event, &self->segment);
      if (self->segment.format != GST_FORMAT_TIME)
        gst_segment_init (&self->segment, GST_FORMAT_TIME);
      return TRUE;
    case GST_EVENT_GAP:
      return TRUE;
    case GST_EVENT_FLUSH_STOP:
      /* filesink empties its file on a flush. */
      self->has_started = FALSE;
      self->data_size = 0;
      break;
    case GST_EVENT_EOS:
      if (self->info.rate > 0)
        finish_file (self);
      break;
    default:
      if (gst_plug_event_parse_time_reference (event, &self->reference))
        return TRUE;
      /* Other sticky events are dropped: they would precede the segment sent with the header. */
      if (GST_EVENT_IS_STICKY (event) && GST_EVENT_TYPE (event) != GST_EVENT_STREAM_START)
        return TRUE;
  }
  return gst_pad_event_default (pad, parent, g_steal_pointer (&event));
}

static GstStateChangeReturn
gst_plug_wav_enc_change_state (GstElement *element, GstStateChange transition)
{
  GstPlugWavEnc *self = GST_PLUG_WAV_ENC (element);

  if (transition == GST_STATE_CHANGE_READY_TO_PAUSED) {
    gst_audio_info_init (&self->info);
    gst_segment_init (&self->segment, GST_FORMAT_TIME);
    g_object_get (self, "time-reference", &self->reference, NULL);
    self->has_started = FALSE;
    self->data_size = 0;
  }
  return GST_ELEMENT_CLASS (gst_plug_wav_enc_parent_class)->change_state (element, transition);
}

static void
gst_plug_wav_enc_class_init (GstPlugWavEncClass *klass)
{
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);

  element_class->change_state = gst_plug_wav_enc_change_state;

  gst_plug_class_add_field (klass, offsetof (GstPlugWavEnc, expected_duration),
      g_param_spec_uint64 ("expected-duration", "Expected duration",
          "Roughly how long the audio is, in nanoseconds. A file that will be small gets the "
          "plainest header, with no room to become RF64 (-1: unknown)",
          0, G_MAXUINT64, GST_CLOCK_TIME_NONE, GST_PLUG_FIELD_READY));
  gst_plug_class_add_field (klass, offsetof (GstPlugWavEnc, default_reference),
      g_param_spec_uint64 ("time-reference", "Time reference",
          "Nanoseconds from midnight to running time 0, for audio that brings no time reference "
          "of its own (-1: none)",
          0, G_MAXUINT64, GST_CLOCK_TIME_NONE, GST_PLUG_FIELD_READY));

  gst_plug_class_add_pads (klass, GST_PLUG_WAV_CAPS, "audio/x-wav");
  gst_element_class_set_static_metadata (element_class, "WAV writer", "Codec/Muxer/Audio",
      "Writes PCM as a WAV, RF64 or Broadcast Wave file", "The Plug contributors");
}

static void
gst_plug_wav_enc_init (GstPlugWavEnc *self)
{
  gst_plug_fields_init (self);
  gst_plug_add_sink_pad (self, gst_plug_wav_enc_chain, gst_plug_wav_enc_sink_event);
  self->srcpad = gst_plug_add_src_pad (self);
  gst_pad_use_fixed_caps (self->srcpad);
}
