/* Converting one take of a batch. */
#pragma once

#include "convert/archive.h"
#include "convert/planner.h"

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

/* Prints what becomes of each of its files. @n_threads is for each encoder. */
CliResult cli_entry_convert (const CliEntry *entry, const CliSettings *settings, guint n_threads);

/* Adds to @effects what the options would do to it, and opens no output. FALSE if it cannot be
 * planned. */
gboolean cli_entry_add_effects (
    const CliEntry *entry, const CliSettings *settings, GHashTable *effects);
