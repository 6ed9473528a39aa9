#include "gstplugsyncpad.h"

#include "gstplugfields.h"
#include "gstplugstream.h"

#include <gst/base/gstqueuearray.h>

#define GST_CAT_DEFAULT gst_plug_audio_sync_debug

/* How long a live frame waits for audio that has stalled. */
#define AUDIO_TIMEOUT (200 * GST_MSECOND)

/* Enough that one thread can feed both the audio and the frames, however a file interleaves them.
 */
#define MAX_QUEUED_TIME ((gint64) (30 * GST_SECOND))
#define MAX_QUEUED_BYTES (64 << 20)

/* A gap goes out in parts, none of which ends further than this beyond the audio. */
#define MAX_GAP_LEAD ((gint64) GST_SECOND)

/* Noise in the audio's timestamps can move a frame before the start. Within this, it is kept. */
#define MAX_UNDERSHOOT ((gint64) (10 * GST_MSECOND))
#define MIN_STEP ((gint64) (50 * GST_USECOND))

typedef struct {
  GstMiniObject *object; /* a buffer or a serialised event */
  gsize size;
  gboolean is_timed; /* a buffer or gap with a timestamp, to which the rest applies */
  GstClockTime duration;
  gint64 time;   /* running time, with the offsets added */
  gint64 pts;    /* on the timeline, once it has left the queue */
  gint64 origin; /* the PTS of running time 0 */
  gint64 queued; /* in monotonic time */
} Item;

struct _GstPlugSyncPad {
  GstPad parent;
  GstPad *srcpad;
  GstPlugSyncState *state;
  GstClockTimeDiff ts_offset; /* under the object lock */

  /* The sink pad's thread. */
  GstSegment segment;
  gboolean knows_liveness;

  /* Under the state's lock. */
  GCond changed;
  gboolean is_live;
  GstQueueArray *queue; /* of Item */
  gsize queued_bytes;
  GstFlowReturn flow;

  /* The source pad's thread. All three are timestamps as sent. */
  gint64 segment_start;
  gint64 earliest; /* that the next frame may have */
  gint64 position; /* up to which downstream has been told of everything */
  gboolean has_warned;
};

G_DEFINE_FINAL_TYPE (GstPlugSyncPad, gst_plug_sync_pad, GST_TYPE_PAD)

static gboolean
is_event (const Item *item, GstEventType type)
{
  return GST_IS_EVENT (item->object) && GST_EVENT_TYPE (item->object) == type;
}

static void
set_flow (GstPlugSyncPad *self, GstFlowReturn flow)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->state->lock);

  if (self->flow != GST_FLOW_FLUSHING)
    self->flow = flow;
  g_cond_broadcast (&self->changed);
}

static gboolean
is_ready (GstPlugSyncPad *self, const Item *item)
{
  GstPlugSyncState *state = self->state;
  gint64 waited = g_get_monotonic_time () - MAX (item->queued, state->audio_seen);

  return !item->is_timed || item->time < plug_audio_timeline_get_reach (state->timeline) ||
      state->audio_has_ended || !gst_pad_is_linked (state->audio_pad) ||
      (self->is_live && waited >= (gint64) GST_TIME_AS_USECONDS (AUDIO_TIMEOUT));
}

static gint64
map_to_pts (GstPlugSyncPad *self, const Item *item, gint64 time)
{
  return item->origin + plug_audio_timeline_map (self->state->timeline, time);
}

/* Downstream may be holding up the audio until this stream moves on. FALSE if no filler is due. */
static gboolean
make_filler (GstPlugSyncPad *self, const Item *next, Item *filler)
{
  gint64 end = map_to_pts (self, next, plug_audio_timeline_get_reach (self->state->timeline));
  gint64 start = MAX (self->position, self->segment_start);

  if (self->is_live || end <= start)
    return FALSE;
  *filler = (Item){ .object = GST_MINI_OBJECT (gst_plug_event_new_filler (start, end - start)) };
  self->position = end;
  return TRUE;
}

/* Pops the first item, or the start of it if it is a long gap, and moves it to the timeline. */
static void
pop_item (GstPlugSyncPad *self, Item *item)
{
  Item *head = gst_queue_array_peek_head_struct (self->queue);
  gboolean has_end = GST_CLOCK_TIME_IS_VALID (head->duration);
  gint64 end = head->time + (has_end ? (gint64) head->duration : 0);
  gint64 limit =
      MAX (plug_audio_timeline_get_reach (self->state->timeline), head->time) + MAX_GAP_LEAD;

  *item = *head;
  self->queued_bytes -= item->size;
  g_cond_broadcast (&self->changed);
  if (item->is_timed && is_event (item, GST_EVENT_GAP) && end > limit &&
      !self->state->audio_has_ended) {
    gst_mini_object_ref (head->object);
    head->size = 0;
    head->time = limit;
    head->duration = end - limit;
    end = limit;
  } else {
    gst_queue_array_pop_head_struct (self->queue);
  }
  if (item->is_timed)
    item->pts = map_to_pts (self, item, item->time);
  if (item->is_timed && has_end)
    item->duration = MAX (map_to_pts (self, item, end) - item->pts, 0);
}

