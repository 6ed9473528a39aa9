#include "model/timecode.h"

#include "base/arithmetic.h"
#include "model/resample.h"
#include "model/source-angles.h"

#include <math.h>

#define NANOSECONDS_A_PART (PLUG_SECOND / PLUG_TICK_PARTS) /* at one frame a second */
#define SECONDS_A_DAY (24 * 60 * 60)

/* Reads digits and an optional fraction, as a count of 1 / @unit, which is a power of ten. Returns
 * where they end, or NULL if there are none or the count would pass PLUG_CLOCK_MAX. */
static const char *
parse_fixed (const char *at, gint64 unit, gint64 *count, gboolean *has_fraction)
{
  if (!g_ascii_isdigit (*at))
    return NULL;
  for (*count = 0; g_ascii_isdigit (*at); at++) {
    *count = *count * 10 + g_ascii_digit_value (*at);
    if (*count > PLUG_CLOCK_MAX / unit)
      return NULL;
  }
  *count *= unit;
  *has_fraction = *at == '.' || *at == ',';
  for (at += *has_fraction; g_ascii_isdigit (*at); at++) {
    /* The first digit that does not fit rounds the count. */
    *count += unit == 1 ? *at >= '5' : unit / 10 * g_ascii_digit_value (*at);
    unit /= 10;
  }
  return *count <= PLUG_CLOCK_MAX ? at : NULL;
}

guint
plug_ntsc_base (double hertz)
{
  double base = ceil (hertz);

  return base > hertz && base <= PLUG_TIMECODE_MAX_BASE && fabs (base / 1.001 - hertz) < 0.005
      ? (guint) base
      : 0;
}

gboolean
plug_timecode_rate_init (PlugTimecodeRate *rate, guint64 n, guint64 d)
{
  guint64 divisor = plug_gcd (n, d);

  if (d == 0 || n < d || n > G_MAXINT || n > d * PLUG_TIMECODE_MAX_BASE)
    return FALSE;
  *rate = (PlugTimecodeRate){ (guint) (n / divisor), (guint) (d / divisor), FALSE };
  return TRUE;
}

gboolean
plug_timecode_rate_parse (const char *text, PlugTimecodeRate *rate)
{
  gint64 thousandths;
  gboolean has_fraction;
  guint64 d;
  const char *end = parse_fixed (text, 1000, &thousandths, &has_fraction);

  if (end != NULL && *end == '/' && !has_fraction)
    return g_ascii_string_to_unsigned (end + 1, 10, 1, G_MAXINT, &d, NULL) &&
        plug_timecode_rate_init (rate, (guint64) thousandths / 1000, d);
  if (end == NULL || *end != '\0')
    return FALSE;

  guint64 base = plug_ntsc_base ((double) thousandths / 1000);

  if (base > 0)
    return plug_timecode_rate_init (rate, base * 1000, 1001);
  return plug_timecode_rate_init (rate, (guint64) thousandths, 1000);
}

gboolean
plug_timecode_rate_drop_frames (PlugTimecodeRate *rate)
{
  guint base = plug_timecode_base (*rate);

  if (base % 30 != 0 || (rate->d != 1 && (guint64) rate->n * 1001 != rate->d * 1000ULL * base))
    return FALSE;
  plug_timecode_rate_init (rate, base * 1000ULL, 1001);
  rate->drop_frame = TRUE;
  return TRUE;
}

void
plug_timecode_rate_store (PlugTimecodeRate rate, PlugHeader *header)
{
  g_autofree char *text =
      rate.d == 1 ? g_strdup_printf ("%u", rate.n) : g_strdup_printf ("%u/%u", rate.n, rate.d);

  plug_header_set_metadata (header, PLUG_CLOCK_BASE, text);
}

/* How many numbers are skipped at the start of each minute but every tenth. */
static guint
count_skipped (PlugTimecodeRate rate)
{
  return rate.drop_frame ? plug_timecode_base (rate) / 15 : 0;
}

/* Reads one to three digits and the separator after them. */
static gboolean
read_field (const char **at, guint *value)
{
  const char *start = *at;

  for (*value = 0; g_ascii_isdigit (**at) && *at - start < 3; (*at)++)
    *value = *value * 10 + (guint) g_ascii_digit_value (**at);
  if (*at == start || (**at != ':' && **at != ';'))
    return FALSE;
  (*at)++;
  return TRUE;
}

