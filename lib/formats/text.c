#include "formats/text.h"

#include "base/error.h"
#include "base/limits.h"

#include <errno.h>
#include <string.h>

#define MAX_MARK_SIZE 4
#define SLICE_SIZE 4096
#define MIN_ZEROED 4      /* ASCII in UTF-32 has three zero bytes in a row */
#define EXCERPT_LENGTH 40 /* characters */
#define UTF8_MARK "\xef\xbb\xbf"
#define DOS_END_OF_FILE '\x1a'

struct _PlugText {
  PlugLineFunc func;
  gpointer user_data;
  gboolean is_lenient;

  char *encoding; /* NULL for UTF-8 */
  gboolean has_mark;
  gboolean has_begun;
  GIConv converter;      /* NULL for UTF-8 */
  GByteArray *undecoded; /* the top of the file, or part of a character */

  GString *line; /* so far */
  guint64 n_lines;
  gboolean after_cr;
  guint n_zeros; /* in a row, at the end of what has come */
};

PlugText *
plug_text_new (const char *encoding, PlugLineFunc func, gpointer user_data)
{
  PlugText *text = g_new0 (PlugText, 1);

  text->func = func;
  text->user_data = user_data;
  text->encoding = encoding != NULL ? g_utf8_make_valid (encoding, -1) : NULL;
  text->undecoded = g_byte_array_new ();
  text->line = g_string_new (NULL);
  return text;
}

void
plug_text_free (PlugText *text)
{
  g_clear_pointer (&text->converter, g_iconv_close);
  g_byte_array_unref (text->undecoded);
  g_string_free (text->line, TRUE);
  g_free (text->encoding);
  g_free (text);
}

static gboolean
fail_to_decode (const PlugText *text, GError **error)
{
  return plug_fail (error, PLUG_ERROR_INVALID, "line %" G_GUINT64_FORMAT ": this is not %s text%s",
      text->n_lines + 1, text->encoding != NULL ? text->encoding : "UTF-8",
      text->has_mark
          ? ", which the file's byte order mark says that it is"
          : "; name the file's encoding with --encoding, as windows-1252, shift_jis or utf-16le");
}

static gboolean
end_line (PlugText *text, GError **error)
{
  GString *line = text->line;

  /* Files that were joined together have byte order marks on later lines too. */
  if (g_str_has_prefix (line->str, UTF8_MARK))
    g_string_erase (line, 0, strlen (UTF8_MARK));
  /* A line has no NUL inside it, and GLib is quicker without a length. */
  if (!text->is_lenient && !g_utf8_validate (line->str, -1, NULL))
    return fail_to_decode (text, error);

  gboolean is_read = text->func (text->user_data, line->str, line->len, ++text->n_lines, error);

  g_string_truncate (line, 0);
  return is_read;
}

static const char *
find (const char *from, const char *end, char wanted)
{
  const char *found = memchr (from, wanted, (gsize) (end - from));

  return found != NULL ? found : end;
}

/* @at is at a zero byte, or follows one. UTF-16 and UTF-32 have such a byte within two lines, but
 * no long run of them. Any other is damage. TRUE if only the bytes after @end can tell. */
static gboolean
judge_zeros (PlugText *text, const char *at, const char *end, GError **error)
{
  for (; at < end && *at == '\0' && text->n_zeros < MIN_ZEROED; at++)
    text->n_zeros++;
  if (text->n_lines > 1 || text->n_zeros >= MIN_ZEROED)
    return plug_fail (error, PLUG_ERROR_INVALID,
        "line %" G_GUINT64_FORMAT ": it has a zero byte, so the file is damaged or is not text",
        text->n_lines + 1);
  return at == end || fail_to_decode (text, error);
}

