#include "live/recorder.h"

#include "base/containers.h"
#include "base/limits.h"
#include "base/unique-name.h"
#include "common/report.h"
#include "common/signals.h"
#include "gstplugstream.h"
#include "plm/index-records.h"

/* Time to reorder packets. The curve fitter holds another 1 s and the muxer 0.25 s, so a crash
 * still loses less than 2 s. */
#define NETWORK_LATENCY_MS 250
/* With --duration, how long to wait after the end for data that is still on its way. */
#define OVERRUN (250 * GST_MSECOND)

/* Waits are counted in ticks of 0.2 s, so that suspending the process does not use them up. With
 * the tick that notices a signal, draining and then waiting for a stuck stream take 1.6 s. */
#define DRAIN_TICKS 4
#define STUCK_TICKS 3
/* The disk is slow if it is in the middle of a write at this many ticks in a row. */
#define SLOW_DISK_TICKS 10
/* After the stop, this many mean that it is the disk that holds up the file. */
#define BUSY_DISK_TICKS 3

/* One more stream than a file can hold would end the recording. One is kept for the microphone. */
#define MAX_SENDERS (PLUG_PLM_MAX_STREAMS - 1)

#define SENDER_KEY "plug-sender"

static void
free_sender (CliSenderStream *sender)
{
  cli_track_free (sender->track);
  g_free (sender->stats.unstored);
  g_free (sender->name);
  g_free (sender);
}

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
  recorder->coding = *coding;
  recorder->offsets = g_array_ref (offsets);
  recorder->lead = MAX (-(common + least), 0);
  recorder->rooms = g_ptr_array_new ();
  recorder->senders = g_new (CliSenderStream *, MAX_SENDERS);
  recorder->stored_names = plug_name_set_new ();
  recorder->pipeline = cli_pipeline_new ();
  recorder->pipeline->finishes_on_signal = TRUE;

  CliTrackSet *tracks = &recorder->tracks;

  g_mutex_init (&recorder->lock);
  tracks->end = GST_CLOCK_TIME_IS_VALID (duration) ? duration + recorder->lead : duration;
  tracks->bin = recorder->pipeline->bin;
  tracks->sync = cli_pipeline_add (
      recorder->pipeline, "plugaudiosync", "ts-offset", common + (gint64) recorder->lead, NULL);
  tracks->muxer = cli_pipeline_add (recorder->pipeline, "plumemux", NULL);

  /* A microphone's clock would stop if it were unplugged. */
  gst_pipeline_use_clock (GST_PIPELINE (recorder->pipeline->bin), clock);
  return recorder;
}

static void
enter_state (CliRecorder *recorder, CliTakeState state)
{
  recorder->tracks.state = state;
  recorder->n_ticks_waited = 0;
  recorder->tracks.has_moved = FALSE;

  /* Waits for a sender that is being added, which is then the last. */
  if (state >= CLI_TAKE_CLOSING) {
    g_mutex_lock (&recorder->lock);
    g_mutex_unlock (&recorder->lock);
  }
}

void
cli_recorder_free (CliRecorder *recorder)
{
  /* Stopping the pipeline would wait for a stuck thread, which may yet use the recorder. */
  if (recorder->has_given_up) {
    G_GNUC_UNUSED static CliRecorder *volatile kept_from_leak_checkers;

    kept_from_leak_checkers = recorder;
    return;
  }
  enter_state (recorder, CLI_TAKE_SHUT_DOWN);
  for (guint i = 0; i < recorder->n_senders; i++)
    cli_track_wake (recorder->senders[i]->track);

  /* This unblocks the microphone's thread, if it is waiting for a stalled disk. */
  gst_element_set_state (recorder->pipeline->bin, GST_STATE_NULL);
  g_clear_pointer (&recorder->microphone, cli_microphone_free);
  cli_pipeline_free (recorder->pipeline);
  g_clear_pointer (&recorder->audio, cli_track_free);
  gst_clear_object (&recorder->file_pad);
  for (guint i = 0; i < recorder->n_senders; i++)
    free_sender (recorder->senders[i]);
  g_free (recorder->senders);
  g_hash_table_unref (recorder->stored_names);
  g_ptr_array_unref (recorder->rooms);
  g_array_unref (recorder->offsets);
  g_mutex_clear (&recorder->lock);
  g_free (recorder);
}

/* What arrives coded is stored as it is, unless an option gives a bound. */
static GstElement *
make_coder (const CliCoding *coding, const GstCaps *caps, gboolean is_voice)
{
  gboolean is_raw = gst_structure_has_name (gst_caps_get_structure (caps, 0), GST_PLUG_RAW);

  if (is_voice || (!is_raw && !coding->has_bound))
    return gst_element_factory_make ("identity", NULL);

  GstElement *bin = gst_parse_bin_from_description ("plugdec ! plugcurvefit name=fit", TRUE, NULL);

  g_autoptr (GstElement) fitter = gst_bin_get_by_name (GST_BIN (bin), "fit");

  cli_set_tolerances (fitter, coding->asked);
  cli_set_effort (fitter, coding);
  return bin;
}