/* FALSE when flushing. */
static gboolean
wait_for_item (GstPlugSyncPad *self, Item *item)
{
  GstPlugSyncState *state = self->state;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&state->lock);

  while (self->flow != GST_FLOW_FLUSHING) {
    const Item *head = gst_queue_array_peek_head_struct (self->queue);

    if (head == NULL) {
      g_cond_wait (&self->changed, &state->lock);
    } else if (is_ready (self, head)) {
      pop_item (self, item);
      return TRUE;
    } else if (make_filler (self, head, item)) {
      return TRUE;
    } else {
      gint64 since =
          self->is_live ? MAX (head->queued, state->audio_seen) : g_get_monotonic_time ();
      GList link = { .data = &self->changed };

      g_queue_push_tail_link (&state->waiting, &link);
      g_cond_wait_until (
          &self->changed, &state->lock, since + GST_TIME_AS_USECONDS (AUDIO_TIMEOUT));
      g_queue_unlink (&state->waiting, &link);
    }
  }
  return FALSE;
}

static void
push_buffer (GstPlugSyncPad *self, GstBuffer *buffer)
{
  GstFlowReturn flow = gst_pad_push (self->srcpad, buffer);

  if (flow != GST_FLOW_OK && flow != GST_FLOW_NOT_LINKED)
    set_flow (self, flow);
}

static void
push_frame (GstPlugSyncPad *self, Item *item, gint64 pts_in)
{
  /* A frame that came in before its segment starts is kept, as a decoder may need it. */
  gint64 start = pts_in >= self->segment_start ? self->segment_start : 0;

  if (item->pts < start - MAX_UNDERSHOOT) {
    if (!self->has_warned)
      GST_ELEMENT_WARNING (GST_PAD_PARENT (self), STREAM, FAILED,
          ("frames that the offset moves ahead of the start are left out"), (NULL));
    self->has_warned = TRUE;
    return;
  }

  GstBuffer *buffer = gst_buffer_make_writable (GST_BUFFER (g_steal_pointer (&item->object)));
  gint64 pts = MAX (item->pts, MAX (start, self->earliest));

  GST_LOG_OBJECT (self, "moving a frame by %" GST_STIME_FORMAT, GST_STIME_ARGS (pts - pts_in));
  GST_BUFFER_PTS (buffer) = pts;
  GST_BUFFER_DTS (buffer) = GST_CLOCK_TIME_NONE;
  GST_BUFFER_DURATION (buffer) = item->duration;
  self->earliest = pts + (pts == item->pts ? 1 : MIN_STEP);
  self->position = pts + (GST_CLOCK_TIME_IS_VALID (item->duration) ? (gint64) item->duration : 0);
  push_buffer (self, buffer);
}

static void
push_gap (GstPlugSyncPad *self, const Item *item)
{
  gboolean has_end = GST_CLOCK_TIME_IS_VALID (item->duration);
  gint64 start = MAX (item->pts, MAX (self->segment_start, self->earliest));
  gint64 end = has_end ? item->pts + (gint64) item->duration : start;
  GstClockTime duration = has_end ? (GstClockTime) (end - start) : GST_CLOCK_TIME_NONE;

  if (end < start)
    return;
  self->position = end;
  if (gst_plug_event_is_filler (GST_EVENT (item->object))) {
    gst_pad_push_event (self->srcpad, gst_plug_event_new_filler (start, duration));
  } else {
    self->earliest = end;
    gst_pad_push_event (self->srcpad, gst_event_new_gap (start, duration));
  }
}

static void
push_event (GstPlugSyncPad *self, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) == GST_EVENT_SEGMENT) {
    const GstSegment *segment;

    gst_event_parse_segment (event, &segment);
    self->segment_start = (gint64) segment->start;
    self->earliest = self->position = 0;
  } else if (GST_EVENT_TYPE (event) == GST_EVENT_EOS &&
      gst_pad_get_last_flow_return (self->srcpad) == GST_FLOW_NOT_NEGOTIATED) {
    /* Upstream has finished and will never see this flow return, so post the error here. */
    GST_ELEMENT_FLOW_ERROR (GST_PAD_PARENT (self), GST_FLOW_NOT_NEGOTIATED);
  }
  gst_pad_push_event (self->srcpad, event);
}

