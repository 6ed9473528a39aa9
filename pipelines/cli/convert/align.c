#include "convert/align.h"

#include "common/report.h"
#include "input/reader.h"
#include "model/timecode.h"

/* About a frame. Clocks that are kept in step over a network differ by less. */
#define NOTABLE_DIFFERENCE (20 * GST_MSECOND)
/* A timecode is rounded to a thousandth of a frame, and a WAV file's reference to a sample. */
#define CLOCK_ROUNDING (200 * GST_USECOND)

/* An input that carries a clock. */
typedef struct {
  CliSource *source;
  gboolean is_timecode;
  gint64 reading; /* at its time 0, from midnight */
  gint64 start;   /* the same, from the first such input's */
} Clock;

/* What the clock of @stream reads at its time 0 before any edit, or GST_CLOCK_TIME_NONE. */
static GstClockTime
source_reading (const CliStream *stream)
{
  if (stream->info->header != NULL)
    return plug_header_get_metadata (stream->info->header, PLUG_CLOCK_TIMECODE) != NULL
        ? (GstClockTime) plug_clock_from_header (stream->info->header).timecode_origin
        : GST_CLOCK_TIME_NONE;
  return stream->info->time_reference;
}

static gint64
day_of (const CliStream *stream)
{
  return stream->info->header != NULL
      ? plug_timecode_day (plug_clock_from_header (stream->info->header).rate)
      : PLUG_DAY;
}

/* Of several clocks, the audio's counts, since --offset moves frames against the audio. */
static const CliStream *
find_clock (const CliSource *source)
{
  const CliStream *found = NULL;

  PLUG_FOR_POINTERS (const CliStream, stream, source->streams) {
    if (GST_CLOCK_TIME_IS_VALID (source_reading (stream)) &&
        (found == NULL ||
            (stream->info->kind == PLUG_STREAM_AUDIO && found->info->kind != PLUG_STREAM_AUDIO)))
      found = stream;
  }
  return found;
}

static int
compare_starts (gconstpointer a, gconstpointer b)
{
  gint64 difference = ((const Clock *) a)->start - ((const Clock *) b)->start;

  return (difference > 0) - (difference < 0);
}

/* Earliest first. */
static GArray *
list_clocks (const CliPlan *plan)
{
  GArray *clocks = g_array_new (FALSE, FALSE, sizeof (Clock));
  gint64 day = PLUG_DAY;

  for (guint i = 0; i < plan->sources->len; i++) {
    const CliStream *stream = find_clock (g_ptr_array_index (plan->sources, i));

    if (stream == NULL)
      continue;

    Clock clock = { stream->source, stream->info->header != NULL,
      .reading = (gint64) source_reading (stream) };

    /* Audio that is stamped from a timecode passes midnight when that does. */
    day = stream->info->header != NULL ? day_of (stream) : day;
    g_array_append_val (clocks, clock);
  }
  PLUG_FOR_ELEMENTS (Clock, clock, clocks)
    clock->start =
        plug_time_between (g_array_index (clocks, Clock, 0).reading, clock->reading, day);
  g_array_sort (clocks, compare_starts);
  return clocks;
}

/* Whether @stream, unedited, goes on past @time. Text is read to find out. */
static gboolean
runs_past (const CliStream *stream, gint64 time, gboolean *result, GError **error)
{
  *result = stream->info->stored != NULL && (gint64) stream->end > time;
  if (stream->info->stored != NULL)
    return TRUE;

  CliStream unedited = cli_stream_unedited (stream);
  g_autoptr (CliReader) reader = cli_reader_new (&unedited, CLI_READ_QUIET, error);
  g_autoptr (PlugItem) item = NULL;

  while (reader != NULL && cli_reader_next (reader, &item, error)) {
    *result = item != NULL && (gint64) plug_span_end (item->time, item->duration) > time;
    if (item == NULL || *result)
      return TRUE;
  }
  return FALSE;
}