gboolean
plug_timecode_parse (const char *text, PlugTimecode *timecode)
{
  guint hours, minutes, seconds;
  gboolean has_fraction;
  gint64 parts;

  if (!read_field (&text, &hours) || !read_field (&text, &minutes) ||
      !read_field (&text, &seconds) || minutes >= 60 || seconds >= 60)
    return FALSE;

  const char *end = parse_fixed (text, PLUG_TICK_PARTS, &parts, &has_fraction);

  if (end == NULL || *end != '\0' || parts >= PLUG_TIMECODE_MAX_BASE * PLUG_TICK_PARTS)
    return FALSE;
  *timecode = (PlugTimecode){ (hours * 60 + minutes) * 60 + seconds, (guint) parts, has_fraction,
    text[-1] == ';' };
  return TRUE;
}

gboolean
plug_timecode_fits (const PlugTimecode *timecode, PlugTimecodeRate rate)
{
  if (timecode->seconds % 60 == 0 && timecode->seconds % 600 != 0 &&
      timecode->parts < count_skipped (rate) * PLUG_TICK_PARTS)
    return FALSE;
  /* A fraction can be rounded up to the base itself. */
  return timecode->parts < plug_timecode_base (rate) * PLUG_TICK_PARTS + !!timecode->has_fraction;
}

gint64
plug_timecode_to_time (const PlugTimecode *timecode, PlugTimecodeRate rate)
{
  guint64 minutes = timecode->seconds / 60;
  guint64 frames = (guint64) timecode->seconds * plug_timecode_base (rate) -
      (minutes - minutes / 10) * count_skipped (rate);
  guint64 parts = frames * PLUG_TICK_PARTS + timecode->parts;

  /* Treating parts as frames gives a thousand times the time, which is still below 2^63. */
  return (gint64) (plug_tick_time (rate.n, rate.d, parts) / PLUG_TICK_PARTS);
}

gint64
plug_timecode_day (PlugTimecodeRate rate)
{
  return plug_timecode_to_time (&(PlugTimecode){ .seconds = SECONDS_A_DAY }, rate);
}

/* To the nearest part. @time is not negative. */
static PlugTimecode
timecode_at (gint64 time, PlugTimecodeRate rate)
{
  guint64 base = plug_timecode_base (rate), skipped = count_skipped (rate);
  /* time x n / d, in steps that each fit 64 bits. */
  guint64 whole = (guint64) (time / PLUG_SECOND) * rate.n;
  guint64 rest = whole % rate.d * PLUG_SECOND + (guint64) (time % PLUG_SECOND) * rate.n;
  guint64 parts = whole / rate.d * PLUG_TICK_PARTS +
      (rest / rate.d + NANOSECONDS_A_PART / 2) / NANOSECONDS_A_PART;
  guint64 number = parts / PLUG_TICK_PARTS;
  guint64 in_a_minute = 60 * base - skipped, in_ten_minutes = 10 * in_a_minute + skipped;
  guint64 into_ten = number % in_ten_minutes;

  number += skipped *
      (number / in_ten_minutes * 9 + (into_ten > skipped ? (into_ten - skipped) / in_a_minute : 0));
  return (PlugTimecode){
    .seconds = (guint) MIN (number / base, G_MAXUINT),
    .parts = (guint) (number % base * PLUG_TICK_PARTS + parts % PLUG_TICK_PARTS),
  };
}

static gint64
get_origin (const PlugHeader *header)
{
  const char *text = plug_header_get_metadata (header, PLUG_CLOCK_ORIGIN);
  gboolean has_fraction;
  gint64 origin;

  if (text == NULL)
    return 0;

  const char *end =
      parse_fixed (text + (*text == '-' || *text == '+'), PLUG_SECOND, &origin, &has_fraction);

  if (end != NULL && *end == '\0')
    return *text == '-' ? -origin : origin;

  /* Plug writes no exponent, but other programs may. */
  double rough = g_ascii_strtod (text, NULL) * PLUG_SECOND;

  return fabs (rough) < (double) PLUG_MAX_TIME ? llround (rough) : 0;
}

