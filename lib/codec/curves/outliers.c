#include "codec/curves/outliers.h"

#include "base/arithmetic.h"

/* An outlier is more than this many times the larger of 1 and the usual size. */
#define OUTLIER_FACTOR 64

/* One frame in this many can be an outlier. With more, they are the usual values. */
#define RARITY 16

static float
largest_finite_size (const float *values, gsize n_values)
{
  float largest = 0;

  for (gsize i = 0; i < n_values; i++) {
    float size = isfinite (values[i]) ? fabsf (values[i]) : 0;

    largest = MAX (largest, size);
  }
  return largest;
}

static float
frame_size (const PlugTrack *track, guint frame)
{
  return largest_finite_size (plug_track_source (track, frame), track->width);
}

static double
find_usual_size (const PlugTrack *track)
{
  g_autofree double *sizes = g_new (double, track->n_frames);

  for (guint frame = 0; frame < track->n_frames; frame++)
    sizes[frame] = frame_size (track, frame);
  qsort (sizes, track->n_frames, sizeof *sizes, plug_compare_doubles);
  return sizes[track->n_frames - 1 - MIN (MAX (track->n_frames / RARITY, 1), track->n_frames - 1)];
}

GBytes *
plug_outliers_find (const PlugTrack *track)
{
  gsize n_values = (gsize) track->n_frames * track->width;
  guint n_large = 0;

  /* A quick test, which vectorises and rules out nearly every track. */
  for (gsize i = 0; i < n_values; i++)
    n_large += fabsf (track->source[i]) > OUTLIER_FACTOR;
  if (n_large == 0)
    return NULL;

  /* The usual size is no less than the smallest, which is quicker to find. */
  float largest = 0;
  float smallest = INFINITY;

  for (guint frame = 0; frame < track->n_frames; frame++) {
    float size = frame_size (track, frame);

    largest = MAX (largest, size);
    smallest = MIN (smallest, size);
  }
  if (largest <= OUTLIER_FACTOR * (double) smallest)
    return NULL;

  double limit = OUTLIER_FACTOR * fmax (find_usual_size (track), 1);

  if (largest <= limit)
    return NULL;

  guint8 *flags = g_new (guint8, track->n_frames);

  for (guint frame = 0; frame < track->n_frames; frame++)
    flags[frame] = frame_size (track, frame) > limit;
  return g_bytes_new_take (flags, track->n_frames);
}

void
plug_outliers_merge (GBytes **frames, GBytes *more)
{
  if (more == NULL || more == *frames)
    return;
  if (*frames == NULL) {
    *frames = g_bytes_ref (more);
    return;
  }

  gsize n_frames;
  guint8 *flags = g_bytes_unref_to_data (*frames, &n_frames);
  const guint8 *more_flags = g_bytes_get_data (more, NULL);

  for (gsize frame = 0; frame < n_frames; frame++)
    flags[frame] |= more_flags[frame];
  *frames = g_bytes_new_take (flags, n_frames);
}

void
plug_outliers_mark (GBytes *frames, PlugTrack *track)
{
  if (frames != NULL)
    memcpy (track->is_exact, g_bytes_get_data (frames, NULL), track->n_frames);
}
