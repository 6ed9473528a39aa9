/* Records a simulated phone and microphone on a test clock, as fast as the machine allows.
 *
 *   simulate-recording OUT.plm SECONDS PHONE_PPM CARD_PPM [unsynced]
 *
 * The phone's datagrams cross a network with 0 to 20 ms of delay and 5% loss into the real
 * receiver. The sound card's timestamps have 2 ms of noise either way, and it drops out once, half
 * way. Every two seconds the jaw opens for one frame, and at that instant the audio clicks. From
 * the receiver to the muxer it is what `plug record` runs. Each minute it prints the KiB that are
 * allocated, and those resident.
 */
#include "gstplugstream.h"
#include "net/receiver.h"
#include "net/trackers/livelink.h"

#include <gst/check/gsttestclock.h>
#include <malloc.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

#define FRAME_RATE 60
#define FRAMES_PER_MARK 120
#define PHONE_START 0.7
#define MAX_DELAY 0.02
#define LOSS 0.05
#define LATENCY (250 * GST_MSECOND)

#define SAMPLE_RATE 8000
#define BUFFER_SIZE 160
#define AUDIO_CAPS "audio/x-raw,format=S16LE,layout=interleaved,channels=1,rate=8000"
#define CARD_START 0.3
#define STAMP_NOISE 0.002
#define DROPOUT 1.3

#define OUTPUT "plumemux name=mux ! filesink name=file sync=false async=false "
#define SYNCED \
  OUTPUT "plugaudiosync name=sync identity name=face ! sync.sink_0 identity name=voice ! " \
         "sync.audio_sink sync.src_0 ! plugcurvefit ! mux.plug_0 sync.audio_src ! mux.audio_0"
#define UNSYNCED OUTPUT "plugcurvefit name=face ! mux.plug_0 identity name=voice ! mux.audio_0"

typedef struct {
  double arrival;
  GBytes *bytes;
} Datagram;

/* Times are seconds on the computer's clock. */
typedef struct {
  double length, frame_rate, sample_rate;
  GRand *random;
  GstPad *face, *voice;

  gpointer phone;
  guint64 n_frames;
  GQueue network; /* of Datagram, by arrival */
  PlugReceiver *receiver;
  gboolean has_caps;
} Simulation;

static guint64
to_ns (double seconds)
{
  return (guint64) llround (seconds * GST_SECOND);
}

static double
time_of_frame (const Simulation *sim, guint64 frame)
{
  return PHONE_START + (double) frame / sim->frame_rate;
}

static int
compare_arrivals (gconstpointer a, gconstpointer b, gpointer data)
{
  return ((const Datagram *) a)->arrival < ((const Datagram *) b)->arrival ? -1 : 1;
}

static void
enter_network (const guint8 *data, gsize size, gpointer user_data)
{
  Simulation *sim = user_data;

  if (g_rand_double (sim->random) < LOSS)
    return;

  Datagram *datagram = g_new (Datagram, 1);

  datagram->arrival = time_of_frame (sim, sim->n_frames) + MAX_DELAY * g_rand_double (sim->random);
  datagram->bytes = g_bytes_new (data, size);
  g_queue_insert_sorted (&sim->network, datagram, compare_arrivals, NULL);
}

static void
start_phone (Simulation *sim)
{
  static const PlugProtocolOptions options;
  g_autoptr (PlugHeader) header = plug_header_new ("face");

  plug_header_add_value (header, "JawOpen", PLUG_KIND_SCALAR, PLUG_NONE, 0);
  plug_header_add_value (header, "HeadYaw", PLUG_KIND_SCALAR, PLUG_NONE, 0);
  plug_header_seal (header, NULL);
  sim->phone = plug_livelink_protocol.writer_new (&options, enter_network, sim);
  plug_livelink_protocol.set_header (sim->phone, header, 1, NULL);
}

