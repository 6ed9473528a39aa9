#include "common/threads.h"

#include "common/signals.h"

#include <malloc.h>
#include <sys/resource.h>

#define CLI_TYPE_TASK_POOL (cli_task_pool_get_type ())
G_DECLARE_FINAL_TYPE (CliTaskPool, cli_task_pool, CLI, TASK_POOL, GstTaskPool)

/* Each task has a pool of its own, which starts a thread whenever the task is started. */
struct _CliTaskPool {
  GstTaskPool parent;
  GstTask *task; /* owns the pool */
  GWeakRef element;
  GstBus *bus; /* the pipeline's, since decodebin swallows the errors of elements that it tries */
};

G_DEFINE_FINAL_TYPE (CliTaskPool, cli_task_pool, GST_TYPE_TASK_POOL)

/* One start of a task. The task is kept alive until @run returns. */
typedef struct {
  CliTaskPool *pool;
  GstTaskPoolFunction run;
  gpointer data;
  GError *error;
} Start;

/* Starts that got no thread. A spare thread reports each and stops its task. */
static GAsyncQueue *failed_starts;

void
cli_threads_init (void)
{
#ifdef M_ARENA_MAX
  struct rlimit space;

  /* glibc reserves 64 MB of addresses for each thread's heap, which soon uses up `ulimit -v`. */
  if (getrlimit (RLIMIT_AS, &space) == 0 && space.rlim_cur != RLIM_INFINITY)
    mallopt (M_ARENA_MAX, 1);
#endif
}

typedef struct {
  GThreadFunc run;
  gpointer data;
} Work;

static gpointer
run_with_signal_stack (gpointer data)
{
  g_autofree Work *work = data;
  guint8 stack[CLI_SIGNAL_STACK_SIZE];

  cli_set_signal_stack (stack);
  gpointer result = work->run (work->data);
  cli_set_signal_stack (NULL);
  return result;
}

GThread *
cli_thread_new (const char *name, GThreadFunc run, gpointer data, GError **error)
{
  Work *work = g_memdup2 (&(Work){ run, data }, sizeof *work);
  GThread *thread = g_thread_try_new (name, run_with_signal_stack, work, NULL);

  if (thread != NULL)
    return thread;
  g_free (work);
  g_set_error_literal (error, G_THREAD_ERROR, G_THREAD_ERROR_AGAIN,
      "cannot start a thread: the limit on memory or on processes is too low (see ulimit -a)");
  return NULL;
}

static gpointer
run_task (gpointer data)
{
  g_autofree Start *start = data;

  start->run (start->data);
  return NULL;
}

/* A task that is stopped before it runs returns at once, and can then be joined. */
static gpointer
stop_failed_starts (gpointer queue)
{
  Start *start = NULL;

  while ((start = g_async_queue_pop (queue)) != NULL) {
    g_autoptr (GError) cause = start->error;
    g_autoptr (GError) error =
        g_error_new_literal (GST_CORE_ERROR, GST_CORE_ERROR_THREAD, cause->message);
    g_autoptr (GstObject) element = g_weak_ref_get (&start->pool->element);

    if (element != NULL)
      gst_bus_post (start->pool->bus, gst_message_new_error (element, error, NULL));
    gst_task_stop (start->pool->task);
    run_task (start);
  }
  return NULL;
}

static gpointer
cli_task_pool_push (GstTaskPool *pool, GstTaskPoolFunction run, gpointer data, GError **error)
{
  Start *start = g_new0 (Start, 1);

  *start = (Start){ CLI_TASK_POOL (pool), run, data, NULL };

  GThread *thread = cli_thread_new ("plug-task", run_task, start, &start->error);

  if (thread != NULL)
    g_thread_unref (thread);
  else
    g_async_queue_push (failed_starts, start);
  return NULL;
}

static void
cli_task_pool_finalize (GObject *object)
{
  gst_object_unref (CLI_TASK_POOL (object)->bus);
  g_weak_ref_clear (&CLI_TASK_POOL (object)->element);
  G_OBJECT_CLASS (cli_task_pool_parent_class)->finalize (object);
}

static void
cli_task_pool_class_init (CliTaskPoolClass *class)
{
  G_OBJECT_CLASS (class)->finalize = cli_task_pool_finalize;
  GST_TASK_POOL_CLASS (class)->push = cli_task_pool_push;
}

static void
cli_task_pool_init (CliTaskPool *self)
{
}

static GstBusSyncReply
give_tasks_a_pool (GstBus *bus, GstMessage *message, gpointer unused)
{
  GstStreamStatusType type = GST_STREAM_STATUS_TYPE_CREATE;
  GstElement *element = NULL;

  if (GST_MESSAGE_TYPE (message) != GST_MESSAGE_STREAM_STATUS)
    return GST_BUS_PASS;
  gst_message_parse_stream_status (message, &type, &element);

  const GValue *object = gst_message_get_stream_status_object (message);

  if (type == GST_STREAM_STATUS_TYPE_CREATE && G_VALUE_HOLDS (object, GST_TYPE_TASK)) {
    g_autoptr (CliTaskPool) pool = gst_object_ref_sink (g_object_new (CLI_TYPE_TASK_POOL, NULL));

    pool->task = g_value_get_object (object);
    pool->bus = gst_object_ref (bus);
    g_weak_ref_init (&pool->element, element);
    gst_task_set_pool (pool->task, GST_TASK_POOL (pool));
  }
  return GST_BUS_PASS;
}

gboolean
cli_guard_threads (GstElement *pipeline, GError **error)
{
  static GMutex lock;
  static GThread *spare;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline);

  if (failed_starts == NULL)
    failed_starts = g_async_queue_new ();
  if (spare == NULL)
    spare = cli_thread_new ("plug-spare", stop_failed_starts, failed_starts, error);
  gst_bus_set_sync_handler (bus, give_tasks_a_pool, NULL, NULL);
  return spare != NULL;
}
