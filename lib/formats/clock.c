#include "formats/clock.h"

#include "formats/number.h"

/* Reads one to three digits and the colon after them. */
static gboolean
take_field (const char **at, guint *value)
{
  const char *start = *at;

  for (*value = 0; g_ascii_isdigit (**at) && *at - start < 3; (*at)++)
    *value = *value * 10 + (guint) g_ascii_digit_value (**at);
  return *at > start && *(*at)++ == ':';
}

gboolean
plug_timecode_parse (const char *text, PlugTimecode *timecode)
{
  guint hours, minutes, seconds;
  PlugDecimal ticks;
  gint64 parts;

  if (!take_field (&text, &hours) || !take_field (&text, &minutes) ||
      !take_field (&text, &seconds) || minutes >= 60 || seconds >= 60 || !g_ascii_isdigit (*text))
    return FALSE;

  const char *end = plug_parse_decimal (text, TRUE, &ticks);

  if (*end != '\0' || !plug_decimal_to_int (&ticks, 3, &parts) ||
      parts >= PLUG_TIMECODE_MAX_BASE * PLUG_TICK_PARTS)
    return FALSE;
  *timecode =
      (PlugTimecode){ (hours * 60 + minutes) * 60 + seconds, (guint) parts, ticks.mark != 0 };
  return TRUE;
}

gint64
plug_timecode_to_time (const PlugTimecode *timecode, guint base)
{
  return timecode->seconds * PLUG_SECOND + timecode->parts * (PLUG_SECOND / PLUG_TICK_PARTS) / base;
}

/* The value of @key x 10 ^ @shift, or 0. */
static gint64
get_number (const PlugHeader *header, const char *key, int shift)
{
  const char *text = plug_header_get_metadata (header, key);
  PlugDecimal decimal;
  gint64 value;

  if (text == NULL || plug_parse_decimal (text, FALSE, &decimal) == NULL ||
      !plug_decimal_to_int (&decimal, shift, &value) || ABS (value) > PLUG_CLOCK_MAX)
    return 0;
  return value;
}

PlugClock
plug_clock_from_header (const PlugHeader *header)
{
  const char *text = plug_header_get_metadata (header, PLUG_CLOCK_TIMECODE);
  gint64 base = get_number (header, PLUG_CLOCK_BASE, 0);
  PlugTimecode start = { .has_fraction = TRUE };
  PlugClock clock = {
    .origin = get_number (header, PLUG_CLOCK_ORIGIN, 9),
    .base = base >= 1 && base <= PLUG_TIMECODE_MAX_BASE ? (guint) base : PLUG_TIMECODE_DEFAULT_BASE,
  };

  if (text != NULL && plug_timecode_parse (text, &start))
    clock.timecode_origin = plug_timecode_to_time (&start, clock.base);
  clock.has_fractions = start.has_fraction;
  return clock;
}

void
plug_clock_append_timecode (const PlugClock *clock, gint64 time, GString *out)
{
  gint64 reading = clock->timecode_origin + CLAMP (time, -PLUG_CLOCK_MAX, PLUG_CLOCK_MAX);
  gboolean wraps = clock->timecode_origin < PLUG_DAY;
  gint64 parts_a_second = (gint64) clock->base * PLUG_TICK_PARTS;

  if (reading < 0)
    reading = reading % PLUG_DAY + PLUG_DAY;

  gint64 parts = (reading % PLUG_SECOND * parts_a_second + PLUG_SECOND / 2) / PLUG_SECOND;
  gint64 seconds = reading / PLUG_SECOND + parts / parts_a_second;

  parts %= parts_a_second;
  g_string_append_printf (out, "%02d:%02d:%02d:%02d",
      (int) (wraps ? seconds / 3600 % 24 : seconds / 3600), (int) (seconds / 60 % 60),
      (int) (seconds % 60), (int) (parts / PLUG_TICK_PARTS));
  if (clock->has_fractions || parts % PLUG_TICK_PARTS != 0)
    g_string_append_printf (out, ".%03d", (int) (parts % PLUG_TICK_PARTS));
}

void
plug_clock_trim (PlugHeader *header, gint64 time)
{
  PlugClock clock = plug_clock_from_header (header);
  g_autoptr (GString) timecode = g_string_new (NULL);
  g_autoptr (GString) origin = g_string_new (NULL);

  plug_clock_append_timecode (&clock, time, timecode);
  plug_append_fixed (origin, clock.origin + CLAMP (time, -PLUG_CLOCK_MAX, PLUG_CLOCK_MAX), 9);
  if (plug_header_get_metadata (header, PLUG_CLOCK_TIMECODE) != NULL)
    plug_header_set_metadata (header, PLUG_CLOCK_TIMECODE, timecode->str);
  if (clock.origin != 0)
    plug_header_set_metadata (header, PLUG_CLOCK_ORIGIN, origin->str);
}
