#include "commands.h"
#include "common/report.h"
#include "live/microphone.h"
#include "live/monitor.h"
#include "take/format.h"

#include <math.h>

#define SYNOPSIS "-o OUT.plm"
#define SUMMARY \
  "Records trackers and a microphone into one file, in sync. Every sender becomes a stream,\n" \
  "whenever it starts. Ctrl-C finishes the file, and a crash loses at most the last 2 s."
#define EXAMPLES \
  "Examples:\n" \
  "  plug record -o take.plm\n" \
  "  plug record -o take.plm --listen 11111 --audio 'alsasrc device=hw:1' --duration 60\n"

#define MAX_DURATION 1e8
#define MAX_OFFSET 60

/* Live Link Face, VMC and Plug's own. Any of them understands every protocol. */
static const guint default_ports[] = { 11111, 39539, 8080 };

typedef struct {
  CliCoding coding;
  char *output;
  char *audio;
  gboolean force;
  GstClockTime duration;
  GArray *endpoints;
  GArray *offsets;
} Settings;

typedef struct {
  CliRecorder *recorder;
  CliMonitor *monitor;
} Session;

static void
settings_clear (Settings *settings)
{
  g_free (settings->output);
  g_free (settings->audio);
  g_array_unref (settings->endpoints);
  for (guint i = 0; i < settings->offsets->len; i++)
    g_free (g_array_index (settings->offsets, CliLiveOffset, i).stream);
  g_array_unref (settings->offsets);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Settings, settings_clear)

static gboolean
parse_listen (const char *option, const char *text, gpointer data, GError **error)
{
  CliEndpoint endpoint;

  if (!cli_endpoint_parse (text, 0, &endpoint, error))
    return FALSE;
  g_array_append_val (((Settings *) data)->endpoints, endpoint);
  return TRUE;
}

static gboolean
parse_duration (const char *option, const char *text, gpointer data, GError **error)
{
  double seconds;

  if (!cli_parse_number (option, text, 0.001, MAX_DURATION, &seconds, error))
    return FALSE;
  ((Settings *) data)->duration = llround (seconds * GST_SECOND);
  return TRUE;
}

static gboolean
parse_offset (const char *option, const char *text, gpointer data, GError **error)
{
  const char *equals = strrchr (text, '=');
  const char *value = equals != NULL ? equals + 1 : text;
  double seconds;

  if (g_ascii_strcasecmp (value, "auto") == 0)
    return cli_usage_error (
        error, "--offset auto needs the whole take: give it to plug convert afterwards");
  if (!cli_parse_number (option, value, -MAX_OFFSET, MAX_OFFSET, &seconds, error))
    return FALSE;

  CliLiveOffset offset = {
    .stream = equals != NULL ? g_strndup (text, equals - text) : NULL,
    .amount = llround (seconds * GST_SECOND),
  };

  g_array_append_val (((Settings *) data)->offsets, offset);
  return TRUE;
}

static gboolean
parse_settings (Settings *settings, char **arguments, GError **error)
{
  const GOptionEntry entries[] = {
    { "output", 'o', 0, G_OPTION_ARG_FILENAME, &settings->output, "The file to write", "OUT.plm" },
    { "listen", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, parse_listen,
        "Where to receive; may be repeated (11111, 39539 and 8080)", "[HOST:]PORT" },
    { "audio", 0, 0, G_OPTION_ARG_FILENAME, &settings->audio,
        "A GStreamer source, or none (the default microphone)", "SOURCE" },
    { "duration", 0, 0, G_OPTION_ARG_CALLBACK, parse_duration, "Finish after this many seconds",
        "S" },
    { "offset", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, parse_offset,
        "Add to frame times, against the audio", "[NAME=]S" },
    { "force", 0, 0, G_OPTION_ARG_NONE, &settings->force, "Replace an existing file", NULL },
    G_OPTION_ENTRY_NULL,
  };
  g_autoptr (GOptionContext) context =
      cli_coding_options_new (&settings->coding, SYNOPSIS, entries);

  g_option_context_set_summary (context, SUMMARY);
  g_option_context_set_description (context, EXAMPLES);

  g_auto (GStrv) operands = cli_parse_options (context, arguments, error);

  if (operands == NULL)
    return FALSE;
  if (operands[0] != NULL)
    return cli_usage_error (
        error, "'%s' is not an option; the file to write follows -o", operands[0]);
  if (settings->output == NULL)
    return cli_usage_error (error, "name the file to write with -o");

  const CliFormat *format = cli_format_for_path (settings->output);

  if (format != NULL && format->id != CLI_FORMAT_PLM)
    return cli_usage_error (error,
        "%s: a recording is a .plm file, from which plug convert makes the others",
        settings->output);
  return TRUE;
}

