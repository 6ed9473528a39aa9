#include "gstplumedemuxoutput.h"

#include "common/gstplumepad.h"
#include "gstplumecaps.h"

/* playbin3 plays only the types that it knows. As video, animation finds its way to plugrender. */
static const GstStreamType stream_types[PLUG_PLM_N_KINDS] = {
  [PLUG_PLM_ANIMATION] = GST_STREAM_TYPE_VIDEO,
  [PLUG_PLM_AUDIO] = GST_STREAM_TYPE_AUDIO,
  [PLUG_PLM_SAMPLES] = GST_STREAM_TYPE_UNKNOWN,
};

static void
push_caps (GstPlumeDemuxOutput *output, PlugPlmSetup *setup)
{
  g_autoptr (GstCaps) caps = setup != NULL ? gst_plume_setup_to_caps (setup)
                                           : gst_caps_new_empty_simple (GST_PLUME_SAMPLE);

  g_clear_pointer (&output->setup, plug_plm_setup_unref);
  output->setup = setup != NULL ? plug_plm_setup_ref (setup) : NULL;
  output->needs_codec_headers = setup != NULL && setup->encoding == PLUG_PLM_FLAC;
  gst_stream_set_caps (output->description, caps);
  /* A flush may cut in, after which the pad would otherwise have lost these caps. */
  if (!gst_pad_push_event (output->pad, gst_event_new_caps (caps)) && output->setup != NULL &&
      GST_PAD_IS_FLUSHING (output->pad))
    g_clear_pointer (&output->setup, plug_plm_setup_unref);
}

GstPlumeDemuxOutput *
gst_plume_demux_output_new (
    GstElement *element, GstPad *pad, const PlugPlmStream *stream, guint group_id)
{
  GstPlumeDemuxOutput *output = g_new0 (GstPlumeDemuxOutput, 1);
  PlugPlmSetup *setup = stream->setups->len > 0 ? stream->setups->pdata[0] : NULL;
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
  g_clear_pointer (&output->setup, plug_plm_setup_unref);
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
    GstPlumeDemuxOutput *output, const GstSegment *segment, guint32 seqnum)
{
  if (!output->needs_segment)
    return;

  GstEvent *event = gst_event_new_segment (segment);
  const PlugPlmSetup *setup = output->setup;

  output->needs_segment = FALSE;
  output->position = segment->start;
  gst_event_set_seqnum (event, seqnum);
  gst_pad_push_event (output->pad, event);
  if (setup != NULL && setup->header == NULL)
    gst_pad_push_event (output->pad, gst_plume_event_new_identity (setup->name, setup->player_id));
}

static GstBuffer *
wrap_bytes (GBytes *bytes)
{
  return g_bytes_get_size (bytes) > 0 ? gst_buffer_new_wrapped_bytes (bytes) : gst_buffer_new ();
}

/* flacparse looks for them among the data, and not in the caps. */
static GstFlowReturn
push_codec_headers (GstPlumeDemuxOutput *output)
{
  GstFlowReturn flow = GST_FLOW_OK;

  for (guint i = 0; i < output->setup->codec_headers->len && flow == GST_FLOW_OK; i++) {
    GstBuffer *buffer = wrap_bytes (output->setup->codec_headers->pdata[i]);

    GST_BUFFER_FLAG_SET (buffer, GST_BUFFER_FLAG_HEADER);
    flow = gst_pad_push (output->pad, buffer);
  }
  output->needs_codec_headers = flow != GST_FLOW_OK;
  return flow;
}

static GstBuffer *
buffer_from_packet (const PlugPlmPacket *packet)
{
  GstBuffer *buffer = wrap_bytes (packet->data);

  GST_BUFFER_PTS (buffer) = packet->time;
  GST_BUFFER_DURATION (buffer) = packet->duration;
  if (packet->is_delta)
    GST_BUFFER_FLAG_SET (buffer, GST_BUFFER_FLAG_DELTA_UNIT);
  if (packet->clip_start != 0 || packet->clip_end != 0)
    gst_buffer_add_audio_clipping_meta (
        buffer, GST_FORMAT_DEFAULT, packet->clip_start, packet->clip_end);
  return buffer;
}

