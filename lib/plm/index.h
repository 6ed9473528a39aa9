/* What a .plm file holds, and where. The writer builds this from the records that it writes and
 * stores it at the end; a reader that finds none builds it from the same records. */
#pragma once

#include "plm/packet.h"

/* A block in which a stream has records. */
typedef struct {
  guint64 offset;
  guint64 time;     /* of the first, or of the latest before it if that is later */
  guint64 key_time; /* of the first from which decoding can begin, or PLUG_PLM_NO_TIME */
} PlugPlmPoint;

typedef struct {
  PlugPlmKind kind;
  guint place;       /* among all the streams */
  guint number;      /* among those of its kind: the N of its pad, plug_N */
  const char *name;  /* unique; "samples" for the one stream of samples */
  GPtrArray *setups; /* of PlugPlmSetup, in order; empty for samples */
  guint64 start;     /* nanoseconds, or PLUG_PLM_NO_TIME if it is empty */
  guint64 end;
  GArray *points; /* of PlugPlmPoint */

  /* Counted while records are added, so not known from a stored index: see plug_plm_file_scan(). */
  guint64 n_frames; /* of animation; for audio, samples of one channel; for samples, their number */
  guint64 n_packets;
  guint64 n_gaps;
  guint64 n_bytes; /* of its records, setups included, before LZ4 */

  /* Private. */
  guint first_setup;
  guint64 latest;
} PlugPlmStream;

/* A file from which this one was converted. */
typedef struct {
  char *name;
  char sha256[65]; /* hexadecimal */
} PlugPlmSource;

typedef struct {
  GPtrArray *streams; /* of PlugPlmStream */
  GArray *sources;    /* of PlugPlmSource */
  char *options;      /* of the conversion, or NULL */

  PlugPlmStream *samples; /* or NULL */
  PlugPlmStream *scene;   /* the raw stream that a reader makes of PLUME's Frames, or NULL */
  gboolean has_frames;    /* PLUME's own */

  /* Counted while records are added: a guint64 for the full name of each top-level type. */
  GTree *type_counts;

  /* Private. */
  GHashTable *setups;        /* by number */
  GPtrArray *setup_messages; /* of GBytes, in order */
  guint n_streams_by_kind[PLUG_PLM_N_KINDS];
} PlugPlmIndex;

PlugPlmIndex *plug_plm_index_new (void);
void plug_plm_index_free (PlugPlmIndex *index);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugPlmIndex, plug_plm_index_free)

static inline PlugPlmStream *
plug_plm_index_stream (const PlugPlmIndex *index, guint place)
{
  return g_ptr_array_index (index->streams, place);
}

/* From time 0 to the end of the last stream. */
guint64 plug_plm_index_duration (const PlugPlmIndex *index);

/* FALSE if @sha256 is not 64 hexadecimal digits. */
gboolean plug_plm_index_add_source (PlugPlmIndex *index, const char *name, const char *sha256);

/* Gives @index the sources and options of @other, in place of its own. */
void plug_plm_index_copy_sources (PlugPlmIndex *index, const PlugPlmIndex *other);

PlugPlmStream *plug_plm_index_add_stream (PlugPlmIndex *index, PlugPlmKind kind, const char *name);

/* The union of all the headers of an animation stream. Fails only past a limit. */
PlugHeader *plug_plm_stream_dup_union (const PlugPlmStream *stream, GError **error);
