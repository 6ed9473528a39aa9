/* Reading the command line. Take text as G_OPTION_ARG_FILENAME, which leaves its bytes alone:
 * G_OPTION_ARG_STRING refuses names in other scripts under the C locale. */
#pragma once

#include "common/audio.h"
#include "model/header.h"

/* Sets an error that means wrong usage. It is FALSE, for `return cli_usage_error (...)`. */
#define cli_usage_error(error, ...) \
  (g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, __VA_ARGS__), FALSE)

/* Returns what is left of @arguments after the options and the subcommand's name, or NULL. */
GStrv cli_parse_options (GOptionContext *context, char **arguments, GError **error);

/* A finite number from @low to @high. @option is its name, for the message. */
gboolean cli_parse_number (
    const char *option, const char *text, double low, double high, double *number, GError **error);

/* The same for a whole number. */
gboolean cli_parse_count (
    const char *option, const char *text, guint low, guint high, guint *count, GError **error);

/* One of the NULL-terminated @choices, in any letter case. */
gboolean cli_parse_choice (
    const char *option, const char *text, const char *const *choices, int *index, GError **error);

/* How animation and audio are coded. */
typedef struct {
  PlugBound bound;
  gboolean has_bound; /* an option gave it */
  CliAudioCodec audio_codec;

  /* Private. */
  gboolean lossless;
  gboolean has_limit;
} CliCoding;

/* Sets @coding to the defaults. Returns a context with @own_entries and the options that change
 * @coding: --tolerance, --distance-tolerance, --lossless and --audio-codec. Callbacks get @coding
 * as their data, so a command that has some makes it the first member of its own options. */
GOptionContext *cli_coding_options_new (
    CliCoding *coding, const char *synopsis, const GOptionEntry *own_entries);
