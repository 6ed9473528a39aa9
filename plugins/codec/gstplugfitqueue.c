#include "gstplugfitqueue.h"

#include "codec/bound.h"

/* However many threads there are, the clips waiting for them take about this much memory. */
#define MAX_QUEUED_BYTES (128 << 20)

typedef struct {
  PlugHeader *header;
  PlugBound bound;
  PlugClip *clip;
  gsize size;
  PlugCurvesStats stats;
  GstBuffer *chunk; /* under the queue's lock */
} Job;

struct _GstPlugFitQueue {
  GThreadPool *workers;
  guint n_threads;
  GstPlugFittedFunc fitted;
  gpointer user_data;
  GQueue jobs;
  gsize queued_bytes;
  GMutex lock;
  GCond job_done;
};

static void
fit (gpointer data, gpointer user_data)
{
  GstPlugFitQueue *queue = user_data;
  Job *job = data;
  g_autoptr (PlugClip) clip = g_steal_pointer (&job->clip);
  g_autoptr (GBytes) bytes = plug_curves_encode_full (job->header,
      plug_bound_or_default (job->bound), plug_bound_follows_range (job->bound), clip, &job->stats);
  GstBuffer *chunk = gst_buffer_new_wrapped_bytes (bytes);

  GST_BUFFER_PTS (chunk) = plug_clip_start (clip);
  GST_BUFFER_DURATION (chunk) = clip->end - plug_clip_start (clip);

  g_mutex_lock (&queue->lock);
  job->chunk = chunk;
  g_cond_signal (&queue->job_done);
  g_mutex_unlock (&queue->lock);
  if (queue->n_threads > 1)
    queue->fitted (queue->user_data);
}

static void
job_free (gpointer data)
{
  Job *job = data;

  plug_header_unref (job->header);
  g_clear_pointer (&job->clip, plug_clip_free);
  gst_clear_buffer (&job->chunk);
  g_free (job);
}

GstPlugFitQueue *
gst_plug_fit_queue_new (guint n_threads, GstPlugFittedFunc fitted, gpointer user_data)
{
  GstPlugFitQueue *queue = g_new0 (GstPlugFitQueue, 1);

  queue->n_threads = n_threads;
  queue->fitted = fitted;
  queue->user_data = user_data;
  g_mutex_init (&queue->lock);
  g_cond_init (&queue->job_done);
  if (n_threads > 1)
    queue->workers = g_thread_pool_new (fit, queue, (int) n_threads, FALSE, NULL);
  return queue;
}

void
gst_plug_fit_queue_free (GstPlugFitQueue *queue)
{
  if (queue->workers != NULL)
    g_thread_pool_free (queue->workers, TRUE, TRUE);
  g_queue_clear_full (&queue->jobs, job_free);
  g_cond_clear (&queue->job_done);
  g_mutex_clear (&queue->lock);
  g_free (queue);
}

/* If the pool cannot start even one thread, it is freed, and clips are fitted in the caller's.
 * Returns FALSE if @job is left to the caller. */
static gboolean
hand_to_workers (GstPlugFitQueue *queue, Job *job)
{
  g_autoptr (GError) error = NULL;

  if (g_thread_pool_push (queue->workers, job, &error) ||
      g_thread_pool_get_num_threads (queue->workers) > 0)
    return TRUE;
  g_thread_pool_free (g_steal_pointer (&queue->workers), TRUE, TRUE);
  queue->n_threads = 1;
  return job->chunk != NULL;
}

void
gst_plug_fit_queue_add (GstPlugFitQueue *queue, PlugHeader *header, PlugBound bound, PlugClip *clip)
{
  Job *job = g_new0 (Job, 1);

  job->header = plug_header_ref (header);
  job->bound = bound;
  job->clip = clip;
  job->size = (gsize) clip->n_frames * clip->n_values * sizeof (float);
  queue->queued_bytes += job->size;
  g_queue_push_tail (&queue->jobs, job);
  if (queue->workers == NULL || !hand_to_workers (queue, job))
    fit (job, queue);
}

GstBuffer *
gst_plug_fit_queue_pop (GstPlugFitQueue *queue, gboolean drain, PlugCurvesStats *stats)
{
  Job *job = g_queue_peek_head (&queue->jobs);
  gboolean must_wait =
      drain || queue->jobs.length > queue->n_threads || queue->queued_bytes > MAX_QUEUED_BYTES;

  if (job == NULL)
    return NULL;

  g_mutex_lock (&queue->lock);
  while (job->chunk == NULL && must_wait)
    g_cond_wait (&queue->job_done, &queue->lock);
  GstBuffer *chunk = g_steal_pointer (&job->chunk);
  g_mutex_unlock (&queue->lock);

  if (chunk != NULL) {
    plug_curves_stats_add (stats, &job->stats);
    queue->queued_bytes -= job->size;
    job_free (g_queue_pop_head (&queue->jobs));
  }
  return chunk;
}

GstStructure *
gst_plug_fit_stats_to_structure (const PlugCurvesStats *stats)
{
  GstStructure *structure = gst_structure_new ("application/x-plug-curves-stats", "chunks",
      G_TYPE_UINT64, stats->n_chunks, "frames", G_TYPE_UINT64, stats->n_frames, "bytes",
      G_TYPE_UINT64, stats->bytes, "timing-bytes", G_TYPE_UINT64, stats->timing_bits / 8, NULL);

  for (guint i = 0; i < PLUG_N_CHOICES; i++) {
    g_autofree char *chunks = g_strconcat (plug_choice_name (i), "-chunks", NULL);
    g_autofree char *bytes = g_strconcat (plug_choice_name (i), "-bytes", NULL);

    gst_structure_set (structure, chunks, G_TYPE_UINT64, stats->counts[i], bytes, G_TYPE_UINT64,
        stats->bits[i] / 8, NULL);
  }
  return structure;
}
