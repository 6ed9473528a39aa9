/* Reading a text format: bytes go in, and a header, frames and gaps come out.
 *
 * A format embeds a PlugReader as its first member and fills in a PlugReaderClass. It sees UTF-8
 * lines, whatever the file's encoding and line ends. Times are nanoseconds.
 */
#pragma once

#include "formats/text.h"
#include "model/header.h"

typedef struct _PlugReader PlugReader;

/* Where the results go. The arguments last only for the call. */
typedef struct {
  void (*header) (gpointer user_data, PlugHeader *header);
  /* @values is NULL for a gap. */
  void (*frame) (gpointer user_data, guint64 time, guint64 duration, const float *values);
  /* Something is wrong with the file, but it can be read. */
  void (*warning) (gpointer user_data, const char *message);
  /* The file is sound, but left something to be guessed. */
  void (*note) (gpointer user_data, const char *message);
} PlugReaderOutput;

typedef struct {
  gsize size; /* of the format's structure */
  /* @line ends in a NUL in place of its line end, holds no other, and may be overwritten. */
  gboolean (*read_line) (PlugReader *reader, char *line, gsize length, GError **error);
  /* After the last line. If it succeeds, a header has been given. */
  gboolean (*finish) (PlugReader *reader, GError **error);
  /* Frees what the format's structure holds. */
  void (*clear) (PlugReader *reader);
} PlugReaderClass;

struct _PlugReader {
  char *name;       /* for the stream */
  guint64 line;     /* the number of the line that messages are about, from 1 */
  guint64 duration; /* the length that the file claims, or 0; set by the format */
  gboolean stopped; /* set by the output once it wants no more; long loops should check it */

  /* Private. */
  const PlugReaderClass *klass;
  const PlugReaderOutput *output;
  gpointer user_data;
  PlugText *text;
};

/* Comes once, between a format's constructor and the first bytes. */
void plug_reader_start (
    PlugReader *reader, const char *name, const PlugReaderOutput *output, gpointer user_data);

/* The bytes may be cut up in any way. After a failure the reader can only be freed. */
gboolean plug_reader_push (PlugReader *reader, const void *data, gsize size, GError **error);
gboolean plug_reader_finish (PlugReader *reader, GError **error);

void plug_reader_free (PlugReader *reader);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugReader, plug_reader_free)

/* The rest is for formats. */

/* Returns the format's structure, filled with zeros. */
gpointer plug_reader_new (const PlugReaderClass *klass);

/* @header is sealed. Frames and gaps follow it in order of time. */
void plug_reader_emit_header (PlugReader *reader, PlugHeader *header);
void plug_reader_emit_frame (
    PlugReader *reader, guint64 time, guint64 duration, const float *values);
void plug_reader_emit_gap (PlugReader *reader, guint64 time, guint64 duration);

void plug_reader_warn (PlugReader *reader, const char *format, ...) G_GNUC_PRINTF (2, 3);
void plug_reader_note (PlugReader *reader, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* As plug_set_error() and plug_fail(), with "line N: " ahead of the message. */
void plug_reader_set_error (const PlugReader *reader, GError **error, PlugError code,
    const char *format, ...) G_GNUC_PRINTF (4, 5);
#define plug_reader_fail(reader, error, code, ...) \
  (plug_reader_set_error (reader, error, code, __VA_ARGS__), FALSE)
