/**
 * SECTION:element-plugdec
 *
 * Decodes curves or delta frames to raw frames. Raw frames pass through. It never gives a frame
 * outside the stream's error bound: what it cannot decode becomes a gap.
 *
 * |[
 * gst-launch-1.0 filesrc location=a.plm ! plumedemux ! plugdec ! plugcsvenc ! fdsink
 * ]|
 */
#include "gstplugdec.h"

#include "stream/decoder.h"

GST_DEBUG_CATEGORY_STATIC (gst_plug_dec_debug);
#define GST_CAT_DEFAULT gst_plug_dec_debug

struct _GstPlugDec {
  GstPlugFilter parent;

  /* Under the stream lock. */
  PlugDecoder *decoder;
  gboolean has_decoded;
  GstClockTime next_time; /* for a chunk with no timestamp */
  gboolean is_discont;
};

G_DEFINE_TYPE (GstPlugDec, gst_plug_dec, GST_TYPE_PLUG_FILTER)
GST_ELEMENT_REGISTER_DEFINE (plugdec, "plugdec", GST_RANK_MARGINAL, GST_TYPE_PLUG_DEC);

/* Pushes what lies within the segment of a frame, or of a gap if it has no values. */
static GstFlowReturn
gst_plug_dec_push_entry (GstPlugDec *self, PlugClipEntry entry)
{
  const GstSegment *segment = &self->parent.segment;
  const PlugHeader *header = plug_decoder_get_header (self->decoder);

  if (segment->format == GST_FORMAT_TIME && GST_CLOCK_TIME_IS_VALID (entry.time)) {
    gboolean has_duration = GST_CLOCK_TIME_IS_VALID (entry.duration);
    GstClockTime end =
        entry.time + (has_duration ? entry.duration : plug_header_frame_duration (header));

    if (entry.time >= segment->stop)
      return segment->rate > 0 ? GST_FLOW_EOS : GST_FLOW_OK;
    /* Coded times are not exact, so the frame before a seek's target may seem to reach it. */
    if (entry.time < segment->start && end <= segment->start + PLUG_CURVES_TIME_TOLERANCE)
      return GST_FLOW_OK;
    entry.time = MAX (entry.time, segment->start);
    if (has_duration)
      entry.duration = MIN (end, segment->stop) - entry.time;
  }

  if (entry.values == NULL) {
    if (GST_CLOCK_TIME_IS_VALID (entry.time))
      gst_pad_push_event (self->parent.srcpad, gst_event_new_gap (entry.time, entry.duration));
    return GST_FLOW_OK;
  }

  GstBuffer *frame = gst_plug_frame_new (header, entry.values, entry.time, entry.duration);

  if (self->is_discont)
    GST_BUFFER_FLAG_SET (frame, GST_BUFFER_FLAG_DISCONT);
  self->is_discont = FALSE;
  return gst_pad_push (self->parent.srcpad, frame);
}

/* Returns whether to go on. One bad chunk need not end a stream, but a stream from a later version
 * is no use at all. Delta frames that cannot be decoded are normal after a loss or a seek. */
static gboolean
gst_plug_dec_report_fault (GstPlugDec *self, const PlugPacket *packet, const GError *fault)
{
  if (fault->code == PLUG_ERROR_UNSUPPORTED && !self->has_decoded) {
    gst_plug_post_input_error (self->parent.sinkpad, fault);
    return FALSE;
  }

  g_autofree char *message =
      g_strdup_printf ("at %" GST_TIME_FORMAT ", %s; its frames are left out",
          GST_TIME_ARGS (packet->time), fault->message);

  if (packet->setup->encoding == PLUG_ENCODING_DELTA)
    GST_DEBUG_OBJECT (self, "%s", message);
  else
    gst_plug_post_input_warning (self->parent.sinkpad, message);
  self->is_discont = TRUE;
  return TRUE;
}

