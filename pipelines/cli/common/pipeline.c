#include "common/pipeline.h"

#include "common/report.h"
#include "common/threads.h"

#define TICK (200 * GST_MSECOND)
/* `timeout` and a closing terminal signal twice at once, which counts as one request to stop. */
#define SAME_REQUEST (50 * G_TIME_SPAN_MILLISECOND)
/* An impatient user's second Ctrl-C still leaves this long to finish. */
#define TIME_TO_FINISH (2 * G_TIME_SPAN_SECOND)
#define PREFACE_KEY "plug-preface"
#define SUBJECT_KEY "plug-subject"

CliPipeline *
cli_pipeline_new (void)
{
  CliPipeline *pipeline = g_new0 (CliPipeline, 1);

  pipeline->bin = gst_object_ref_sink (gst_pipeline_new (NULL));
  pipeline->said = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_hook_list_init (&pipeline->kept, sizeof (GHook));
  cli_guard_threads (pipeline->bin, &pipeline->build_error);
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
cli_pipeline_adopt (CliPipeline *pipeline, GstElement *tail, GstElement *element)
{
  g_object_set_data_full (G_OBJECT (element), SUBJECT_KEY, g_strdup (pipeline->subject), g_free);
  gst_bin_add (GST_BIN (pipeline->bin), element);
  if (tail != NULL)
    cli_pipeline_link (pipeline, tail, element, NULL);
  return element;
}

GstElement *
cli_pipeline_append (CliPipeline *pipeline, GstElement *tail, const char *factory, ...)
{
  if (pipeline->build_error != NULL)
    return NULL;

  GstElement *element = gst_element_factory_make (factory, NULL);
  va_list properties;

  if (element == NULL) {
    g_set_error (&pipeline->build_error, GST_CORE_ERROR, GST_CORE_ERROR_MISSING_PLUGIN,
        CLI_MISSING_ELEMENT, factory);
    return NULL;
  }
  va_start (properties, factory);
  const char *first = va_arg (properties, const char *);
  g_object_set_valist (G_OBJECT (element), first, properties);
  va_end (properties);
  return cli_pipeline_adopt (pipeline, tail, element);
}

void
cli_element_add_probe (GstElement *element, const char *pad_name, GstPadProbeType type,
    GstPadProbeCallback callback, gpointer data)
{
  g_autoptr (GstPad) pad = element != NULL ? gst_element_get_static_pad (element, pad_name) : NULL;

  if (pad != NULL)
    gst_pad_add_probe (pad, type, callback, data, NULL);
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

/* @message is an error. */
static gboolean
lacks_thread (GstMessage *message)
{
  g_autoptr (GError) error = NULL;

  gst_message_parse_error (message, &error, NULL);
  return g_error_matches (error, GST_CORE_ERROR, GST_CORE_ERROR_THREAD);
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
  else if (g_error_matches (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NO_SPACE_LEFT))
    cause = g_strdup ("cannot write: the disk is full");
  else if (preface != NULL && GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR &&
      !lacks_thread (message))
    cause = g_strconcat (preface, ": ", error->message, NULL);
  return g_strconcat (subject, ": ", cause != NULL ? cause : error->message, NULL);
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

      if (lacks_thread (message))
        g_set_error_literal (error, G_THREAD_ERROR, G_THREAD_ERROR_AGAIN, text);
      else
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
    case GST_MESSAGE_ASYNC_DONE:
      pipeline->is_prerolling = FALSE;
      break;
    case GST_MESSAGE_EOS:
      pipeline->has_ended = TRUE;
      break;
    default:
      break;
  }
  return TRUE;
}

/* Returns at EOS or the end of prerolling, or when @wait has passed, however many messages keep
 * coming. With a @wait of 0, it handles all that there are. */
static gboolean
handle_messages (CliPipeline *pipeline, GstClockTime wait, GError **error)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline->bin);
  GstClockTime deadline = gst_util_get_timestamp () + wait;
  gboolean was_prerolling = pipeline->is_prerolling;

  while (!pipeline->has_ended && pipeline->is_prerolling == was_prerolling) {
    GstClockTimeDiff left = GST_CLOCK_DIFF (gst_util_get_timestamp (), deadline);
    g_autoptr (GstMessage) message = gst_bus_timed_pop (bus, MAX (left, 0));

    if (message == NULL)
      break;
    if (!handle_message (pipeline, message, error))
      return FALSE;
    if (wait > 0 && left <= 0)
      break;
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

  /* Sent straight to PLAYING, a bin would go on from PAUSED in a thread that it starts for the
   * purpose, and would stall in silence if it could not. */
  GstStateChangeReturn paused = gst_element_set_state (pipeline->bin, GST_STATE_PAUSED);

  pipeline->is_prerolling = paused == GST_STATE_CHANGE_ASYNC;
  while (pipeline->is_prerolling && !pipeline->has_ended) {
    if (!handle_messages (pipeline, TICK, error) || !cli_check_not_interrupted (error))
      return FALSE;
  }
  if (paused != GST_STATE_CHANGE_FAILURE &&
      gst_element_set_state (pipeline->bin, GST_STATE_PLAYING) != GST_STATE_CHANGE_FAILURE)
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
  gint64 finish_deadline = 0;
  int first_signals = 0;

  if (!cli_pipeline_start (pipeline, error))
    return FALSE;
  while (handle_messages (pipeline, TICK, error)) {
    int signals = cli_count_signals ();

    if (pipeline->has_ended)
      return TRUE;
    if (signals > 0 && !pipeline->finishes_on_signal)
      return cli_check_not_interrupted (error);
    if (signals > 0 && finish_deadline == 0) {
      finish_deadline = g_get_monotonic_time () + TIME_TO_FINISH;
      gst_element_send_event (pipeline->bin, gst_event_new_eos ());
      g_usleep (SAME_REQUEST);
      first_signals = cli_count_signals ();
    }
    if (signals > first_signals && g_get_monotonic_time () >= finish_deadline)
      return cli_check_not_interrupted (error);
    if (pipeline->on_tick != NULL)
      pipeline->on_tick (pipeline->data);
  }
  return FALSE;
}
