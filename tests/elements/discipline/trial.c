#include "trial.h"

#include <gio/gio.h>
#include <glib/gstdio.h>

#define N_BUFFERS_TO_WAIT_FOR 3
/* A bin can lose a change of state that crosses the end of a preroll, whatever is in it. */
#define SINK " ! fakesink name=sink async=false"
#define LEAK_TIMEOUT (60 * G_USEC_PER_SEC)
#define TRACED_TYPES \
  "GstElement,GstPad,GstBufferPool,GstBuffer,GstEvent,GstQuery,GstMessage,GstCaps"

static GstTracer *leaks;

static void
start_tracing_leaks (void)
{
  g_autoptr (GstPluginFeature) found = gst_registry_lookup_feature (gst_registry_get (), "leaks");
  g_autoptr (GstPluginFeature) factory = gst_plugin_feature_load (found);

  /* What the plugin registers is meant to last. */
  gst_object_unref (gst_plugin_load_by_name ("plug"));
  if (leaks != NULL)
    return;

  GType type = gst_tracer_factory_get_tracer_type (GST_TRACER_FACTORY (factory));
  g_autoptr (GTypeClass) klass = g_type_class_ref (type);

  /* Newer tracers have properties, and ignore "params". */
  if (g_object_class_find_property (G_OBJECT_CLASS (klass), "filters") != NULL)
    leaks = g_object_new (type, "filters", TRACED_TYPES, NULL);
  else
    leaks = g_object_new (type, "params", "filters=\"" TRACED_TYPES "\"", NULL);
}

static void
assert_no_leaks (void)
{
  GstStructure *report = NULL;

  g_signal_emit_by_name (leaks, "get-live-objects", &report);

  const GValue *objects = gst_structure_get_value (report, "live-objects-list");

  if (gst_value_list_get_size (objects) > 0) {
    const GstStructure *leak = gst_value_get_structure (gst_value_list_get_value (objects, 0));

    fail ("%u objects leaked, among them a %s", gst_value_list_get_size (objects),
        G_VALUE_TYPE_NAME (gst_structure_get_value (leak, "object")));
  }
  gst_structure_free (report);
}

static GstElement *
parse (const char *line, const char *sink)
{
  g_autofree char *whole = g_strconcat (line, sink, NULL);
  g_autoptr (GError) error = NULL;
  GstElement *pipeline = gst_parse_launch (whole, &error);

  fail_unless (error == NULL, "%s: %s", whole, error != NULL ? error->message : "");
  return pipeline;
}

static void
note_finalized (gpointer queue)
{
  g_async_queue_push (queue, queue);
}

/* A helper thread may hold an element for a moment after it has stopped, so this waits for each. */
static void
free_pipeline (GstElement *pipeline)
{
  g_autoptr (GAsyncQueue) finalized = g_async_queue_new ();
  guint n_elements = 1 + GST_BIN_NUMCHILDREN (pipeline);

  gst_element_set_state (pipeline, GST_STATE_NULL);
  g_object_set_data_full (G_OBJECT (pipeline), "trial", finalized, note_finalized);
  for (GList *child = GST_BIN_CHILDREN (pipeline); child != NULL; child = child->next)
    g_object_set_data_full (child->data, "trial", finalized, note_finalized);
  gst_object_unref (pipeline);
  while (n_elements-- > 0)
    fail_unless (g_async_queue_timeout_pop (finalized, LEAK_TIMEOUT) != NULL, "an element leaked");
}

