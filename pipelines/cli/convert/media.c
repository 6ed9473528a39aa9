#include "convert/media.h"

#include "take/picture.h"

#define VIDEO_BITRATE_PER_STREAM 1500000
/* A plain WAV file counts its bytes in 32 bits. */
#define MAX_WAV_SIZE 4000000000.0

/* Silence cannot be put into Opus without coding it again. */
static gboolean
needs_silence (const CliStream *stream)
{
  if (stream->start + stream->edit.shift > 0)
    return TRUE;
  if (!cli_stream_is_stored_as (stream, PLUG_PLM_OPUS))
    return stream->stored != NULL;
  return !plug_plm_file_scan (stream->source->plm, NULL) ||
      gst_util_uint64_scale (stream->stored->n_frames, GST_SECOND, PLUG_PLM_OPUS_RATE) +
          GST_MSECOND <
      stream->end;
}

static gboolean
may_overflow_wav (const CliStream *stream)
{
  if (stream->stored == NULL || stream->stored->setups->len == 0)
    return stream->source->size > MAX_WAV_SIZE;

  const PlugPlmSetup *setup = g_ptr_array_index (stream->stored->setups, 0);
  guint frame_size = MAX (plug_plm_setup_frame_size (setup), 3 * setup->channels);
  GstClockTime end = MIN (stream->end + stream->edit.shift, stream->edit.end);

  return (double) GST_CLOCK_DIFF (stream->edit.start, end) / GST_SECOND * setup->rate * frame_size >
      MAX_WAV_SIZE;
}

/* Encoders that are given nothing write a file that cannot be read. */
static GstPadProbeReturn
refuse_emptiness (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  if (info->type & GST_PAD_PROBE_TYPE_BUFFER)
    return GST_PAD_PROBE_REMOVE;
  if (GST_EVENT_TYPE (gst_pad_probe_info_get_event (info)) != GST_EVENT_EOS)
    return GST_PAD_PROBE_OK;
  GST_ELEMENT_ERROR (GST_PAD_PARENT (pad), STREAM, ENCODE,
      ("the audio is empty, so there is nothing to write"), (NULL));
  return GST_PAD_PROBE_DROP;
}

static GstElement *
append_emptiness_check (CliPipeline *pipeline, GstElement *tail)
{
  GstElement *check = cli_pipeline_append (pipeline, tail, "identity", NULL);
  g_autoptr (GstPad) pad = check != NULL ? gst_element_get_static_pad (check, "sink") : NULL;

  if (pad != NULL)
    gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM,
        refuse_emptiness, NULL, NULL);
  return check;
}

/* wavenc ends by adding tags and going back to write the length, which a pipe cannot do. Its first
 * header says that all that follows is samples, so nothing else may. */
static GstPadProbeReturn
keep_only_samples (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  gboolean *has_header = data;
  GstMiniObject *item = GST_PAD_PROBE_INFO_DATA (info);
  gboolean is_buffer = GST_IS_BUFFER (item);
  gboolean is_wanted = !*has_header ||
      (is_buffer ? GST_BUFFER_PTS_IS_VALID (item) : GST_EVENT_TYPE (item) != GST_EVENT_SEGMENT);

  *has_header |= is_buffer;
  return is_wanted ? GST_PAD_PROBE_OK : GST_PAD_PROBE_DROP;
}

static GstElement *
append_wav_encoder (CliPipeline *pipeline, GstElement *tail, const CliOutput *output)
{
  gboolean is_large = may_overflow_wav (g_ptr_array_index (output->streams, 0));
  g_autoptr (GstCaps) caps = gst_caps_new_empty_simple (is_large ? "audio/x-rf64" : "audio/x-wav");

  tail = cli_pipeline_append (pipeline, tail, "wavenc", NULL);
  tail = cli_pipeline_append (pipeline, tail, "capsfilter", "caps", caps, NULL);
  if (tail != NULL && output->file->is_direct) {
    g_autoptr (GstPad) pad = gst_element_get_static_pad (tail, "sink");

    gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM,
        keep_only_samples, g_new0 (gboolean, 1), g_free);
  }
  return tail;
}

GstElement *
cli_add_audio_encoder (const CliBuild *build, const CliOutput *output)
{
  CliPipeline *pipeline = build->pipeline;
  CliStream *stream = g_ptr_array_index (output->streams, 0);
  CliFormatId id = output->format->id;
  GstElement *tail = id == CLI_FORMAT_OPUS && !needs_silence (stream)
      ? cli_feed_tap (build->feed, stream)
      : cli_feed_tap_decoded (build->feed, stream);

  tail = append_emptiness_check (pipeline, tail);
  if (id == CLI_FORMAT_FLAC)
    return cli_pipeline_take (pipeline, tail, cli_audio_coder_new (CLI_AUDIO_FLAC));
  if (id == CLI_FORMAT_OPUS) {
    GstElement *muxer = cli_pipeline_add (pipeline, "oggmux", NULL);

    tail = cli_pipeline_take (pipeline, tail, cli_audio_coder_new (CLI_AUDIO_OPUS));
    cli_pipeline_link (pipeline, tail, muxer, "audio_%u");
    return muxer;
  }
  return append_wav_encoder (pipeline, tail, output);
}

GstElement *
cli_add_preview (const CliBuild *build, const GPtrArray *streams)
{
  CliPipeline *pipeline = build->pipeline;
  g_autoptr (GPtrArray) animation = cli_streams_of_kind (streams, PLUG_PLM_ANIMATION);
  g_autoptr (GPtrArray) voices = cli_streams_of_kind (streams, PLUG_PLM_AUDIO);
  GstElement *muxer = cli_pipeline_add (pipeline, "webmmux", NULL);
  GstElement *tail = cli_picture_add (build->feed, animation, build->plan->settings->rate);

  tail = cli_pipeline_append (pipeline, tail, "videoconvert", NULL);
  /* A deadline of one microsecond asks for the encoder's real-time mode. */
  tail = cli_pipeline_append (pipeline, tail, "vp8enc", "deadline", G_GINT64_CONSTANT (1),
      "cpu-used", -8, "target-bitrate", (int) animation->len * VIDEO_BITRATE_PER_STREAM, NULL);
  cli_pipeline_link (pipeline, tail, muxer, "video_%u");
  if (voices->len > 0) {
    tail = cli_sound_add (build->feed, voices);
    tail = cli_pipeline_take (pipeline, tail, cli_audio_coder_new (CLI_AUDIO_OPUS));
    cli_pipeline_link (pipeline, tail, muxer, "audio_%u");
  }
  return muxer;
}
