#include "common/workers.h"

#include "common/options.h"
#include "common/report.h"
#include "common/signals.h"
#include "common/threads.h"

#include <stdatomic.h>

#define MAX_JOBS 1024
#define STATUS_INTERVAL (200 * G_TIME_SPAN_MILLISECOND)

typedef struct {
  const CliWork *work;
  const GPtrArray *items;
  atomic_uint next;
  GAsyncQueue *results; /* a queue cannot hold NULL, so the pool itself stands for that */
} Pool;

gboolean
cli_share_parse_jobs (CliShare *share, const char *option, const char *text, GError **error)
{
  return plug_parse_count_option (option, text, 1, MAX_JOBS, &share->jobs, error);
}

gboolean
cli_share_parse_shard (CliShare *share, const char *option, const char *text, GError **error)
{
  g_auto (GStrv) parts = g_strsplit (text, "/", 2);

  if (g_strv_length (parts) == 2 &&
      plug_parse_count_option (option, parts[1], 1, G_MAXINT, &share->n_shards, NULL) &&
      plug_parse_count_option (option, parts[0], 0, share->n_shards - 1, &share->shard, NULL))
    return TRUE;
  return cli_usage_error (error, "%s needs I/N, with I from 0 to N - 1, not '%s'", option, text);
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
