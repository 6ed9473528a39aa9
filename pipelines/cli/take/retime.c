#include "take/retime.h"

#include "common/gstplugstream.h"
#include "formats/clock.h"
#include "formats/tables.h"
#include "model/resample.h"

#include <gst/audio/audio.h>

/* Less than one lost packet of voice, and more than the jitter of a sound card's timestamps. */
#define MIN_HOLE (15 * GST_MSECOND)
#define SILENCE_BLOCK_SAMPLES 8192

#define CLI_TYPE_RETIME (cli_retime_get_type ())
G_DECLARE_FINAL_TYPE (CliRetime, cli_retime, CLI, RETIME, GstElement)

struct _CliRetime {
  GstElement parent;
  GstPad *srcpad;

  gint64 shift;
  GstSegment window; /* what is kept, after the shift */
  gboolean fills_holes;

  GstSegment segment;
  GstAudioInfo audio; /* its rate is 0 unless the stream is PCM */
  gboolean has_frames;
  guint64 n_samples; /* that have left */
  GstClockTime audio_end;
};

G_DEFINE_FINAL_TYPE (CliRetime, cli_retime, GST_TYPE_ELEMENT)

static GstClockTime
shifted (const CliRetime *self, GstClockTime timestamp)
{
  guint64 time = 0;
  int sign = gst_segment_to_running_time_full (&self->segment, GST_FORMAT_TIME, timestamp, &time);

  if (sign == 0)
    return GST_CLOCK_TIME_NONE;
  return MAX (sign * (gint64) time + self->shift, 0);
}

static GstFlowReturn
fill_hole (CliRetime *self, GstClockTime until)
{
  guint64 due = gst_util_uint64_scale_round (until, self->audio.rate, GST_SECOND);
  GstFlowReturn flow = GST_FLOW_OK;

  while (flow == GST_FLOW_OK && self->n_samples < due) {
    guint64 n_samples = MIN (due - self->n_samples, SILENCE_BLOCK_SAMPLES);
    gsize size = n_samples * self->audio.bpf;
    gpointer data = g_malloc (size);
    GstBuffer *silence = gst_buffer_new_wrapped (data, size);

    gst_audio_format_info_fill_silence (self->audio.finfo, data, size);
    GST_BUFFER_PTS (silence) =
        gst_util_uint64_scale (self->n_samples, GST_SECOND, self->audio.rate);
    GST_BUFFER_DURATION (silence) = gst_util_uint64_scale (n_samples, GST_SECOND, self->audio.rate);
    self->n_samples += n_samples;
    flow = gst_pad_push (self->srcpad, silence);
  }
  return flow;
}

static GstFlowReturn
push_without_holes (CliRetime *self, GstBuffer *buffer)
{
  GstClockTime time = GST_BUFFER_PTS (buffer);
  guint64 n_samples = gst_buffer_get_size (buffer) / self->audio.bpf;
  GstFlowReturn flow = GST_FLOW_OK;

  if (self->n_samples == 0 || time > self->audio_end + MIN_HOLE)
    flow = fill_hole (self, time);
  if (flow != GST_FLOW_OK) {
    gst_buffer_unref (buffer);
    return flow;
  }
  GST_BUFFER_PTS (buffer) = gst_util_uint64_scale (self->n_samples, GST_SECOND, self->audio.rate);
  GST_BUFFER_FLAG_UNSET (buffer, GST_BUFFER_FLAG_DISCONT);
  self->n_samples += n_samples;
  self->audio_end = time + gst_util_uint64_scale (n_samples, GST_SECOND, self->audio.rate);
  return gst_pad_push (self->srcpad, buffer);
}

/* Takes @buffer. Cuts at the nearest sample, where gst_audio_buffer_clip() would round down. */
static GstBuffer *
cut_audio (const CliRetime *self, GstBuffer *buffer)
{
  int rate = self->audio.rate;
  guint64 first = gst_util_uint64_scale_round (GST_BUFFER_PTS (buffer), rate, GST_SECOND);
  guint64 from = MAX (gst_util_uint64_scale_round (self->window.start, rate, GST_SECOND), first);
  guint64 to = first + gst_buffer_get_size (buffer) / self->audio.bpf;

  if (GST_CLOCK_TIME_IS_VALID (self->window.stop))
    to = MIN (gst_util_uint64_scale_round (self->window.stop, rate, GST_SECOND), to);
  if (from >= to) {
    gst_buffer_unref (buffer);
    return NULL;
  }
  gst_buffer_resize (
      buffer, (gssize) (from - first) * self->audio.bpf, (gssize) (to - from) * self->audio.bpf);
  if (from > first)
    GST_BUFFER_PTS (buffer) = self->window.start;
  GST_BUFFER_DURATION (buffer) = gst_util_uint64_scale (to - from, GST_SECOND, rate);
  return buffer;
}

