/* Writing a file format: headers, frames and gaps go in, and bytes come out.
 *
 * A format embeds a PlugWriter as its first member and fills in a PlugWriterClass. It sees one
 * header, however many the stream has. Times are nanoseconds from the start of the take.
 */
#pragma once

#include "base/fill.h"
#include "base/units.h"
#include "model/clip.h"
#include "model/remap.h"
#include "model/resample.h"

typedef struct _PlugWriter PlugWriter;

typedef void (*PlugWarningFunc) (gpointer user_data, const char *message);

typedef struct {
  gsize size; /* of the format's structure */
  /* writer->header is known. */
  gboolean (*begin) (PlugWriter *writer, GError **error);
  /* @values is a frame of writer->header, or NULL for a gap. Times never fall. */
  gboolean (*write_frame) (
      PlugWriter *writer, guint64 time, guint64 duration, const float *values, GError **error);
  /* For a format that holds serialised PLUME samples, in place of the two above. */
  gboolean (*write_sample) (
      PlugWriter *writer, guint64 time, const guint8 *data, gsize size, GError **error);
  /* The rest may be NULL. */
  /* The stream has a new header, with metadata that the file's may lack. Also after begin(). */
  void (*follow_header) (PlugWriter *writer, PlugHeader *header);
  gboolean (*finish) (PlugWriter *writer, GError **error);
  /* See plug_writer_dup_preamble(). */
  void (*write_preamble) (PlugWriter *writer, gboolean padded, GString *out);
  /* Frees what the format's structure holds. */
  void (*clear) (PlugWriter *writer);
} PlugWriterClass;

struct _PlugWriter {
  const PlugWriterClass *klass;
  GString *out;       /* the format appends to this, and the caller takes from it */
  PlugHeader *header; /* of the file */
  PlugRemap *remap;   /* from the stream's present header, or NULL while that is the file's */
  gint64 trimmed;     /* how much was cut from the start of the take; the caller may set it */
  guint rate_n;       /* after plug_writer_fix_rate(): the rate, known by the first frame */
  guint rate_d;
  GHashTable *ignored_options; /* why each has no effect on this stream, by name */

  /* The caller may set this. One frame can become any number at a fixed rate, and between those
   * this lets it take from @out. It returns FALSE to have the rest dropped. */
  gboolean (*drain) (gpointer user_data);

  /* Private. */
  PlugWarningFunc warn;
  gpointer user_data;
  PlugClip *unrated; /* frames that wait until their rate is known */
  PlugResampler *resampler;
  float *remapped;
  guint64 last_time;
  PlugFill fill;
  guint64 filled_to; /* the time up to which @fill has counted */
};

/* In place of a sample's time: it is trimmed away, but may describe later ones. */
#define PLUG_OUTSIDE_TAKE (G_MAXUINT64 - 1)

/* Comes once, after a format's constructor. */
void plug_writer_start (PlugWriter *writer, PlugWarningFunc warn, gpointer user_data);

/* The first header becomes the file's, so it should be the union of all if that is known. A later
 * one fails if it has anything that the first lacks. */
gboolean plug_writer_set_header (PlugWriter *writer, PlugHeader *header, GError **error);

/* @values is a frame of the last header, or NULL for a gap. @duration is 0 if it is not known. */
gboolean plug_writer_add_frame (
    PlugWriter *writer, guint64 time, guint64 duration, const float *values, GError **error);

gboolean plug_writer_finish (PlugWriter *writer, GError **error);

/* Some formats begin with something that is known only at the end, such as a count of frames. This
 * returns what goes ahead of all that writer->out has held, as things stand, or NULL if the format
 * needs nothing. If @padded it always has the same size, so a later one can overwrite it. */
GBytes *plug_writer_dup_preamble (PlugWriter *writer, gboolean padded);

void plug_writer_free (PlugWriter *writer);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugWriter, plug_writer_free)

/* The rest is for formats. */

/* Returns the format's structure, filled with zeros. */
gpointer plug_writer_new (const PlugWriterClass *klass);

/* For begin(), in a format that cannot state times. write_frame() then gets frame 0, 1, 2... of an
 * even rate from time 0, and no gaps. Even input passes untouched; anything else is resampled or
 * held, with a warning, and fails past the limit in base/fill.h. A @rate_n of 0 means the header's
 * rate or, lacking one, the frames' own. */
void plug_writer_fix_rate (PlugWriter *writer, guint rate_n, guint rate_d);

/* For begin(). As plug_reader_ignore_option(). */
void plug_writer_ignore_option (PlugWriter *writer, const char *name, const char *reason);

void plug_writer_warn (PlugWriter *writer, const char *format, ...) G_GNUC_PRINTF (2, 3);
