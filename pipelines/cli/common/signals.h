/* Ending early, by a signal or for lack of memory, without leaving partial files. */
#pragma once

#include <glib.h>

/* SIGINT, SIGTERM and SIGHUP are only counted, so that work can be finished or removed. The third
 * ends the process. A failure that GLib cannot go on from, such as running out of memory, becomes
 * an error message and exit status 1. */
void cli_catch_signals (void);

/* From now on the first of those signals ends the process within 2 s, for a command that has
 * nothing to finish. GStreamer can take minutes to build or stop a very large pipeline. */
void cli_limit_time_to_stop (void);

/* Gives this thread a @stack of that size, on which a crash can be handled even if its own stack
 * has overflowed. It must last as long as the thread, or until this is called with NULL. */
#define CLI_SIGNAL_STACK_SIZE (64 << 10)
void cli_set_signal_stack (gpointer stack);

int cli_count_signals (void);
gboolean cli_check_not_interrupted (GError **error);

/* Ends the process by the signal that was caught, if any, so that a shell's loop stops too. */
void cli_raise_caught_signal (void);

/* Has the file @path, which is not copied, removed if the process ends in one of those ways or
 * crashes. The second function takes that back, given the same pointer. */
void cli_remove_on_abort (const char *path);
void cli_keep_on_abort (const char *path);
