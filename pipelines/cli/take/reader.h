/* Hands over one stream, decoded and with its edit made, a buffer at a time. */
#pragma once

#include "common/pipeline.h"
#include "take/source.h"

#include <gst/audio/audio.h>

/* A frame, a run of interleaved audio, or a sample. */
typedef struct {
  GstClockTime time;     /* only a sample can have none */
  GstClockTime duration; /* or GST_CLOCK_TIME_NONE */
  gconstpointer data;
  gsize size;
  PlugHeader *header; /* of a frame */
  GstAudioInfo audio;

  /* Private. */
  GstBuffer *buffer;
  GstMapInfo map;
} CliItem;

void cli_item_free (CliItem *item);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CliItem, cli_item_free)

typedef enum {
  CLI_READ_QUIET = 1 << 0,  /* the file's warnings are shown by another pass over it */
  CLI_READ_MONO = 1 << 1,   /* audio as one channel of floats, and not all of them as doubles */
  CLI_READ_BESIDE = 1 << 2, /* another reader keeps pace with it, and shows the progress */
} CliReadFlags;

typedef struct _CliReader CliReader;

CliReader *cli_reader_new (CliStream *stream, CliReadFlags flags, GError **error);
void cli_reader_free (CliReader *reader);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CliReader, cli_reader_free)

/* Frees what @item holds, and puts the next there, or NULL at the end. */
gboolean cli_reader_next (CliReader *reader, CliItem **item, GError **error);

/* Makes sure of stream->header, by reading the top of a text file if need be. */
gboolean cli_stream_peek_header (CliStream *stream, GError **error);
