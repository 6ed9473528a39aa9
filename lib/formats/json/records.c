#include "formats/json/records.h"

#include "formats/csv/conventions.h"
#include "formats/csv/heading.h"
#include "formats/csv/times.h"

#include <math.h>

#define MAX_SECONDS 4e9
/* Each key that may name a subject costs a pass over the frames. */
#define MAX_SUBJECT_KEYS 16

static const PlugJsonValue *
find_best_key (const PlugJsonValue *frames, guint (*rate) (const char *name))
{
  const PlugJsonValue *best = NULL;
  guint best_score = 0;

  if (frames->type != PLUG_JSON_LIST || frames->length == 0 || frames[1].type != PLUG_JSON_OBJECT)
    return NULL;
  PLUG_JSON_FOR_KEYS (key, frames + 1) {
    guint score = key->type == PLUG_JSON_STRING ? rate (key->string) : 0;

    if (score > best_score) {
      best_score = score;
      best = key;
    }
  }
  return best;
}

static guint
rate_time_key (const char *name)
{
  return 2 * plug_csv_time_score (name) + plug_csv_is_timestamp_heading (name);
}

const PlugJsonValue *
plug_json_find_time_key (const PlugJsonValue *frames)
{
  return find_best_key (frames, rate_time_key);
}

static guint
rate_frame_key (const char *name)
{
  return plug_csv_is_frame_heading (name);
}

/* NaN if @frame has no number for @name. */
static double
number_for (const PlugJson *json, const PlugJsonValue *frame, const char *name)
{
  const PlugJsonValue *value =
      frame->type == PLUG_JSON_OBJECT ? plug_json_find (frame, name) : NULL;
  double number;

  return value != NULL && plug_json_get_number (json, value, "", &number, NULL) ? number : NAN;
}

const char *
plug_json_find_frame_key (const PlugJson *json, const PlugJsonValue *frames)
{
  const PlugJsonValue *key = find_best_key (frames, rate_frame_key);
  double previous = -INFINITY;

  if (key == NULL)
    return NULL;
  PLUG_JSON_FOR_ITEMS (frame, frames) {
    double number = number_for (json, frame, key->string);

    if (!isfinite (number) || number <= previous || number != rint (number))
      return NULL;
    previous = number;
  }
  return key->string;
}

/* The first frame that has the time of the one before it but another @subject; or NULL. */
static const PlugJsonValue *
find_shared_time (
    const PlugJson *json, const PlugJsonValue *frames, const char *time, const char *subject)
{
  const PlugJsonValue *shared = NULL;
  double last_time = NAN;
  double last_subject = NAN;
  gboolean falls = FALSE;

  PLUG_JSON_FOR_ITEMS (frame, frames) {
    double now = number_for (json, frame, time);
    double who = number_for (json, frame, subject);

    /* It is a measurement, such as "left_hand". */
    if (isfinite (who) && who != rint (who))
      return NULL;
    if (shared == NULL && now == last_time && islessgreater (who, last_subject))
      shared = frame;
    falls |= who < last_subject;
    last_time = now;
    last_subject = who;
  }
  /* An id that only ever rises counts the records. */
  return falls ? shared : NULL;
}

gboolean
plug_json_check_subjects (const PlugJson *json, const PlugJsonValue *frames, GError **error)
{
  const PlugJsonValue *time = plug_json_find_time_key (frames);
  guint n_tried = 0;

  time = time != NULL ? time : find_best_key (frames, rate_frame_key);
  if (time == NULL)
    return TRUE;
  PLUG_JSON_FOR_KEYS (key, frames + 1) {
    if (key->type != PLUG_JSON_STRING || !plug_csv_suggests_subject (key->string) ||
        n_tried++ >= MAX_SUBJECT_KEYS)
      continue;

    const PlugJsonValue *shared = find_shared_time (json, frames, time->string, key->string);

    if (shared != NULL)
      return plug_json_fail (json, shared, error,
          "frames of one time belong to several subjects, told apart by %s; save each as a file, "
          "or save them as CSV and give --split-by",
          plug_excerpt (key->string, -1).text);
  }
  return TRUE;
}

static gboolean
read_stamps (const PlugJson *json, const PlugJsonValue *frames, const char *name, double *stamps,
    GError **error)
{
  guint i = 0;

  PLUG_JSON_FOR_ITEMS (frame, frames) {
    if (!plug_json_expect (json, frame, PLUG_JSON_OBJECT, "a frame", error))
      return FALSE;

    const PlugJsonValue *value = plug_json_find (frame, name);

    if (value == NULL || !plug_json_get_number (json, value, "a time", &stamps[i], NULL) ||
        !isfinite (stamps[i]) || (i > 0 && stamps[i] < stamps[i - 1]))
      return plug_json_fail (json, frame, error,
          "every frame needs a number for %s that is no less than the one before; if that is not "
          "a time, give the number of frames a second with --input-rate",
          plug_excerpt (name, -1).text);
    i++;
  }
  return TRUE;
}

/* A date has more digits in nanoseconds than a double holds. */
static gint64
to_nanoseconds (double stamp, gint64 unit_size)
{
  return (gint64) trunc (stamp) * unit_size +
      llround ((stamp - trunc (stamp)) * (double) unit_size);
}

gboolean
plug_json_time_records (PlugReader *reader, const PlugJson *json, const PlugJsonValue *frames,
    const char *name, PlugJsonTiming *timing, PlugHeader *header, GError **error)
{
  guint n_frames = frames->length;
  g_autofree double *stamps = g_new0 (double, n_frames);
  PlugTimeUnit unit = plug_csv_time_unit (name);

  if (!read_stamps (json, frames, name, stamps, error))
    return FALSE;
  if (unit == PLUG_TIME_UNIT_AUTO)
    unit = plug_csv_guess_time_unit (plug_csv_measure_steps (name, stamps, n_frames));

  gint64 unit_size = llround (pow (10, plug_time_unit_shift (unit)));

  if ((stamps[n_frames - 1] - MIN (stamps[0], 0)) * (double) unit_size >
          MAX_SECONDS * PLUG_SECOND ||
      stamps[0] * (double) unit_size < -MAX_SECONDS * PLUG_SECOND)
    return plug_json_fail (
        json, frames, error, "the times pass the limit of 4,000,000,000 seconds");

  gint64 first = to_nanoseconds (stamps[0], unit_size);
  gint64 origin = plug_csv_is_take_time (first) ? 0 : first;
  g_autofree char *start = plug_csv_store_time_origin (header, origin);

  plug_csv_store_time_heading (header, name);
  timing->times = g_array_sized_new (FALSE, FALSE, sizeof (guint64), n_frames);
  for (guint i = 0; i < n_frames; i++) {
    guint64 time = (guint64) (to_nanoseconds (stamps[i], unit_size) - origin);

    g_array_append_val (timing->times, time);
  }
  timing->rate = plug_rate_estimate ((const guint64 *) timing->times->data, n_frames);
  plug_reader_note (reader, "the frames are timed by %s, in %s, and the take starts at %s s",
      plug_excerpt (name, -1).text, plug_time_unit_name (unit), start);
  return TRUE;
}
