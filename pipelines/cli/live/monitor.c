#include "live/monitor.h"

#include "common/report.h"
#include "live/microphone.h"

#include <math.h>

#define RATE_PERIOD (2 * GST_SECOND)
/* Less audio than this says little about its drift. */
#define MIN_TIME_FOR_DRIFT (30 * GST_SECOND)
#define MIN_DRIFT_PPM 0.1

typedef struct {
  GstElement *room;
  guint player_id;
  char *name;
  gboolean shows_loss; /* VMC neither numbers its frames nor keeps a steady rate */
  guint64 n_frames, n_lost;
  double rate;
  GstClockTime period_start;
  guint64 n_frames_before_period;
} Sender;

struct _CliMonitor {
  CliRecorder *recorder;
  const char *path;
  char *whereabouts;
  GArray *senders;
  guint64 n_rejected;
  gboolean has_idle_sender;
};

static void
clear_sender (gpointer data)
{
  g_free (((Sender *) data)->name);
}

/* "192.168.1.5 port 11111, 39539" */
static char *
dup_whereabouts (const GPtrArray *rooms)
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
  monitor->whereabouts = dup_whereabouts (recorder->rooms);
  monitor->senders = g_array_new (FALSE, FALSE, sizeof (Sender));
  g_array_set_clear_func (monitor->senders, clear_sender);
  cli_note ("Recording to %s. Ctrl-C finishes it.", path);
  cli_note ("Send your tracker to %s", monitor->whereabouts);
  return monitor;
}

void
cli_monitor_free (CliMonitor *monitor)
{
  g_array_unref (monitor->senders);
  g_free (monitor->whereabouts);
  g_free (monitor);
}

static guint64
get_count (const GstStructure *stats, const char *field)
{
  guint64 count = 0;

  gst_structure_get_uint64 (stats, field, &count);
  return count;
}

static Sender *
find_or_announce (
    CliMonitor *monitor, GstElement *room, const GstStructure *stats, GstClockTime now)
{
  Sender sender = { .room = room, .period_start = now, .rate = NAN };

  gst_structure_get_uint (stats, "player-id", &sender.player_id);
  for (guint i = 0; i < monitor->senders->len; i++) {
    Sender *known = &g_array_index (monitor->senders, Sender, i);

    if (known->room == room && known->player_id == sender.player_id)
      return known;
  }
  sender.name = g_strdup (gst_structure_get_string (stats, "name"));
  sender.shows_loss = g_strcmp0 (gst_structure_get_string (stats, "protocol"), "vmc") != 0;
  sender.n_frames_before_period = get_count (stats, "frames");
  cli_note ("%s: %s from %s", sender.name, gst_structure_get_string (stats, "protocol"),
      gst_structure_get_string (stats, "address"));
  g_array_append_val (monitor->senders, sender);
  return &g_array_index (monitor->senders, Sender, monitor->senders->len - 1);
}

static void
update_sender (Sender *sender, const GstStructure *stats, GstClockTime now)
{
  sender->n_frames = get_count (stats, "frames");
  sender->n_lost = get_count (stats, "lost");
  if (now - sender->period_start >= (isnan (sender->rate) ? RATE_PERIOD / 4 : RATE_PERIOD)) {
    sender->rate = (double) (sender->n_frames - sender->n_frames_before_period) * GST_SECOND /
        (double) (now - sender->period_start);
    sender->period_start = now;
    sender->n_frames_before_period = sender->n_frames;
  }
}

static void
update_senders (CliMonitor *monitor, GstClockTime now)
{
  monitor->n_rejected = 0;
  for (guint i = 0; i < monitor->recorder->rooms->len; i++) {
    GstElement *room = monitor->recorder->rooms->pdata[i];
    g_autoptr (GstStructure) stats = NULL;

    g_object_get (room, "stats", &stats, NULL);
    monitor->n_rejected += get_count (stats, "rejected");

    const GValue *senders = gst_structure_get_value (stats, "senders");

    for (guint j = 0; j < gst_value_array_get_size (senders); j++) {
      const GstStructure *each = gst_value_get_structure (gst_value_array_get_value (senders, j));

      /* Until it has a frame, its name may not be known. */
      if (get_count (each, "frames") > 0)
        update_sender (find_or_announce (monitor, room, each, now), each, now);
      else if (get_count (each, "packets") > 0)
        monitor->has_idle_sender = TRUE;
    }
  }
}

