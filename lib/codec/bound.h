/* The rules that every lossy encoder shares: which limits apply when the user gives none, and which
 * values come back exactly. */
#pragma once

#include "model/header.h"

#define PLUG_DEFAULT_TOLERANCE 0.001
#define PLUG_DEFAULT_DISTANCE 0.0001

/* In a bound that a user asks for, a limit that was not given. */
#define PLUG_LIMIT_UNSET (-1.0)
#define PLUG_BOUND_UNSET ((PlugBound){ PLUG_LIMIT_UNSET, PLUG_LIMIT_UNSET })

/* @asked, with the defaults for limits that are unset. */
PlugBound plug_bound_or_default (PlugBound asked);

/* @asked, with each unset limit taken from @source if that has been coded before, and more tightly
 * than the default. Other limits stay unset. */
PlugBound plug_bound_inherit (PlugBound asked, const PlugHeader *source);

/* Records in @header, which is unsealed, that its frames have been coded within @bound. */
void plug_header_add_coding (PlugHeader *header, PlugBound bound);

/* Whether scalars under @asked get plug_tolerance_for_range(). */
static inline gboolean
plug_bound_follows_range (PlugBound asked)
{
  return asked.tolerance == PLUG_LIMIT_UNSET;
}

/* Whether the scalar @property is known to be a blend shape, or another value of a face tracker. */
gboolean plug_property_is_shape (const PlugHeader *header, const PlugProperty *property);

/* The default tolerance suits blend shapes, but would flatten a signal in volts. So other scalars
 * also keep within a thousandth of their range. @range may be that of any part of the stream, since
 * the whole can only be wider. */
static inline double
plug_tolerance_for_range (double tolerance, double range)
{
  return MIN (tolerance, range / 1000);
}

/* Whether every finite value is a whole number. Such scalars are kept exactly. */
gboolean plug_values_are_whole (const float *values, gsize n_values);

/* Weights often stay at their extremes: 0, and 1 or 100 percent. Every encoder keeps these values
 * exactly, so that a closed eye is fully closed. */
static inline gboolean
plug_is_end_value (float value)
{
  return value == 0 || value == 1 || value == 100;
}
