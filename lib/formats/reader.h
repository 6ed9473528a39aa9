/* Parsing a file from top to bottom: bytes go in, and headers, frames and gaps come out.
 *
 * A format embeds a PlugReader as its first member and fills in a PlugReaderClass. A text format
 * sees UTF-8 lines, whatever the file's encoding and line ends, and a binary one sees the bytes.
 * Times are nanoseconds.
 */
#pragma once

#include "formats/text.h"
#include "model/header.h"

/* Shapes of one name on several meshes are one value if their weights stay this close. Keys are
 * thinned for each mesh alone, so two copies of a curve may be off it in opposite directions. */
#define PLUG_SAME_WEIGHT 0.002

typedef struct _PlugReader PlugReader;

typedef struct {
  const char *encoding; /* as for plug_text_new() */
} PlugReaderOptions;

/* Where the results go. The arguments last only for the call. Streams are numbered from 0 in the
 * order of their first headers, which all come before the first frame. */
typedef struct {
  void (*header) (gpointer user_data, guint stream, PlugHeader *header);
  /* @values is NULL for a gap. */
  void (*frame) (
      gpointer user_data, guint stream, guint64 time, guint64 duration, const float *values);
  /* Something is wrong with the file, but it can be read. */
  void (*warning) (gpointer user_data, const char *message);
  /* The file is valid, but left something to be guessed. */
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

/* The count of rows in a loss that goes on to the end of the file, if that is not known. */
#define PLUG_ALL_ROWS G_MAXUINT64

/* For a text format that can pass over rows, which are the lines that are not blank. */
typedef struct {
  /* The next @n_rows are lost. It must keep the times of later frames, or fail. */
  gboolean (*lose) (PlugReader *reader, guint64 n_rows, GError **error);
  /* These two may be NULL. They are as plug_reader_find_row() and plug_reader_go_to_row(). */
  gboolean (*find) (PlugReader *reader, guint64 time, guint64 *first, guint64 *row);
  void (*go_to) (PlugReader *reader, guint64 row);
  /* With those: a row that is not a frame has one of these bytes, or else is an error. */
  const char *other_row_marks;
} PlugRowHooks;

struct _PlugReader {
  char *name;       /* for the stream */
  char *folder;     /* that the file is in, or NULL if that is not known */
  guint64 line;     /* the number of the line that messages are about, from 1 */
  guint64 duration; /* the length that the file claims, or 0; set by the format */
  gboolean stopped; /* set by the output once it wants no more; long loops should check it */
  guint stream;     /* which frames and gaps belong to; set by a format that has several */
  gboolean is_cut;  /* set by a format that finds the end of the file missing, but reads the rest */
  /* Set by a format whose files differ in a way that headers do not show, unless the file is of
   * the usual kind: a static string, by which `plug restore` writes the same kind again. */
  const char *variant;
  GHashTable *ignored_options; /* why each has no effect on this file, by name */

  /* Set by a binary format, which has no read_line. The bytes may be cut up in any way. */
  gboolean (*read_bytes) (PlugReader *reader, const guint8 *data, gsize size, GError **error);

  const PlugRowHooks *row_hooks; /* set by the format, or NULL */
  guint64 n_rows;                /* so far, with the present one */
  guint64 n_rows_in_all;         /* set by the caller if it knows, or 0 */
  /* Set by a caller of plug_reader_lose_rows(), and given the output's @user_data: the times that
   * lost rows have cost a stream. @end is PLUG_NO_TIME if no row came after them. */
  void (*on_loss) (gpointer user_data, guint stream, guint64 start, guint64 end);

  /* Private. */
  guint n_streams;
  const PlugReaderClass *klass;
  const PlugReaderOutput *output;
  gpointer user_data;
  PlugText *text;
};

/* May come before plug_reader_start(). */
void plug_reader_set_options (PlugReader *reader, const PlugReaderOptions *options);

/* Says where the file is, for a format that refers to others beside it. @path may be NULL. */
void plug_reader_set_path (PlugReader *reader, const char *path);

/* Comes once, between a format's constructor and the first bytes. */
void plug_reader_start (
    PlugReader *reader, const char *name, const PlugReaderOutput *output, gpointer user_data);

/* The bytes may be cut up in any way. After a failure the reader can only be freed. */
gboolean plug_reader_push (PlugReader *reader, const void *data, gsize size, GError **error);
gboolean plug_reader_finish (PlugReader *reader, GError **error);

/* In place of bytes that are lost, which held @n_rows rows. Fails if the format cannot go on. */
gboolean plug_reader_lose_rows (PlugReader *reader, guint64 n_rows, GError **error);

/* After the first frame: which rows, counted from 0, have the first frame and the one at @time.
 * FALSE unless that is certain, provided that no row to come has one of `other_row_marks`. */
gboolean plug_reader_find_row (PlugReader *reader, guint64 time, guint64 *first, guint64 *row);

/* After that has succeeded: the next bytes begin with @row, which has a frame. */
void plug_reader_go_to_row (PlugReader *reader, guint64 row);

/* A warning that @what, as "audio", is lost between two times. */
char *plug_loss_describe (const char *what, guint64 start, guint64 end);

void plug_reader_free (PlugReader *reader);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugReader, plug_reader_free)

/* The rest is for formats. */

/* Returns the format's structure, filled with zeros. */
gpointer plug_reader_new (const PlugReaderClass *klass);

/* Says that an option of the format, given or not, has no effect on this file, and why: "the table
 * has times of its own". Both strings are static. It comes before the first frame. */
void plug_reader_ignore_option (PlugReader *reader, const char *name, const char *reason);

/* Adds a stream, whose @header is sealed. Frames and gaps follow the last header, in order of time.
 */
void plug_reader_emit_header (PlugReader *reader, PlugHeader *header);
/* Gives the present stream other metadata from here on. Its nodes and properties stay the same. */
void plug_reader_renew_header (PlugReader *reader, PlugHeader *header);
/* @values is NULL for a gap. */
void plug_reader_emit_frame (
    PlugReader *reader, guint64 time, guint64 duration, const float *values);

void plug_reader_report (PlugReader *reader, gboolean is_warning, const char *format, ...)
    G_GNUC_PRINTF (3, 4);
#define plug_reader_warn(reader, ...) plug_reader_report (reader, TRUE, __VA_ARGS__)
#define plug_reader_note(reader, ...) plug_reader_report (reader, FALSE, __VA_ARGS__)

/* For `on_loss`. The format emits the gap too. */
void plug_reader_emit_loss (PlugReader *reader, guint64 start, guint64 end);

/* For the `lose` of a format that does not know the times of its rows until the end. */
void plug_reader_warn_of_lost_rows (PlugReader *reader, guint64 n_rows);

/* As plug_set_error() and plug_fail(), with "line N: " ahead of the message. */
void plug_reader_set_error (const PlugReader *reader, GError **error, PlugError code,
    const char *format, ...) G_GNUC_PRINTF (4, 5);
#define plug_reader_fail(reader, error, code, ...) \
  (plug_reader_set_error (reader, error, code, __VA_ARGS__), FALSE)