static gint64
claim_offset (CliRecorder *recorder, const char *name)
{
  gint64 sum = 0;

  for (guint i = 0; i < recorder->offsets->len; i++) {
    CliLiveOffset *offset = &g_array_index (recorder->offsets, CliLiveOffset, i);

    if (offset->stream != NULL && g_ascii_strcasecmp (offset->stream, name) == 0) {
      offset->is_used = TRUE;
      sum += offset->amount;
    }
  }
  return sum;
}

CliSenderStream *
cli_recorder_find_sender (
    CliRecorder *recorder, GstElement *room, guint player_id, gboolean is_voice)
{
  for (guint i = 0; i < recorder->n_senders; i++) {
    CliSenderStream *sender = recorder->senders[i];

    if (sender->room == room && sender->player_id == player_id && sender->is_voice == is_voice)
      return sender;
  }
  return NULL;
}

static guint
get_max_senders (const CliRecorder *recorder)
{
  if (recorder->tracks.state >= CLI_TAKE_CLOSING)
    return 0;
  /* While hurrying, adding thousands of streams would delay the end of the file. */
  return recorder->tracks.state == CLI_TAKE_HURRYING ? PLUG_MAX_SENDERS : MAX_SENDERS;
}

/* A sender that comes back has a pad of the same name, and goes on in the stream that it had. NULL
 * if there is no room for a new one. */
static CliSenderStream *
find_or_add_sender (CliRecorder *recorder, GstElement *room, GstPad *pad, const GstCaps *caps)
{
  gboolean is_voice = g_str_has_prefix (GST_PAD_NAME (pad), "audio_");
  guint player_id = (guint) g_ascii_strtoull (strchr (GST_PAD_NAME (pad), '_') + 1, NULL, 10);
  CliSenderStream *known = cli_recorder_find_sender (recorder, room, player_id, is_voice);

  if (known != NULL)
    return known;

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&recorder->lock);

  if (recorder->n_senders >= get_max_senders (recorder))
    return NULL;

  CliSenderStream *sender = g_new (CliSenderStream, 1);
  g_autoptr (PlugHeader) header = is_voice ? NULL : gst_plug_caps_parse (caps, NULL);
  /* audio_0 is the microphone's. */
  g_autofree char *pad_name =
      g_strdup_printf ("%s_%u", is_voice ? "audio" : "plug", recorder->n_senders + 1);
  char *name = header != NULL ? g_strdup (header->name) : g_strdup_printf ("voice%u", player_id);

  /* The muxer would make the names unique too, but the summary has to know who got which. */
  *sender = (CliSenderStream){ room, player_id, is_voice, name,
    *name != '\0' ? plug_unique_name (recorder->stored_names, name) : "",
    .track = cli_track_new (&recorder->tracks, pad_name) };
  g_object_set (
      sender->track->stored, "stream-name", sender->stored_name, "player-id", player_id, NULL);
  recorder->senders[recorder->n_senders] = sender;
  recorder->n_senders++;
  return sender;
}

static GstPadProbeReturn
count_without_stream (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  CliRecorder *recorder = data;

  if (recorder->tracks.state >= CLI_TAKE_HURRYING)
    recorder->n_abandoned++;
  else if (recorder->n_without_stream++ == 0)
    cli_warn ("the file can hold no more streams, so new senders are left out");
  return GST_PAD_PROBE_DROP;
}

/* These two are called in the thread of the pad, so they never overlap for one sender. */
static void
on_pad_added (GstElement *room, GstPad *pad, CliRecorder *recorder)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  CliSenderStream *sender = find_or_add_sender (recorder, room, pad, caps);

  if (sender == NULL) {
    gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, count_without_stream, recorder, NULL);
    return;
  }
  g_object_set_data (G_OBJECT (pad), SENDER_KEY, sender);
  cli_track_attach (sender->track, pad, make_coder (&recorder->coding, caps, sender->is_voice),
      claim_offset (recorder, sender->name));
}

static void
on_pad_removed (GstElement *room, GstPad *pad, gpointer unused)
{
  CliSenderStream *sender = g_object_get_data (G_OBJECT (pad), SENDER_KEY);

  if (sender != NULL)
    cli_track_detach (sender->track);
}

