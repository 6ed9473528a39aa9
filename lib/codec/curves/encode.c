/* Writes a chunk. */
#include "base/limits.h"
#include "codec/curves/components.h"
#include "codec/curves/motion.h"
#include "codec/curves/timing.h"

/* In a frame wider than this, most channels belong to objects that have nothing in common, and
 * only the nearest are searched for likeness. */
#define WIDE_FRAME 2000
#define SHORT_SEARCH 5

const char *
plug_choice_name (PlugChoice choice)
{
  static const char *const names[PLUG_N_CHOICES] = { "omitted", "constant", "linear", "tangents",
    "predicted", "exact" };

  return names[choice];
}

void
plug_curves_stats_add (PlugCurvesStats *total, const PlugCurvesStats *more)
{
  total->n_chunks += more->n_chunks;
  total->n_frames += more->n_frames;
  total->bytes += more->bytes;
  total->timing_bits += more->timing_bits;
  for (guint i = 0; i < PLUG_N_CHOICES; i++) {
    total->counts[i] += more->counts[i];
    total->bits[i] += more->bits[i];
  }
}

guint
plug_curves_max_entries (const PlugHeader *header)
{
  gsize frame_size = MAX (header->n_values, 1) * sizeof (float);

  return (guint) MIN (PLUG_MAX_CHUNK_SIZE / frame_size, PLUG_CURVES_MAX_ENTRIES);
}

/* Motion goes first, since it may be taken back, and that would lose what channels before it had
 * left for others to refer to. */
static void
write_properties (
    PlugChunkWriter *writer, const PlugHeader *header, PlugBound bound, const PlugClip *clip)
{
  g_autoptr (PlugTrack) track = plug_track_new (clip->n_frames);

  plug_motion_write (writer, header, clip, bound.distance);
  for (guint i = 0; i < header->n_properties; i++) {
    if (plug_kind_is_motion (header->properties[i].kind))
      continue;
    plug_track_load (track, header, clip, (int) i);
    plug_value_write (writer, track, bound.tolerance);
  }
  /* Naming the last property again ends the list. */
  plug_bits_put_signed (&writer->bits, -1, 0);
}

static GBytes *
finish_chunk (const PlugChunkWriter *writer, const PlugClip *clip)
{
  GByteArray *out = g_byte_array_new ();
  guint bits_size = (guint) ((writer->bits.n_bits + 7) / 8);

  plug_append_u8 (out, PLUG_CURVES_VERSION);
  plug_append_varint (out, clip->n_frames);
  plug_append_varint (out, clip->n_gaps);
  plug_append_varint (out, clip->end - plug_clip_start (clip));
  plug_append_varint (out, bits_size);
  g_byte_array_append (out, writer->bits.data, bits_size);
  plug_symbols_finish (&writer->symbols, out);
  return g_byte_array_free_to_bytes (out);
}

GBytes *
plug_curves_encode (
    PlugHeader *header, PlugBound bound, const PlugClip *clip, PlugCurvesStats *stats)
{
  PlugChunkWriter writer = {
    .search_distance = header->n_values > WIDE_FRAME ? SHORT_SEARCH : PLUG_MAX_REFERENCE_DISTANCE,
    .last_property = -1,
  };
  PlugChunkMark start = plug_chunk_mark (&writer);

  plug_timing_write (&writer, header, clip, plug_bound_is_lossless (bound));
  writer.stats.timing_bits = plug_chunk_bits_since (&writer, &start);
  if (clip->n_frames > 0)
    write_properties (&writer, header, bound, clip);

  GBytes *chunk = finish_chunk (&writer, clip);

  writer.stats.n_chunks = 1;
  writer.stats.n_frames = clip->n_frames;
  writer.stats.bytes = g_bytes_get_size (chunk);
  if (stats != NULL)
    plug_curves_stats_add (stats, &writer.stats);

  plug_traces_clear (&writer.traces);
  g_free (writer.times);
  g_free (writer.bits.data);
  g_free (writer.symbols.ranges);
  return chunk;
}
