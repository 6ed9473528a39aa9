/* Reads one stream of a source as decoded frames, or as samples. Gaps are passed over. */
#pragma once

#include "formats/source.h"
#include "stream/decoder.h"

/* A frame, a run of interleaved audio, or a sample. */
typedef struct {
  guint64 time;     /* only a sample can have PLUG_NO_TIME */
  guint64 duration; /* or PLUG_NO_TIME */
  gconstpointer data;
  gsize size;
  PlugHeader *header; /* of a frame */
  struct {
    int rate;
    int channels;
  } audio;

  /* Private. */
  GBytes *bytes;
} PlugItem;

/* Takes @bytes. @header may be NULL. */
PlugItem *plug_item_new (guint64 time, guint64 duration, GBytes *bytes, PlugHeader *header);
void plug_item_free (PlugItem *item);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugItem, plug_item_free)

typedef struct {
  PlugSourceReader *packets;

  /* Private. */
  PlugStreamKind kind;
  PlugDecoder *decoder;
} PlugItemReader;

/* @stream is not audio. @report gets the file's warnings and notes. */
PlugItemReader *plug_item_reader_new (
    PlugSource *source, const PlugSourceStream *stream, PlugMessageFunc report, gpointer user_data);
void plug_item_reader_free (PlugItemReader *reader);

/* Sets @item to NULL at the end. */
gboolean plug_item_reader_next (PlugItemReader *reader, PlugItem **item, GError **error);
