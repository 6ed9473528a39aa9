/**
 * SECTION:element-plugtrim
 *
 * Keeps the part of a stream from `start` to `end`, and moves `start` to time 0. It takes
 * animation, coded or not, PCM, Opus and an application's samples, and adds no error to any of
 * them. Timecodes stay true. FLAC can be moved, but has to be decoded to be cut.
 *
 * Times are running times. Seeks are not passed on.
 *
 * |[
 * gst-launch-1.0 filesrc location=a.plm ! plumedemux ! plugtrim start=500000000 end=2000000000 ! \
 *   plumemux ! filesink location=b.plm
 * ]|
 */
#include "base/error.h"
#include "edit/trimmer.h"
#include "gstplugfields.h"
#include "gstplugfilter.h"
#include "gstplugtimereference.h"
#include "gstplumepad.h"
#include "model/source-angles.h"
#include "model/timecode.h"

#define TRIM_CAPS \
  GST_PLUG_RAW "; " GST_PLUG_CURVES "; " GST_PLUG_DELTA "; " GST_PLUME_SAMPLE \
               "; audio/x-raw; audio/x-opus; audio/x-flac"

/* Far beyond any real stream, and small enough that a few of them add up to a signed number. */
#define MAX_TIME (G_MAXINT64 / 8)

/* Where an Opus stream's first header says how many samples to drop from its start. */
#define OPUS_PRE_SKIP_OFFSET 10

typedef struct {
  gint64 start;
  GstClockTime end;
  gint64 offset;
} Settings;

#define GST_TYPE_PLUG_TRIM (gst_plug_trim_get_type ())
G_DECLARE_FINAL_TYPE (GstPlugTrim, gst_plug_trim, GST, PLUG_TRIM, GstPlugFilter)

struct _GstPlugTrim {
  GstPlugFilter parent;

  Settings settings; /* under the object lock */

  /* Under the stream lock. */
  PlugTrimmer *trimmer;
  /* Caps wait for the first data that is kept: they may depend on it, or there may be none. */
  gboolean has_pending_caps;
  gboolean has_segment; /* downstream */
};

G_DEFINE_TYPE (GstPlugTrim, gst_plug_trim, GST_TYPE_PLUG_FILTER)
GST_ELEMENT_REGISTER_DECLARE (plugtrim);
GST_ELEMENT_REGISTER_DEFINE (plugtrim, "plugtrim", GST_RANK_NONE, GST_TYPE_PLUG_TRIM);

static Settings
gst_plug_trim_get_settings (GstPlugTrim *self)
{
  GST_OBJECT_LOCK (self);
  Settings settings = self->settings;
  GST_OBJECT_UNLOCK (self);

  return settings;
}

/* What is kept, in the timestamps of the buffers that come in. */
static PlugTrimSpan
gst_plug_trim_get_span (GstPlugTrim *self)
{
  const GstSegment *segment = &self->parent.segment;
  Settings settings = gst_plug_trim_get_settings (self);
  gint64 first = (gint64) MIN (segment->start + segment->offset, MAX_TIME);
  gint64 zero = first - (gint64) MIN (segment->base, MAX_TIME) - settings.offset;
  PlugTrimSpan span = { .origin = zero + settings.start, .to = segment->stop };

  span.from = (guint64) MAX (span.origin, first);
  if (settings.end <= MAX_TIME)
    span.to = MIN ((guint64) MAX (zero + (gint64) settings.end, 0), span.to);
  span.to = MAX (span.to, span.from);
  return span;
}

/* Timecodes and source angles count from time 0, so they move with it. */
static PlugHeader *
gst_plug_trim_convert_header (GstPlugFilter *filter, PlugHeader *header, GError **error)
{
  Settings settings = gst_plug_trim_get_settings (GST_PLUG_TRIM (filter));

  if (settings.start == 0 && settings.offset == 0)
    return plug_header_ref (header);

  g_autoptr (PlugHeader) copy = plug_header_copy (header);

  if (settings.start != 0)
    plug_clock_trim (copy, settings.start);
  plug_source_angles_trim (copy, -settings.offset);
  return plug_header_seal (copy, NULL) ? g_steal_pointer (&copy) : plug_header_ref (header);
}

