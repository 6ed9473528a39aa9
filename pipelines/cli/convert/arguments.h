/* Parses the arguments of `plug convert` for one run of outputs (see parts.h). */
#pragma once

#include "convert/settings.h"

typedef enum {
  CLI_OPTION_NEXT_OUTPUT = 1 << 0, /* it is for one output, not for all that follow */
  CLI_OPTION_REPEATS = 1 << 1,     /* one output may have it several times */
  CLI_OPTION_KEYED = 1 << 2,       /* as KEY=VALUE, where each key counts as an option of its own */
} CliOptionFlags;

/* An option that may differ between outputs. */
typedef struct {
  const char *name;     /* without dashes */
  const char *argument; /* as "HZ", or NULL if it takes no value */
  const char *help;
  GOptionArgFunc parse;
  CliOptionFlags flags;
} CliOutputOption;

/* The command's own, those of edit-table.h and those of the formats' writers. Ends in { NULL }. */
const CliOutputOption *cli_list_output_options (void);

/* @settings comes from g_new0(). */
gboolean cli_settings_parse (CliSettings *settings, char **arguments, GError **error);
void cli_settings_free (CliSettings *settings);
