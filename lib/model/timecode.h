/* Timecode, and what the clock of a stream's source read at time 0.
 *
 * A timecode numbers frames. At a fractional rate it therefore falls behind the time of day: at
 * 24000/1001, frame 864,000 is 10:00:00:00 and comes after 10 h 36 s. Drop-frame timecode makes up
 * for that by skipping numbers. Times are true nanoseconds since 00:00:00:00.
 */
#pragma once

#include "base/units.h"
#include "model/header.h"

/* Keys of metadata. */
#define PLUG_CLOCK_TIMECODE "timecode"  /* HH:MM:SS:FF.fff, or HH:MM:SS;FF.fff for drop-frame */
#define PLUG_CLOCK_BASE "timecode-base" /* the rate, as 25 or 24000/1001, if not the default */
#define PLUG_CLOCK_ORIGIN "time-origin" /* seconds, for a source that counts in those */

#define PLUG_TIMECODE_DEFAULT_BASE 60
#define PLUG_TIMECODE_MAX_BASE 1000
#define PLUG_TICK_PARTS 1000

#define PLUG_DAY (PLUG_SECOND * 24 * 60 * 60)

/* 146 years in nanoseconds. The sum or difference of two such times fits. */
#define PLUG_CLOCK_MAX (G_MAXINT64 / 2)

/* Frames a second, in lowest terms: from 1 to PLUG_TIMECODE_MAX_BASE. */
typedef struct {
  guint n, d;
  gboolean drop_frame; /* only at 30000/1001 and its multiples */
} PlugTimecodeRate;

#define PLUG_TIMECODE_WHOLE_RATE(base) ((PlugTimecodeRate){ (base), 1, FALSE })

/* N if @hertz is N * 1000/1001 to two decimals, as 29.97 is for 30, and otherwise 0. */
guint plug_ntsc_base (double hertz);

/* FALSE, leaving @rate alone, if @n / @d is out of range. */
gboolean plug_timecode_rate_init (PlugTimecodeRate *rate, guint64 n, guint64 d);

/* Reads "25", "24000/1001", or a decimal: "23.976", "23.98" and "29.97" are the NTSC rates. */
gboolean plug_timecode_rate_parse (const char *text, PlugTimecodeRate *rate);

/* Makes 30 or 30000/1001, or a multiple, the drop-frame rate. FALSE, leaving it, for any other. */
gboolean plug_timecode_rate_drop_frames (PlugTimecodeRate *rate);

/* Where the frame field wraps: 24 at 24000/1001. */
static inline guint
plug_timecode_base (PlugTimecodeRate rate)
{
  return (rate.n - 1) / rate.d + 1;
}

/* The time from one midnight to the next. */
gint64 plug_timecode_day (PlugTimecodeRate rate);

/* From @a to @b the short way round, which may pass midnight. */
static inline gint64
plug_time_between (gint64 a, gint64 b, gint64 day)
{
  gint64 difference = (b - a) % day;

  if (ABS (difference) > day / 2)
    difference += difference < 0 ? day : -day;
  return difference;
}

typedef struct {
  guint seconds; /* of the fields HH:MM:SS */
  guint parts;   /* thousandths of a frame, on top of @seconds */
  gboolean has_fraction;
  gboolean drop_frame; /* it was written with a semicolon */
} PlugTimecode;

/* All of @text must be HH:MM:SS:FF, HH:MM:SS;FF or HH;MM;SS;FF, with or without a fraction. */
gboolean plug_timecode_parse (const char *text, PlugTimecode *timecode);

/* FALSE if the frame field is too high for @rate, or is a number that drop-frame skips. */
gboolean plug_timecode_fits (const PlugTimecode *timecode, PlugTimecodeRate rate);

/* Rounded down. It is @rate that says whether frames are dropped. */
gint64 plug_timecode_to_time (const PlugTimecode *timecode, PlugTimecodeRate rate);

/* The source's clock as metadata stores it, so that an export can restore it. */
typedef struct {
  gint64 origin;          /* of a source that counts seconds, or 0 */
  gint64 timecode_origin; /* the time of the timecode at time 0 */
  PlugTimecodeRate rate;
  gboolean has_fractions; /* FALSE leaves out a fraction of zero */
} PlugClock;

/* Missing or invalid metadata gives a clock that starts at 0. */
PlugClock plug_clock_from_header (const PlugHeader *header);

/* Changes the rate, and keeps the hours, minutes and seconds that the clock shows at time 0. */
void plug_clock_set_rate (PlugClock *clock, PlugTimecodeRate rate);

/* The timecode at @time, which may be negative. It wraps at midnight, unless the clock started at
 * 24 hours or more. */
void plug_clock_append_timecode (const PlugClock *clock, gint64 time, GString *out);

/* These write the metadata of a @header that is not sealed. */

/* Stores the timecode at time 0, and its rate. */
void plug_clock_store_timecode (const PlugClock *clock, PlugHeader *header);

/* Stores @rate alone, for a stream whose start is not yet known. */
void plug_timecode_rate_store (PlugTimecodeRate rate, PlugHeader *header);

/* Keeps the metadata true after @time, which may be negative, is cut from the start. */
void plug_clock_trim (PlugHeader *header, gint64 time);
