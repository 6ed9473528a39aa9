#include "codec/curves/track.h"

#include "base/containers.h"
#include "codec/curves/channel.h"

/* If more than this fraction of frames need exact patches, storing them all exactly costs less. */
#define MOST_EXACT 0.25

/* About what the length of a held run takes. */
#define BITS_PER_RUN 8

typedef struct {
  guint frame;
  PlugPatchKind kind;
  guint n_frames;                  /* of an exact patch */
  gint32 moves[PLUG_MAX_CHANNELS]; /* of the others */
} Patch;

PlugTrack *
plug_track_new (guint n_frames)
{
  PlugTrack *track = g_new0 (PlugTrack, 1);

  track->n_frames = n_frames;
  track->source = g_new (float, (gsize) n_frames * 4);
  track->decoded = g_new (float, (gsize) n_frames * 4);
  track->is_exact = g_new (guint8, n_frames);
  for (guint i = 0; i < PLUG_MAX_CHANNELS; i++) {
    track->targets[i] = g_new0 (double, n_frames);
    track->channels[i] = g_new0 (double, n_frames);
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

/* The end of the run of exact frames from @frame with the same value, which one patch can hold. */
static guint
end_of_exact_run (const PlugTrack *track, guint frame)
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
    at = track->is_exact + end_of_exact_run (track, (guint) (at - track->is_exact));
  return n_patches > MOST_EXACT * track->n_frames;
}

static PlugChunkMark
begin_property (PlugChunkWriter *writer, const PlugTrack *track, PlugForm form)
{
  PlugChunkMark start = plug_chunk_mark (writer);

  plug_bits_put_signed (&writer->bits, track->index - writer->last_property - 1, 0);
  plug_bits_put_choice (&writer->bits, form, PLUG_N_FORMS);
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
write_floats (PlugBitWriter *bits, const float *values, guint width)
{
  for (guint i = 0; i < width; i++)
    plug_bits_put (bits, plug_float_to_bits (values[i]), 32);
}

static void
write_runs (PlugChunkWriter *writer, const PlugTrack *track)
{
  for (guint frame = 0, end; frame < track->n_frames; frame = end) {
    end = plug_track_end_of_run (track, frame);
    plug_bits_put (&writer->bits, end == track->n_frames, 1);
    if (end < track->n_frames) {
      plug_bits_put_number (&writer->bits, end - frame - 1, PLUG_RUN_ORDER);
      writer->choice = PLUG_CHOICE_EXACT;
    }
    write_floats (&writer->bits, plug_track_source (track, frame), track->width);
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

/* Moves a frame towards its target in @n_parts of a step. */
static gboolean
try_nudge (
    PlugTrack *track, const PlugGrid *grid, const PlugFrameCheck *check, Patch *patch, int n_parts)
{
  double moved[PLUG_MAX_CHANNELS] = { 0 };
  double *channels[] = { &moved[0], &moved[1], &moved[2] };
  float *decoded = track->decoded + (gsize) patch->frame * track->width;

  for (guint i = 0; i < grid->n_channels; i++) {
    double value = track->channels[i][patch->frame];
    double parts = plug_round ((track->targets[i][patch->frame] - value) * n_parts);

    if (grid->steps[i] == 0)
      continue;
    patch->moves[i] = (gint32) (patch->kind == PLUG_PATCH_THIRDS ? CLAMP (parts, -1, 1) : parts);
    moved[i] = value + patch->moves[i] / (double) n_parts;
  }
  plug_grid_evaluate (grid, channels, 1, decoded, track->width);
  return check->accepts (check->data, patch->frame, decoded);
}

static Patch
find_patch (PlugTrack *track, const PlugGrid *grid, const PlugFrameCheck *check, guint frame)
{
  Patch patch = { frame, PLUG_PATCH_THIRDS, 1, { 0 } };

  if (try_nudge (track, grid, check, &patch, 3))
    return patch;
  patch.kind = PLUG_PATCH_FINE;
  if (try_nudge (track, grid, check, &patch, PLUG_FINE_PARTS))
    return patch;
  patch.kind = PLUG_PATCH_EXACT;
  check->fall_back (check->data, frame, track->decoded + (gsize) frame * track->width);
  return patch;
}

static Patch
make_exact_patch (PlugTrack *track, guint frame)
{
  guint n_frames = end_of_exact_run (track, frame) - frame;

  memcpy (track->decoded + (gsize) frame * track->width, plug_track_source (track, frame),
      (gsize) n_frames * track->width * sizeof (float));
  return (Patch){ frame, PLUG_PATCH_EXACT, n_frames, { 0 } };
}

static void
write_patch (PlugBitWriter *bits, const PlugTrack *track, const PlugGrid *grid, const Patch *patch)
{
  plug_bits_put_choice (bits, patch->kind, PLUG_N_PATCHES);
  if (patch->kind == PLUG_PATCH_EXACT) {
    plug_bits_put_number (bits, patch->n_frames - 1, 0);
    write_floats (bits, track->decoded + (gsize) patch->frame * track->width, track->width);
    return;
  }
  for (guint i = 0; i < grid->n_channels; i++) {
    if (grid->steps[i] == 0)
      continue;
    if (patch->kind == PLUG_PATCH_THIRDS)
      plug_bits_put_choice (bits, (guint32) (patch->moves[i] + 1), 3);
    else
      plug_bits_put_signed (bits, patch->moves[i], PLUG_FINE_ORDER);
  }
}

guint
plug_track_write_patches (
    PlugChunkWriter *writer, PlugTrack *track, const PlugGrid *grid, const PlugFrameCheck *check)
{
  g_autoptr (GArray) patches = g_array_new (FALSE, FALSE, sizeof (Patch));
  guint n_refused = 0;

  plug_grid_evaluate (grid, track->channels, track->n_frames, track->decoded, track->width);
  for (guint frame = 0; frame < track->n_frames;) {
    const float *decoded = track->decoded + (gsize) frame * track->width;

    if (!track->is_exact[frame] &&
        (check == NULL || check->accepts (check->data, frame, decoded))) {
      frame++;
      continue;
    }

    Patch patch = track->is_exact[frame] ? make_exact_patch (track, frame)
                                         : find_patch (track, grid, check, frame);

    n_refused += !track->is_exact[frame];
    g_array_append_val (patches, patch);
    frame += patch.n_frames;
  }

  guint order = plug_patch_order (track->n_frames, patches->len);
  guint frame = 0;

  plug_bits_put_number (&writer->bits, patches->len, 0);
  PLUG_FOR_ELEMENTS (const Patch, patch, patches) {
    plug_bits_put_number (&writer->bits, patch->frame - frame, order);
    write_patch (&writer->bits, track, grid, patch);
    frame = patch->frame + patch->n_frames;
  }
  return n_refused;
}
