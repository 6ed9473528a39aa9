/* Samples of every kind come back bit for bit, and take no more room than their noise. */
#include "codec/exact/exact.h"
#include "suite.h"

#include <math.h>

#define LENGTH 9000 /* two blocks and a part */

static const PlugPcmLayout layouts[] = { { 1, 1, FALSE }, { 2, 2, FALSE }, { 11, 3, FALSE },
  { 2, 4, FALSE }, { 1, 4, TRUE }, { 3, 4, TRUE }, { 2, 8, TRUE } };

static void
append_bits (GByteArray *samples, guint64 bits, guint size)
{
  for (guint i = 0; i < size; i++)
    plug_append_u8 (samples, (guint8) (bits >> 8 * i));
}

static void
append_float (GByteArray *samples, double value, guint size)
{
  guint64 bits;

  memcpy (&bits, &value, sizeof bits);
  append_bits (samples, size == 4 ? plug_float_to_bits ((float) value) : bits, size);
}

/* In steps of 16-bit audio: a tone that can be predicted, and 6 bits of noise that cannot. */
static double
sound_at (GRand *rand, guint index)
{
  return 3000 * sin (index * 0.01) + g_rand_double_range (rand, -32, 32);
}

/* Returns the bits that a sample took. */
static double
round_trip (const GByteArray *samples, const PlugPcmLayout *layout)
{
  g_autoptr (GBytes) coded = plug_pcm_encode (samples->data, samples->len, layout);
  g_autofree guint8 *back = g_malloc (samples->len);

  ck_assert_ptr_nonnull (coded);
  ck_assert (plug_pcm_decode (plug_cursor_from_bytes (coded), back, samples->len, NULL));
  ck_assert (memcmp (back, samples->data, samples->len) == 0);
  return 8.0 * (double) g_bytes_get_size (coded) * layout->sample_size / samples->len;
}

START_TEST (any_bits_come_back)
{
  const PlugPcmLayout *layout = &layouts[_i];
  const guint lengths[] = { 1, 2, 15, 4096, 4097 };
  g_autoptr (GRand) rand = g_rand_new_with_seed (_i);
  guint64 sign = (guint64) 1 << (8 * layout->sample_size - 1);

  for (guint n = 0; n < G_N_ELEMENTS (lengths); n++) {
    g_autoptr (GByteArray) noise = g_byte_array_new ();
    g_autoptr (GByteArray) extremes = g_byte_array_new ();

    for (guint i = 0; i < lengths[n] * layout->channels; i++) {
      guint64 bits = g_rand_int (rand);

      append_bits (noise, bits << 32 | g_rand_int (rand), layout->sample_size);
      append_bits (extremes, sign - bits % 2, layout->sample_size);
    }
    round_trip (noise, layout);
    round_trip (extremes, layout);
  }
}
END_TEST

START_TEST (integers_take_the_room_of_their_noise)
{
  const PlugPcmLayout *layout = &layouts[_i];
  g_autoptr (GRand) rand = g_rand_new_with_seed (_i);
  g_autoptr (GByteArray) samples = g_byte_array_new ();
  guint size = layout->sample_size;

  /* Wider samples are 16 bits with zeros below. Bytes have 2 bits of noise, around 128. */
  for (guint i = 0; i < LENGTH * layout->channels; i++) {
    double value = sound_at (rand, i / layout->channels);

    append_bits (samples,
        size == 1 ? (guint64) lround (128 + 100 * sin (i * 0.01) + g_rand_int_range (rand, 0, 4))
                  : (guint64) lround (value) << 8 * (size - 2),
        size);
  }
  ck_assert_double_lt (round_trip (samples, layout), size == 1 ? 3.5 : 7);
}
END_TEST

START_TEST (scaled_integers_take_the_room_of_integers)
{
  const PlugPcmLayout layout = { 2, _i % 2 ? 8 : 4, TRUE };
  const double divisors[] = { 32768, 32767, 8388607, 1, 32768 / 0.7 };
  g_autoptr (GRand) rand = g_rand_new_with_seed (_i);
  g_autoptr (GByteArray) samples = g_byte_array_new ();

  for (guint i = 0; i < LENGTH * 2; i++)
    append_float (samples, round (sound_at (rand, i / 2)) / divisors[_i / 2], layout.sample_size);
  ck_assert_double_lt (round_trip (samples, &layout), 7.5);
}
END_TEST

