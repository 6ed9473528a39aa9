#include "model/space.h"
#include "suite.h"

#include "../measure.h"
#include "base/wire.h"
#include "codec/delta/coder.h"
#include "codec/delta/delta.h"
#include "model/frame.h"

#define MAX_VALUES 512
#define KEYFRAME_INTERVAL 30

static const PlugBound usual = { 0.001, 0.001 };

/* An encoder, a decoder, and what it takes to compare the two ends. */
typedef struct {
  PlugHeader *header;
  PlugBound bound;
  PlugDeltaEncoder *encoder;
  PlugDeltaDecoder *decoder;
  guint n_frames;
  float frame[MAX_VALUES];
  float decoded[MAX_VALUES];
} Link;

static Link *
link_new (PlugHeader *header, PlugBound bound)
{
  Link *link = g_new0 (Link, 1);

  link->header = sealed (header);
  link->bound = bound;
  link->encoder = plug_delta_encoder_new (header, bound, NULL);
  link->decoder = plug_delta_decoder_new (plug_delta_encoder_get_header (link->encoder), NULL);
  ck_assert_uint_le (header->n_values, MAX_VALUES);
  memcpy (link->frame, header->defaults, header->n_values * sizeof (float));
  return link;
}

static void
link_free (Link *link)
{
  plug_delta_decoder_free (link->decoder);
  plug_delta_encoder_free (link->encoder);
  plug_header_unref (link->header);
  g_free (link);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Link, link_free)

static GBytes *
encode (Link *link)
{
  return plug_delta_encode (link->encoder, link->frame, link->n_frames++ % KEYFRAME_INTERVAL == 0);
}

/* Whatever decodes must be within the bound of @original. */
static gboolean
decode (Link *link, GBytes *packet, const float *original)
{
  gsize size;
  const guint8 *data = g_bytes_get_data (packet, &size);

  if (!plug_delta_decode (link->decoder, data, size, link->decoded))
    return FALSE;

  double scalar = measure_values (link->header, original, link->decoded);
  double distance = measure_distance (link->header, original, link->decoded);

  if (scalar > link->bound.tolerance || distance > link->bound.distance)
    ck_abort_msg ("frame %u is off by %g and %g m", link->n_frames, scalar, distance);
  if (plug_bound_is_lossless (link->bound))
    ck_assert_mem_eq (original, link->decoded, link->header->n_values * sizeof (float));
  return TRUE;
}

static gsize
pass_frame (Link *link)
{
  g_autoptr (GBytes) packet = encode (link);

  ck_assert (decode (link, packet, link->frame));
  return g_bytes_get_size (packet);
}

static float *
values_of (const Link *link, float *frame, int property)
{
  return frame + link->header->properties[property].offset;
}

static PlugVec
random_vec (GRand *random, double size)
{
  double x = g_rand_double_range (random, -size, size);
  double y = g_rand_double_range (random, -size, size);

  return (PlugVec){ x, y, g_rand_double_range (random, -size, size) };
}

static PlugQuat
random_turn (GRand *random, double size)
{
  PlugVec axis = random_vec (random, size);

  return plug_quat_normalize ((PlugQuat){ axis.x, axis.y, axis.z, 1 });
}

/* @wild adds scales, uneven and mirroring, and parents that change. */
static PlugHeader *
random_header (GRand *random, gboolean wild)
{
  PlugHeader *header = plug_header_new ("test");

  for (int i = 0; i < 24; i++) {
    PlugTransform rest = PLUG_TRANSFORM_IDENTITY;
    int parent = i == 0 ? PLUG_NONE : g_rand_int_range (random, MAX (i - 3, 0), i);

    plug_vec_store (random_vec (random, i % 5 == 4 ? 0 : 0.3), rest.translation);
    plug_quat_store (random_turn (random, i % 3 == 0 ? 3 : 0), rest.rotation);
    if (wild && i % 7 == 2)
      plug_vec_store (random_vec (random, 4), rest.scale);
    plug_header_add_node (header, "node", parent, &rest);
    if (i == 0 || g_rand_int_range (random, 0, 4) == 0)
      plug_header_add_motion (header, i, PLUG_KIND_TRANSLATION);
    if (g_rand_int_range (random, 0, 5) != 0)
      plug_header_add_motion (header, i, PLUG_KIND_ROTATION);
    if (wild && i % 6 == 1)
      plug_header_add_motion (header, i, PLUG_KIND_SCALE);
    if (wild && i % 8 == 5)
      plug_header_add_value (header, "parent", PLUG_KIND_DISCRETE, i, (float) parent);
  }
  for (int i = 0; i < 6; i++)
    plug_header_add_value (header, "shape", PLUG_KIND_SCALAR, PLUG_NONE, 0);
  return header;
}

