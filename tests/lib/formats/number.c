#include "formats/number.h"

#include "../suite.h"
#include "base/wire.h"
#include "formats/rate.h"

#include <math.h>
#include <stdlib.h>

#define N_TRIALS 50000

START_TEST (parsing_agrees_with_the_c_library)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  for (guint i = 0; i < N_TRIALS; i++) {
    double source =
        g_rand_double_range (random, -1, 1) * pow (10, g_rand_int_range (random, -40, 40));
    int n_digits = g_rand_int_range (random, 1, 26);
    g_autofree char *text = g_strdup_printf (i % 2 ? "%.*g" : "%.*E", n_digits, source);
    double wanted = strtod (text, NULL);
    double value;

    if (*plug_parse_double (text, FALSE, &value, NULL) != '\0' ||
        fabs (value - wanted) > (n_digits < 15 ? 0 : fabs (wanted) * 5e-16))
      ck_abort_msg ("%s was read as %.17g", text, value);
  }
}
END_TEST

START_TEST (a_number_ends_where_it_should)
{
  static const struct {
    const char *text;
    int length;
    double value;
  } cases[] = { { ".5x", 2, 0.5 }, { "+5.", 3, 5 }, { "-1,5e1", 6, -15 }, { "1e", 1, 1 },
    { "1e+", 1, 1 }, { "1.2.3", 3, 1.2 }, { "0x10", 1, 0 }, { "1e99999999999", 13, INFINITY },
    { "-Infinity", 9, -INFINITY }, { "-", -1, 0 }, { ".", -1, 0 }, { "e5", -1, 0 }, { "", -1, 0 } };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    double value = 0;
    const char *end = plug_parse_double (cases[i].text, TRUE, &value, NULL);

    ck_assert_int_eq (end != NULL ? end - cases[i].text : -1, cases[i].length);
    ck_assert_msg (value == cases[i].value, "%s", cases[i].text);
  }
}
END_TEST

START_TEST (a_row_reads_as_its_numbers_do_one_by_one)
{
  static const char *const formats[] = { "%.*f ", "%.*e\t", "%+.*g  ", "%20.*f " };
  g_autoptr (GRand) random = g_rand_new_with_seed ((guint) _i);
  g_autoptr (GString) row = g_string_new (NULL);
  double wanted[500], found[G_N_ELEMENTS (wanted)];

  for (guint i = 0; i < G_N_ELEMENTS (wanted); i++) {
    gsize start = row->len;

    g_string_append_printf (row, formats[g_rand_int_range (random, 0, G_N_ELEMENTS (formats))],
        g_rand_int_range (random, 0, 22),
        g_rand_double_range (random, -1, 1) * pow (10, g_rand_int_range (random, -6, 10)));
    if (i % 3 == 0)
      g_strdelimit (row->str + start, ".", ',');
    plug_parse_double (row->str + start + strspn (row->str + start, " "), TRUE, &wanted[i], NULL);
  }

  /* With nothing after it, so that a sanitizer sees any read past the end. */
  gsize length = strlen (g_strchomp (row->str));
  g_autofree char *text = g_memdup2 (row->str, length);
  const char *at = text;

  ck_assert_uint_eq (plug_parse_row (&at, text + length, found, 200), 200);
  ck_assert_uint_eq (plug_parse_row (&at, text + length, found + 200, 301), 300);
  ck_assert_ptr_eq (at, text + length);
  ck_assert_mem_eq (found, wanted, sizeof wanted);
}
END_TEST

START_TEST (a_row_stops_at_what_is_not_a_decimal)
{
  g_autofree char *endless = g_strnfill (5000, '0');
  const char *const words[] = { "nan", "-", ".", "1.2.3", "1-2", "1e", "1e39", "1.#INF", "1\f2",
    endless };

  for (guint i = 0; i < G_N_ELEMENTS (words); i++) {
    g_autofree char *text = g_strconcat ("1 2 ", words[i], " 3", NULL);
    const char *at = text;
    double values[9];

    ck_assert_uint_eq (plug_parse_row (&at, text + strlen (text), values, 9), 2);
    ck_assert_ptr_eq (at + strspn (at, " "), text + 4);
  }
}
END_TEST

START_TEST (fixed_point_is_printed_as_by_printf)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  for (guint i = 0; i < N_TRIALS; i++) {
    int n_decimals = (int) (i % (PLUG_MAX_DECIMALS + 1));
    guint64 size = ((guint64) g_rand_int (random) << 31 ^ g_rand_int (random)) >>
        g_rand_int_range (random, 0, 64);

    size -= size % plug_power_of_ten (i % 11);

    gboolean is_negative = size > 0 && g_rand_boolean (random);
    guint64 one = plug_power_of_ten ((guint) n_decimals);
    g_autofree char *wanted = g_strdup_printf ("%s%" G_GUINT64_FORMAT ".%0*" G_GUINT64_FORMAT,
        is_negative ? "-" : "", size / one, n_decimals, size % one);
    char *end = wanted + strlen (wanted);
    char found[PLUG_NUMBER_ROOM];

    while (end[-1] == '0')
      end--;
    end[end[-1] == '.' ? -1 : 0] = '\0';
    *plug_print_fixed (found, is_negative ? -(gint64) size : (gint64) size, (guint) n_decimals) =
        '\0';
    if (!g_str_equal (found, wanted))
      ck_abort_msg ("%s was printed as %s", wanted, found);
  }
}
END_TEST

