/**
 * SECTION:element-plugdec
 *
 * Decodes curves or delta frames to raw frames. Raw frames pass through. It never gives a frame
 * outside the stream's error bound: what it cannot decode, it drops.
 *
 * |[
 * gst-launch-1.0 filesrc location=a.plm ! plumedemux ! plugdec ! plugcsvenc ! fdsink
 * ]|
 */
#include "codec/gstplugdec.h"

#include "codec/curves.h"
#include "codec/delta/delta.h"
#include "common/gstplugstream.h"

GST_DEBUG_CATEGORY_STATIC (gst_plug_dec_debug);
#define GST_CAT_DEFAULT gst_plug_dec_debug

static GstStaticPadTemplate sink_template = GST_STATIC_PAD_TEMPLATE ("sink", GST_PAD_SINK,
    GST_PAD_ALWAYS, GST_STATIC_CAPS (GST_PLUG_CURVES "; " GST_PLUG_DELTA "; " GST_PLUG_RAW));
static GstStaticPadTemplate src_template =
    GST_STATIC_PAD_TEMPLATE ("src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS (GST_PLUG_RAW));

struct _GstPlugDec {
  GstElement parent;
  GstPad *sinkpad;
  GstPad *srcpad;

  /* Under the stream lock. With neither a clip nor a delta decoder, frames pass through. */
  PlugHeader *header;
  PlugClip *clip;
  PlugDeltaDecoder *delta;
  float *delta_frame;
  gboolean is_refused; /* an error about the caps has been posted */
  gboolean has_decoded;

  GstSegment segment;
  GstClockTime next_time; /* for a chunk with no timestamp */
  gboolean is_discont;
};

G_DEFINE_TYPE (GstPlugDec, gst_plug_dec, GST_TYPE_ELEMENT)
GST_ELEMENT_REGISTER_DEFINE (plugdec, "plugdec", GST_RANK_MARGINAL, GST_TYPE_PLUG_DEC);

/* Pushes what lies within the segment of a frame, or of a gap if it has no values. */
static GstFlowReturn
gst_plug_dec_push_entry (GstPlugDec *self, PlugClipEntry entry)
{
  const GstSegment *segment = &self->segment;

  if (segment->format == GST_FORMAT_TIME && GST_CLOCK_TIME_IS_VALID (entry.time)) {
    gboolean has_duration = GST_CLOCK_TIME_IS_VALID (entry.duration);
    GstClockTime end =
        entry.time + (has_duration ? entry.duration : plug_header_frame_duration (self->header));

    if (entry.time >= segment->stop)
      return segment->rate > 0 ? GST_FLOW_EOS : GST_FLOW_OK;
    /* Coding may have stretched the frame before a seek's target by a hair. */
    if (entry.time < segment->start && end <= segment->start + PLUG_CURVES_TIME_TOLERANCE)
      return GST_FLOW_OK;
    entry.time = MAX (entry.time, segment->start);
    if (has_duration)
      entry.duration = MIN (end, segment->stop) - entry.time;
  }

  if (entry.values == NULL) {
    gst_pad_push_event (self->srcpad, gst_event_new_gap (entry.time, entry.duration));
    return GST_FLOW_OK;
  }

  GstBuffer *frame = gst_plug_frame_new (self->header, entry.values, entry.time, entry.duration);

  if (self->is_discont)
    GST_BUFFER_FLAG_SET (frame, GST_BUFFER_FLAG_DISCONT);
  self->is_discont = FALSE;
  return gst_pad_push (self->srcpad, frame);
}

/* One bad chunk need not end a stream, but a stream from a later version is no use at all. */
static GstFlowReturn
gst_plug_dec_skip_chunk (GstPlugDec *self, GstBuffer *chunk, const GError *error)
{
  if (error->code == PLUG_ERROR_UNSUPPORTED && !self->has_decoded) {
    gst_plug_post_input_error (self->sinkpad, error);
    return GST_FLOW_ERROR;
  }

  g_autofree char *message =
      g_strdup_printf ("at %" GST_TIME_FORMAT ", %s; its frames are left out",
          GST_TIME_ARGS (self->next_time), error->message);

  gst_plug_post_input_warning (self->sinkpad, message);
  self->is_discont = TRUE;
  return gst_plug_dec_push_entry (
      self, (PlugClipEntry){ .time = self->next_time, .duration = GST_BUFFER_DURATION (chunk) });
}

static GstFlowReturn
gst_plug_dec_decode_chunk (GstPlugDec *self, GstBuffer *chunk, const GstMapInfo *map)
{
  g_autoptr (GError) error = NULL;
  PlugClipEntry entry = PLUG_CLIP_ENTRY_INIT;
  GstFlowReturn flow = GST_FLOW_OK;

  if (GST_BUFFER_PTS_IS_VALID (chunk))
    self->next_time = MIN (GST_BUFFER_PTS (chunk), G_MAXINT64);
  if (!plug_curves_decode (
          self->header, map->data, map->size, self->next_time, self->clip, NULL, &error))
    return gst_plug_dec_skip_chunk (self, chunk, error);

  self->has_decoded = TRUE;
  self->next_time = MIN (self->clip->end, G_MAXINT64);
  while (flow == GST_FLOW_OK && plug_clip_next (self->clip, &entry))
    flow = gst_plug_dec_push_entry (self, entry);
  return flow;
}

static GstFlowReturn
gst_plug_dec_decode_delta (GstPlugDec *self, GstBuffer *packet, const GstMapInfo *map)
{
  if (!plug_delta_decode (self->delta, map->data, map->size, self->delta_frame)) {
    GST_DEBUG_OBJECT (self, "cannot decode %" GST_PTR_FORMAT, packet);
    self->is_discont = TRUE;
    return GST_FLOW_OK;
  }
  if (GST_BUFFER_FLAG_IS_SET (packet, GST_BUFFER_FLAG_DECODE_ONLY))
    return GST_FLOW_OK;

  PlugClipEntry entry = { .time = GST_BUFFER_PTS (packet),
    .duration = GST_BUFFER_DURATION (packet),
    .values = self->delta_frame };

  return gst_plug_dec_push_entry (self, entry);
}

static GstFlowReturn
gst_plug_dec_chain (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  GstPlugDec *self = GST_PLUG_DEC (parent);
  g_autoptr (GstBuffer) coded = buffer;
  GstMapInfo map;

  if (self->header == NULL)
    return self->is_refused ? GST_FLOW_ERROR : GST_FLOW_NOT_NEGOTIATED;
  if (self->clip == NULL && self->delta == NULL)
    return gst_pad_push (self->srcpad, g_steal_pointer (&coded));
  if (!gst_buffer_map (coded, &map, GST_MAP_READ)) {
    GST_ELEMENT_ERROR (self, RESOURCE, READ, ("a buffer's memory cannot be read"), (NULL));
    return GST_FLOW_ERROR;
  }

  self->is_discont |= GST_BUFFER_IS_DISCONT (coded);

  GstFlowReturn flow = self->clip != NULL ? gst_plug_dec_decode_chunk (self, coded, &map)
                                          : gst_plug_dec_decode_delta (self, coded, &map);

  gst_buffer_unmap (coded, &map);
  return flow;
}

static void
gst_plug_dec_forget_header (GstPlugDec *self)
{
  g_clear_pointer (&self->header, plug_header_unref);
  g_clear_pointer (&self->clip, plug_clip_free);
  g_clear_pointer (&self->delta, plug_delta_decoder_free);
  g_clear_pointer (&self->delta_frame, g_free);
  self->is_refused = FALSE;
}

static gboolean
gst_plug_dec_set_caps (GstPlugDec *self, GstCaps *caps, GError **error)
{
  const GstStructure *structure = gst_caps_get_structure (caps, 0);
  g_autoptr (PlugHeader) coded = gst_plug_caps_parse (caps, error);

  gst_plug_dec_forget_header (self);
  if (coded == NULL)
    return FALSE;

  if (gst_structure_has_name (structure, GST_PLUG_CURVES)) {
    self->clip = plug_clip_new (coded->n_values);
  } else if (gst_structure_has_name (structure, GST_PLUG_DELTA)) {
    self->delta_frame = g_new0 (float, coded->n_values + 1);
    self->delta = plug_delta_decoder_new (coded, error);
    if (self->delta == NULL)
      return FALSE;
  }

  g_autoptr (PlugHeader) raw =
      coded->codec_setup != NULL ? plug_header_copy (coded) : plug_header_ref (coded);

  if (raw != coded)
    g_clear_pointer (&raw->codec_setup, g_bytes_unref);
  if (!plug_header_seal (raw, error))
    return FALSE;

  g_autoptr (GstCaps) raw_caps = gst_plug_caps_new (GST_PLUG_RAW, raw);

  self->header = g_steal_pointer (&raw);
  gst_pad_push_event (self->srcpad, gst_event_new_caps (raw_caps));
  return TRUE;
}

static void
gst_plug_dec_reset (GstPlugDec *self)
{
  gst_segment_init (&self->segment, GST_FORMAT_UNDEFINED);
  self->next_time = 0;
  self->is_discont = TRUE;
}

static gboolean
gst_plug_dec_sink_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  GstPlugDec *self = GST_PLUG_DEC (parent);
  g_autoptr (GError) error = NULL;
  GstCaps *caps;

  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_CAPS:
      /* Refused caps would be sent again with each event, and the error posted each time. */
      gst_event_parse_caps (event, &caps);
      if (!gst_plug_dec_set_caps (self, caps, &error)) {
        gst_plug_post_input_error (pad, error);
        self->is_refused = TRUE;
      }
      gst_event_unref (event);
      return TRUE;
    case GST_EVENT_SEGMENT:
      gst_event_copy_segment (event, &self->segment);
      break;
    case GST_EVENT_FLUSH_STOP:
      gst_plug_dec_reset (self);
      break;
    default:
      break;
  }
  return gst_pad_event_default (pad, parent, event);
}

