#include "input/audio-input.h"

#include "codec/flac-frame.h"
#include "common/audio.h"
#include "gstplugpacket.h"
#include "gstplugtimereference.h"
#include "input/audio-losses.h"
#include "input/audio-times.h"
#include "input/edit-chain.h"
#include "input/media-file.h"

#define READ_SIZE (256 << 10)
/* In the first header packet. */
#define FLAC_LENGTH_OFFSET 27
#define FLAC_LENGTH_MASK G_GUINT64_CONSTANT (0xfffffffff)
#define MAX_PADDING 8192 /* samples */

/* As decodebin numbers them. */
enum {
  AUTOPLUG_TRY,
  AUTOPLUG_SKIP = 2,
};

/* A track on its way out of decodebin. */
typedef struct {
  const CliMediaFile *file;
  const char *id;
  GstElement *head;
  GstElement *decoder; /* ahead of @head, for FLAC and planar audio; or NULL */
  gboolean is_linked;  /* each link of a chained Ogg file brings a new pad */
  CliLossFinder *losses;

  PlugEncoderDelay delay;
  guint64 n_samples; /* decoded so far */
  GstBuffer *padding;
  gboolean follows_seek;
  GstClockTime end;
  guint64 flac_length; /* in samples, as its header states; or 0 */
  gboolean follows_bad_frame;
} Input;

static void
input_free (gpointer data)
{
  Input *input = data;

  gst_clear_buffer (&input->padding);
  g_free (input);
}

/* flacparse gives the second block of a file a time within the first, if it is also the last. */
static GstPadProbeReturn
keep_in_order (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Input *input = data;
  GstBuffer *buffer = gst_pad_probe_info_get_buffer (info);

  if (!GST_BUFFER_PTS_IS_VALID (buffer) || !GST_BUFFER_DURATION_IS_VALID (buffer))
    return GST_PAD_PROBE_OK;
  if (GST_BUFFER_PTS (buffer) + GST_MSECOND < input->end && !GST_BUFFER_IS_DISCONT (buffer)) {
    GST_PAD_PROBE_INFO_DATA (info) = buffer = gst_buffer_make_writable (buffer);
    GST_BUFFER_PTS (buffer) = input->end;
  }
  input->end = GST_BUFFER_PTS (buffer) + GST_BUFFER_DURATION (buffer);
  return GST_PAD_PROBE_OK;
}

/* mpegaudioparse asks for clipping only if LAME itself wrote the header, and mpg123audiodec trips
 * over a frame that is clipped whole. So their clipping is removed, and done here instead. */
static GstPadProbeReturn
undo_clipping (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  GstBuffer *frame = info->data = gst_buffer_make_writable (info->data);
  GstAudioClippingMeta *clipping = gst_buffer_get_audio_clipping_meta (frame);

  if (clipping != NULL)
    gst_buffer_remove_meta (frame, &clipping->meta);
  return GST_PAD_PROBE_OK;
}

/* After a frame that it cannot decode, flacdec gives each frame the time of the one before, until
 * a DISCONT. The frame itself is left to it, since it may only have junk at its end. */
static GstPadProbeReturn
check_flac_frame (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Input *input = data;
  GstMapInfo map;

  if (GST_BUFFER_FLAG_IS_SET (info->data, GST_BUFFER_FLAG_HEADER))
    return GST_PAD_PROBE_OK;
  if (input->follows_bad_frame) {
    info->data = gst_buffer_make_writable (info->data);
    GST_BUFFER_FLAG_SET (info->data, GST_BUFFER_FLAG_DISCONT);
  }
  if (gst_buffer_map (info->data, &map, GST_MAP_READ)) {
    input->follows_bad_frame = !plug_flac_frame_is_intact (map.data, map.size);
    gst_buffer_unmap (info->data, &map);
  }
  if (input->follows_bad_frame)
    cli_loss_finder_expect_holes (input->losses);
  return GST_PAD_PROBE_OK;
}

