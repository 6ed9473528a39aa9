#include "codec/curves/patches.h"

#include "base/containers.h"
#include "codec/curves/rotation-dsp.h"

/* A fine patch moves a channel by fewer parts than this. */
#define MOST_FINE_PARTS (1 << 30)

typedef struct {
  guint frame;
  PlugPatchKind kind;
  guint n_frames;                  /* of an exact patch */
  gint32 moves[PLUG_MAX_CHANNELS]; /* of the others */
} Patch;

/* Sets the frame's decoded value to what @patch makes of it. Returns whether that is accepted. */
static gboolean
try_patch (PlugTrack *track, const PlugGrid *grid, const PlugFrameCheck *check, const Patch *patch)
{
  double n_parts = patch->kind == PLUG_PATCH_THIRDS ? 3 : PLUG_FINE_PARTS;
  double moved[PLUG_MAX_CHANNELS] = { 0 };
  double *channels[] = { &moved[0], &moved[1], &moved[2] };

  for (guint i = 0; i < grid->n_channels; i++)
    moved[i] = track->channels[i][patch->frame] + patch->moves[i] / n_parts;
  plug_grid_evaluate (
      grid, channels, 1, track->decoded + (gsize) patch->frame * track->width, track->width);
  check->test (check->data, patch->frame, patch->frame + 1);
  return track->is_accepted[patch->frame];
}

/* A patch of @kind that moves @frame towards @targets. */
static Patch
make_nudge (const PlugTrack *track, const PlugGrid *grid, guint frame, PlugPatchKind kind,
    const double *targets)
{
  double n_parts = kind == PLUG_PATCH_THIRDS ? 3 : PLUG_FINE_PARTS;
  double most = kind == PLUG_PATCH_THIRDS ? 1 : MOST_FINE_PARTS;
  Patch patch = { frame, kind, 1, { 0 } };

  for (guint i = 0; i < grid->n_channels; i++) {
    double parts = plug_round ((targets[i] - track->channels[i][frame]) * n_parts);

    if (grid->steps[i] > 0)
      patch.moves[i] = (gint32) fmin (fmax (parts, -most), most);
  }
  return patch;
}

/* A joint's search has already moved as far towards its target as it could, so the way back within
 * the bound may be in any direction. */
static gboolean
try_all_thirds (PlugTrack *track, const PlugGrid *grid, const PlugFrameCheck *check, Patch *patch)
{
  for (int moves = 0; moves < 3 * 3 * 3; moves++) {
    patch->moves[0] = moves % 3 - 1;
    patch->moves[1] = moves / 3 % 3 - 1;
    patch->moves[2] = moves / 9 - 1;
    if (try_patch (track, grid, check, patch))
      return TRUE;
  }
  return FALSE;
}

/* Replaces @targets with those of the free @rotation, keeping the whole turns of the twist. */
static void
aim_at (const PlugGrid *grid, const float *rotation, double *targets)
{
  float rotations[PLUG_MAX_LANES][4] = { { rotation[0], rotation[1], rotation[2], rotation[3] } };
  double angles[3][PLUG_MAX_LANES];
  float slopes[PLUG_N_SLOPES][PLUG_MAX_LANES];

  plug_grid_split (grid, rotations[0], 1, (double *[]){ angles[0], angles[1], angles[2] },
      (PlugRows){ slopes[0], PLUG_MAX_LANES });
  targets[0] = angles[0][0] / grid->steps[0];
  targets[1] = angles[1][0] / grid->steps[1];
  targets[2] += remainder (angles[2][0] - targets[2] * grid->steps[2], 2 * G_PI) / grid->steps[2];
}

/* The smallest patch that is accepted, or else an exact one. */
static Patch
find_patch (PlugTrack *track, const PlugGrid *grid, const PlugFrameCheck *check, guint frame)
{
  double targets[] = { track->targets[0][frame], track->targets[1][frame],
    track->targets[2][frame] };
  Patch patch = make_nudge (track, grid, frame, PLUG_PATCH_THIRDS, targets);
  float safe[4];

  if (try_patch (track, grid, check, &patch) ||
      (grid->is_joint && try_all_thirds (track, grid, check, &patch)))
    return patch;
  patch = make_nudge (track, grid, frame, PLUG_PATCH_FINE, targets);
  if (try_patch (track, grid, check, &patch))
    return patch;

  check->fall_back (check->data, frame, safe);
  if (plug_grid_is_free_rotation (grid)) {
    aim_at (grid, safe, targets);
    patch = make_nudge (track, grid, frame, PLUG_PATCH_FINE, targets);
    if (try_patch (track, grid, check, &patch))
      return patch;
  }
  memcpy (track->decoded + (gsize) frame * track->width, safe, track->width * sizeof (float));
  return (Patch){ frame, PLUG_PATCH_EXACT, 1, { 0 } };
}

static Patch
make_exact_patch (PlugTrack *track, guint frame)
{
  guint n_frames = plug_track_end_of_exact_run (track, frame) - frame;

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
    plug_bits_put_floats (bits, track->decoded + (gsize) patch->frame * track->width, track->width);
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
plug_patches_write (
    PlugChunkWriter *writer, PlugTrack *track, const PlugGrid *grid, const PlugFrameCheck *check)
{
  g_autoptr (GArray) patches = g_array_new (FALSE, FALSE, sizeof (Patch));
  guint n_refused = 0;

  plug_grid_evaluate (grid, track->channels, track->n_frames, track->decoded, track->width);
  if (check != NULL)
    check->test (check->data, 0, track->n_frames);
  for (guint frame = 0; frame < track->n_frames;) {
    if (!track->is_exact[frame] && (check == NULL || track->is_accepted[frame])) {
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

  plug_bits_put_number (writer->bits, patches->len, 0);
  PLUG_FOR_ELEMENTS (const Patch, patch, patches) {
    plug_bits_put_number (writer->bits, patch->frame - frame, order);
    write_patch (writer->bits, track, grid, patch);
    frame = patch->frame + patch->n_frames;
  }
  return n_refused;
}