/* An Ogg file has no clip counts, and relies on the pre-skip in the Opus header instead. */
static void
set_pre_skip (GstStructure *fields, guint16 pre_skip)
{
  const GValue *headers = gst_structure_get_value (fields, "streamheader");
  guint16 bytes = GUINT16_TO_LE (pre_skip);
  GValue changed = G_VALUE_INIT;

  if (headers == NULL || !GST_VALUE_HOLDS_ARRAY (headers))
    return;
  gst_value_array_init (&changed, gst_value_array_get_size (headers));
  for (guint i = 0; i < gst_value_array_get_size (headers); i++) {
    const GValue *header = gst_value_array_get_value (headers, i);
    GValue copy = G_VALUE_INIT;

    gst_value_init_and_copy (&copy, header);
    if (i == 0 && GST_VALUE_HOLDS_BUFFER (header)) {
      GstBuffer *buffer = gst_buffer_copy_deep (gst_value_get_buffer (header));

      gst_buffer_fill (buffer, OPUS_PRE_SKIP_OFFSET, &bytes, sizeof bytes);
      gst_value_take_buffer (&copy, buffer);
    }
    gst_value_array_append_and_take_value (&changed, &copy);
  }
  gst_structure_take_value (fields, "streamheader", &changed);
}

static void
gst_plug_trim_push_caps (GstPlugTrim *self)
{
  GstPlugFilter *filter = GST_PLUG_FILTER (self);

  if (filter->header != NULL) {
    g_autoptr (PlugHeader) header = gst_plug_trim_convert_header (filter, filter->header, NULL);

    gst_plug_filter_push_header (filter, filter->setup->encoding, header);
    return;
  }

  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (filter->sinkpad);
  int pre_skip = plug_trimmer_get_pre_skip (self->trimmer);

  if (caps == NULL)
    return;
  caps = gst_caps_make_writable (caps);
  if (pre_skip >= 0 && !self->has_segment)
    set_pre_skip (gst_caps_get_structure (caps, 0), (guint16) pre_skip);
  gst_plug_filter_push_caps (filter, caps);
}

/* Pushes a sticky event, and moves any date or time reference in it to the new time 0. */
static gboolean
gst_plug_trim_forward (GstPlugTrim *self, GstEvent *event)
{
  Settings settings = gst_plug_trim_get_settings (self);
  GstClockTime reference;
  gint64 date;

  if (gst_plume_event_parse_start_time (event, &date))
    return gst_pad_push_event (self->parent.srcpad,
        gst_plume_event_new_start_time (
            date + (settings.start - settings.offset) / (gint64) GST_USECOND));
  if (!gst_plug_event_parse_time_reference (event, &reference))
    return gst_pad_push_event (self->parent.srcpad, gst_event_ref (event));

  gint64 moved = (gint64) MIN (reference, MAX_TIME) + settings.start - settings.offset;

  return gst_pad_push_event (self->parent.srcpad,
      gst_plug_event_new_time_reference (
          (guint64) (moved < 0 ? moved % PLUG_DAY + PLUG_DAY : moved)));
}

/* Whether @event has to wait until the output's segment has been pushed. */
static gboolean
follows_segment (GstEvent *event)
{
  return GST_EVENT_IS_STICKY (event) && GST_EVENT_TYPE (event) > GST_EVENT_SEGMENT &&
      GST_EVENT_TYPE (event) != GST_EVENT_EOS;
}

static gboolean
forward_held_event (GstPad *pad, GstEvent **event, gpointer self)
{
  if (follows_segment (*event))
    gst_plug_trim_forward (self, *event);
  return TRUE;
}