static void
gst_plug_sync_pad_loop (gpointer data)
{
  GstPlugSyncPad *self = data;
  Item item;

  if (!wait_for_item (self, &item)) {
    gst_pad_pause_task (self->srcpad);
    return;
  }
  if (GST_IS_BUFFER (item.object) && item.is_timed)
    push_frame (self, &item, (gint64) GST_BUFFER_PTS (item.object));
  else if (GST_IS_BUFFER (item.object))
    push_buffer (self, GST_BUFFER (g_steal_pointer (&item.object)));
  else if (item.is_timed)
    push_gap (self, &item);
  else
    push_event (self, GST_EVENT (g_steal_pointer (&item.object)));
  gst_clear_mini_object (&item.object);
}

static gboolean
is_full (GstPlugSyncPad *self, const Item *next)
{
  const Item *head = gst_queue_array_peek_head_struct (self->queue);

  return self->queued_bytes > MAX_QUEUED_BYTES ||
      (head != NULL && head->is_timed && next->is_timed &&
          next->time - head->time > MAX_QUEUED_TIME);
}

static gboolean
query_is_live (GstPad *sinkpad)
{
  g_autoptr (GstQuery) query = gst_query_new_latency ();
  gboolean is_live = FALSE;

  if (gst_pad_peer_query (sinkpad, query))
    gst_query_parse_latency (query, &is_live, NULL, NULL);
  return is_live;
}

static GstFlowReturn
enqueue (GstPlugSyncPad *self, gpointer object, GstClockTime pts, GstClockTime duration)
{
  GstPlugSyncState *state = self->state;
  Item item = { .object = object, .duration = duration };

  item.size = sizeof item + (GST_IS_BUFFER (object) ? gst_buffer_get_size (object) : 0);
  item.is_timed = GST_CLOCK_TIME_IS_VALID (pts);
  item.origin = (gint64) (self->segment.start + self->segment.offset - self->segment.base);
  item.queued = g_get_monotonic_time ();
  GST_OBJECT_LOCK (self);
  item.time = item.is_timed ? (gint64) pts - item.origin + self->ts_offset : 0;
  GST_OBJECT_UNLOCK (self);

  gboolean is_live = item.is_timed && !self->knows_liveness && query_is_live (GST_PAD (self));
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&state->lock);

  self->knows_liveness |= item.is_timed;
  self->is_live |= is_live;
  item.time += state->ts_offset;
  while (self->flow == GST_FLOW_OK && is_full (self, &item))
    g_cond_wait (&self->changed, &state->lock);

  /* Events, EOS above all, go on after downstream has refused buffers. */
  if (self->flow == GST_FLOW_FLUSHING || (self->flow != GST_FLOW_OK && GST_IS_BUFFER (object))) {
    gst_mini_object_unref (object);
    return self->flow;
  }
  gst_queue_array_push_tail_struct (self->queue, &item);
  self->queued_bytes += item.size;
  g_cond_broadcast (&self->changed);
  return GST_FLOW_OK;
}

static GstFlowReturn
gst_plug_sync_pad_chain (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  return enqueue (
      GST_PLUG_SYNC_PAD (pad), buffer, GST_BUFFER_PTS (buffer), GST_BUFFER_DURATION (buffer));
}

/* Empties the queue and starts the task. Neither thread may be running. */
static gboolean
start (GstPlugSyncPad *self)
{
  Item *item;

  while ((item = gst_queue_array_pop_head_struct (self->queue)) != NULL) {
    /* A flush does not take back the caps. */
    if (GST_IS_EVENT (item->object) && GST_EVENT_IS_STICKY (item->object) &&
        !is_event (item, GST_EVENT_SEGMENT) && !is_event (item, GST_EVENT_EOS))
      gst_pad_store_sticky_event (self->srcpad, GST_EVENT (item->object));
    gst_mini_object_unref (item->object);
  }
  gst_segment_init (&self->segment, GST_FORMAT_TIME);
  self->segment_start = self->earliest = self->position = 0;
  self->knows_liveness = self->has_warned = FALSE;

  g_mutex_lock (&self->state->lock);
  self->queued_bytes = 0;
  self->is_live = FALSE;
  self->flow = GST_FLOW_OK;
  g_mutex_unlock (&self->state->lock);
  return gst_pad_start_task (self->srcpad, gst_plug_sync_pad_loop, self, NULL);
}

/* Frames that move later must not be clipped, so the segment loses its end. */
static GstEvent *
open_segment (GstPlugSyncPad *self, GstEvent *event)
{
  gst_event_copy_segment (event, &self->segment);
  self->segment.stop = self->segment.duration = GST_CLOCK_TIME_NONE;

  GstEvent *opened = gst_event_new_segment (&self->segment);

  gst_event_set_seqnum (opened, gst_event_get_seqnum (event));
  gst_event_unref (event);
  return opened;
}

