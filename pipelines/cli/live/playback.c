#include "live/playback.h"

#include "common/audio.h"
#include "common/report.h"

#include <gst/video/gstvideosink.h>
#include <gst/video/navigation.h>
#include <termios.h>
#include <unistd.h>

/* A file interleaves chunks of up to 30 s, and one thread reads them for every stream. */
#define QUEUE_TIME (90 * GST_SECOND)
#define SEEK_STEP ((gint64) (5 * GST_SECOND))

typedef struct {
  GstElement *bin;
  CliLoop *loop; /* or NULL */
  gboolean is_paused;
  gboolean has_keyboard;
} Playback;

GstElement *
cli_playback_tap (CliPipeline *pipeline, CliFeed *feed, CliStream *stream)
{
  GstElement *tail =
      cli_pipeline_append (pipeline, cli_feed_tap (feed, stream, CLI_TAP_STORED), "queue",
          "max-size-time", QUEUE_TIME, "max-size-buffers", 0, "max-size-bytes", 64 << 20, NULL);

  cli_pipeline_set_subject (pipeline, stream->source->label);
  if (stream->info->kind == PLUG_STREAM_AUDIO)
    return cli_pipeline_adopt (pipeline, tail, cli_audio_coder_new (CLI_AUDIO_PCM));
  return cli_pipeline_append (pipeline, tail, "plugdec", NULL);
}

static void
stop (Playback *playback)
{
  gst_element_post_message (playback->bin, gst_message_new_eos (GST_OBJECT (playback->bin)));
}

static gboolean
query_position (Playback *playback, gint64 *position)
{
  if (!gst_element_query_position (playback->bin, GST_FORMAT_TIME, position))
    return FALSE;
  if (playback->loop != NULL)
    *position = cli_loop_get_take_time (playback->loop, *position);
  return TRUE;
}

static void
seek_by (Playback *playback, gint64 step)
{
  gint64 position;

  if (query_position (playback, &position))
    gst_element_seek_simple (playback->bin, GST_FORMAT_TIME,
        GST_SEEK_FLAG_FLUSH | GST_SEEK_FLAG_ACCURATE, MAX (position + step, 0));
}

/* @key is a name from a navigation event, such as "space". */
static void
press (Playback *playback, const char *key)
{
  if (g_str_equal (key, "q")) {
    stop (playback);
  } else if (g_str_equal (key, "Left") || g_str_equal (key, "Right")) {
    seek_by (playback, g_str_equal (key, "Left") ? -SEEK_STEP : SEEK_STEP);
  } else if (g_str_equal (key, "space")) {
    playback->is_paused = !playback->is_paused;
    gst_element_set_state (
        playback->bin, playback->is_paused ? GST_STATE_PAUSED : GST_STATE_PLAYING);
  }
}

static void
read_keyboard (Playback *playback)
{
  static const char *const keys[][2] = { { "q", "q" }, { " ", "space" }, { "\033[D", "Left" },
    { "\033[C", "Right" } };
  char typed[64] = "";

  if (read (STDIN_FILENO, typed, sizeof typed - 1) <= 0)
    return;
  for (const char *at = typed; *at != '\0'; at++) {
    for (guint i = 0; i < G_N_ELEMENTS (keys); i++) {
      if (g_str_has_prefix (at, keys[i][0]))
        press (playback, keys[i][1]);
    }
  }
}

static void
on_tick (gpointer data)
{
  Playback *playback = data;
  gint64 position, duration;

  if (playback->has_keyboard)
    read_keyboard (playback);
  if (!query_position (playback, &position))
    return;

  gboolean has_duration =
      gst_element_query_duration (playback->bin, GST_FORMAT_TIME, &duration) && duration >= 0;

  cli_status ("%s%s%s%s", cli_duration (position).text, has_duration ? " of " : "",
      has_duration ? cli_duration (duration).text : "",
      playback->has_keyboard ? "   (space pauses, left and right seek, q stops)" : "");
}

static gboolean
is_closed_window (GstMessage *message)
{
  g_autoptr (GError) error = NULL;

  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR && GST_IS_VIDEO_SINK (message->src))
    gst_message_parse_error (message, &error, NULL);
  return g_error_matches (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_FOUND);
}

/* The automatic sinks go on without a device, and say only "Resource not found". */
static gboolean
warn_of_missing_device (GstMessage *message)
{
  const char *name = GST_MESSAGE_SRC_NAME (message);

  if (GST_MESSAGE_TYPE (message) != GST_MESSAGE_WARNING)
    return FALSE;
  if (g_str_has_prefix (name, "autovideosink"))
    cli_warn ("no window can be opened; `plug convert FILE -o preview.webm` makes a video");
  else if (g_str_has_prefix (name, "autoaudiosink"))
    cli_warn ("there is no device to play the sound on");
  else
    return FALSE;
  return TRUE;
}

static gboolean
on_message (GstMessage *message, gpointer data)
{
  Playback *playback = data;
  g_autoptr (GstEvent) event = NULL;
  const char *key;

  if (playback->loop != NULL && cli_loop_handle_message (playback->loop, message))
    return TRUE;
  if (is_closed_window (message)) {
    stop (playback);
    return TRUE;
  }
  if (warn_of_missing_device (message))
    return TRUE;
  if (gst_navigation_message_get_type (message) == GST_NAVIGATION_MESSAGE_EVENT &&
      gst_navigation_message_parse_event (message, &event) &&
      gst_navigation_event_get_type (event) == GST_NAVIGATION_EVENT_KEY_PRESS &&
      gst_navigation_event_parse_key_event (event, &key))
    press (playback, key);
  return FALSE;
}

/* Turns off the terminal's line editing, echo and blocking. A background job must leave them alone.
 */
static gboolean
grab_keyboard (struct termios *before)
{
  if (tcgetpgrp (STDIN_FILENO) != getpgrp () || tcgetattr (STDIN_FILENO, before) != 0)
    return FALSE;

  struct termios during = *before;

  during.c_lflag &= ~(tcflag_t) (ICANON | ECHO);
  during.c_cc[VMIN] = during.c_cc[VTIME] = 0;
  return tcsetattr (STDIN_FILENO, TCSANOW, &during) == 0;
}

gboolean
cli_playback_run (CliPipeline *pipeline, CliLoop *loop, GError **error)
{
  struct termios terminal;
  Playback playback = { pipeline->bin, loop, .has_keyboard = grab_keyboard (&terminal) };

  pipeline->on_message = on_message;
  pipeline->on_tick = on_tick;
  pipeline->data = &playback;

  gboolean done = cli_pipeline_run (pipeline, error);

  if (playback.has_keyboard)
    tcsetattr (STDIN_FILENO, TCSANOW, &terminal);
  return done;
}