/* Sends the events that have to come ahead of data. */
static void
gst_plug_trim_push_pending_events (GstPlugTrim *self)
{
  GstSegment timeline;

  if (self->has_pending_caps && self->parent.input_flow == GST_FLOW_OK)
    gst_plug_trim_push_caps (self);
  self->has_pending_caps = FALSE;
  if (self->has_segment)
    return;
  self->has_segment = TRUE;
  gst_segment_init (&timeline, GST_FORMAT_TIME);
  gst_pad_push_event (self->parent.srcpad, gst_event_new_segment (&timeline));
  gst_pad_sticky_events_foreach (self->parent.sinkpad, forward_held_event, self);
}

/* Where it can, this reuses @input, whose bytes are @input_data, so that its metadata stays. */
static GstBuffer *
make_buffer (const PlugPacket *packet, GstBuffer *input, GBytes *input_data)
{
  PlugEncoding encoding = packet->setup != NULL ? packet->setup->encoding : PLUG_ENCODING_UNKNOWN;

  if (encoding == PLUG_ENCODING_OPUS ||
      (packet->data != input_data && encoding != PLUG_ENCODING_PCM))
    return gst_plug_packet_to_buffer (packet);

  GstBuffer *buffer = gst_buffer_copy (input);

  /* Cut PCM points into the input. This cuts the buffer alike, even if each channel has a plane. */
  if (packet->data != input_data) {
    gsize size = 0;
    const guint8 *data = g_bytes_get_data (packet->data, &size);
    gsize skipped = (gsize) (data - (const guint8 *) g_bytes_get_data (input_data, NULL));
    gsize frame_size = plug_setup_frame_size (packet->setup);

    buffer = gst_audio_buffer_truncate (
        buffer, (int) frame_size, skipped / frame_size, size / frame_size);
  }
  GST_BUFFER_PTS (buffer) = packet->time;
  GST_BUFFER_DTS (buffer) = GST_CLOCK_TIME_NONE;
  GST_BUFFER_DURATION (buffer) = packet->duration;
  GST_BUFFER_OFFSET (buffer) = GST_BUFFER_OFFSET_END (buffer) = GST_BUFFER_OFFSET_NONE;
  return buffer;
}

/* @data is that of @input. */
static GstFlowReturn
gst_plug_trim_push (GstPlugTrim *self, const PlugPacket *packet, GstBuffer *input, GBytes *data)
{
  gst_plug_trim_push_pending_events (self);
  if (packet->data == NULL)
    return gst_plug_pad_push_packet (self->parent.srcpad, packet);
  return gst_pad_push (self->parent.srcpad, make_buffer (packet, input, data));
}

static GstFlowReturn
gst_plug_trim_handle_buffer (GstPlugFilter *filter, GstBuffer *buffer)
{
  GstPlugTrim *self = GST_PLUG_TRIM (filter);
  g_autoptr (GstBuffer) input = buffer;
  g_autoptr (GError) fault = NULL;
  PlugTrimSpan span = gst_plug_trim_get_span (self);
  GstFlowReturn flow = GST_FLOW_OK;

  if (filter->setup != NULL && filter->setup->encoding == PLUG_ENCODING_OPUS &&
      GST_BUFFER_FLAG_IS_SET (input, GST_BUFFER_FLAG_HEADER))
    return GST_FLOW_OK; /* the caps carry these headers, with the right pre-skip */

  PlugPacket *packet = gst_plug_packet_from_buffer (filter->setup, input);
  g_autoptr (GBytes) data = g_bytes_ref (packet->data);

  if (!plug_trimmer_push (self->trimmer, span, packet, &fault)) {
    gst_plug_post_input_error (filter->sinkpad, fault);
    return GST_FLOW_ERROR;
  }
  if (fault != NULL)
    gst_plug_post_input_warning (filter->sinkpad, fault->message);
  while ((packet = plug_trimmer_pop (self->trimmer)) != NULL) {
    if (flow == GST_FLOW_OK)
      flow = gst_plug_trim_push (self, packet, input, data);
    plug_packet_free (packet);
  }

  /* Samples are not strictly in order, so a later one may still be wanted. */
  gboolean is_past_end =
      filter->setup != NULL && GST_BUFFER_PTS_IS_VALID (input) && GST_BUFFER_PTS (input) >= span.to;

  return flow == GST_FLOW_OK && is_past_end ? GST_FLOW_EOS : flow;
}

