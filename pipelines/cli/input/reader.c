#include "input/reader.h"

#include "base/error.h"
#include "common/report.h"
#include "formats/bvh/rebase.h"
#include "gstplugstream.h"
#include "input/edit-chain.h"
#include "input/feed.h"
#include "input/source-element.h"

#include <gst/app/gstappsink.h>
#include <gst/audio/audio.h>

#define MAX_WAITING_BUFFERS 32
#define POLL_INTERVAL (100 * GST_MSECOND)

struct _CliReader {
  const CliStream *stream;
  CliReadFlags flags;
  PlugHeader *rebased;     /* the header for which @rebaser was made */
  PlugBvhRebaser *rebaser; /* or NULL */
  PlugItemReader *direct;  /* or else the rest is used */

  CliPipeline *pipeline;
  CliFeed *feed;
  GstElement *sink;
  GstCaps *caps;
  PlugHeader *header;
  GstAudioInfo audio;
};

/* Damage in one block is met by the reader of every stream that has records there. */
static void
report (gpointer data, const char *message, gboolean is_warning)
{
  const CliReader *reader = data;
  CliSource *source = reader->stream->source;

  if (!(reader->flags & CLI_READ_QUIET) && g_hash_table_add (source->reported, g_strdup (message)))
    (is_warning ? cli_warn : cli_note) ("%s: %s", source->label, message);
}

CliReader *
cli_reader_new (CliStream *stream, CliReadFlags flags, GError **error)
{
  g_autoptr (CliReader) reader = g_new0 (CliReader, 1);

  reader->stream = stream;
  reader->flags = flags;
  if (stream->info->kind != PLUG_STREAM_AUDIO && cli_edit_is_empty (&stream->edit)) {
    reader->direct = plug_item_reader_new (stream->source->file, stream->info, report, reader);
    return g_steal_pointer (&reader);
  }

  CliPipeline *pipeline = cli_pipeline_new ();

  reader->pipeline = pipeline;
  pipeline->is_quiet = (flags & CLI_READ_QUIET) != 0;
  /* The caller works beside the pipeline already, and may be one of several jobs. */
  pipeline->n_threads = 1;
  cli_pipeline_set_subject (pipeline, stream->source->label);
  reader->feed = cli_feed_new (pipeline);

  /* A demuxer would read the file's other streams too. */
  GstElement *tail = stream->info->stored != NULL && cli_edit_is_empty (&stream->edit)
      ? cli_append_final_decoder (pipeline,
            cli_pipeline_adopt (pipeline, NULL, cli_source_element_new (stream, 0, NULL)), stream)
      : cli_feed_tap (reader->feed, stream, CLI_TAP_DECODED);

  /* It has to preroll. Otherwise it can fill up, and block, before the change of state returns. */
  reader->sink = cli_pipeline_append (pipeline, tail, "appsink", "sync", FALSE, "max-buffers",
      MAX_WAITING_BUFFERS, "enable-last-sample", FALSE, NULL);
  return cli_pipeline_start (pipeline, error) ? g_steal_pointer (&reader) : NULL;
}

void
cli_reader_free (CliReader *reader)
{
  g_clear_pointer (&reader->rebased, plug_header_unref);
  g_clear_pointer (&reader->rebaser, plug_bvh_rebaser_free);
  g_clear_pointer (&reader->direct, plug_item_reader_free);
  g_clear_pointer (&reader->pipeline, cli_pipeline_free);
  gst_clear_caps (&reader->caps);
  g_clear_pointer (&reader->header, plug_header_unref);
  g_free (reader);
}

static gboolean
follow_caps (CliReader *reader, GstCaps *caps, GError **error)
{
  if (!gst_caps_replace (&reader->caps, caps))
    return TRUE;
  if (reader->stream->info->kind == PLUG_STREAM_AUDIO &&
      !gst_audio_info_from_caps (&reader->audio, caps))
    return plug_fail (error, PLUG_ERROR_UNSUPPORTED, "the audio's format is unknown");
  if (reader->stream->info->kind != PLUG_STREAM_ANIMATION)
    return TRUE;
  g_clear_pointer (&reader->header, plug_header_unref);
  reader->header = gst_plug_caps_parse (caps, error);
  return reader->header != NULL;
}

/* By hand, since audioconvert 1.22 crashes on 64 channels. */
static void
unpack_audio (PlugItem *item, const GstAudioInfo *format, gboolean as_mono)
{
  gsize n_frames = item->size / format->bpf;
  gsize n_values = n_frames * format->channels;
  g_autofree double *values = g_new (double, n_values);
  g_autofree gint32 *integers = GST_AUDIO_INFO_IS_FLOAT (format) ? NULL : g_new (gint32, n_values);
  g_autofree float *mono = as_mono ? g_new0 (float, n_frames) : NULL;
  int channels = as_mono ? 1 : format->channels;

  format->finfo->unpack_func (format->finfo, GST_AUDIO_PACK_FLAG_TRUNCATE_RANGE,
      integers != NULL ? (gpointer) integers : values, item->data, (int) n_values);
  for (gsize i = 0; integers != NULL && i < n_values; i++)
    values[i] = integers[i] / -(double) G_MININT32;
  for (gsize i = 0; mono != NULL && i < n_values; i++)
    mono[i / format->channels] += (float) (values[i] / format->channels);

  item->audio.rate = format->rate;
  item->audio.channels = channels;
  g_bytes_unref (item->bytes);
  item->bytes =
      g_bytes_new_take (as_mono ? (gpointer) g_steal_pointer (&mono) : g_steal_pointer (&values),
          as_mono ? n_frames * sizeof (float) : n_values * sizeof (double));
  item->data = g_bytes_get_data (item->bytes, &item->size);
}

