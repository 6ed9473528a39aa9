/* Reading the command line. Take text as G_OPTION_ARG_FILENAME, which leaves its bytes alone:
 * G_OPTION_ARG_STRING refuses names in other scripts under the C locale. */
#pragma once

#include "codec/bound.h"
#include "common/audio.h"
#include "formats/options.h"

/* Sets an error that means wrong usage. It is FALSE, for `return cli_usage_error (...)`. */
#define cli_usage_error(error, ...) \
  (g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, __VA_ARGS__), FALSE)

/* Returns what is left of @arguments after the options and the subcommand's name, or NULL. An
 * option that is given twice with different values is an error, unless its long name, as
 * "--listen", is in @repeatable, which may be NULL. */
GStrv cli_parse_options (
    GOptionContext *context, char **arguments, const char *const *repeatable, GError **error);

gboolean cli_fail_as_repeated (
    const char *option, const char *first, const char *second, GError **error);

/* One of the NULL-terminated @choices, in any letter case. */
gboolean cli_parse_choice (
    const char *option, const char *text, const char *const *choices, int *index, GError **error);

/* How animation and audio are coded. */
typedef struct {
  PlugBound asked;    /* PLUG_LIMIT_UNSET where no option gave a limit */
  PlugBound bound;    /* the same, with the defaults */
  gboolean has_bound; /* an option gave it */
  gboolean is_fast;   /* --effort fast */
  CliAudioCodec audio_codec;

  /* Private. */
  gboolean lossless;
} CliCoding;

/* Sets those of an encoder's two tolerances that @asked has. It chooses the others itself. */
void cli_set_tolerances (gpointer encoder, PlugBound asked);

/* For a plugcurvefit. */
void cli_set_effort (gpointer encoder, const CliCoding *coding);

/* Sets @coding to the defaults. Returns a context with @own_entries and the options that change
 * @coding: --tolerance, --distance-tolerance, --lossless, --effort and --audio-codec. Callbacks get
 * @coding as their data, so a command that has some makes it the first member of its own options.
 */
GOptionContext *cli_coding_options_new (
    CliCoding *coding, const char *synopsis, const GOptionEntry *own_entries);
