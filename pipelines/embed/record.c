/* Records an application's own skeleton and sound: an arm that swings, and a tone.
 *
 *   cc record.c -o record $(pkg-config --cflags --libs plug gstreamer-app-1.0) -lm
 *   ./record take.plm
 */
#include <gst/app/gstappsrc.h>
#include <math.h>
#include <plug/caps.h>

#define FRAME_RATE 60
#define N_FRAMES (2 * FRAME_RATE)
#define SAMPLE_RATE 48000
#define SAMPLES_PER_FRAME (SAMPLE_RATE / FRAME_RATE)

static const char pipeline_description[] =
    "plumemux name=mux ! filesink name=file "
    "appsrc name=poses format=time ! plugcurvefit ! mux.plug_0 "
    "appsrc name=sound format=time caps=audio/x-raw,format=S16LE,layout=interleaved,channels=1,"
    "rate=" G_STRINGIFY (SAMPLE_RATE) " ! flacenc ! mux.audio_0";

/* Its fields are in the order in which the header adds the properties. */
typedef struct {
  float shoulder[4];
  float grip;
} Frame;

static PlugHeader *
describe_arm (void)
{
  PlugHeader *header = plug_header_new ("arm");
  PlugTransform rest = PLUG_TRANSFORM_IDENTITY;
  int shoulder = plug_header_add_node (header, "Shoulder", PLUG_NONE, &rest);

  rest.translation[0] = 0.6f;
  plug_header_add_node (header, "Hand", shoulder, &rest);
  plug_header_add_motion (header, shoulder, PLUG_KIND_ROTATION);
  plug_header_add_value (header, "Grip", PLUG_KIND_SCALAR, PLUG_NONE, 0);
  plug_header_set_rate (header, FRAME_RATE, 1);
  return header;
}

static void
push (GstElement *source, const void *data, gsize size, guint index)
{
  GstBuffer *buffer = gst_buffer_new_memdup (data, size);

  GST_BUFFER_PTS (buffer) = index * GST_SECOND / FRAME_RATE;
  GST_BUFFER_DURATION (buffer) = (index + 1) * GST_SECOND / FRAME_RATE - GST_BUFFER_PTS (buffer);
  gst_app_src_push_buffer (GST_APP_SRC (source), buffer);
}

/* An application would do this once for each turn of its own loop. */
static void
push_frame (GstElement *poses, GstElement *sound, guint index)
{
  float seconds = (float) index / FRAME_RATE;
  float angle = sinf (seconds * 3);
  Frame frame = { { 0, 0, sinf (angle / 2), cosf (angle / 2) }, seconds / 2 };
  gint16 samples[SAMPLES_PER_FRAME];

  for (guint i = 0; i < SAMPLES_PER_FRAME; i++) {
    double phase = 2 * G_PI * 440 * (seconds + (double) i / SAMPLE_RATE);

    samples[i] = GINT16_TO_LE ((gint16) (8000 * sin (phase)));
  }
  push (poses, &frame, sizeof frame, index);
  push (sound, samples, sizeof samples, index);
}

static void
record (GstElement *pipeline, const PlugHeader *header, const char *path, GError **error)
{
  g_autoptr (GstElement) poses = gst_bin_get_by_name (GST_BIN (pipeline), "poses");
  g_autoptr (GstElement) sound = gst_bin_get_by_name (GST_BIN (pipeline), "sound");
  g_autoptr (GstElement) file = gst_bin_get_by_name (GST_BIN (pipeline), "file");
  g_autoptr (GstCaps) caps = plug_header_to_caps (header);

  g_object_set (poses, "caps", caps, NULL);
  g_object_set (file, "location", path, NULL);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);

  for (guint index = 0; index < N_FRAMES; index++)
    push_frame (poses, sound, index);
  gst_app_src_end_of_stream (GST_APP_SRC (poses));
  gst_app_src_end_of_stream (GST_APP_SRC (sound));

  g_autoptr (GstMessage) message = gst_bus_timed_pop_filtered (
      GST_ELEMENT_BUS (pipeline), GST_CLOCK_TIME_NONE, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);

  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR)
    gst_message_parse_error (message, error, NULL);
  gst_element_set_state (pipeline, GST_STATE_NULL);
}

int
main (int argc, char **argv)
{
  gst_init (&argc, &argv);
  if (argc != 2) {
    g_printerr ("usage: %s TAKE.plm\n", argv[0]);
    return 2;
  }

  g_autoptr (GError) error = NULL;
  g_autoptr (PlugHeader) header = describe_arm ();
  g_autoptr (GstElement) pipeline = gst_parse_launch (pipeline_description, &error);

  if (error == NULL && plug_header_seal (header, &error))
    record (pipeline, header, argv[1], &error);
  if (error != NULL)
    g_printerr ("%s\n", error->message);
  return error != NULL;
}