/* ", 0.3% lost", or nothing. */
static CliText
describe_loss (const Sender *sender)
{
  CliText loss = { "" };

  if (sender->shows_loss)
    g_snprintf (loss.text, sizeof loss.text, ", %.1f%% lost",
        100.0 * (double) sender->n_lost / (double) (sender->n_frames + sender->n_lost));
  return loss;
}

static void
append_audio (GString *line, CliRecorder *recorder)
{
  double peak =
      recorder->microphone != NULL ? cli_microphone_take_peak (recorder->microphone) : NAN;

  if (recorder->microphone_has_failed)
    g_string_append (line, "AUDIO FAILED");
  else if (isnan (peak))
    g_string_append (line, "no audio");
  else if (isinf (peak))
    g_string_append (line, "audio silent");
  else
    g_string_append_printf (line, "audio %3.0f dB", peak);
}

void
cli_monitor_update (CliMonitor *monitor)
{
  CliRecorder *recorder = monitor->recorder;
  GstClockTime now = cli_recorder_get_time (recorder);
  guint seconds = (guint) (now / GST_SECOND);
  g_autoptr (GString) line = g_string_new (NULL);

  update_senders (monitor, now);
  g_string_printf (line, "%u:%02u:%02u  %s  ", seconds / 3600, seconds / 60 % 60, seconds % 60,
      cli_size (recorder->size).text);
  append_audio (line, recorder);
  for (guint i = 0; i < monitor->senders->len; i++) {
    const Sender *sender = &g_array_index (monitor->senders, Sender, i);

    g_string_append_printf (line, "  %s", sender->name);
    if (!isnan (sender->rate))
      g_string_append_printf (line, " %.0f/s%s", sender->rate, describe_loss (sender).text);
  }
  if (monitor->senders->len == 0 && monitor->has_idle_sender)
    g_string_append (line, "  a tracker is sending, but no frames yet");
  else if (monitor->senders->len == 0 && monitor->n_rejected > 0)
    g_string_append (line, "  what arrives is in no known protocol");
  else if (monitor->senders->len == 0)
    g_string_append_printf (line, "  send to %s", monitor->whereabouts);
  cli_status ("%s", line->str);
}

static void
summarise_audio (CliRecorder *recorder)
{
  g_autoptr (GstStructure) stats = NULL;
  double drift = 0;

  g_object_get (recorder->sync, "stats", &stats, NULL);
  gst_structure_get_double (stats, "drift-ppm", &drift);
  if (cli_recorder_get_time (recorder) >= MIN_TIME_FOR_DRIFT && fabs (drift) >= MIN_DRIFT_PPM &&
      !recorder->microphone_has_failed)
    cli_note ("audio: its clock ran %.1f ppm %s, and the animation follows it", fabs (drift),
        drift < 0 ? "slow" : "fast");
  if (get_count (stats, "holes") > 0)
    cli_warn ("the audio had %s, and has %s of silence put in",
        cli_count (get_count (stats, "holes"), "dropout").text,
        cli_duration (get_count (stats, "silence")).text);
}

void
cli_monitor_summarise (CliMonitor *monitor)
{
  CliRecorder *recorder = monitor->recorder;

  update_senders (monitor, cli_recorder_get_time (recorder));
  for (guint i = 0; i < monitor->senders->len; i++) {
    const Sender *sender = &g_array_index (monitor->senders, Sender, i);

    cli_note ("%s: %s received%s", sender->name, cli_count (sender->n_frames, "frame").text,
        describe_loss (sender).text);
  }
  if (recorder->microphone != NULL)
    summarise_audio (recorder);
  if (monitor->n_rejected > 0)
    cli_warn ("%s could not be understood", cli_count (monitor->n_rejected, "datagram").text);
  if (monitor->senders->len == 0)
    cli_warn ("no animation arrived at %s", monitor->whereabouts);
  cli_print ("%s: %s, %s", monitor->path, cli_duration (recorder->length).text,
      cli_size (recorder->size).text);
}
