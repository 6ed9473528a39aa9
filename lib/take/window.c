#include "take/window.h"

#include "base/error.h"
#include "base/units.h"
#include "codec/curves.h"

#include <string.h>

/* Where a packet is one frame, this much is decoded ahead, to serve as a chunk. */
#define READ_AHEAD_TIME PLUG_SECOND
#define READ_AHEAD_VALUES (4 << 20)

PlugWindow *
plug_window_new (PlugPlmFile *file, guint stream, PlugHeader *header)
{
  PlugWindow *window = g_new0 (PlugWindow, 1);

  window->clip = plug_clip_new (header->n_values);
  window->stream = plug_plm_index_stream (file->index, stream);
  window->header = header;
  window->reader = plug_plm_reader_new (file, (int) stream);
  window->frame = g_new0 (float, header->n_values + 1);
  return window;
}

static void
forget_setup (PlugWindow *window)
{
  g_clear_pointer (&window->setup, plug_plm_setup_unref);
  g_clear_pointer (&window->remap, plug_remap_free);
  g_clear_pointer (&window->delta, plug_delta_decoder_free);
  g_clear_pointer (&window->decoded, plug_clip_free);
}

void
plug_window_free (PlugWindow *window)
{
  forget_setup (window);
  plug_plm_reader_free (window->reader);
  plug_clip_free (window->clip);
  g_free (window->frame);
  g_free (window);
}

static gboolean
set_setup (PlugWindow *window, PlugPlmSetup *setup, GError **error)
{
  forget_setup (window);
  if (setup->encoding == PLUG_PLM_DELTA) {
    window->delta = plug_delta_decoder_new (setup->header, error);
    if (window->delta == NULL)
      return FALSE;
  }
  window->setup = plug_plm_setup_ref (setup);
  window->remap = plug_remap_new (setup->header, window->header);
  window->decoded = plug_clip_new (setup->header->n_values);
  return TRUE;
}

static gboolean
decode (PlugWindow *window, const PlugPlmPacket *packet, GError **error)
{
  const PlugHeader *header = window->setup->header;
  guint64 duration = plug_plm_span_end (packet->time, packet->duration) - packet->time;
  gsize size = 0;
  const guint8 *data = packet->data != NULL ? g_bytes_get_data (packet->data, &size) : NULL;

  plug_clip_clear (window->decoded);
  if (packet->data == NULL) {
    plug_clip_add_gap (window->decoded, packet->time, duration);
    return TRUE;
  }
  if (window->setup->encoding == PLUG_PLM_CURVES)
    return plug_curves_decode (header, data, size, packet->time, window->decoded, NULL, error);

  if (window->setup->encoding == PLUG_PLM_RAW) {
    if (size != header->n_values * sizeof (float))
      return plug_fail (error, PLUG_ERROR_INVALID, "a frame does not match its header");
    if (size > 0)
      memcpy (window->frame, data, size);
  } else if (!plug_delta_decode (window->delta, data, size, window->frame)) {
    plug_clip_add_gap (window->decoded, packet->time, duration);
    return TRUE;
  }
  plug_clip_add_frame (window->decoded, packet->time, duration, window->frame);
  return TRUE;
}

static gboolean
append_packet (PlugWindow *window, const PlugPlmPacket *packet, GError **error)
{
  PlugClip *clip = window->clip;

  if (packet->follows_loss && clip->n_frames > 0)
    plug_clip_add_gap (clip, MIN (clip->end, packet->time), 0);
  if (packet->setup != window->setup) {
    plug_clip_add_gap (clip, packet->time, 0);
    if (!set_setup (window, packet->setup, error))
      return FALSE;
  }
  if (!decode (window, packet, error))
    return FALSE;

  for (PlugClipEntry entry = PLUG_CLIP_ENTRY_INIT; plug_clip_next (window->decoded, &entry);) {
    guint64 time = MAX (entry.time, clip->n_frames > 0 ? clip->times[clip->n_frames - 1] : 0);

    if (entry.values == NULL) {
      plug_clip_add_gap (clip, time, entry.duration);
    } else {
      plug_remap_apply (window->remap, entry.values, window->frame);
      plug_clip_add_frame (clip, time, entry.duration, window->frame);
    }
  }
  return TRUE;
}

