#include "live/microphone.h"

#include <gst/audio/audio.h>
#include <math.h>
#include <stdatomic.h>

#define PEAK_KEY "plug-peak"
#define MIN_BUFFER_TIME (2 * G_TIME_SPAN_SECOND)

/* What FLAC holds and editors expect, if the device has it. */
#define PREFERRED_CAPS "audio/x-raw,format=S16LE,rate=48000;audio/x-raw,format=S16LE;audio/x-raw"

/* autoaudiosrc is no use here: with no microphone it records silence. */
static char *
dup_default_description (GError **error)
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

static double
find_peak (const GstAudioFormatInfo *format, const GstMapInfo *map)
{
  guint n_samples = map->size / (format->width / 8);
  g_autofree gpointer unpacked = g_new (double, n_samples);
  double peak = 0;

  format->unpack_func (format, GST_AUDIO_PACK_FLAG_NONE, unpacked, map->data, (int) n_samples);
  for (guint i = 0; i < n_samples; i++) {
    double sample = format->unpack_format == GST_AUDIO_FORMAT_F64
        ? ((const double *) unpacked)[i]
        : ((const gint32 *) unpacked)[i] / (double) G_MAXINT32;

    peak = fmax (peak, fabs (sample));
  }
  return peak;
}

static GstPadProbeReturn
note_peak (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  _Atomic double *peak = data;
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  GstBuffer *buffer = gst_pad_probe_info_get_buffer (info);
  GstAudioInfo audio;
  GstMapInfo map;

  if (caps != NULL && gst_audio_info_from_caps (&audio, caps) &&
      gst_buffer_map (buffer, &map, GST_MAP_READ)) {
    *peak = fmax (find_peak (audio.finfo, &map), *peak);
    gst_buffer_unmap (buffer, &map);
  }
  return GST_PAD_PROBE_OK;
}

static void
add_output (GstElement *bin)
{
  g_autoptr (GstElement) last = gst_bin_get_by_name (GST_BIN (bin), "plug-pace");
  g_autoptr (GstPad) pad = gst_element_get_static_pad (last, "src");
  _Atomic double *peak = g_new0 (_Atomic double, 1);

  g_object_set_data_full (G_OBJECT (bin), PEAK_KEY, (gpointer) peak, g_free);
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, note_peak, (gpointer) peak, NULL);
  gst_element_add_pad (bin, gst_ghost_pad_new ("src", pad));
}

GstElement *
cli_microphone_new (const char *description, GError **error)
{
  g_autofree char *source =
      description != NULL ? g_strdup (description) : dup_default_description (error);
  g_autoptr (GError) cause = NULL;

  if (source == NULL)
    return NULL;

  /* The last element paces a source that is not live, such as a file. */
  g_autofree char *line = g_strconcat (source,
      " ! capsfilter caps=\"" PREFERRED_CAPS "\" ! audioconvert ! clocksync name=plug-pace", NULL);
  GstElement *bin =
      gst_parse_bin_from_description_full (line, FALSE, NULL, GST_PARSE_FLAG_FATAL_ERRORS, &cause);

  if (bin == NULL) {
    g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
        "--audio needs a GStreamer source of audio, such as 'pulsesrc', or none: %s",
        cause->message);
    return NULL;
  }

  g_autoptr (GstIterator) children = gst_bin_iterate_recurse (GST_BIN (bin));

  gst_iterator_foreach (children, prepare_child, NULL);
  g_signal_connect (bin, "deep-element-added", G_CALLBACK (prepare_later_child), NULL);
  add_output (bin);
  return bin;
}

double
cli_microphone_take_peak (GstElement *microphone)
{
  _Atomic double *peak = g_object_get_data (G_OBJECT (microphone), PEAK_KEY);

  return 20 * log10 (atomic_exchange (peak, 0));
}
