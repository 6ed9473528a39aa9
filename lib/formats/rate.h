/* Frame rates, as files give them: in rounded decimals, or only through the times of frames. */
#pragma once

#include "formats/number.h"

/* Frames a second. Both parts fit an int. */
typedef struct {
  guint n;
  guint d;
} PlugRate;

/* FALSE unless @hertz is short for an NTSC rate, as 23.976, 29.97 and 119.88 are. */
gboolean plug_rate_from_ntsc (double hertz, PlugRate *rate);

/* The rate whose frames are @seconds apart. A value that is a common rate to all its digits, such
 * as 0.016667, is that rate. FALSE unless it is from a microsecond to an hour. */
gboolean plug_rate_from_interval (const PlugDecimal *seconds, PlugRate *rate);

/* The nominal rate of frames at @times, which are nanoseconds and never fall. Missing frames and
 * jitter do not change it. 0/1 if there is no telling. */
PlugRate plug_rate_estimate (const guint64 *times, guint n_times);