static gboolean
gst_plug_trim_set_setup (GstPlugFilter *filter, GError **error)
{
  const PlugSetup *setup = filter->setup;

  if (setup != NULL && setup->encoding == PLUG_ENCODING_PCM &&
      (setup->rate == 0 || plug_setup_frame_size (setup) == 0))
    return plug_fail (error, PLUG_ERROR_UNSUPPORTED, "the caps do not describe the audio");
  GST_PLUG_TRIM (filter)->has_pending_caps = TRUE;
  return TRUE;
}

/* The output has one segment of its own, so those of the input are not passed on. */
static void
gst_plug_trim_set_segment (GstPlugTrim *self, GstEvent *event)
{
  g_autoptr (GError) error = NULL;

  gst_event_copy_segment (event, &self->parent.segment);
  if (self->parent.segment.format != GST_FORMAT_TIME)
    gst_segment_init (&self->parent.segment, GST_FORMAT_TIME);
  if (self->parent.segment.rate != 1) {
    plug_set_error (&error, PLUG_ERROR_UNSUPPORTED, "only a stream at its normal speed can be cut");
    gst_plug_filter_refuse_input (&self->parent, error);
  }
}

static gboolean
gst_plug_trim_handle_gap (GstPlugFilter *filter, GstEvent *event)
{
  GstPlugTrim *self = GST_PLUG_TRIM (filter);
  GstClockTime time;
  GstClockTime duration;

  gst_event_parse_gap (event, &time, &duration);
  if (filter->input_flow == GST_FLOW_ERROR ||
      !plug_trim_gap (gst_plug_trim_get_span (self), &time, &duration))
    return TRUE;

  /* A copy keeps the fields that say what kind of gap it is. */
  GstEvent *moved = gst_event_copy (event);

  gst_structure_set (gst_event_writable_structure (moved), "timestamp", GST_TYPE_CLOCK_TIME, time,
      "duration", GST_TYPE_CLOCK_TIME, duration, NULL);
  gst_plug_trim_push_pending_events (self);
  return gst_pad_push_event (filter->srcpad, moved);
}

static void
gst_plug_trim_reset (GstPlugFilter *filter)
{
  GstPlugTrim *self = GST_PLUG_TRIM (filter);

  g_clear_pointer (&self->trimmer, plug_trimmer_free);
  self->trimmer = plug_trimmer_new ();
  self->has_segment = FALSE;
}

static gboolean
gst_plug_trim_sink_event (GstPlugFilter *filter, GstEvent *event)
{
  GstPlugTrim *self = GST_PLUG_TRIM (filter);
  g_autoptr (GstEvent) owned = event;

  if (GST_EVENT_TYPE (event) == GST_EVENT_SEGMENT) {
    gst_plug_trim_set_segment (self, event);
    return TRUE;
  }
  if (follows_segment (event))
    return !self->has_segment || gst_plug_trim_forward (self, event);
  /* Downstream needs caps and a segment even if nothing was kept. */
  if (GST_EVENT_TYPE (event) == GST_EVENT_EOS && !self->has_segment)
    gst_plug_trim_push_pending_events (self);
  return GST_PLUG_FILTER_CLASS (gst_plug_trim_parent_class)
      ->sink_event (filter, g_steal_pointer (&owned));
}

/* Upstream is on another timeline, which these events would get wrong. */
static gboolean
gst_plug_trim_src_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) != GST_EVENT_SEEK && GST_EVENT_TYPE (event) != GST_EVENT_QOS)
    return gst_pad_event_default (pad, parent, event);
  gst_event_unref (event);
  return FALSE;
}