static void
write_input_file (Trial *trial)
{
  g_close (g_file_open_tmp (NULL, &trial->path, NULL), NULL);
  g_object_set (trial->source, "location", trial->path, NULL);
  if (trial->subject->traits & HAS_NO_WRITER) {
    fail_unless (g_file_set_contents (trial->path, trial->subject->writer, -1, NULL));
    return;
  }

  GstElement *pipeline = parse (trial->subject->writer, " ! filesink name=sink");
  GstElement *sink = gst_bin_get_by_name (GST_BIN (pipeline), "sink");

  g_object_set (sink, "location", trial->path, NULL);
  gst_object_unref (sink);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);

  GstMessage *end = gst_bus_timed_pop_filtered (
      GST_ELEMENT_BUS (pipeline), GST_CLOCK_TIME_NONE, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);

  assert_equals_int (GST_MESSAGE_TYPE (end), GST_MESSAGE_EOS);
  gst_message_unref (end);
  free_pipeline (pipeline);
}

static GstBusSyncReply
note_message (GstBus *bus, GstMessage *message, gpointer data)
{
  Trial *trial = data;
  g_autoptr (GError) error = NULL;
  g_autofree char *detail = NULL;

  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR)
    gst_message_parse_error (message, &error, &detail);

  g_mutex_lock (&trial->lock);
  if (error != NULL && trial->error == NULL)
    trial->error =
        g_strconcat (GST_MESSAGE_SRC_NAME (message), ": ", error->message, " ", detail, NULL);
  trial->ended |= error != NULL || GST_MESSAGE_TYPE (message) == GST_MESSAGE_EOS;
  g_cond_signal (&trial->changed);
  g_mutex_unlock (&trial->lock);
  gst_message_unref (message);
  return GST_BUS_DROP;
}

