/* The time column of a table: knowing its heading, and turning its cells into a stream's times. */
#pragma once

#include "formats/clock.h"
#include "formats/rate.h"
#include "formats/reader.h"

typedef enum {
  PLUG_TIME_NONE,
  PLUG_TIME_NUMBER,   /* 12.5 */
  PLUG_TIME_TIMECODE, /* 00:00:12:30.000 */
  PLUG_TIME_OF_DAY,   /* 00:00:12.5 */
  PLUG_TIME_DATE,     /* 2024-01-31T00:00:12.5Z */
} PlugTimeKind;

typedef struct {
  PlugTimeKind kind; /* NONE counts the rows */
  int shift;         /* a number x 10 ^ this is nanoseconds */
  PlugRate rate;     /* if numbers count frames, or rows are counted; otherwise 0/1 */
  guint base;        /* of timecodes */

  /* Private. */
  guint64 n_rows;
  gint64 origin;
  gint64 midnights; /* in nanoseconds */
  gint64 previous;
} PlugCsvTimes;

/* @heading in lower case with only its letters and digits: "Time (ms)" is "timems". */
char *plug_csv_dup_key (const char *heading);

/* How surely @heading names a time: 0 for not at all. */
guint plug_csv_time_rank (const char *heading);

gboolean plug_csv_names_frames (const char *heading);

/* The value of PlugCsvTimes.shift for the unit in @heading, which is seconds if it has none. */
int plug_csv_time_shift (const char *heading);

PlugTimeKind plug_csv_time_kind (const char *cell);

/* The number of ticks in a second, going by where the frame field wraps. */
guint plug_csv_find_timecode_base (const PlugTimecode *timecodes, guint n_timecodes);

/* The time of the next row, in nanoseconds from the start of the stream. */
gboolean plug_csv_times_next (
    PlugCsvTimes *times, const PlugReader *reader, const char *cell, guint64 *time, GError **error);

/* Notes in @header what the first row's time was, if that became 0. */
void plug_csv_times_remember (const PlugCsvTimes *times, const char *first, PlugHeader *header);