/* @pad is the first that takes the track's packets. */
static void
restore_times (Input *input, GstPad *pad, gboolean is_flac)
{
  const PlugAudioDamage *damage = &input->file->damage;
  gboolean is_ogg = damage->kind == PLUG_AUDIO_FILE_OGG;

  if (damage->lacks_start || damage->kind == PLUG_AUDIO_FILE_FLAC)
    cli_pad_restore_start (pad);
  if (is_flac && (is_ogg || damage->kind == PLUG_AUDIO_FILE_FLAC))
    cli_pad_restore_flac_times (pad, damage);
  else if (is_ogg && damage->has_holes)
    cli_pad_restore_ogg_times (pad, damage);
  if (is_flac)
    gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, check_flac_frame, input, NULL);
}

static void
watch_decoder (GstBin *decodebin, GstElement *element, Input *input)
{
  if (GST_IS_AUDIO_DECODER (element))
    restore_times (input, GST_AUDIO_DECODER_SINK_PAD (element), FALSE);
  if (GST_IS_AUDIO_DECODER (element) && input->delay.delay > 0)
    gst_pad_add_probe (
        GST_AUDIO_DECODER_SINK_PAD (element), GST_PAD_PROBE_TYPE_BUFFER, undo_clipping, NULL, NULL);
}

static GstClockTime
duration_of (guint64 n_samples, const GstAudioInfo *format)
{
  return gst_util_uint64_scale (n_samples, GST_SECOND, format->rate);
}

/* The samples of @buffer from @first up to @end, with @time; or NULL if there are none. */
static GstBuffer *
dup_samples (
    GstBuffer *buffer, const GstAudioInfo *format, guint64 first, guint64 end, GstClockTime time)
{
  if (first >= end)
    return NULL;
  buffer = gst_buffer_make_writable (
      gst_audio_buffer_truncate (gst_buffer_ref (buffer), format->bpf, first, end - first));
  GST_BUFFER_PTS (buffer) = time;
  GST_BUFFER_DURATION (buffer) = duration_of (end - first, format);
  return buffer;
}

/* Takes off the samples that the encoder added at each end. Audio past the stated length is held
 * back. If it turns out too long to be padding, as when files have been joined, it is passed on. */
static GstPadProbeReturn
remove_encoder_delay (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Input *input = data;
  PlugEncoderDelay *stated = &input->delay;
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  GstAudioInfo format;

  if (caps == NULL || !gst_audio_info_from_caps (&format, caps))
    return GST_PAD_PROBE_REMOVE;
  if (stated->rate > 0) {
    stated->delay = gst_util_uint64_scale_round (stated->delay, format.rate, stated->rate);
    stated->length = gst_util_uint64_scale_round (stated->length, format.rate, stated->rate);
    stated->rate = 0;
  }

  g_autoptr (GstBuffer) buffer = info->data;

  if (input->follows_seek && GST_BUFFER_PTS_IS_VALID (buffer))
    input->n_samples =
        gst_util_uint64_scale_round (GST_BUFFER_PTS (buffer), format.rate, GST_SECOND);
  input->follows_seek = FALSE;
  input->n_samples += gst_buffer_get_size (buffer) / format.bpf;
  if (input->padding != NULL)
    buffer = gst_buffer_append (g_steal_pointer (&input->padding), buffer);

  /* The buffer has the decoded samples from @from up to @to. */
  guint64 to = input->n_samples;
  guint64 from = to - gst_buffer_get_size (buffer) / format.bpf;
  guint64 end = stated->delay + stated->length;
  gboolean has_end = stated->length > 0 && (stated->is_edit || to <= end + MAX_PADDING);
  guint64 first = CLAMP (stated->delay, from, to) - from;
  guint64 last = (has_end ? CLAMP (end, from, to) : to) - from;
  /* In a bare MP3 the times are the parser's, and allow for the clipping that was undone. */
  GstClockTime time = stated->track == 0 ? duration_of (from, &format) : GST_BUFFER_PTS (buffer);
  GstClockTime padding_time = time;

  if (GST_CLOCK_TIME_IS_VALID (time)) {
    padding_time += duration_of (last, &format);
    time -= MIN (duration_of (stated->delay - first, &format), time);
  }
  if (!stated->is_edit)
    input->padding = dup_samples (buffer, &format, last, to - from, padding_time);
  info->data = dup_samples (buffer, &format, first, last, time);
  return info->data != NULL ? GST_PAD_PROBE_OK : GST_PAD_PROBE_HANDLED;
}

