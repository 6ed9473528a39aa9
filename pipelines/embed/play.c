/* Plays a take's sound and, as a renderer would for each picture, asks for the pose at the audio's
 * clock. It prints where the last node is.
 *
 *   cc play.c -o play $(pkg-config --cflags --libs plug gstreamer-1.0)
 *   ./play take.plm [AUDIO-SINK]
 */
#include <gst/gst.h>
#include <plug/plug.h>

#define PICTURE_INTERVAL (GST_SECOND / 30)

static gboolean
draw (PlugSampler *sampler, const PlugHeader *header, gint64 time, GError **error)
{
  int n_nodes = plug_header_get_n_nodes (header);
  PlugTransform world = PLUG_TRANSFORM_IDENTITY;

  if (plug_sampler_sample (sampler, time, error) == PLUG_SAMPLE_FAILED)
    return FALSE;
  if (n_nodes > 0)
    plug_sampler_get_world (sampler, n_nodes - 1, &world);
  g_print ("%.4f s: %.4f %.4f %.4f\n", (double) time / GST_SECOND, world.translation[0],
      world.translation[1], world.translation[2]);
  return TRUE;
}

static void
explain (GstMessage *failure, GError **error)
{
  const GstStructure *details = NULL;
  int flow = GST_FLOW_OK;

  gst_message_parse_error_details (failure, &details);
  if (details != NULL)
    gst_structure_get_int (details, "flow-return", &flow);
  if (flow == GST_FLOW_NOT_LINKED)
    g_set_error_literal (error, PLUG_ERROR, PLUG_ERROR_NOT_FOUND, "the take has no audio");
  else
    gst_message_parse_error (failure, error, NULL);
}

static void
run (GstElement *player, PlugSampler *sampler, const PlugHeader *header, GError **error)
{
  for (;;) {
    g_autoptr (GstMessage) message = gst_bus_timed_pop_filtered (
        GST_ELEMENT_BUS (player), PICTURE_INTERVAL, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
    gint64 position;

    if (message != NULL) {
      if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR)
        explain (message, error);
      return;
    }
    /* The audio sink answers, with the time of the sample that is being heard. */
    if (gst_element_query_position (player, GST_FORMAT_TIME, &position) &&
        !draw (sampler, header, position, error))
      return;
  }
}

static void
play (const char *path, const char *sink_description, GError **error)
{
  g_autoptr (PlugTake) take = plug_take_open (path, error);

  if (take == NULL)
    return;

  int stream = plug_take_find_stream (take, NULL);
  g_autoptr (PlugSampler) sampler = plug_sampler_new (take, stream, error);

  if (sampler == NULL)
    return;

  g_autofree char *description =
      g_strconcat ("filesrc name=file ! plumedemux name=demux "
                   "demux.audio_0 ! decodebin ! audioconvert ! audioresample ! ",
          sink_description, NULL);
  g_autoptr (GstElement) player =
      gst_parse_launch_full (description, NULL, GST_PARSE_FLAG_FATAL_ERRORS, error);

  if (player == NULL)
    return;

  g_autoptr (GstElement) file = gst_bin_get_by_name (GST_BIN (player), "file");

  g_object_set (file, "location", path, NULL);
  gst_element_set_state (player, GST_STATE_PLAYING);
  run (player, sampler, plug_take_get_stream_header (take, stream), error);
  gst_element_set_state (player, GST_STATE_NULL);
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;

  gst_init (&argc, &argv);
  if (argc < 2 || argc > 3) {
    g_printerr ("usage: %s TAKE.plm [AUDIO-SINK]\n", argv[0]);
    return 2;
  }
  play (argv[1], argc == 3 ? argv[2] : "autoaudiosink", &error);
  if (error != NULL)
    g_printerr ("%s\n", error->message);
  return error != NULL;
}