guint
plug_window_count_frames (const PlugWindow *window, guint64 time)
{
  guint low = 0;

  for (guint high = window->clip->n_frames; low < high;) {
    guint middle = low + (high - low) / 2;

    if (window->clip->times[middle] <= time)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

/* Stops covering what is before @time. Of that, the last frame and one gap after it still count. */
static void
drop_before (PlugWindow *window, guint64 time)
{
  PlugClip *clip = window->clip;
  guint n_dropped = MAX (plug_window_count_frames (window, time), 1) - 1;
  guint n_gaps = 0;

  window->from = MAX (window->from, time);
  if (n_dropped > 0) {
    clip->n_frames -= n_dropped;
    memmove (clip->times, clip->times + n_dropped, clip->n_frames * sizeof (guint64));
    memmove (clip->values, plug_clip_frame (clip, n_dropped),
        (gsize) clip->n_frames * clip->n_values * sizeof (float));
  }
  for (guint i = 0; i < clip->n_gaps; i++) {
    PlugGap gap = clip->gaps[i];

    if (gap.next_frame <= n_dropped)
      continue;
    gap.next_frame -= n_dropped;
    if (n_gaps == 0 || clip->gaps[n_gaps - 1].next_frame != gap.next_frame)
      clip->gaps[n_gaps++] = gap;
  }
  clip->n_gaps = n_gaps;
}

static gboolean
has_read_enough (const PlugWindow *window, guint64 time)
{
  if (window->until <= time || window->clip->n_frames == 0)
    return FALSE;
  return window->setup->encoding == PLUG_PLM_CURVES || window->until - time >= READ_AHEAD_TIME ||
      (gsize) window->clip->n_frames * window->clip->n_values >= READ_AHEAD_VALUES;
}

/* The end of a chunk is interpolated towards the next one, so that is read too. */
static gboolean
read_past (PlugWindow *window, guint64 time, GError **error)
{
  while (!has_read_enough (window, time)) {
    g_autoptr (GError) failure = NULL;
    g_autoptr (PlugPlmPacket) packet = plug_plm_reader_next (window->reader, &failure);

    /* Damage shows as a gap. */
    for (char *warning; (warning = plug_plm_reader_take_warning (window->reader)) != NULL;)
      g_free (warning);
    if (failure != NULL) {
      g_propagate_error (error, g_steal_pointer (&failure));
      return FALSE;
    }
    if (packet == NULL) {
      window->until = G_MAXUINT64;
      break;
    }
    if (packet->time <= time)
      drop_before (window, packet->time);
    if (!append_packet (window, packet, error))
      return FALSE;
    window->until = packet->time;
  }
  return TRUE;
}

/* In a gap, the pose to hold may be a long way back. */
static gboolean
seek (PlugWindow *window, guint64 time, GError **error)
{
  for (guint64 back = 0;; back = MAX (back * 2, PLUG_SECOND)) {
    guint64 target = time - MIN (back, time);

    plug_plm_reader_seek (window->reader, target, PLUG_PLM_NO_TIME);
    plug_clip_clear (window->clip);
    window->from = window->until = 0;
    if (!read_past (window, time, error))
      return FALSE;
    if (target <= window->stream->start || plug_window_count_frames (window, window->from) > 0)
      return TRUE;
  }
}

gboolean
plug_window_cover (PlugWindow *window, guint64 time, GError **error)
{
  if (time >= window->from && time < window->until)
    return TRUE;

  gboolean is_near =
      window->until > 0 && time >= window->until && time <= window->clip->end + PLUG_SECOND;

  if (is_near)
    drop_before (window, window->until);
  if (is_near ? read_past (window, time, error) : seek (window, time, error))
    return TRUE;
  window->until = 0;
  return FALSE;
}