static void
store_origin (PlugHeader *header, gint64 origin)
{
  g_autoptr (GString) text = g_string_new (origin < 0 ? "-" : "");

  g_string_append_printf (text, "%" G_GINT64_FORMAT ".%09d", ABS (origin) / PLUG_SECOND,
      (int) (ABS (origin) % PLUG_SECOND));
  while (text->str[text->len - 1] == '0')
    g_string_truncate (text, text->len - 1);
  g_string_truncate (text, text->len - (text->str[text->len - 1] == '.'));
  plug_header_set_metadata (header, PLUG_CLOCK_ORIGIN, text->str);
}

PlugClock
plug_clock_from_header (const PlugHeader *header)
{
  const char *text = plug_header_get_metadata (header, PLUG_CLOCK_TIMECODE);
  const char *base = plug_header_get_metadata (header, PLUG_CLOCK_BASE);
  PlugTimecode start = { .has_fraction = TRUE };
  PlugClock clock = {
    .origin = get_origin (header),
    .rate = PLUG_TIMECODE_WHOLE_RATE (PLUG_TIMECODE_DEFAULT_BASE),
  };

  if (base != NULL)
    plug_timecode_rate_parse (base, &clock.rate);
  if (text != NULL && plug_timecode_parse (text, &start) && start.drop_frame)
    plug_timecode_rate_drop_frames (&clock.rate);
  clock.timecode_origin = plug_timecode_to_time (&start, clock.rate);
  clock.has_fractions = start.has_fraction;
  return clock;
}

/* How much longer than a second it takes the frame field to wrap. */
static double
get_slowness (PlugTimecodeRate rate)
{
  return (double) plug_timecode_base (rate) * rate.d / rate.n;
}

void
plug_clock_set_rate (PlugClock *clock, PlugTimecodeRate rate)
{
  if (get_slowness (rate) != get_slowness (clock->rate) ||
      rate.drop_frame != clock->rate.drop_frame) {
    PlugTimecode start = timecode_at (clock->timecode_origin, clock->rate);

    start.parts = start.parts * plug_timecode_base (rate) / plug_timecode_base (clock->rate);
    if (!plug_timecode_fits (&start, rate))
      start.parts = count_skipped (rate) * PLUG_TICK_PARTS;
    clock->timecode_origin = plug_timecode_to_time (&start, rate);
  }
  clock->rate = rate;
}

void
plug_clock_append_timecode (const PlugClock *clock, gint64 time, GString *out)
{
  gint64 day = plug_timecode_day (clock->rate);
  gint64 reading = clock->timecode_origin + CLAMP (time, -PLUG_CLOCK_MAX, PLUG_CLOCK_MAX);
  gboolean wraps = clock->timecode_origin < day;

  if (reading < 0 || wraps)
    reading = reading % day + (reading < 0 ? day : 0);

  PlugTimecode timecode = timecode_at (reading, clock->rate);
  guint hours = timecode.seconds / 3600;

  g_string_append_printf (out, "%02u:%02u:%02u%c%02u", wraps ? hours % 24 : hours,
      timecode.seconds / 60 % 60, timecode.seconds % 60, clock->rate.drop_frame ? ';' : ':',
      timecode.parts / PLUG_TICK_PARTS);
  if (clock->has_fractions || timecode.parts % PLUG_TICK_PARTS != 0)
    g_string_append_printf (out, ".%03u", timecode.parts % PLUG_TICK_PARTS);
}

static void
store_timecode_at (const PlugClock *clock, gint64 time, PlugHeader *header)
{
  g_autoptr (GString) text = g_string_new (NULL);

  plug_clock_append_timecode (clock, time, text);
  plug_header_set_metadata (header, PLUG_CLOCK_TIMECODE, text->str);
}

void
plug_clock_store_timecode (const PlugClock *clock, PlugHeader *header)
{
  store_timecode_at (clock, 0, header);
  if (clock->rate.n != PLUG_TIMECODE_DEFAULT_BASE || clock->rate.d != 1 ||
      plug_header_get_metadata (header, PLUG_CLOCK_BASE) != NULL)
    plug_timecode_rate_store (clock->rate, header);
}

void
plug_clock_trim (PlugHeader *header, gint64 time)
{
  PlugClock clock = plug_clock_from_header (header);

  if (plug_header_get_metadata (header, PLUG_CLOCK_TIMECODE) != NULL)
    store_timecode_at (&clock, time, header);
  if (clock.origin != 0)
    store_origin (header, clock.origin + CLAMP (time, -PLUG_CLOCK_MAX, PLUG_CLOCK_MAX));
  plug_source_angles_trim (header, time);
}
