#include "live/audio-source.h"

#include "common/threads.h"

#include <gst/audio/audio.h>

#define MIN_BUFFER_TIME (2 * G_TIME_SPAN_SECOND)

/* What FLAC holds and editors expect, if the device has it. */
#define PREFERRED_CAPS "audio/x-raw,format=S16LE,rate=48000;audio/x-raw,format=S16LE;audio/x-raw"

/* clocksync paces a source that is not live, such as a file. level has a branch of its own because
 * it takes few formats, and the one that is stored must not change for it. */
#define AFTER_SOURCE \
  " ! capsfilter caps=\"" PREFERRED_CAPS "\" ! audioconvert ! clocksync ! tee name=plug-tee " \
  "plug-tee. ! appsink name=" CLI_AUDIO_SOURCE_SINK " sync=false async=false wait-on-eos=false " \
  "caps=audio/x-raw,layout=interleaved " \
  "plug-tee. ! audioconvert ! level ! fakesink async=false"

/* autoaudiosrc is no use here: with no microphone it records silence. */
char *
cli_audio_source_find_default (GError **error)
{
  GList *factories = gst_element_factory_list_get_elements (
      GST_ELEMENT_FACTORY_TYPE_SRC | GST_ELEMENT_FACTORY_TYPE_MEDIA_AUDIO, GST_RANK_MARGINAL);
  char *description = NULL;

  factories = g_list_sort (factories, gst_plugin_feature_rank_compare_func);
  for (GList *link = factories; link != NULL && description == NULL; link = link->next) {
    g_autoptr (GstElement) source = gst_element_factory_create (link->data, NULL);

    if (source == NULL)
      continue;
    gst_object_ref_sink (source);
    if (gst_element_set_state (source, GST_STATE_READY) != GST_STATE_CHANGE_FAILURE)
      description = g_strdup (GST_OBJECT_NAME (link->data));
    gst_element_set_state (source, GST_STATE_NULL);
  }
  gst_plugin_feature_list_free (factories);
  if (description == NULL)
    g_set_error_literal (
        error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_FOUND, "no microphone was found");
  return description;
}

/* By default a sound card's source stamps by counting samples, which hides its drift, and drops
 * audio if a busy computer keeps it waiting for a fifth of a second. */
static void
prepare_source (GstElement *element)
{
  gint64 buffer_time;

  if (!GST_IS_AUDIO_BASE_SRC (element))
    return;
  g_object_get (element, "buffer-time", &buffer_time, NULL);
  g_object_set (element, "provide-clock", FALSE, "slave-method",
      GST_AUDIO_BASE_SRC_SLAVE_RE_TIMESTAMP, "buffer-time", MAX (buffer_time, MIN_BUFFER_TIME),
      NULL);
}

static void
prepare_child (const GValue *child, gpointer data)
{
  prepare_source (g_value_get_object (child));
}

static void
prepare_later_child (GstBin *bin, GstBin *parent, GstElement *child, gpointer data)
{
  prepare_source (child);
}

GstElement *
cli_audio_source_new (const char *description, GError **error)
{
  g_autofree char *line = g_strconcat (description, AFTER_SOURCE, NULL);
  g_autoptr (GError) cause = NULL;
  g_autoptr (GstElement) pipeline =
      gst_parse_launch_full (line, NULL, GST_PARSE_FLAG_FATAL_ERRORS, &cause);

  if (pipeline == NULL) {
    g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
        "--audio needs a GStreamer source of audio, such as 'pulsesrc', or none: %s",
        cause->message);
    return NULL;
  }
  gst_object_ref_sink (pipeline);

  g_autoptr (GstIterator) children = gst_bin_iterate_recurse (GST_BIN (pipeline));
  g_autoptr (GstClock) clock = gst_system_clock_obtain ();

  gst_iterator_foreach (children, prepare_child, NULL);
  g_signal_connect (pipeline, "deep-element-added", G_CALLBACK (prepare_later_child), NULL);
  gst_pipeline_use_clock (GST_PIPELINE (pipeline), clock);
  return cli_guard_threads (pipeline, error) ? g_steal_pointer (&pipeline) : NULL;
}
