#include "live/monitor.h"

#include "common/report.h"
#include "live/losses.h"
#include "net/protocols.h"

#include <math.h>

#define RATE_PERIOD (2 * GST_SECOND)
/* Less audio than this says little about its drift. */
#define MIN_TIME_FOR_DRIFT (30 * GST_SECOND)
#define MIN_DRIFT_PPM 0.1
/* Audio that ends this long before the take has been cut short, and not merely stopped with it. */
#define MIN_AUDIO_SHORTFALL (500 * GST_MSECOND)

struct _CliMonitor {
  CliRecorder *recorder;
  const char *path;
  char *addresses;
  CliLosses *losses;
  gboolean has_had_frames;
  gboolean has_idle_sender;
};

/* "192.168.1.5 port 11111, 39539" */
static char *
dup_addresses (const GPtrArray *rooms)
{
  GString *text = g_string_new (NULL);
  g_autofree char *previous = NULL;

  for (guint i = 0; i < rooms->len; i++) {
    char *address;
    int port;

    g_object_get (rooms->pdata[i], "address", &address, "port", &port, NULL);
    if (address == NULL || g_str_equal (address, "0.0.0.0") || g_str_equal (address, "::")) {
      g_free (address);
      address = cli_dup_own_addresses ();
    }
    if (g_strcmp0 (address, previous) == 0)
      g_string_append_printf (text, ", %d", port);
    else
      g_string_append_printf (text, "%s%s port %d", i > 0 ? "; " : "", address, port);
    g_free (previous);
    previous = address;
  }
  return g_string_free (text, FALSE);
}

CliMonitor *
cli_monitor_new (CliRecorder *recorder, const char *path)
{
  CliMonitor *monitor = g_new0 (CliMonitor, 1);

  monitor->recorder = recorder;
  monitor->path = path;
  monitor->addresses = dup_addresses (recorder->rooms);
  monitor->losses = cli_losses_new ();
  cli_note ("Recording to %s. Ctrl-C finishes it.", path);
  cli_note ("Send your tracker to %s", monitor->addresses);
  return monitor;
}

void
cli_monitor_free (CliMonitor *monitor)
{
  cli_losses_free (monitor->losses);
  g_free (monitor->addresses);
  g_free (monitor);
}

/* ", 0.3% lost", ", loss unknown" if the sender's clock hides it, or nothing. */
static CliText
describe_loss (const CliSenderStats *sender)
{
  CliText loss = { "" };

  if (sender->n_unchecked > 0 && sender->n_lost == 0)
    g_strlcpy (loss.text, sender->shows_loss ? ", loss unknown" : "", sizeof loss.text);
  else
    g_snprintf (loss.text, sizeof loss.text, ", %s%.1f%% lost",
        sender->n_unchecked > 0 ? "at least " : "",
        100.0 * (double) sender->n_lost / (double) (sender->n_frames + sender->n_lost));
  return loss;
}

static void
announce (CliSenderStats *sender, const GstStructure *stats, GstClockTime now)
{
  const char *protocol = gst_structure_get_string (stats, "protocol");

  *sender = (CliSenderStats){ .is_announced = TRUE,
    .shows_loss = plug_protocol_find (protocol)->order != PLUG_ORDER_UNEVEN_TIME,
    .rate = NAN,
    .period_start = now,
    .n_frames_before_period = cli_stats_get (stats, "frames") };
  cli_note ("%s: %s from %s", gst_structure_get_string (stats, "name"), protocol,
      gst_structure_get_string (stats, "address"));
}

static void
update_sender (CliSenderStats *sender, const GstStructure *stats, GstClockTime now)
{
  if (!sender->is_announced)
    announce (sender, stats, now);
  g_free (sender->unstored);
  sender->unstored = g_strdup (gst_structure_get_string (stats, "unstored"));
  sender->n_frames = cli_stats_get (stats, "frames");
  sender->n_lost = cli_stats_get (stats, "lost");
  sender->n_unchecked = cli_stats_get (stats, "unchecked");
  if (now - sender->period_start >= (isnan (sender->rate) ? RATE_PERIOD / 4 : RATE_PERIOD)) {
    sender->rate = (double) (sender->n_frames - sender->n_frames_before_period) * GST_SECOND /
        (double) (now - sender->period_start);
    sender->period_start = now;
    sender->n_frames_before_period = sender->n_frames;
  }
}

