/* Turning the bytes of a text file into UTF-8 lines.
 *
 * UTF-16 and UTF-32 are known by their byte order mark, and UTF-16 also by the zeros in its first
 * characters. Otherwise a line is UTF-8 if it can be, and else Windows-1252, which includes
 * Latin-1. A line ends in LF, CRLF or CR.
 */
#pragma once

#include <glib.h>

typedef struct _PlugText PlugText;

typedef struct {
  char *text; /* ends in a NUL, holds no other, and may be overwritten */
  gsize length;
  guint64 number;                /* from 1 */
  gboolean is_first_not_unicode; /* no line before it was read as Windows-1252, and it was */
} PlugLine;

typedef gboolean (*PlugLineFunc) (gpointer user_data, const PlugLine *line, GError **error);

PlugText *plug_text_new (void);
void plug_text_free (PlugText *text);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugText, plug_text_free)

/* These call @func for each line that they complete. They fail if it does, on a line past the
 * limit, and on bytes that are not text. */
gboolean plug_text_push (PlugText *text, const void *data, gsize size, PlugLineFunc func,
    gpointer user_data, GError **error);
gboolean plug_text_finish (PlugText *text, PlugLineFunc func, gpointer user_data, GError **error);

/* A piece of a file, made fit for a message: in quotes, short, and with no control characters. */
typedef struct {
  char text[176];
} PlugExcerpt;

/* @length is -1 if @text ends in a NUL. Use it as `plug_excerpt (word, -1).text`. */
PlugExcerpt plug_excerpt (const char *text, gssize length);