static void
move_randomly (Link *link, GRand *random)
{
  for (guint i = 0; i < link->header->n_properties; i++) {
    PlugKind kind = link->header->properties[i].kind;
    float *values = values_of (link, link->frame, (int) i);

    if (i % 4 == 3 && link->n_frames < 50)
      continue;
    if (kind == PLUG_KIND_ROTATION) {
      PlugQuat turned = plug_quat_multiply (plug_quat_load (values), random_turn (random, 0.1));

      plug_quat_store (plug_quat_normalize (turned), values);
    } else if (plug_kind_is_motion (kind)) {
      plug_vec_store (plug_vec_add (plug_vec_load (values), random_vec (random, 0.05)), values);
    } else if (kind == PLUG_KIND_SCALAR) {
      values[0] += (float) g_rand_double_range (random, -0.1, 0.1);
    } else if (g_rand_int_range (random, 0, 10) == 0) {
      values[0] = (float) g_rand_int_range (random, -1, (int) link->header->n_nodes);
    }
  }
}

START_TEST (random_rigs_keep_the_bound)
{
  static const PlugBound bounds[] = { { 0.001, 0.001 }, { 0.005, 0.005 }, { 1e-7, 1e-7 },
    { 0.5, 0.2 }, { 0, 0.0001 }, { 0.01, 0 }, { 0, 0 } };
  g_autoptr (GRand) random = g_rand_new_with_seed ((guint32) _i);
  g_autoptr (Link) link =
      link_new (random_header (random, _i % 2 == 1), bounds[_i % G_N_ELEMENTS (bounds)]);

  for (guint i = 0; i < 100; i++) {
    move_randomly (link, random);
    pass_frame (link);
  }
}
END_TEST

START_TEST (three_lost_packets_cost_no_others)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  g_autoptr (Link) link = link_new (random_header (random, _i == 1), usual);

  for (guint i = 0; i < 200; i++) {
    move_randomly (link, random);

    g_autoptr (GBytes) packet = encode (link);

    if (i % 4 == 2)
      ck_assert (decode (link, packet, link->frame));
  }
}
END_TEST

START_TEST (an_opening_rest_pose_costs_only_the_first_keyframes)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (6);
  g_autoptr (Link) link = link_new (random_header (random, FALSE), usual);

  for (guint i = 0; i < 5; i++) {
    if (i == 1) {
      link->n_frames = 2 * KEYFRAME_INTERVAL + 1; /* by when everything moves */
      move_randomly (link, random);
    }

    g_autoptr (GBytes) packet = encode (link);

    if (i != (guint) _i)
      ck_assert (decode (link, packet, link->frame));
    if (i >= 3)
      ck_assert_uint_le (g_bytes_get_size (packet), 6);
  }
}
END_TEST

START_TEST (a_late_joiner_starts_at_a_keyframe)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (2);
  g_autoptr (Link) link = link_new (random_header (random, FALSE), usual);

  for (guint i = 0; i < 40; i++) {
    move_randomly (link, random);

    g_autoptr (GBytes) packet = encode (link);

    if (i < 10)
      continue;
    ck_assert_int_eq (plug_delta_is_keyframe (g_bytes_get_data (packet, NULL), 4), i == 30);
    ck_assert_int_eq (decode (link, packet, link->frame), i >= 30);
  }
}
END_TEST