/* Whether clock @last begins while one of those from @first on is still running. */
static gboolean
overlaps (const GArray *clocks, guint first, guint last, gboolean *result, GError **error)
{
  *result = FALSE;
  for (guint i = first; i < last && !*result; i++) {
    const Clock *earlier = &g_array_index (clocks, Clock, i);
    gint64 wait = g_array_index (clocks, Clock, last).start - earlier->start;

    *result = wait == 0;
    PLUG_FOR_POINTERS (const CliStream, stream, earlier->source->streams) {
      if (!*result && !runs_past (stream, wait, result, error))
        return FALSE;
    }
  }
  return TRUE;
}

static CliText
time_of_day (gint64 time)
{
  guint milliseconds = (guint) (time % PLUG_DAY / PLUG_MILLISECOND);
  CliText text;

  g_snprintf (text.text, sizeof text.text, "%02u:%02u:%02u.%03u", milliseconds / 3600000,
      milliseconds / 60000 % 60, milliseconds / 1000 % 60, milliseconds % 1000);
  return text;
}

static void
place (const Clock *clock, const Clock *first, gboolean is_quiet)
{
  gint64 wait = clock->start - first->start;

  if (wait < (gint64) CLOCK_ROUNDING && (clock->is_timecode || first->is_timecode))
    wait = 0;
  PLUG_FOR_POINTERS (CliStream, stream, clock->source->streams)
    stream->edit.clock_shift = wait;
  if (wait >= GST_MSECOND / 2 && !is_quiet)
    cli_note ("%s: aligned by timecode, to start %s after %s; --align start overrules this",
        clock->source->label, cli_duration (wait).text, first->source->label);
}

/* The base of a table whose timecodes could as well run at 1000/1001 of that, or else 0. */
static guint
find_doubtful_base (const CliStream *stream)
{
  const CliSource *source = stream->source;

  if (plug_source_why_ignored (source->file, "timecode-rate") != NULL ||
      g_hash_table_contains (source->options, "timecode-rate") ||
      g_hash_table_contains (source->options, "timecode-base"))
    return 0;

  PlugTimecodeRate rate = plug_clock_from_header (stream->info->header).rate;

  return rate.d == 1 && (rate.n % 24 == 0 || rate.n % 30 == 0) ? rate.n : 0;
}

/* The audio in whose first frame @table begins if it runs at @base * 1000/1001, or NULL. At the
 * whole rate it must begin in none, unless only the slower one fits to the sample. */
static const CliStream *
find_audio_at_film_rate (const CliPlan *plan, const CliStream *table, guint base)
{
  const gint64 rounding = CLOCK_ROUNDING;
  const gint64 frame = (gint64) GST_SECOND / 1000 * 1001 / base + rounding;
  gint64 reading = (gint64) source_reading (table);
  const CliStream *found = NULL;

  for (guint i = 0; i < plan->sources->len; i++) {
    const CliStream *audio = find_clock (g_ptr_array_index (plan->sources, i));

    if (audio == NULL || audio->info->kind != PLUG_STREAM_AUDIO)
      continue;

    gint64 reference = (gint64) source_reading (audio);
    gint64 whole = plug_time_between (reference, reading, PLUG_DAY);
    gint64 film =
        plug_time_between (reference, reading + reading / 1000, PLUG_DAY + PLUG_DAY / 1000);

    if (ABS (whole) < rounding || (ABS (whole) < frame && ABS (film) >= rounding))
      return NULL;
    if (film > -rounding && film < frame)
      found = audio;
  }
  return found;
}

/* Timecodes look the same at 24 and at 24000/1001. A time reference counts real seconds, so it
 * tells them apart. */
static gboolean
settle_film_rates (CliPlan *plan, gboolean is_quiet, GError **error)
{
  for (guint i = 0; i < plan->sources->len; i++) {
    const CliStream *table = find_clock (g_ptr_array_index (plan->sources, i));
    guint base = table != NULL ? find_doubtful_base (table) : 0;
    const CliStream *audio = base > 0 ? find_audio_at_film_rate (plan, table, base) : NULL;

    if (audio == NULL)
      continue;

    g_autofree char *rate = g_strdup_printf ("%u/1001", base * 1000);

    if (!cli_source_read_with (table->source, "timecode-rate", rate, error))
      return FALSE;
    if (!is_quiet)
      cli_note ("%s: read at %s frames a second, at which it starts with %s; --timecode-base "
                "overrules this",
          table->source->label, rate, audio->source->label);
  }
  return TRUE;
}