static GstStateChangeReturn
gst_plug_dec_change_state (GstElement *element, GstStateChange transition)
{
  GstPlugDec *self = GST_PLUG_DEC (element);
  GstStateChangeReturn result =
      GST_ELEMENT_CLASS (gst_plug_dec_parent_class)->change_state (element, transition);

  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY) {
    gst_plug_dec_forget_header (self);
    gst_plug_dec_reset (self);
    self->has_decoded = FALSE;
  }
  return result;
}

static void
gst_plug_dec_class_init (GstPlugDecClass *klass)
{
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);

  element_class->change_state = gst_plug_dec_change_state;
  gst_element_class_add_static_pad_template (element_class, &sink_template);
  gst_element_class_add_static_pad_template (element_class, &src_template);
  /* decodebin plugs a parser only once. A plain decoder that passes raw frames it would repeat. */
  gst_element_class_set_static_metadata (element_class, "Plug decoder",
      "Codec/Parser/Decoder/Animation", "Decodes curves or delta frames to raw animation frames",
      "The Plug contributors");
  GST_DEBUG_CATEGORY_INIT (gst_plug_dec_debug, "plugdec", 0, "Plug decoder");
}

static void
gst_plug_dec_init (GstPlugDec *self)
{
  self->sinkpad = gst_pad_new_from_static_template (&sink_template, "sink");
  gst_pad_set_chain_function (self->sinkpad, gst_plug_dec_chain);
  gst_pad_set_event_function (self->sinkpad, gst_plug_dec_sink_event);
  GST_PAD_SET_ACCEPT_TEMPLATE (self->sinkpad);
  gst_element_add_pad (GST_ELEMENT (self), self->sinkpad);

  self->srcpad = gst_pad_new_from_static_template (&src_template, "src");
  gst_pad_use_fixed_caps (self->srcpad);
  gst_element_add_pad (GST_ELEMENT (self), self->srcpad);

  gst_plug_dec_reset (self);
}
