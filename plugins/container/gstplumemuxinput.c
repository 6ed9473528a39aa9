#include "gstplumemuxinput.h"

#include "base/error.h"
#include "codec/curves.h"
#include "common/gstplumepad.h"
#include "gstplumecaps.h"
#include "plm/fields.h"

static void
free_input (gpointer input)
{
  gst_plume_mux_input_stop (input);
  g_free (input);
}

GstPlumeMuxInput *
gst_plume_mux_input_new (GstPad *pad, PlugPlmKind kind, guint number)
{
  GstPlumeMuxInput *input = g_new0 (GstPlumeMuxInput, 1);

  input->pad = pad;
  input->kind = kind;
  input->number = number;
  gst_pad_set_element_private (pad, input);
  g_object_set_data_full (G_OBJECT (pad), "plume-mux-input", input, free_input);
  return input;
}

void
gst_plume_mux_input_start (GstPlumeMuxInput *input, PlugPlmWriter *writer)
{
  input->track = plug_plm_writer_add_track (writer, input->kind, input->number);
  input->is_setup_pending = input->setup != NULL;
  input->end = input->offset = 0;
  input->was_flushed = input->is_eos = FALSE;
  gst_segment_init (&input->segment, GST_FORMAT_TIME);
}

void
gst_plume_mux_input_stop (GstPlumeMuxInput *input)
{
  input->track = NULL;
  input->group_id = GST_GROUP_ID_INVALID;
  input->knows_liveness = input->is_flushing = FALSE;
  g_clear_pointer (&input->setup, plug_plm_setup_unref);
  gst_clear_event (&input->identity);
}

/* This waits for the first data, because the event that names the stream follows the caps. */
static gboolean
apply_setup (GstPlumeMuxInput *input, GError **error)
{
  if (!input->is_setup_pending)
    return TRUE;

  const char *name = input->setup->name;
  guint player_id = input->setup->player_id;
  g_autofree char *chosen_name = NULL;
  guint chosen_id = 0;

  if (input->kind == PLUG_PLM_AUDIO && input->identity != NULL)
    gst_plume_event_parse_identity (input->identity, &name, &player_id);
  g_object_get (input->pad, "stream-name", &chosen_name, "player-id", &chosen_id, NULL);

  g_autoptr (PlugPlmSetup) named = plug_plm_setup_rename (input->setup,
      chosen_name != NULL ? chosen_name : name, chosen_id != 0 ? chosen_id : player_id, error);

  input->is_setup_pending = FALSE;
  return named != NULL && plug_plm_track_set_setup (input->track, named, error);
}

/* A flush sets running time back, but a file that goes on must not go back. */
static GstClockTime
to_file_time (GstPlumeMuxInput *input, GstClockTime position)
{
  GstClockTime time = gst_segment_to_running_time (&input->segment, GST_FORMAT_TIME, position);

  if (!GST_CLOCK_TIME_IS_VALID (time))
    return time;
  if (input->was_flushed)
    input->offset = input->end - MIN (input->end, time);
  input->was_flushed = FALSE;
  return time + input->offset;
}

static gboolean
add_packet (GstPlumeMuxInput *input, PlugPlmPacket *packet, GError **error)
{
  if (packet->time != PLUG_PLM_NO_TIME)
    input->end = plug_plm_span_end (packet->time, packet->duration);
  return plug_plm_track_add (input->track, packet, error);
}

static gboolean
add_gap (GstPlumeMuxInput *input, GstEvent *event, GError **error)
{
  GstClockTime start, duration;

  gst_event_parse_gap (event, &start, &duration);

  GstClockTime stop = plug_plm_span_end (start, duration);

  if (!gst_segment_clip (&input->segment, GST_FORMAT_TIME, start, stop, &start, &stop))
    return TRUE;

  GstClockTime time = to_file_time (input, start);

  if (!GST_CLOCK_TIME_IS_VALID (time))
    return TRUE;
  if (input->setup == NULL || gst_plug_event_is_filler (event)) {
    plug_plm_track_advance (input->track, time + (stop - start));
    return TRUE;
  }
  if (GST_CLOCK_TIME_IS_VALID (duration))
    duration = stop - start;
  return add_packet (input, plug_plm_packet_new (NULL, time, duration, NULL), error);
}

