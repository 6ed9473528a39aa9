#include "formats/text.h"

#include "../suite.h"

#include <string.h>

#define SAMPLE "Gr\u00f6\u00dfe\r\n\n\u982d\U0001f600\rlast"
#define SAMPLE_LINES "1 Gr\u00f6\u00dfe|2 |3 \u982d\U0001f600|4 last|"

static gboolean
note_line (gpointer seen, char *line, gsize length, guint64 number, GError **error)
{
  ck_assert_uint_eq (length, strlen (line));
  g_string_append_printf (seen, "%u %s|", (guint) number, line);
  return TRUE;
}

static char *
split (const char *data, gsize size, const char *encoding, gsize piece, GError **error)
{
  g_autoptr (GString) seen = g_string_new (NULL);
  g_autoptr (PlugText) text = plug_text_new (encoding, note_line, seen);

  for (gsize at = 0; at < size; at += piece) {
    if (!plug_text_push (text, data + at, MIN (piece, size - at), error))
      return NULL;
  }
  return plug_text_finish (text, error) ? g_strdup (seen->str) : NULL;
}

static const struct {
  const char *encoding;
  const char *text;
  const char *option;
} encodings[] = { { "UTF-8", SAMPLE, NULL }, { "UTF-8", "\ufeff" SAMPLE "\x1a", NULL },
  { "UTF-16LE", SAMPLE, "utf-16le" }, { "UTF-16BE", SAMPLE, "UTF-16BE" },
  { "UTF-16LE", "\ufeff" SAMPLE "\r\n", NULL }, { "UTF-16BE", "\ufeff" SAMPLE, NULL },
  { "UTF-32LE", "\ufeff" SAMPLE, NULL }, { "UTF-32BE", "\ufeff" SAMPLE, NULL },
  { "GB18030", SAMPLE, "gb18030" }, { "UTF-8", "\ufeff" SAMPLE, "shift_jis" } };

START_TEST (every_encoding_gives_the_same_lines_however_it_is_cut)
{
  gsize size;
  g_autofree char *data =
      g_convert (encodings[_i].text, -1, encodings[_i].encoding, "UTF-8", NULL, &size, NULL);

  for (gsize piece = 1; piece <= size; piece++) {
    g_autofree char *lines = split (data, size, encodings[_i].option, piece, NULL);

    ck_assert_pstr_eq (lines, SAMPLE_LINES);
  }
}
END_TEST

START_TEST (no_encoding_is_guessed)
{
  static const char data[] = "a\n\xe9\x80\n\xfc";
  g_autoptr (GError) unnamed = NULL;
  g_autoptr (GError) wide = NULL;
  g_autofree char *lines = split (data, strlen (data), "windows-1252", 2, NULL);

  ck_assert_pstr_eq (lines, "1 a|2 \u00e9\u20ac|3 \u00fc|");
  ck_assert_ptr_null (split (data, strlen (data), NULL, 2, &unnamed));
  assert_error (unnamed, PLUG_ERROR_INVALID,
      "line 2: this is not UTF-8 text; name the file's encoding with --encoding");
  ck_assert_ptr_null (split ("a\0b\0c\0", 6, NULL, 6, &wide));
  assert_error (wide, PLUG_ERROR_INVALID, "--encoding");
}
END_TEST

START_TEST (what_is_not_text_is_refused)
{
  g_autoptr (GError) binary = NULL;
  g_autoptr (GError) surrogate = NULL;
  g_autoptr (GError) unknown = NULL;

  ck_assert_ptr_null (split ("abcd\nef\0g", 9, NULL, 9, &binary));
  assert_error (binary, PLUG_ERROR_INVALID, "line 2: this is not UTF-8 text");
  ck_assert_ptr_null (split ("\xff\xfe\n\0\0\xdcz\0", 8, NULL, 8, &surrogate));
  assert_error (surrogate, PLUG_ERROR_INVALID, "line 2: this is not UTF-16LE text");
  ck_assert_ptr_null (split ("abcd", 4, "klingon", 4, &unknown));
  assert_error (unknown, PLUG_ERROR_UNSUPPORTED, "\"klingon\"");
}
END_TEST

START_TEST (a_line_is_refused_at_the_limit)
{
  g_autoptr (PlugText) text = plug_text_new (NULL, note_line, NULL);
  g_autoptr (GError) error = NULL;
  g_autofree char *mebibyte = g_strnfill (1 << 20, 'x');
  guint n_taken = 0;

  while (n_taken < 300 && plug_text_push (text, mebibyte, 1 << 20, &error))
    n_taken++;
  ck_assert_uint_eq (n_taken, 255);
  assert_error (error, PLUG_ERROR_LIMIT, "256 MiB");
}
END_TEST

START_TEST (an_excerpt_is_short_and_harmless)
{
  g_autofree char *long_text = g_strnfill (1000, 'x');

  ck_assert (g_str_equal (plug_excerpt ("\x1b[2J\xff\u982d", -1).text, "\"?[2J?\u982d\""));
  ck_assert (g_str_equal (plug_excerpt ("\u982d", 2).text, "\"??\""));
  ck_assert_uint_eq (strlen (plug_excerpt (long_text, -1).text), 45);
}
END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_loop_test (
      tests, every_encoding_gives_the_same_lines_however_it_is_cut, 0, G_N_ELEMENTS (encodings));
  tcase_add_test (tests, no_encoding_is_guessed);
  tcase_add_test (tests, what_is_not_text_is_refused);
  tcase_add_test (tests, a_line_is_refused_at_the_limit);
  tcase_add_test (tests, an_excerpt_is_short_and_harmless);
}
