#include "live/recorder.h"

#include "common/gstplugstream.h"
#include "common/report.h"
#include "live/ending.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gio.h>
#include <glib/gstdio.h>
#include <sys/stat.h>

/* Time to reorder packets and to find the quickest. With a second in the curve fitter and a quarter
 * in the muxer, a crash still loses under two. */
#define NETWORK_LATENCY_MS 250
/* How long after its time the last of a fixed duration may still be on its way. */
#define OVERRUN (250 * GST_MSECOND)
/* How long streams get to end by themselves, in case a failure has left one stuck. */
#define FINISH_TIME (5 * G_TIME_SPAN_SECOND)

CliRecorder *
cli_recorder_new (const CliCoding *coding, GArray *offsets, GstClockTime duration)
{
  CliRecorder *recorder = g_new0 (CliRecorder, 1);
  g_autoptr (GstClock) clock = gst_system_clock_obtain ();
  gint64 common = 0, least = 0;

  for (guint i = 0; i < offsets->len; i++) {
    const CliLiveOffset *offset = &g_array_index (offsets, CliLiveOffset, i);

    if (offset->stream == NULL)
      common += offset->amount;
    else if (offset->amount < 0)
      least += offset->amount;
  }
  recorder->coding = coding;
  recorder->offsets = offsets;
  recorder->lead = MAX (-(common + least), 0);
  recorder->end = GST_CLOCK_TIME_IS_VALID (duration) ? duration + recorder->lead : duration;
  recorder->rooms = g_ptr_array_new ();
  recorder->pipeline = cli_pipeline_new ();
  recorder->pipeline->finishes_on_signal = TRUE;
  recorder->sync = cli_pipeline_add (
      recorder->pipeline, "plugaudiosync", "ts-offset", common + (gint64) recorder->lead, NULL);
  recorder->muxer = cli_pipeline_add (recorder->pipeline, "plumemux", NULL);

  /* A microphone's clock would stop if it were unplugged. */
  gst_pipeline_use_clock (GST_PIPELINE (recorder->pipeline->bin), clock);
  return recorder;
}

void
cli_recorder_free (CliRecorder *recorder)
{
  cli_pipeline_free (recorder->pipeline);
  g_ptr_array_unref (recorder->rooms);
  g_free (recorder);
}

/* The muxer would finish the file once all its streams had ended, but a sender may yet start. */
static GstPadProbeReturn
hold_back_eos (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  CliRecorder *recorder = data;

  if (GST_EVENT_TYPE (info->data) != GST_EVENT_EOS)
    return GST_PAD_PROBE_OK;
  if (g_object_replace_data (G_OBJECT (pad), "plug-ended", NULL, pad, NULL, NULL))
    recorder->n_open_streams--;
  gst_event_unref (info->data);
  return GST_PAD_PROBE_HANDLED;
}

/* Leads the synchroniser's pad @name through @coder, a floating element, to a new pad of the muxer,
 * which it returns. */
static GstPad *
add_stream (CliRecorder *recorder, const char *name, GstElement *coder, const char *template)
{
  g_autoptr (GstPad) synced = gst_element_get_static_pad (recorder->sync, name);
  GstPad *stored = gst_element_request_pad_simple (recorder->muxer, template);

  recorder->n_open_streams++;
  gst_pad_add_probe (stored, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, hold_back_eos, recorder, NULL);
  if (GST_CLOCK_TIME_IS_VALID (recorder->end))
    cli_cut_at (synced, recorder->end);

  gst_bin_add (GST_BIN (recorder->pipeline->bin), coder);
  gst_element_link_pads_full (
      coder, "src", recorder->muxer, GST_PAD_NAME (stored), GST_PAD_LINK_CHECK_NOTHING);
  gst_element_link_pads_full (recorder->sync, name, coder, "sink", GST_PAD_LINK_CHECK_NOTHING);
  gst_element_sync_state_with_parent (coder);
  return stored;
}

/* What arrives coded is stored as it is, unless an option gives a bound. */
static GstElement *
make_coder (const CliCoding *coding, const GstCaps *caps, gboolean is_voice)
{
  gboolean is_raw = gst_structure_has_name (gst_caps_get_structure (caps, 0), GST_PLUG_RAW);

  if (is_voice || (!is_raw && !coding->has_bound))
    return gst_element_factory_make ("identity", NULL);

  GstElement *bin = gst_parse_bin_from_description ("plugdec ! plugcurvefit name=fit", TRUE, NULL);

  gst_child_proxy_set (GST_CHILD_PROXY (bin), "fit::tolerance", coding->bound.tolerance,
      "fit::distance-tolerance", coding->bound.distance, NULL);
  return bin;
}

