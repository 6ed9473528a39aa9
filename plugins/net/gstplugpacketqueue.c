#include "gstplugpacketqueue.h"

/* A queue may always hold OWN_SIZE. It may grow to MAX_SIZE while the element's queues together
 * hold less than MAX_TOTAL_SIZE. */
#define OWN_SIZE (256 << 10)
#define MAX_SIZE (64 << 20)
#define MAX_TOTAL_SIZE (256 << 20)

void
gst_plug_packet_queue_init (
    GstPlugPacketQueue *queue, GstElement *element, GstPlugListener *listener, gint *total_size)
{
  *queue =
      (GstPlugPacketQueue){ .element = element, .listener = listener, .total_size = total_size };
  queue->items = gst_queue_array_new (16);
  g_mutex_init (&queue->lock);
  g_cond_init (&queue->changed);
}

void
gst_plug_packet_queue_clear (GstPlugPacketQueue *queue)
{
  gst_plug_packet_queue_discard (queue);
  gst_queue_array_free (queue->items);
  g_mutex_clear (&queue->lock);
  g_cond_clear (&queue->changed);
}

static gsize
measure_item (const PlugNetItem *item)
{
  return 2 * sizeof *item + (item->packet.data != NULL ? g_bytes_get_size (item->packet.data) : 0);
}

/* Once full, it takes no more until a quarter has gone, so that a loss is one gap and not many. */
static gboolean
has_room (const GstPlugPacketQueue *queue)
{
  gsize quarters = queue->hole != NULL ? 3 : 4;
  gsize total_size = (gsize) g_atomic_int_get (queue->total_size);

  return queue->size < OWN_SIZE / 4 * quarters ||
      (queue->size < MAX_SIZE / 4 * quarters && total_size < MAX_TOTAL_SIZE / 4 * quarters);
}

static void
push_item (GstPlugPacketQueue *queue, PlugNetItem *item)
{
  queue->size += measure_item (item);
  g_atomic_int_add (queue->total_size, (gint) measure_item (item));
  gst_queue_array_push_tail (queue->items, item);
  g_cond_signal (&queue->changed);
}

/* Ends the gap at @next, the first item for which there is room again. */
static void
close_hole (GstPlugPacketQueue *queue, PlugNetItem *next)
{
  PlugNetItem *hole = g_steal_pointer (&queue->hole);

  if (next->kind == PLUG_NET_DATA || next->kind == PLUG_NET_GAP)
    hole->packet.duration = next->packet.time - MIN (next->packet.time, hole->packet.time);
  next->packet.follows_loss = TRUE;
  push_item (queue, hole);
}

static void
widen_hole (GstPlugPacketQueue *queue, const PlugNetItem *item)
{
  guint64 end =
      item->packet.time + (item->packet.duration != PLUG_NO_TIME ? item->packet.duration : 1);

  if (queue->hole == NULL)
    queue->hole = plug_net_item_new_like (item, PLUG_NET_GAP, item->packet.time, end);
  queue->hole->packet.duration = end - MIN (end, queue->hole->packet.time);
}

void
gst_plug_packet_queue_push (GstPlugPacketQueue *queue, PlugNetItem *item)
{
  g_mutex_lock (&queue->lock);
  if (item->kind == PLUG_NET_END || has_room (queue)) {
    if (queue->hole != NULL)
      close_hole (queue, item);
    push_item (queue, item);
    g_mutex_unlock (&queue->lock);
    return;
  }

  gboolean should_warn = !queue->is_overflowing;

  queue->is_overflowing = TRUE;
  if (item->kind != PLUG_NET_FILLER)
    widen_hole (queue, item);
  g_mutex_unlock (&queue->lock);

  if (item->kind == PLUG_NET_DATA)
    gst_plug_listener_count_dropped (queue->listener);
  if (should_warn)
    GST_ELEMENT_WARNING (queue->element, STREAM, FAILED,
        ("data of player %u is being dropped: it comes faster than it can be handled",
            item->player_id),
        (NULL));
  plug_net_item_free (item);
}

static PlugNetItem *
pop_item (GstPlugPacketQueue *queue)
{
  PlugNetItem *item = gst_queue_array_pop_head (queue->items);

  queue->size -= measure_item (item);
  g_atomic_int_add (queue->total_size, -(gint) measure_item (item));
  if (queue->size == 0)
    queue->is_overflowing = FALSE;
  return item;
}

PlugNetItem *
gst_plug_packet_queue_pop (GstPlugPacketQueue *queue)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&queue->lock);

  while (!queue->is_flushing && gst_queue_array_is_empty (queue->items))
    g_cond_wait (&queue->changed, &queue->lock);
  return queue->is_flushing ? NULL : pop_item (queue);
}

void
gst_plug_packet_queue_set_flushing (GstPlugPacketQueue *queue, gboolean is_flushing)
{
  g_mutex_lock (&queue->lock);
  queue->is_flushing = is_flushing;
  g_cond_signal (&queue->changed);
  g_mutex_unlock (&queue->lock);
}

void
gst_plug_packet_queue_discard (GstPlugPacketQueue *queue)
{
  g_mutex_lock (&queue->lock);
  while (!gst_queue_array_is_empty (queue->items))
    plug_net_item_free (pop_item (queue));
  g_clear_pointer (&queue->hole, plug_net_item_free);
  g_mutex_unlock (&queue->lock);
}

GstBuffer *
gst_plug_buffer_from_item (const PlugNetItem *item)
{
  GstBuffer *buffer = gst_plug_packet_to_buffer (&item->packet);

  if (item->is_late)
    GST_BUFFER_FLAG_SET (buffer, GST_BUFFER_FLAG_DECODE_ONLY);
  return buffer;
}

GstEvent *
gst_plug_event_from_item (const PlugNetItem *item)
{
  return item->kind == PLUG_NET_FILLER
      ? gst_plug_event_new_filler (item->packet.time, item->packet.duration)
      : gst_event_new_gap (item->packet.time, item->packet.duration);
}
