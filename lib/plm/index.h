/* What a .plm file holds, and where. The writer builds this from the records that it writes and
 * stores it at the end; a reader that finds none builds it from the same records. */
#pragma once

#include "plm/provenance.h"
#include "plm/sample.h"
#include "stream/packet.h"

#define PLUG_PLM_NO_SETUP G_MAXUINT

/* A block in which a stream has records. */
typedef struct {
  guint64 offset;
  guint64 time;      /* of the first record, raised if need be so that times never fall */
  guint64 key_time;  /* of the first record at which decoding can begin, or PLUG_NO_TIME */
  guint64 lost_from; /* start of a suspected loss since the last point, or PLUG_NO_TIME */
  guint64 hole_from; /* start of an unmarked skip in time since then, or PLUG_NO_TIME */
} PlugPlmPoint;

typedef struct {
  PlugStreamKind kind;
  guint place;       /* among all the streams */
  guint number;      /* among those of its kind: the N of its pad, plug_N */
  const char *name;  /* unique; "samples" for the one stream of samples */
  GPtrArray *setups; /* of PlugSetup, in order; empty for samples */
  guint64 start;     /* nanoseconds, or PLUG_NO_TIME if it is empty */
  guint64 end;
  GArray *points;       /* of PlugPlmPoint */
  guint64 lost_from;    /* as in a point, for after the last one */
  gboolean is_end_lost; /* there is no index to say how far that loss goes */
  PlugSetup *unknown;   /* its first setup of an unknown encoding, or NULL */

  /* Counted while records are added, so not known from a stored index: see plug_plm_file_scan(). */
  guint64 n_frames; /* of animation; for audio, samples of one channel; for samples, their number */
  guint64 n_packets;
  guint64 n_gaps;
  guint64 n_bytes; /* of its records, setups included, before LZ4 */

  /* Private. */
  guint first_setup;      /* PLUG_PLM_NO_SETUP for samples and the scene */
  guint64 latest;         /* the latest start of a record so far */
  guint n_losses;         /* the file's losses before this stream's last record */
  guint64 last_block;     /* the offset of the block with its last packet */
  guint64 announced;      /* the file's latest time at its first setup, or 0 if that is lost */
  gboolean is_start_lost; /* a spare setup came before its first packet */

  /* A writer's @points has only the newest. The rest wait here in a fifth of the memory, as the
   * three varints of the stored index. NULL in a reader's index. */
  GByteArray *packed_points;
  guint n_packed_points;
  PlugPlmPoint last_packed;
} PlugPlmStream;

/* A setup of the file. */
typedef struct {
  PlugSetup *setup;
  PlugPlmStream *stream;
  GBytes *message;      /* belongs to the index */
  gboolean is_recorded; /* seen in a record, and not only in a stored index */
} PlugPlmSetup;

typedef struct {
  GPtrArray *streams; /* of PlugPlmStream */
  GArray *sources;    /* of PlugPlmSource */
  char *options;      /* of the conversion, or NULL */
  gint64 start_time;  /* when time 0 was, in microseconds since 1970; or 0 */

  PlugPlmStream *samples; /* or NULL */
  PlugPlmStream *scene;   /* the raw stream that a reader makes of PLUME's Frames, or NULL */
  gboolean has_frames;    /* PLUME's own */

  /* Counted while records are added: a guint64 for the full name of each top-level type. */
  GTree *type_counts;

  /* Private. */
  GHashTable *setups;        /* of PlugPlmSetup, by number */
  GPtrArray *setup_messages; /* of GBytes, in order */
  guint n_streams_by_kind[PLUG_STREAM_N_KINDS];
  gboolean is_being_written;
} PlugPlmIndex;

/* As the index stores it: 0 if decoding cannot begin in the block. */
static inline guint64
plug_plm_point_key_delay (const PlugPlmPoint *point)
{
  return point->key_time != PLUG_NO_TIME ? point->key_time - point->time + 1 : 0;
}

PlugPlmIndex *plug_plm_index_new (void);
void plug_plm_index_free (PlugPlmIndex *index);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugPlmIndex, plug_plm_index_free)

static inline PlugPlmStream *
plug_plm_index_stream (const PlugPlmIndex *index, guint place)
{
  return g_ptr_array_index (index->streams, place);
}

static inline PlugPlmPoint *
plug_plm_stream_point (const PlugPlmStream *stream, guint place)
{
  return &g_array_index (stream->points, PlugPlmPoint, place);
}

/* NULL if there is none. */
static inline PlugPlmSetup *
plug_plm_index_find_setup (const PlugPlmIndex *index, guint number)
{
  return g_hash_table_lookup (index->setups, GUINT_TO_POINTER (number));
}

/* Finds @stream in another @index of the same file. NULL if it is not there, or @index is NULL. A
 * stored index counts PLUME's Frames as samples, so for the scene this finds the samples. */
PlugPlmStream *plug_plm_index_find_like (const PlugPlmIndex *index, const PlugPlmStream *stream);

/* @setup is one of the index's. */
guint plug_plm_index_get_setup_number (const PlugPlmIndex *index, const PlugSetup *setup);

/* From time 0 to the end of the last stream. */
guint64 plug_plm_index_duration (const PlugPlmIndex *index);

/* Gives @index the sources and options of @other, in place of its own. */
void plug_plm_index_copy_sources (PlugPlmIndex *index, const PlugPlmIndex *other);

PlugPlmStream *plug_plm_index_add_stream (
    PlugPlmIndex *index, PlugStreamKind kind, const char *name);

/* The union of all the headers of an animation stream. Fails only past a limit. */
PlugHeader *plug_plm_stream_dup_union (const PlugPlmStream *stream, GError **error);