/* Appends the sender's part of the status line to @line. */
static void
read_sender (CliMonitor *monitor, GstElement *room, const GstStructure *stats, GString *line)
{
  guint player_id = 0;

  /* Until it has a frame, its name may not be known. */
  if (cli_stats_get (stats, "frames") == 0) {
    monitor->has_idle_sender |= cli_stats_get (stats, "packets") > 0;
    return;
  }
  gst_structure_get_uint (stats, "player-id", &player_id);

  CliSenderStream *sender = cli_recorder_find_sender (monitor->recorder, room, player_id, FALSE);

  if (sender == NULL)
    return;
  monitor->has_had_frames = TRUE;
  update_sender (&sender->stats, stats, cli_recorder_get_time (monitor->recorder));
  g_string_append_printf (line, "  %s", gst_structure_get_string (stats, "name"));
  if (!isnan (sender->stats.rate))
    g_string_append_printf (
        line, " %.0f/s%s", sender->stats.rate, describe_loss (&sender->stats).text);
}

/* Returns the part of the status line about the senders that are there. */
static char *
read_rooms (CliMonitor *monitor)
{
  GString *line = g_string_new (NULL);

  for (guint i = 0; i < monitor->recorder->rooms->len; i++) {
    GstElement *room = monitor->recorder->rooms->pdata[i];
    g_autoptr (GstStructure) stats = NULL;

    g_object_get (room, "stats", &stats, NULL);
    cli_losses_update (monitor->losses, i, stats, monitor->recorder->is_disk_slow);

    const GValue *senders = gst_structure_get_value (stats, "senders");

    for (guint j = 0; j < gst_value_array_get_size (senders); j++)
      read_sender (
          monitor, room, gst_value_get_structure (gst_value_array_get_value (senders, j)), line);
  }
  return g_string_free (line, FALSE);
}

static void
append_audio (GString *line, const CliMicrophone *microphone)
{
  static const char *const states[] = {
    [CLI_MICROPHONE_STARTING] = "audio starting",
    [CLI_MICROPHONE_RUNNING] = "audio silent",
    [CLI_MICROPHONE_STALLED] = "AUDIO STALLED",
    [CLI_MICROPHONE_ENDED] = "AUDIO ENDED",
    [CLI_MICROPHONE_FAILED] = "AUDIO FAILED",
  };

  if (microphone == NULL)
    g_string_append (line, "no audio");
  else if (cli_microphone_get_state (microphone) == CLI_MICROPHONE_RUNNING &&
      isfinite (cli_microphone_get_peak (microphone)))
    g_string_append_printf (line, "audio %3.0f dB", cli_microphone_get_peak (microphone));
  else
    g_string_append (line, states[cli_microphone_get_state (microphone)]);
}

void
cli_monitor_update (CliMonitor *monitor)
{
  CliRecorder *recorder = monitor->recorder;
  GstClockTime now = cli_recorder_get_time (recorder);
  guint seconds = (guint) (now / GST_SECOND);
  g_autoptr (GString) line = g_string_new (NULL);
  g_autofree char *senders = read_rooms (monitor);

  g_string_printf (line, "%u:%02u:%02u  %s  ", seconds / 3600, seconds / 60 % 60, seconds % 60,
      cli_size (recorder->size).text);
  append_audio (line, recorder->microphone);
  g_string_append (line, senders);
  if (!monitor->has_had_frames && monitor->has_idle_sender)
    g_string_append (line, "  a tracker is sending, but no frames yet");
  else if (!monitor->has_had_frames && cli_losses_has_refusals (monitor->losses))
    g_string_append (line, "  all that arrives is refused");
  else if (*senders == '\0')
    g_string_append_printf (line, "  send to %s", monitor->addresses);
  cli_status ("%s", line->str);
}

static void
summarise_audio (CliRecorder *recorder)
{
  g_autoptr (GstStructure) stats = NULL;
  GstClockTime position = cli_microphone_get_position (recorder->microphone);
  double drift = 0;

  if (!GST_CLOCK_TIME_IS_VALID (position))
    cli_warn ("the audio never started, so this take has none");
  else if (position + recorder->lead + MIN_AUDIO_SHORTFALL < recorder->length)
    cli_warn ("the audio ends %s before the take does",
        cli_duration (recorder->length - recorder->lead - position).text);
  g_object_get (recorder->tracks.sync, "stats", &stats, NULL);
  gst_structure_get_double (stats, "drift-ppm", &drift);
  if (cli_recorder_get_time (recorder) >= MIN_TIME_FOR_DRIFT && fabs (drift) >= MIN_DRIFT_PPM &&
      cli_microphone_get_state (recorder->microphone) == CLI_MICROPHONE_RUNNING)
    cli_note ("audio: its clock ran %.1f ppm %s, and the animation follows it", fabs (drift),
        drift < 0 ? "slow" : "fast");
  if (cli_stats_get (stats, "holes") > 0)
    cli_warn ("the audio had %s, and has %s of silence put in",
        cli_count (cli_stats_get (stats, "holes"), "dropout").text,
        cli_duration (cli_stats_get (stats, "silence")).text);
}