static gint64
claim_offset (CliRecorder *recorder, const GstCaps *caps)
{
  g_autoptr (PlugHeader) header = gst_plug_caps_parse (caps, NULL);
  gint64 sum = 0;

  for (guint i = 0; header != NULL && i < recorder->offsets->len; i++) {
    CliLiveOffset *offset = &g_array_index (recorder->offsets, CliLiveOffset, i);

    if (offset->stream != NULL && g_ascii_strcasecmp (offset->stream, header->name) == 0) {
      offset->is_used = TRUE;
      sum += offset->amount;
    }
  }
  return sum;
}

static void
add_sender (GstElement *room, GstPad *pad, CliRecorder *recorder)
{
  gboolean is_voice = g_str_has_prefix (GST_PAD_NAME (pad), "audio_");
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  g_autoptr (GstPad) input = gst_element_request_pad_simple (recorder->sync, "sink_%u");
  g_autofree char *output = g_strconcat ("src", strchr (GST_PAD_NAME (input), '_'), NULL);
  g_autoptr (GstPad) stored = add_stream (recorder, output,
      make_coder (recorder->coding, caps, is_voice), is_voice ? "audio_%u" : "plug_%u");

  if (is_voice) {
    guint player = (guint) g_ascii_strtoull (GST_PAD_NAME (pad) + strlen ("audio_"), NULL, 10);
    g_autofree char *name = g_strdup_printf ("voice%u", player);

    g_object_set (stored, "stream-name", name, "player-id", player, NULL);
  } else {
    g_object_set (input, "ts-offset", claim_offset (recorder, caps), NULL);
  }
  recorder->n_remote_streams++;
  gst_pad_link_full (pad, input, GST_PAD_LINK_CHECK_NOTHING);
}

gboolean
cli_recorder_listen (CliRecorder *recorder, const CliEndpoint *endpoint, GError **error)
{
  GstElement *room = cli_pipeline_add (recorder->pipeline, "plugroomsrc", "port", endpoint->port,
      "latency", NETWORK_LATENCY_MS, "drop-late", FALSE, "timeout", 0, NULL);

  if (endpoint->host != NULL)
    g_object_set (room, "address", endpoint->host, NULL);
  if (gst_element_set_state (room, GST_STATE_READY) == GST_STATE_CHANGE_FAILURE) {
    g_autoptr (GstBus) bus = gst_element_get_bus (recorder->pipeline->bin);
    g_autoptr (GstMessage) message = gst_bus_pop_filtered (bus, GST_MESSAGE_ERROR);
    g_autoptr (GError) cause = NULL;

    /* The element's advice is about its own properties. */
    gst_message_parse_error (message, &cause, NULL);
    if (g_error_matches (cause, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_BUSY))
      g_set_error (error, cause->domain, cause->code,
          "UDP port %u is already in use: close what listens there, or choose another with "
          "--listen",
          endpoint->port);
    else
      g_propagate_error (error, g_steal_pointer (&cause));
    gst_bin_remove (GST_BIN (recorder->pipeline->bin), room);
    return FALSE;
  }
  g_signal_connect (room, "pad-added", G_CALLBACK (add_sender), recorder);
  g_ptr_array_add (recorder->rooms, room);
  return TRUE;
}

void
cli_recorder_set_microphone (CliRecorder *recorder, GstElement *microphone, const char *label)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (microphone, "src");

  cli_pipeline_set_subject (recorder->pipeline, label);
  recorder->microphone = cli_pipeline_take (recorder->pipeline, NULL, microphone);
  cli_pipeline_link (recorder->pipeline, microphone, recorder->sync, "audio_sink");
  gst_pad_set_offset (pad, (gint64) recorder->lead);
  gst_object_unref (add_stream (
      recorder, "audio_src", cli_audio_coder_new (recorder->coding->audio_codec), "audio_%u"));
}

static GstPadProbeReturn
count_bytes (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  ((CliRecorder *) data)->size += gst_buffer_get_size (gst_pad_probe_info_get_buffer (info));
  return GST_PAD_PROBE_OK;
}

static gboolean
fail_for_file (const char *path, GError **error)
{
  int number = errno;

  g_set_error (error, G_IO_ERROR, g_io_error_from_errno (number), "%s: %s", path,
      number == EEXIST ? "the file exists already; --force replaces it" : g_strerror (number));
  return FALSE;
}

static void
close_descriptor (gpointer descriptor)
{
  g_close (GPOINTER_TO_INT (descriptor), NULL);
}

