#include "codec/curves/series-dsp.h"

#include "base/lanes.h"
#include "codec/curves/traces.h"

/* A sum is kept in PLUG_MAX_LANES parts in every build, so that all of them round alike. */
#define N_PARTS (PLUG_MAX_LANES / N_FLOATS)

/* Dot products are found this many at a time, so that each addition need not wait for the last. */
#define N_DOTS 4

/* How many frames on each side say how large a frame's error should be. */
#define N_AROUND 5
/* Its own error counts too, as it does in fitting Student's t by reweighted least squares. */
#define OWN_WEIGHT 0.17F

typedef struct {
  Floats parts[N_PARTS];
} Sum;

PLUG_ALWAYS_INLINE float
total (const Sum *sum)
{
  float parts[PLUG_MAX_LANES];

  memcpy (parts, sum, sizeof parts);
  return ((parts[0] + parts[4]) + (parts[2] + parts[6])) +
      ((parts[1] + parts[5]) + (parts[3] + parts[7]));
}

static void
add_pulls (gint32 *pulls, const gint16 *series, gint32 weight, gsize n_frames)
{
  for (gsize i = 0; i < plug_pad_to_lanes (n_frames); i += N_FLOATS)
    ints_store (pulls + i, ints_load (pulls + i) + ints_load_shorts (series + i) * weight);
}

static void
find_trace (
    gint16 *residuals, gint16 *changes, const gint32 *halves, const gint32 *taps, gsize n_frames)
{
  for (gsize i = 0; i < n_frames; i += N_FLOATS) {
    Words change = (Words) ints_load (halves + i);
    Words left = change * PLUG_WEIGHT_ONE;

    for (guint tap = 0; tap < PLUG_N_TAPS; tap++)
      left -= (Words) ints_load (halves + i - 1 - tap) * (guint32) taps[tap];

    /* From 128ths to the 16ths of a trace. */
    Ints residual = (Ints) left >> 3;

    ints_store_shorts (residuals + i,
        ints_select ((residual >= G_MININT16) & (residual <= G_MAXINT16), residual, ints_all (0)));
    ints_store_shorts (changes + i, (Ints) (change * (PLUG_TRACE_ONE / 2)));
  }
  for (gsize i = n_frames; i < plug_pad_to_lanes (n_frames); i++)
    residuals[i] = changes[i] = 0;
}

static void
weigh (
    float *out, const float *series, gboolean is_difference, const float *weights, gsize n_frames)
{
  for (gsize i = 0; i < plug_pad_to_lanes (n_frames); i += N_FLOATS) {
    Floats value = floats_load (series + i);

    if (is_difference)
      value -= floats_load (series + i - 1);
    floats_store (out + i, value * floats_load (weights + i));
  }
}

PLUG_ALWAYS_INLINE Floats
load_weighted (const gint16 *series, const float *weights)
{
  return LANES_CONVERT (Floats, ints_load_shorts (series)) * floats_load (weights);
}

static void
weigh_shorts (float *out, const gint16 *series, const float *weights, gsize n_frames)
{
  for (gsize i = 0; i < plug_pad_to_lanes (n_frames); i += N_FLOATS)
    floats_store (out + i, load_weighted (series + i, weights + i));
}

static void
subtract (float *out, const float *series, float factor, gsize n_frames)
{
  for (gsize i = 0; i < plug_pad_to_lanes (n_frames); i += N_FLOATS)
    floats_store (out + i, floats_load (out + i) - floats_load (series + i) * factor);
}

PLUG_ALWAYS_INLINE void
dot_some (const float *row, const float *const *others, gsize n_others, gsize n_frames, float *out)
{
  Sum sums[N_DOTS] = { 0 };

  for (gsize i = 0; i < n_frames; i += PLUG_MAX_LANES) {
    for (gsize j = 0; j < n_others; j++) {
      for (gsize part = 0, at = i; part < N_PARTS; part++, at += N_FLOATS)
        sums[j].parts[part] += floats_load (row + at) * floats_load (others[j] + at);
    }
  }
  for (gsize j = 0; j < n_others; j++)
    out[j] = total (&sums[j]);
}

static void
dot (const float *row, const float *const *others, gsize n_others, gsize n_frames, float *out)
{
  gsize done = 0;

  for (; done + N_DOTS <= n_others; done += N_DOTS)
    dot_some (row, others + done, N_DOTS, n_frames, out + done);
  if (done + 2 <= n_others) {
    dot_some (row, others + done, 2, n_frames, out + done);
    done += 2;
  }
  if (done < n_others)
    dot_some (row, others + done, 1, n_frames, out + done);
}

static float
match (const gint16 *series, const float *weights, const float *errors, gsize n_frames)
{
  Sum product = { 0 };
  Sum square = { 0 };

  for (gsize i = 0; i < n_frames; i += PLUG_MAX_LANES) {
    for (gsize part = 0, at = i; part < N_PARTS; part++, at += N_FLOATS) {
      Floats weighted = load_weighted (series + at, weights + at);

      product.parts[part] += weighted * floats_load (errors + at);
      square.parts[part] += weighted * weighted;
    }
  }
  return total (&product) * total (&product) / (total (&square) + 1e-9F);
}

static void
find_weights (float *weights, const float *errors, float calm, gsize n_frames)
{
  for (gsize i = 0; i < plug_pad_to_lanes (n_frames); i += N_FLOATS) {
    Floats error = floats_load (errors + i);
    Floats sum = floats_all (0);

    for (gsize away = 1; away <= N_AROUND; away++)
      sum += floats_abs (floats_load (errors + i - away)) +
          floats_abs (floats_load (errors + i + away));

    Floats size = sum * (0.5F / N_AROUND) + calm;

    floats_store (weights + i, 1 / floats_sqrt (size * size + error * error * OWN_WEIGHT));
  }
}

const PlugSeriesDsp PLUG_DSP (plug_series_dsp) = { add_pulls, find_trace, weigh, weigh_shorts,
  subtract, dot, match, find_weights };