START_TEST (whole_numbers_are_exact_past_a_double)
{
  PlugDecimal decimal;
  gint64 value;

  plug_parse_decimal ("1700000000.123456789", FALSE, &decimal);
  ck_assert (plug_decimal_to_int (&decimal, 9, &value));
  ck_assert_int_eq (value, 1700000000123456789);
  ck_assert (plug_decimal_to_int (&decimal, 4, &value));
  ck_assert_int_eq (value, 17000000001235);
  ck_assert (!plug_decimal_to_int (&decimal, 10, &value));
}
END_TEST

START_TEST (every_float_is_printed_so_that_it_reads_back)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (2);
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; i < N_TRIALS; i++) {
    float value = plug_float_from_bits (g_rand_int (random));
    double unit = i % 2 ? 1 : 0.056444;

    g_string_truncate (text, 0);
    plug_append_float_in_unit (text, value, unit);
    if (!isnan (value) && (float) (strtod (text->str, NULL) * unit) != value)
      ck_abort_msg ("%.9g was printed as %s", value, text->str);
  }
}
END_TEST

START_TEST (printing_is_short)
{
  g_autoptr (GString) text = g_string_new (NULL);
  const float values[] = { 0.1F, -0.0F, 100, 1e-20F, 16777216, NAN, -INFINITY };

  for (guint i = 0; i < G_N_ELEMENTS (values); i++) {
    plug_append_float (text, values[i]);
    g_string_append_c (text, ' ');
  }
  plug_append_float_in_unit (text, (float) (-1.70879 * 0.056444), 0.056444);
  g_string_append_c (text, ' ');
  plug_append_double (text, 0.1 + 0.2);
  g_string_append_c (text, ' ');
  plug_append_fixed (text, G_MININT64, 18);
  ck_assert_str_eq (text->str,
      "0.1 0 100 1e-20 16777216 nan -inf -1.70879 0.30000000000000004 -9.223372036854775808");
}
END_TEST

START_TEST (a_rounded_interval_is_its_common_rate)
{
  static const struct {
    const char *text;
    PlugRate rate;
  } cases[] = { { "0.016667", { 60, 1 } }, { "0.016666", { 60, 1 } }, { "0.008333", { 120, 1 } },
    { ".0083333", { 120, 1 } }, { "0.033367", { 30000, 1001 } }, { "0.033", { 30, 1 } },
    { "0.03333333507180214", { 30, 1 } }, { "0.008", { 125, 1 } }, { "0.033000", { 1000, 33 } },
    { "0.0137", { 10000, 137 } }, { "0.013699", { 73, 1 } }, { "2.5", { 2, 5 } },
    { "4e-2", { 25, 1 } } };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    PlugDecimal seconds;
    PlugRate rate;

    plug_parse_decimal (cases[i].text, FALSE, &seconds);
    ck_assert (plug_rate_from_interval (&seconds, &rate));
    ck_assert_msg (rate.n == cases[i].rate.n && rate.d == cases[i].rate.d, "%s is not %u/%u",
        cases[i].text, rate.n, rate.d);
  }
}
END_TEST

START_TEST (a_rate_shows_through_rounding_and_missing_frames)
{
  static const PlugRate rates[] = { { 60, 1 }, { 30000, 1001 }, { 120, 1 }, { 37, 1 }, { 1, 4 } };

  for (guint i = 0; i < G_N_ELEMENTS (rates); i++) {
    guint64 times[400];

    for (guint n = 0; n < G_N_ELEMENTS (times); n++)
      times[n] = (guint64) llround ((n + (n > 50) * 3) * 1e3 * rates[i].d / rates[i].n) * 1000000;

    PlugRate rate = plug_rate_estimate (times, G_N_ELEMENTS (times));

    ck_assert_uint_eq (rate.n, rates[i].n);
    ck_assert_uint_eq (rate.d, rates[i].d);
    ck_assert_uint_eq (plug_rate_estimate (times, 1).n, 0);
  }
}
END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, parsing_agrees_with_the_c_library);
  tcase_add_test (tests, a_number_ends_where_it_should);
  tcase_add_loop_test (tests, a_row_reads_as_its_numbers_do_one_by_one, 0, 20);
  tcase_add_test (tests, a_row_stops_at_what_is_not_a_decimal);
  tcase_add_test (tests, fixed_point_is_printed_as_by_printf);
  tcase_add_test (tests, whole_numbers_are_exact_past_a_double);
  tcase_add_test (tests, every_float_is_printed_so_that_it_reads_back);
  tcase_add_test (tests, printing_is_short);
  tcase_add_test (tests, a_rounded_interval_is_its_common_rate);
  tcase_add_test (tests, a_rate_shows_through_rounding_and_missing_frames);
}
