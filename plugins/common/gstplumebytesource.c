#include "gstplumebytesource.h"

#include "gstplugstream.h"

#include <gst/base/gstbasesrc.h>

/* Reading through this much is cheaper than a seek. */
#define MAX_SKIP (256 << 10)

struct _GstPlumeByteSource {
  GstPad *sinkpad;
  guint64 size;          /* of the file when it was opened, if it can seek */
  gboolean has_base_src; /* directly upstream */

  GMutex lock;
  GCond changed;
  GstFlowReturn flow;

  /* Push mode. */
  GstBuffer *buffer;
  gsize n_used;
  guint64 offset; /* of the next byte that upstream gives, or GST_BUFFER_OFFSET_NONE */
  gboolean needs_data;
  gboolean is_seekable;
  gboolean is_seeking;
  gboolean is_flushing;
  gboolean is_eos;
};

GstPlumeByteSource *
gst_plume_byte_source_new (GstPad *sinkpad)
{
  GstPlumeByteSource *self = g_new0 (GstPlumeByteSource, 1);

  self->sinkpad = sinkpad;
  g_mutex_init (&self->lock);
  g_cond_init (&self->changed);
  return self;
}

void
gst_plume_byte_source_free (GstPlumeByteSource *self)
{
  gst_clear_buffer (&self->buffer);
  g_mutex_clear (&self->lock);
  g_cond_clear (&self->changed);
  g_free (self);
}

void
gst_plume_byte_source_reset (GstPlumeByteSource *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  gst_clear_buffer (&self->buffer);
  self->flow = GST_FLOW_OK;
  self->offset = 0;
  self->is_seekable = self->is_seeking = self->is_flushing = self->is_eos = FALSE;
}

void
gst_plume_byte_source_set_flow (GstPlumeByteSource *self, GstFlowReturn flow)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  self->flow = flow;
  /* Upstream stops on such a flow, and only a seek starts it again. */
  if (flow != GST_FLOW_OK)
    self->offset = GST_BUFFER_OFFSET_NONE;
  g_cond_broadcast (&self->changed);
}

GstFlowReturn
gst_plume_byte_source_get_flow (GstPlumeByteSource *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return self->flow;
}

GstFlowReturn
gst_plume_byte_source_explain (GstPlumeByteSource *self, GstFlowReturn flow, GError **error)
{
  GstFlowReturn cause = gst_plume_byte_source_get_flow (self);

  if (*error == NULL || cause == GST_FLOW_OK)
    return flow;
  g_clear_error (error);
  return cause;
}

GstFlowReturn
gst_plume_byte_source_push (GstPlumeByteSource *self, GstBuffer *buffer)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  self->buffer = buffer;
  self->n_used = 0;
  self->needs_data = FALSE;
  g_cond_broadcast (&self->changed);
  while (!self->needs_data && !self->is_flushing && self->flow == GST_FLOW_OK)
    g_cond_wait (&self->changed, &self->lock);
  gst_clear_buffer (&self->buffer);
  return self->is_flushing ? GST_FLOW_FLUSHING : self->flow;
}

gboolean
gst_plume_byte_source_handle_event (GstPlumeByteSource *self, GstEvent *event)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  GstEventType type = GST_EVENT_TYPE (event);

  if (type == GST_EVENT_EOS)
    self->is_eos = TRUE;
  else if (type == GST_EVENT_FLUSH_START && self->is_seeking)
    self->is_flushing = TRUE;
  else if (type == GST_EVENT_FLUSH_STOP && self->is_seeking)
    self->is_seeking = self->is_flushing = self->is_eos = FALSE;
  else
    return FALSE;
  g_cond_broadcast (&self->changed);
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
wait_for_bytes (GstPlumeByteSource *self)
{
  while (self->flow == GST_FLOW_OK) {
    gsize left = self->buffer != NULL ? gst_buffer_get_size (self->buffer) - self->n_used : 0;

    if (!self->is_seeking && (left > 0 || self->is_eos))
      return left;
    self->needs_data = TRUE;
    g_cond_broadcast (&self->changed);
    g_cond_wait (&self->changed, &self->lock);
  }
  return 0;
}

