#include "gstplumemuxinput.h"

#include "base/error.h"
#include "edit/trimmer.h"
#include "gstplugpacket.h"
#include "gstplugtimereference.h"
#include "gstplumepad.h"

static void
free_input (gpointer input)
{
  gst_plume_mux_input_stop (input);
  g_free (input);
}

GstPlumeMuxInput *
gst_plume_mux_input_new (GstPad *pad, PlugStreamKind kind, guint number)
{
  GstPlumeMuxInput *input = g_new0 (GstPlumeMuxInput, 1);

  input->pad = pad;
  input->kind = kind;
  input->number = number;
  input->time_reference = GST_CLOCK_TIME_NONE;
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
  input->was_flushed = input->is_eos = input->has_samples = FALSE;
  gst_segment_init (&input->segment, GST_FORMAT_TIME);
}

void
gst_plume_mux_input_stop (GstPlumeMuxInput *input)
{
  input->track = NULL;
  input->group_id = GST_GROUP_ID_INVALID;
  input->knows_liveness = input->is_flushing = input->is_exact = FALSE;
  g_clear_pointer (&input->setup, plug_setup_unref);
  gst_clear_event (&input->identity);
  input->time_reference = GST_CLOCK_TIME_NONE;
  input->start_time = 0;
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

  if (input->kind == PLUG_STREAM_AUDIO && input->identity != NULL)
    gst_plume_event_parse_identity (input->identity, &name, &player_id);
  if (input->kind == PLUG_STREAM_AUDIO)
    input->setup->time_reference = input->time_reference;
  g_object_get (input->pad, "stream-name", &chosen_name, "player-id", &chosen_id, NULL);

  g_autoptr (PlugSetup) named = plug_setup_rename (input->setup,
      chosen_name != NULL ? chosen_name : name, chosen_id != 0 ? chosen_id : player_id, error);

  input->is_setup_pending = FALSE;
  return named != NULL && plug_plm_track_set_setup (input->track, named, error);
}

/* A flush resets running time. If the file continues, an offset keeps its times from going back. */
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
add_packet (GstPlumeMuxInput *input, PlugPacket *packet, GError **error)
{
  if (packet->time != PLUG_NO_TIME)
    input->end = plug_span_end (packet->time, packet->duration);
  return plug_plm_track_add (input->track, packet, error);
}

static gboolean
add_gap (GstPlumeMuxInput *input, GstEvent *event, GError **error)
{
  GstClockTime start, duration;

  gst_event_parse_gap (event, &start, &duration);

  GstClockTime stop = plug_span_end (start, duration);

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
  return add_packet (input, plug_packet_new (NULL, time, duration, NULL), error);
}

static gboolean
set_sample_caps (GstPlumeMuxInput *input, const GstCaps *caps, GError **error)
{
  gboolean is_exact = gst_structure_has_name (gst_caps_get_structure (caps, 0), GST_PLUME_EXACT);

  if (input->has_samples && is_exact != input->is_exact)
    return plug_fail (error, PLUG_ERROR_UNSUPPORTED,
        "an exact .plm stores one file and nothing else, but other samples came too");
  input->is_exact = is_exact;
  return TRUE;
}

static gboolean
set_caps (GstPlumeMuxInput *input, GstEvent *event, GError **error)
{
  g_autoptr (GstCaps) old_caps = gst_pad_get_current_caps (input->pad);
  GstCaps *caps;

  gst_event_parse_caps (event, &caps);
  if (input->kind == PLUG_STREAM_SAMPLES)
    return set_sample_caps (input, caps, error);
  if (input->setup != NULL && old_caps != NULL && gst_caps_is_equal (caps, old_caps))
    return TRUE;
  g_clear_pointer (&input->setup, plug_setup_unref);
  input->setup = gst_plug_setup_from_complete_caps (caps, error);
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
      gst_plume_event_parse_start_time (event, &input->start_time);
      gst_plug_event_parse_time_reference (event, &input->time_reference);
      if (gst_plume_event_parse_identity (event, &name, &player_id))
        gst_event_replace (&input->identity, event);
      return TRUE;
  }
}

static gboolean
add_sample (GstPlumeMuxInput *input, GstBuffer *buffer, GError **error)
{
  GstClockTime time = to_file_time (input, GST_BUFFER_PTS (buffer));

  if (GST_BUFFER_PTS_IS_VALID (buffer) && !GST_CLOCK_TIME_IS_VALID (time))
    return TRUE;

  PlugPacket *packet = gst_plug_packet_from_buffer (NULL, buffer);

  packet->time = time;
  packet->duration = PLUG_NO_TIME;
  input->has_samples = TRUE;
  return add_packet (input, packet, error);
}

static gboolean
is_empty_audio_or_header (const GstPlumeMuxInput *input, GstBuffer *buffer)
{
  return input->kind == PLUG_STREAM_AUDIO &&
      (gst_buffer_get_size (buffer) == 0 ||
          (input->setup->encoding != PLUG_ENCODING_PCM &&
              GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_HEADER)));
}

gboolean
gst_plume_mux_input_add_buffer (GstPlumeMuxInput *input, GstBuffer *buffer, GError **error)
{
  if (input->kind == PLUG_STREAM_SAMPLES)
    return add_sample (input, buffer, error);
  if (input->setup == NULL)
    return plug_fail (error, PLUG_ERROR_UNSUPPORTED, "data came before any caps");
  if (is_empty_audio_or_header (input, buffer))
    return TRUE;
  if (!apply_setup (input, error))
    return FALSE;

  g_autoptr (PlugPacket) packet = gst_plug_packet_from_buffer (input->setup, buffer);
  GstClockTime pts = packet->time;
  GstClockTime start = input->segment.start + input->segment.offset;

  if (!GST_CLOCK_TIME_IS_VALID (pts)) {
    packet->time = input->end;
    return add_packet (input, g_steal_pointer (&packet), error);
  }
  if (pts < start) {
    /* A file has no time before 0. Delta frames from then stay, since later ones need them. */
    if (plug_span_end (pts, packet->duration) <= start &&
        input->setup->encoding != PLUG_ENCODING_DELTA)
      return TRUE;
    if (!plug_clip_packet (packet, start, PLUG_NO_TIME))
      return TRUE;
  }
  packet->time = to_file_time (input, packet->time);
  return packet->time == PLUG_NO_TIME || add_packet (input, g_steal_pointer (&packet), error);
}
