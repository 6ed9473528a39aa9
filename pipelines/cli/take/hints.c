#include "take/hints.h"

#include "common/options.h"

#include <math.h>

#define MIN_UNIT 1e-9
#define MAX_UNIT 1e6
#define MIN_RATE 0.001
#define MAX_RATE 100000
#define MAX_TIMECODE_BASE 1000

void
cli_hints_add_options (CliHints *hints, GOptionContext *context)
{
  const GOptionEntry entries[] = {
    { "unit", 0, 0, G_OPTION_ARG_FILENAME, &hints->unit_text,
        "Metres in one unit of a BVH file (guessed from the skeleton's size)", "M" },
    { "input-rate", 0, 0, G_OPTION_ARG_FILENAME, &hints->rate_text,
        "Frames a second of a table or JSON file that gives no times", "HZ" },
    { "time-column", 0, 0, G_OPTION_ARG_FILENAME, &hints->time_column,
        "The column of a table that holds its times", "NAME" },
    { "timecode-base", 0, 0, G_OPTION_ARG_FILENAME, &hints->timecode_base_text,
        "Frames in one second of timecode (found from the file)", "N" },
    { "swap-left-right", 0, 0, G_OPTION_ARG_NONE, &hints->swaps_left_right,
        "Exchange left and right for the jaw and mouth of a Live Link Face take", NULL },
    G_OPTION_ENTRY_NULL,
  };

  g_option_context_add_main_entries (context, entries, NULL);
}

gboolean
cli_hints_settle (CliHints *hints, GError **error)
{
  if (hints->unit_text != NULL &&
      !cli_parse_number ("--unit", hints->unit_text, MIN_UNIT, MAX_UNIT, &hints->unit, error))
    return FALSE;
  if (hints->rate_text != NULL &&
      !cli_parse_rate ("--input-rate", hints->rate_text, &hints->rate, error))
    return FALSE;
  return hints->timecode_base_text == NULL ||
      cli_parse_count ("--timecode-base", hints->timecode_base_text, 1, MAX_TIMECODE_BASE,
          &hints->timecode_base, error);
}

void
cli_hints_clear (CliHints *hints)
{
  g_free (hints->time_column);
  g_free (hints->unit_text);
  g_free (hints->rate_text);
  g_free (hints->timecode_base_text);
}

gboolean
cli_parse_rate (const char *option, const char *text, PlugRate *rate, GError **error)
{
  g_auto (GStrv) parts = g_strsplit (text, "/", 2);
  double hertz = 0;
  int n = 0;
  int d = 1;

  if (g_strv_length (parts) == 2)
    return cli_parse_count (option, parts[0], 1, 1000 * MAX_RATE, &rate->n, error) &&
        cli_parse_count (option, parts[1], 1, 1000 * MAX_RATE, &rate->d, error);
  if (!cli_parse_number (option, text, MIN_RATE, MAX_RATE, &hertz, error))
    return FALSE;

  /* Nobody who types 29.97 or 23.976 means exactly that. */
  double whole = round (hertz * 1.001);

  if (fmod (whole, 6) == 0 && whole >= 24 && fabs (whole / 1.001 - hertz) < 0.005) {
    *rate = (PlugRate){ (guint) whole * 1000, 1001 };
    return TRUE;
  }
  gst_util_double_to_fraction (hertz, &n, &d);
  *rate = (PlugRate){ n, d };
  return TRUE;
}
