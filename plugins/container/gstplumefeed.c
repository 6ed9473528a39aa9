#include "gstplumefeed.h"

/* Reading through this much is cheaper than a seek. */
#define MAX_SKIP (256 << 10)

struct _GstPlumeFeed {
  GstPad *sinkpad;

  GMutex lock;
  GCond changed;
  GstFlowReturn flow;

  /* Push mode. */
  GstBuffer *buffer;
  gsize n_used;
  guint64 offset; /* of the next byte that upstream gives, or GST_BUFFER_OFFSET_NONE */
  gboolean is_hungry;
  gboolean is_seekable;
  gboolean is_seeking;
  gboolean is_flushing;
  gboolean is_eos;
};

GstPlumeFeed *
gst_plume_feed_new (GstPad *sinkpad)
{
  GstPlumeFeed *feed = g_new0 (GstPlumeFeed, 1);

  feed->sinkpad = sinkpad;
  g_mutex_init (&feed->lock);
  g_cond_init (&feed->changed);
  return feed;
}

void
gst_plume_feed_free (GstPlumeFeed *feed)
{
  gst_clear_buffer (&feed->buffer);
  g_mutex_clear (&feed->lock);
  g_cond_clear (&feed->changed);
  g_free (feed);
}

void
gst_plume_feed_reset (GstPlumeFeed *feed)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&feed->lock);

  gst_clear_buffer (&feed->buffer);
  feed->flow = GST_FLOW_OK;
  feed->offset = 0;
  feed->is_seekable = feed->is_seeking = feed->is_flushing = feed->is_eos = FALSE;
}

void
gst_plume_feed_set_flow (GstPlumeFeed *feed, GstFlowReturn flow)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&feed->lock);

  feed->flow = flow;
  /* Upstream stops on such a flow, and only a seek starts it again. */
  if (flow != GST_FLOW_OK)
    feed->offset = GST_BUFFER_OFFSET_NONE;
  g_cond_broadcast (&feed->changed);
}

GstFlowReturn
gst_plume_feed_get_flow (GstPlumeFeed *feed)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&feed->lock);

  return feed->flow;
}

GstFlowReturn
gst_plume_feed_push (GstPlumeFeed *feed, GstBuffer *buffer)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&feed->lock);

  feed->buffer = buffer;
  feed->n_used = 0;
  feed->is_hungry = FALSE;
  g_cond_broadcast (&feed->changed);
  while (!feed->is_hungry && !feed->is_flushing && feed->flow == GST_FLOW_OK)
    g_cond_wait (&feed->changed, &feed->lock);
  gst_clear_buffer (&feed->buffer);
  return feed->is_flushing ? GST_FLOW_FLUSHING : feed->flow;
}

gboolean
gst_plume_feed_handle_event (GstPlumeFeed *feed, GstEvent *event)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&feed->lock);
  GstEventType type = GST_EVENT_TYPE (event);

  if (type == GST_EVENT_EOS)
    feed->is_eos = TRUE;
  else if (type == GST_EVENT_FLUSH_START && feed->is_seeking)
    feed->is_flushing = TRUE;
  else if (type == GST_EVENT_FLUSH_STOP && feed->is_seeking)
    feed->is_seeking = feed->is_flushing = feed->is_eos = FALSE;
  else
    return FALSE;
  g_cond_broadcast (&feed->changed);
  return TRUE;
}

static gssize
fail_to_read (guint64 offset, GError **error)
{
  g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_READ,
      "byte %" G_GUINT64_FORMAT " cannot be read", offset);
  return -1;
}

/* With the lock held. Returns how many bytes there are: 0 at the end, or if the flow has stopped.
 */
static gsize
wait_for_bytes (GstPlumeFeed *feed)
{
  while (feed->flow == GST_FLOW_OK) {
    gsize left = feed->buffer != NULL ? gst_buffer_get_size (feed->buffer) - feed->n_used : 0;

    if (!feed->is_seeking && (left > 0 || feed->is_eos))
      return left;
    feed->is_hungry = TRUE;
    g_cond_broadcast (&feed->changed);
    g_cond_wait (&feed->changed, &feed->lock);
  }
  return 0;
}

