#include "live/microphone.h"

#include "common/report.h"
#include "common/threads.h"
#include "live/audio-source.h"

#include <gst/app/gstappsink.h>
#include <math.h>
#include <stdatomic.h>

#define OPEN_TIME G_TIME_SPAN_SECOND
#define CLOSE_TIME (200 * G_TIME_SPAN_MILLISECOND)

/* A stall is measured in checks and not in time, so that suspending the process is not taken for
 * one. */
#define MAX_IDLE_CHECKS 4

/* The `level` element reports digital silence as a finite number below this. */
#define SILENCE_DB (-300)

typedef enum {
  PHASE_OPENING,
  PHASE_OPEN,
  PHASE_PLAYING,
  PHASE_CLOSING,
  PHASE_CLOSED,
} Phase;

/* The caller and the thread each hold a reference. */
struct _CliMicrophone {
  char *description;
  GstPad *pad;

  GMutex lock;
  GCond changed;
  Phase phase; /* it only ever rises */
  GstElement *pipeline;
  GError *error; /* from opening */
  GstClockTime base_time;

  /* The streaming thread's own, under the pad's stream lock. */
  GstSegment segment;
  _Atomic GstClockTime position;
  atomic_bool is_closed;

  /* The caller's own. */
  CliMicrophoneState state;
  GstClockTime checked_position;
  guint n_idle_checks;
  double peak;
  gboolean has_warned;
  gboolean has_sent_eos;
};

static void
clear (gpointer data)
{
  CliMicrophone *microphone = data;

  gst_clear_object (&microphone->pipeline);
  gst_object_unref (microphone->pad);
  g_clear_error (&microphone->error);
  g_free (microphone->description);
  g_mutex_clear (&microphone->lock);
  g_cond_clear (&microphone->changed);
}

static void
enter_phase (CliMicrophone *microphone, Phase phase)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&microphone->lock);

  microphone->phase = MAX (microphone->phase, phase);
  g_cond_broadcast (&microphone->changed);
}

/* Returns the phase, once it has reached @phase or @deadline has passed in monotonic time. */
static Phase
wait_for_phase (CliMicrophone *microphone, Phase phase, gint64 deadline)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&microphone->lock);

  while (microphone->phase < phase &&
      g_cond_wait_until (&microphone->changed, &microphone->lock, deadline))
    continue;
  return microphone->phase;
}

static GstFlowReturn
push_sample (CliMicrophone *microphone, GstSample *sample)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (microphone->pad);
  const GstSegment *segment = gst_sample_get_segment (sample);
  GstBuffer *buffer = gst_sample_get_buffer (sample);

  if (caps == NULL || !gst_caps_is_equal (caps, gst_sample_get_caps (sample)))
    gst_pad_push_event (microphone->pad, gst_event_new_caps (gst_sample_get_caps (sample)));
  if (!gst_segment_is_equal (segment, &microphone->segment))
    gst_pad_push_event (microphone->pad, gst_event_new_segment (segment));
  microphone->segment = *segment;

  GstClockTime now = gst_element_get_current_running_time (microphone->pipeline);
  GstClockTime end = segment->format == GST_FORMAT_TIME && GST_BUFFER_PTS_IS_VALID (buffer) &&
          GST_BUFFER_DURATION_IS_VALID (buffer)
      ? gst_segment_to_running_time (segment, GST_FORMAT_TIME, buffer->pts + buffer->duration)
      : GST_CLOCK_TIME_NONE;

  microphone->position = GST_CLOCK_TIME_IS_VALID (end) ? end : now;
  return gst_pad_push (microphone->pad, gst_buffer_ref (buffer));
}

static GstFlowReturn
on_sample (GstAppSink *sink, gpointer data)
{
  CliMicrophone *microphone = data;
  g_autoptr (GstSample) sample = gst_app_sink_pull_sample (sink);

  if (sample == NULL || microphone->is_closed)
    return GST_FLOW_FLUSHING;
  GST_PAD_STREAM_LOCK (microphone->pad);
  GstFlowReturn flow = microphone->is_closed ? GST_FLOW_FLUSHING : push_sample (microphone, sample);
  GST_PAD_STREAM_UNLOCK (microphone->pad);
  return flow;
}