static gboolean
set_caps (GstPlumeMuxInput *input, GstEvent *event, GError **error)
{
  g_autoptr (GstCaps) old_caps = gst_pad_get_current_caps (input->pad);
  GstCaps *caps;

  gst_event_parse_caps (event, &caps);
  if (input->kind == PLUG_PLM_SAMPLES ||
      (input->setup != NULL && old_caps != NULL && gst_caps_is_equal (caps, old_caps)))
    return TRUE;
  g_clear_pointer (&input->setup, plug_plm_setup_unref);
  input->setup = gst_plume_setup_from_caps (caps, error);
  input->is_setup_pending = input->setup != NULL;
  return input->setup != NULL;
}

static gboolean
set_segment (GstPlumeMuxInput *input, GstEvent *event, GError **error)
{
  gst_event_copy_segment (event, &input->segment);
  if (input->segment.format != GST_FORMAT_TIME)
    gst_segment_init (&input->segment, GST_FORMAT_TIME);
  if (input->segment.rate < 0)
    return plug_fail (
        error, PLUG_ERROR_UNSUPPORTED, "a stream that plays backwards cannot be stored");
  return TRUE;
}

gboolean
gst_plume_mux_input_add_event (GstPlumeMuxInput *input, GstEvent *event, GError **error)
{
  const char *name;
  guint player_id;

  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_STREAM_START:
      gst_event_parse_group_id (event, &input->group_id);
      return TRUE;
    case GST_EVENT_CAPS:
      return set_caps (input, event, error);
    case GST_EVENT_SEGMENT:
      return set_segment (input, event, error);
    case GST_EVENT_GAP:
      return apply_setup (input, error) && add_gap (input, event, error);
    case GST_EVENT_EOS:
      input->is_eos = TRUE;
      plug_plm_track_end (input->track);
      return apply_setup (input, error);
    default:
      if (gst_plume_event_parse_identity (event, &name, &player_id))
        gst_event_replace (&input->identity, event);
      return TRUE;
  }
}

/* A copy, since a buffer that waited here could starve its pool. */
static GBytes *
copy_data (GstBuffer *buffer)
{
  gpointer data;
  gsize size;

  gst_buffer_extract_dup (buffer, 0, gst_buffer_get_size (buffer), &data, &size);
  return g_bytes_new_take (data, size);
}

/* Takes the start off a chunk. Its frames are kept bit for bit, so their bound still holds. */
static gboolean
trim_chunk (PlugHeader *header, PlugPlmPacket *packet, GstClockTime cut, GError **error)
{
  g_autoptr (PlugClip) whole = plug_clip_new (header->n_values);
  g_autoptr (PlugClip) kept = plug_clip_new (header->n_values);
  PlugCursor chunk = plug_cursor_from_bytes (packet->data);

  if (!plug_curves_decode (header, chunk.at, plug_cursor_left (&chunk), 0, whole, NULL, error))
    return FALSE;
  for (PlugClipEntry entry = PLUG_CLIP_ENTRY_INIT; plug_clip_next (whole, &entry);) {
    GstClockTime start = MAX (entry.time, cut);
    GstClockTime end = entry.time + entry.duration;

    if (entry.time < cut && end <= cut)
      continue;
    if (entry.values != NULL)
      plug_clip_add_frame (kept, start, end - start, entry.values);
    else
      plug_clip_add_gap (kept, start, end - start);
  }
  g_clear_pointer (&packet->data, g_bytes_unref);
  if (!plug_clip_is_empty (kept))
    packet->data = plug_curves_encode (header, (PlugBound){ 0, 0 }, kept, NULL);
  return TRUE;
}

/* A file has no time before 0, so the first @cut nanoseconds of @packet must go. What cannot be cut
 * becomes a gap. */