static PlugItem *
item_new (const CliReader *reader, GstSample *sample)
{
  GstBuffer *buffer = gst_sample_get_buffer (sample);
  gpointer data = NULL;
  gsize size = 0;

  gst_buffer_extract_dup (buffer, 0, gst_buffer_get_size (buffer), &data, &size);

  PlugItem *item = plug_item_new (gst_segment_to_running_time (gst_sample_get_segment (sample),
                                      GST_FORMAT_TIME, GST_BUFFER_PTS (buffer)),
      GST_BUFFER_DURATION (buffer), g_bytes_new_take (data, size), reader->header);

  if (reader->stream->info->kind == PLUG_STREAM_AUDIO)
    unpack_audio (item, &reader->audio, (reader->flags & CLI_READ_MONO) != 0);
  return item;
}

static gboolean
pull_item (CliReader *reader, PlugItem **item, GError **error)
{
  GstAppSink *sink = GST_APP_SINK (reader->sink);
  g_autoptr (GstSample) sample = NULL;

  while ((sample = gst_app_sink_try_pull_sample (sink, POLL_INTERVAL)) == NULL) {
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
  return TRUE;
}

static void
rebase (CliReader *reader, PlugItem **item)
{
  const PlugItem *frame = *item;

  if (frame->header != reader->rebased) {
    g_clear_pointer (&reader->rebased, plug_header_unref);
    g_clear_pointer (&reader->rebaser, plug_bvh_rebaser_free);
    reader->rebased = plug_header_ref (frame->header);
    reader->rebaser = plug_bvh_rebaser_new (frame->header);
  }
  if (reader->rebaser == NULL)
    return;

  PlugHeader *header = reader->rebaser->header;
  GBytes *values = g_bytes_new (
      plug_bvh_rebaser_apply (reader->rebaser, frame->data), header->n_values * sizeof (float));
  PlugItem *rebased = plug_item_new (frame->time, frame->duration, values, header);

  plug_item_free (*item);
  *item = rebased;
}

gboolean
cli_reader_next (CliReader *reader, PlugItem **item, GError **error)
{
  PlugItemReader *direct = reader->direct;

  g_clear_pointer (item, plug_item_free);
  if (direct == NULL && !pull_item (reader, item, error))
    return FALSE;
  if (direct != NULL && !plug_item_reader_next (direct, item, error)) {
    g_prefix_error (error, "%s: ", reader->stream->source->label);
    return FALSE;
  }
  if (*item != NULL && (*item)->header != NULL && (reader->flags & CLI_READ_AS_BVH))
    rebase (reader, item);
  if (*item != NULL && !(reader->flags & CLI_READ_BESIDE))
    cli_progress ("Reading",
        direct != NULL ? direct->packets->progress : cli_feed_get_progress (reader->feed));
  return cli_check_not_interrupted (error);
}

static gboolean
next_to_compare (gpointer reader, PlugItem **item, GError **error)
{
  return cli_reader_next (reader, item, error);
}

gboolean
cli_compare_streams (CliStream *a, CliStream *b, gint64 delay, CliReadFlags flags,
    PlugComparison *comparison, GError **error)
{
  g_autoptr (CliReader) first = cli_reader_new (a, flags, error);
  g_autoptr (CliReader) second =
      first != NULL ? cli_reader_new (b, flags | CLI_READ_BESIDE, error) : NULL;
  PlugCompareInput inputs[] = { { next_to_compare, first, MAX (-delay, 0) },
    { next_to_compare, second, MAX (delay, 0) } };

  return second != NULL && plug_compare (a->info->kind, &inputs[0], &inputs[1], comparison, error);
}

PlugTableList *
cli_stream_list_tables (const CliStream *stream, GError **error)
{
  g_autoptr (PlugTableList) list = plug_table_list_new ();
  g_autoptr (PlugSourceReader) reader =
      plug_source_reader_new (stream->source->file, (int) stream->info->number);
  GError *failure = NULL;
  PlugPacket *packet = NULL;

  while ((packet = plug_source_reader_next (reader, &failure)) != NULL) {
    if (packet->data != NULL)
      plug_table_list_add (
          list, g_bytes_get_data (packet->data, NULL), g_bytes_get_size (packet->data));
    plug_packet_free (packet);
  }
  if (failure == NULL)
    return g_steal_pointer (&list);
  g_propagate_prefixed_error (error, failure, "%s: ", stream->source->label);
  return NULL;
}
