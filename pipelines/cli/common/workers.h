/* Working through a list of files on several cores, as --jobs and --shard ask. */
#pragma once

#include <glib.h>

#define CLI_JOBS_HELP "Use this many cores (all)"
#define CLI_SHARD_HELP "Do only part I of N of the files, counting from 0"

/* All zeros means all of the work, on every core. */
typedef struct {
  guint jobs;
  guint shard;
  guint n_shards;
} CliShare;

/* Option callbacks, whose data is a CliShare. */
gboolean cli_share_parse_jobs (const char *option, const char *text, gpointer data, GError **error);
gboolean cli_share_parse_shard (
    const char *option, const char *text, gpointer data, GError **error);

/* Returns a context with @own_entries, which have no callbacks, and then --jobs and --shard. */
GOptionContext *cli_share_options_new (
    CliShare *share, const char *synopsis, const GOptionEntry *own_entries);

/* If there are several shards, this fails unless all of @inputs can be read. A shard that missed
 * one would number the files differently from the rest, and only one would report it. */
gboolean cli_share_check_inputs (const CliShare *share, char *const *inputs, GError **error);

guint cli_share_count_cores (const CliShare *share);

/* This shard's part of @items, which must be in the same order for every shard. It owns nothing. */
GPtrArray *cli_share_pick (const CliShare *share, const GPtrArray *items);

typedef struct {
  const char *activity; /* for the status line, as "Converting" */
  /* Runs in a worker. Returns a result that g_free() frees, or NULL. */
  gpointer (*work) (gpointer item, gpointer user_data);
  /* Gets each result, in the caller's thread; or NULL. */
  void (*gather) (gconstpointer result, gpointer user_data);
  gpointer user_data;
} CliWork;

/* Does @work on all of @items. Fails if it is interrupted, or if no thread can be started. */
gboolean cli_work_run (
    const CliWork *work, const CliShare *share, const GPtrArray *items, GError **error);