/* Only filesink syncs each block to the disk, and it fails at that on a pipe. */
static void
add_sink (CliRecorder *recorder, const char *path, int fd, gboolean is_pipe)
{
  CliPipeline *pipeline = recorder->pipeline;
  g_autoptr (GstPad) pad = gst_element_get_static_pad (recorder->muxer, "src");

  cli_pipeline_keep (pipeline, GINT_TO_POINTER (fd), close_descriptor);
  cli_pipeline_set_subject (pipeline, path);
  recorder->sink = is_pipe
      ? cli_pipeline_append (pipeline, recorder->muxer, "fdsink", "fd", fd, NULL)
      : cli_pipeline_append (
            pipeline, recorder->muxer, "filesink", "location", path, "append", TRUE, NULL);
  g_object_set (recorder->sink, "sync", FALSE, "async", FALSE, NULL);
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, count_bytes, recorder, NULL);
}

gboolean
cli_recorder_start (CliRecorder *recorder, const char *path, gboolean may_replace, GError **error)
{
  struct stat status;
  gboolean exists = stat (path, &status) == 0;
  gboolean is_pipe = exists && !S_ISREG (status.st_mode);
  int fd =
      g_open (path, O_WRONLY | O_CREAT | O_CLOEXEC | (is_pipe || may_replace ? 0 : O_EXCL), 0666);

  if (fd < 0)
    return fail_for_file (path, error);
  add_sink (recorder, path, fd, is_pipe);

  if (gst_element_set_state (recorder->pipeline->bin, GST_STATE_PAUSED) !=
          GST_STATE_CHANGE_FAILURE &&
      !is_pipe && ftruncate (fd, 0) != 0)
    return fail_for_file (path, error);
  if (cli_pipeline_start (recorder->pipeline, error))
    return TRUE;
  if (!exists)
    g_unlink (path);
  return FALSE;
}

GstClockTime
cli_recorder_get_time (const CliRecorder *recorder)
{
  GstClockTime time = gst_element_get_current_running_time (recorder->pipeline->bin);

  return GST_CLOCK_TIME_IS_VALID (time) ? time : 0;
}

/* A sender that has only just been heard has no stream yet. */
static gboolean
have_all_ended (CliRecorder *recorder)
{
  guint n_senders = 0;

  for (guint i = 0; i < recorder->rooms->len; i++) {
    g_autoptr (GstStructure) stats = NULL;

    g_object_get (recorder->rooms->pdata[i], "stats", &stats, NULL);
    n_senders += gst_value_array_get_size (gst_structure_get_value (stats, "senders"));
  }
  return recorder->n_remote_streams >= n_senders && recorder->n_open_streams == 0;
}

void
cli_recorder_tick (CliRecorder *recorder)
{
  gint64 now = g_get_monotonic_time ();

  if (recorder->finish_by == 0) {
    /* After a signal, the pipeline has been sent its EOS already. */
    if (cli_check_not_interrupted (NULL)) {
      if (!GST_CLOCK_TIME_IS_VALID (recorder->end) ||
          cli_recorder_get_time (recorder) < recorder->end - recorder->lead + OVERRUN)
        return;
      gst_element_send_event (recorder->pipeline->bin, gst_event_new_eos ());
    }
    recorder->length = MIN (cli_recorder_get_time (recorder) + recorder->lead, recorder->end);
    recorder->finish_by = now + FINISH_TIME;
  } else if (!recorder->is_closing && (have_all_ended (recorder) || now > recorder->finish_by)) {
    recorder->is_closing = TRUE;
    gst_element_send_event (recorder->muxer, gst_event_new_eos ());
  }
}

gboolean
cli_recorder_excuse (CliRecorder *recorder, GstMessage *message)
{
  GstObject *source = GST_MESSAGE_SRC (message);
  g_autoptr (GError) error = NULL;

  if (GST_MESSAGE_TYPE (message) != GST_MESSAGE_ERROR || source == GST_OBJECT (recorder->muxer) ||
      source == GST_OBJECT (recorder->sink))
    return FALSE;
  gst_message_parse_error (message, &error, NULL);

  CliText time = cli_duration (cli_recorder_get_time (recorder));

  if (recorder->microphone != NULL &&
      gst_object_has_as_ancestor (source, GST_OBJECT (recorder->microphone))) {
    if (!recorder->microphone_has_failed)
      cli_warn ("the audio failed at %s, and the animation goes on recording: %s", time.text,
          error->message);
    recorder->microphone_has_failed = TRUE;
  } else if (!g_error_matches (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED)) {
    /* That code is only how a source repeats a failure further down. */
    cli_warn (
        "a stream failed at %s, and the others go on recording: %s", time.text, error->message);
  }
  return TRUE;
}
