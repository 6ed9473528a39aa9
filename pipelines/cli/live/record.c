#include "commands.h"
#include "common/report.h"
#include "convert/format-table.h"
#include "live/monitor.h"
#include "net/key-file.h"

#include <gio/gio.h>
#include <math.h>
#include <unistd.h>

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

/* The ports that trackers and Plug usually send to. Every protocol is understood on each. */
static const guint default_ports[] = { 11111, 39539, 8080 };

typedef struct {
  CliCoding coding;
  char *output;
  char *audio;
  char *key_file;
  GStrv hosts;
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
clear_offset (gpointer offset)
{
  g_free (((CliLiveOffset *) offset)->stream);
}

static void
settings_clear (Settings *settings)
{
  g_free (settings->output);
  g_free (settings->audio);
  g_free (settings->key_file);
  g_strfreev (settings->hosts);
  g_array_unref (settings->endpoints);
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

  if (!plug_parse_number_option (option, text, 0.001, MAX_DURATION, &seconds, error))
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
  if (!plug_parse_number_option (option, value, -MAX_OFFSET, MAX_OFFSET, &seconds, error))
    return FALSE;

  GArray *offsets = ((Settings *) data)->offsets;
  g_autofree char *stream = equals != NULL ? g_strndup (text, equals - text) : NULL;

  for (guint i = 0; i < offsets->len; i++) {
    const char *other = g_array_index (offsets, CliLiveOffset, i).stream;

    if (other == stream ||
        (other != NULL && stream != NULL && g_ascii_strcasecmp (other, stream) == 0))
      return cli_usage_error (
          error, "--offset is given twice for %s", stream != NULL ? stream : "all streams");
  }

  CliLiveOffset offset = { .stream = g_steal_pointer (&stream),
    .amount = llround (seconds * GST_SECOND) };

  g_array_append_val (offsets, offset);
  return TRUE;
}

static gboolean
wants_audio (const Settings *settings)
{
  return settings->audio == NULL || g_ascii_strcasecmp (settings->audio, "none") != 0;
}

static gboolean
parse_settings (Settings *settings, char **arguments, GError **error)
{
  const GOptionEntry entries[] = {
    { "output", 'o', 0, G_OPTION_ARG_FILENAME, &settings->output,
        "The file to write, or - for standard output", "OUT.plm" },
    { "listen", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, parse_listen,
        "Where to receive; may be repeated (11111, 39539 and 8080)", "[HOST:]PORT" },
    { "from", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &settings->hosts,
        "Take only what this host sends; may be repeated", "HOST" },
    { "key-file", 0, 0, G_OPTION_ARG_FILENAME, &settings->key_file,
        "Take only Plug datagrams signed with the key in this file", "FILE" },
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

  g_auto (GStrv) operands = cli_parse_options (
      context, arguments, (const char *[]){ "--listen", "--from", "--offset", NULL }, error);

  if (operands == NULL)
    return FALSE;
  if (operands[0] != NULL)
    return cli_usage_error (
        error, "'%s' is not an option; the file to write follows -o", operands[0]);
  if (settings->output == NULL)
    return cli_usage_error (error, "name the file to write with -o");
  if (g_str_equal (settings->output, CLI_STANDARD_OUTPUT) && isatty (STDOUT_FILENO))
    return cli_usage_error (error, "-o - needs standard output to be a pipe or a file");
  if (!wants_audio (settings) && settings->coding.audio_codec != CLI_AUDIO_AUTO)
    return cli_usage_error (error, "--audio-codec has no effect with --audio none");
  for (char **host = settings->hosts; host != NULL && *host != NULL; host++) {
    if ((*host)[strspn (*host, ", \t")] == '\0')
      return cli_usage_error (error, "--from needs the name or address of a host");
  }

  const CliFormat *format = cli_format_for_path (settings->output);

  if (format != NULL && !format->is_container)
    return cli_usage_error (error,
        "%s: a recording is a .plm file, from which plug convert makes the others",
        settings->output);
  return TRUE;
}

/* Other programs often hold one of the default ports, which need not stop a recording. */
static gboolean
listen_on_ports (CliRecorder *recorder, const Settings *settings, const char *key, GError **error)
{
  const GArray *endpoints = settings->endpoints;
  g_autofree char *hosts = settings->hosts != NULL ? g_strjoinv (",", settings->hosts) : NULL;

  for (guint i = 0; i < endpoints->len; i++) {
    if (!cli_recorder_listen (
            recorder, &g_array_index (endpoints, CliEndpoint, i), key, hosts, error))
      return FALSE;
  }
  for (guint i = 0; endpoints->len == 0 && i < G_N_ELEMENTS (default_ports); i++) {
    g_autoptr (GError) cause = NULL;

    if (!cli_recorder_listen (
            recorder, &(CliEndpoint){ NULL, default_ports[i] }, key, hosts, &cause))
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
  CliMicrophone *microphone =
      cli_microphone_open (description, description != NULL ? error : &cause);

  if (microphone != NULL)
    cli_recorder_set_microphone (recorder, microphone);
  else if (description == NULL)
    cli_warn ("%s, so this take has no audio; --audio names a source", cause->message);
  return microphone != NULL || description == NULL;
}

static gboolean
on_message (GstMessage *message, gpointer data)
{
  return cli_recorder_handle (((Session *) data)->recorder, message);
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
  if (!cli_pipeline_run (recorder->pipeline, error)) {
    cli_monitor_report_failure (monitor);
    /* Stopping the pipeline or closing the file would wait for the disk again. */
    if (g_error_matches (*error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
      cli_raise_caught_signal ();
    return FALSE;
  }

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
  g_array_set_clear_func (settings.offsets, clear_offset);
  if (!parse_settings (&settings, arguments, error))
    return FALSE;

  g_autofree char *key = NULL;

  if (settings.key_file != NULL && (key = plug_key_file_read (settings.key_file, error)) == NULL)
    return FALSE;

  /* Open the file first, so that no port or device is taken if that fails. */
  g_autoptr (CliOutfile) file =
      cli_outfile_open (settings.output, CLI_OUTFILE_IN_PLACE, settings.force, error);

  if (file == NULL)
    return FALSE;

  g_autoptr (CliRecorder) recorder =
      cli_recorder_new (&settings.coding, settings.offsets, settings.duration);
  guint64 size;

  return (!wants_audio (&settings) || add_microphone (recorder, settings.audio, error)) &&
      listen_on_ports (recorder, &settings, key, error) &&
      cli_recorder_start (recorder, file, error) && run (recorder, &settings, error) &&
      cli_outfile_sync (file, &size, error);
}
