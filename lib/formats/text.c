#include "formats/text.h"

#include "base/error.h"
#include "base/limits.h"

#include <errno.h>
#include <string.h>

#define SIGNATURE_SIZE 4
#define WIDE_SLICE_SIZE 4096
#define EXCERPT_LENGTH 40 /* characters */
#define UTF8_BOM "\xef\xbb\xbf"
#define DOS_END_OF_FILE '\x1a'

struct _PlugText {
  gboolean knows_encoding;
  const char *wide_encoding; /* UTF-16 or UTF-32, or NULL */
  GIConv converter;          /* from that */
  GByteArray *undecoded;     /* the signature, or part of a wide character */

  GString *line; /* so far */
  guint64 n_lines;
  gboolean after_cr;
  gboolean met_windows_1252;

  /* For the length of a call. */
  PlugLineFunc func;
  gpointer user_data;
};

PlugText *
plug_text_new (void)
{
  PlugText *text = g_new0 (PlugText, 1);

  text->undecoded = g_byte_array_new ();
  text->line = g_string_new (NULL);
  return text;
}

void
plug_text_free (PlugText *text)
{
  if (text->wide_encoding != NULL)
    g_iconv_close (text->converter);
  g_byte_array_unref (text->undecoded);
  g_string_free (text->line, TRUE);
  g_free (text);
}

static gboolean
fail_in_line (const PlugText *text, PlugError code, const char *cause, GError **error)
{
  return plug_fail (error, code, "line %" G_GUINT64_FORMAT ": %s", text->n_lines + 1, cause);
}

static gboolean
is_ascii (const GString *line)
{
  guint8 bits = 0;

  for (gsize i = 0; i < line->len; i++)
    bits |= (guint8) line->str[i];
  return bits < 0x80;
}

static void
convert_from_windows_1252 (GString *line)
{
  char *utf8 = g_convert (line->str, (gssize) line->len, "UTF-8", "CP1252", NULL, NULL, NULL);

  /* Five bytes have no meaning in Windows-1252. */
  if (utf8 == NULL)
    utf8 = g_utf8_make_valid (line->str, (gssize) line->len);
  g_string_assign (line, utf8);
  g_free (utf8);
}

static gboolean
end_line (PlugText *text, GError **error)
{
  GString *pending = text->line;
  PlugLine line = { .number = ++text->n_lines };

  if (!is_ascii (pending)) {
    /* Files that were joined together have byte order marks on later lines too. */
    if (g_str_has_prefix (pending->str, UTF8_BOM))
      g_string_erase (pending, 0, strlen (UTF8_BOM));
    if (!g_utf8_validate_len (pending->str, pending->len, NULL)) {
      convert_from_windows_1252 (pending);
      line.is_first_not_unicode = !text->met_windows_1252;
      text->met_windows_1252 = TRUE;
    }
  }
  line.text = pending->str;
  line.length = pending->len;

  gboolean taken = text->func (text->user_data, &line, error);

  g_string_truncate (pending, 0);
  return taken;
}

static const char *
find (const char *from, const char *end, char wanted)
{
  const char *found = memchr (from, wanted, (gsize) (end - from));

  return found != NULL ? found : end;
}