static gboolean
split_lines (PlugText *text, const char *at, gsize size, GError **error)
{
  const char *end = at + size;

  if (text->n_zeros > 0)
    return judge_zeros (text, at, end, error);

  const char *nul = find (at, end, '\0');
  const char *lf = find (at, end, '\n');
  const char *cr = find (at, end, '\r');

  while (at < end) {
    lf = lf < at ? find (at, end, '\n') : lf;
    cr = cr < at ? find (at, end, '\r') : cr;

    const char *stop = MIN (lf, cr);
    gboolean completes_crlf = text->after_cr && at == lf;

    if (nul < stop)
      return judge_zeros (text, nul, end, error);
    if (text->line->len + (gsize) (stop - at) >= PLUG_MAX_RECORD_SIZE)
      return plug_fail (error, PLUG_ERROR_LIMIT,
          "line %" G_GUINT64_FORMAT ": the line passes the limit of 256 MiB", text->n_lines + 1);
    g_string_append_len (text->line, at, stop - at);
    text->after_cr = stop < end && stop == cr;
    if (stop == end)
      break;
    if (!completes_crlf && !end_line (text, error))
      return FALSE;
    at = stop + 1;
  }
  return TRUE;
}

/* Converts all of text->undecoded but an unfinished character at its end. */
static gboolean
convert (PlugText *text, GError **error)
{
  char *in = (char *) text->undecoded->data;
  gsize in_left = text->undecoded->len;
  int status = E2BIG;

  while (status == E2BIG) {
    char utf8[SLICE_SIZE];
    char *out = utf8;
    gsize out_left = sizeof utf8;

    status = g_iconv (text->converter, &in, &in_left, &out, &out_left) == (gsize) -1 ? errno : 0;
    if (!split_lines (text, utf8, (gsize) (out - utf8), error))
      return FALSE;
  }
  g_byte_array_remove_range (text->undecoded, 0, text->undecoded->len - (guint) in_left);
  return status == 0 || status == EINVAL || text->is_lenient || fail_to_decode (text, error);
}

static gboolean
decode (PlugText *text, const guint8 *data, gsize size, GError **error)
{
  if (text->converter == NULL)
    return size == 0 || split_lines (text, (const char *) data, size, error);

  for (gsize done = 0; done < size; done += SLICE_SIZE) {
    g_byte_array_append (text->undecoded, data + done, (guint) MIN (size - done, SLICE_SIZE));
    if (!convert (text, error))
      return FALSE;
  }
  return TRUE;
}

static void
read_mark (PlugText *text, const guint8 *top, gsize size)
{
  static const struct {
    const char *encoding;
    const char *bytes;
    gsize size;
  } marks[] = { { NULL, UTF8_MARK, 3 }, { "UTF-32LE", "\xff\xfe\0\0", 4 },
    { "UTF-32BE", "\0\0\xfe\xff", 4 }, { "UTF-16LE", "\xff\xfe", 2 },
    { "UTF-16BE", "\xfe\xff", 2 } };

  for (guint i = 0; i < G_N_ELEMENTS (marks) && !text->has_mark; i++) {
    text->has_mark = size >= marks[i].size && memcmp (top, marks[i].bytes, marks[i].size) == 0;
    if (text->has_mark) {
      g_free (text->encoding);
      text->encoding = g_strdup (marks[i].encoding);
    }
  }
}

/* Settles the encoding from what text->undecoded holds, and decodes that. */
static gboolean
begin (PlugText *text, GError **error)
{
  g_autoptr (GByteArray) top = text->undecoded;

  text->undecoded = g_byte_array_new ();
  text->has_begun = TRUE;
  read_mark (text, top->data, top->len);
  if (text->encoding != NULL) {
    /* iconv's suffixes, as in //IGNORE, would drop what does not fit. */
    GIConv converter =
        strchr (text->encoding, '/') == NULL ? g_iconv_open ("UTF-8", text->encoding) : NULL;

    if (converter == NULL || GPOINTER_TO_SIZE (converter) == G_MAXSIZE)
      return plug_fail (error, PLUG_ERROR_UNSUPPORTED,
          "--encoding: this system knows no encoding called %s",
          plug_excerpt (text->encoding, -1).text);
    text->converter = converter;
  }
  return decode (text, top->data, top->len, error);
}