START_TEST (no_wrong_frame_comes_of_loss_reordering_or_restarts)
{
  g_autoptr (GRand) random = g_rand_new_with_seed ((guint32) _i);
  g_autoptr (Link) link = link_new (random_header (random, _i % 2 == 1), usual);
  g_autoptr (GBytes) delayed = NULL;
  float delayed_frame[MAX_VALUES];
  guint n_decoded = 0;
  guint n_dropped = 0;

  for (guint i = 0; i < 400; i++) {
    if (i % 97 == 96) {
      plug_delta_encoder_free (link->encoder);
      link->encoder = plug_delta_encoder_new (link->header, usual, NULL);
    }
    move_randomly (link, random);

    g_autoptr (GBytes) packet = encode (link);
    int fate = g_rand_int_range (random, 0, 10);

    if (fate == 0) {
      if (delayed != NULL)
        decode (link, delayed, delayed_frame);
      g_bytes_unref (delayed);
      delayed = g_steal_pointer (&packet);
      memcpy (delayed_frame, link->frame, sizeof delayed_frame);
    } else if (fate > 1 && i % 97 > 8) {
      *(decode (link, packet, link->frame) ? &n_decoded : &n_dropped) += 1;
    }
  }
  ck_assert_uint_gt (n_decoded, 50);
  ck_assert_uint_gt (n_dropped, 0);
}
END_TEST

START_TEST (damaged_packets_change_nothing)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (3);
  g_autoptr (Link) link = link_new (random_header (random, TRUE), usual);

  for (guint i = 0; i < 8; i++) {
    move_randomly (link, random);

    g_autoptr (GBytes) packet = encode (link);
    gsize size = g_bytes_get_size (packet);

    for (gsize at = 0; at < size; at++) {
      guint8 *copy = g_memdup2 (g_bytes_get_data (packet, NULL), size);
      g_autoptr (GBytes) damaged = g_bytes_new_take (copy, size);

      ck_assert (!plug_delta_decode (link->decoder, copy, at, link->decoded));
      copy[at] ^= (guint8) g_rand_int_range (random, 1, 256);
      decode (link, damaged, link->frame);
    }
    ck_assert (decode (link, packet, link->frame));
  }
}
END_TEST

START_TEST (whole_and_discrete_values_are_exact)
{
  PlugHeader *header = plug_header_new ("test");

  plug_header_add_value (header, "count", PLUG_KIND_SCALAR, PLUG_NONE, 0.25f);
  plug_header_add_value (header, "state", PLUG_KIND_DISCRETE, PLUG_NONE, 0);

  g_autoptr (Link) link = link_new (header, (PlugBound){ _i == 0 ? 0.003 : 40, 0.001 });
  const float counts[] = { 0, 1, -7, 1001, 16777216, 3e30f, 12 };
  const float states[] = { 3, -0.0f, 0.1f, 0.1001f, 2, 1e-30f, 2 };

  for (guint i = 0; i < G_N_ELEMENTS (counts); i++) {
    link->frame[0] = counts[i];
    link->frame[1] = states[i];
    pass_frame (link);
    ck_assert_mem_eq (link->frame, link->decoded, 2 * sizeof (float));
  }
}
END_TEST

START_TEST (odd_values_are_kept_and_disturb_nothing)
{
  const float odd[] = { NAN, INFINITY, -INFINITY, 3e38f, -1e20f,
    plug_float_from_bits (0xffc12345) };
  g_autoptr (GRand) random = g_rand_new_with_seed ((guint32) _i);
  g_autoptr (Link) link = link_new (random_header (random, TRUE), usual);

  for (guint i = 0; i < 120; i++) {
    move_randomly (link, random);

    guint at = (guint) g_rand_int_range (random, 0, (int) link->header->n_values);
    float before = link->frame[at];

    link->frame[at] = odd[i % G_N_ELEMENTS (odd)];
    pass_frame (link);
    ck_assert_mem_eq (&link->frame[at], &link->decoded[at], sizeof (float));
    link->frame[at] = before;
  }
}
END_TEST

static PlugHeader *
chain_header (guint n_joints, float length)
{
  PlugHeader *header = plug_header_new ("chain");
  PlugTransform rest = PLUG_TRANSFORM_IDENTITY;

  rest.translation[1] = length;
  for (int i = 0; i < (int) n_joints; i++)
    plug_header_add_motion (
        header, plug_header_add_node (header, "joint", i - 1, &rest), PLUG_KIND_ROTATION);
  plug_header_add_node (header, "tip", (int) n_joints - 1, &rest);
  return header;
}

/* Zero-length bones among them: there only the shell shows the swing. */
START_TEST (long_chains_keep_the_bound_cheaply)
{
  g_autoptr (Link) link = link_new (chain_header (20, _i == 0 ? 0.2f : 0), usual);
  gsize total = 0;

  for (guint i = 0; i < 90; i++) {
    for (guint j = 0; j < 20; j++)
      plug_quat_store (plug_quat_about_axis (j % 2 * 2, sin (i * 0.05 + j) * G_PI / 4),
          values_of (link, link->frame, (int) j));
    total += pass_frame (link);
  }
  ck_assert_uint_lt (total / 90, 20 * 3 + 10);
}
END_TEST

