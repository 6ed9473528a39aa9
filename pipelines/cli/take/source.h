/* An input file, and the streams in it. */
#pragma once

#include "plm/file.h"
#include "take/format.h"
#include "take/hints.h"

#include <gst/gst.h>

/* What is done to a stream on its way in, in this order. */
typedef struct {
  gboolean drops_scene_frames;
  gint64 shift; /* nanoseconds */
  char *select; /* as for plugselect, or NULL */
  char *choose;
  PlugRate rate;      /* 0 keeps the frames' times */
  GstClockTime start; /* this becomes time 0 */
  GstClockTime end;   /* or GST_CLOCK_TIME_NONE */
} CliEdit;

typedef struct _CliSource CliSource;

typedef struct {
  CliSource *source;
  PlugPlmKind kind;
  char *name;
  const PlugPlmStream *stored; /* NULL unless the source is a .plm */
  /* The union of its headers. For text it is NULL until cli_stream_peek_header(). */
  PlugHeader *header;
  CliEdit edit;

  /* Before the edit. For other files than .plm, a pipeline moves @end on as it reads. */
  GstClockTime start;
  GstClockTime end;
} CliStream;

struct _CliSource {
  char *path;
  char *name;              /* without its folder, in UTF-8 */
  char *label;             /* what messages call it: at first, the path */
  const CliFormat *format; /* NULL for audio, which GStreamer recognises */
  CliHints hints;          /* borrows its strings */
  guint64 size;
  gboolean is_wav;
  PlugPlmFile *plm;   /* or NULL */
  GPtrArray *streams; /* of CliStream */

  /* Private. */
  char *sha256;
};

/* @format may be NULL, to go by the file's first bytes and its extension. */
CliSource *cli_source_open (
    const char *path, const CliFormat *format, const CliHints *hints, GError **error);
void cli_source_free (CliSource *source);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CliSource, cli_source_free)

/* In hexadecimal. The first call reads the whole file. */
const char *cli_source_get_sha256 (CliSource *source, GError **error);

/* These are for a .plm. The first reads it all, to find every fault and count what it holds, and
 * may replace the streams. The second does so too, and says whether it is neither cut nor damaged.
 */
gboolean cli_source_scan (CliSource *source, GError **error);
gboolean cli_source_is_whole (CliSource *source);
void cli_source_warn_of_faults (const CliSource *source);

/* Metres in one unit of the BVH file that a stream came from, or 0. */
double cli_header_get_unit (const PlugHeader *header);

GPtrArray *cli_streams_of_kind (const GPtrArray *streams, PlugPlmKind kind);

/* The stream of that name, or else the only one that differs from it in letter case, or NULL. */
CliStream *cli_streams_find (const GPtrArray *streams, const char *name);

/* "face, body, voice" */
char *cli_streams_dup_names (const GPtrArray *streams);

/* Whether all of it is stored in that encoding. */
gboolean cli_stream_is_stored_as (const CliStream *stream, PlugPlmEncoding encoding);

/* A stand-in for @stream that reads it as it is in its file. It borrows all that it has. */
static inline CliStream
cli_stream_unedited (const CliStream *stream)
{
  CliStream unedited = *stream;

  unedited.edit = (CliEdit){ .end = GST_CLOCK_TIME_NONE };
  return unedited;
}

static inline gboolean
cli_edit_cuts (const CliEdit *edit)
{
  return edit->start > 0 || GST_CLOCK_TIME_IS_VALID (edit->end);
}

/* Whether coded data has to be decoded for it. */
static inline gboolean
cli_edit_needs_decoding (const CliEdit *edit)
{
  return edit->select != NULL || edit->choose != NULL || edit->rate.n > 0 || cli_edit_cuts (edit);
}
