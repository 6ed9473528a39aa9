/* Turning the bytes of a text file into UTF-8 lines, which end in LF, CRLF or CR. */
#pragma once

#include <glib.h>

typedef struct _PlugText PlugText;

/* @line ends in a NUL, holds no other, and may be overwritten. @number counts from 1. */
typedef gboolean (*PlugLineFunc) (
    gpointer user_data, char *line, gsize length, guint64 number, GError **error);

/* The file is in the encoding that its byte order mark states, or else in @encoding, or else, if
 * that is NULL, in UTF-8. Nothing is guessed. */
PlugText *plug_text_new (const char *encoding, PlugLineFunc func, gpointer user_data);
void plug_text_free (PlugText *text);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugText, plug_text_free)

/* These call the function for each line that they complete. They fail if it does, on a line past
 * the limit, and on bytes that do not fit the encoding. */
gboolean plug_text_push (PlugText *text, const void *data, gsize size, GError **error);
gboolean plug_text_finish (PlugText *text, GError **error);

/* Whether its line ends are the single bytes CR and LF, as they are in all but UTF-16 and UTF-32.
 */
gboolean plug_text_has_plain_line_ends (const PlugText *text);

/* Whether they are, and the last byte ended a line. */
gboolean plug_text_is_between_lines (const PlugText *text);

/* Drops any unfinished line. The next bytes begin the line that is @n_lines further on. */
void plug_text_skip (PlugText *text, gint64 n_lines);

/* Whether the file began with a byte order mark. */
gboolean plug_text_has_mark (const PlugText *text);

/* Whether @data is UTF-8 or 8-bit text in which some stretch has become zeros, as after a crash. */
gboolean plug_text_is_zeroed (const guint8 *data, gsize size);

/* The lines at the top of a file, for telling its format, or NULL if it is not text. Bytes that do
 * not fit the encoding are replaced, since it is for the reader to refuse them. */
GStrv plug_text_peek (const guint8 *data, gsize size, const char *encoding);

/* A piece of a file, made fit for a message: in quotes, short, and with no control characters. */
typedef struct {
  char text[176];
} PlugExcerpt;

/* @length is -1 if @text ends in a NUL. Use it as `plug_excerpt (word, -1).text`. */
PlugExcerpt plug_excerpt (const char *text, gssize length);
