/* Measures what recordings cost on the network, and how they come through loss. The sender and the
 * receiver are those of the elements, on a simulated network and clock.
 *
 *   net-traffic FACE.csv BODY.bvh...
 */
#include "takes.h"

#include "codec/delta/delta.h"
#include "model/difference.h"
#include "net/receiver.h"
#include "net/sender.h"

#include <math.h>

#define SECOND G_GUINT64_CONSTANT (1000000000)
#define LATENCY (SECOND / 20)
#define N_SEEDS 20
#define LOSS 0.1
#define OUTAGE (2 * SECOND)

/* Bytes a frame, for each clip. */
#define AVATAR_TARGET 65
#define SKELETON_TARGET 75

static const PlugBound coarse = { 0.005, 0.005 };
static const PlugBound fine = { 0.001, 0.001 };

typedef struct {
  GBytes *data;
  guint64 time;
  gboolean is_frame;
} Datagram;

typedef struct {
  const Take *take;
  GArray *datagrams;
  guint64 time;
  gsize n_bytes;
  gsize frame_bytes[2]; /* of delta packets, by whether they are keyframes */
} Traffic;

/* What the network loses: a share at random, and all within a span. */
typedef struct {
  guint32 seed;
  double loss;
  guint64 outage_start;
  guint64 outage_end;
} Network;

typedef struct {
  guint n_arrived;
  guint n_decoded;
  guint n_outside_bound;
  guint64 resumed; /* when a frame first came out after the outage, or 0 */
} Outcome;

static void
clear_datagram (gpointer datagram)
{
  g_bytes_unref (((Datagram *) datagram)->data);
}

static void
record_datagram (const guint8 *data, gsize size, gpointer user_data)
{
  Traffic *traffic = user_data;
  Datagram datagram = { g_bytes_new (data, size), traffic->time, FALSE };

  g_array_append_val (traffic->datagrams, datagram);
  traffic->n_bytes += size;
}

static void
send_take (Traffic *traffic, const Take *take, PlugBound bound)
{
  g_autoptr (PlugDeltaEncoder) encoder = plug_delta_encoder_new (take->header, bound, NULL);
  g_autoptr (PlugSetup) setup =
      plug_setup_new (PLUG_ENCODING_DELTA, plug_delta_encoder_get_header (encoder));
  g_autoptr (PlugSender) sender = plug_sender_new (
      &(PlugSenderSettings){ .protocol = &plug_own_protocol }, record_datagram, traffic, NULL);
  GArray *datagrams = g_array_new (FALSE, FALSE, sizeof (Datagram));

  g_array_set_clear_func (datagrams, clear_datagram);
  *traffic = (Traffic){ .take = take, .datagrams = datagrams };
  plug_sender_set_setup (sender, setup, NULL);
  for (guint i = 0; i < take->clip->n_frames; i++) {
    g_autoptr (GBytes) packet =
        plug_delta_encode (encoder, plug_clip_frame (take->clip, i), i % TAKE_RATE == 0);
    gsize size;
    const guint8 *data = g_bytes_get_data (packet, &size);

    traffic->frame_bytes[plug_delta_is_keyframe (data, size)] += size;
    traffic->time = take->clip->times[i];
    plug_sender_send (sender, &(PlugPacket){ .time = traffic->time, .data = packet }, NULL);
    g_array_index (datagrams, Datagram, datagrams->len - 1).is_frame = TRUE;
  }
}

static gboolean
is_within_bound (const Take *take, guint64 time, const float *frame)
{
  g_autoptr (PlugPose) original_pose = plug_pose_new (take->header);
  g_autoptr (PlugPose) pose = plug_pose_new (take->header);
  guint index = (guint) lround ((double) time * TAKE_RATE / SECOND);
  PlugDifference error =
      plug_frame_difference (original_pose, plug_clip_frame (take->clip, index), pose, frame);

  return error.scalar <= coarse.tolerance && error.distance <= coarse.distance;
}

