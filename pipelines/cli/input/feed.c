#include "input/feed.h"

#include "gstplugstream.h"
#include "input/audio-input.h"
#include "input/body-filter.h"
#include "input/edit-chain.h"
#include "input/media-file.h"
#include "input/source-element.h"

#define READ_SIZE (256 << 10)

/* A file that is being read. */
typedef struct {
  CliSource *source;
  gboolean is_shared;   /* by all the streams that are tapped from it */
  GstClockTime skipped; /* at the start */
  GstElement *reader;
  CliStream *track; /* of an audio file, whose progress goes by time */
  _Atomic guint64 position;
} Input;

static void
feed_free (gpointer data)
{
  CliFeed *feed = data;

  g_ptr_array_unref (feed->inputs);
  g_hash_table_unref (feed->tees);
  g_free (feed);
}

CliFeed *
cli_feed_new (CliPipeline *pipeline)
{
  CliFeed *feed = g_new0 (CliFeed, 1);

  feed->pipeline = pipeline;
  feed->inputs = g_ptr_array_new_with_free_func (g_free);
  feed->tees = g_hash_table_new (NULL, NULL);
  cli_pipeline_keep (pipeline, feed, feed_free);
  return feed;
}

static GstPadProbeReturn
note_position (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Input *input = data;

  input->position = GST_BUFFER_OFFSET (gst_pad_probe_info_get_buffer (info));
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
note_delivery (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  CliFeed *feed = data;

  if (!GST_BUFFER_PTS_IS_VALID (gst_pad_probe_info_get_buffer (info)))
    return GST_PAD_PROBE_OK;
  feed->has_delivered = TRUE;
  return GST_PAD_PROBE_REMOVE;
}

/* Its reader is NULL at first. */
static Input *
get_input (CliFeed *feed, CliSource *source, gboolean is_shared)
{
  PLUG_FOR_POINTERS (Input, input, feed->inputs) {
    if (is_shared && input->is_shared && input->source == source)
      return input;
  }

  Input *input = g_new0 (Input, 1);

  input->source = source;
  input->is_shared = is_shared;
  g_ptr_array_add (feed->inputs, input);
  return input;
}

static GstElement *
add_demuxer (CliPipeline *pipeline, Input *input)
{
  GstClockTime skipped = input->skipped;
  GstElement *file = cli_pipeline_add (
      pipeline, "filesrc", "location", input->source->path, "blocksize", READ_SIZE, NULL);
  GstElement *demuxer = cli_pipeline_append (pipeline, file, "plumedemux", NULL);

  cli_element_add_probe (file, "src", GST_PAD_PROBE_TYPE_BUFFER, note_position, input);
  /* The demuxer remembers a seek that comes before it has pads. */
  if (demuxer != NULL && skipped > 0)
    gst_element_seek_simple (
        demuxer, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH | GST_SEEK_FLAG_ACCURATE, (gint64) skipped);
  return demuxer;
}

static void
link_named_pad (GstElement *demuxer, GstPad *pad, GstElement *head)
{
  g_autoptr (GstPad) sinkpad = gst_element_get_static_pad (head, "sink");

  if (g_str_equal (GST_PAD_NAME (pad), g_object_get_data (G_OBJECT (head), "pad-name")))
    gst_pad_link_full (pad, sinkpad, GST_PAD_LINK_CHECK_NOTHING);
}

/* Without its stream, the branch would wait for ever. */
static void
check_linked (GstElement *reader, GstElement *head)
{
  g_autoptr (GstPad) sinkpad = gst_element_get_static_pad (head, "sink");

  if (!gst_pad_is_linked (sinkpad))
    GST_ELEMENT_ERROR (reader, STREAM, DEMUX, ("a stream that it should have is missing"), (NULL));
}

static GstPadProbeReturn
note_track_position (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Input *input = data;
  GstClockTime time = GST_CLOCK_TIME_NONE;
  GstClockTime duration = GST_CLOCK_TIME_NONE;

  if (GST_IS_BUFFER (info->data)) {
    time = GST_BUFFER_PTS (info->data);
    duration = GST_BUFFER_DURATION (info->data);
  } else if (GST_EVENT_TYPE (info->data) == GST_EVENT_GAP) {
    gst_event_parse_gap (info->data, &time, &duration);
  }
  if (GST_CLOCK_TIME_IS_VALID (time)) {
    double done = (double) time / (double) MAX (input->track->info->end, 1);

    input->track->end = plug_span_end (time, duration);
    input->position = (guint64) (MIN (done, 1) * input->source->size);
  }
  return GST_PAD_PROBE_OK;
}

/* The demuxer seeks, and keeps a sparse stream from holding up the others. */
static GstElement *
add_stored_stream (CliPipeline *pipeline, Input *input, PlugStreamKind kind, guint number)
{
  if (input->reader == NULL)
    input->reader = add_demuxer (pipeline, input);

  GstElement *head = cli_pipeline_add (pipeline, "identity", NULL);

  if (head == NULL)
    return NULL;
  g_object_set_data_full (G_OBJECT (head), "pad-name",
      g_strdup_printf ("%s_%u", plug_stream_kind_name (kind), number), g_free);
  g_signal_connect (input->reader, "pad-added", G_CALLBACK (link_named_pad), head);
  g_signal_connect (input->reader, "no-more-pads", G_CALLBACK (check_linked), head);
  return head;
}

/* The WAV file in an exact .plm has a gap only where a piece is lost. */
static GstPadProbeReturn
note_lost_audio (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  const Input *input = data;
  GstClockTime time, duration;

  if (GST_EVENT_TYPE (info->data) == GST_EVENT_GAP && !gst_plug_event_is_filler (info->data)) {
    gst_event_parse_gap (info->data, &time, &duration);
    plug_source_stream_add_loss (input->track->info, time, plug_span_end (time, duration));
  }
  return GST_PAD_PROBE_OK;
}

/* A track of a sound or video file. */
static GstElement *
add_track (CliPipeline *pipeline, Input *input, CliStream *stream)
{
  PlugSource *file = stream->source->file;
  gboolean is_demuxed =
      file->exact != NULL && cli_media_file_is_pcm (cli_media_file_from_source (file));
  GstElement *head = is_demuxed ? add_stored_stream (pipeline, input, PLUG_STREAM_AUDIO, 0)
                                : cli_add_audio_input (pipeline, stream);

  input->track = stream;
  if (is_demuxed)
    cli_element_add_probe (
        head, "src", GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, note_lost_audio, input);
  cli_audio_warn_of_left_out (pipeline, head, stream);
  cli_element_add_probe (head, "src",
      GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, note_track_position, input);
  return head;
}

/* Returns an element whose one free pad gives @stream, from @skipped on. */
static GstElement *
add_head (CliFeed *feed, CliStream *stream, gboolean is_shared, GstClockTime skipped)
{
  /* Each track of a sound or video file has a reader of its own. */
  gboolean is_track = cli_media_file_from_source (stream->source->file) != NULL;
  Input *input = get_input (feed, stream->source, is_shared && !is_track);

  input->skipped = skipped;
  if (stream->info->stored != NULL)
    return add_stored_stream (
        feed->pipeline, input, stream->info->kind, stream->info->stored->number);
  if (is_track)
    return add_track (feed->pipeline, input, stream);
  if (input->reader == NULL) {
    input->reader = cli_pipeline_adopt (
        feed->pipeline, NULL, cli_source_element_new (stream, skipped, &input->position));
  } else {
    cli_source_element_add_stream (input->reader, stream);
  }
  return input->reader;
}

/* After a seek, running time starts again from 0. */
static void
restore_running_time (GstElement *head, GstClockTime skipped)
{
  g_autoptr (GstPad) pad = head != NULL ? gst_element_get_static_pad (head, "src") : NULL;

  if (pad != NULL && skipped > 0)
    gst_pad_set_offset (pad, (gint64) skipped);
}

static GstElement *
add_stream (CliFeed *feed, CliStream *stream, gboolean is_shared)
{
  GstClockTime skipped = cli_source_time_to_skip (stream->source);
  GstElement *head = add_head (feed, stream, is_shared, skipped);

  restore_running_time (head, skipped);
  return cli_append_edit (feed->pipeline, head, stream);
}

/* It has a reader of its own, since the merger makes its inputs wait for each other. It is read
 * from the top, since a pose depends on the motion before it. */
static GstElement *
add_part (CliFeed *feed, CliStream *stream)
{
  CliPipeline *pipeline = feed->pipeline;
  CliStream part = cli_stream_as_part (stream);

  cli_pipeline_set_subject (pipeline, stream->source->label);
  return cli_append_final_decoder (
      pipeline, cli_append_edit (pipeline, add_head (feed, stream, FALSE, 0), &part), &part);
}

static GstElement *
add_performer (CliFeed *feed, CliStream *performer)
{
  CliPipeline *pipeline = feed->pipeline;
  CliStream *first = g_ptr_array_index (performer->parts, 0);
  GstElement *tail = add_part (feed, first);

  if (performer->parts->len == 1)
    return cli_append_edit (pipeline, tail, performer);

  CliStream *face = g_ptr_array_index (performer->parts, 1);
  GstElement *body_tail =
      cli_pipeline_adopt (pipeline, tail, cli_body_filter_new (first, performer->name));
  GstElement *face_tail = add_part (feed, face);
  g_autofree char *subject = g_strjoin (" and ", first->source->label,
      face->source != first->source ? face->source->label : NULL, NULL);

  cli_pipeline_set_subject (pipeline, subject);
  tail = cli_pipeline_add (pipeline, "plugmerge", NULL);
  cli_pipeline_link (pipeline, body_tail, tail, "sink_%u");
  cli_pipeline_link (pipeline, face_tail, tail, "sink_%u");
  return cli_append_edit (pipeline, tail, performer);
}

GstElement *
cli_feed_tap (CliFeed *feed, CliStream *stream, CliTap how)
{
  CliPipeline *pipeline = feed->pipeline;
  gboolean is_shared = how != CLI_TAP_ALONE;
  GstElement *tail = is_shared ? g_hash_table_lookup (feed->tees, stream) : NULL;
  g_autofree char *subject = g_strdup (pipeline->subject);

  cli_pipeline_set_subject (pipeline, stream->source->label);
  if (tail == NULL) {
    tail =
        stream->parts != NULL ? add_performer (feed, stream) : add_stream (feed, stream, is_shared);
    tail = cli_pipeline_append (pipeline, tail, "tee", NULL);
    cli_element_add_probe (tail, "sink", GST_PAD_PROBE_TYPE_BUFFER, note_delivery, feed);
  }
  if (is_shared)
    g_hash_table_insert (feed->tees, stream, tail);
  if (how != CLI_TAP_STORED)
    tail = cli_append_final_decoder (pipeline, tail, stream);
  cli_pipeline_set_subject (pipeline, subject);
  return tail;
}

double
cli_feed_get_progress (const CliFeed *feed)
{
  double done = 0;
  double total = 0;

  PLUG_FOR_POINTERS (Input, input, feed->inputs) {
    done += input->position;
    total += input->source->size;
  }
  return total > 0 ? MIN (done / total, 1) : 0;
}
