#include "codec/exact/pcm/step.h"

#include <float.h>
#include <math.h>

/* The smallest sample is tried as up to this many steps. It is one, unless the sound is loud. */
#define MAX_SMALLEST_COUNT 256

/* The steps that fit the samples so far. A double's step needs more digits than a double has. */
typedef struct {
  long double low;
  long double high;
} Range;

static inline double
to_double (const PlugPcmChannel *channel, guint64 bits)
{
  double value;

  memcpy (&value, &bits, sizeof value);
  return channel->sample_size == 4 ? plug_float_from_bits ((guint32) bits) : value;
}

/* The exponent of the smallest denormal, which is place 0. */
static int
lowest_exponent (const PlugPcmChannel *channel)
{
  return channel->sample_size == 4 ? FLT_MIN_EXP - FLT_MANT_DIG : DBL_MIN_EXP - DBL_MANT_DIG;
}

/* Narrows @range, which starts around @guess, until it is empty. Returns how many samples fit. */
static gsize
fit_samples (const PlugPcmChannel *channel, double guess, Range *range)
{
  const PlugFloatType type = plug_float_type (channel->sample_size);
  double inverse = 1 / guess;

  *range = (Range){ guess / 2, guess * 2 };
  for (gsize i = 0; i < channel->length; i++) {
    guint64 bits = plug_pcm_channel_get (channel, i) & ~type.sign;

    if (bits == 0 || bits >= type.infinity - 1)
      continue;

    double value = to_double (channel, bits);
    double rounded = value * inverse + 0.5;

    if (!(rounded >= 1 && rounded < PLUG_STEP_MAX_COUNT))
      return i;

    long double count = (gint32) rounded;
    long double error = (to_double (channel, bits + 1) - value) / 2;

    if (range->low * count >= value - error && range->high * count <= value + error)
      continue;
    range->low = MAX (range->low, (value - error) / count);
    range->high = MIN (range->high, (value + error) / count);
    if (range->low > range->high)
      return i;
    inverse = (double) (2 / (range->low + range->high));
  }
  return channel->length;
}

static gboolean
choose_step (const PlugPcmChannel *channel, const Range *range, PlugStep *step)
{
  int exponent;

  frexpl (range->high, &exponent);
  if (ldexpl (0.5, exponent) >= range->low)
    return FALSE;
  step->digits = (guint64) ldexpl (range->low + (range->high - range->low) / 2, 64 - exponent);
  step->place = (guint) (exponent - 1 - lowest_exponent (channel));
  return TRUE;
}

gboolean
plug_step_find (const PlugPcmChannel *channel, PlugStep *step)
{
  const PlugFloatType type = plug_float_type (channel->sample_size);
  guint64 smallest = type.infinity;
  gsize n_tried = 0;

  for (gsize i = 0; i < channel->length; i++) {
    guint64 bits = plug_pcm_channel_get (channel, i) & ~type.sign;

    if (bits != 0)
      smallest = MIN (smallest, bits);
  }
  if (smallest >= type.infinity / 4 * 3 || smallest < type.infinity / 4)
    return FALSE; /* Silence, or so far from any sound's level that the sums could overflow. */

  /* A wrong guess usually fails within a few samples. The limit is for when it does not. */
  for (guint count = 1; count <= MAX_SMALLEST_COUNT && n_tried < 4 * channel->length; count++) {
    Range range;
    gsize n_fitting = fit_samples (channel, to_double (channel, smallest) / count, &range);

    if (n_fitting == channel->length)
      return choose_step (channel, &range, step);
    n_tried += n_fitting;
  }
  return FALSE;
}

void
plug_step_count (const PlugStep *step, const PlugPcmChannel *channel, gint32 *counts)
{
  const PlugFloatType type = plug_float_type (channel->sample_size);
  double inverse =
      1 / ldexp ((double) step->digits, (int) step->place - 63 + lowest_exponent (channel));

  for (gsize i = 0; i < channel->length; i++) {
    guint64 bits = plug_pcm_channel_get (channel, i);
    double rounded = to_double (channel, bits & ~type.sign) * inverse + 0.5;
    gint32 count = rounded < PLUG_STEP_MAX_COUNT ? (gint32) rounded : 0;

    if (count != 0 && plug_step_multiply (step, &type, (guint32) count) != (bits & ~type.sign))
      count = 0;
    counts[i] = bits & type.sign ? -count : count;
  }
}

guint64
plug_step_multiply (const PlugStep *step, const PlugFloatType *type, guint32 count)
{
  /* The top 64 bits of a 96-bit product. Rounding needs to know only whether the rest is 0. */
  int shift = 31 - (int) plug_log2 (count);
  guint64 factor = (guint64) count << shift;
  guint64 low = factor * (step->digits & G_MAXUINT32);
  guint64 high = factor * (step->digits >> 32) + (low >> 32);

  return plug_magnitude_to_bits (
      type, (PlugMagnitude){ high | ((guint32) low != 0), (int) step->place - 31 - shift });
}