static GstElement *
open_pipeline (CliMicrophone *microphone, GError **error)
{
  g_autofree char *description = microphone->description != NULL
      ? g_strdup (microphone->description)
      : cli_audio_source_find_default (error);
  g_autoptr (GstElement) pipeline =
      description != NULL ? cli_audio_source_new (description, error) : NULL;

  if (pipeline == NULL)
    return NULL;

  g_autoptr (GstElement) sink = gst_bin_get_by_name (GST_BIN (pipeline), CLI_AUDIO_SOURCE_SINK);
  GstAppSinkCallbacks callbacks = { .new_sample = on_sample };

  gst_app_sink_set_callbacks (GST_APP_SINK (sink), &callbacks, microphone, NULL);
  if (gst_element_set_state (pipeline, GST_STATE_PAUSED) != GST_STATE_CHANGE_FAILURE)
    return g_steal_pointer (&pipeline);

  g_autoptr (GstMessage) message =
      gst_bus_pop_filtered (GST_ELEMENT_BUS (pipeline), GST_MESSAGE_ERROR);
  g_autoptr (GError) cause = NULL;

  if (message != NULL)
    gst_message_parse_error (message, &cause, NULL);
  g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_OPEN_READ, "%s: %s", description,
      cause != NULL ? cause->message : "it cannot be started");
  gst_element_set_state (pipeline, GST_STATE_NULL);
  return NULL;
}

static gpointer
run (gpointer data)
{
  CliMicrophone *microphone = data;
  GError *error = NULL;
  GstElement *pipeline = open_pipeline (microphone, &error);

  g_mutex_lock (&microphone->lock);
  microphone->pipeline = pipeline;
  microphone->error = error;
  g_mutex_unlock (&microphone->lock);
  enter_phase (microphone, PHASE_OPEN);

  if (pipeline != NULL) {
    if (wait_for_phase (microphone, PHASE_PLAYING, G_MAXINT64) == PHASE_PLAYING) {
      gst_element_set_start_time (pipeline, GST_CLOCK_TIME_NONE);
      gst_element_set_base_time (pipeline, microphone->base_time);
      gst_element_set_state (pipeline, GST_STATE_PLAYING);
    }
    wait_for_phase (microphone, PHASE_CLOSING, G_MAXINT64);
    gst_element_set_state (pipeline, GST_STATE_NULL);
  }
  enter_phase (microphone, PHASE_CLOSED);
  g_atomic_rc_box_release_full (microphone, clear);
  return NULL;
}

static gboolean
answer_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  if (GST_QUERY_TYPE (query) != GST_QUERY_LATENCY)
    return gst_pad_query_default (pad, parent, query);
  gst_query_set_latency (query, TRUE, 0, GST_CLOCK_TIME_NONE);
  return TRUE;
}

static GError *
steal_open_error (CliMicrophone *microphone)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&microphone->lock);

  return g_steal_pointer (&microphone->error);
}

CliMicrophone *
cli_microphone_open (const char *description, GError **error)
{
  g_autoptr (CliMicrophone) microphone = g_atomic_rc_box_new0 (CliMicrophone);

  microphone->description = g_strdup (description);
  microphone->position = microphone->checked_position = GST_CLOCK_TIME_NONE;
  microphone->peak = -INFINITY;
  microphone->pad = gst_object_ref_sink (gst_pad_new ("microphone", GST_PAD_SRC));
  gst_pad_set_query_function (microphone->pad, answer_query);
  gst_pad_set_active (microphone->pad, TRUE);
  gst_pad_push_event (microphone->pad, gst_event_new_stream_start ("microphone"));
  g_mutex_init (&microphone->lock);
  g_cond_init (&microphone->changed);

  GThread *thread = cli_thread_new ("microphone", run, g_atomic_rc_box_acquire (microphone), error);

  if (thread == NULL) {
    g_atomic_rc_box_release (microphone);
    return NULL;
  }
  g_thread_unref (thread);
  wait_for_phase (microphone, PHASE_OPEN, g_get_monotonic_time () + OPEN_TIME);

  GError *failure = steal_open_error (microphone);

  if (failure == NULL)
    return g_steal_pointer (&microphone);
  g_propagate_error (error, failure);
  return NULL;
}

void
cli_microphone_free (CliMicrophone *microphone)
{
  microphone->is_closed = TRUE;
  enter_phase (microphone, PHASE_CLOSING);
  wait_for_phase (microphone, PHASE_CLOSED, g_get_monotonic_time () + CLOSE_TIME);
  g_atomic_rc_box_release_full (microphone, clear);
}

GstPad *
cli_microphone_get_pad (CliMicrophone *microphone)
{
  return microphone->pad;
}

void
cli_microphone_start (CliMicrophone *microphone, GstClockTime base_time)
{
  microphone->base_time = base_time;
  enter_phase (microphone, PHASE_PLAYING);
}

static gboolean
is_held_up_downstream (CliMicrophone *microphone)
{
  if (!GST_PAD_STREAM_TRYLOCK (microphone->pad))
    return TRUE;
  GST_PAD_STREAM_UNLOCK (microphone->pad);
  return FALSE;
}