gboolean
cli_recorder_listen (CliRecorder *recorder, const CliEndpoint *endpoint, const char *key,
    const char *hosts, GError **error)
{
  GstElement *room = cli_pipeline_add (recorder->pipeline, "plugroomsrc", "port", endpoint->port,
      "latency", NETWORK_LATENCY_MS, "drop-late", FALSE, "address", endpoint->host, "key", key,
      "from", hosts, NULL);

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
  g_signal_connect (room, "pad-added", G_CALLBACK (on_pad_added), recorder);
  g_signal_connect (room, "pad-removed", G_CALLBACK (on_pad_removed), NULL);
  g_ptr_array_add (recorder->rooms, room);
  return TRUE;
}

void
cli_recorder_set_microphone (CliRecorder *recorder, CliMicrophone *microphone)
{
  g_autoptr (GstPad) input = gst_element_get_static_pad (recorder->tracks.sync, "audio_sink");
  GstPad *pad = cli_microphone_get_pad (microphone);

  recorder->microphone = microphone;
  recorder->audio = cli_track_new (&recorder->tracks, "audio_0");
  cli_track_attach_audio (recorder->audio, cli_audio_coder_new (recorder->coding.audio_codec));
  gst_pad_set_offset (pad, (gint64) recorder->lead);
  gst_pad_link_full (pad, input, GST_PAD_LINK_CHECK_NOTHING);
}

static GstPadProbeReturn
count_bytes (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  ((CliRecorder *) data)->size += gst_buffer_get_size (gst_pad_probe_info_get_buffer (info));
  return GST_PAD_PROBE_OK;
}

gboolean
cli_recorder_start (CliRecorder *recorder, CliOutfile *file, GError **error)
{
  CliPipeline *pipeline = recorder->pipeline;
  g_autoptr (GstPad) pad = gst_element_get_static_pad (recorder->tracks.muxer, "src");

  cli_pipeline_set_subject (pipeline, file->path);
  cli_outfile_append_sink (file, pipeline, recorder->tracks.muxer);
  recorder->file_pad = gst_pad_get_peer (pad);
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, count_bytes, recorder, NULL);

  if (!cli_check_not_interrupted (error))
    return FALSE;

  /* Nothing is written while it is paused. If pausing fails, starting it gives the reason. */
  if (gst_element_set_state (pipeline->bin, GST_STATE_PAUSED) != GST_STATE_CHANGE_FAILURE &&
      !cli_outfile_begin (file, error))
    return FALSE;
  if (!cli_pipeline_start (pipeline, error))
    return FALSE;
  if (recorder->microphone != NULL)
    cli_microphone_start (recorder->microphone, gst_element_get_base_time (pipeline->bin));
  return TRUE;
}

GstClockTime
cli_recorder_get_time (const CliRecorder *recorder)
{
  GstClockTime time = gst_element_get_current_running_time (recorder->pipeline->bin);

  return GST_CLOCK_TIME_IS_VALID (time) ? time : 0;
}

/* The sink holds its pad's stream lock while it writes. */
static void
check_disk (CliRecorder *recorder)
{
  if (GST_PAD_STREAM_TRYLOCK (recorder->file_pad)) {
    GST_PAD_STREAM_UNLOCK (recorder->file_pad);
    recorder->n_ticks_writing = 0;
  } else if (++recorder->n_ticks_writing == SLOW_DISK_TICKS &&
      recorder->tracks.state == CLI_TAKE_RECORDING) {
    cli_warn ("the disk is not keeping up, and the take waits in memory");
  }
  recorder->is_disk_slow = recorder->n_ticks_writing >= SLOW_DISK_TICKS;
}

/* Whether the microphone is still starting, or catching up with the end of the take. */
static gboolean
is_audio_behind (const CliRecorder *recorder)
{
  GstClockTime margin = recorder->length == recorder->tracks.end ? 0 : OVERRUN;
  GstClockTime position = cli_microphone_get_position (recorder->microphone);

  return recorder->tracks.state == CLI_TAKE_DRAINING &&
      cli_microphone_get_state (recorder->microphone) <= CLI_MICROPHONE_RUNNING &&
      (!GST_CLOCK_TIME_IS_VALID (position) ||
          position + recorder->lead + margin < recorder->length);
}

/* An encoder that has had no audio does not pass EOS on, so there is then none to wait for. */
static gboolean
has_audio (const CliRecorder *recorder)
{
  return recorder->microphone != NULL &&
      GST_CLOCK_TIME_IS_VALID (cli_microphone_get_position (recorder->microphone));
}

static gboolean
have_tracks_ended (CliRecorder *recorder)
{
  if (recorder->microphone != NULL &&
      (is_audio_behind (recorder) || !cli_microphone_close (recorder->microphone)))
    return FALSE;
  if (has_audio (recorder) && recorder->audio->is_open)
    return FALSE;
  for (guint i = 0; i < recorder->n_senders; i++) {
    CliSenderStream *sender = recorder->senders[i];

    if (sender->track->is_open)
      return FALSE;
  }
  return TRUE;
}