gboolean
cli_plan_align (CliPlan *plan, gboolean is_quiet, GError **error)
{
  if (!settle_film_rates (plan, is_quiet, error))
    return FALSE;

  CliAlign mode = plan->settings->align;
  g_autoptr (GArray) clocks = list_clocks (plan);
  guint first = 0;

  plan->n_clocks = clocks->len;
  for (guint i = 1; i < clocks->len && mode != CLI_ALIGN_START; i++) {
    const Clock *clock = &g_array_index (clocks, Clock, i);
    const Clock *earliest = &g_array_index (clocks, Clock, first);
    gboolean is_related = mode == CLI_ALIGN_TIMECODE;

    if (!is_related && !overlaps (clocks, first, i, &is_related, error))
      return FALSE;
    if (is_related) {
      place (clock, earliest, is_quiet);
      plan->is_aligned = TRUE;
      continue;
    }
    if (!is_quiet)
      cli_warn ("%s and %s start together, since by their timecodes, from %s and %s, they do not "
                "overlap; --align timecode overrules this",
          earliest->source->label, clock->source->label, time_of_day (earliest->reading).text,
          time_of_day (clock->reading).text);
    first = i;
  }
  return TRUE;
}

gboolean
cli_plan_has_time_reference (const CliPlan *plan)
{
  PLUG_FOR_POINTERS (const CliStream, stream, plan->streams) {
    if (stream->info->kind == PLUG_STREAM_AUDIO &&
        GST_CLOCK_TIME_IS_VALID (source_reading (stream)))
      return TRUE;
  }
  return FALSE;
}

/* What the clock of @stream reads at time 0 of the outputs, or none. */
static GstClockTime
output_reading (const CliStream *stream)
{
  GstClockTime reading = source_reading (stream);
  gint64 day = day_of (stream);

  if (!GST_CLOCK_TIME_IS_VALID (reading))
    return reading;

  gint64 moved = (gint64) reading + (gint64) stream->edit.start - stream->edit.clock_shift;

  return (moved % day + day) % day;
}

GstClockTime
cli_plan_get_timecode (const CliPlan *plan)
{
  GstClockTime found = GST_CLOCK_TIME_NONE;

  PLUG_FOR_POINTERS (const CliStream, stream, plan->streams) {
    GstClockTime clock =
        stream->info->header != NULL ? output_reading (stream) : GST_CLOCK_TIME_NONE;

    if (GST_CLOCK_TIME_IS_VALID (clock) && cli_plan_uses (plan, stream))
      return clock;
    found = GST_CLOCK_TIME_IS_VALID (found) ? found : clock;
  }
  return found;
}

void
cli_plan_warn_of_clocks (const CliPlan *plan)
{
  const CliOutput *first = NULL;
  gint64 reading = 0;

  PLUG_FOR_POINTERS (const CliOutput, output, plan->outputs) {
    gboolean keeps_clock = (output->format->form.flags & PLUG_FORM_KEEPS_CLOCK) != 0;
    const CliStream *stream = output->streams->len == 1 ? output->streams->pdata[0] : NULL;
    GstClockTime clock = stream != NULL ? output_reading (stream) : GST_CLOCK_TIME_NONE;

    if (!GST_CLOCK_TIME_IS_VALID (clock))
      continue;
    if (!keeps_clock && output->format->audio == CLI_HOLDS_ONE)
      cli_warn ("%s: the time reference, %s, is left out; .wav and .plm keep it",
          output->file->path, time_of_day ((gint64) clock).text);
    if (!keeps_clock)
      continue;
    if (first == NULL) {
      first = output;
      reading = (gint64) clock;
    } else if (ABS (plug_time_between (reading, (gint64) clock, day_of (stream))) >
        NOTABLE_DIFFERENCE) {
      cli_warn ("%s and %s start together, but have timecodes from different clocks; read them "
                "back with --align start",
          first->file->path, output->file->path);
    }
  }
}
