/* Runs a filter's jobs on worker threads, and hands them back in the order that they came in.
 * Call these functions with the filter's stream lock held. */
#pragma once

#include "gstplugfilter.h"

#define GST_PLUG_MAX_THREADS 1024

typedef struct _GstPlugJobQueue GstPlugJobQueue;

typedef struct {
  /* Does the work. Any thread may call it, with no lock held. */
  void (*run) (gpointer job);
  GDestroyNotify free;

  /* Pops the jobs that are done, so that none waits for more input. Another thread calls it, with
   * the stream lock held, and may do so even after the queue is freed. */
  void (*catch_up) (GstPlugFilter *filter);
} GstPlugJobFuncs;

/* @n_threads is 0 for one on each core. With 1, or if the input of @filter is live, jobs are run as
 * they are added. @funcs must be static. */
GstPlugJobQueue *gst_plug_job_queue_new (
    GstPlugFilter *filter, guint n_threads, const GstPlugJobFuncs *funcs);

/* Waits for the jobs that are running, and frees all that have not been popped. */
void gst_plug_job_queue_free (GstPlugJobQueue *queue);

gboolean gst_plug_job_queue_is_live (const GstPlugJobQueue *queue);

/* Takes @job, which holds @size bytes until it is popped. Pop after each. */
void gst_plug_job_queue_add (GstPlugJobQueue *queue, gpointer job, gsize size);

/* The same, but the caller's thread runs @job. */
void gst_plug_job_queue_run (GstPlugJobQueue *queue, gpointer job, gsize size);

/* The oldest job, which is then the caller's, or NULL. If that is not done yet, this waits for it
 * when @drain is set or when the queue holds all that it should. Call it until it gives NULL. */
gpointer gst_plug_job_queue_pop (GstPlugJobQueue *queue, gboolean drain);