static void
run_phone (Simulation *sim, double until)
{
  for (; time_of_frame (sim, sim->n_frames) < until; sim->n_frames++) {
    float values[] = { sim->n_frames % FRAMES_PER_MARK == 0 ? 1 : 0,
      (float) sin ((double) sim->n_frames / 50) };

    plug_livelink_protocol.write (
        sim->phone, gst_util_uint64_scale (sim->n_frames, GST_SECOND, FRAME_RATE), values, NULL);
  }
}

static void
start_stream (GstPad *pad, GstCaps *caps)
{
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  gst_pad_push_event (pad, gst_event_new_stream_start (GST_PAD_NAME (pad)));
  gst_pad_push_event (pad, gst_event_new_caps (caps));
  gst_pad_push_event (pad, gst_event_new_segment (&segment));
  gst_caps_unref (caps);
}

static void
push_received (Simulation *sim)
{
  for (PlugNetItem *item; (item = plug_receiver_pop (sim->receiver)); plug_net_item_free (item)) {
    const PlugHeader *header = item->packet.setup->header;

    if (!sim->has_caps)
      start_stream (sim->face, gst_plug_caps_new (GST_PLUG_RAW, header));
    sim->has_caps = TRUE;
    if (item->kind == PLUG_NET_DATA)
      gst_pad_push (sim->face,
          gst_plug_frame_new (header, g_bytes_get_data (item->packet.data, NULL), item->packet.time,
              item->packet.duration));
    else if (item->kind == PLUG_NET_GAP)
      gst_pad_push_event (sim->face, gst_event_new_gap (item->packet.time, item->packet.duration));
  }
}

static void
run_network (Simulation *sim, double until)
{
  static const PlugAddress phone = { .port = 1 };
  Datagram *next;

  while ((next = g_queue_peek_head (&sim->network)) != NULL && next->arrival < until) {
    plug_receiver_add (sim->receiver, g_bytes_get_data (next->bytes, NULL),
        g_bytes_get_size (next->bytes), &phone, to_ns (next->arrival));
    g_bytes_unref (next->bytes);
    g_free (g_queue_pop_head (&sim->network));
  }
  if (isfinite (until))
    plug_receiver_advance (sim->receiver, to_ns (until));
  else
    plug_receiver_finish (sim->receiver);
  push_received (sim);
}

static void
capture_audio (Simulation *sim, double start)
{
  gint16 samples[BUFFER_SIZE] = { 0 };
  double mark = round ((start - PHONE_START) * sim->frame_rate / FRAMES_PER_MARK);
  double click = round (
      (time_of_frame (sim, (guint64) fmax (mark, 0) * FRAMES_PER_MARK) - start) * sim->sample_rate);

  if (start >= sim->length / 2 && start < sim->length / 2 + DROPOUT)
    return;
  if (click >= 0 && click < BUFFER_SIZE)
    samples[(int) click] = GINT16_TO_LE (G_MAXINT16);

  GstBuffer *buffer = gst_buffer_new_memdup (samples, sizeof samples);

  GST_BUFFER_PTS (buffer) =
      to_ns (start + g_rand_double_range (sim->random, -STAMP_NOISE, STAMP_NOISE));
  GST_BUFFER_DURATION (buffer) = BUFFER_SIZE * GST_SECOND / SAMPLE_RATE;
  gst_pad_push (sim->voice, buffer);
}

static void
print_memory (void)
{
  g_autofree char *pages = NULL;
  long resident = 0;
  gsize allocated = 0;

#ifdef __GLIBC__
  struct mallinfo2 heap = mallinfo2 ();

  allocated = heap.uordblks + heap.hblkhd;
#endif
  if (g_file_get_contents ("/proc/self/statm", &pages, NULL, NULL))
    resident = strtol (strchr (pages, ' '), NULL, 10) * sysconf (_SC_PAGESIZE);
  printf ("%zu %ld\n", allocated / 1024, resident / 1024);
}