/* Takes the reference to @pad. */
static gpointer
push_eos (gpointer pad)
{
  gst_pad_push_event (pad, gst_event_new_eos ());
  gst_object_unref (pad);
  return NULL;
}

gboolean
cli_microphone_close (CliMicrophone *microphone)
{
  microphone->is_closed = TRUE;
  if (microphone->has_sent_eos)
    return TRUE;
  if (is_held_up_downstream (microphone))
    return FALSE;

  /* An encoder that holds audio pushes it at EOS, which can get stuck like any other push. */
  GstPad *pad = gst_object_ref (microphone->pad);
  g_autoptr (GThread) thread = GST_CLOCK_TIME_IS_VALID (microphone->position)
      ? cli_thread_new ("microphone-eos", push_eos, pad, NULL)
      : NULL;

  if (thread == NULL)
    push_eos (pad);
  microphone->has_sent_eos = TRUE;
  enter_phase (microphone, PHASE_CLOSING);
  return TRUE;
}

static CliText
describe_position (const CliMicrophone *microphone)
{
  GstClockTime position = microphone->position;

  return cli_duration (GST_CLOCK_TIME_IS_VALID (position) ? position : 0);
}

static void
fail (CliMicrophone *microphone, const GError *error)
{
  cli_warn ("the audio failed at %s, and the animation goes on recording: %s",
      describe_position (microphone).text, error->message);
  microphone->state = CLI_MICROPHONE_FAILED;
}

static double
read_peak (const GstStructure *level)
{
  const GValueArray *channels = g_value_get_boxed (gst_structure_get_value (level, "peak"));
  double peak = -INFINITY;

  for (guint i = 0; i < channels->n_values; i++)
    peak = fmax (peak, g_value_get_double (&channels->values[i]));
  return peak > SILENCE_DB ? peak : -INFINITY;
}

static void
handle_message (CliMicrophone *microphone, GstMessage *message)
{
  g_autoptr (GError) error = NULL;

  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR) {
    gst_message_parse_error (message, &error, NULL);
    fail (microphone, error);
  } else if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_EOS) {
    cli_warn ("the audio ended at %s, and the animation goes on recording",
        describe_position (microphone).text);
    microphone->state = CLI_MICROPHONE_ENDED;
  } else if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_WARNING && !microphone->has_warned) {
    gst_message_parse_warning (message, &error, NULL);
    cli_warn ("audio: %s", error->message);
    microphone->has_warned = TRUE;
  } else if (gst_message_has_name (message, "level")) {
    microphone->peak = read_peak (gst_message_get_structure (message));
  }
}

static void
handle_messages (CliMicrophone *microphone)
{
  g_autoptr (GError) error = steal_open_error (microphone);

  g_mutex_lock (&microphone->lock);
  g_autoptr (GstBus) bus =
      microphone->pipeline != NULL ? gst_element_get_bus (microphone->pipeline) : NULL;
  g_mutex_unlock (&microphone->lock);

  if (error != NULL)
    fail (microphone, error);
  while (bus != NULL && microphone->state < CLI_MICROPHONE_ENDED) {
    g_autoptr (GstMessage) message = gst_bus_pop (bus);

    if (message == NULL)
      break;
    handle_message (microphone, message);
  }
}

static void
check_flow (CliMicrophone *microphone, GstClockTime now)
{
  GstClockTime position = microphone->position;
  gboolean has_started = GST_CLOCK_TIME_IS_VALID (position);

  if (position != microphone->checked_position || (has_started && position >= now)) {
    if (microphone->state == CLI_MICROPHONE_STALLED)
      cli_note ("audio: it is being recorded from %s on", cli_duration (now).text);
    microphone->state = CLI_MICROPHONE_RUNNING;
    microphone->checked_position = position;
    microphone->n_idle_checks = 0;
  } else if (!is_held_up_downstream (microphone) &&
      ++microphone->n_idle_checks == MAX_IDLE_CHECKS) {
    if (has_started)
      cli_warn ("the audio stalled at %s, and the animation goes on recording",
          describe_position (microphone).text);
    else
      cli_warn ("the audio has not started, and the animation is being recorded without it");
    microphone->state = CLI_MICROPHONE_STALLED;
  }
}

void
cli_microphone_check (CliMicrophone *microphone, GstClockTime now)
{
  handle_messages (microphone);
  if (microphone->state >= CLI_MICROPHONE_ENDED)
    cli_microphone_close (microphone);
  else
    check_flow (microphone, now);
}

CliMicrophoneState
cli_microphone_get_state (const CliMicrophone *microphone)
{
  return microphone->state;
}

GstClockTime
cli_microphone_get_position (const CliMicrophone *microphone)
{
  return microphone->position;
}

double
cli_microphone_get_peak (const CliMicrophone *microphone)
{
  return microphone->peak;
}
