#include "live/loop.h"

#include "base/containers.h"
#include "gstplugstream.h"

/* How far the reading runs ahead, and so how long it may take to start again. */
#define QUEUE_TIME (2 * GST_SECOND)
#define QUEUE_BYTES (64 << 20)
/* A take of one frame may have no length at all. */
#define MIN_LENGTH (10 * GST_MSECOND)
#define BRANCH_ENDED "plug-branch-ended"

G_DECLARE_FINAL_TYPE (CliLoopBranch, cli_loop_branch, CLI, LOOP_BRANCH, GstElement)

struct _CliLoop {
  CliPipeline *pipeline;
  GPtrArray *branches;

  GMutex lock;           /* for the rest, and for the branches' fields */
  gint64 offset;         /* the time downstream at which the lap that is being read starts */
  gint64 length;         /* of a lap, or 0 until one has ended */
  gboolean is_empty;     /* this lap has given nothing, although it began at the start */
  gboolean is_rewinding; /* flushes are the loop's own, and not the user's */
};

struct _CliLoopBranch {
  GstElement parent;
  CliLoop *loop;
  GstPad *sinkpad;
  GstPad *srcpad;

  gboolean is_video;
  gint64 to_take_time; /* add this to a timestamp */
  gint64 start;        /* of the segment downstream, or -1 if there is none */
  gint64 position;     /* the end of the last buffer that went downstream, or -1 */
  gint64 last, end;    /* in the take: the latest start and end of a buffer or gap */
  gboolean has_ended;
  gboolean needs_rewind;
};

G_DEFINE_FINAL_TYPE (CliLoopBranch, cli_loop_branch, GST_TYPE_ELEMENT)

/* Notes a span of the take. One of no duration lasts as long as the one before. */
static void
extend (CliLoopBranch *self, GstClockTime timestamp, GstClockTime duration)
{
  gint64 time = (gint64) timestamp + self->to_take_time;
  gboolean has_duration = GST_CLOCK_TIME_IS_VALID (duration) && duration > 0;

  if (time < self->last || (time == self->last && !has_duration))
    return;
  self->end = time + (has_duration ? (gint64) duration : time - self->last);
  self->last = time;
}

static GstClockTime
move (const CliLoopBranch *self, GstClockTime timestamp)
{
  return MAX ((gint64) timestamp + self->to_take_time + self->loop->offset, 0);
}

static GstFlowReturn
chain (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  CliLoopBranch *self = CLI_LOOP_BRANCH (parent);

  if (!GST_BUFFER_PTS_IS_VALID (buffer))
    return gst_pad_push (self->srcpad, buffer);

  buffer = gst_buffer_make_writable (buffer);
  g_mutex_lock (&self->loop->lock);
  extend (self, GST_BUFFER_PTS (buffer), GST_BUFFER_DURATION (buffer));
  GST_BUFFER_PTS (buffer) = move (self, GST_BUFFER_PTS (buffer));
  GST_BUFFER_DTS (buffer) = GST_CLOCK_TIME_NONE;
  /* An audio encoder would start afresh at the seam, with a click. */
  if (self->position >= 0 && ABS ((gint64) GST_BUFFER_PTS (buffer) - self->position) < GST_USECOND)
    GST_BUFFER_FLAG_UNSET (buffer, GST_BUFFER_FLAG_DISCONT | GST_BUFFER_FLAG_RESYNC);
  self->position = (gint64) (GST_BUFFER_PTS (buffer) +
      (GST_BUFFER_DURATION_IS_VALID (buffer) ? GST_BUFFER_DURATION (buffer) : 0));
  self->loop->is_empty = FALSE;
  g_mutex_unlock (&self->loop->lock);
  return gst_pad_push (self->srcpad, buffer);
}

static GstEvent *
convert_gap (CliLoopBranch *self, GstEvent *gap)
{
  GstClockTime timestamp, duration;

  gst_event_parse_gap (gap, &timestamp, &duration);
  if (gst_plug_event_is_filler (gap))
    return gst_plug_event_new_filler (move (self, timestamp), duration);
  extend (self, timestamp, duration);
  return gst_event_new_gap (move (self, timestamp), duration);
}

