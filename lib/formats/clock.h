/* What the clock of a stream's source read at time 0, which metadata keeps for the way back. */
#pragma once

#include "base/units.h"
#include "model/header.h"

/* Keys of metadata. */
#define PLUG_CLOCK_TIMECODE "timecode"  /* HH:MM:SS:FF.fff */
#define PLUG_CLOCK_BASE "timecode-base" /* ticks a second, if not the default */
#define PLUG_CLOCK_ORIGIN "time-origin" /* seconds, for a source that counts in those */

#define PLUG_TIMECODE_DEFAULT_BASE 60
#define PLUG_TIMECODE_MAX_BASE 1000
#define PLUG_TICK_PARTS 1000

#define PLUG_DAY (PLUG_SECOND * 24 * 60 * 60)

/* 146 years in nanoseconds. The sum or difference of two such times fits. */
#define PLUG_CLOCK_MAX (G_MAXINT64 / 2)

typedef struct {
  guint seconds;
  guint parts; /* thousandths of a tick, on top of @seconds */
  gboolean has_fraction;
} PlugTimecode;

/* All of @text must be HH:MM:SS:FF, with or without a fraction of a tick. */
gboolean plug_timecode_parse (const char *text, PlugTimecode *timecode);

/* Nanoseconds, rounded down. */
gint64 plug_timecode_to_time (const PlugTimecode *timecode, guint base);

typedef struct {
  gint64 origin; /* nanoseconds, or 0 */
  gint64 timecode_origin;
  guint base;
  gboolean has_fractions; /* FALSE leaves out a fraction of zero */
} PlugClock;

/* Missing or senseless metadata gives a clock that starts at 0. */
PlugClock plug_clock_from_header (const PlugHeader *header);

/* The timecode at @time, which may be negative. It passes midnight unless it started beyond it. */
void plug_clock_append_timecode (const PlugClock *clock, gint64 time, GString *out);

/* Keeps the metadata of @header, which is not sealed, true after @time is cut from the start. */
void plug_clock_trim (PlugHeader *header, gint64 time);
