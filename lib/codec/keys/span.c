#include "codec/keys/span.h"

#include "model/space.h"

#include <float.h>

/* If samples are spaced more unevenly than this, a cubic could overshoot far between them. */
#define MAX_SPACING_RATIO 2.5

/* For glTF, one frame can be two samples at adjacent floats: see formats/gltf/write/key-times.h. */
static gboolean
next_is_twin (const PlugSamples *samples, guint index)
{
  const double *position = samples->positions + index;

  return position[1] - position[0] <= position[0] * FLT_EPSILON;
}

guint
plug_span_nearest_cubic_end (const PlugSamples *samples, guint first)
{
  guint n_steps = 0;

  for (; n_steps < 3 && first + 1 < samples->n_samples; first++)
    n_steps += !next_is_twin (samples, first);
  return n_steps == 3 ? first : samples->n_samples;
}

gboolean
plug_span_solve_slopes (const PlugSamples *samples, PlugKeySpan *span)
{
  const double *positions = samples->positions;
  double start = positions[span->first];
  double length = positions[span->last] - start;
  double shortest = length;
  double longest = 0;

  for (guint i = span->first; i < span->last; i++) {
    if (!next_is_twin (samples, i))
      shortest = MIN (shortest, positions[i + 1] - positions[i]);
    longest = MAX (longest, positions[i + 1] - positions[i]);
  }
  if (span->last < plug_span_nearest_cubic_end (samples, span->first) ||
      longest > shortest * MAX_SPACING_RATIO)
    return FALSE;

  for (guint component = 0; component < samples->width; component++) {
    double from = span->from[component];
    double rise = span->to[component] - from;
    double aa = 0, ab = 0, bb = 0, ay = 0, by = 0;

    for (guint i = span->first + 1; i < span->last; i++) {
      double fraction = (positions[i] - start) / length;
      double a = plug_cubic_bulge (fraction, 1, 0);
      double b = plug_cubic_bulge (fraction, 0, 1);
      double y = plug_samples_at (samples, i)[component] - (from + rise * fraction);

      aa += a * a;
      ab += a * b;
      bb += b * b;
      ay += a * y;
      by += b * y;
    }

    double determinant = aa * bb - ab * ab;

    span->slopes[component] = (float) ((rise + (ay * bb - by * ab) / determinant) / length);
    span->slopes[samples->width + component] =
        (float) ((rise + (by * aa - ay * ab) / determinant) / length);
  }
  return TRUE;
}

static inline double
span_value (const PlugKeySpan *span, guint width, guint component, double fraction, double length)
{
  double rise = (double) span->to[component] - span->from[component];
  double value = span->from[component] + rise * fraction;

  if (span->slopes == NULL)
    return value;
  return value +
      plug_cubic_bulge (fraction, span->slopes[component] * length - rise,
          span->slopes[width + component] * length - rise);
}

static gboolean
is_near_rotation (PlugQuat q, const float *sample, double tolerance)
{
  PlugQuat error = { q.x - sample[0], q.y - sample[1], q.z - sample[2], q.w - sample[3] };

  return 4 * plug_quat_dot (error, error) <= tolerance * tolerance;
}

/* Some players turn along the arc between two keys. Others, Blender among them, go straight and
 * normalise. A line has to fit either way. */
static gboolean
rotation_fits (
    const PlugKeySpan *span, double fraction, double length, const float *sample, double tolerance)
{
  PlugQuat straight = { span_value (span, 4, 0, fraction, length),
    span_value (span, 4, 1, fraction, length), span_value (span, 4, 2, fraction, length),
    span_value (span, 4, 3, fraction, length) };

  if (!is_near_rotation (plug_quat_normalize (straight), sample, tolerance))
    return FALSE;
  if (span->slopes != NULL)
    return TRUE;

  PlugQuat along_arc = plug_quat_slerp (plug_quat_normalize (plug_quat_load (span->from)),
      plug_quat_normalize (plug_quat_load (span->to)), fraction);

  return is_near_rotation (along_arc, sample, tolerance);
}

