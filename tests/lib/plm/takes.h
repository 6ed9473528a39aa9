/* Making files in memory, and reading them back. */
#pragma once

#include "../suite.h"
#include "plm/copy.h"
#include "plm/fields.h"
#include "plm/reader.h"
#include "plume/recording.h"

#define MS G_GUINT64_CONSTANT (1000000)

typedef struct {
  PlugPlmWriter *writer;
  GByteArray *bytes;
} Take;

Take take_begin (PlugPlmLayout layout);

/* Its header has @n_values scalars. */
PlugPlmTrack *take_add_animation (
    Take *take, const char *name, PlugEncoding encoding, guint n_values);

/* 16-bit mono at 1 kHz. */
PlugPlmTrack *take_add_audio (Take *take, PlugEncoding encoding);

void take_flush (Take *take);
GBytes *take_end (Take *take);

void set_scalars (PlugPlmTrack *track, const char *name, PlugEncoding encoding, guint n_values);

/* The same @seed gives the same bytes. */
GBytes *noise (guint32 seed, gsize size);

/* Takes @data. */
void add (PlugPlmTrack *track, guint64 time, guint64 duration, GBytes *data);

typedef struct {
  PlugPlmFile *file; /* NULL if it did not open */
  GPtrArray *packets;
  GString *warnings;
  GError *error;
} Reading;

Reading *read_all (GBytes *bytes, gboolean is_seekable);
Reading *read_from (GBytes *bytes, guint64 start, guint64 stop);
void reading_free (Reading *reading);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Reading, reading_free)

static inline PlugPacket *
packet_at (const Reading *reading, guint place)
{
  ck_assert_uint_lt (place, reading->packets->len);
  return g_ptr_array_index (reading->packets, place);
}

/* The packets of one kind of stream. They still belong to @reading. */
GPtrArray *packets_of (const Reading *reading, PlugStreamKind kind);

GBytes *copy_file (GBytes *bytes);
