#include "sync/sender-clock.h"
#include "suite.h"

#include <math.h>

#define SECOND 1e9
#define LATENCY 50000000

typedef struct {
  double truth; /* when it was sent, on the local clock */
  PlugStamp stamp;
  double mapped;
  double released;
} Packet;

static guint64
to_ns (double seconds)
{
  return (guint64) llround (seconds * SECOND);
}

/* @seconds of packets from a sender whose clock is fast by @ppm, with delays up to @jitter. */
static GArray *
make_packets (double seconds, double rate, double ppm, double jitter)
{
  g_autoptr (GRand) random = g_rand_new_with_seed ((guint32) (seconds + ppm + 5000));
  GArray *packets = g_array_new (FALSE, FALSE, sizeof (Packet));

  for (guint i = 0; i < seconds * rate; i++) {
    Packet packet = { .truth = 1 + i / rate / (1 + ppm / 1e6) };

    packet.stamp.sent = (gint64) to_ns (5000 + i / rate);
    packet.stamp.arrival = to_ns (packet.truth + jitter * g_rand_double (random));
    g_array_append_val (packets, packet);
  }
  return packets;
}

static Packet *
first (GArray *packets)
{
  return (Packet *) packets->data;
}

static Packet *
end (GArray *packets)
{
  return first (packets) + packets->len;
}

static int
compare_arrivals (gconstpointer a, gconstpointer b)
{
  const PlugStamp *x = a, *y = b;

  return (x->arrival > y->arrival) - (x->arrival < y->arrival);
}

/* Does what a receiver does. Checks that times rise, and returns the drift. */
static double
receive (GArray *packets)
{
  g_autoptr (PlugSenderClock) clock = plug_sender_clock_new ();
  g_autoptr (GArray) stamps = g_array_new (FALSE, FALSE, sizeof (PlugStamp));
  guint64 previous = G_MAXUINT64, now = 0;
  guint observed = 0;

  for (Packet *packet = first (packets); packet < end (packets); packet++)
    g_array_append_val (stamps, packet->stamp);
  g_array_sort (stamps, compare_arrivals);

  for (Packet *packet = first (packets); packet < end (packets); packet++) {
    for (; observed < stamps->len; observed++) {
      PlugStamp next = g_array_index (stamps, PlugStamp, observed);

      if (next.arrival > packet->stamp.arrival &&
          next.arrival > plug_sender_clock_get_due (clock, packet->stamp, LATENCY))
        break;
      plug_sender_clock_observe (clock, next);
      now = next.arrival;
    }

    guint64 due = plug_sender_clock_get_due (clock, packet->stamp, LATENCY);
    guint64 time = plug_sender_clock_map (clock, packet->stamp, previous);

    if (previous != G_MAXUINT64 && time <= previous)
      ck_abort_msg ("time falls at %f s", packet->truth);
    previous = time;
    packet->mapped = (double) time / SECOND;
    packet->released = (double) MAX (now, due) / SECOND;
  }
  return plug_sender_clock_get_drift (clock);
}

static double
worst_error (GArray *packets, double from, double to)
{
  double worst = 0;

  for (Packet *packet = first (packets); packet < end (packets); packet++) {
    if (packet->truth >= from && packet->truth < to)
      worst = MAX (worst, fabs (packet->mapped - packet->truth));
  }
  return worst;
}

/* The last is a sender that counts 60 frames a second and sends 59.9. */
static const double drifts[] = { 0, 200, -200, -1667 };

START_TEST (jitter_and_drift_do_not_reach_the_times)
{
  g_autoptr (GArray) packets = make_packets (600, 60, drifts[_i], 0.02);

  ck_assert_double_eq_tol (receive (packets), drifts[_i], 3);
  ck_assert_double_lt (worst_error (packets, 11, INFINITY), 0.0005);
  for (Packet *p = first (packets) + 1; p->truth < 590; p++)
    ck_assert_double_eq_tol (p->mapped - p[-1].mapped, p->truth - p[-1].truth, 0.00035);
}
END_TEST

static const double jumps[] = { -5020, 3600, -2, 2, -0.3, 0.3, 4e9 };

START_TEST (a_jump_of_the_clock_leaves_no_mark)
{
  g_autoptr (GArray) packets = make_packets (60, 60, 150, 0.004);

  for (Packet *packet = first (packets); packet < end (packets); packet++)
    packet->stamp.sent += packet->truth > 21 ? llround (jumps[_i] * SECOND) : 0;
  ck_assert_double_eq_tol (receive (packets), 150, 5);
  ck_assert_double_lt (worst_error (packets, 11, INFINITY), 0.002);
  ck_assert_double_lt (worst_error (packets, 25, INFINITY), 0.0003);
}
END_TEST

START_TEST (a_small_step_is_eased_in)
{
  g_autoptr (GArray) packets = make_packets (120, 60, -100, 0.004);

  for (Packet *packet = first (packets); packet < end (packets); packet++)
    packet->stamp.sent += packet->truth > 70 ? (_i == 0 ? 40000000 : -40000000) : 0;
  receive (packets);
  ck_assert_double_lt (worst_error (packets, 11, INFINITY), 0.041);
  ck_assert_double_lt (worst_error (packets, 88, INFINITY), 0.0003);
}
END_TEST