static gboolean
sample_fits (const PlugSamples *samples, const PlugKeySpan *span, guint index)
{
  double length = samples->positions[span->last] - samples->positions[span->first];
  double fraction = (samples->positions[index] - samples->positions[span->first]) / length;
  const float *sample = plug_samples_at (samples, index);
  double tolerance = samples->tolerances[index];
  double squared = 0;

  if (samples->kind == PLUG_KIND_ROTATION)
    return rotation_fits (span, fraction, length, sample, tolerance);

  for (guint i = 0; i < samples->width; i++) {
    double error = span_value (span, samples->width, i, fraction, length) - sample[i];

    if (!(fabs (error) <= tolerance))
      return FALSE;
    squared += error * error;
  }
  return samples->kind != PLUG_KIND_TRANSLATION || squared <= tolerance * tolerance;
}

gboolean
plug_span_fits (const PlugSamples *samples, const PlugKeySpan *span)
{
  for (guint i = span->first + 1; i < span->last; i++) {
    if (!sample_fits (samples, span, i))
      return FALSE;
  }
  return TRUE;
}

void
plug_fan_init (PlugFan *fan, const PlugSamples *samples, guint first, PlugRange start)
{
  fan->samples = samples;
  fan->first = fan->last = first;
  fan->n_corners = 4;
  fan->corners[0].value = fan->corners[1].value = start.low;
  fan->corners[2].value = fan->corners[3].value = start.high;
}

/* Keeps the lines that are, at @distance from their start, on the side of @limit that @sign gives:
 * 1 for above. */
static void
cut_fan (PlugFan *fan, double distance, double limit, double sign)
{
  double room[PLUG_FAN_CORNERS + 2] = { 0 };
  gboolean untouched = TRUE;

  for (guint i = 0; i < fan->n_corners; i++) {
    room[i] = sign * (fan->corners[i].value + fan->corners[i].slope * distance - limit);
    untouched &= room[i] >= 0;
  }
  if (untouched)
    return;

  const PlugFan whole = *fan;

  /* Leaving out corners only gives up some lines, and keeps each step short. */
  fan->n_corners = 0;
  for (guint i = 0; i < whole.n_corners && fan->n_corners < PLUG_FAN_CORNERS; i++) {
    guint next = i + 1 < whole.n_corners ? i + 1 : 0;

    if (room[i] >= 0)
      fan->corners[fan->n_corners++] = whole.corners[i];
    if ((room[i] >= 0) != (room[next] >= 0)) {
      double part = room[i] / (room[i] - room[next]);

      fan->corners[fan->n_corners].value =
          whole.corners[i].value + part * (whole.corners[next].value - whole.corners[i].value);
      fan->corners[fan->n_corners++].slope =
          whole.corners[i].slope + part * (whole.corners[next].slope - whole.corners[i].slope);
    }
  }
}

gboolean
plug_fan_advance (PlugFan *fan, PlugRange *end)
{
  if (fan->last + 1 == fan->samples->n_samples)
    return FALSE;

  PlugRange allowed = plug_samples_allowed_range (fan->samples, ++fan->last);
  double distance = fan->samples->positions[fan->last] - fan->samples->positions[fan->first];

  if (fan->last == fan->first + 1) {
    const double ends[4] = { allowed.low, allowed.high, allowed.high, allowed.low };

    for (guint i = 0; i < 4; i++)
      fan->corners[i].slope = (ends[i] - fan->corners[i].value) / distance;
  } else {
    cut_fan (fan, distance, allowed.low, 1);
    cut_fan (fan, distance, allowed.high, -1);
  }

  *end = (PlugRange){ INFINITY, -INFINITY };
  for (guint i = 0; i < fan->n_corners; i++) {
    double value = fan->corners[i].value + fan->corners[i].slope * distance;

    end->low = MIN (end->low, value);
    end->high = MAX (end->high, value);
  }
  return fan->n_corners > 0;
}

PlugRange
plug_fan_trace_back (
    const PlugSamples *samples, guint first, PlugRange start, guint last, double value)
{
  const double *positions = samples->positions;

  for (guint i = first + 1; i < last; i++) {
    PlugRange allowed = plug_samples_allowed_range (samples, i);
    double stretch = (positions[last] - positions[first]) / (positions[last] - positions[i]);

    start.low = MAX (start.low, value + (allowed.low - value) * stretch);
    start.high = MIN (start.high, value + (allowed.high - value) * stretch);
  }
  return start;
}
