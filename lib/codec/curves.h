/* The curves codec: a clip as one chunk, which decodes alone. docs/format-curves.md defines it.
 *
 * In curves/, from the top down:
 *
 *   encode, decode, cut, timing       a whole chunk, and the times of its frames
 *   motion, transform-encode          all nodes from the roots down, and one property of one node
 *   budget, error-split, probes       how much error each of those properties may add
 *   hierarchy, value-range, outliers  what the budget needs to know about a clip
 *   rotation, axes, components        a property as channels, through a grid and a track
 *   patches                           frames that the grid leaves outside the bound
 *   joint, guides, lineage            a rotation's three channels together, led by its parents
 *   channel, keys, predictor          one number in each frame
 *   traces, least-squares             the channels that a predictor can refer to, and its weights
 *   chunk, error-model, entropy, bits the output: streams of rANS symbols and of plain bits
 *
 * The inner loops are in the files named *-dsp.c: see base/lanes.h.
 */
#pragma once

#include "model/clip.h"
#include "model/header.h"

/* Unless the bound is lossless, times come back within this many nanoseconds. */
#define PLUG_CURVES_TIME_TOLERANCE 5000

/* The most frames and gaps, together, in one chunk. */
#define PLUG_CURVES_MAX_ENTRIES 65536

/* Header metadata for a stream that will be played by applying each value only in the frame where
 * it changed. If it is set, the bound also holds for a pose pieced together from several frames. */
#define PLUG_KEY_SPARSE_UPDATES "sparse-updates"

/* Header metadata for a stream that is defined between its frames too, as one from glTF is. Its
 * times are kept exactly, since moving one would move a step, and the bound is also checked between
 * the frames of a chunk. */
#define PLUG_KEY_KEYFRAMED "keyframed"

/* How hard the encoder looks for a small chunk. The bound and the decoder are the same for both. */
typedef enum {
  PLUG_EFFORT_NORMAL,
  PLUG_EFFORT_FAST,
} PlugEffort;

/* The ways in which a chunk can hold a property. */
typedef enum {
  PLUG_CHOICE_OMITTED,
  PLUG_CHOICE_CONSTANT,
  PLUG_CHOICE_LINEAR,
  PLUG_CHOICE_TANGENTS,
  PLUG_CHOICE_PREDICTED,
  PLUG_CHOICE_EXACT,
  PLUG_N_CHOICES,
} PlugChoice;

/* Where the bytes of some chunks go. Start from zeros: the functions below add to it. */
typedef struct {
  guint64 n_chunks;
  guint64 n_frames;
  guint64 bytes;                  /* in all */
  guint64 timing_bits;            /* frame times and gaps */
  guint64 counts[PLUG_N_CHOICES]; /* how many properties were stored in each way */
  guint64 bits[PLUG_N_CHOICES];
} PlugCurvesStats;

typedef struct {
  guint n_frames;
  guint n_gaps;
  guint64 duration; /* nanoseconds */
} PlugChunkInfo;

/* "omitted", "constant", "linear", "tangents", "predicted" or "exact". */
const char *plug_choice_name (PlugChoice choice);

void plug_curves_stats_add (PlugCurvesStats *total, const PlugCurvesStats *more);

/* How many frames and gaps, together, a chunk under @header may hold. */
guint plug_curves_max_entries (const PlugHeader *header);

/* Codes @clip, which is not empty, so that every frame comes back within @bound. Times are stored
 * relative to plug_clip_start(). The bytes depend on the arguments alone, and any number of threads
 * may call this at once. @stats may be NULL. */
GBytes *plug_curves_encode (
    PlugHeader *header, PlugBound bound, const PlugClip *clip, PlugCurvesStats *stats);

/* The same. With @follows_range, scalars also keep to plug_tolerance_for_range(). */
GBytes *plug_curves_encode_full (PlugHeader *header, PlugBound bound, gboolean follows_range,
    PlugEffort effort, const PlugClip *clip, PlugCurvesStats *stats);

/* Replaces what @clip holds with a chunk that begins at @start. @stats may be NULL. */
gboolean plug_curves_decode (const PlugHeader *header, const guint8 *data, gsize size,
    guint64 start, PlugClip *clip, PlugCurvesStats *stats, GError **error);

/* A decoder's working memory, which one thread at a time keeps from chunk to chunk. Getting new
 * memory from the system would take a fifth of the time. */
typedef struct _PlugCurvesMemory PlugCurvesMemory;

PlugCurvesMemory *plug_curves_memory_new (void);
void plug_curves_memory_free (PlugCurvesMemory *memory);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugCurvesMemory, plug_curves_memory_free)

/* About the most bytes that decoding @n_frames takes: the frames, and the working memory. */
gsize plug_curves_decoded_size (const PlugHeader *header, guint n_frames);

/* As plug_curves_decode(), in @memory. */
gboolean plug_curves_decode_in (PlugCurvesMemory *memory, const PlugHeader *header,
    const guint8 *data, gsize size, guint64 start, PlugClip *clip, PlugCurvesStats *stats,
    GError **error);

/* Codes what plug_clip_cut() keeps of a chunk that begins at @start, and puts that in @kept. Every
 * value and time comes back bit for bit. Gives NULL in @result if nothing is kept. */
gboolean plug_curves_cut (const PlugHeader *header, GBytes *chunk, guint64 start, guint64 from,
    guint64 to, PlugClip *kept, GBytes **result, GError **error);

/* Reads the first few bytes of a chunk. */
gboolean plug_curves_peek (const guint8 *data, gsize size, PlugChunkInfo *info, GError **error);
