/* Sums over series that have a number for each frame. Every series is padded to lanes. */
#pragma once

#include "base/cpu.h"

typedef struct {
  /* Adds @weight times @series to @pulls. */
  void (*add_pulls) (gint32 *pulls, const gint16 *series, gint32 weight, gsize n_frames);

  /* Fills in the trace of a joint's channel from its @taps, and its changes in half steps, which
   * have zeros ahead of them. */
  void (*find_trace) (
      gint16 *residuals, gint16 *changes, const gint32 *halves, const gint32 *taps, gsize n_frames);

  /* Sets @out to @weights times @series, or times its change since the frame before. */
  void (*weigh) (float *out, const float *series, gboolean is_difference, const float *weights,
      gsize n_frames);
  void (*weigh_shorts) (float *out, const gint16 *series, const float *weights, gsize n_frames);

  /* Takes @factor times @series from @out. */
  void (*subtract) (float *out, const float *series, float factor, gsize n_frames);

  /* The dot products of @row with each of @n_others rows. */
  void (*dot) (
      const float *row, const float *const *others, gsize n_others, gsize n_frames, float *out);

  /* How much of the squared length of @errors is along @series times @weights. */
  float (*match) (const gint16 *series, const float *weights, const float *errors, gsize n_frames);

  /* Sets @weights to about 1 over the size of the @errors in and around each frame, plus @calm.
   * @errors is a row: see rows.h. */
  void (*find_weights) (float *weights, const float *errors, float calm, gsize n_frames);
} PlugSeriesDsp;

PLUG_DECLARE_DSP (PlugSeriesDsp, plug_series_dsp)
