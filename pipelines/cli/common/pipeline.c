#include "common/pipeline.h"

#include "common/report.h"

#include <gio/gio.h>
#include <signal.h>

#define TICK (200 * GST_MSECOND)
/* This many end the process even if it is stuck, as on a pipe that nobody reads. */
#define INSISTENT_SIGNALS 3
#define PREFACE_KEY "plug-preface"
#define SUBJECT_KEY "plug-subject"

static int caught_signal;
static int n_signals;

static void
note_signal (int number)
{
  g_atomic_int_set (&caught_signal, number);
  if (g_atomic_int_add (&n_signals, 1) + 1 >= INSISTENT_SIGNALS)
    cli_raise_caught_signal ();
}

void
cli_catch_signals (void)
{
  const struct sigaction action = { .sa_handler = note_signal, .sa_flags = SA_RESTART };
  struct sigaction hangup;

  sigaction (SIGINT, &action, NULL);
  sigaction (SIGTERM, &action, NULL);
  /* nohup has its way. */
  if (sigaction (SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
    sigaction (SIGHUP, &action, NULL);
  /* These become errors of the write that raised them. */
  signal (SIGPIPE, SIG_IGN);
  signal (SIGXFSZ, SIG_IGN);
}

gboolean
cli_check_not_interrupted (GError **error)
{
  if (g_atomic_int_get (&n_signals) == 0)
    return TRUE;
  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_CANCELLED, "interrupted");
  return FALSE;
}

void
cli_raise_caught_signal (void)
{
  int number = g_atomic_int_get (&caught_signal);

  if (number != 0) {
    signal (number, SIG_DFL);
    raise (number);
  }
}

CliPipeline *
cli_pipeline_new (void)
{
  CliPipeline *pipeline = g_new0 (CliPipeline, 1);

  pipeline->bin = gst_object_ref_sink (gst_pipeline_new (NULL));
  pipeline->said = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_hook_list_init (&pipeline->kept, sizeof (GHook));
  return pipeline;
}

void
cli_pipeline_free (CliPipeline *pipeline)
{
  gst_element_set_state (pipeline->bin, GST_STATE_NULL);
  gst_object_unref (pipeline->bin);
  g_hook_list_clear (&pipeline->kept);
  g_hash_table_unref (pipeline->said);
  g_clear_error (&pipeline->build_error);
  g_free (pipeline->subject);
  g_free (pipeline);
}

void
cli_pipeline_keep (CliPipeline *pipeline, gpointer data, GDestroyNotify free_data)
{
  GHook *hook = g_hook_alloc (&pipeline->kept);

  hook->data = data;
  hook->destroy = free_data;
  g_hook_prepend (&pipeline->kept, hook);
}

void
cli_pipeline_set_subject (CliPipeline *pipeline, const char *subject)
{
  g_free (pipeline->subject);
  pipeline->subject = g_strdup (subject);
}

void
cli_pipeline_link (CliPipeline *pipeline, GstElement *tail, GstElement *next, const char *pad)
{
  if (pipeline->build_error != NULL || gst_element_link_pads (tail, NULL, next, pad))
    return;
  g_set_error (&pipeline->build_error, GST_CORE_ERROR, GST_CORE_ERROR_NEGOTIATION,
      "cannot link %s to %s", GST_OBJECT_NAME (tail), GST_OBJECT_NAME (next));
}

GstPad *
cli_pipeline_link_pad (CliPipeline *pipeline, GstElement *tail, GstElement *next, const char *pad)
{
  if (pipeline->build_error != NULL)
    return NULL;

  GstPad *sinkpad = gst_element_get_static_pad (next, pad);

  if (sinkpad == NULL)
    sinkpad = gst_element_request_pad_simple (next, pad);
  cli_pipeline_link (pipeline, tail, next, sinkpad != NULL ? GST_PAD_NAME (sinkpad) : pad);
  return sinkpad;
}

GstElement *
cli_pipeline_take (CliPipeline *pipeline, GstElement *tail, GstElement *element)
{
  g_object_set_data_full (G_OBJECT (element), SUBJECT_KEY, g_strdup (pipeline->subject), g_free);
  gst_bin_add (GST_BIN (pipeline->bin), element);
  if (tail != NULL)
    cli_pipeline_link (pipeline, tail, element, NULL);
  return element;
}

static GstElement *
make_element (CliPipeline *pipeline, GstElement *tail, const char *factory, const char *first,
    va_list properties)
{
  if (pipeline->build_error != NULL)
    return NULL;

  GstElement *element = gst_element_factory_make (factory, NULL);

  if (element == NULL) {
    g_set_error (&pipeline->build_error, GST_CORE_ERROR, GST_CORE_ERROR_MISSING_PLUGIN,
        CLI_MISSING_ELEMENT, factory);
    return NULL;
  }
  if (first != NULL)
    g_object_set_valist (G_OBJECT (element), first, properties);
  return cli_pipeline_take (pipeline, tail, element);
}

GstElement *
cli_pipeline_add (CliPipeline *pipeline, const char *factory, ...)
{
  va_list properties;

  va_start (properties, factory);
  const char *first = va_arg (properties, const char *);
  GstElement *element = make_element (pipeline, NULL, factory, first, properties);
  va_end (properties);
  return element;
}

GstElement *
cli_pipeline_append (CliPipeline *pipeline, GstElement *tail, const char *factory, ...)
{
  va_list properties;

  va_start (properties, factory);
  const char *first = va_arg (properties, const char *);
  GstElement *element = make_element (pipeline, tail, factory, first, properties);
  va_end (properties);
  return element;
}

void
cli_element_preface_errors (GstElement *element, const char *preface)
{
  g_object_set_data (G_OBJECT (element), PREFACE_KEY, (char *) preface);
}

/* What @source, or the nearest bin around it, keeps under @key. */
static char *
dup_inherited (GstObject *source, const char *key)
{
  g_autoptr (GstObject) parent = gst_object_get_parent (source);
  const char *text = g_object_get_data (G_OBJECT (source), key);

  return text != NULL || parent == NULL ? g_strdup (text) : dup_inherited (parent, key);
}

/* GStreamer's file sinks name a temporary file, and leave the reason to the end of the debug text.
 */
static char *
dup_write_failure (const GError *error, const char *debug)
{
  const char *reason = debug != NULL ? g_strrstr (debug, ": ") : NULL;
  const char *last_line = debug != NULL ? strrchr (debug, '\n') : NULL;

  if (error->code == GST_RESOURCE_ERROR_NO_SPACE_LEFT)
    return g_strdup ("cannot write: the disk is full");
  if (last_line == NULL)
    return g_strdup (error->message);
  return g_strconcat ("cannot write: ", reason > last_line ? reason + 2 : last_line + 1, NULL);
}

/* The command's options have the names of the properties that they set. */
static char *
dup_with_options (const char *text)
{
  g_autoptr (GRegex) property = g_regex_new ("the ([a-z-]+) property(?=,|$)", G_REGEX_RAW, 0, NULL);

  return g_regex_replace (property, text, -1, 0, "--\\1", 0, NULL);
}

/* What an error, warning or info message has to say to a user. */
static char *
describe (GstMessage *message)
{
  const GstStructure *fields = gst_message_get_structure (message);
  g_autoptr (GError) error = NULL;
  g_autoptr (GstStructure) details = NULL;
  g_autofree char *subject = dup_inherited (GST_MESSAGE_SRC (message), SUBJECT_KEY);
  g_autofree char *preface = dup_inherited (GST_MESSAGE_SRC (message), PREFACE_KEY);
  g_autofree char *cause = NULL;

  gst_structure_get (fields, "gerror", G_TYPE_ERROR, &error, NULL);
  gst_structure_get (fields, "details", GST_TYPE_STRUCTURE, &details, NULL);
  if (subject == NULL)
    return g_strdup (error->message);

  if (details != NULL && gst_structure_has_field (details, "cause"))
    cause = g_strdup (gst_structure_get_string (details, "cause"));
  else if (g_error_matches (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NO_SPACE_LEFT) ||
      g_error_matches (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_WRITE))
    cause = dup_write_failure (error, gst_structure_get_string (fields, "debug"));
  else if (preface != NULL && GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR)
    cause = g_strconcat (preface, ": ", error->message, NULL);

  g_autofree char *text = dup_with_options (cause != NULL ? cause : error->message);

  return g_strconcat (subject, ": ", text, NULL);
}

static void
say_once (CliPipeline *pipeline, GstMessage *message)
{
  char *text = describe (message);

  if (!g_hash_table_add (pipeline->said, text) || pipeline->is_quiet)
    return;
  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_WARNING)
    cli_warn ("%s", text);
  else
    cli_note ("%s", text);
}

