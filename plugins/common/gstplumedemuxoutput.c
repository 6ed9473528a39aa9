#include "gstplumedemuxoutput.h"

#include "edit/trimmer.h"
#include "gstplugpacket.h"
#include "gstplugtimereference.h"
#include "gstplumepad.h"

/* playbin3 plays only the types that it knows. As video, animation finds its way to plugrender. */
static const GstStreamType stream_types[PLUG_STREAM_N_KINDS] = {
  [PLUG_STREAM_ANIMATION] = GST_STREAM_TYPE_VIDEO,
  [PLUG_STREAM_AUDIO] = GST_STREAM_TYPE_AUDIO,
  [PLUG_STREAM_SAMPLES] = GST_STREAM_TYPE_UNKNOWN,
  [PLUG_STREAM_UNKNOWN] = GST_STREAM_TYPE_UNKNOWN,
};

static void
push_caps (GstPlumeDemuxOutput *output, PlugSetup *setup)
{
  g_autoptr (GstCaps) caps = gst_plug_setup_to_caps (setup);

  g_clear_pointer (&output->setup, plug_setup_unref);
  output->setup = setup != NULL ? plug_setup_ref (setup) : NULL;
  output->needs_codec_headers = setup != NULL && setup->encoding == PLUG_ENCODING_FLAC;
  gst_stream_set_caps (output->description, caps);
  /* If a flush has discarded these caps, forget the setup so that they are sent again. */
  if (!gst_pad_push_event (output->pad, gst_event_new_caps (caps)) && output->setup != NULL &&
      GST_PAD_IS_FLUSHING (output->pad))
    g_clear_pointer (&output->setup, plug_setup_unref);
}

GstPlumeDemuxOutput *
gst_plume_demux_output_new (
    GstElement *element, GstPad *pad, const PlugPlmStream *stream, guint group_id)
{
  GstPlumeDemuxOutput *output = g_new0 (GstPlumeDemuxOutput, 1);
  PlugSetup *setup = stream->setups->len > 0 ? stream->setups->pdata[0] : NULL;
  GstStreamFlags flags = setup == NULL ? GST_STREAM_FLAG_SPARSE : GST_STREAM_FLAG_NONE;
  g_autofree char *id = gst_pad_create_stream_id (pad, element, GST_PAD_NAME (pad));
  GstEvent *start = gst_event_new_stream_start (id);

  output->pad = gst_object_ref (pad);
  output->description = gst_stream_new (id, NULL, stream_types[stream->kind], flags);
  if (*stream->name != '\0') {
    g_autoptr (GstTagList) tags = gst_tag_list_new (GST_TAG_TITLE, stream->name, NULL);

    gst_stream_set_tags (output->description, tags);
  }
  g_object_set (
      pad, "stream-name", stream->name, "player-id", setup != NULL ? setup->player_id : 0, NULL);
  gst_pad_use_fixed_caps (pad);
  gst_pad_set_active (pad, TRUE);

  gst_event_set_group_id (start, group_id);
  gst_event_set_stream_flags (start, flags);
  gst_event_set_stream (start, output->description);
  gst_pad_push_event (pad, start);
  push_caps (output, setup);
  gst_plume_demux_output_rewind (output);
  return output;
}

void
gst_plume_demux_output_free (GstPlumeDemuxOutput *output)
{
  gst_object_unref (output->pad);
  gst_object_unref (output->description);
  g_clear_pointer (&output->setup, plug_setup_unref);
  g_free (output);
}

void
gst_plume_demux_output_rewind (GstPlumeDemuxOutput *output)
{
  output->needs_segment = output->is_discont = TRUE;
  output->has_prerolled = output->is_eos = FALSE;
}