static void
close_file (CliRecorder *recorder, gboolean gives_up)
{
  recorder->has_given_up = gives_up;
  enter_state (recorder, CLI_TAKE_CLOSING);
  for (guint i = 0; i < recorder->n_senders; i++)
    cli_track_finish (recorder->senders[i]->track, recorder->length);
  if (has_audio (recorder))
    cli_track_finish (recorder->audio, recorder->length);
  gst_element_send_event (recorder->tracks.muxer, gst_event_new_eos ());
}

static void
close_file_if_ready (CliRecorder *recorder)
{
  CliTakeState state = recorder->tracks.state;
  gboolean have_rooms_ended = recorder->n_rooms_ended == recorder->rooms->len;

  if (state == CLI_TAKE_RECORDING || state >= CLI_TAKE_CLOSING || !have_tracks_ended (recorder))
    return;
  /* Once newcomers are being turned away, there is no use in waiting for the rest of them. */
  if (have_rooms_ended || recorder->n_abandoned > 0)
    close_file (recorder, !have_rooms_ended);
}

static void
stop_if_due (CliRecorder *recorder)
{
  GstClockTime now = cli_recorder_get_time (recorder), end = recorder->tracks.end;

  /* Do not warn of audio that ends after the take. */
  if (recorder->microphone != NULL && now + recorder->lead < end)
    cli_microphone_check (recorder->microphone, now);
  if (cli_count_signals () == 0 &&
      (!GST_CLOCK_TIME_IS_VALID (end) || now < end - recorder->lead + OVERRUN))
    return;
  recorder->length = MIN (now + recorder->lead, end);
  enter_state (recorder, CLI_TAKE_DRAINING);
  PLUG_FOR_POINTERS (GstElement, room, recorder->rooms)
    gst_element_send_event (room, gst_event_new_eos ());
}

/* Dropping frames would not finish the file any sooner, so these ticks are not counted. */
static gboolean
is_waiting_for_disk (CliRecorder *recorder)
{
  if (recorder->tracks.state == CLI_TAKE_RECORDING || recorder->n_ticks_writing < BUSY_DISK_TICKS)
    return FALSE;
  if (!recorder->has_explained_wait)
    cli_note ("Waiting for the disk to take the rest. Ctrl-C %s gives up, and loses that part.",
        cli_count_signals () > 0 ? "again" : "twice");
  recorder->has_explained_wait = TRUE;
  return TRUE;
}

void
cli_recorder_tick (CliRecorder *recorder)
{
  CliTakeState state = recorder->tracks.state;

  check_disk (recorder);
  if (state == CLI_TAKE_RECORDING)
    stop_if_due (recorder);
  close_file_if_ready (recorder);
  if (is_waiting_for_disk (recorder) || recorder->tracks.state != state)
    return;

  if (state == CLI_TAKE_DRAINING && ++recorder->n_ticks_waited == DRAIN_TICKS) {
    enter_state (recorder, CLI_TAKE_HURRYING);
    close_file_if_ready (recorder);
  } else if (state == CLI_TAKE_HURRYING && atomic_exchange (&recorder->tracks.has_moved, FALSE)) {
    recorder->n_ticks_waited = 0;
  } else if (state == CLI_TAKE_HURRYING && ++recorder->n_ticks_waited == STUCK_TICKS) {
    close_file (recorder, TRUE);
  }
}

/* Pausing a room waits for its listener, which never blocks. Its counts are then final. */
static void
pause_rooms (CliRecorder *recorder)
{
  PLUG_FOR_POINTERS (GstElement, room, recorder->rooms)
    gst_element_set_state (room, GST_STATE_PAUSED);
}

gboolean
cli_recorder_handle (CliRecorder *recorder, GstMessage *message)
{
  GstObject *source = GST_MESSAGE_SRC (message);
  g_autoptr (GError) error = NULL;

  /* A file sink needs no latency, and working it out for each new sender would query all the
   * others. */
  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_LATENCY)
    return TRUE;
  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_EOS && recorder->has_given_up)
    pause_rooms (recorder);
  recorder->n_rooms_ended += gst_message_has_name (message, "plugroomsrc-ended");
  if (GST_MESSAGE_TYPE (message) & (GST_MESSAGE_ELEMENT | GST_MESSAGE_APPLICATION))
    close_file_if_ready (recorder);
  if (GST_MESSAGE_TYPE (message) != GST_MESSAGE_ERROR ||
      source == GST_OBJECT (recorder->tracks.muxer) ||
      source == GST_OBJECT_PARENT (recorder->file_pad))
    return FALSE;

  /* A source posts this code after a failure downstream, which has already been reported. */
  gst_message_parse_error (message, &error, NULL);
  if (!g_error_matches (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED))
    cli_warn ("a stream failed at %s, and the others go on recording: %s",
        cli_duration (cli_recorder_get_time (recorder)).text, error->message);
  return TRUE;
}
