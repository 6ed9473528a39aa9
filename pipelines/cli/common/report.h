/* All that the command prints. Each call writes one line, from any thread. Whatever a terminal
 * would obey, a newline included, is shown as an escape, so names from files and networks are safe
 * here. */
#pragma once

#include "model/header.h"

/* A result, on standard output. */
void cli_print (const char *format, ...) G_GNUC_PRINTF (1, 2);

/* Lines of the program's own, on standard output as they stand. */
void cli_print_help (const char *text);

/* Prints @json, which has no white space, on standard output: indented, one value a line. */
void cli_json_print (const GString *json);

/* Adds the member "path". JSON cannot hold one that is not UTF-8, so that is also given whole, as
 * "path_escaped", with the escapes of a URL. */
void cli_json_add_path (GString *json, const char *path);

/* The errno of the first failure to print on standard output, or 0. */
int cli_get_print_failure (void);

/* On standard error: as it stands, after "plug: warning: ", and after "plug: ". */
void cli_note (const char *format, ...) G_GNUC_PRINTF (1, 2);
void cli_warn (const char *format, ...) G_GNUC_PRINTF (1, 2);
void cli_error (const char *format, ...) G_GNUC_PRINTF (1, 2);

typedef enum {
  CLI_WARN_ALWAYS,
  CLI_WARN_ONCE,  /* for work that reads the same input several times */
  CLI_WARN_NEVER, /* for a rehearsal of work that will be done again */
} CliWarnings;

/* Sets how often the same note or warning is printed. */
void cli_set_warnings (CliWarnings how_often);

/* A line that the next one replaces, cut to fit. It is shown only on a terminal. */
void cli_status (const char *format, ...) G_GNUC_PRINTF (1, 2);
void cli_status_clear (void);

/* A status line for work that turns out to be long. It may be called often. @done is from 0 to 1.
 */
void cli_progress (const char *activity, double done);

/* For a caller that runs many pieces of work, and has a status line of its own. */
void cli_progress_disable (void);

/* @message, without "@path: " if it begins with that. */
const char *cli_without_subject (const char *message, const char *path);

/* A short text that needs no freeing: `cli_note ("%s", cli_size (n).text)`. */
typedef struct {
  char text[96];
} CliText;

CliText cli_size (guint64 bytes);                /* "1.4 MB" */
CliText cli_duration (guint64 time);             /* from nanoseconds: "9.358 s", "1:02:03.000" */
CliText cli_distance (double metres);            /* "0.1 mm" */
CliText cli_bound (PlugBound bound);             /* "error within 0.001 and 0.1 mm" */
CliText cli_count (guint64 n, const char *noun); /* "1 frame", "2 frames" */