static gboolean
declares_signal (GstBuffer *sample)
{
  GstMapInfo map;

  if (!gst_buffer_map (sample, &map, GST_MAP_READ))
    return FALSE;

  gboolean declares = plug_table_sample_declares (map.data, map.size);

  gst_buffer_unmap (sample, &map);
  return declares;
}

/* Takes @buffer, which is a frame or a sample. */
static GstBuffer *
cut_instant (const CliRetime *self, GstBuffer *buffer)
{
  /* Rounding and coding leave the frame that is due at a cut a little to either side of it. */
  GstClockTime time = GST_BUFFER_PTS (buffer) + (self->has_frames ? PLUG_RESAMPLE_SNAP : 0);

  if (time >= self->window.stop ||
      (time < self->window.start && (self->has_frames || !declares_signal (buffer)))) {
    gst_buffer_unref (buffer);
    return NULL;
  }
  if (GST_BUFFER_DURATION_IS_VALID (buffer))
    GST_BUFFER_DURATION (buffer) =
        MIN (GST_BUFFER_DURATION (buffer), self->window.stop - GST_BUFFER_PTS (buffer));
  return buffer;
}

static GstFlowReturn
cli_retime_chain (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  CliRetime *self = CLI_RETIME (parent);
  GstClockTime time = shifted (self, GST_BUFFER_PTS (buffer));
  gboolean is_audio = self->audio.rate > 0;

  if (!GST_CLOCK_TIME_IS_VALID (time))
    return gst_pad_push (self->srcpad, buffer);
  /* Samples are not strictly in order, so a later one may still be wanted. */
  if (time >= self->window.stop && (is_audio || self->has_frames)) {
    gst_buffer_unref (buffer);
    return GST_FLOW_EOS;
  }

  buffer = gst_buffer_make_writable (buffer);
  GST_BUFFER_PTS (buffer) = time;
  GST_BUFFER_DTS (buffer) = GST_CLOCK_TIME_NONE;
  buffer = is_audio ? cut_audio (self, buffer) : cut_instant (self, buffer);
  if (buffer == NULL)
    return GST_FLOW_OK;
  GST_BUFFER_PTS (buffer) -= MIN (self->window.start, GST_BUFFER_PTS (buffer));
  if (is_audio && self->fills_holes)
    return push_without_holes (self, buffer);
  return gst_pad_push (self->srcpad, buffer);
}

static gboolean
push_gap (CliRetime *self, GstEvent *event)
{
  GstClockTime time = 0;
  GstClockTime duration = 0;
  guint64 start = 0;
  guint64 stop = 0;

  gst_event_parse_gap (event, &time, &duration);
  time = shifted (self, time);
  if (self->fills_holes ||
      !gst_segment_clip (&self->window, GST_FORMAT_TIME, time,
          time + (GST_CLOCK_TIME_IS_VALID (duration) ? duration : 0), &start, &stop))
    return TRUE;

  time = start - self->window.start;
  return gst_pad_push_event (self->srcpad,
      gst_plug_event_is_filler (event) ? gst_plug_event_new_filler (time, stop - start)
                                       : gst_event_new_gap (time, stop - start));
}

/* The timecode of time 0 is in the header, and a cut moves it. */
static PlugHeader *
dup_cut_header (const CliRetime *self, const PlugHeader *header)
{
  g_autoptr (PlugHeader) copy = plug_header_copy (header);

  plug_clock_trim (copy, self->window.start);
  return plug_header_seal (copy, NULL) ? g_steal_pointer (&copy) : NULL;
}