static gboolean
split_lines (PlugText *text, const char *at, gsize size, GError **error)
{
  const char *end = at + size;
  const char *nul = find (at, end, '\0');
  const char *lf = find (at, end, '\n');
  const char *cr = find (at, end, '\r');

  while (at < end) {
    lf = lf < at ? find (at, end, '\n') : lf;
    cr = cr < at ? find (at, end, '\r') : cr;

    const char *stop = MIN (lf, cr);
    gboolean completes_crlf = text->after_cr && at == lf;

    if (nul < stop)
      return fail_in_line (text, PLUG_ERROR_INVALID, "this is not text: it has a zero byte", error);
    if (text->line->len + (gsize) (stop - at) >= PLUG_MAX_RECORD_SIZE)
      return fail_in_line (text, PLUG_ERROR_LIMIT, "the line passes the limit of 256 MiB", error);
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
decode_wide (PlugText *text, GError **error)
{
  char utf8[2 * (WIDE_SLICE_SIZE + SIGNATURE_SIZE)];
  char *in = (char *) text->undecoded->data;
  char *out = utf8;
  gsize in_left = text->undecoded->len;
  gsize out_left = sizeof utf8;
  gboolean sound =
      g_iconv (text->converter, &in, &in_left, &out, &out_left) != (gsize) -1 || errno == EINVAL;

  g_byte_array_remove_range (text->undecoded, 0, text->undecoded->len - (guint) in_left);
  if (!split_lines (text, utf8, (gsize) (out - utf8), error))
    return FALSE;
  return sound ||
      plug_fail (error, PLUG_ERROR_INVALID, "line %" G_GUINT64_FORMAT ": this is not valid %s",
          text->n_lines + 1, text->wide_encoding);
}

static gboolean
decode (PlugText *text, const guint8 *data, gsize size, GError **error)
{
  if (text->wide_encoding == NULL)
    return size == 0 || split_lines (text, (const char *) data, size, error);

  for (gsize done = 0; done < size; done += WIDE_SLICE_SIZE) {
    g_byte_array_append (text->undecoded, data + done, (guint) MIN (size - done, WIDE_SLICE_SIZE));
    if (!decode_wide (text, error))
      return FALSE;
  }
  return TRUE;
}

static const char *
guess_wide_encoding (const guint8 *start)
{
  if (memcmp (start, "\xff\xfe\0\0", 4) == 0)
    return "UTF-32LE";
  if (memcmp (start, "\0\0\xfe\xff", 4) == 0)
    return "UTF-32BE";
  if (memcmp (start, "\xff\xfe", 2) == 0 || (start[0] && !start[1] && start[2] && !start[3]))
    return "UTF-16LE";
  if (memcmp (start, "\xfe\xff", 2) == 0 || (!start[0] && start[1] && !start[2] && start[3]))
    return "UTF-16BE";
  return NULL;
}

/* Settles the encoding from what text->undecoded holds, and decodes that. */
static gboolean
read_signature (PlugText *text, GError **error)
{
  guint8 start[SIGNATURE_SIZE] = { 0 };
  guint size = text->undecoded->len;

  if (size > 0)
    memcpy (start, text->undecoded->data, size);
  g_byte_array_set_size (text->undecoded, 0);
  text->knows_encoding = TRUE;

  const char *encoding = size == SIGNATURE_SIZE ? guess_wide_encoding (start) : NULL;

  if (encoding != NULL) {
    text->converter = g_iconv_open ("UTF-8", encoding);
    if (GPOINTER_TO_SIZE (text->converter) == G_MAXSIZE)
      return plug_fail (error, PLUG_ERROR_UNSUPPORTED, "this system cannot read %s", encoding);
    text->wide_encoding = encoding;
  }
  return decode (text, start, size, error);
}

gboolean
plug_text_push (PlugText *text, const void *data, gsize size, PlugLineFunc func, gpointer user_data,
    GError **error)
{
  gsize used = 0;

  text->func = func;
  text->user_data = user_data;
  if (size == 0)
    return TRUE;
  if (!text->knows_encoding) {
    used = MIN (size, SIGNATURE_SIZE - text->undecoded->len);
    g_byte_array_append (text->undecoded, data, (guint) used);
    if (text->undecoded->len == SIGNATURE_SIZE && !read_signature (text, error))
      return FALSE;
  }
  return decode (text, (const guint8 *) data + used, size - used, error);
}

gboolean
plug_text_finish (PlugText *text, PlugLineFunc func, gpointer user_data, GError **error)
{
  GString *line = text->line;

  text->func = func;
  text->user_data = user_data;
  if (!text->knows_encoding && !read_signature (text, error))
    return FALSE;
  if (line->len > 0 && line->str[line->len - 1] == DOS_END_OF_FILE)
    g_string_truncate (line, line->len - 1);
  return line->len == 0 || end_line (text, error);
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