static GstPadProbeReturn
note_seek (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Input *input = data;

  if (GST_EVENT_TYPE (info->data) == GST_EVENT_FLUSH_STOP) {
    gst_clear_buffer (&input->padding);
    input->follows_seek = TRUE;
    input->end = 0;
  }
  return GST_PAD_PROBE_OK;
}

static gboolean
has_headers (const GstCaps *caps, const char *media_type)
{
  const GstStructure *fields = gst_caps_get_structure (caps, 0);

  return gst_structure_has_name (fields, media_type) &&
      gst_structure_has_field (fields, "streamheader");
}

static GstPadProbeReturn
check_length (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  const Input *input = data;
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  GstClockTime stated = 0;
  GstAudioInfo format;

  if (GST_EVENT_TYPE (info->data) != GST_EVENT_EOS)
    return GST_PAD_PROBE_OK;
  if (input->delay.rate == 0 && caps != NULL && !has_headers (caps, "audio/x-opus") &&
      gst_audio_info_from_caps (&format, caps))
    stated = duration_of (MAX (input->delay.length, input->flac_length), &format);
  cli_loss_finder_finish (input->losses, stated);
  return GST_PAD_PROBE_OK;
}

static guint64
read_flac_length (GstCaps *caps)
{
  g_autoptr (PlugSetup) setup = gst_plug_setup_from_caps (caps, NULL);
  guint64 field = 0;
  const guint8 *bytes = setup->codec_headers->len > 0
      ? g_bytes_get_region (setup->codec_headers->pdata[0], sizeof field, FLAC_LENGTH_OFFSET, 1)
      : NULL;

  if (bytes != NULL)
    memcpy (&field, bytes, sizeof field);
  return GUINT64_FROM_BE (field) & FLAC_LENGTH_MASK;
}

/* @pad is one of decodebin's ghost pads. */
static gboolean
is_wanted (const Input *input, GstPad *pad, const GstCaps *caps)
{
  g_autoptr (GstPad) target = gst_ghost_pad_get_target (GST_GHOST_PAD (pad));
  g_autofree char *id = gst_pad_get_stream_id (target != NULL ? target : pad);

  return cli_caps_are_audio (caps) &&
      (input->id == NULL || id == NULL || g_str_equal (id, input->id));
}

/* Opus is copied, if it comes with the header that a file has to store. FLAC is left to
 * plugaudiotranscode, which knows the order of its channels. */
static gboolean
goes_deeper (GstElement *decodebin, GstPad *pad, GstCaps *caps, Input *input)
{
  if (cli_caps_are_container (caps))
    return TRUE;
  return is_wanted (input, pad, caps) && !has_headers (caps, "audio/x-opus") &&
      !(has_headers (caps, "audio/x-flac") &&
          gst_structure_has_field (gst_caps_get_structure (caps, 0), "framed"));
}

static int
choose_element (
    GstElement *decodebin, GstPad *pad, GstCaps *caps, GstElementFactory *factory, gpointer unused)
{
  return cli_decoder_keeps_time (factory, caps) ? AUTOPLUG_TRY : AUTOPLUG_SKIP;
}

static void
link_track (GstElement *decodebin, GstPad *pad, Input *input)
{
  g_autoptr (GstCaps) current = gst_pad_get_current_caps (pad);
  g_autoptr (GstCaps) caps =
      current != NULL ? gst_caps_ref (current) : gst_pad_query_caps (pad, NULL);

  if (!is_wanted (input, pad, caps))
    return;

  gboolean is_flac = has_headers (caps, "audio/x-flac");
  /* libav gives a plane for each channel, and all that follows expects them interleaved. */
  const char *layout = gst_structure_get_string (gst_caps_get_structure (caps, 0), "layout");

  if (input->decoder == NULL && (is_flac || g_strcmp0 (layout, "non-interleaved") == 0)) {
    input->flac_length = is_flac ? read_flac_length (caps) : 0;
    input->decoder = cli_audio_coder_new (CLI_AUDIO_PCM);
    gst_bin_add (GST_BIN (GST_ELEMENT_PARENT (input->head)), input->decoder);
    gst_element_link_pads_full (
        input->decoder, "src", input->head, "sink", GST_PAD_LINK_CHECK_NOTHING);
    gst_element_sync_state_with_parent (input->decoder);
  }

  g_autoptr (GstPad) sinkpad =
      gst_element_get_static_pad (input->decoder != NULL ? input->decoder : input->head, "sink");

  if (!input->is_linked && (is_flac || has_headers (caps, "audio/x-opus")))
    restore_times (input, sinkpad, is_flac);
  input->is_linked = TRUE;
  gst_pad_link_full (pad, sinkpad, GST_PAD_LINK_CHECK_NOTHING);
}

