/* Cuts a chunk without adding error. Each property keeps its grid, and the part of its channels
 * that lies within the cut is coded again, so the result costs about what those frames did. */
#include "base/float-mode.h"
#include "codec/curves/channel.h"
#include "codec/curves/decode.h"
#include "codec/curves/encode.h"
#include "codec/curves/joint-fit.h"
#include "codec/curves/lineage.h"
#include "codec/curves/patches.h"

/* With patches for more than one frame in this many, storing all of them exactly may cost less. */
#define FEW_PATCHES 16

typedef struct {
  const PlugHeader *header;
  const PlugClip *kept;
  guint first; /* the first kept frame's place in the whole chunk */
  PlugChunkWriter writer;
  PlugTrack *track;
  PlugLineage lineage; /* in the kept frames */
} Cut;

static void
append_flat_span (PlugKeys *keys, guint n_frames)
{
  PlugSpan flat = { .n_frames = n_frames };

  if (n_frames > 0)
    g_array_append_val (keys->spans, flat);
}

/* The spans that lie wholly from frame @first to frame @last. Part of a span cannot be stored, so a
 * flat one stands in at each end, and its frames get patches. */
static void
cut_keys (const PlugKeys *whole, guint first, guint last, double first_value, PlugKeys *keys)
{
  guint32 key = (guint32) whole->first;
  guint frame = 0;
  guint i = 0;

  for (; frame < first; i++) {
    const PlugSpan *span = &g_array_index (whole->spans, PlugSpan, i);

    frame += span->n_frames;
    key += (guint32) span->rise;
  }
  /* A key past the end of the cut would leak a value from the frames that were removed. */
  keys->first = frame <= last ? (gint32) key : (gint32) (gint64) (2 * first_value);
  append_flat_span (keys, MIN (frame, last) - first);
  for (; frame < last; i++) {
    const PlugSpan *span = &g_array_index (whole->spans, PlugSpan, i);

    if (frame + span->n_frames <= last)
      g_array_append_val (keys->spans, *span);
    else
      append_flat_span (keys, last - frame);
    frame += span->n_frames;
  }
}

static void
write_channel (Cut *cut, const PlugStoredProperty *stored, guint channel)
{
  guint n_frames = cut->kept->n_frames;
  double *values = cut->track->channels[channel];

  if (stored->keys[channel].spans == NULL) {
    g_autofree gint32 *whole = g_new0 (gint32, n_frames);

    memcpy (values, stored->unpatched[channel] + cut->first, n_frames * sizeof (double));
    for (guint frame = 0; frame < n_frames; frame++)
      whole[frame] = (gint32) values[frame];
    plug_channel_write_whole (&cut->writer, whole);
    return;
  }

  g_autoptr (GArray) spans = g_array_new (FALSE, FALSE, sizeof (PlugSpan));
  PlugKeys keys = { stored->keys[channel].has_tangents, 0, spans };

  cut_keys (&stored->keys[channel], cut->first, cut->first + n_frames - 1,
      stored->unpatched[channel][cut->first], &keys);
  plug_channel_write_keys (&cut->writer, &keys, values);
}

static void
write_joint (Cut *cut, const PlugStoredProperty *stored)
{
  const PlugGrid *grid = &stored->grid;
  g_auto (PlugJointFit) fit = { &cut->writer, grid, .channels = cut->track->channels };

  for (guint i = 0; i < 3; i++)
    memcpy (
        fit.channels[i], stored->unpatched[i] + cut->first, cut->kept->n_frames * sizeof (double));
  if (grid->is_guided)
    fit.place = plug_lineage_get_place (&cut->lineage, grid->property->node);
  /* The second fit improves on the first, whose errors say how much each frame matters. */
  plug_joint_fit (&fit);
  plug_joint_fit (&fit);
  plug_joint_write (&cut->writer, grid, fit.place, fit.predictors, fit.channels);
}

static gboolean
is_source (const PlugTrack *track, guint frame)
{
  return plug_floats_are_same (track->decoded + (gsize) frame * track->width,
      plug_track_source (track, frame), track->width);
}

static void
accept_source (gpointer data, guint first, guint end)
{
  const PlugTrack *track = data;

  for (guint frame = first; frame < end; frame++)
    track->is_accepted[frame] = is_source (track, frame);
}

static void
give_source (gpointer data, guint frame, float *value)
{
  const PlugTrack *track = data;

  memcpy (value, plug_track_source (track, frame), track->width * sizeof (float));
}