static Outcome
receive (const Traffic *traffic, Network network)
{
  const PlugReceiverSettings settings = { .latency = LATENCY, .drop_late = TRUE };
  g_autoptr (PlugReceiver) receiver = plug_receiver_new (&settings, NULL);
  g_autoptr (PlugDeltaDecoder) decoder = NULL;
  g_autoptr (GRand) random = g_rand_new_with_seed (network.seed);
  g_autofree float *frame = g_new (float, traffic->take->header->n_values);
  Outcome outcome = { 0 };
  guint next = 0;

  for (guint64 now = 0; now <= traffic->time + LATENCY + SECOND / 100; now += SECOND / 100) {
    for (; next < traffic->datagrams->len; next++) {
      const Datagram *datagram = &g_array_index (traffic->datagrams, Datagram, next);

      if (datagram->time > now)
        break;
      if (g_rand_double (random) < network.loss ||
          (datagram->time >= network.outage_start && datagram->time < network.outage_end))
        continue;
      outcome.n_arrived += datagram->is_frame;
      plug_receiver_add (receiver, g_bytes_get_data (datagram->data, NULL),
          g_bytes_get_size (datagram->data), &(PlugAddress){ 0 }, datagram->time);
    }
    plug_receiver_advance (receiver, now);

    for (PlugNetItem *item; (item = plug_receiver_pop (receiver)); plug_net_item_free (item)) {
      if (decoder == NULL)
        decoder = plug_delta_decoder_new (item->packet.setup->header, NULL);
      if (item->kind != PLUG_NET_DATA ||
          !plug_delta_decode (decoder, g_bytes_get_data (item->packet.data, NULL),
              g_bytes_get_size (item->packet.data), frame))
        continue;
      outcome.n_decoded++;
      outcome.n_outside_bound += !is_within_bound (traffic->take, item->packet.time, frame);
      if (outcome.resumed == 0 && item->packet.time + SECOND / 1000 >= network.outage_end)
        outcome.resumed = now;
    }
  }
  return outcome;
}

typedef struct {
  guint target;
  guint n_clips;
  guint n_over_target;
  double worst_rate;
  char worst_name[64];

  guint n_frames;
  gsize frame_bytes[2];
  gsize coarse_bytes;
  gsize fine_bytes;
  Outcome lossy;
  guint64 longest_join;
  guint64 longest_recovery;
} Totals;

static void
measure_loss (const Traffic *traffic, Totals *totals)
{
  for (guint32 seed = 0; seed < N_SEEDS; seed++) {
    Outcome outcome = receive (traffic, (Network){ totals->n_frames + seed, LOSS, 0, 0 });

    totals->lossy.n_arrived += outcome.n_arrived;
    totals->lossy.n_decoded += outcome.n_decoded;
    totals->lossy.n_outside_bound += outcome.n_outside_bound;
  }
}

static guint64
measure_wait (const Traffic *traffic, guint64 start, guint64 end)
{
  Outcome outcome = receive (traffic, (Network){ .outage_start = start, .outage_end = end });

  return (outcome.resumed != 0 ? outcome.resumed : traffic->time) - end;
}

/* Tries a join, and the end of an outage, just after each of the frames of a few seconds. */
static void
measure_waits (const Traffic *traffic, Totals *totals)
{
  for (guint64 end = OUTAGE + SECOND / 2 + SECOND / 300;
       end < 2 * OUTAGE && end + OUTAGE < traffic->time; end += SECOND / TAKE_RATE) {
    guint64 join = measure_wait (traffic, 0, end);
    guint64 recovery = measure_wait (traffic, end - OUTAGE, end);

    totals->longest_join = MAX (totals->longest_join, join);
    totals->longest_recovery = MAX (totals->longest_recovery, recovery);
  }
}