/* With the lock held. */
static gboolean
seek_upstream (GstPlumeByteSource *self, guint64 offset)
{
  GstEvent *seek =
      gst_event_new_seek (1.0, GST_FORMAT_BYTES, GST_SEEK_FLAG_FLUSH | GST_SEEK_FLAG_ACCURATE,
          GST_SEEK_TYPE_SET, (gint64) offset, GST_SEEK_TYPE_NONE, -1);

  self->is_seeking = TRUE;
  self->offset = offset;
  g_mutex_unlock (&self->lock);
  gboolean is_done = gst_pad_push_event (self->sinkpad, seek);
  g_mutex_lock (&self->lock);

  self->is_seeking &= is_done;
  return is_done;
}

static gssize
read_pushed (gpointer source, guint64 offset, guint8 *out, gsize size, GError **error)
{
  GstPlumeByteSource *self = source;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  gboolean is_near = offset >= self->offset && offset - self->offset <= MAX_SKIP;

  if (self->flow != GST_FLOW_OK || (self->is_seekable && !is_near && !seek_upstream (self, offset)))
    return fail_to_read (offset, error);

  for (gsize left; (left = wait_for_bytes (self)) > 0;) {
    gboolean skips = offset > self->offset;
    gsize n_bytes = MIN (left, skips ? offset - self->offset : size);

    if (!skips)
      gst_buffer_extract (self->buffer, self->n_used, out, n_bytes);
    self->n_used += n_bytes;
    self->offset += n_bytes;
    if (!skips)
      return (gssize) n_bytes;
  }
  return self->flow == GST_FLOW_OK ? 0 : fail_to_read (offset, error);
}

/* Having upstream fill our buffer saves a copy. But GstBaseTransform cannot do that, and GstBaseSrc
 * does not shorten the buffer at the end of the file. */
static gboolean
can_fill (GstPlumeByteSource *self, guint64 offset, gsize size)
{
  return self->has_base_src && self->is_seekable && offset + size < self->size;
}

static gboolean
is_peer_base_src (GstPad *sinkpad)
{
  g_autoptr (GstPad) peer = gst_pad_get_peer (sinkpad);
  g_autoptr (GstElement) element = peer != NULL ? gst_pad_get_parent_element (peer) : NULL;

  return GST_IS_BASE_SRC (element);
}

static gssize
read_pulled (gpointer source, guint64 offset, guint8 *out, gsize size, GError **error)
{
  GstPlumeByteSource *self = source;
  gboolean fills = can_fill (self, offset, size);
  g_autoptr (GstBuffer) buffer =
      fills ? gst_buffer_new_wrapped_full (0, out, size, 0, size, NULL, NULL) : NULL;
  GstFlowReturn flow = gst_plume_byte_source_get_flow (self);

  if (flow == GST_FLOW_OK)
    flow = gst_pad_pull_range (self->sinkpad, offset, size, &buffer);
  if (flow == GST_FLOW_OK)
    return (
        gssize) (fills ? gst_buffer_get_size (buffer) : gst_buffer_extract (buffer, 0, out, size));
  if (flow == GST_FLOW_EOS)
    return 0;
  gst_plume_byte_source_set_flow (self, flow);
  return fail_to_read (offset, error);
}

gboolean
gst_plume_byte_source_open (GstPlumeByteSource *self, PlugPlmInput *input, GError **error)
{
  gboolean pulls = GST_PAD_MODE (self->sinkpad) == GST_PAD_MODE_PULL;
  gint64 size = -1;

  g_mutex_lock (&self->lock);
  if (!pulls)
    wait_for_bytes (self);
  g_mutex_unlock (&self->lock);
  if (gst_plume_byte_source_get_flow (self) != GST_FLOW_OK) {
    fail_to_read (0, error);
    return FALSE;
  }

  self->is_seekable = (pulls || gst_plug_peer_can_seek_bytes (self->sinkpad)) &&
      gst_pad_peer_query_duration (self->sinkpad, GST_FORMAT_BYTES, &size) && size >= 0;
  self->has_base_src = is_peer_base_src (self->sinkpad);
  self->size = self->is_seekable ? (guint64) size : PLUG_PLM_UNSEEKABLE;
  *input = (PlugPlmInput){ pulls ? read_pulled : read_pushed, self, NULL, self->size, NULL };
  return TRUE;
}