START_TEST (two_turns_about_a_tilted_axis_have_no_spike)
{
  g_autoptr (Link) link = link_new (chain_header (1, 1), usual);

  for (guint degrees = 0; degrees <= 720; degrees += 2) {
    double half = degrees * G_PI / 360;

    plug_quat_store ((PlugQuat){ 0.6 * sin (half), 0, 0.8 * sin (half), cos (half) }, link->frame);
    ck_assert_uint_lt (pass_frame (link), 16);
  }
}
END_TEST

/* Through every direction of the bone, the opposite of its rest among them. */
START_TEST (a_long_bone_twists_more_cheaply_than_it_swings)
{
  gsize totals[2] = { 0, 0 };

  for (guint axis = 0; axis < 2; axis++) {
    g_autoptr (Link) link = link_new (chain_header (1, _i == 0 ? 1 : -1), usual);

    for (guint degrees = 0; degrees <= 720; degrees += 2) {
      plug_quat_store (plug_quat_about_axis (axis, degrees * G_PI / 180), link->frame);
      totals[axis] += pass_frame (link);
    }
  }
  ck_assert_uint_lt (totals[1], totals[0] * 9 / 10);
}
END_TEST

/* Mostly the highest digits, which make the longest carries. */
START_TEST (the_coder_gives_back_digits_in_any_base)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (7);

  for (guint n_digits = 0; n_digits < 2000; n_digits++) {
    guint64 bases[20];
    guint64 digits[20];
    double n_bits = 0;
    PlugDeltaPacketWriter writer = plug_delta_packet_writer ();

    for (guint i = 0; i < n_digits % 20; i++) {
      bases[i] = 1 + ((guint64) g_rand_int (random) * 2 >> g_rand_int_range (random, 0, 33));
      digits[i] = g_rand_boolean (random) ? bases[i] - 1 : g_rand_int (random) % bases[i];
      n_bits += log2 ((double) bases[i]);
      plug_delta_packet_put_digit (&writer, digits[i], bases[i]);
    }

    g_autoptr (GBytes) packet = plug_delta_packet_finish (&writer);
    gsize size = g_bytes_get_size (packet);
    PlugDeltaPacketReader reader = plug_delta_packet_reader (g_bytes_get_data (packet, NULL), size);

    for (guint i = 0; i < n_digits % 20; i++)
      ck_assert (plug_delta_packet_get_digit (&reader, bases[i]) == digits[i]);
    ck_assert (!reader.failed && reader.n_left == 0 && size <= n_bits / 8 + 1.01);
  }
}
END_TEST

START_TEST (a_small_move_under_a_large_scale_is_kept)
{
  PlugHeader *header = plug_header_new ("test");
  const PlugTransform large = { { 0, 0, 0 }, { 0, 0, 0, 1 }, { 200, 200, 200 } };

  plug_header_add_node (header, "parent", PLUG_NONE, &large);
  plug_header_add_motion (
      header, plug_header_add_node (header, "child", 0, NULL), PLUG_KIND_TRANSLATION);

  g_autoptr (Link) link = link_new (header, usual);

  pass_frame (link);
  link->frame[0] = 0.0005f;
  pass_frame (link);
  ck_assert_double_eq_tol (link->decoded[0] * 200, 0.1, 0.001);
}
END_TEST

