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

gboolean cli_share_parse_jobs (
    CliShare *share, const char *option, const char *text, GError **error);
gboolean cli_share_parse_shard (
    CliShare *share, const char *option, const char *text, GError **error);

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
