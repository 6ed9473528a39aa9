#include "take/reader.h"

#include "base/error.h"
#include "common/gstplugstream.h"
#include "common/report.h"
#include "take/feed.h"

#include <gst/app/gstappsink.h>

#define MAX_WAITING_BUFFERS 32
#define PATIENCE (100 * GST_MSECOND)

struct _CliReader {
  CliPipeline *pipeline;
  CliFeed *feed;
  GstElement *sink;
  PlugPlmKind kind;
  CliReadFlags flags;

  GstCaps *caps;
  PlugHeader *header;
  GstAudioInfo audio;
};

void
cli_item_free (CliItem *item)
{
  gst_buffer_unmap (item->buffer, &item->map);
  gst_buffer_unref (item->buffer);
  g_clear_pointer (&item->header, plug_header_unref);
  g_free (item);
}

static GstElement *
append_audio_conversion (CliPipeline *pipeline, GstElement *tail, CliReadFlags flags)
{
  g_autoptr (GstCaps) caps = gst_caps_from_string (flags & CLI_READ_MONO
          ? "audio/x-raw, channels=1, format=" GST_AUDIO_NE (F32)
          : "audio/x-raw, layout=interleaved, format=" GST_AUDIO_NE (F64));

  tail = cli_pipeline_append (pipeline, tail, "audioconvert", NULL);
  return cli_pipeline_append (pipeline, tail, "capsfilter", "caps", caps, NULL);
}

CliReader *
cli_reader_new (CliStream *stream, CliReadFlags flags, GError **error)
{
  g_autoptr (CliReader) reader = g_new0 (CliReader, 1);
  CliPipeline *pipeline = cli_pipeline_new ();

  reader->pipeline = pipeline;
  reader->kind = stream->kind;
  reader->flags = flags;
  pipeline->is_quiet = (flags & CLI_READ_QUIET) != 0;
  cli_pipeline_set_subject (pipeline, stream->source->label);
  reader->feed = cli_feed_new (pipeline);

  GstElement *tail = cli_feed_tap_decoded (reader->feed, stream);

  if (stream->kind == PLUG_PLM_AUDIO)
    tail = append_audio_conversion (pipeline, tail, flags);
  /* It has to preroll. Otherwise it can fill up, and block, before the change of state returns. */
  reader->sink = cli_pipeline_append (pipeline, tail, "appsink", "sync", FALSE, "max-buffers",
      MAX_WAITING_BUFFERS, "enable-last-sample", FALSE, NULL);
  return cli_pipeline_start (pipeline, error) ? g_steal_pointer (&reader) : NULL;
}

void
cli_reader_free (CliReader *reader)
{
  cli_pipeline_free (reader->pipeline);
  gst_clear_caps (&reader->caps);
  g_clear_pointer (&reader->header, plug_header_unref);
  g_free (reader);
}

static gboolean
follow_caps (CliReader *reader, GstCaps *caps, GError **error)
{
  if (!gst_caps_replace (&reader->caps, caps))
    return TRUE;
  if (reader->kind == PLUG_PLM_AUDIO && !gst_audio_info_from_caps (&reader->audio, caps))
    return plug_fail (error, PLUG_ERROR_UNSUPPORTED, "the audio's format is unknown");
  if (reader->kind != PLUG_PLM_ANIMATION)
    return TRUE;
  g_clear_pointer (&reader->header, plug_header_unref);
  reader->header = gst_plug_caps_parse (caps, error);
  return reader->header != NULL;
}

static CliItem *
item_new (const CliReader *reader, GstSample *sample)
{
  CliItem *item = g_new0 (CliItem, 1);

  item->buffer = gst_buffer_ref (gst_sample_get_buffer (sample));
  gst_buffer_map (item->buffer, &item->map, GST_MAP_READ);
  item->time = gst_segment_to_running_time (
      gst_sample_get_segment (sample), GST_FORMAT_TIME, GST_BUFFER_PTS (item->buffer));
  item->duration = GST_BUFFER_DURATION (item->buffer);
  item->data = item->map.data;
  item->size = item->map.size;
  item->header = reader->header != NULL ? plug_header_ref (reader->header) : NULL;
  item->audio = reader->audio;
  return item;
}

gboolean
cli_reader_next (CliReader *reader, CliItem **item, GError **error)
{
  GstAppSink *sink = GST_APP_SINK (reader->sink);
  g_autoptr (GstSample) sample = NULL;

  g_clear_pointer (item, cli_item_free);
  while ((sample = gst_app_sink_try_pull_sample (sink, PATIENCE)) == NULL) {
    /* An element that fails posts its error, then sends EOS. */
    gboolean has_ended = gst_app_sink_is_eos (sink);

    if (!cli_pipeline_check (reader->pipeline, error))
      return FALSE;
    if (has_ended)
      return TRUE;
  }
  if (!follow_caps (reader, gst_sample_get_caps (sample), error))
    return FALSE;
  *item = item_new (reader, sample);
  if (!(reader->flags & CLI_READ_BESIDE))
    cli_progress ("Reading", cli_feed_get_progress (reader->feed));
  return cli_check_not_interrupted (error);
}

gboolean
cli_stream_peek_header (CliStream *stream, GError **error)
{
  if (stream->header != NULL)
    return TRUE;

  CliStream unedited = cli_stream_unedited (stream);
  g_autoptr (CliReader) reader = cli_reader_new (&unedited, CLI_READ_QUIET, error);
  g_autoptr (CliItem) first = NULL;

  if (reader == NULL || !cli_reader_next (reader, &first, error))
    return FALSE;
  if (first != NULL) {
    stream->header = plug_header_ref (first->header);
    return TRUE;
  }

  /* A file with no frames still has caps. */
  g_autoptr (GstPad) pad = gst_element_get_static_pad (reader->sink, "sink");
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);

  if (caps == NULL)
    return plug_fail (error, PLUG_ERROR_INVALID, "%s: it holds nothing", stream->source->label);
  stream->header = gst_plug_caps_parse (caps, error);
  return stream->header != NULL;
}
