#include "check-dsp.h"
#include "formats/number-dsp.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define N_VALUES 1000

/* Decimals of every length, with some characters spoilt. */
static void
fill_text (GRand *random, char *text, guint length)
{
  static const char others[] = " \t\t.,--+e/:\x01\f\xb0\xa0\xff";

  for (guint at = 0; at < length;) {
    g_autofree char *word = g_strdup_printf ("%.*f ", g_rand_int_range (random, 0, 14),
        g_rand_double_range (random, -1, 1) * pow (10, g_rand_int_range (random, 0, 10)));

    for (const char *from = word; *from != '\0' && at < length; from++)
      text[at++] = g_rand_int_range (random, 0, 16) > 0
          ? *from
          : others[g_rand_int_range (random, 0, sizeof others - 1)];
  }
  memset (text + length, ' ', PLUG_STRETCH_PADDING);
}

static double
parse_with_c_library (const char *word)
{
  g_autofree char *copy = g_strdelimit (g_strndup (word, strcspn (word, " \t")), ",", '.');
  char *end;
  double value = strtod (copy, &end);
  gboolean is_plain = *end == '\0' && strlen (copy) <= 15 && strcspn (copy, ".") <= 7 &&
      copy[strspn (copy, "-.0123456789")] == '\0';

  return is_plain ? value : NAN;
}

START_TEST (words_are_parsed_as_by_strtod)
{
  const PlugNumberDsp *builds[] = DSP_BUILDS (plug_number_dsp);
  g_autoptr (GRand) random = g_rand_new_with_seed ((guint) _i);

  for (guint trial = 0; trial < 50; trial++) {
    guint length =
        trial < 2 ? PLUG_STRETCH_LENGTH : (guint) g_rand_int_range (random, 0, PLUG_STRETCH_LENGTH);
    g_autofree char *text = g_malloc (length + PLUG_STRETCH_PADDING);
    PlugWords wanted, found;
    guint n_words = 0;

    fill_text (random, text, length);
    /* As many words as can be. */
    for (guint i = 0; i < length && trial == 0; i++)
      text[i] = i % 2 ? ' ' : '7';

    g_autofree char *string = g_strndup (text, length);

    for (gsize at = strspn (string, " \t"); at < length; at += strspn (string + at, " \t")) {
      wanted.starts[n_words] = (guint16) at;
      wanted.values[n_words++] = parse_with_c_library (string + at);
      at += strcspn (string + at, " \t");
    }
    for (guint build = 0; build < 2; build++) {
      ck_assert_uint_eq (builds[build]->parse_words (text, length, &found), n_words);
      ck_assert_mem_eq (found.starts, wanted.starts, n_words * sizeof (guint16));
      assert_same_doubles (wanted.values, found.values, n_words);
    }
  }
}
END_TEST

static char *
print_with_c_library (double value)
{
  double parts = rint (value * 1e6);

  if (!(fabs (parts) < 1e12))
    return g_strdup ("");

  char *text = g_strdup_printf ("%.6f", parts / 1e6 + 0.0);
  char *end = text + strlen (text);

  while (end[-1] == '0')
    end--;
  end[end[-1] == '.' ? -1 : 0] = '\0';
  return text;
}

START_TEST (millionths_are_printed_as_by_printf)
{
  static const double edges[] = { 0.5e-6, -0.5e-6, -0.6e-6, 1.5e-6, 0.9999995, 0.001, 0.000999,
    9999.999999, 10000, -100000, -999999.999999, 999999.9999995, 1e6 };
  const PlugNumberDsp *builds[] = DSP_BUILDS (plug_number_dsp);
  g_autoptr (GRand) random = g_rand_new_with_seed ((guint) _i);
  double values[N_VALUES];
  PlugHalfText heads[N_VALUES], tails[N_VALUES];

  fill_doubles (random, values, N_VALUES, pow (10, _i % 13 - 5), TRUE);
  for (guint i = 0; i < N_VALUES; i += 2)
    values[i] = rint (values[i] * pow (10, i % 7)) / pow (10, i % 7);
  memcpy (values, edges, sizeof edges);

  for (guint build = 0; build < 2; build++) {
    builds[build]->print_millionths (values, N_VALUES, heads, tails);
    for (guint i = 0; i < N_VALUES; i++) {
      g_autofree char *wanted = print_with_c_library (values[i]);
      char found[16];

      memcpy (found, &heads[i], 8);
      memcpy (found + 8, &tails[i], 8);
      found[(guint8) found[15] % 16] = '\0';
      if (!g_str_equal (found, wanted))
        ck_abort_msg ("%a was printed as %s, not %s", values[i], found, wanted);
    }
  }
}
END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_loop_test (tests, words_are_parsed_as_by_strtod, 0, N_SEEDS);
  tcase_add_loop_test (tests, millionths_are_printed_as_by_printf, 0, N_SEEDS);
}
