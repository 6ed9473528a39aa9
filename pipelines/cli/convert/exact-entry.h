/* Storing or copying one file or link of an exact archive. */
#pragma once

#include "common/tree.h"
#include "convert/settings.h"

/* All of the inputs, as they will lie in the archive. */
typedef struct {
  const CliSettings *settings;
  GHashTable *claims;   /* of CliTreeEntry, by its relative path: the first, if several share one */
  GHashTable *inputs;   /* the set of CliTreeEntry, which are equal if they are one inode */
  GHashTable *refusals; /* by CliTreeEntry: why it has no place in the archive */
} CliExactTree;

typedef struct {
  guint n_stored;
  guint n_copied;
  guint n_skipped;
  guint n_failed;
  guint64 size_before;
  guint64 size_after;
} CliExactResult;

/* Prints what becomes of @entry, which is no folder. */
CliExactResult cli_exact_entry_convert (const CliExactTree *tree, const CliTreeEntry *entry);

/* Whether what is at @path is an input, which must not be changed. */
gboolean cli_exact_tree_holds (const CliExactTree *tree, const char *path);
