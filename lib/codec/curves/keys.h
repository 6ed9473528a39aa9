/* A channel as a few keys, joined by straight lines or by cubics. This wins on smooth motion. */
#pragma once

#include "codec/curves/chunk.h"
#include "codec/keys/curve.h"

/* The stretch from one key to the next. Values are in half steps. */
typedef struct {
  guint32 n_frames;
  gint32 rise;
  /* How much more each tangent climbs over the stretch than the straight line, in whole steps. */
  gint32 start_bend;
  gint32 end_bend;
} PlugSpan;

typedef struct {
  gboolean has_tangents;
  gint32 first;
  GArray *spans;
} PlugKeys;

/* The value in steps at @position, from 0 to 1, of a span that starts at @from half steps. */
static inline double
plug_span_evaluate (const PlugSpan *span, double from, double position)
{
  return (from + span->rise * position) / 2 +
      plug_cubic_bulge (position, span->start_bend, span->end_bend);
}

typedef enum {
  PLUG_ROUGH,       /* keys are not worth trying */
  PLUG_SMOOTH,      /* they may well be smaller than prediction */
  PLUG_STRAIGHT,    /* the values look like keys that are held, or joined by lines */
  PLUG_VERY_SMOOTH, /* cubics are unlikely to be much larger */
} PlugSmoothness;

/* A quick look at @values, to be stored in steps of @step. */
PlugSmoothness plug_keys_judge (const double *values, guint n_frames, double step);

/* Fills in @keys, which are empty, to pass within half a step of each target. Gives up and returns
 * FALSE once they look like taking more than @budget bits. */
gboolean plug_keys_fit (PlugKeys *keys, const double *targets, const double *times, guint n_frames,
    guint64 budget, PlugEffort effort);

guint64 plug_keys_size (const PlugKeys *keys);
void plug_keys_write (PlugBitWriter *bits, const PlugKeys *keys);
gboolean plug_keys_read (PlugBitReader *bits, guint n_frames, PlugKeys *keys);

void plug_keys_evaluate (const PlugKeys *keys, const double *times, double *values);
