#include "take/frame-cache.h"

#include "base/error.h"
#include "base/units.h"

#include <string.h>

/* Where a packet is one frame, this much is decoded ahead, to serve as a chunk. */
#define READ_AHEAD_TIME PLUG_SECOND
#define READ_AHEAD_VALUES (4 << 20)

PlugFrameCache *
plug_frame_cache_new (PlugSource *source, const PlugSourceStream *stream)
{
  PlugHeader *header = stream->header;
  PlugFrameCache *cache = g_new0 (PlugFrameCache, 1);

  cache->clip = plug_clip_new (header->n_values);
  cache->stream = stream;
  cache->header = header;
  cache->reader = plug_source_reader_new (source, (int) stream->number);
  cache->decoder = plug_decoder_new ();
  cache->frame = g_new0 (float, header->n_values + 1);
  return cache;
}

static void
forget_setup (PlugFrameCache *cache)
{
  g_clear_pointer (&cache->setup, plug_setup_unref);
  g_clear_pointer (&cache->remap, plug_remap_free);
}

void
plug_frame_cache_free (PlugFrameCache *cache)
{
  forget_setup (cache);
  plug_source_reader_free (cache->reader);
  plug_decoder_free (cache->decoder);
  plug_clip_free (cache->clip);
  g_free (cache->frame);
  g_free (cache);
}

/* A reader of BVH renews its header for the sake of metadata, at frames that depend on where it
 * began. The motion goes on across that. */
static gboolean
has_same_values (const PlugHeader *a, const PlugHeader *b)
{
  if (!plug_header_has_same_nodes (a, b) || a->n_properties != b->n_properties)
    return FALSE;
  for (guint i = 0; i < a->n_properties; i++) {
    const PlugProperty *first = &a->properties[i];
    const PlugProperty *second = &b->properties[i];

    if (first->node != second->node || first->kind != second->kind ||
        g_strcmp0 (first->label, second->label) != 0)
      return FALSE;
  }
  return TRUE;
}

static void
append_packet (PlugFrameCache *cache, const PlugPacket *packet)
{
  PlugClip *clip = cache->clip;

  if (packet->setup != cache->setup) {
    if (cache->setup == NULL || !has_same_values (cache->setup->header, packet->setup->header))
      plug_clip_add_gap (clip, packet->time, 0);
    forget_setup (cache);
    cache->setup = plug_setup_ref (packet->setup);
    cache->remap = plug_remap_new (packet->setup->header, cache->header);
  }

  plug_decoder_push (cache->decoder, packet, NULL);
  for (PlugClipEntry entry; plug_decoder_next (cache->decoder, &entry);) {
    guint64 time = MAX (entry.time, clip->n_frames > 0 ? clip->times[clip->n_frames - 1] : 0);
    guint64 duration = plug_span_end (0, entry.duration);

    if (entry.values != NULL)
      plug_remap_apply (cache->remap, entry.values, cache->frame);
    plug_clip_add (clip, time, duration, entry.values != NULL ? cache->frame : NULL);
  }
}

guint
plug_frame_cache_count_frames (const PlugFrameCache *cache, guint64 time)
{
  guint low = 0;

  for (guint high = cache->clip->n_frames; low < high;) {
    guint middle = low + (high - low) / 2;

    if (cache->clip->times[middle] <= time)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

/* Stops covering what is before @time. Of that, the last frame and one gap after it still count. */
static void
drop_before (PlugFrameCache *cache, guint64 time)
{
  PlugClip *clip = cache->clip;
  guint n_dropped = MAX (plug_frame_cache_count_frames (cache, time), 1) - 1;
  guint n_gaps = 0;

  cache->from = MAX (cache->from, time);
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
has_read_enough (const PlugFrameCache *cache, guint64 time)
{
  if (cache->until <= time || cache->clip->n_frames == 0)
    return FALSE;
  return cache->setup->encoding == PLUG_ENCODING_CURVES || cache->until - time >= READ_AHEAD_TIME ||
      (gsize) cache->clip->n_frames * cache->clip->n_values >= READ_AHEAD_VALUES;
}

/* The end of a chunk is interpolated towards the next one, so that is read too. */
static gboolean
read_past (PlugFrameCache *cache, guint64 time, GError **error)
{
  while (!has_read_enough (cache, time)) {
    g_autoptr (GError) failure = NULL;
    g_autoptr (PlugPacket) packet = plug_source_reader_next (cache->reader, &failure);

    if (!plug_pass_error (error, &failure))
      return FALSE;
    if (packet == NULL) {
      cache->until = G_MAXUINT64;
      break;
    }
    if (packet->time <= time)
      drop_before (cache, packet->time);
    append_packet (cache, packet);
    cache->until = packet->time;
  }
  return TRUE;
}

/* In a gap, the pose to hold may be a long way back. */
static gboolean
seek (PlugFrameCache *cache, guint64 time, GError **error)
{
  for (guint64 back = 0;; back = MAX (back * 2, PLUG_SECOND)) {
    guint64 target = time - MIN (back, time);

    plug_source_reader_seek (cache->reader, target, PLUG_NO_TIME);
    plug_clip_clear (cache->clip);
    /* After a loss, what a delta decoder recovers depends on what it has seen. */
    plug_decoder_free (cache->decoder);
    cache->decoder = plug_decoder_new ();
    cache->from = cache->until = 0;
    if (!read_past (cache, time, error))
      return FALSE;
    if (target <= cache->stream->start || plug_frame_cache_count_frames (cache, cache->from) > 0)
      return TRUE;
  }
}

gboolean
plug_frame_cache_cover (PlugFrameCache *cache, guint64 time, GError **error)
{
  if (time >= cache->from && time < cache->until)
    return TRUE;

  gboolean is_near =
      cache->until > 0 && time >= cache->until && time <= cache->clip->end + PLUG_SECOND;

  if (is_near)
    drop_before (cache, cache->until);
  if (is_near ? read_past (cache, time, error) : seek (cache, time, error))
    return TRUE;
  cache->until = 0;
  return FALSE;
}