static void
count_bytes (const Traffic *traffic, Totals *totals)
{
  const Take *take = traffic->take;
  double rate = (double) traffic->n_bytes / take->clip->n_frames;

  totals->n_clips++;
  totals->n_over_target += rate > totals->target;
  if (rate > totals->worst_rate) {
    totals->worst_rate = rate;
    g_strlcpy (totals->worst_name, take->header->name, sizeof totals->worst_name);
  }
  totals->n_frames += take->clip->n_frames;
  totals->coarse_bytes += traffic->n_bytes;
  totals->frame_bytes[FALSE] += traffic->frame_bytes[FALSE];
  totals->frame_bytes[TRUE] += traffic->frame_bytes[TRUE];
}

static void
measure (const Take *take, Totals *totals)
{
  Traffic traffic;
  guint n_frames = take->clip->n_frames;

  send_take (&traffic, take, fine);
  gsize fine_bytes = traffic.n_bytes;

  g_array_unref (traffic.datagrams);
  send_take (&traffic, take, coarse);
  g_print ("  %14.1f %6.1f", (double) traffic.n_bytes / n_frames, (double) fine_bytes / n_frames);
  count_bytes (&traffic, totals);
  totals->fine_bytes += fine_bytes;
  measure_loss (&traffic, totals);
  measure_waits (&traffic, totals);
  g_array_unref (traffic.datagrams);
}

static void
report (const char *what, const Totals *totals)
{
  g_print ("\n%s\n", what);
  g_print ("  bytes a frame: %.1f at 5 mm and 0.005, %.1f at 1 mm and 0.001\n",
      (double) totals->coarse_bytes / totals->n_frames,
      (double) totals->fine_bytes / totals->n_frames);
  g_print ("  at 5 mm: %.1f in keyframes, %.1f in other frames, %.1f in envelopes and headers\n",
      (double) totals->frame_bytes[TRUE] / totals->n_frames,
      (double) totals->frame_bytes[FALSE] / totals->n_frames,
      (double) (totals->coarse_bytes - totals->frame_bytes[TRUE] - totals->frame_bytes[FALSE]) /
          totals->n_frames);
  g_print ("  target %u for each clip: the worst is %s with %.1f, and %u of %u are over\n",
      totals->target, totals->worst_name, totals->worst_rate, totals->n_over_target,
      totals->n_clips);
  g_print ("  10%% loss: %.2f%% of the frames that arrive decode, %u outside the bound\n",
      100.0 * totals->lossy.n_decoded / totals->lossy.n_arrived, totals->lossy.n_outside_bound);
  g_print ("  longest wait for a frame: %.2f s on joining, %.2f s after a 2 s outage\n",
      (double) totals->longest_join / SECOND, (double) totals->longest_recovery / SECOND);
}

static gboolean
run (char **paths, GError **error)
{
  g_autoptr (Take) face = take_load (paths[0], error);
  Totals avatars = { .target = AVATAR_TARGET };
  Totals skeletons = { .target = SKELETON_TARGET };

  if (face == NULL)
    return FALSE;
  g_print ("UDP payload in bytes a frame, at 30 Hz\n");
  g_print ("clip     frames    avatar: 5 mm   1 mm  skeleton: 5 mm   1 mm\n");
  for (guint i = 1; paths[i] != NULL; i++) {
    g_autoptr (Take) body = take_load (paths[i], error);
    g_autoptr (Take) avatar = body != NULL ? take_make_avatar (body, face, error) : NULL;

    if (avatar == NULL)
      return FALSE;
    g_print ("%-8s %6u", body->header->name, body->clip->n_frames);
    measure (avatar, &avatars);
    measure (body, &skeletons);
    g_print ("\n");
  }
  report ("Avatar: the root, 20 bones and 10 blend shapes", &avatars);
  report ("Skeleton: every joint", &skeletons);
  return TRUE;
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;

  if (argc < 3) {
    g_printerr ("usage: %s FACE.csv BODY.bvh...\n", argv[0]);
    return 2;
  }
  if (!run (argv + 1, &error)) {
    g_printerr ("%s\n", error->message);
    return 1;
  }
  return 0;
}