/* One segment, whose timestamps are its stream times, lasts until the user seeks. */
static GstEvent *
convert_segment (CliLoopBranch *self, GstEvent *event)
{
  GstSegment segment;

  gst_event_copy_segment (event, &segment);
  self->to_take_time = (gint64) segment.time - (gint64) segment.start;
  if (self->start >= 0)
    return NULL;
  self->start = (gint64) segment.time;
  gst_segment_init (&segment, GST_FORMAT_TIME);
  segment.start = segment.time = segment.position = (guint64) self->start;

  GstEvent *endless = gst_event_new_segment (&segment);

  gst_event_set_seqnum (endless, gst_event_get_seqnum (event));
  return endless;
}

/* What goes downstream in place of @event, or NULL. */
static GstEvent *
convert_event (CliLoopBranch *self, GstEvent *event)
{
  CliLoop *loop = self->loop;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&loop->lock);
  GstCaps *caps;

  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_CAPS:
      gst_event_parse_caps (event, &caps);
      self->is_video = gst_structure_has_name (gst_caps_get_structure (caps, 0), "video/x-raw");
      break;
    case GST_EVENT_SEGMENT:
      return convert_segment (self, event);
    case GST_EVENT_GAP:
      return convert_gap (self, event);
    case GST_EVENT_EOS:
      /* A sink that has been given nothing would keep the others from playing. */
      return self->position < 0 && self->start >= 0
          ? gst_plug_event_new_filler (MAX (self->start, loop->offset), 0)
          : NULL;
    case GST_EVENT_FLUSH_START:
      return loop->is_rewinding ? NULL : gst_event_ref (event);
    case GST_EVENT_FLUSH_STOP:
      self->has_ended = self->needs_rewind = FALSE;
      if (loop->is_rewinding)
        return NULL;
      self->start = self->position = -1;
      loop->offset = 0;
      loop->is_empty = FALSE;
      break;
    default:
      break;
  }
  return gst_event_ref (event);
}

static gboolean
sink_event (GstPad *pad, GstObject *parent, GstEvent *taken)
{
  CliLoopBranch *self = CLI_LOOP_BRANCH (parent);
  g_autoptr (GstEvent) event = taken;
  GstEvent *converted = convert_event (self, event);
  gboolean is_handled = converted == NULL || gst_pad_push_event (self->srcpad, converted);

  if (GST_EVENT_TYPE (event) == GST_EVENT_EOS) {
    g_mutex_lock (&self->loop->lock);
    self->has_ended = TRUE;
    g_mutex_unlock (&self->loop->lock);
    gst_element_post_message (GST_ELEMENT (self),
        gst_message_new_application (parent, gst_structure_new_empty (BRANCH_ENDED)));
  }
  return is_handled;
}

/* A query that keeps its place among the buffers would wait at the seam for the queue to empty. */
static gboolean
sink_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  return !GST_QUERY_IS_SERIALIZED (query) && gst_pad_query_default (pad, parent, query);
}

/* Upstream's running time starts again with each lap. */
static gboolean
src_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  CliLoopBranch *self = CLI_LOOP_BRANCH (parent);

  if (GST_EVENT_TYPE (event) == GST_EVENT_QOS) {
    event = gst_event_make_writable (event);
    g_mutex_lock (&self->loop->lock);
    gst_event_set_running_time_offset (event, MIN (MAX (self->start, 0) - self->loop->offset, 0));
    g_mutex_unlock (&self->loop->lock);
  }
  return gst_pad_push_event (self->sinkpad, event);
}

static void
cli_loop_branch_class_init (CliLoopBranchClass *klass)
{
}

static void
cli_loop_branch_init (CliLoopBranch *self)
{
  self->start = self->position = -1;
  self->sinkpad = gst_pad_new ("sink", GST_PAD_SINK);
  self->srcpad = gst_pad_new ("src", GST_PAD_SRC);
  gst_pad_set_chain_function (self->sinkpad, chain);
  gst_pad_set_event_function (self->sinkpad, sink_event);
  gst_pad_set_query_function (self->sinkpad, sink_query);
  gst_pad_set_event_function (self->srcpad, src_event);
  GST_PAD_SET_PROXY_CAPS (self->sinkpad);
  GST_PAD_SET_PROXY_CAPS (self->srcpad);
  gst_element_add_pad (GST_ELEMENT (self), self->sinkpad);
  gst_element_add_pad (GST_ELEMENT (self), self->srcpad);
}