/* Other programs often hold one of the default ports, which need not stop a recording. */
static gboolean
listen_on_ports (CliRecorder *recorder, const GArray *endpoints, GError **error)
{
  for (guint i = 0; i < endpoints->len; i++) {
    if (!cli_recorder_listen (recorder, &g_array_index (endpoints, CliEndpoint, i), error))
      return FALSE;
  }
  for (guint i = 0; endpoints->len == 0 && i < G_N_ELEMENTS (default_ports); i++) {
    g_autoptr (GError) cause = NULL;

    if (!cli_recorder_listen (recorder, &(CliEndpoint){ NULL, default_ports[i] }, &cause))
      cli_warn ("%s", cause->message);
  }
  if (recorder->rooms->len > 0)
    return TRUE;
  g_set_error_literal (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_BUSY,
      "none of the default ports is free; choose another with --listen");
  return FALSE;
}

static gboolean
add_microphone (CliRecorder *recorder, const char *description, GError **error)
{
  g_autoptr (GError) cause = NULL;

  if (description != NULL && g_ascii_strcasecmp (description, "none") == 0)
    return TRUE;

  GstElement *microphone = cli_microphone_new (description, description != NULL ? error : &cause);

  if (microphone != NULL)
    cli_recorder_set_microphone (
        recorder, microphone, description != NULL ? description : "microphone");
  else if (description == NULL)
    cli_warn ("%s, so this take has no audio; --audio names a source", cause->message);
  return microphone != NULL || description == NULL;
}

static gboolean
on_message (GstMessage *message, gpointer data)
{
  return cli_recorder_excuse (((Session *) data)->recorder, message);
}

static void
on_tick (gpointer data)
{
  Session *session = data;

  cli_recorder_tick (session->recorder);
  cli_monitor_update (session->monitor);
}

static gboolean
run (CliRecorder *recorder, const Settings *settings, GError **error)
{
  g_autoptr (CliMonitor) monitor = cli_monitor_new (recorder, settings->output);
  Session session = { recorder, monitor };

  recorder->pipeline->on_message = on_message;
  recorder->pipeline->on_tick = on_tick;
  recorder->pipeline->data = &session;
  if (!cli_pipeline_run (recorder->pipeline, error))
    return FALSE;

  for (guint i = 0; i < settings->offsets->len; i++) {
    CliLiveOffset *offset = &g_array_index (settings->offsets, CliLiveOffset, i);

    if (offset->stream != NULL && !offset->is_used)
      cli_warn ("--offset names '%s', but no sender had that name", offset->stream);
  }
  cli_monitor_summarise (monitor);
  return TRUE;
}

gboolean
cli_record (char **arguments, GError **error)
{
  g_auto (Settings) settings = {
    .duration = GST_CLOCK_TIME_NONE,
    .endpoints = g_array_new (FALSE, FALSE, sizeof (CliEndpoint)),
    .offsets = g_array_new (FALSE, FALSE, sizeof (CliLiveOffset)),
  };

  g_array_set_clear_func (settings.endpoints, (GDestroyNotify) cli_endpoint_clear);
  if (!parse_settings (&settings, arguments, error))
    return FALSE;

  g_autoptr (CliRecorder) recorder =
      cli_recorder_new (&settings.coding, settings.offsets, settings.duration);

  return add_microphone (recorder, settings.audio, error) &&
      listen_on_ports (recorder, settings.endpoints, error) &&
      cli_recorder_start (recorder, settings.output, settings.force, error) &&
      run (recorder, &settings, error);
}