static gboolean
handle_message (CliPipeline *pipeline, GstMessage *message, GError **error)
{
  if (pipeline->on_message != NULL && pipeline->on_message (message, pipeline->data))
    return TRUE;

  switch (GST_MESSAGE_TYPE (message)) {
    case GST_MESSAGE_ERROR: {
      g_autofree char *text = describe (message);

      g_set_error_literal (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED, text);
      return FALSE;
    }
    case GST_MESSAGE_WARNING:
    case GST_MESSAGE_INFO:
      say_once (pipeline, message);
      break;
    case GST_MESSAGE_LATENCY:
      gst_bin_recalculate_latency (GST_BIN (pipeline->bin));
      break;
    case GST_MESSAGE_EOS:
      pipeline->has_ended = TRUE;
      break;
    default:
      break;
  }
  return TRUE;
}

/* Returns at EOS, or when @wait has passed and no message is left. */
static gboolean
handle_messages (CliPipeline *pipeline, GstClockTime wait, GError **error)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline->bin);
  GstClockTime deadline = gst_util_get_timestamp () + wait;

  while (!pipeline->has_ended) {
    GstClockTimeDiff left = GST_CLOCK_DIFF (gst_util_get_timestamp (), deadline);
    g_autoptr (GstMessage) message = gst_bus_timed_pop (bus, MAX (left, 0));

    if (message == NULL)
      break;
    if (!handle_message (pipeline, message, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
cli_pipeline_start (CliPipeline *pipeline, GError **error)
{
  if (pipeline->build_error != NULL) {
    g_propagate_error (error, g_error_copy (pipeline->build_error));
    return FALSE;
  }
  if (gst_element_set_state (pipeline->bin, GST_STATE_PLAYING) != GST_STATE_CHANGE_FAILURE)
    return TRUE;
  if (handle_messages (pipeline, 0, error))
    g_set_error_literal (
        error, GST_CORE_ERROR, GST_CORE_ERROR_STATE_CHANGE, "the pipeline could not start");
  return FALSE;
}

gboolean
cli_pipeline_check (CliPipeline *pipeline, GError **error)
{
  return handle_messages (pipeline, 0, error) && cli_check_not_interrupted (error);
}

gboolean
cli_pipeline_run (CliPipeline *pipeline, GError **error)
{
  int tolerated = pipeline->finishes_on_signal ? 1 : 0;
  gboolean is_finishing = FALSE;

  if (!cli_pipeline_start (pipeline, error))
    return FALSE;
  while (handle_messages (pipeline, TICK, error)) {
    int signals = g_atomic_int_get (&n_signals);

    if (pipeline->has_ended)
      return TRUE;
    if (signals > tolerated)
      return cli_check_not_interrupted (error);
    if (signals > 0 && !is_finishing) {
      is_finishing = TRUE;
      gst_element_send_event (pipeline->bin, gst_event_new_eos ());
    }
    if (pipeline->on_tick != NULL)
      pipeline->on_tick (pipeline->data);
  }
  return FALSE;
}