/* Sets the track's targets to the old patched values where they still apply. Frames that would
 * still decode differently are marked to be stored exactly. Returns how many those are. */
static guint
plan_patches (const Cut *cut, const PlugStoredProperty *stored)
{
  const PlugGrid *grid = &stored->grid;
  PlugTrack *track = cut->track;
  guint n_exact = 0;

  for (guint i = 0; i < grid->n_channels; i++) {
    for (guint frame = 0; frame < track->n_frames && grid->steps[i] > 0; frame++) {
      double value = track->channels[i][frame];
      gboolean is_unchanged = value == stored->unpatched[i][cut->first + frame];

      track->targets[i][frame] = is_unchanged ? stored->patched[i][cut->first + frame] : value;
    }
  }
  plug_grid_evaluate (grid, track->targets, track->n_frames, track->decoded, track->width);
  for (guint frame = 0; frame < track->n_frames; frame++) {
    track->is_exact[frame] = !is_source (track, frame);
    n_exact += track->is_exact[frame];
  }
  return n_exact;
}

/* Returns how many frames are stored exactly. The caller ends the track. */
static guint
write_grid (Cut *cut, const PlugStoredProperty *stored)
{
  const PlugFrameCheck check = { accept_source, give_source, cut->track };

  plug_track_begin_grid (&cut->writer, cut->track, &stored->grid);
  if (stored->grid.is_joint)
    write_joint (cut, stored);
  for (guint i = 0; i < stored->grid.n_channels && !stored->grid.is_joint; i++) {
    if (stored->grid.steps[i] > 0)
      write_channel (cut, stored, i);
  }

  guint n_exact = plan_patches (cut, stored);

  plug_patches_write (&cut->writer, cut->track, &stored->grid, &check);
  return n_exact;
}

/* The format allows larger steps than Plug writes. */
static gboolean
can_write (const PlugGrid *grid)
{
  for (guint i = 0; i < grid->n_channels; i++) {
    if (plug_grid_round_step (grid->steps[i]) != grid->steps[i])
      return FALSE;
  }
  return TRUE;
}

static void
write_property (const PlugStoredProperty *stored, gpointer data)
{
  Cut *cut = data;
  PlugChunkWriter *writer = &cut->writer;
  PlugChunkMark start = plug_chunk_mark (writer);

  plug_track_load (cut->track, cut->header, cut->kept, stored->index);
  if (!stored->is_grid || !can_write (&stored->grid) ||
      plug_track_end_of_run (cut->track, 0) == cut->kept->n_frames) {
    plug_track_write_exact (writer, cut->track);
    return;
  }
  if (write_grid (cut, stored) > cut->kept->n_frames / FEW_PATCHES) {
    guint64 grid_bits = plug_chunk_bits_since (writer, &start);

    plug_chunk_rewind (writer, &start);
    plug_track_write_exact (writer, cut->track);
    if (plug_chunk_bits_since (writer, &start) <= grid_bits)
      return;
    plug_chunk_rewind (writer, &start);
    write_grid (cut, stored);
  }
  plug_track_end (writer, cut->track, &start);
}

gboolean
plug_curves_cut (const PlugHeader *header, GBytes *chunk, guint64 start, guint64 from, guint64 to,
    PlugClip *kept, GBytes **result, GError **error)
{
  g_auto (PlugFloatMode) mode = plug_float_mode_use_default ();
  g_autoptr (PlugCurvesMemory) memory = plug_curves_memory_new ();
  g_autoptr (PlugClip) whole = plug_clip_new (header->n_values);
  gsize size = 0;
  const guint8 *data = g_bytes_get_data (chunk, &size);

  *result = NULL;
  if (!plug_curves_decode_in (memory, header, data, size, start, whole, NULL, error))
    return FALSE;

  Cut cut = { .header = header, .kept = kept, .first = plug_clip_cut (whole, from, to, kept) };

  if (plug_clip_is_empty (kept))
    return TRUE;
  cut.writer = plug_chunk_begin (header, kept, TRUE);
  if (kept->n_frames > 0) {
    g_autoptr (PlugTrack) track = plug_track_new (kept->n_frames);

    /* It has been read once, so this cannot fail. */
    cut.track = track;
    plug_lineage_reset (&cut.lineage, header, kept, NULL);
    plug_chunk_read (memory, header, data, size, start, whole, NULL, write_property, &cut, NULL);
    plug_lineage_clear (&cut.lineage);
  }
  *result = plug_chunk_finish (&cut.writer, kept, NULL);
  return TRUE;
}