/* Without its track, the branch would wait for ever. */
static void
check_linked (GstElement *decodebin, Input *input)
{
  g_autoptr (GstPad) sinkpad = gst_element_get_static_pad (input->head, "sink");

  if (!gst_pad_is_linked (sinkpad))
    GST_ELEMENT_ERROR (decodebin, STREAM, DEMUX, ("one of its tracks cannot be decoded"), (NULL));
}

/* A WAV file of coded samples has its time reference too. */
static GstPadProbeReturn
add_time_reference (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  const Input *input = data;

  gst_pad_send_event (pad, gst_plug_event_new_time_reference (input->file->wav->time_reference));
  return GST_PAD_PROBE_REMOVE;
}

static GstElement *
add_decoder (CliPipeline *pipeline, const CliStream *stream)
{
  const CliMediaFile *file = cli_media_file_from_source (stream->source->file);
  GstElement *source =
      cli_pipeline_add (pipeline, "filesrc", "location", file->path, "blocksize", READ_SIZE, NULL);
  GstElement *reader = cli_pipeline_append (pipeline, source, "decodebin", NULL);
  GstElement *head = cli_pipeline_add (pipeline, "identity", NULL);

  if (head == NULL)
    return NULL;

  g_autoptr (GstPad) pad = gst_element_get_static_pad (head, "sink");
  const CliMediaTrack *track = &g_array_index (file->tracks, CliMediaTrack, stream->info->number);
  Input *input = g_new (Input, 1);

  *input = (Input){ .file = file, .id = track->id, .head = head };
  input->delay = plug_encoder_delays_find (&file->delays, track->number);
  input->losses = cli_loss_finder_new (pipeline, head, stream);
  cli_pipeline_keep (pipeline, input, input_free);
  cli_media_file_set_up (file, source, reader);
  cli_media_file_patch (file, source);
  cli_element_preface_errors (reader, "cannot read its audio");
  g_object_connect (reader, "signal::autoplug-continue", goes_deeper, input,
      "signal::autoplug-select", choose_element, NULL, "signal::element-added", watch_decoder,
      input, "signal::pad-added", link_track, input, "signal::no-more-pads", check_linked, input,
      NULL);
  if (input->delay.delay > 0 || input->delay.length > 0)
    gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, remove_encoder_delay, input, NULL);
  if (file->wav != NULL && file->wav->time_reference != PLUG_NO_TIME)
    gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, add_time_reference, input, NULL);
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, keep_in_order, input, NULL);
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_EVENT_FLUSH, note_seek, input, NULL);
  if (!GST_CLOCK_TIME_IS_VALID (stream->edit.end))
    gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, check_length, input, NULL);
  return head;
}

GstElement *
cli_add_audio_input (CliPipeline *pipeline, const CliStream *stream)
{
  CliMediaFile *file = cli_media_file_from_source (stream->source->file);
  GstElement *head = cli_media_file_is_pcm (file)
      ? cli_pipeline_add (pipeline, "plugwavsrc", "location", stream->source->path, NULL)
      : add_decoder (pipeline, stream);
  GstClockTime skipped = cli_source_time_to_skip (stream->source);

  /* plugwavsrc remembers a seek that comes before it starts. */
  if (head != NULL && skipped > 0)
    gst_element_seek_simple (head, GST_FORMAT_TIME, GST_SEEK_FLAG_ACCURATE, (gint64) skipped);
  return head;
}

void
cli_audio_warn_of_left_out (CliPipeline *pipeline, GstElement *head, const CliStream *stream)
{
  CliMediaFile *file = cli_media_file_from_source (stream->source->file);

  if (head != NULL && file->left_out->len > 0 && !file->has_warned)
    GST_ELEMENT_WARNING (head, STREAM, DEMUX, ("left out: %s", file->left_out->str), (NULL));
  file->has_warned |= !pipeline->is_quiet;
}