/* Frames are counted where they enter the file. */
static void
summarise_sender (const CliSenderStream *stream)
{
  const CliTrack *track = stream->track;
  const CliSenderStats *sender = &stream->stats;
  g_autoptr (GString) line = g_string_new (NULL);

  g_string_printf (
      line, "%s: %s recorded", stream->stored_name, cli_count (track->n_frames, "frame").text);
  if (track->n_gaps > 0)
    g_string_append_printf (line, ", with %s in %s", cli_duration (track->gap_time).text,
        cli_count (track->n_gaps, "gap").text);
  if (sender->n_lost > 0)
    g_string_append_printf (line, "%s on the network", describe_loss (sender).text);
  cli_note ("%s", line->str);
  if (sender->shows_loss && sender->n_unchecked > 0)
    cli_note (
        "%s: its clock was wrong for %s, which went by arrival; a loss among them would not show",
        stream->stored_name, cli_count (sender->n_unchecked, "frame").text);
  if (sender->unstored != NULL && *sender->unstored != '\0')
    cli_warn ("%s: not stored: %s", stream->stored_name, sender->unstored);
}

static gboolean
warn_if_stuck (const CliTrack *track, const char *name)
{
  if (track->was_stuck)
    cli_warn ("%s: the stream was stuck, so the file was finished without the rest of it", name);
  return track->was_stuck;
}

/* The frames that the rooms passed on, and that are neither stored nor counted as another loss.
 * @n_abandoned is the caller's own count, since threads may still be adding to it. */
static guint64
count_queued_frames (const CliMonitor *monitor, guint64 n_abandoned)
{
  const CliRecorder *recorder = monitor->recorder;
  guint64 n_entered = cli_losses_count_delivered (monitor->losses);
  guint64 n_left = n_abandoned + recorder->n_without_stream;

  for (guint i = 0; i < recorder->n_senders; i++) {
    CliSenderStream *stream = recorder->senders[i];

    const CliTrack *track = stream->track;

    if (!stream->is_voice)
      n_left += track->n_taken;
    if (track->was_stuck)
      n_entered += track->n_coded - track->n_frames;
  }
  return n_entered - MIN (n_entered, n_left);
}

void
cli_monitor_summarise (CliMonitor *monitor)
{
  CliRecorder *recorder = monitor->recorder;
  gboolean has_animation = FALSE, has_stuck_sender = FALSE;
  guint64 n_abandoned = recorder->n_abandoned;
  GstClockTime length = recorder->audio != NULL ? recorder->audio->stored_end : 0;

  g_free (read_rooms (monitor));
  for (guint i = 0; i < recorder->n_senders; i++) {
    CliSenderStream *stream = recorder->senders[i];

    if (!stream->is_voice)
      summarise_sender (stream);
    has_stuck_sender |= warn_if_stuck (stream->track, stream->stored_name);
    has_animation |= !stream->is_voice;
    length = MAX (length, stream->track->stored_end);
    n_abandoned += stream->track->n_abandoned;
  }
  if (recorder->audio != NULL) {
    summarise_audio (recorder);
    warn_if_stuck (recorder->audio, "audio");
  }

  guint64 n_queued = recorder->has_given_up ? count_queued_frames (monitor, n_abandoned) : 0;
  guint64 n_stuck = has_stuck_sender ? n_queued : 0;

  cli_losses_report (
      monitor->losses, n_abandoned + n_queued - n_stuck, n_stuck, recorder->n_without_stream);
  if (!has_animation)
    cli_warn ("no animation arrived at %s", monitor->addresses);

  /* Standard output may hold the take itself. */
  (g_str_equal (monitor->path, CLI_STANDARD_OUTPUT) ? cli_note : cli_print) (
      "%s: %s, %s", monitor->path, cli_duration (length).text, cli_size (recorder->size).text);
}

void
cli_monitor_report_failure (CliMonitor *monitor)
{
  g_free (read_rooms (monitor));
  cli_losses_report (monitor->losses, 0, 0, monitor->recorder->n_without_stream);
  cli_warn ("the recording broke off at %s; `plug info` shows how much of it is in the file",
      cli_duration (cli_recorder_get_time (monitor->recorder)).text);
}
