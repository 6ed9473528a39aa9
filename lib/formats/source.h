/* An open file in any format: its streams, and readers of their packets. See open.h for how to get
 * one. No message names the file: the caller does that.
 *
 * A source may have any number of readers, each in a thread of its own. */
#pragma once

#include "exact/file.h"
#include "plm/loss.h"

#define PLUG_SOURCE_ALL_STREAMS (-1)

typedef struct _PlugSourceClass PlugSourceClass;

typedef struct {
  PlugStreamKind kind;
  guint number; /* among the streams of its source */
  char *name;
  GPtrArray *setups;      /* of PlugSetup: those that are known on opening */
  PlugHeader *header;     /* of animation: the union of its headers */
  guint64 start;          /* nanoseconds */
  guint64 end;            /* as the file states it, or PLUG_NO_TIME */
  guint64 time_reference; /* as in a setup */
  guint32 speakers;       /* of a WAV file: as in PlugWavFormat */

  const PlugPlmStream *stored; /* NULL unless the source is a .plm */

  /* Of PlugPlmLoss, with no stream, in order: the damage that readers have met so far. Look at it
   * only while none is running. It is empty for a .plm, whose losses plm/loss.h finds. */
  GArray *losses;
} PlugSourceStream;

typedef struct {
  const PlugSourceClass *klass;
  const char *format_name;
  const char *variant; /* as its reader found it, or NULL */
  GPtrArray *streams;  /* of PlugSourceStream */
  PlugPlmFile *plm;    /* for what only a .plm has, as its index and faults; otherwise NULL */
  /* The exact .plm that was opened, or NULL. The rest then describes the file that it stores. */
  PlugExactFile *exact;
  _Atomic gboolean is_cut; /* it is text, and reading has shown that its end is missing */
} PlugSource;

/* A warning says what is wrong with a file that can still be read. A note says what was guessed. */
typedef struct {
  char *text;
  gboolean is_warning;
} PlugMessage;

typedef void (*PlugMessageFunc) (gpointer user_data, const char *text, gboolean is_warning);

/* An array of PlugMessage, and the PlugMessageFunc that adds to one. */
GArray *plug_messages_new (void);
void plug_messages_add (gpointer messages, const char *text, gboolean is_warning);

typedef struct {
  PlugSource *source;
  double progress; /* from 0 to 1 */

  /* The caller may set these. Messages come during plug_source_reader_next(). */
  PlugMessageFunc report;
  gpointer user_data;

  /* Private. */
  gboolean has_begun;
} PlugSourceReader;

void plug_source_free (PlugSource *source);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugSource, plug_source_free)

/* NULL if that option of a format was applied to this file, or else why not. */
const char *plug_source_why_ignored (const PlugSource *source, const char *option);

/* Sets the start and end of each stream to those of its packets, which only a .plm states. It reads
 * as little as seeking allows, and gives @report the messages that it meets. After a failure the
 * streams end where reading did. No reader may be in use. */
gboolean plug_source_measure (
    PlugSource *source, PlugMessageFunc report, gpointer user_data, GError **error);

/* Adds to the losses of @stream, unless they have that span. @end may be PLUG_NO_TIME. Any thread
 * may call this. */
void plug_source_stream_add_loss (const PlugSourceStream *stream, guint64 start, guint64 end);

/* @stream is a number, or PLUG_SOURCE_ALL_STREAMS. @source must outlive the reader. */
PlugSourceReader *plug_source_reader_new (PlugSource *source, int stream);
void plug_source_reader_free (PlugSourceReader *reader);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugSourceReader, plug_source_reader_free)

/* NULL at the end, or with @error set. */
PlugPacket *plug_source_reader_next (PlugSourceReader *reader, GError **error);

/* As plug_plm_reader_seek(), but packets may begin earlier than it says. Text is parsed again from
 * the top, unless its frames were kept on opening or it is BVH in an exact .plm. */
void plug_source_reader_seek (PlugSourceReader *reader, guint64 start, guint64 stop);

/* TRUE once it is certain that @stream has no more packets. */
gboolean plug_source_reader_has_ended (const PlugSourceReader *reader, guint stream);

/* The rest is for implementations, whose structures begin with a PlugSource and a
 * PlugSourceReader. */

struct _PlugSourceClass {
  gsize size;
  void (*clear) (PlugSource *source);
  const char *(*why_ignored) (const PlugSource *source, const char *option); /* NULL for audio */

  gsize reader_size;
  void (*start_reader) (PlugSourceReader *reader, int stream); /* or NULL */
  void (*clear_reader) (PlugSourceReader *reader);             /* likewise */
  PlugPacket *(*next) (PlugSourceReader *reader, GError **error);
  void (*seek) (PlugSourceReader *reader, guint64 start, guint64 stop);
  gboolean (*has_ended) (const PlugSourceReader *reader, guint stream); /* or NULL */
};

/* Returns the implementation's structure, filled with zeros. */
gpointer plug_source_new (const PlugSourceClass *klass, const char *format_name);

PlugSourceStream *plug_source_add_stream (
    PlugSource *source, PlugStreamKind kind, const char *name);
