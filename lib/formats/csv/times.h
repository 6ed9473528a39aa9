/* The time column of a table: knowing its heading, parsing its cells, and guessing their unit. */
#pragma once

#include "formats/csv/csv.h"
#include "model/timecode.h"

typedef enum {
  PLUG_TIME_NONE,
  PLUG_TIME_NUMBER,   /* 12.5 */
  PLUG_TIME_TIMECODE, /* 00:00:12:30.000 */
  PLUG_TIME_OF_DAY,   /* 00:00:12.5 */
  PLUG_TIME_DATE,     /* 2024-01-31T00:00:12.5Z */
} PlugTimeKind;

typedef union {
  PlugDecimal number;
  PlugTimecode timecode;
  gint64 time; /* of day, or since 1970, in nanoseconds */
} PlugCsvStamp;

/* @heading in lower case with only its letters and digits: "Time (ms)" is "timems". */
char *plug_csv_dup_key (const char *heading);

/* Higher for a heading that is more likely to be the time column's, and 0 if it cannot be. */
guint plug_csv_time_score (const char *heading);

/* Eye trackers put other words first: "Recording timestamp [ms]", "gaze_timestamp". */
gboolean plug_csv_is_timestamp_heading (const char *heading);

gboolean plug_csv_is_frame_heading (const char *heading);

/* The unit that @heading is or ends in, or PLUG_TIME_UNIT_AUTO. */
PlugTimeUnit plug_csv_time_unit (const char *heading);

/* Whether @heading is or ends in a unit such as minutes, which is not one of those. */
gboolean plug_csv_has_other_time_unit (const char *heading);

/* A number of @unit x 10 ^ this is nanoseconds. */
static inline int
plug_time_unit_shift (PlugTimeUnit unit)
{
  return 3 * (int) (PLUG_TIME_UNIT_NS - unit);
}

/* As "milliseconds". */
const char *plug_time_unit_name (PlugTimeUnit unit);

/* Stores what the source's clock read at the start of the take, which is @origin nanoseconds.
 * Returns that in seconds, for a message. */
char *plug_csv_store_time_origin (PlugHeader *header, gint64 origin);

/* Stores the source's @heading for its times, unless that is just the word that Plug writes. */
void plug_csv_store_time_heading (PlugHeader *header, const char *heading);

PlugTimeKind plug_csv_time_kind (const char *cell);
gboolean plug_csv_parse_stamp (const char *cell, PlugTimeKind kind, PlugCsvStamp *stamp);

/* How the numbers in a time column advance, in their own unit. */
typedef struct {
  const char *heading;
  double median_reading;
  double median; /* of the steps between different readings; or 0 */
  guint count;   /* of those steps */
  guint n_near_median;
} PlugCsvSteps;

PlugCsvSteps plug_csv_measure_steps (const char *heading, const double *readings, guint n_readings);
PlugTimeUnit plug_csv_guess_time_unit (PlugCsvSteps steps);

/* The number of ticks in a second, going by where the frame field of @timecodes wraps. It is above
 * @highest. @wraps gets FALSE if they never do, which leaves it a guess. */
guint plug_csv_find_timecode_base (
    const PlugTimecode *timecodes, guint n_timecodes, guint highest, gboolean *wraps);
