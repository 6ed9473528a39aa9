#include "gstplugframering.h"

void
gst_plug_frame_ring_clear (GstPlugFrameRing *ring)
{
  for (guint i = 0; i < G_N_ELEMENTS (ring->slots); i++)
    gst_clear_buffer (&ring->slots[i].buffer);
}

/* A copy of the buffer would still share its memory. */
static gboolean
is_free (const GstPlugFrameSlot *slot)
{
  return slot->buffer != NULL && GST_MINI_OBJECT_REFCOUNT_VALUE (slot->buffer) == 1 &&
      GST_MINI_OBJECT_REFCOUNT_VALUE (slot->memory) == 1;
}

GstBuffer *
gst_plug_frame_ring_acquire (GstPlugFrameRing *ring, guint n_values, float **values)
{
  GstPlugFrameSlot *slot = &ring->slots[ring->next++ % G_N_ELEMENTS (ring->slots)];
  gsize size = n_values * sizeof (float);

  if (!is_free (slot) || slot->memory->size != size) {
    /* Even a frame with no values needs an address. */
    gsize capacity = MAX (size, 1);

    gst_clear_buffer (&slot->buffer);
    slot->values = g_malloc (capacity);
    slot->memory =
        gst_memory_new_wrapped (0, slot->values, capacity, 0, size, slot->values, g_free);
    slot->buffer = gst_buffer_new ();
    gst_buffer_append_memory (slot->buffer, slot->memory);
  }
  GST_BUFFER_FLAGS (slot->buffer) = 0;
  *values = slot->values;
  return gst_buffer_ref (slot->buffer);
}
