#include "common/workers.h"

#include "base/error.h"
#include "common/options.h"
#include "common/report.h"
#include "common/signals.h"
#include "common/threads.h"

#include <errno.h>
#include <stdatomic.h>
#include <unistd.h>

#define MAX_JOBS 1024
#define STATUS_INTERVAL (200 * G_TIME_SPAN_MILLISECOND)

typedef struct {
  const CliWork *work;
  const GPtrArray *items;
  atomic_uint next;
  GAsyncQueue *results; /* a queue cannot hold NULL, so the pool itself stands for that */
} Pool;

gboolean
cli_share_parse_jobs (const char *option, const char *text, gpointer data, GError **error)
{
  CliShare *share = data;

  return plug_parse_count_option (option, text, 1, MAX_JOBS, &share->jobs, error);
}

gboolean
cli_share_parse_shard (const char *option, const char *text, gpointer data, GError **error)
{
  CliShare *share = data;
  g_auto (GStrv) parts = g_strsplit (text, "/", 2);

  if (g_strv_length (parts) == 2 &&
      plug_parse_count_option (option, parts[1], 1, G_MAXINT, &share->n_shards, NULL) &&
      plug_parse_count_option (option, parts[0], 0, share->n_shards - 1, &share->shard, NULL))
    return TRUE;
  return cli_usage_error (error, "%s needs I/N, with I from 0 to N - 1, not '%s'", option, text);
}

GOptionContext *
cli_share_options_new (CliShare *share, const char *synopsis, const GOptionEntry *own_entries)
{
  const GOptionEntry entries[] = {
    { "jobs", 0, 0, G_OPTION_ARG_CALLBACK, cli_share_parse_jobs, CLI_JOBS_HELP, "N" },
    { "shard", 0, 0, G_OPTION_ARG_CALLBACK, cli_share_parse_shard, CLI_SHARD_HELP, "I/N" },
    G_OPTION_ENTRY_NULL,
  };
  GOptionContext *context = g_option_context_new (synopsis);

  g_option_context_set_main_group (context, g_option_group_new (NULL, NULL, NULL, share, NULL));
  g_option_context_add_main_entries (context, own_entries, NULL);
  g_option_context_add_main_entries (context, entries, NULL);
  return context;
}

gboolean
cli_share_check_inputs (const CliShare *share, char *const *inputs, GError **error)
{
  for (; share->n_shards > 1 && *inputs != NULL; inputs++) {
    if (access (*inputs, R_OK) != 0)
      return plug_fail (error, PLUG_ERROR_NOT_FOUND, "%s: %s", *inputs, g_strerror (errno));
  }
  return TRUE;
}

guint
cli_share_count_cores (const CliShare *share)
{
  return share->jobs > 0 ? share->jobs : g_get_num_processors ();
}

GPtrArray *
cli_share_pick (const CliShare *share, const GPtrArray *items)
{
  GPtrArray *picked = g_ptr_array_new ();

  for (guint i = share->shard; i < items->len; i += MAX (share->n_shards, 1))
    g_ptr_array_add (picked, g_ptr_array_index (items, i));
  return picked;
}

static gpointer
run_worker (gpointer data)
{
  Pool *pool = data;

  for (guint i = pool->next++; i < pool->items->len; i = pool->next++) {
    gpointer result = cli_check_not_interrupted (NULL)
        ? pool->work->work (g_ptr_array_index (pool->items, i), pool->work->user_data)
        : NULL;

    g_async_queue_push (pool->results, result != NULL ? result : pool);
  }
  return NULL;
}

gboolean
cli_work_run (const CliWork *work, const CliShare *share, const GPtrArray *items, GError **error)
{
  g_autoptr (GPtrArray) workers = g_ptr_array_new ();
  g_autoptr (GAsyncQueue) results = g_async_queue_new ();
  guint n_workers = MIN (cli_share_count_cores (share), items->len);
  Pool pool = { work, items, 0, results };

  cli_progress_disable ();
  /* Make do with fewer threads, if that is all that can be started. */
  while (workers->len < n_workers) {
    GThread *worker =
        cli_thread_new ("plug-batch", run_worker, &pool, workers->len == 0 ? error : NULL);

    if (worker == NULL && workers->len == 0)
      return FALSE;
    if (worker == NULL)
      break;
    g_ptr_array_add (workers, worker);
  }
  for (guint n_done = 0; n_done < items->len;) {
    gpointer result = g_async_queue_timeout_pop (results, STATUS_INTERVAL);

    n_done += result != NULL;
    if (result != NULL && result != &pool) {
      if (work->gather != NULL)
        work->gather (result, work->user_data);
      g_free (result);
    }
    cli_status ("%s: %u of %u done", work->activity, n_done, items->len);
  }
  for (guint i = 0; i < workers->len; i++)
    g_thread_join (g_ptr_array_index (workers, i));
  return cli_check_not_interrupted (error);
}
