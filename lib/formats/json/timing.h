/* The times of a document's frames, in nanoseconds. */
#pragma once

#include "base/fill.h"
#include "formats/json/parser.h"
#include "formats/rate.h"
#include "model/clip.h"

/* This is 38 days at 30 frames a second. */
#define PLUG_JSON_MAX_FRAME 100000000

typedef struct {
  PlugRate rate;
  GArray *times; /* guint64 by frame number, or NULL if frames keep to @rate */
  GArray *gaps;  /* PlugGap, in order */
  guint64 end;   /* of the last frame, with @times; 0 if it is not stated */
} PlugJsonTiming;

void plug_json_timing_clear (PlugJsonTiming *timing);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PlugJsonTiming, plug_json_timing_clear)

/* Reads `rate`, `times`, `end` and `gaps` from @header, which may be NULL. Where there is no rate,
 * timing->rate stays as it is. */
gboolean plug_json_timing_read (
    PlugJsonTiming *timing, const PlugJson *json, const PlugJsonValue *header, GError **error);

/* Appends the same keys to an open object. */
void plug_json_timing_write (const PlugJsonTiming *timing, GString *out);

/* Describes @clip by timing->rate if it can, and else by a list of times. Returns the number of
 * each frame. Unless @may_skip, numbers are left out only inside gaps. */
double *plug_json_timing_plan (PlugJsonTiming *timing, const PlugClip *clip, gboolean may_skip);

/* Reads the number of a frame, which may have a fraction, and checks that it has a time. */
gboolean plug_json_timing_get_number (const PlugJsonTiming *timing, const PlugJson *json,
    const PlugJsonValue *value, double *number, GError **error);

guint64 plug_json_timing_time (const PlugJsonTiming *timing, guint number);
guint64 plug_json_timing_end (const PlugJsonTiming *timing, guint number);

/* Whether a gap takes the place of a frame. Numbers must not fall between calls that share @gap,
 * which starts at 0. */
gboolean plug_json_timing_skips (const PlugJsonTiming *timing, guint *gap, guint number);

/* As plug_fill_add() at timing->rate, leaving out the gaps. Times must not fall between calls that
 * share @next_gap, which starts at 0. */
gboolean plug_json_timing_fill (const PlugJsonTiming *timing, PlugFill *fill, guint *next_gap,
    guint64 from, guint64 to, GError **error);