/* To the nearest sample: gst_audio_buffer_clip() rounds down times that are rounded already. */
static gsize
bytes_before (GstBuffer *buffer, const PlugPlmSetup *setup, GstClockTime time)
{
  guint frame_size = plug_plm_setup_frame_size (setup);
  guint64 n_samples = gst_util_uint64_scale_round (
      time - MIN (time, GST_BUFFER_PTS (buffer)), setup->rate, GST_SECOND);

  return MIN (n_samples, gst_buffer_get_size (buffer) / frame_size) * frame_size;
}

/* No decoder follows PCM or raw frames, so they are clipped here. FALSE if nothing is left. */
static gboolean
clip_buffer (GstBuffer *buffer, const PlugPlmSetup *setup, const GstSegment *segment)
{
  if (setup->encoding != PLUG_PLM_PCM && setup->encoding != PLUG_PLM_RAW)
    return TRUE;

  GstClockTime start = MAX (GST_BUFFER_PTS (buffer), segment->start);
  GstClockTime end = plug_plm_span_end (GST_BUFFER_PTS (buffer), GST_BUFFER_DURATION (buffer));

  if (setup->encoding == PLUG_PLM_PCM) {
    gsize first = bytes_before (buffer, setup, start);
    gsize last = bytes_before (buffer, setup, segment->stop);

    if (first >= last)
      return FALSE;
    gst_buffer_resize (buffer, (gssize) first, (gssize) (last - first));
  }
  GST_BUFFER_PTS (buffer) = start;
  if (GST_BUFFER_DURATION_IS_VALID (buffer))
    GST_BUFFER_DURATION (buffer) = MAX (start, MIN (end, segment->stop)) - start;
  return TRUE;
}

static gboolean
is_needless (const PlugPlmPacket *packet, const GstSegment *segment)
{
  gboolean primes_decoder = packet->data != NULL && packet->setup != NULL &&
      (packet->setup->encoding == PLUG_PLM_DELTA || packet->setup->encoding == PLUG_PLM_OPUS);

  return !primes_decoder && packet->time < segment->start && packet->duration != PLUG_PLM_NO_TIME &&
      packet->time + packet->duration <= segment->start;
}

static void
push_gap (GstPlumeDemuxOutput *output, const GstSegment *segment, const PlugPlmPacket *packet)
{
  GstClockTime start = MAX (packet->time, segment->start);
  GstClockTime duration = packet->duration;

  if (GST_CLOCK_TIME_IS_VALID (duration))
    duration = MAX (start, MIN (packet->time + duration, segment->stop)) - start;
  gst_pad_push_event (output->pad, gst_event_new_gap (start, duration));
}

GstFlowReturn
gst_plume_demux_output_push_packet (
    GstPlumeDemuxOutput *output, const GstSegment *segment, const PlugPlmPacket *packet)
{
  GstFlowReturn flow = GST_FLOW_OK;

  if (is_needless (packet, segment))
    return GST_FLOW_OK;
  if (packet->setup != output->setup)
    push_caps (output, packet->setup);
  if (output->setup != NULL && output->needs_codec_headers)
    flow = push_codec_headers (output);
  if (packet->time != PLUG_PLM_NO_TIME)
    output->position = MAX (output->position, plug_plm_span_end (packet->time, packet->duration));
  output->has_prerolled = TRUE;
  output->is_discont |= packet->follows_loss;
  if (flow != GST_FLOW_OK)
    return flow;
  if (packet->data == NULL) {
    push_gap (output, segment, packet);
    return GST_FLOW_OK;
  }

  GstBuffer *buffer = buffer_from_packet (packet);

  if (packet->setup != NULL && !clip_buffer (buffer, packet->setup, segment)) {
    gst_buffer_unref (buffer);
    return GST_FLOW_OK;
  }
  if (output->is_discont)
    GST_BUFFER_FLAG_SET (buffer, GST_BUFFER_FLAG_DISCONT);
  output->is_discont = FALSE;
  return gst_pad_push (output->pad, buffer);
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
