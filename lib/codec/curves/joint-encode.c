#include "codec/curves/joint-encode.h"

#include "codec/curves/joint-fit.h"
#include "codec/curves/search-dsp.h"
#include "model/difference.h"

/* A joint's first steps, over those of channels that are coded apart. Hexagons and a search allow a
 * larger swing, above all where the twist is about a long bone and so moves it little. */
#define LONG_BONE 1.5
#define SWING_FACTOR 1.38
#define ROUND_SWING_FACTOR 1.2
#define TWIST_FACTOR 0.75

/* The steps are then shrunk until at most this fraction of a sample of frames, and one more, need
 * patches. */
#define MOST_REFUSED 0.01
#define N_SAMPLES 256
#define SHRINK 0.92
#define MOST_SHRINKS 8

typedef struct {
  PlugTrack *track;
  PlugGrid *grid;
  double *const *angles;
  PlugSearch search;
} Encoder;

static inline double
find_base (double target)
{
  return plug_round (target - 0.5);
}

/* Sets the track's targets, and the search's, for the steps of the grid. */
static void
set_targets (Encoder *encoder)
{
  const PlugRows rows = encoder->search.rows;
  gsize n_frames = encoder->search.n_frames;

  for (guint i = 0; i < 3; i++) {
    double per_step = 1 / encoder->grid->steps[i];
    const double *angles = encoder->angles[i];
    double *targets = encoder->track->targets[i];
    float *parts = plug_row (rows, PLUG_SEARCH_TARGETS + i);

    encoder->search.steps[i] = (float) encoder->grid->steps[i];
    for (gsize frame = 0; frame < n_frames; frame++) {
      targets[frame] = angles[frame] * per_step;
      parts[frame] = (float) (targets[frame] - find_base (targets[frame]));
    }
  }
  for (gsize frame = 0; frame < n_frames; frame++)
    plug_row (rows, PLUG_SEARCH_IS_ODD)[frame] =
        (float) ((gint32) find_base (encoder->track->targets[1][frame]) & 1);
}

static void
set_channels (Encoder *encoder)
{
  for (guint i = 0; i < 3; i++) {
    const float *chosen = plug_row (encoder->search.rows, PLUG_SEARCH_CHOSEN + i);
    const double *targets = encoder->track->targets[i];
    double *channel = encoder->track->channels[i];

    for (gsize frame = 0; frame < encoder->search.n_frames; frame++)
      channel[frame] = find_base (targets[frame]) + chosen[frame];
  }
}

/* Leaves the search with the nearest point of every frame. */
static void
choose_steps (Encoder *encoder)
{
  PlugGrid *grid = encoder->grid;
  gsize n_frames = encoder->search.n_frames;
  gsize stride = n_frames / N_SAMPLES + 1;
  gboolean is_long = grid->steps[2] >= LONG_BONE * grid->steps[0];
  double swing = grid->steps[0] * (is_long ? SWING_FACTOR : ROUND_SWING_FACTOR);
  double twist = grid->steps[2] * TWIST_FACTOR;

  for (int n_shrinks = 0; n_shrinks <= MOST_SHRINKS; n_shrinks++) {
    plug_grid_make_joint (grid, swing, twist);
    set_targets (encoder);
    if (plug_search_dsp ()->assess (&encoder->search, stride) <=
        MOST_REFUSED * (double) n_frames / (double) stride + 1)
      break;
    swing *= SHRINK;
    twist *= SHRINK;
  }
  if (stride > 1)
    plug_search_dsp ()->assess (&encoder->search, 1);
}

static void
lean_on_predictors (Encoder *encoder, const PlugJointFit *fit)
{
  const PlugRows rows = encoder->search.rows;

  for (guint i = 0; i < 3; i++) {
    const double *targets = encoder->track->targets[i];
    float *changes = plug_row (rows, PLUG_SEARCH_BASE_CHANGES + i);

    for (gsize frame = 1; frame < encoder->search.n_frames; frame++)
      changes[frame] = (float) (find_base (targets[frame]) - find_base (targets[frame - 1]));
  }
  plug_joint_fit_find_pulls (fit, plug_rows_from (rows, PLUG_SEARCH_PULLS));
  plug_search_dsp ()->lean (&encoder->search, fit->predictors);
  set_channels (encoder);
}

/* Puts the probes in the axes of @inner, and returns how far along the bone they reach. */
static double
turn_probes (PlugProbes *probes, PlugQuat inner)
{
  double length = 0;

  for (guint i = 0; i < probes->n_probes; i++) {
    probes->probes[i].centre = plug_quat_unrotate (inner, probes->probes[i].centre);
    length = fmax (length, fabs (probes->probes[i].centre.x));
  }
  return length;
}

void
plug_joint_encode (PlugChunkWriter *writer, const PlugTransformPart *part, PlugGrid *grid,
    const float *rotations, double *const *angles, PlugRows slopes)
{
  PlugTrack *track = part->track;
  PlugQuat inner = plug_quat_unpack (&grid->inner, grid->precision);
  g_auto (PlugRows) rows = plug_rows_new (PLUG_N_SEARCH_ROWS, track->n_frames);
  g_auto (PlugRows) misses =
      plug_rows_new (3 * part->geometry.probes->n_probes + 1, track->n_frames);
  Encoder encoder = { track, grid, angles,
    { track->n_frames, .rows = rows, slopes, misses, *part->geometry.probes } };
  double length = fmax (turn_probes (&encoder.search.probes, inner), PLUG_SHELL);

  plug_geometry_dsp ()->find_misses (&part->geometry, rotations, inner, misses, track->n_frames);
  /* A frame that is stored exactly has no error, whichever point it gets. */
  for (gsize frame = 0; frame < track->n_frames; frame++) {
    if (track->is_exact[frame])
      plug_row (misses, 3 * encoder.search.probes.n_probes)[frame] = 0;
  }
  choose_steps (&encoder);
  set_channels (&encoder);

  /* A lever of about twice the bone leaves the weights of its guide near 1. */
  if (part->place.first != NULL)
    plug_grid_add_guides (grid, 2 * length * plug_row (part->place, PLUG_PLACE_SIZE)[0]);

  g_auto (PlugJointFit) fit = { writer, grid, part->place, .channels = track->channels };

  plug_joint_fit (&fit);
  if (writer->effort != PLUG_EFFORT_FAST) {
    lean_on_predictors (&encoder, &fit);
    plug_joint_fit (&fit);
  }
  grid->is_guided = plug_joint_fit_uses_guides (&fit);
  plug_track_begin_grid (writer, track, grid);
  plug_joint_write (writer, grid, part->place, fit.predictors, track->channels);
}
