#include "common/signals.h"

#include <errno.h>
#include <gio/gio.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

/* This many end the process even if it is stuck. */
#define INSISTENT_SIGNALS 3

#define SECONDS_TO_STOP 2

#define NO_MEMORY "plug: cannot go on, probably for lack of memory"

/* Signal handlers walk this list, so it has no lock, and slots are reused and never freed. */
typedef struct Slot {
  _Atomic (const char *) path;
  struct Slot *next;
} Slot;

static _Atomic (Slot *) slots;
static atomic_int caught_signal;
static atomic_int n_signals;
static atomic_bool has_time_limit;
static gboolean handles_crashes;

static gboolean
replace_path (const char *old, const char *new)
{
  for (Slot *slot = slots; slot != NULL; slot = slot->next) {
    const char *expected = old;

    if (atomic_compare_exchange_strong (&slot->path, &expected, new))
      return TRUE;
  }
  return FALSE;
}

void
cli_remove_on_abort (const char *path)
{
  if (replace_path (NULL, path))
    return;

  Slot *slot = g_new0 (Slot, 1);

  slot->path = path;
  while (!atomic_compare_exchange_weak (&slots, &slot->next, slot))
    continue;
}

void
cli_keep_on_abort (const char *path)
{
  replace_path (path, NULL);
}

static void
remove_files (void)
{
  for (Slot *slot = slots; slot != NULL; slot = slot->next) {
    const char *path = slot->path;

    if (path != NULL)
      unlink (path);
  }
}

static void
end_by_signal (int number)
{
  remove_files ();
  signal (number, SIG_DFL);
  raise (number);
}

static void
note_signal (int number)
{
  caught_signal = number;
  if (++n_signals >= INSISTENT_SIGNALS)
    end_by_signal (number);
  if (n_signals == 1 && has_time_limit)
    alarm (SECONDS_TO_STOP);
}

static void
end_at_time_limit (int number)
{
  end_by_signal (caught_signal != 0 ? caught_signal : number);
}

/* There may be no memory left, so this allocates none. */
static void
end_with_error (const char *domain, GLogLevelFlags level, const char *message, gpointer unused)
{
  static GMutex first_only;

  g_mutex_lock (&first_only);
  fprintf (stderr, NO_MEMORY ": %s\n", message);
  /* Last, since other threads go on opening files. */
  remove_files ();
  _exit (EXIT_FAILURE);
}

/* If GLib lacks even the memory for its message, it aborts, or recurses until the stack overflows.
 * Other libraries use the NULL that malloc() gave them. */
static void
end_after_crash (int number)
{
  if (errno != ENOMEM) {
    end_by_signal (number);
    return;
  }
  G_GNUC_UNUSED gssize written = write (STDERR_FILENO, NO_MEMORY "\n", sizeof NO_MEMORY);
  remove_files ();
  _exit (EXIT_FAILURE);
}

void
cli_set_signal_stack (gpointer stack)
{
  const stack_t setting = {
    .ss_sp = stack, .ss_size = CLI_SIGNAL_STACK_SIZE, .ss_flags = stack != NULL ? 0 : SS_DISABLE
  };

  if (handles_crashes)
    sigaltstack (&setting, NULL);
}

static void
catch_crashes (void)
{
  static guint8 stack[CLI_SIGNAL_STACK_SIZE];
  const struct sigaction action = { .sa_handler = end_after_crash, .sa_flags = SA_ONSTACK };
  struct sigaction before;

  sigaction (SIGABRT, &action, NULL);
  sigaction (SIGTRAP, &action, NULL);
  /* A sanitizer has a handler and stacks of its own. */
  handles_crashes = sigaction (SIGSEGV, NULL, &before) == 0 && before.sa_handler == SIG_DFL;
  if (handles_crashes) {
    sigaction (SIGSEGV, &action, NULL);
    sigaction (SIGBUS, &action, NULL);
  }
  cli_set_signal_stack (stack);
}

void
cli_catch_signals (void)
{
  const struct sigaction action = { .sa_handler = note_signal, .sa_flags = SA_RESTART };
  struct sigaction hangup;

  sigaction (SIGINT, &action, NULL);
  sigaction (SIGTERM, &action, NULL);
  /* If SIGHUP is already ignored, as under nohup, leave it so. */
  if (sigaction (SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
    sigaction (SIGHUP, &action, NULL);
  /* These become errors of the write that raised them. */
  signal (SIGPIPE, SIG_IGN);
  signal (SIGXFSZ, SIG_IGN);

  g_log_set_handler ("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, end_with_error, NULL);
  catch_crashes ();
}

void
cli_limit_time_to_stop (void)
{
  signal (SIGALRM, end_at_time_limit);
  has_time_limit = TRUE;
}

int
cli_count_signals (void)
{
  return n_signals;
}

gboolean
cli_check_not_interrupted (GError **error)
{
  if (n_signals == 0)
    return TRUE;
  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_CANCELLED, "interrupted");
  return FALSE;
}

void
cli_raise_caught_signal (void)
{
  if (caught_signal != 0)
    end_by_signal (caught_signal);
}