static gboolean
gst_plug_trim_query (GstPlugFilter *filter, GstPad *pad, GstQuery *query)
{
  GstQueryType type = GST_QUERY_TYPE (query);

  /* Upstream would answer for the uncut stream, and an encoder would store that. */
  if (pad == filter->srcpad &&
      (type == GST_QUERY_DURATION || type == GST_QUERY_POSITION || type == GST_QUERY_SEEKING))
    return FALSE;
  return GST_PLUG_FILTER_CLASS (gst_plug_trim_parent_class)->query (filter, pad, query);
}

static void
gst_plug_trim_stop (GstPlugFilter *filter)
{
  g_clear_pointer (&GST_PLUG_TRIM (filter)->trimmer, plug_trimmer_free);
}

static GstStateChangeReturn
gst_plug_trim_change_state (GstElement *element, GstStateChange transition)
{
  GstPlugTrim *self = GST_PLUG_TRIM (element);

  if (transition == GST_STATE_CHANGE_READY_TO_PAUSED) {
    Settings settings = gst_plug_trim_get_settings (self);

    if (settings.start > 0 && settings.end < (GstClockTime) settings.start) {
      GST_ELEMENT_ERROR (self, LIBRARY, SETTINGS,
          ("end lies before start; it is a time, and not a length"), (NULL));
      return GST_STATE_CHANGE_FAILURE;
    }
    gst_plug_trim_reset (&self->parent);
  }
  return GST_ELEMENT_CLASS (gst_plug_trim_parent_class)->change_state (element, transition);
}

static void
gst_plug_trim_class_init (GstPlugTrimClass *klass)
{
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstPlugFilterClass *filter_class = GST_PLUG_FILTER_CLASS (klass);

  element_class->change_state = gst_plug_trim_change_state;
  filter_class->convert_header = gst_plug_trim_convert_header;
  filter_class->set_setup = gst_plug_trim_set_setup;
  filter_class->handle_buffer = gst_plug_trim_handle_buffer;
  filter_class->handle_gap = gst_plug_trim_handle_gap;
  filter_class->reset = gst_plug_trim_reset;
  filter_class->stop = gst_plug_trim_stop;
  filter_class->sink_event = gst_plug_trim_sink_event;
  filter_class->query = gst_plug_trim_query;

  gst_plug_class_add_field (klass, offsetof (GstPlugTrim, settings.start),
      g_param_spec_int64 ("start", "Start",
          "The time that becomes 0, in nanoseconds. Timecodes stay true, also if it is negative",
          -MAX_TIME, MAX_TIME, 0, GST_PLUG_FIELD_READY));
  gst_plug_class_add_field (klass, offsetof (GstPlugTrim, settings.end),
      g_param_spec_uint64 ("end", "End",
          "The first time that is not kept, in nanoseconds (-1: keep all the rest)", 0, G_MAXUINT64,
          GST_CLOCK_TIME_NONE, GST_PLUG_FIELD_READY));
  gst_plug_class_add_field (klass, offsetof (GstPlugTrim, settings.offset),
      g_param_spec_int64 ("offset", "Offset",
          "Nanoseconds that are added to every time before the cut, and so to its timecode",
          -MAX_TIME, MAX_TIME, 0, GST_PLUG_FIELD_READY));

  gst_element_class_set_static_metadata (element_class, "Plug trimmer", "Filter/Editor/Animation",
      "Keeps a span of animation, audio or samples, and adds no error", "The Plug contributors");
  gst_plug_class_add_pads (klass, TRIM_CAPS, TRIM_CAPS);
}

static void
gst_plug_trim_init (GstPlugTrim *self)
{
  gst_plug_fields_init (self);
  GST_PAD_SET_PROXY_CAPS (self->parent.sinkpad);
  gst_pad_set_event_function (self->parent.srcpad, gst_plug_trim_src_event);
}