gboolean
plug_text_push (PlugText *text, const void *data, gsize size, GError **error)
{
  gsize used = 0;

  if (size == 0)
    return TRUE;
  if (!text->has_begun) {
    used = MIN (size, MAX_MARK_SIZE - text->undecoded->len);
    g_byte_array_append (text->undecoded, data, (guint) used);
    if (text->undecoded->len == MAX_MARK_SIZE && !begin (text, error))
      return FALSE;
  }
  return decode (text, (const guint8 *) data + used, size - used, error);
}

gboolean
plug_text_finish (PlugText *text, GError **error)
{
  GString *line = text->line;

  if (!text->has_begun && !begin (text, error))
    return FALSE;
  if (text->n_zeros > 0)
    return fail_to_decode (text, error);
  if (line->len > 0 && line->str[line->len - 1] == DOS_END_OF_FILE)
    g_string_truncate (line, line->len - 1);
  return line->len == 0 || end_line (text, error);
}

gboolean
plug_text_has_plain_line_ends (const PlugText *text)
{
  gsize size = 1;
  g_autofree char *line_end = text->encoding != NULL
      ? g_convert ("\n", 1, text->encoding, "UTF-8", NULL, &size, NULL)
      : NULL;

  return size == 1 && (line_end == NULL || *line_end == '\n');
}

gboolean
plug_text_is_between_lines (const PlugText *text)
{
  return text->line->len == 0 && text->undecoded->len == 0 && plug_text_has_plain_line_ends (text);
}

void
plug_text_skip (PlugText *text, gint64 n_lines)
{
  g_string_truncate (text->line, 0);
  g_byte_array_set_size (text->undecoded, 0);
  text->after_cr = FALSE;
  text->n_zeros = 0;
  text->n_lines += (guint64) n_lines;
}

gboolean
plug_text_has_mark (const PlugText *text)
{
  return text->has_mark;
}

static gboolean
keep_line (gpointer lines, char *line, gsize length, guint64 number, GError **error)
{
  g_autofree char *valid = g_utf8_make_valid (line, (gssize) length);

  g_strv_builder_add (lines, valid);
  return TRUE;
}

gboolean
plug_text_is_zeroed (const guint8 *data, gsize size)
{
  gsize run = 0;

  for (gsize i = 0; i < size; i++) {
    if (data[i] != 0 &&
        ((run > 0 && run < MIN_ZEROED) || (data[i] < ' ' && !g_ascii_isspace (data[i]))))
      return FALSE;
    run = data[i] == 0 ? run + 1 : 0;
  }
  return size > 0 && memchr (data, 0, size) != NULL;
}

GStrv
plug_text_peek (const guint8 *data, gsize size, const char *encoding)
{
  g_autoptr (GStrvBuilder) lines = g_strv_builder_new ();
  g_autoptr (PlugText) text = plug_text_new (encoding, keep_line, lines);

  /* What comes before the damage can still tell the format. */
  if (encoding == NULL && plug_text_is_zeroed (data, size) && data[0] != 0)
    size = strlen ((const char *) data);
  text->is_lenient = TRUE;
  return plug_text_push (text, data, size, NULL) && plug_text_finish (text, NULL)
      ? g_strv_builder_end (lines)
      : NULL;
}

PlugExcerpt
plug_excerpt (const char *text, gssize length)
{
  const char *end = text + (length < 0 ? strlen (text) : (gsize) length);
  PlugExcerpt excerpt = { "\"" };
  char *out = excerpt.text + 1;

  G_STATIC_ASSERT (sizeof excerpt.text >= EXCERPT_LENGTH * 4 + sizeof "\"...\"");
  for (guint i = 0; i < EXCERPT_LENGTH && text < end; i++) {
    gunichar character = g_utf8_get_char_validated (text, end - text);
    gboolean valid = g_unichar_validate (character);

    text = valid ? g_utf8_next_char (text) : text + 1;
    out += g_unichar_to_utf8 (valid && g_unichar_isprint (character) ? character : '?', out);
  }
  g_stpcpy (out, text < end ? "...\"" : "\"");
  return excerpt;
}