static void
loop_free (gpointer data)
{
  CliLoop *loop = data;

  g_ptr_array_unref (loop->branches);
  g_mutex_clear (&loop->lock);
  g_free (loop);
}

CliLoop *
cli_loop_new (CliPipeline *pipeline)
{
  CliLoop *loop = g_new (CliLoop, 1);

  *loop = (CliLoop){ pipeline, g_ptr_array_new (), .is_empty = TRUE };
  g_mutex_init (&loop->lock);
  cli_pipeline_keep (pipeline, loop, loop_free);
  return loop;
}

GstElement *
cli_loop_append (CliLoop *loop, GstElement *tail)
{
  if (loop == NULL)
    return tail;

  CliLoopBranch *branch = g_object_new (cli_loop_branch_get_type (), NULL);

  branch->loop = loop;
  g_ptr_array_add (loop->branches, branch);
  tail = cli_pipeline_adopt (loop->pipeline, tail, GST_ELEMENT (branch));
  return cli_pipeline_append (loop->pipeline, tail, "queue", "max-size-time", QUEUE_TIME,
      "max-size-buffers", 0, "max-size-bytes", QUEUE_BYTES, NULL);
}

/* The last picture may outlast the take by part of a frame, which must not interrupt the sound. */
static gint64
measure_length (const CliLoop *loop)
{
  gint64 length = MIN_LENGTH;

  PLUG_FOR_POINTERS (const CliLoopBranch, branch, loop->branches) {
    if (!branch->is_video)
      length = MAX (length, branch->end);
  }
  PLUG_FOR_POINTERS (const CliLoopBranch, branch, loop->branches) {
    if (branch->is_video && (branch->last >= length || loop->branches->len == 1))
      length = MAX (length, branch->end);
  }
  return length;
}

/* FALSE if some branch has yet to end. */
static gboolean
end_lap (CliLoop *loop, gboolean *was_empty)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&loop->lock);

  PLUG_FOR_POINTERS (const CliLoopBranch, branch, loop->branches) {
    if (!branch->has_ended)
      return FALSE;
  }
  loop->length = measure_length (loop);
  loop->offset += loop->length;
  PLUG_FOR_POINTERS (CliLoopBranch, branch, loop->branches) {
    /* The user may have sought past the end. */
    loop->offset = MAX (loop->offset, branch->start);
    branch->has_ended = FALSE;
    branch->needs_rewind = TRUE;
  }
  *was_empty = loop->is_empty;
  loop->is_empty = TRUE;
  return TRUE;
}

static void
rewind_branches (CliLoop *loop)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&loop->lock);
  g_autoptr (GstEvent) seek = gst_event_new_seek (1.0, GST_FORMAT_TIME,
      GST_SEEK_FLAG_FLUSH | GST_SEEK_FLAG_ACCURATE, GST_SEEK_TYPE_SET, 0, GST_SEEK_TYPE_NONE, -1);

  loop->is_rewinding = TRUE;
  PLUG_FOR_POINTERS (CliLoopBranch, branch, loop->branches) {
    /* Branches that share a reader have all been rewound with the first of them. */
    if (!branch->needs_rewind)
      continue;
    g_mutex_unlock (&loop->lock);
    if (!gst_pad_push_event (branch->sinkpad, gst_event_ref (seek)))
      GST_ELEMENT_ERROR (branch, RESOURCE, SEEK, ("--loop cannot go back to the start"), (NULL));
    g_mutex_lock (&loop->lock);
  }
  loop->is_rewinding = FALSE;
}

gboolean
cli_loop_handle_message (CliLoop *loop, GstMessage *message)
{
  gboolean was_empty;

  if (!gst_message_has_name (message, BRANCH_ENDED))
    return FALSE;
  if (!end_lap (loop, &was_empty))
    return TRUE;
  if (!was_empty) {
    rewind_branches (loop);
    return TRUE;
  }
  PLUG_FOR_POINTERS (CliLoopBranch, branch, loop->branches)
    gst_pad_push_event (branch->srcpad, gst_event_new_eos ());
  return TRUE;
}

gint64
cli_loop_get_take_time (CliLoop *loop, gint64 position)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&loop->lock);
  gint64 time = position - loop->offset;

  /* The reading may be several laps ahead of the sinks. */
  return time >= 0 ? time : (time % loop->length + loop->length) % loop->length;
}