START_TEST (no_motion_is_added_on_a_missing_channel)
{
  PlugHeader *header = chain_header (4, 0.3f);
  int slide = plug_header_add_motion (header, 3, PLUG_KIND_TRANSLATION);

  strcpy (header->properties[1].axes, "y");
  strcpy (header->properties[2].axes, _i == 0 ? "zx" : "xz");

  g_autoptr (GRand) random = g_rand_new_with_seed (4);
  g_autoptr (Link) link = link_new (header, usual);
  const float *hinge = values_of (link, link->decoded, 1);
  const float *saddle = values_of (link, link->decoded, 2);
  gsize total = 0;

  for (guint i = 0; i < 200; i++) {
    PlugQuat outer = plug_quat_about_axis (_i == 0 ? 2 : 0, i * 0.04);
    PlugQuat inner = plug_quat_about_axis (_i == 0 ? 0 : 2, i * -0.07);

    plug_quat_store (random_turn (random, 0.1), values_of (link, link->frame, 0));
    plug_quat_store (plug_quat_about_axis (1, i * 0.05), values_of (link, link->frame, 1));
    plug_quat_store (plug_quat_multiply (outer, inner), values_of (link, link->frame, 2));
    values_of (link, link->frame, slide)[0] = (float) i * 0.001f;
    total += pass_frame (link);

    ck_assert (hinge[0] == 0 && hinge[2] == 0);
    /* The inner axis stays at right angles to the outer one. */
    PlugVec moved = plug_quat_rotate (plug_quat_load (saddle), (PlugVec){ _i == 0, 0, _i != 0 });

    ck_assert_double_eq_tol (_i == 0 ? moved.z : moved.x, 0, 1e-6);
    ck_assert (values_of (link, link->decoded, slide)[1] == 0.3f);
    ck_assert (values_of (link, link->decoded, slide)[2] == 0);
  }
  ck_assert_uint_lt (total / 200, 20);
}
END_TEST

START_TEST (unchanged_values_cost_next_to_nothing)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (5);
  g_autoptr (Link) link =
      link_new (random_header (random, FALSE), _i == 0 ? usual : (PlugBound){ 0, 0 });

  for (guint i = 0; i < 20; i++) {
    if (i < 10)
      move_randomly (link, random);
    pass_frame (link);
  }
  ck_assert_uint_le (pass_frame (link), 6);
}
END_TEST

START_TEST (the_header_adds_the_bounds_and_names_the_version)
{
  g_autoptr (PlugHeader) raw = plug_header_new ("test");
  g_autoptr (GError) missing = NULL;
  g_autoptr (GError) too_new = NULL;

  raw->bound = (PlugBound){ 0.5, 0.25 };

  g_autoptr (PlugDeltaEncoder) encoder =
      plug_delta_encoder_new (sealed (raw), (PlugBound){ 0.125, 1 }, NULL);
  g_autoptr (PlugHeader) coded = plug_header_copy (plug_delta_encoder_get_header (encoder));

  ck_assert (coded->bound.tolerance == 0.625 && coded->bound.distance == 1.25);
  ck_assert_ptr_null (plug_delta_decoder_new (raw, &missing));
  assert_error (missing, PLUG_ERROR_INVALID, "not that of a delta stream");

  g_bytes_unref (coded->codec_setup);
  coded->codec_setup = g_bytes_new ("\x02", 1);
  ck_assert_ptr_null (plug_delta_decoder_new (sealed (coded), &too_new));
  assert_error (too_new, PLUG_ERROR_UNSUPPORTED, "version 2");
}
END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_loop_test (tests, random_rigs_keep_the_bound, 0, 28);
  tcase_add_loop_test (tests, three_lost_packets_cost_no_others, 0, 2);
  tcase_add_loop_test (tests, an_opening_rest_pose_costs_only_the_first_keyframes, 0, 4);
  tcase_add_test (tests, a_late_joiner_starts_at_a_keyframe);
  tcase_add_loop_test (tests, no_wrong_frame_comes_of_loss_reordering_or_restarts, 0, 4);
  tcase_add_test (tests, damaged_packets_change_nothing);
  tcase_add_loop_test (tests, whole_and_discrete_values_are_exact, 0, 2);
  tcase_add_loop_test (tests, odd_values_are_kept_and_disturb_nothing, 0, 4);
  tcase_add_loop_test (tests, long_chains_keep_the_bound_cheaply, 0, 2);
  tcase_add_test (tests, two_turns_about_a_tilted_axis_have_no_spike);
  tcase_add_loop_test (tests, a_long_bone_twists_more_cheaply_than_it_swings, 0, 2);
  tcase_add_test (tests, the_coder_gives_back_digits_in_any_base);
  tcase_add_test (tests, a_small_move_under_a_large_scale_is_kept);
  tcase_add_loop_test (tests, no_motion_is_added_on_a_missing_channel, 0, 2);
  tcase_add_loop_test (tests, unchanged_values_cost_next_to_nothing, 0, 2);
  tcase_add_test (tests, the_header_adds_the_bounds_and_names_the_version);
}
