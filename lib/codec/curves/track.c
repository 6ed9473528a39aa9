#include "codec/curves/track.h"

#include "base/cpu.h"
#include "codec/curves/channel.h"

/* If more than this fraction of frames need exact patches, storing them all exactly costs less. */
#define MOST_EXACT 0.25

/* About what the length of a held run takes. */
#define BITS_PER_RUN 8

PlugTrack *
plug_track_new (guint n_frames)
{
  PlugTrack *track = g_new0 (PlugTrack, 1);

  gsize length = plug_pad_to_lanes (n_frames);

  track->n_frames = n_frames;
  track->source = g_new0 (float, length * 4);
  track->decoded = g_new0 (float, length * 4);
  track->is_exact = g_new (guint8, length);
  track->is_accepted = g_new (guint8, length);
  for (guint i = 0; i < PLUG_MAX_CHANNELS; i++) {
    track->targets[i] = g_new0 (double, length);
    track->channels[i] = g_new0 (double, length);
  }
  return track;
}

void
plug_track_free (PlugTrack *track)
{
  for (guint i = 0; i < PLUG_MAX_CHANNELS; i++) {
    g_free (track->targets[i]);
    g_free (track->channels[i]);
  }
  g_free (track->source);
  g_free (track->decoded);
  g_free (track->is_exact);
  g_free (track->is_accepted);
  g_free (track);
}

static inline void
gather (PlugTrack *track, const PlugClip *clip, guint width)
{
  const float *values = clip->values + track->property->offset;

  for (gsize frame = 0; frame < track->n_frames; frame++)
    memcpy (track->source + frame * width, values + frame * clip->n_values, width * sizeof (float));
}

void
plug_track_load (PlugTrack *track, const PlugHeader *header, const PlugClip *clip, int index)
{
  track->index = index;
  track->property = &header->properties[index];
  track->width = plug_kind_width (track->property->kind);
  track->defaults = header->defaults + track->property->offset;
  memset (track->is_exact, FALSE, track->n_frames);

  /* Constant widths make the copies inline. */
  if (track->width == 1)
    gather (track, clip, 1);
  else if (track->width == 3)
    gather (track, clip, 3);
  else
    gather (track, clip, 4);
}

guint
plug_track_end_of_run (const PlugTrack *track, guint frame)
{
  const float *value = plug_track_source (track, frame);

  do
    frame++;
  while (frame < track->n_frames &&
      plug_floats_are_same (value, plug_track_source (track, frame), track->width));
  return frame;
}

guint
plug_track_count_runs (const PlugTrack *track, guint most)
{
  guint n_runs = 0;

  for (guint frame = 0; n_runs < most && frame < track->n_frames; n_runs++)
    frame = plug_track_end_of_run (track, frame);
  return n_runs;
}

gboolean
plug_track_is_held (const PlugTrack *track)
{
  return plug_track_count_runs (track, PLUG_MAX_HELD_RUNS + 1) <= PLUG_MAX_HELD_RUNS;
}

guint
plug_track_end_of_exact_run (const PlugTrack *track, guint frame)
{
  const float *value = plug_track_source (track, frame);

  do
    frame++;
  while (frame < track->n_frames && track->is_exact[frame] &&
      plug_floats_are_same (value, plug_track_source (track, frame), track->width));
  return frame;
}

gboolean
plug_track_has_too_many_exact (const PlugTrack *track)
{
  const guint8 *end = track->is_exact + track->n_frames;
  const guint8 *at = track->is_exact;
  guint n_patches = 0;

  for (; (at = memchr (at, TRUE, (gsize) (end - at))) != NULL; n_patches++)
    at = track->is_exact + plug_track_end_of_exact_run (track, (guint) (at - track->is_exact));
  return n_patches > MOST_EXACT * track->n_frames;
}

static PlugChunkMark
begin_property (PlugChunkWriter *writer, const PlugTrack *track, PlugForm form)
{
  PlugChunkMark start = plug_chunk_mark (writer);

  plug_bits_put_signed (writer->bits, track->index - writer->last_property - 1, 0);
  plug_bits_put_choice (writer->bits, form, PLUG_N_FORMS);
  writer->choice = PLUG_CHOICE_CONSTANT;
  return start;
}

void
plug_track_end (PlugChunkWriter *writer, const PlugTrack *track, const PlugChunkMark *start)
{
  writer->last_property = track->index;
  writer->stats.counts[writer->choice]++;
  writer->stats.bits[writer->choice] += plug_chunk_bits_since (writer, start);
}

static void
write_runs (PlugChunkWriter *writer, const PlugTrack *track)
{
  for (guint frame = 0, end; frame < track->n_frames; frame = end) {
    end = plug_track_end_of_run (track, frame);
    plug_bits_put (writer->bits, end == track->n_frames, 1);
    if (end < track->n_frames) {
      plug_bits_put_number (writer->bits, end - frame - 1, PLUG_RUN_ORDER);
      writer->choice = PLUG_CHOICE_EXACT;
    }
    plug_bits_put_floats (writer->bits, plug_track_source (track, frame), track->width);
  }
}

static void
write_float_channels (PlugChunkWriter *writer, const PlugTrack *track)
{
  g_autofree gint32 *numbers = g_new0 (gint32, track->n_frames);

  for (guint i = 0; i < track->width; i++) {
    for (guint frame = 0; frame < track->n_frames; frame++)
      numbers[frame] =
          (gint32) plug_order_float_bits (plug_float_to_bits (plug_track_source (track, frame)[i]));
    plug_channel_write_whole (writer, numbers);
  }
  writer->choice = PLUG_CHOICE_EXACT;
}

void
plug_track_write_exact (PlugChunkWriter *writer, PlugTrack *track)
{
  guint64 n_runs = plug_track_count_runs (track, G_MAXUINT);
  PlugChunkMark start = plug_chunk_mark (writer);
  gboolean as_runs = n_runs <= PLUG_MAX_HELD_RUNS;

  memcpy (track->decoded, track->source, (gsize) track->n_frames * track->width * sizeof (float));
  if (n_runs == 1 && plug_floats_are_same (track->source, track->defaults, track->width)) {
    writer->stats.counts[PLUG_CHOICE_OMITTED]++;
    return;
  }
  if (!as_runs) {
    begin_property (writer, track, PLUG_FORM_EXACT);
    write_float_channels (writer, track);
    as_runs = n_runs * (32 * track->width + BITS_PER_RUN) < plug_chunk_bits_since (writer, &start);
  }
  if (as_runs) {
    plug_chunk_rewind (writer, &start);
    begin_property (writer, track, PLUG_FORM_HELD);
    write_runs (writer, track);
  }
  plug_track_end (writer, track, &start);
}

PlugChunkMark
plug_track_begin_grid (PlugChunkWriter *writer, const PlugTrack *track, const PlugGrid *grid)
{
  PlugChunkMark start = begin_property (writer, track, PLUG_FORM_GRID);

  plug_grid_write (writer, grid);
  return start;
}