static void
run (Simulation *sim, GstTestClock *clock)
{
  double step = BUFFER_SIZE / sim->sample_rate;

  start_stream (sim->voice, gst_caps_from_string (AUDIO_CAPS));
  for (guint64 i = 1; CARD_START + (double) i * step < sim->length + step; i++) {
    double now = CARD_START + (double) i * step;
    GstClockID timer;

    gst_test_clock_set_time (clock, to_ns (now));
    while ((timer = gst_test_clock_process_next_clock_id (clock)) != NULL)
      gst_clock_id_unref (timer);
    run_phone (sim, now);
    run_network (sim, now);
    capture_audio (sim, now - step);
    if (floor (now / 60) > floor ((now - step) / 60))
      print_memory ();
  }
  run_network (sim, INFINITY);
  gst_pad_push_event (sim->face, gst_event_new_eos ());
  gst_pad_push_event (sim->voice, gst_event_new_eos ());
}

static gboolean
answer_as_live (GstPad *pad, GstObject *parent, GstQuery *query)
{
  if (GST_QUERY_TYPE (query) != GST_QUERY_LATENCY)
    return gst_pad_query_default (pad, parent, query);
  gst_query_set_latency (query, TRUE, LATENCY, GST_CLOCK_TIME_NONE);
  return TRUE;
}

static GstPad *
feed_element (GstElement *pipeline, const char *name)
{
  g_autoptr (GstElement) element = gst_bin_get_by_name (GST_BIN (pipeline), name);
  g_autoptr (GstPad) sinkpad = gst_element_get_static_pad (element, "sink");
  GstPad *pad = gst_object_ref_sink (gst_pad_new (name, GST_PAD_SRC));

  gst_pad_set_query_function (pad, answer_as_live);
  gst_pad_set_active (pad, TRUE);
  gst_pad_link_full (pad, sinkpad, GST_PAD_LINK_CHECK_NOTHING);
  return pad;
}

static void
record (Simulation *sim, GstElement *pipeline, GError **error)
{
  g_autoptr (GstClock) clock = gst_test_clock_new ();
  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline);
  g_autoptr (GstPad) face = sim->face = feed_element (pipeline, "face");
  g_autoptr (GstPad) voice = sim->voice = feed_element (pipeline, "voice");

  gst_pipeline_use_clock (GST_PIPELINE (pipeline), clock);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  start_phone (sim);
  run (sim, GST_TEST_CLOCK (clock));
  plug_livelink_protocol.writer_free (sim->phone);

  g_autoptr (GstMessage) message =
      gst_bus_timed_pop_filtered (bus, GST_CLOCK_TIME_NONE, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);

  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR)
    gst_message_parse_error (message, error, NULL);
  gst_element_set_state (pipeline, GST_STATE_NULL);
}

int
main (int argc, char **argv)
{
  gst_init (&argc, &argv);
  if (argc < 5) {
    fprintf (stderr, "usage: %s OUT.plm SECONDS PHONE_PPM CARD_PPM [unsynced]\n", argv[0]);
    return 2;
  }

  g_autoptr (GError) error = NULL;
  g_autoptr (GRand) random = g_rand_new_with_seed (g_str_hash (argv[3]));
  g_autoptr (PlugReceiver) receiver =
      plug_receiver_new (&(PlugReceiverSettings){ .latency = LATENCY }, NULL);
  g_autoptr (GstElement) pipeline = gst_parse_launch (argc > 5 ? UNSYNCED : SYNCED, &error);
  Simulation sim = {
    .length = g_ascii_strtod (argv[2], NULL),
    .frame_rate = FRAME_RATE * (1 + g_ascii_strtod (argv[3], NULL) / 1e6),
    .sample_rate = SAMPLE_RATE * (1 + g_ascii_strtod (argv[4], NULL) / 1e6),
    .random = random,
    .receiver = receiver,
  };

  if (error == NULL) {
    gst_child_proxy_set (GST_CHILD_PROXY (pipeline), "file::location", argv[1], NULL);
    record (&sim, pipeline, &error);
  }
  if (error != NULL)
    fprintf (stderr, "%s\n", error->message);
  return error != NULL;
}