/* The backlog comes at once, or at twice the usual pace. */
START_TEST (frames_that_were_held_up_keep_their_times)
{
  g_autoptr (GArray) packets = make_packets (40, 60, 100, 0.002);
  double hold_up = _i == 0 ? 0.5 : 3, pace = _i == 0 ? 0.001 : 0.5;

  for (Packet *packet = first (packets); packet < end (packets); packet++) {
    if (packet->truth > 20)
      packet->stamp.arrival =
          MAX (packet->stamp.arrival, to_ns (20 + hold_up + pace * (packet->truth - 20)));
  }
  receive (packets);
  ck_assert_double_lt (worst_error (packets, 11, INFINITY), 0.0002);
  for (Packet *packet = first (packets); packet < end (packets); packet++) {
    if (packet->truth > 20 + 2 * hold_up)
      ck_assert_double_eq_tol (packet->released - packet->truth, LATENCY / SECOND, 0.001);
  }
}
END_TEST

/* The sender's clock stops with it, or runs on. */
START_TEST (a_stall_keeps_its_length)
{
  g_autoptr (GArray) packets = make_packets (40, 60, -1667, 0.002);

  for (Packet *packet = first (packets); packet < end (packets); packet++) {
    if (packet->truth > 20) {
      packet->truth += 2;
      packet->stamp.arrival += to_ns (2);
      packet->stamp.sent += _i == 0 ? 0 : (gint64) to_ns (2 * 59.9 / 60);
    }
  }
  receive (packets);
  ck_assert_double_lt (worst_error (packets, 11, INFINITY), 0.0005);
}
END_TEST

START_TEST (one_wild_stamp_disturbs_no_other)
{
  g_autoptr (GArray) packets = make_packets (30, 60, 0, 0.002);
  Packet *wild = &g_array_index (packets, Packet, 1200);

  wild->stamp.sent = _i == 0 ? G_MAXINT64 : G_MININT64 + 1;
  receive (packets);
  ck_assert_double_eq_tol (wild->mapped, wild->truth, 0.017);
  wild->mapped = wild->truth;
  ck_assert_double_lt (worst_error (packets, 11, INFINITY), 0.0002);
}
END_TEST

static const struct {
  double origin, jitter, limit;
} floats[] = {
  { 86400, 0.0002, 0.0005 },                        /* steps of 7.8 ms, on a quiet network */
  { 86400, 0.02, 0.009 }, { 1.8e9, 0.002, 0.0021 }, /* steps of 128 s */
};

START_TEST (coarse_times_do_no_harm)
{
  g_autoptr (GArray) packets = make_packets (300, 60, 50, floats[_i].jitter);

  for (Packet *packet = first (packets); packet < end (packets); packet++) {
    float seconds = (float) (floats[_i].origin + (double) packet->stamp.sent / SECOND);

    packet->stamp.sent = (gint64) to_ns (seconds);
    packet->stamp.resolution = to_ns (nextafterf (seconds, INFINITY) - seconds);
  }
  receive (packets);
  ck_assert_double_lt (worst_error (packets, 11, INFINITY), floats[_i].limit);
}
END_TEST

START_TEST (arrival_is_the_fallback)
{
  g_autoptr (GArray) packets = make_packets (2, 60, 0, 0.01);

  for (Packet *packet = first (packets); packet < end (packets); packet++)
    packet->stamp.sent = PLUG_UNSTAMPED;
  receive (packets);
  for (Packet *packet = first (packets); packet < end (packets); packet++)
    ck_assert_uint_eq (to_ns (packet->mapped), packet->stamp.arrival);
}
END_TEST

START_TEST (a_take_sent_all_at_once_keeps_its_spacing)
{
  g_autoptr (GArray) packets = make_packets (3, 60, 0, 0);

  for (Packet *packet = first (packets); packet < end (packets); packet++)
    packet->stamp.arrival = to_ns (0.5 + packet->truth / 1000);
  receive (packets);
  for (guint i = 1; i < packets->len; i++) {
    Packet *packet = &g_array_index (packets, Packet, i);

    ck_assert_double_eq_tol (packet->mapped - packet[-1].mapped, 1.0 / 60, 0.0004);
  }
}
END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_loop_test (tests, jitter_and_drift_do_not_reach_the_times, 0, G_N_ELEMENTS (drifts));
  tcase_add_loop_test (tests, a_jump_of_the_clock_leaves_no_mark, 0, G_N_ELEMENTS (jumps));
  tcase_add_loop_test (tests, a_small_step_is_eased_in, 0, 2);
  tcase_add_loop_test (tests, frames_that_were_held_up_keep_their_times, 0, 2);
  tcase_add_loop_test (tests, a_stall_keeps_its_length, 0, 2);
  tcase_add_loop_test (tests, one_wild_stamp_disturbs_no_other, 0, 2);
  tcase_add_loop_test (tests, coarse_times_do_no_harm, 0, G_N_ELEMENTS (floats));
  tcase_add_test (tests, arrival_is_the_fallback);
  tcase_add_test (tests, a_take_sent_all_at_once_keeps_its_spacing);
}
