/* How far one stream is from another of its kind. */
#pragma once

#include "take/reader.h"

typedef struct {
  gboolean is_measured; /* the streams share something of this sort */
  double error;
  char *name;    /* of the node or property; NULL if the error is 0, and for audio */
  guint64 index; /* of the frame or audio sample in the first stream, from 0 */
  GstClockTime time;
} CliWorst;

typedef struct {
  guint64 counts[2]; /* of frames, audio samples or samples, in each stream */

  /* Animation. Each frame of the second stream is held against the first at the same time. */
  CliWorst distance;      /* metres */
  CliWorst scalar;        /* for audio: of a sample, where full scale is 1 */
  guint64 n_interpolated; /* frames that fall between two of the first stream's */
  guint64 n_unmatched;    /* frames where the first stream has a gap, or nothing */
  guint n_unshared[2];    /* nodes and scalars that only one stream has */

  /* Samples are compared whole, with their times, in any order. */
  gboolean samples_differ;
} CliComparison;

/* @comparison starts from zeros. */
gboolean cli_compare_streams (
    CliStream *a, CliStream *b, CliReadFlags flags, CliComparison *comparison, GError **error);
void cli_comparison_clear (CliComparison *comparison);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (CliComparison, cli_comparison_clear)

/* Whether the two have the same frames, nodes and properties, whatever their values. */
gboolean cli_comparison_is_one_to_one (const CliComparison *comparison);