static GstFlowReturn
gst_plug_dec_decode (GstPlugDec *self, GstBuffer *buffer, const GstMapInfo *map)
{
  g_autoptr (GBytes) data = g_bytes_new_static (map->data, map->size);
  PlugPacket packet = gst_plug_packet_describe_buffer (self->parent.setup, buffer);
  g_autoptr (GError) fault = NULL;
  GstFlowReturn flow = GST_FLOW_OK;

  packet.data = data;
  if (packet.setup->encoding == PLUG_ENCODING_CURVES)
    packet.time =
        MIN (GST_BUFFER_PTS_IS_VALID (buffer) ? packet.time : self->next_time, G_MAXINT64);
  self->is_discont |= packet.follows_loss;
  if (plug_decoder_push (self->decoder, &packet, &fault))
    self->has_decoded = TRUE;
  else if (!gst_plug_dec_report_fault (self, &packet, fault))
    return GST_FLOW_ERROR;
  if (GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_DECODE_ONLY))
    return GST_FLOW_OK;

  for (PlugClipEntry entry; flow == GST_FLOW_OK && plug_decoder_next (self->decoder, &entry);) {
    self->next_time = plug_span_end (entry.time, entry.duration);
    flow = gst_plug_dec_push_entry (self, entry);
  }
  return flow;
}

static GstFlowReturn
gst_plug_dec_handle_buffer (GstPlugFilter *filter, GstBuffer *buffer)
{
  GstPlugDec *self = GST_PLUG_DEC (filter);
  g_autoptr (GstBuffer) coded = buffer;
  GstMapInfo map;

  if (filter->setup->encoding == PLUG_ENCODING_RAW)
    return gst_pad_push (filter->srcpad, g_steal_pointer (&coded));
  if (!gst_buffer_map (coded, &map, GST_MAP_READ)) {
    GST_ELEMENT_ERROR (self, RESOURCE, READ, ("a buffer's memory cannot be read"), (NULL));
    return GST_FLOW_ERROR;
  }

  GstFlowReturn flow = gst_plug_dec_decode (self, coded, &map);

  gst_buffer_unmap (coded, &map);
  return flow;
}

static gboolean
gst_plug_dec_set_setup (GstPlugFilter *filter, GError **error)
{
  GstPlugDec *self = GST_PLUG_DEC (filter);

  if (self->decoder == NULL)
    self->decoder = plug_decoder_new ();
  if (!plug_decoder_set_setup (self->decoder, filter->setup, error))
    return FALSE;

  PlugHeader *decoded = plug_decoder_get_header (self->decoder);

  if (filter->setup->encoding == PLUG_ENCODING_RAW || !plug_bound_is_lossless (decoded->bound))
    return gst_plug_filter_push_header (filter, PLUG_ENCODING_RAW, decoded);

  g_autoptr (PlugHeader) raw = plug_header_copy (decoded);

  raw->is_master = TRUE;
  return plug_header_seal (raw, error) &&
      gst_plug_filter_push_header (filter, PLUG_ENCODING_RAW, raw);
}

static void
gst_plug_dec_reset (GstPlugFilter *filter)
{
  GstPlugDec *self = GST_PLUG_DEC (filter);

  self->next_time = 0;
  self->is_discont = TRUE;
}

static void
gst_plug_dec_stop (GstPlugFilter *filter)
{
  GstPlugDec *self = GST_PLUG_DEC (filter);

  g_clear_pointer (&self->decoder, plug_decoder_free);
  self->has_decoded = FALSE;
}

static void
gst_plug_dec_class_init (GstPlugDecClass *klass)
{
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstPlugFilterClass *filter_class = GST_PLUG_FILTER_CLASS (klass);

  filter_class->set_setup = gst_plug_dec_set_setup;
  filter_class->handle_buffer = gst_plug_dec_handle_buffer;
  filter_class->reset = gst_plug_dec_reset;
  filter_class->stop = gst_plug_dec_stop;
  filter_class->names_input_file = TRUE;

  /* Raw frames pass through, so decodebin would add this element again and again if it were only a
   * decoder. It adds a parser once. */
  gst_element_class_set_static_metadata (element_class, "Plug decoder",
      "Codec/Parser/Decoder/Animation", "Decodes curves or delta frames to raw animation frames",
      "The Plug contributors");
  gst_plug_class_add_pads (klass, GST_PLUG_DEC_SINK_CAPS, GST_PLUG_RAW);
  GST_DEBUG_CATEGORY_INIT (gst_plug_dec_debug, "plugdec", 0, "Plug decoder");
}

static void
gst_plug_dec_init (GstPlugDec *self)
{
  gst_pad_use_fixed_caps (self->parent.srcpad);
  self->is_discont = TRUE;
}
