#include "codec/delta/scalar.h"

#include "base/wire.h"
#include "codec/bound.h"

static void
note_value (PlugScalarState *state, float value)
{
  state->has_fraction |= value != rintf (value);
  state->lowest = state->has_range ? MIN (state->lowest, value) : value;
  state->highest = state->has_range ? MAX (state->highest, value) : value;
  state->has_range = TRUE;
}

static guint
power_of_two_level (double step)
{
  return plug_level_from_step (step > 0 ? ldexp (1, ilogb (step)) : 0);
}

static gboolean
try_level (guint level, float value, double tolerance, PlugGridPoint *point)
{
  double step = plug_level_to_step (level);
  double count = rint (value / step);

  if (level == PLUG_LEVEL_EXACT || fabs (count) >= PLUG_MAX_COUNT)
    return FALSE;
  *point = (PlugGridPoint){ .level = level, .counts = { (gint32) count } };

  float decoded = (float) (point->counts[0] * step);

  if (tolerance == 0)
    return plug_float_to_bits (decoded) == plug_float_to_bits (value);
  return fabs ((double) decoded - value) <= (plug_is_end_value (value) ? 0 : tolerance);
}

gboolean
plug_scalar_quantise (PlugScalarState *state, float value, double tolerance, PlugGridPoint *point)
{
  if (!isfinite (value))
    return FALSE;
  note_value (state, value);
  if (!state->has_fraction)
    return try_level (PLUG_LEVEL_UNIT, value, tolerance, point);

  double limit = state->follows_range
      ? plug_tolerance_for_range (tolerance, state->highest - state->lowest)
      : tolerance;

  if (limit == tolerance && !state->has_missed_end) {
    if (try_level (plug_level_from_step (2 * limit), value, limit, point))
      return TRUE;
    if (!plug_is_end_value (value))
      return FALSE;
    state->has_missed_end = TRUE;
  }
  /* Changing a level costs many bits. A step that is a power of two hits every end value, and
   * seldom changes as the range grows. */
  return try_level (power_of_two_level (2 * limit), value, limit, point);
}
