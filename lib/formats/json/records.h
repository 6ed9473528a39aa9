/* A list of frames that carry their own times, as pandas and most scripts write a table:
 * [{"time": 0, "jaw": 0.5}, {"time": 0.1, "jaw": 0.6}] */
#pragma once

#include "formats/json/timing.h"
#include "formats/reader.h"

/* The key of the first of @frames that would head a table's time column, or NULL. */
const PlugJsonValue *plug_json_find_time_key (const PlugJsonValue *frames);

/* Sets the times and rate of @timing from each frame's value for @name. Their unit and origin are
 * settled as a table's are, and the origin goes into @header. */
gboolean plug_json_time_records (PlugReader *reader, const PlugJson *json,
    const PlugJsonValue *frames, const char *name, PlugJsonTiming *timing, PlugHeader *header,
    GError **error);

/* The key of the list @frames that numbers them, such as "frame"; or NULL unless each has it, and
 * its values are whole and rise. */
const char *plug_json_find_frame_key (const PlugJson *json, const PlugJsonValue *frames);

/* Fails if neighbours in the list @frames are of one time or frame, but of different subjects. */
gboolean plug_json_check_subjects (
    const PlugJson *json, const PlugJsonValue *frames, GError **error);
