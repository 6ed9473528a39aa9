/* Writes a chunk. */
#include "codec/curves/encode.h"

#include "base/float-mode.h"
#include "base/limits.h"
#include "codec/bound.h"
#include "codec/curves/components.h"
#include "codec/curves/motion.h"
#include "codec/curves/timing.h"

/* In a frame wider than this, most channels belong to unrelated objects, so only the nearest few
 * are tried as references. */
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

PlugChunkWriter
plug_chunk_begin (const PlugHeader *header, const PlugClip *clip, gboolean has_exact_times)
{
  PlugChunkWriter writer = {
    .search_distance = header->n_values > WIDE_FRAME ? SHORT_SEARCH : PLUG_MAX_REFERENCE_DISTANCE,
    .last_property = -1,
  };
  PlugChunkMark start = plug_chunk_mark (&writer);

  plug_timing_write (&writer, header, clip,
      has_exact_times || plug_header_get_metadata (header, PLUG_KEY_KEYFRAMED) != NULL);
  writer.stats.timing_bits = plug_chunk_bits_since (&writer, &start);
  return writer;
}

static void
clear_writer (PlugChunkWriter *writer)
{
  plug_traces_clear (&writer->traces);
  g_free (writer->times);
  plug_rows_clear (&writer->workspace);
  for (guint i = 0; i < PLUG_N_STREAMS; i++) {
    g_free (writer->bits[i].data);
    g_free (writer->symbols[i].ranges);
  }
}

static void
append_sized (GByteArray *out, const guint8 *data, gsize size)
{
  plug_append_varint (out, size);
  g_byte_array_append (out, data, (guint) size);
}

static void
append_bits (GByteArray *out, const PlugBitWriter *bits)
{
  append_sized (out, bits->data, (bits->n_bits + 7) / 8);
}

/* The streams after the first pair. In a chunk with no joints, one empty stream stands for all. */
static void
append_joint_streams (GByteArray *out, const PlugChunkWriter *writer)
{
  for (guint i = 1; i < PLUG_N_STREAMS; i++) {
    g_autoptr (GByteArray) symbols = g_byte_array_new ();

    plug_symbols_finish (&writer->symbols[i], symbols);
    append_sized (out, symbols->data, symbols->len);
    if (symbols->len == 0)
      break;
    append_bits (out, &writer->bits[i]);
  }
}

GBytes *
plug_chunk_finish (PlugChunkWriter *writer, const PlugClip *clip, PlugCurvesStats *stats)
{
  /* Naming the last property again ends the list. */
  if (clip->n_frames > 0)
    plug_bits_put_signed (writer->bits, -1, 0);

  GByteArray *out = g_byte_array_new ();

  plug_append_u8 (out, PLUG_CURVES_VERSION);
  plug_append_varint (out, clip->n_frames);
  plug_append_varint (out, clip->n_gaps);
  plug_append_varint (out, clip->end - plug_clip_start (clip));
  append_bits (out, &writer->bits[0]);
  append_joint_streams (out, writer);
  plug_symbols_finish (&writer->symbols[0], out);

  writer->stats.n_chunks = 1;
  writer->stats.n_frames = clip->n_frames;
  writer->stats.bytes = out->len;
  if (stats != NULL)
    plug_curves_stats_add (stats, &writer->stats);
  clear_writer (writer);
  return g_byte_array_free_to_bytes (out);
}

/* Motion goes first because it may be rewound and written again, which would overwrite the traces
 * of any channels before it. */
static void
write_properties (PlugChunkWriter *writer, const PlugHeader *header, PlugBound bound,
    gboolean follows_range, const PlugClip *clip)
{
  g_autoptr (PlugTrack) track = plug_track_new (clip->n_frames);

  plug_motion_write (writer, header, clip, bound.distance);
  for (guint i = 0; i < header->n_properties; i++) {
    if (plug_kind_is_motion (header->properties[i].kind))
      continue;
    plug_track_load (track, header, clip, (int) i);
    plug_value_write (writer, track, bound.tolerance,
        follows_range && !plug_property_is_shape (header, track->property));
  }
}

GBytes *
plug_curves_encode (
    PlugHeader *header, PlugBound bound, const PlugClip *clip, PlugCurvesStats *stats)
{
  return plug_curves_encode_full (header, bound, FALSE, PLUG_EFFORT_NORMAL, clip, stats);
}

GBytes *
plug_curves_encode_full (PlugHeader *header, PlugBound bound, gboolean follows_range,
    PlugEffort effort, const PlugClip *clip, PlugCurvesStats *stats)
{
  g_auto (PlugFloatMode) mode = plug_float_mode_use_default ();
  PlugChunkWriter writer = plug_chunk_begin (header, clip, plug_bound_is_lossless (bound));

  writer.effort = effort;
  if (clip->n_frames > 0)
    write_properties (&writer, header, bound, follows_range, clip);
  return plug_chunk_finish (&writer, clip, stats);
}