/* With the lock held. */
static gboolean
seek_upstream (GstPlumeFeed *feed, guint64 offset)
{
  GstEvent *seek =
      gst_event_new_seek (1.0, GST_FORMAT_BYTES, GST_SEEK_FLAG_FLUSH | GST_SEEK_FLAG_ACCURATE,
          GST_SEEK_TYPE_SET, (gint64) offset, GST_SEEK_TYPE_NONE, -1);

  feed->is_seeking = TRUE;
  feed->offset = offset;
  g_mutex_unlock (&feed->lock);
  gboolean is_done = gst_pad_push_event (feed->sinkpad, seek);
  g_mutex_lock (&feed->lock);

  feed->is_seeking &= is_done;
  return is_done;
}

static gssize
read_pushed (gpointer source, guint64 offset, guint8 *out, gsize size, GError **error)
{
  GstPlumeFeed *feed = source;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&feed->lock);
  gboolean is_near = offset >= feed->offset && offset - feed->offset <= MAX_SKIP;

  if (feed->flow != GST_FLOW_OK || (feed->is_seekable && !is_near && !seek_upstream (feed, offset)))
    return fail_to_read (offset, error);

  for (gsize left; (left = wait_for_bytes (feed)) > 0;) {
    gboolean skips = offset > feed->offset;
    gsize n_bytes = MIN (left, skips ? offset - feed->offset : size);

    if (!skips)
      gst_buffer_extract (feed->buffer, feed->n_used, out, n_bytes);
    feed->n_used += n_bytes;
    feed->offset += n_bytes;
    if (!skips)
      return (gssize) n_bytes;
  }
  return feed->flow == GST_FLOW_OK ? 0 : fail_to_read (offset, error);
}

static gssize
read_pulled (gpointer source, guint64 offset, guint8 *out, gsize size, GError **error)
{
  GstPlumeFeed *feed = source;
  g_autoptr (GstBuffer) buffer = NULL;
  GstFlowReturn flow = gst_plume_feed_get_flow (feed);

  if (flow == GST_FLOW_OK)
    flow = gst_pad_pull_range (feed->sinkpad, offset, size, &buffer);
  if (flow == GST_FLOW_OK)
    return (gssize) gst_buffer_extract (buffer, 0, out, size);
  if (flow == GST_FLOW_EOS)
    return 0;
  gst_plume_feed_set_flow (feed, flow);
  return fail_to_read (offset, error);
}

static gboolean
can_seek_upstream (GstPlumeFeed *feed)
{
  g_autoptr (GstQuery) query = gst_query_new_seeking (GST_FORMAT_BYTES);
  gboolean is_seekable = FALSE;

  if (gst_pad_peer_query (feed->sinkpad, query))
    gst_query_parse_seeking (query, NULL, &is_seekable, NULL, NULL);
  return is_seekable;
}

gboolean
gst_plume_feed_open (GstPlumeFeed *feed, PlugPlmInput *input, GError **error)
{
  gboolean pulls = GST_PAD_MODE (feed->sinkpad) == GST_PAD_MODE_PULL;
  gint64 size = -1;

  g_mutex_lock (&feed->lock);
  if (!pulls)
    wait_for_bytes (feed);
  g_mutex_unlock (&feed->lock);
  if (gst_plume_feed_get_flow (feed) != GST_FLOW_OK) {
    fail_to_read (0, error);
    return FALSE;
  }

  feed->is_seekable = (pulls || can_seek_upstream (feed)) &&
      gst_pad_peer_query_duration (feed->sinkpad, GST_FORMAT_BYTES, &size) && size >= 0;
  *input = (PlugPlmInput){ pulls ? read_pulled : read_pushed, feed, NULL,
    feed->is_seekable ? (guint64) size : PLUG_PLM_UNSEEKABLE };
  return TRUE;
}
