/* Rows of numbers come back, whatever is done to them, and cost what their noise does. The coder is
 * called directly, since a packer would hide a fault of it behind LZMA. */
#include "../suite.h"
#include "codec/exact/exact.h"

#include <fenv.h>
#include <math.h>

#define N_ROWS 300
#define N_COLUMNS 6

/* printf() is the independent printer. */
static const struct {
  const char *format;
  double size;
  gboolean is_float;
  double bits; /* of a number whose error is a hundredth of @size, by the spacing of its notation */
} styles[] = {
  { "%.4f", 100, FALSE, 15.3 },
  { "%10.2f", 100, FALSE, 8.7 },
  { "%+.3f", 1, FALSE, 5.4 },
  { "%09.3f", 1000, FALSE, 15.3 },
  { "%.0f", 1e6, FALSE, 15.3 },
  { "%g", 5e-6, FALSE, 14.4 },
  { "%.5E", 5e12, FALSE, 14.4 },
  { "%.10f", 0.7, TRUE, 18.9 },
  { "%.9g", 12, TRUE, 19 },
  { "%.17g", 12, TRUE, 19 },
  { "%.17g", 12, FALSE, 48 },
  { "%.18e", 12, FALSE, 48 },
};

static double
gaussian (GRand *rand)
{
  return sqrt (-2 * log (1 - g_rand_double (rand))) * cos (2 * G_PI * g_rand_double (rand));
}

static GString *
make_table (GRand *rand, guint style, guint n_rows, const char *separator, const char *end)
{
  GString *text = g_string_new (NULL);

  for (guint row = 0; row < n_rows; row++) {
    for (guint column = 0; column < N_COLUMNS; column++) {
      double value = styles[style].size * (1 + gaussian (rand) / 100) * (column % 2 == 0 ? 1 : -1);

      g_string_append_printf (
          text, styles[style].format, styles[style].is_float ? (float) value : value);
      g_string_append (text, column + 1 < N_COLUMNS ? separator : end);
    }
  }
  return text;
}

/* Returns the coded size, or 0 if the coder declines. */
static gsize
round_trip (const GString *text)
{
  g_autofree guint8 *copy = g_memdup2 (text->str, text->len);
  g_autoptr (GBytes) coded = plug_rows_encode (copy, text->len);
  g_autofree guint8 *back = g_malloc (text->len);

  if (coded == NULL)
    return 0;
  ck_assert (plug_rows_decode (plug_cursor_from_bytes (coded), back, text->len, NULL));
  ck_assert_mem_eq (back, text->str, text->len);
  return g_bytes_get_size (coded);
}

START_TEST (a_number_costs_little_more_than_its_noise)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (_i);
  g_autoptr (GString) text = make_table (rand, _i, N_ROWS, ", ", "\r\n");
  double bits = 8.0 * (double) round_trip (text) / (N_ROWS * N_COLUMNS);

  ck_assert_double_gt (bits, styles[_i].bits - 0.2);
  ck_assert_double_lt (bits, styles[_i].bits + 1.3);
}

static void
spoil (GRand *rand, GString *text)
{
  static const char *const scraps[] = { " ", "  ", "\t", ",", ";", "\n", "\r", "\r\n", "\n\n", "0",
    "00", ".", "-", "+", "e", "E-7", "e+400", "e-60", "-0.0", "nan", "inf", "1.#INF", "\"", ":",
    "\xef\xbb\xbf", "\xff", "9999999999999999999", "123456789012345678901234567890", " 1e29 ",
    " -9223372036854775808 " };
  gssize at = g_rand_int_range (rand, 0, (gint32) text->len);

  switch (g_rand_int_range (rand, 0, 6)) {
    case 0:
      g_string_erase (text, at, 1);
      break;
    case 1:
      text->str[at] = (char) g_rand_int_range (rand, 0, 256);
      break;
    case 2:
      g_string_insert_len (text, g_rand_int_range (rand, 0, (gint32) text->len), text->str + at,
          MIN (200, (gssize) text->len - at));
      break;
    default:
      g_string_insert (text, at, scraps[g_rand_int_range (rand, 0, G_N_ELEMENTS (scraps))]);
  }
}

