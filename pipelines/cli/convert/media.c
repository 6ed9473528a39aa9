#include "convert/branch.h"

#include "convert/align.h"
#include "input/media-file.h"
#include "input/picture.h"

#define VIDEO_BITRATE_PER_STREAM 1500000

/* Silence cannot be put into Opus without coding it again. */
static gboolean
needs_silence (const CliStream *stream)
{
  const CliMediaFile *file = cli_media_file_from_source (stream->source->file);

  if (stream->start + stream->edit.shift > 0 || (file != NULL && file->damage.has_holes))
    return TRUE;
  if (stream->info->stored == NULL)
    return stream->info->start > 0;
  if (!cli_stream_is_stored_as (stream, PLUG_ENCODING_OPUS))
    return TRUE;
  return !plug_plm_file_scan (stream->source->file->plm, NULL) ||
      gst_util_uint64_scale (stream->info->stored->n_frames, GST_SECOND, PLUG_OPUS_RATE) +
          GST_MSECOND <
      stream->end;
}

/* After the edit; or GST_CLOCK_TIME_NONE if the file does not state its length. */
static GstClockTime
expected_duration (const CliStream *stream)
{
  GstClockTime end = stream->info->end;

  if (GST_CLOCK_TIME_IS_VALID (end))
    end = MAX ((gint64) end + stream->edit.shift, 0);
  end = MIN (end, stream->edit.end);
  return GST_CLOCK_TIME_IS_VALID (end) ? end - MIN (stream->edit.start, end) : end;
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

  cli_element_add_probe (check, "sink",
      GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, refuse_emptiness, NULL);
  return check;
}

GstElement *
cli_add_wav_encoder (const CliBuild *build, CliOutput *output)
{
  CliStream *stream = g_ptr_array_index (output->streams, 0);
  GstElement *tail =
      append_emptiness_check (build->pipeline, cli_feed_tap (build->feed, stream, CLI_TAP_DECODED));

  return cli_pipeline_append (build->pipeline, tail, output->format->element, "expected-duration",
      expected_duration (stream), "time-reference", cli_plan_get_timecode (build->plan), NULL);
}

GstElement *
cli_add_audio_encoder (const CliBuild *build, CliOutput *output)
{
  CliPipeline *pipeline = build->pipeline;
  const CliFormat *format = output->format;
  CliStream *stream = g_ptr_array_index (output->streams, 0);
  GstElement *tail = format->audio_codec == CLI_AUDIO_OPUS && !needs_silence (stream)
      ? cli_feed_tap (build->feed, stream, CLI_TAP_STORED)
      : cli_feed_tap (build->feed, stream, CLI_TAP_DECODED);

  tail = append_emptiness_check (pipeline, tail);
  tail = cli_pipeline_adopt (pipeline, tail, cli_audio_coder_new (format->audio_codec));
  if (format->element == NULL)
    return tail;

  GstElement *muxer = cli_pipeline_add (pipeline, format->element, NULL);

  cli_pipeline_link (pipeline, tail, muxer, "audio_%u");
  return muxer;
}

GstElement *
cli_add_preview (const CliBuild *build, CliOutput *output)
{
  CliPipeline *pipeline = build->pipeline;
  g_autoptr (GPtrArray) animation = cli_streams_of_kind (output->streams, PLUG_STREAM_ANIMATION);
  g_autoptr (GPtrArray) voices = cli_streams_of_kind (output->streams, PLUG_STREAM_AUDIO);
  GstElement *muxer = cli_pipeline_add (pipeline, output->format->element, NULL);
  CliEdit asked = ((const CliStream *) g_ptr_array_index (animation, 0))->edit;

  /* --rate sets the rate of the video even where it has no frames to change. */
  for (guint i = 0; i < asked.n_steps; i++)
    asked.steps[i].is_idle = FALSE;

  GstElement *tail = cli_picture_add (build->feed, animation, cli_edit_get_rate (&asked));

  tail = cli_pipeline_append (pipeline, tail, "videoconvert", NULL);
  /* A deadline of one microsecond asks for the encoder's real-time mode. */
  tail = cli_pipeline_append (pipeline, tail, "vp8enc", "deadline", G_GINT64_CONSTANT (1),
      "cpu-used", -8, "target-bitrate", (int) animation->len * VIDEO_BITRATE_PER_STREAM, NULL);
  cli_pipeline_link (pipeline, tail, muxer, "video_%u");
  if (voices->len > 0) {
    tail = cli_sound_add (build->feed, voices);
    tail = cli_pipeline_adopt (pipeline, tail, cli_audio_coder_new (output->format->audio_codec));
    cli_pipeline_link (pipeline, tail, muxer, "audio_%u");
  }
  return muxer;
}
