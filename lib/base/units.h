/* Times are counted in nanoseconds, as GStreamer counts them. */
#pragma once

#include <glib.h>

#define PLUG_SECOND G_GINT64_CONSTANT (1000000000)
#define PLUG_MILLISECOND G_GINT64_CONSTANT (1000000)

/* An unknown time or duration. It equals GST_CLOCK_TIME_NONE. */
#define PLUG_NO_TIME G_MAXUINT64

/* About 146 years. Times and durations past it are refused, so that their sums cannot overflow. */
#define PLUG_MAX_TIME (G_GUINT64_CONSTANT (1) << 62)

/* @value * @n / @d, to the nearest. Nothing overflows if @n * @d and the result do not. */
static inline guint64
plug_scale_round (guint64 value, guint64 n, guint64 d)
{
  return value / d * n + (value % d * n + d / 2) / d;
}
