#include "gstplugjobqueue.h"

/* However many threads there are, their jobs take about this much memory. */
#define MAX_QUEUED_BYTES (256 << 20)

typedef struct {
  gpointer job;
  gsize size;
  gboolean is_done; /* under the queue's lock */
} Entry;

struct _GstPlugJobQueue {
  GstPlugFilter *filter;
  const GstPlugJobFuncs *funcs;
  gboolean is_live;
  guint n_threads;
  GThreadPool *workers; /* or NULL */
  gsize queued_bytes;

  GMutex lock;
  GCond oldest_done;
  GQueue entries;
  gboolean is_popping; /* a thread is in pop(), or is about to call it again */
};

static void
catch_up (GstElement *element, gpointer funcs)
{
  GstPlugFilter *filter = GST_PLUG_FILTER (element);

  GST_PAD_STREAM_LOCK (filter->sinkpad);
  ((const GstPlugJobFuncs *) funcs)->catch_up (filter);
  GST_PAD_STREAM_UNLOCK (filter->sinkpad);
}

static void
work (gpointer data, gpointer user_data)
{
  GstPlugJobQueue *queue = user_data;
  Entry *entry = data;

  queue->funcs->run (entry->job);

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&queue->lock);

  entry->is_done = TRUE;
  /* Whoever pops the jobs before this one will find it. */
  if (entry != g_queue_peek_head (&queue->entries))
    return;
  /* A worker must not wait for the stream lock, so it leaves that to GStreamer's own pool. */
  if (queue->is_popping)
    g_cond_signal (&queue->oldest_done);
  else
    gst_element_call_async (GST_ELEMENT (queue->filter), catch_up, (gpointer) queue->funcs, NULL);
}

GstPlugJobQueue *
gst_plug_job_queue_new (GstPlugFilter *filter, guint n_threads, const GstPlugJobFuncs *funcs)
{
  GstPlugJobQueue *queue = g_new0 (GstPlugJobQueue, 1);
  g_autoptr (GstQuery) query = gst_query_new_latency ();

  if (gst_pad_peer_query (filter->sinkpad, query))
    gst_query_parse_latency (query, &queue->is_live, NULL, NULL);
  queue->filter = filter;
  queue->funcs = funcs;
  queue->n_threads = n_threads > 0 ? n_threads : g_get_num_processors ();
  g_mutex_init (&queue->lock);
  g_cond_init (&queue->oldest_done);
  if (queue->n_threads > 1 && !queue->is_live)
    queue->workers = g_thread_pool_new (work, queue, (int) queue->n_threads, FALSE, NULL);
  return queue;
}

void
gst_plug_job_queue_free (GstPlugJobQueue *queue)
{
  if (queue->workers != NULL)
    g_thread_pool_free (queue->workers, TRUE, TRUE);
  for (Entry *entry; (entry = g_queue_pop_head (&queue->entries)) != NULL; g_free (entry))
    queue->funcs->free (entry->job);
  g_cond_clear (&queue->oldest_done);
  g_mutex_clear (&queue->lock);
  g_free (queue);
}

gboolean
gst_plug_job_queue_is_live (const GstPlugJobQueue *queue)
{
  return queue->is_live;
}

static Entry *
append (GstPlugJobQueue *queue, gpointer job, gsize size, gboolean is_done)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&queue->lock);
  Entry *entry = g_new (Entry, 1);

  *entry = (Entry){ job, size, is_done };
  queue->queued_bytes += size;
  g_queue_push_tail (&queue->entries, entry);
  return entry;
}

void
gst_plug_job_queue_run (GstPlugJobQueue *queue, gpointer job, gsize size)
{
  queue->funcs->run (job);
  append (queue, job, size, TRUE);
}

void
gst_plug_job_queue_add (GstPlugJobQueue *queue, gpointer job, gsize size)
{
  if (queue->workers == NULL) {
    gst_plug_job_queue_run (queue, job, size);
    return;
  }

  Entry *entry = append (queue, job, size, FALSE);
  g_autoptr (GError) error = NULL;

  if (g_thread_pool_push (queue->workers, entry, &error) ||
      g_thread_pool_get_num_threads (queue->workers) > 0)
    return;

  /* The pool cannot start even one thread, so from now on jobs run in the caller's. */
  g_thread_pool_free (g_steal_pointer (&queue->workers), TRUE, TRUE);
  if (!entry->is_done)
    queue->funcs->run (job);
  entry->is_done = TRUE;
}

gpointer
gst_plug_job_queue_pop (GstPlugJobQueue *queue, gboolean drain)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&queue->lock);
  Entry *oldest = g_queue_peek_head (&queue->entries);
  gboolean is_full =
      queue->entries.length > queue->n_threads || queue->queued_bytes > MAX_QUEUED_BYTES;

  queue->is_popping = oldest != NULL && (oldest->is_done || drain || is_full);
  if (!queue->is_popping)
    return NULL;
  while (!oldest->is_done)
    g_cond_wait (&queue->oldest_done, &queue->lock);

  gpointer job = oldest->job;

  queue->queued_bytes -= oldest->size;
  g_free (g_queue_pop_head (&queue->entries));
  return job;
}