static gboolean
push_caps (CliRetime *self, GstEvent *event)
{
  GstCaps *caps = NULL;
  int earlier_rate = self->audio.rate;

  gst_event_parse_caps (event, &caps);

  const GstStructure *fields = gst_caps_get_structure (caps, 0);

  self->has_frames = gst_structure_has_name (fields, GST_PLUG_RAW);
  if (!gst_structure_has_name (fields, "audio/x-raw") ||
      !gst_audio_info_from_caps (&self->audio, caps))
    gst_audio_info_init (&self->audio);
  if (earlier_rate > 0)
    self->n_samples = gst_util_uint64_scale_round (self->n_samples, self->audio.rate, earlier_rate);
  if (!self->has_frames || self->window.start == 0)
    return gst_pad_push_event (self->srcpad, gst_event_ref (event));

  g_autoptr (PlugHeader) header = gst_plug_caps_parse (caps, NULL);
  g_autoptr (PlugHeader) cut = header != NULL ? dup_cut_header (self, header) : NULL;
  g_autoptr (GstCaps) cut_caps = cut != NULL ? gst_plug_caps_new (GST_PLUG_RAW, cut) : NULL;

  return cut_caps != NULL && gst_pad_push_event (self->srcpad, gst_event_new_caps (cut_caps));
}

static gboolean
cli_retime_sink_event (GstPad *pad, GstObject *parent, GstEvent *taken)
{
  CliRetime *self = CLI_RETIME (parent);
  g_autoptr (GstEvent) event = taken;
  GstSegment timeline;

  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_CAPS:
      return push_caps (self, event);
    case GST_EVENT_GAP:
      return push_gap (self, event);
    case GST_EVENT_SEGMENT:
      gst_event_copy_segment (event, &self->segment);
      gst_segment_init (&timeline, GST_FORMAT_TIME);
      return gst_pad_push_event (self->srcpad, gst_event_new_segment (&timeline));
    default:
      return gst_pad_event_default (pad, parent, g_steal_pointer (&event));
  }
}

static gboolean
cli_retime_src_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  CliRetime *self = CLI_RETIME (parent);

  /* Upstream's answers would be on another timeline, and an encoder would write them down. */
  if (GST_QUERY_TYPE (query) == GST_QUERY_DURATION)
    return FALSE;
  if (!gst_plug_query_is_union (query) || self->window.start == 0)
    return gst_pad_query_default (pad, parent, query);

  g_autoptr (GstPad) sinkpad = gst_element_get_static_pad (GST_ELEMENT (self), "sink");
  g_autoptr (PlugHeader) header = gst_plug_pad_query_union (sinkpad);
  g_autoptr (PlugHeader) cut = header != NULL ? dup_cut_header (self, header) : NULL;

  if (cut != NULL)
    gst_plug_query_set_union (query, cut);
  return cut != NULL;
}

/* Any caps will do: those that leave a cut are not those that came in. */
static gboolean
cli_retime_sink_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  if (GST_QUERY_TYPE (query) != GST_QUERY_ACCEPT_CAPS)
    return gst_pad_query_default (pad, parent, query);
  gst_query_set_accept_caps_result (query, TRUE);
  return TRUE;
}

static void
cli_retime_class_init (CliRetimeClass *klass)
{
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "Retimer", "Filter",
      "Moves a stream along the timeline", "The Plug contributors");
}

static void
cli_retime_init (CliRetime *self)
{
  GstPad *sinkpad = gst_pad_new ("sink", GST_PAD_SINK);

  self->srcpad = gst_pad_new ("src", GST_PAD_SRC);
  gst_pad_set_chain_function (sinkpad, cli_retime_chain);
  gst_pad_set_event_function (sinkpad, cli_retime_sink_event);
  gst_pad_set_query_function (sinkpad, cli_retime_sink_query);
  gst_pad_set_query_function (self->srcpad, cli_retime_src_query);
  gst_element_add_pad (GST_ELEMENT (self), sinkpad);
  gst_element_add_pad (GST_ELEMENT (self), self->srcpad);
  gst_segment_init (&self->segment, GST_FORMAT_TIME);
  gst_segment_init (&self->window, GST_FORMAT_TIME);
  gst_audio_info_init (&self->audio);
}

GstElement *
cli_shift_new (gint64 shift)
{
  CliRetime *self = g_object_new (CLI_TYPE_RETIME, NULL);

  self->shift = shift;
  return GST_ELEMENT (self);
}

GstElement *
cli_cut_new (gint64 shift, GstClockTime start, GstClockTime end)
{
  CliRetime *self = g_object_new (CLI_TYPE_RETIME, NULL);

  self->shift = shift;
  self->window.start = start;
  self->window.stop = end;
  return GST_ELEMENT (self);
}

GstElement *
cli_silence_filler_new (void)
{
  CliRetime *self = g_object_new (CLI_TYPE_RETIME, NULL);

  self->fills_holes = TRUE;
  return GST_ELEMENT (self);
}
