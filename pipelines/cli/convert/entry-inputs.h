/* Choosing which files of an entry go into its take, and naming those that do not. */
#pragma once

#include "convert/archive.h"
#include "convert/plan.h"

/* What became of some takes, and of the files beside them. */
typedef struct {
  guint n_converted;
  guint n_skipped;
  guint n_failed;
  guint64 size_before;
  guint64 size_after;
  CliAccuracy accuracy;

  guint n_left_out;
  guint64 size_left_out;
} CliResult;

/* Returns the paths of the files that go into the take, and leaves out the others. */
GStrv cli_entry_choose_inputs (
    const CliEntry *entry, const CliSettings *settings, CliResult *result, GError **error);

/* Warns of the file, and counts it. */
void cli_leave_out (const char *path, const char *reason, CliResult *result);

/* The size of a file, or of all that a folder holds. A link to a folder counts as itself. */
guint64 cli_measure (const char *path);