static gboolean
trim_packet (const PlugPlmSetup *setup, PlugPlmPacket *packet, GstClockTime cut, GError **error)
{
  g_autoptr (GBytes) data = g_bytes_ref (packet->data);
  gsize size = g_bytes_get_size (data);

  if (packet->duration != PLUG_PLM_NO_TIME)
    packet->duration -= MIN (packet->duration, cut);
  if (setup->encoding == PLUG_PLM_CURVES)
    return trim_chunk (setup->header, packet, cut, error);
  if (setup->encoding == PLUG_PLM_OPUS)
    packet->clip_start += gst_util_uint64_scale_round (cut, PLUG_PLM_OPUS_RATE, GST_SECOND);
  if (setup->encoding == PLUG_PLM_FLAC || setup->encoding == PLUG_PLM_PCM)
    g_clear_pointer (&packet->data, g_bytes_unref);
  if (setup->encoding == PLUG_PLM_PCM) {
    guint64 n_samples = gst_util_uint64_scale_round (cut, setup->rate, GST_SECOND);
    gsize dropped = MIN (size, n_samples * plug_plm_setup_frame_size (setup));

    packet->data = g_bytes_new_from_bytes (data, dropped, size - dropped);
  }
  return TRUE;
}

static PlugPlmPacket *
packet_from_buffer (const PlugPlmSetup *setup, GstBuffer *buffer)
{
  PlugPlmPacket *packet =
      plug_plm_packet_new (NULL, GST_BUFFER_PTS (buffer), buffer->duration, copy_data (buffer));
  GstAudioClippingMeta *clipping = gst_buffer_get_audio_clipping_meta (buffer);
  guint frame_size = plug_plm_setup_frame_size (setup);

  packet->is_delta = setup->encoding == PLUG_PLM_DELTA &&
      GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_DELTA_UNIT);
  if (setup->encoding == PLUG_PLM_OPUS && clipping != NULL &&
      clipping->format == GST_FORMAT_DEFAULT) {
    packet->clip_start = (guint32) clipping->start;
    packet->clip_end = (guint32) clipping->end;
  }
  if (frame_size > 0 && packet->duration == PLUG_PLM_NO_TIME)
    packet->duration = gst_util_uint64_scale_round (
        gst_buffer_get_size (buffer) / frame_size, GST_SECOND, setup->rate);
  return packet;
}

static gboolean
add_sample (GstPlumeMuxInput *input, GstBuffer *buffer, GError **error)
{
  GstClockTime time = to_file_time (input, GST_BUFFER_PTS (buffer));

  if (GST_BUFFER_PTS_IS_VALID (buffer) && !GST_CLOCK_TIME_IS_VALID (time))
    return TRUE;
  return add_packet (
      input, plug_plm_packet_new (NULL, time, PLUG_PLM_NO_TIME, copy_data (buffer)), error);
}

static gboolean
is_audio_without_sound (const GstPlumeMuxInput *input, GstBuffer *buffer)
{
  return input->kind == PLUG_PLM_AUDIO &&
      (gst_buffer_get_size (buffer) == 0 ||
          (input->setup->encoding != PLUG_PLM_PCM &&
              GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_HEADER)));
}

gboolean
gst_plume_mux_input_add_buffer (GstPlumeMuxInput *input, GstBuffer *buffer, GError **error)
{
  if (input->kind == PLUG_PLM_SAMPLES)
    return add_sample (input, buffer, error);
  if (input->setup == NULL)
    return plug_fail (error, PLUG_ERROR_UNSUPPORTED, "data came before any caps");
  if (is_audio_without_sound (input, buffer))
    return TRUE;
  if (!apply_setup (input, error))
    return FALSE;

  g_autoptr (PlugPlmPacket) packet = packet_from_buffer (input->setup, buffer);
  GstClockTime pts = packet->time;
  GstClockTime start = input->segment.start + input->segment.offset;

  if (!GST_CLOCK_TIME_IS_VALID (pts)) {
    packet->time = input->end;
    return add_packet (input, g_steal_pointer (&packet), error);
  }
  if (pts < start) {
    /* Later delta frames need the earlier ones. */
    if (plug_plm_span_end (pts, packet->duration) <= start &&
        input->setup->encoding != PLUG_PLM_DELTA)
      return TRUE;
    if (!trim_packet (input->setup, packet, start - pts, error))
      return FALSE;
  }
  packet->time = to_file_time (input, MAX (pts, start));
  return packet->time == PLUG_PLM_NO_TIME || add_packet (input, g_steal_pointer (&packet), error);
}
