/* The options that say what a text file does not. */
#pragma once

#include "formats/rate.h"

/* Zero means that no option says it either. */
typedef struct {
  double unit;
  PlugRate rate;
  char *time_column;
  guint timecode_base;
  gboolean swaps_left_right;

  /* Private. */
  char *unit_text;
  char *rate_text;
  char *timecode_base_text;
} CliHints;

/* Adds --unit, --input-rate, --time-column, --timecode-base and --swap-left-right. @hints starts
 * from zeros, and is settled after parsing. */
void cli_hints_add_options (CliHints *hints, GOptionContext *context);
gboolean cli_hints_settle (CliHints *hints, GError **error);
void cli_hints_clear (CliHints *hints);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (CliHints, cli_hints_clear)

/* Reads "60", "29.97" or "30000/1001". @option is its name, for the message. */
gboolean cli_parse_rate (const char *option, const char *text, PlugRate *rate, GError **error);