static gboolean
gst_plug_sync_pad_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  GstPlugSyncPad *self = GST_PLUG_SYNC_PAD (pad);
  GstClockTime pts = GST_CLOCK_TIME_NONE, duration = GST_CLOCK_TIME_NONE;

  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_FLUSH_START:
      set_flow (self, GST_FLOW_FLUSHING);
      gst_pad_push_event (self->srcpad, event);
      return gst_pad_pause_task (self->srcpad);
    case GST_EVENT_FLUSH_STOP:
      set_flow (self, GST_FLOW_FLUSHING);
      gst_pad_pause_task (self->srcpad);
      gst_pad_push_event (self->srcpad, event);
      return gst_pad_is_active (self->srcpad) && start (self);
    case GST_EVENT_SEGMENT:
      if (!gst_plug_sync_accept_segment (pad, event)) {
        gst_event_unref (event);
        return FALSE;
      }
      event = open_segment (self, event);
      break;
    case GST_EVENT_GAP:
      gst_event_parse_gap (event, &pts, &duration);
      break;
    default:
      if (!GST_EVENT_IS_SERIALIZED (event))
        return gst_pad_push_event (self->srcpad, event);
  }
  return enqueue (self, event, pts, duration) == GST_FLOW_OK;
}

static gboolean
gst_plug_sync_pad_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  /* These would overtake the queue, and nothing needs their answers. */
  return !GST_QUERY_IS_SERIALIZED (query) && gst_pad_query_default (pad, parent, query);
}

static gboolean
gst_plug_sync_pad_src_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  GstClockTime min, max;
  gboolean is_live;

  if (!gst_pad_query_default (pad, parent, query))
    return FALSE;
  if (GST_QUERY_TYPE (query) == GST_QUERY_LATENCY) {
    gst_query_parse_latency (query, &is_live, &min, &max);
    gst_query_set_latency (query, is_live, min + (is_live ? AUDIO_TIMEOUT : 0),
        GST_CLOCK_TIME_IS_VALID (max) ? max + MAX_QUEUED_TIME : max);
  }
  return TRUE;
}

static gboolean
gst_plug_sync_pad_src_activate_mode (
    GstPad *pad, GstObject *parent, GstPadMode mode, gboolean active)
{
  GstPlugSyncPad *self = gst_pad_get_element_private (pad);

  if (mode != GST_PAD_MODE_PUSH)
    return FALSE;
  if (active)
    return start (self);
  set_flow (self, GST_FLOW_FLUSHING);

  gboolean stopped = gst_pad_stop_task (pad);

  g_mutex_lock (&self->state->lock);
  while (!gst_queue_array_is_empty (self->queue))
    gst_mini_object_unref (((Item *) gst_queue_array_pop_head_struct (self->queue))->object);
  g_mutex_unlock (&self->state->lock);
  return stopped;
}

void
gst_plug_sync_pad_setup (GstPlugSyncPad *pad, GstPad *srcpad, GstPlugSyncState *state)
{
  pad->srcpad = srcpad;
  pad->state = state;
  gst_plug_sync_pair_pads (GST_PAD (pad), srcpad);
  gst_pad_set_chain_function (GST_PAD (pad), gst_plug_sync_pad_chain);
  gst_pad_set_event_function (GST_PAD (pad), gst_plug_sync_pad_event);
  gst_pad_set_query_function (GST_PAD (pad), gst_plug_sync_pad_query);
  gst_pad_set_query_function (srcpad, gst_plug_sync_pad_src_query);
  gst_pad_set_activatemode_function (srcpad, gst_plug_sync_pad_src_activate_mode);
}

static void
gst_plug_sync_pad_finalize (GObject *object)
{
  gst_queue_array_free (GST_PLUG_SYNC_PAD (object)->queue);
  g_cond_clear (&GST_PLUG_SYNC_PAD (object)->changed);
  G_OBJECT_CLASS (gst_plug_sync_pad_parent_class)->finalize (object);
}

static void
gst_plug_sync_pad_class_init (GstPlugSyncPadClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->finalize = gst_plug_sync_pad_finalize;

  gst_plug_class_add_field (klass, offsetof (GstPlugSyncPad, ts_offset),
      g_param_spec_int64 ("ts-offset", "Timestamp offset",
          "Nanoseconds added to the times of this stream's frames, on top of the element's offset",
          -GST_PLUG_SYNC_MAX_OFFSET, GST_PLUG_SYNC_MAX_OFFSET, 0, GST_PLUG_FIELD_PLAYING));
}

static void
gst_plug_sync_pad_init (GstPlugSyncPad *self)
{
  gst_plug_fields_init (self);
  g_cond_init (&self->changed);
  self->queue = gst_queue_array_new_for_struct (sizeof (Item), 16);
  self->flow = GST_FLOW_FLUSHING;
}