START_TEST (spoilt_text_comes_back)
{
  static const char *const separators[] = { " ", ",", "\t", "; ", "\",\"" };
  static const char *const ends[] = { "\n", "\r\n", "\r", " \n\t" };
  g_autoptr (GRand) rand = g_rand_new_with_seed (_i);

  for (guint style = 0; style < G_N_ELEMENTS (styles); style++) {
    guint n_rows = g_rand_int_range (rand, 4, 60);
    g_autoptr (GString) text = make_table (rand, style, n_rows, separators[_i % 5], ends[_i % 4]);

    if (_i % 5 == 3)
      g_strdelimit (text->str, ".", ',');
    for (int n_left = g_rand_int_range (rand, 0, (gint32) n_rows); n_left > 0; n_left--)
      spoil (rand, text);
    ck_assert_uint_gt (round_trip (text), 0);
  }
}

/* The Euler angles of a turn about one axis, by the textbook's formulas. */
START_TEST (a_hinge_costs_one_angle)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  g_autoptr (GString) all = g_string_new (NULL);
  g_autoptr (GString) first = g_string_new (NULL);
  const double x = 0.8, y = 0.48, z = 0.36;

  for (guint row = 0; row < N_ROWS; row++) {
    double angle = 0.7 + 0.5 * sin (row / 9.0) + gaussian (rand) / 50;
    double c = cos (angle), s = sin (angle);
    double yaw = atan2 (x * y * (1 - c) + z * s, c + x * x * (1 - c));
    double pitch = -asin (x * z * (1 - c) - y * s);
    double roll = atan2 (y * z * (1 - c) + x * s, c + z * z * (1 - c));

    g_string_append_printf (first, "%.4f\n", yaw * 180 / G_PI);
    g_string_append_printf (
        all, "%.4f %.4f %.4f\n", yaw * 180 / G_PI, pitch * 180 / G_PI, roll * 180 / G_PI);
  }
  ck_assert_uint_lt (round_trip (all), round_trip (first) * 3 / 2);
}

START_TEST (rows_that_repeat_are_next_to_free)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  g_autoptr (GString) text = make_table (rand, 0, 100, " ", "\n");
  gsize once = round_trip (text);

  for (guint i = 0; i < 4; i++)
    g_string_append_len (text, text->str, (gssize) text->len);
  ck_assert_uint_lt (round_trip (text), once + 20);
}

/* As in a program that embeds Plug, and has changed the processor's mode for its own ends. */
START_TEST (the_rounding_mode_makes_no_difference)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (_i);
  g_autoptr (GString) text = make_table (rand, _i, 60, " ", "\n");
  g_autoptr (GBytes) usual = plug_rows_encode ((const guint8 *) text->str, text->len);
  g_autofree guint8 *back = g_malloc0 (text->len);

  fesetround (FE_UPWARD);

  g_autoptr (GBytes) upward = plug_rows_encode ((const guint8 *) text->str, text->len);
  gboolean is_decoded = plug_rows_decode (plug_cursor_from_bytes (usual), back, text->len, NULL);
  int mode = fegetround ();

  fesetround (FE_TONEAREST);
  ck_assert_int_eq (mode, FE_UPWARD);
  ck_assert (is_decoded && upward != NULL && g_bytes_equal (upward, usual));
  ck_assert_mem_eq (back, text->str, text->len);
}

START_TEST (damage_does_no_harm)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (_i);
  g_autoptr (GString) text = make_table (rand, _i, 20, " ", "\n");
  g_autofree guint8 *back = g_malloc (text->len);
  gsize size;
  g_autofree guint8 *coded =
      g_bytes_unref_to_data (plug_rows_encode ((const guint8 *) text->str, text->len), &size);
  guint n_noticed = 0;

  for (gsize at = 0; at < 40; at++) {
    guint8 change = (guint8) g_rand_int_range (rand, 1, 256);

    coded[at] ^= change;
    n_noticed += !plug_rows_decode (plug_cursor (coded, size), back, text->len, NULL) ||
        memcmp (back, text->str, text->len) != 0;
    coded[at] ^= change;
  }
  /* A field that no number uses can change unseen. */
  ck_assert_uint_gt (n_noticed, 35);
}

void
add_tests (TCase *tests)
{
  tcase_add_loop_test (tests, a_number_costs_little_more_than_its_noise, 0, G_N_ELEMENTS (styles));
  tcase_add_loop_test (tests, spoilt_text_comes_back, 0, 60);
  tcase_add_test (tests, a_hinge_costs_one_angle);
  tcase_add_test (tests, rows_that_repeat_are_next_to_free);
  tcase_add_loop_test (tests, the_rounding_mode_makes_no_difference, 0, G_N_ELEMENTS (styles));
  tcase_add_loop_test (tests, damage_does_no_harm, 0, G_N_ELEMENTS (styles));
}