/* The tone's bits, 5 or so, are saved at any level. So are those that widening added. */
START_TEST (true_floats_lose_what_can_be_predicted)
{
  const PlugPcmLayout layout = { 1, _i % 2 ? 8 : 4, TRUE };
  g_autoptr (GRand) rand = g_rand_new_with_seed (_i);
  g_autoptr (GByteArray) samples = g_byte_array_new ();

  for (guint i = 0; i < LENGTH; i++)
    append_float (
        samples, (float) ldexp (sound_at (rand, i), _i / 2 * 100 - 115), layout.sample_size);
  ck_assert_double_lt (round_trip (samples, &layout), 21);
}
END_TEST

START_TEST (odd_floats_come_back_from_among_sound)
{
  const PlugPcmLayout layout = { 2, _i % 2 ? 8 : 4, TRUE };
  const guint size = layout.sample_size;
  const guint64 sign = (guint64) 1 << (8 * size - 1);
  const guint64 infinity = size == 4 ? 0x7f800000 : (guint64) 0x7ff << 52;
  const guint64 odd[] = { 0, infinity, infinity + 1, sign - 1, 1, 77, infinity - 1 };
  g_autoptr (GRand) rand = g_rand_new_with_seed (_i);
  g_autoptr (GByteArray) samples = g_byte_array_new ();

  /* The first cases have steps. The last fade through the denormals to zeros of both signs. */
  for (guint i = 0; i < LENGTH * 2; i++) {
    double value = round (sound_at (rand, i / 2)) / 32767;
    int n_odd = _i < 2 ? 4 : _i < 4 ? 7 : 6;

    if (g_rand_int_range (rand, 0, 200) == 0)
      append_bits (samples, odd[g_rand_int_range (rand, 0, n_odd)] | (i % 3 ? 0 : sign), size);
    else
      append_float (samples, _i < 4 ? value : value * exp2 (i / (size == 4 ? -110. : -16.)), size);
  }
  round_trip (samples, &layout);
}
END_TEST

START_TEST (damage_is_refused_or_survived)
{
  const PlugPcmLayout *layout = &layouts[_i];
  g_autoptr (GRand) rand = g_rand_new_with_seed (_i);
  g_autoptr (GByteArray) samples = g_byte_array_new ();
  gsize frame_size = (gsize) layout->channels * layout->sample_size;
  gsize size;

  for (guint i = 0; i < 8 * layout->channels; i++)
    append_float (samples, i == 1 ? NAN : sound_at (rand, i), layout->sample_size);

  g_autofree guint8 *coded =
      g_bytes_unref_to_data (plug_pcm_encode (samples->data, samples->len, layout), &size);

  ck_assert (
      !plug_pcm_decode (plug_cursor (coded, size), samples->data, samples->len - frame_size, NULL));
  for (gsize at = 0; at < size; at++) {
    guint8 change = (guint8) g_rand_int_range (rand, 1, 256);

    ck_assert (!plug_pcm_decode (plug_cursor (coded, at), samples->data, samples->len, NULL));
    coded[at] ^= change;
    plug_pcm_decode (plug_cursor (coded, size), samples->data, samples->len, NULL);
    coded[at] ^= change;
  }
}
END_TEST

START_TEST (other_layouts_are_declined)
{
  static const guint8 zeros[4100];
  const PlugPcmLayout others[] = { { 0, 2, FALSE }, { 1, 5, FALSE }, { 1, 2, TRUE },
    { 1025, 4, FALSE }, { 3, 2, FALSE } };

  for (guint i = 0; i < G_N_ELEMENTS (others); i++)
    ck_assert_ptr_null (plug_pcm_encode (zeros, sizeof zeros, &others[i]));
}
END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_loop_test (tests, any_bits_come_back, 0, G_N_ELEMENTS (layouts));
  tcase_add_loop_test (tests, integers_take_the_room_of_their_noise, 0, 4);
  tcase_add_loop_test (tests, scaled_integers_take_the_room_of_integers, 0, 10);
  tcase_add_loop_test (tests, true_floats_lose_what_can_be_predicted, 0, 6);
  tcase_add_loop_test (tests, odd_floats_come_back_from_among_sound, 0, 6);
  tcase_add_loop_test (tests, damage_is_refused_or_survived, 0, G_N_ELEMENTS (layouts));
  tcase_add_test (tests, other_layouts_are_declined);
}
