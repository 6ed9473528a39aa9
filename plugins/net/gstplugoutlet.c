#include "net/gstplugoutlet.h"

#include "codec/delta/delta.h"

#include <gst/audio/audio.h>
#include <gst/pbutils/pbutils.h>

/* An outlet may always hold the first of these, and never more than the second. In between it may
 * grow while the element's outlets together hold less than the third. */
#define OWN_SIZE (256 << 10)
#define MAX_SIZE (64 << 20)
#define MAX_TOTAL_SIZE (256 << 20)

#define OPUS_RATE 48000

void
gst_plug_outlet_init (GstPlugOutlet *outlet, GstElement *element, gint *total_size)
{
  *outlet = (GstPlugOutlet){ .element = element, .total_size = total_size };
  g_mutex_init (&outlet->lock);
  g_cond_init (&outlet->changed);
}

void
gst_plug_outlet_clear (GstPlugOutlet *outlet)
{
  gst_plug_outlet_discard (outlet);
  g_mutex_clear (&outlet->lock);
  g_cond_clear (&outlet->changed);
}

static gsize
measure_item (const PlugNetItem *item)
{
  return 2 * sizeof *item + (item->data != NULL ? g_bytes_get_size (item->data) : 0);
}

static gboolean
has_room (const GstPlugOutlet *outlet)
{
  return outlet->size < OWN_SIZE ||
      (outlet->size < MAX_SIZE && g_atomic_int_get (outlet->total_size) < MAX_TOTAL_SIZE);
}

void
gst_plug_outlet_put (GstPlugOutlet *outlet, PlugNetItem *item)
{
  g_mutex_lock (&outlet->lock);
  if (item->kind == PLUG_NET_END || has_room (outlet)) {
    outlet->size += measure_item (item);
    g_atomic_int_add (outlet->total_size, (gint) measure_item (item));
    g_queue_push_tail (&outlet->items, item);
    g_cond_signal (&outlet->changed);
    g_mutex_unlock (&outlet->lock);
    return;
  }

  gboolean is_news = !outlet->is_overflowing;

  outlet->is_overflowing = TRUE;
  g_mutex_unlock (&outlet->lock);
  if (is_news)
    GST_ELEMENT_WARNING (outlet->element, RESOURCE, NO_SPACE_LEFT,
        ("data of player %u is being dropped: too much already waits to go downstream",
            item->player_id),
        (NULL));
  plug_net_item_free (item);
}

static PlugNetItem *
pop_item (GstPlugOutlet *outlet)
{
  PlugNetItem *item = g_queue_pop_head (&outlet->items);

  outlet->size -= measure_item (item);
  g_atomic_int_add (outlet->total_size, -(gint) measure_item (item));
  if (outlet->size == 0)
    outlet->is_overflowing = FALSE;
  return item;
}

PlugNetItem *
gst_plug_outlet_take (GstPlugOutlet *outlet)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&outlet->lock);

  while (!outlet->is_flushing && g_queue_is_empty (&outlet->items))
    g_cond_wait (&outlet->changed, &outlet->lock);
  return outlet->is_flushing ? NULL : pop_item (outlet);
}

void
gst_plug_outlet_set_flushing (GstPlugOutlet *outlet, gboolean is_flushing)
{
  g_mutex_lock (&outlet->lock);
  outlet->is_flushing = is_flushing;
  g_cond_signal (&outlet->changed);
  g_mutex_unlock (&outlet->lock);
}

void
gst_plug_outlet_discard (GstPlugOutlet *outlet)
{
  g_mutex_lock (&outlet->lock);
  while (!g_queue_is_empty (&outlet->items))
    plug_net_item_free (pop_item (outlet));
  g_mutex_unlock (&outlet->lock);
}

GstCaps *
gst_plug_caps_from_setup (const PlugNetSetup *setup)
{
  static const char *const media_types[] = {
    [PLUG_NET_RAW] = GST_PLUG_RAW,
    [PLUG_NET_DELTA] = GST_PLUG_DELTA,
    [PLUG_NET_CURVES] = GST_PLUG_CURVES,
  };

  if (setup->encoding != PLUG_NET_OPUS)
    return gst_plug_caps_new (media_types[setup->encoding], setup->header);

  g_autoptr (GstBuffer) head = gst_buffer_new_wrapped_bytes (setup->opus_head);
  GstCaps *caps = gst_codec_utils_opus_create_caps_from_header (head, NULL);

  /* The header's rate is only that of the original sound, and a decoder may not offer it. */
  if (caps != NULL)
    gst_caps_set_simple (caps, "rate", G_TYPE_INT, OPUS_RATE, NULL);
  return caps;
}

GstBuffer *
gst_plug_buffer_from_item (const PlugNetItem *item)
{
  gsize size;
  const guint8 *data = g_bytes_get_data (item->data, &size);
  GstBuffer *buffer = size > 0 ? gst_buffer_new_wrapped_bytes (item->data) : gst_buffer_new ();

  GST_BUFFER_PTS (buffer) = item->time;
  GST_BUFFER_DURATION (buffer) = item->duration;
  if (item->follows_gap)
    GST_BUFFER_FLAG_SET (buffer, GST_BUFFER_FLAG_DISCONT);
  if (item->is_late)
    GST_BUFFER_FLAG_SET (buffer, GST_BUFFER_FLAG_DECODE_ONLY);
  if (item->setup->encoding == PLUG_NET_DELTA && !plug_delta_is_keyframe (data, size))
    GST_BUFFER_FLAG_SET (buffer, GST_BUFFER_FLAG_DELTA_UNIT);
  if (item->is_voice && (item->clip_start > 0 || item->clip_end > 0))
    gst_buffer_add_audio_clipping_meta (
        buffer, GST_FORMAT_DEFAULT, item->clip_start, item->clip_end);
  return buffer;
}

GstEvent *
gst_plug_event_from_item (const PlugNetItem *item)
{
  return item->kind == PLUG_NET_FILLER ? gst_plug_event_new_filler (item->time, item->duration)
                                       : gst_event_new_gap (item->time, item->duration);
}