static GstPadProbeReturn
note_flow (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Trial *trial = data;

  g_mutex_lock (&trial->lock);
  if (GST_IS_EVENT (info->data))
    trial->n_caps += GST_EVENT_TYPE (info->data) == GST_EVENT_CAPS;
  else
    trial->n_buffers++;
  /* A seek brings a stream that has ended back to life. */
  if (GST_IS_EVENT (info->data) && GST_EVENT_TYPE (info->data) == GST_EVENT_FLUSH_STOP)
    trial->ended = trial->error != NULL;
  g_cond_signal (&trial->changed);
  g_mutex_unlock (&trial->lock);
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
note_output (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Trial *trial = data;

  g_mutex_lock (&trial->lock);
  trial->n_bytes += gst_buffer_get_size (info->data);
  g_mutex_unlock (&trial->lock);
  return GST_PAD_PROBE_OK;
}

static void
probe (Trial *trial, const char *name, GstPadProbeType type, GstPadProbeCallback callback)
{
  g_autoptr (GstElement) element = gst_bin_get_by_name (GST_BIN (trial->pipeline), name);

  if (element != NULL)
    gst_pad_add_probe (element->sinkpads->data, type, callback, trial, NULL);
}

/* The parser links a pad that comes and goes only the first time. */
static void
link_new_pad (GstElement *element, GstPad *pad, gpointer data)
{
  Trial *trial = data;
  g_autoptr (GstElement) watch = gst_bin_get_by_name (GST_BIN (trial->pipeline), "watch");

  if (!gst_pad_is_linked (pad))
    gst_pad_link (pad, watch->sinkpads->data);
}

static guint
hold_loopback_port (Trial *trial)
{
  g_autoptr (GSocketAddress) any_port = g_inet_socket_address_new_from_string ("127.0.0.1", 0);
  GSocket *socket =
      g_socket_new (G_SOCKET_FAMILY_IPV4, G_SOCKET_TYPE_DATAGRAM, G_SOCKET_PROTOCOL_UDP, NULL);

  fail_unless (g_socket_bind (socket, any_port, FALSE, NULL));
  trial->own_port = G_OBJECT (socket);

  g_autoptr (GSocketAddress) bound = g_socket_get_local_address (socket, NULL);

  return g_inet_socket_address_get_port (G_INET_SOCKET_ADDRESS (bound));
}

Trial *
trial_new (const Subject *subject, gboolean with_sink)
{
  Trial *trial = g_new0 (Trial, 1);
  gboolean is_sink = g_str_has_suffix (subject->element, "sink");

  start_tracing_leaks ();
  trial->subject = subject;
  trial->pipeline = parse (subject->pipeline, with_sink && !is_sink ? SINK : "");
  trial->source = gst_bin_get_by_name (GST_BIN (trial->pipeline), "source");
  trial->element = gst_bin_get_by_name (GST_BIN (trial->pipeline), "it");
  if (trial->element == NULL)
    trial->element = gst_object_ref (trial->source);
  assert_equals_string (
      GST_OBJECT_NAME (gst_element_get_factory (trial->element)), subject->element);

  if (subject->writer != NULL)
    write_input_file (trial);
  if (is_sink)
    g_object_set (trial->element, "port", hold_loopback_port (trial), NULL);
  g_signal_connect_after (trial->element, "pad-added", G_CALLBACK (link_new_pad), trial);
  gst_bus_set_sync_handler (GST_ELEMENT_BUS (trial->pipeline), note_message, trial, NULL);
  probe (trial, "watch", GST_PAD_PROBE_TYPE_DATA_DOWNSTREAM | GST_PAD_PROBE_TYPE_EVENT_FLUSH,
      note_flow);
  probe (trial, is_sink ? "it" : "sink", GST_PAD_PROBE_TYPE_BUFFER, note_output);
  return trial;
}

void
trial_free (Trial *trial)
{
  gst_object_unref (trial->source);
  gst_object_unref (trial->element);
  free_pipeline (trial->pipeline);
  g_clear_object (&trial->own_port);
  if (trial->path != NULL)
    g_unlink (trial->path);
  g_free (trial->path);
  g_free (trial->error);
  g_mutex_clear (&trial->lock);
  g_cond_clear (&trial->changed);
  g_free (trial);
  assert_no_leaks ();
}

/* A receiver picks its port on the way to READY. */
static void
connect_sender (Trial *trial)
{
  g_autoptr (GstElement) sender = gst_bin_get_by_name (GST_BIN (trial->pipeline), "sender");
  int port = 0;

  fail_unless (gst_element_set_state (trial->element, GST_STATE_READY) == GST_STATE_CHANGE_SUCCESS);
  g_object_get (trial->element, "port", &port, NULL);
  g_object_set (sender, "port", port, NULL);
}

void
trial_set_state (Trial *trial, GstState state)
{
  if ((trial->subject->traits & LISTENS) && GST_STATE (trial->pipeline) == GST_STATE_NULL &&
      state > GST_STATE_NULL)
    connect_sender (trial);
  if (gst_element_set_state (trial->pipeline, state) == GST_STATE_CHANGE_FAILURE)
    fail_unless (
        trial->error != NULL, "%s failed to change state, in silence", trial->subject->element);
  if (state <= GST_STATE_READY) {
    trial->ended = trial->error != NULL;
    trial->n_bytes = 0;
  }
}

static void
wait_for_count (Trial *trial, const guint *count, guint wanted)
{
  while (*count < wanted && !trial->ended)
    g_cond_wait (&trial->changed, &trial->lock);
}

void
trial_wait_for_data (Trial *trial)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&trial->lock);

  wait_for_count (trial, &trial->n_buffers, trial->n_buffers + N_BUFFERS_TO_WAIT_FOR);
}

void
trial_wait_for_caps (Trial *trial, guint n_caps)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&trial->lock);

  wait_for_count (trial, &trial->n_caps, n_caps);
}

void
trial_wait_for_end (Trial *trial)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&trial->lock);

  wait_for_count (trial, &trial->n_buffers, G_MAXUINT);
}

void
trial_finish (Trial *trial)
{
  if (trial->subject->writer == NULL)
    gst_element_send_event (trial->pipeline, gst_event_new_eos ());
  trial_wait_for_end (trial);
}

void
trial_assert_healthy (Trial *trial)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&trial->lock);

  fail_unless (trial->error == NULL, "%s: error from %s", trial->subject->element, trial->error);
}