void
gst_plume_demux_output_push_segment (
    GstPlumeDemuxOutput *output, const GstSegment *segment, guint32 seqnum, gint64 start_time)
{
  if (!output->needs_segment)
    return;

  GstEvent *event = gst_event_new_segment (segment);
  const PlugSetup *setup = output->setup;
  GstClockTime skipped = segment->start - MIN (segment->base, segment->start);

  output->needs_segment = FALSE;
  output->position = segment->start;
  gst_event_set_seqnum (event, seqnum);
  gst_pad_push_event (output->pad, event);
  if (start_time != 0)
    gst_pad_push_event (output->pad,
        gst_plume_event_new_start_time (start_time + (gint64) GST_TIME_AS_USECONDS (skipped)));
  if (setup != NULL && setup->header == NULL)
    gst_pad_push_event (output->pad, gst_plume_event_new_identity (setup->name, setup->player_id));
  if (setup != NULL && setup->time_reference != PLUG_NO_TIME)
    gst_pad_push_event (
        output->pad, gst_plug_event_new_time_reference (setup->time_reference + skipped));
}

/* flacparse looks for the FLAC headers among the data, and not in the caps. */
static GstFlowReturn
push_codec_headers (GstPlumeDemuxOutput *output)
{
  GstFlowReturn flow = GST_FLOW_OK;

  for (guint i = 0; i < output->setup->codec_headers->len && flow == GST_FLOW_OK; i++) {
    GstBuffer *buffer = gst_plug_buffer_from_bytes (output->setup->codec_headers->pdata[i]);

    GST_BUFFER_FLAG_SET (buffer, GST_BUFFER_FLAG_HEADER);
    flow = gst_pad_push (output->pad, buffer);
  }
  output->needs_codec_headers = flow != GST_FLOW_OK;
  return flow;
}

/* Whether @packet ends before @segment and can be dropped. Delta frames and Opus packets never can,
 * since the decoder needs them for later ones. */
static gboolean
is_before_segment (const PlugPacket *packet, const GstSegment *segment)
{
  gboolean primes_decoder = packet->data != NULL && packet->setup != NULL &&
      (packet->setup->encoding == PLUG_ENCODING_DELTA ||
          packet->setup->encoding == PLUG_ENCODING_OPUS);

  return !primes_decoder && packet->time < segment->start && packet->duration != PLUG_NO_TIME &&
      packet->time + packet->duration <= segment->start;
}

/* Decoders clip what they decode. Gaps, PCM and raw frames meet no decoder. */
static gboolean
needs_clipping (const PlugPacket *packet)
{
  return packet->data == NULL ||
      (packet->setup != NULL &&
          (packet->setup->encoding == PLUG_ENCODING_PCM ||
              packet->setup->encoding == PLUG_ENCODING_RAW));
}

GstFlowReturn
gst_plume_demux_output_push_packet (
    GstPlumeDemuxOutput *output, const GstSegment *segment, const PlugPacket *packet)
{
  GstFlowReturn flow = GST_FLOW_OK;

  if (is_before_segment (packet, segment))
    return GST_FLOW_OK;
  if (packet->setup != output->setup)
    push_caps (output, packet->setup);
  if (output->setup != NULL && output->needs_codec_headers)
    flow = push_codec_headers (output);
  if (packet->time != PLUG_NO_TIME)
    output->position = MAX (output->position, plug_span_end (packet->time, packet->duration));
  output->has_prerolled = TRUE;
  output->is_discont |= packet->follows_loss;
  if (flow != GST_FLOW_OK)
    return flow;

  PlugPacket clipped = *packet;

  clipped.data = packet->data != NULL ? g_bytes_ref (packet->data) : NULL;
  clipped.follows_loss = output->is_discont;
  if (!needs_clipping (packet) || plug_clip_packet (&clipped, segment->start, segment->stop)) {
    output->is_discont &= clipped.data == NULL;
    flow = gst_plug_pad_push_packet (output->pad, &clipped);
  }
  g_bytes_unref (clipped.data);
  return flow;
}

void
gst_plume_demux_output_push_filler (GstPlumeDemuxOutput *output, GstClockTime time)
{
  GstClockTime start = output->position;

  output->position = MAX (start, time);
  output->has_prerolled = TRUE;
  gst_pad_push_event (output->pad, gst_plug_event_new_filler (start, output->position - start));
}

void
gst_plume_demux_output_push_eos (GstPlumeDemuxOutput *output, guint32 seqnum)
{
  if (output->is_eos)
    return;

  GstEvent *event = gst_event_new_eos ();

  output->is_eos = TRUE;
  gst_event_set_seqnum (event, seqnum);
  gst_pad_push_event (output->pad, event);
}
