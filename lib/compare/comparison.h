/* How far one stream is from another of its kind. */
#pragma once

#include "formats/item-reader.h"

typedef struct {
  gboolean is_measured; /* the streams share something of this sort */
  double error;
  char *name;    /* of the node or property; NULL if the error is 0, and for audio */
  guint64 index; /* of the frame or audio sample in the first stream, from 0 */
  guint64 time;
} PlugWorst;

typedef struct {
  guint64 counts[2]; /* of frames, audio samples or samples, in each stream */

  /* Animation. Each frame of the second stream is compared with the first stream at its time. */
  PlugWorst distance;     /* metres */
  PlugWorst scalar;       /* for audio: of a sample, where full scale is 1 */
  guint64 n_interpolated; /* frames that fall between two of the first stream's */
  guint64 n_unmatched;    /* frames where the first stream has a gap, or nothing */
  guint n_unshared[2];    /* nodes and scalars that only one stream has */

  /* Samples are compared whole, with their times, in any order. */
  gboolean samples_differ;
} PlugComparison;

/* One of the two streams. Its audio is doubles. */
typedef struct {
  /* Frees what @item holds, and puts the next there, or NULL at the end. */
  gboolean (*next) (gpointer reader, PlugItem **item, GError **error);
  gpointer reader;
  guint64 delay; /* added to the time of every frame */
} PlugCompareInput;

/* @comparison starts from zeros. The times in it are the first stream's, without its delay. */
gboolean plug_compare (PlugStreamKind kind, const PlugCompareInput *a, const PlugCompareInput *b,
    PlugComparison *comparison, GError **error);
void plug_comparison_clear (PlugComparison *comparison);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PlugComparison, plug_comparison_clear)

/* Whether the two have the same frames, nodes and properties, whatever their values. */
gboolean plug_comparison_is_one_to_one (const PlugComparison *comparison);
