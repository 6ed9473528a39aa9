#include "formats/gltf/read/sampling.h"

#include "base/containers.h"
#include "formats/gltf/read/key-grid.h"
#include "model/difference.h"
#include "model/frame.h"

#include <float.h>

/* Faster keys are kept, but a pause among them is not filled at their rate. */
#define MAX_FILL_RATE 240

/* A span is probed at its quarters. A cubic's largest error is under 1.1 times the largest there.
 */
#define N_PROBES 3
#define PROBE_MARGIN 1.25

/* A span is cut into no more parts than this at once, since only some may need to be that short. */
#define MAX_PARTS 8

/* Rounding to float32 moves a large value, or a far node, by up to about this share of it. */
#define FLOAT_NOISE (8 * FLT_EPSILON)

/* An error below this is the rounding of float32 frames, which the codecs leave room for. */
#define NEGLIGIBLE 1e-6

typedef struct {
  PlugSampling *sampling;
  GArray *tracks;
  PlugHeader *header;
  PlugGltfBudget *budget;
  guint frame_cost;

  /* Working space. */
  float *from;
  float *to;
  float *exact;
  float *blended;
  PlugPose *exact_pose;
  PlugPose *blended_pose;
} Planner;

/* How far interpolation strays within a span. */
typedef struct {
  PlugBound error;
  double excess; /* the error as a multiple of the aim */
} Deviation;

void
plug_tracks_evaluate (GArray *tracks, double seconds, float *frame)
{
  PLUG_FOR_ELEMENTS (PlugTrack, track, tracks) {
    plug_track_evaluate (track, seconds, frame);
    frame += plug_kind_width (track->kind);
  }
}

/* The aim, unless float32 is too coarse for it where the difference was @found. */
static PlugBound
find_aim (const Planner *planner, const PlugDifference *found)
{
  const PlugPose *pose = planner->exact_pose;
  PlugBound aim = { PLUG_SAMPLING_TOLERANCE, PLUG_SAMPLING_DISTANCE };

  if (found->property != PLUG_NONE)
    aim.tolerance = fmax (aim.tolerance,
        FLOAT_NOISE * fabsf (planner->exact[planner->header->properties[found->property].offset]));
  for (int node = found->node; node != PLUG_NONE; node = pose->parents[node])
    aim.distance = fmax (aim.distance, FLOAT_NOISE * plug_vec_length (pose->world[node].origin));
  return aim;
}

static Deviation
measure (Planner *planner, double start, double end, const double *probes, guint n_probes)
{
  Deviation worst = { { 0, 0 }, 0 };

  plug_tracks_evaluate (planner->tracks, start, planner->from);
  plug_tracks_evaluate (planner->tracks, end, planner->to);
  for (guint i = 0; i < n_probes; i++) {
    plug_tracks_evaluate (planner->tracks, probes[i], planner->exact);
    plug_frame_interpolate (planner->header, planner->from, planner->to,
        (probes[i] - start) / (end - start), planner->blended);

    PlugDifference found = plug_frame_difference (
        planner->exact_pose, planner->exact, planner->blended_pose, planner->blended);
    PlugBound error = { found.scalar * PROBE_MARGIN, found.distance * PROBE_MARGIN };
    PlugBound aim = find_aim (planner, &found);

    worst.error.tolerance = fmax (worst.error.tolerance, error.tolerance);
    worst.error.distance = fmax (worst.error.distance, error.distance);
    worst.excess =
        fmax (worst.excess, fmax (error.tolerance / aim.tolerance, error.distance / aim.distance));
  }
  return worst;
}

static void
accept (Planner *planner, Deviation deviation)
{
  PlugBound *error = &planner->sampling->error;

  if (deviation.error.tolerance > NEGLIGIBLE)
    error->tolerance = fmax (error->tolerance, deviation.error.tolerance);
  if (deviation.error.distance > NEGLIGIBLE)
    error->distance = fmax (error->distance, deviation.error.distance);
}

/* Of keys that count as one time, keeps only the last, unless the others matter. Plug's own export
 * has a key at the floats on both sides of a frame's time, and Blender's has steps that are only
 * rounding. */
static void
merge_close_keys (Planner *planner, GArray *keys)
{
  double *times = &g_array_index (keys, double, 0);
  guint n_kept = 1;

  for (guint first = 1, last; first < keys->len; first = last + 1) {
    double reach = times[first] + 1.25 * plug_key_resolution (times[first]);

    for (last = first; last + 1 < keys->len && times[last + 1] < reach;)
      last++;
    if (last > first) {
      Deviation deviation =
          measure (planner, times[n_kept - 1], times[last], times + first, last - first);

      if (deviation.excess <= 1) {
        accept (planner, deviation);
        first = last;
      }
    }
    while (first <= last)
      times[n_kept++] = times[first++];
  }
  g_array_set_size (keys, n_kept);
}

static double
count_parts (double start, double end, PlugRate rate)
{
  return MAX (round ((end - start) * MIN ((double) rate.n / rate.d, MAX_FILL_RATE)), 1);
}

static double
find_part_end (double start, double end, guint part, guint n_parts)
{
  return part + 1 < n_parts ? start + (end - start) * (part + 1) / n_parts : end;
}

static double
get_last_time (const Planner *planner)
{
  return g_array_index (planner->sampling->times, double, planner->sampling->times->len - 1);
}

/* Adds a frame at @end, and ahead of it as many as a curve needs. */
static gboolean
follow_curve (Planner *planner, double end, GError **error)
{
  double start = get_last_time (planner);
  double most_parts = MIN (floor ((end - start) / plug_key_resolution (end)), MAX_PARTS);
  double probes[N_PROBES];
  guint n_parts = 1;

  /* A span that is too short to be cut is a jump, which no frames can follow. */
  if (most_parts >= 2) {
    for (guint i = 0; i < N_PROBES; i++)
      probes[i] = find_part_end (start, end, i, N_PROBES + 1);

    Deviation deviation = measure (planner, start, end, probes, N_PROBES);

    /* The error falls with the square of the span. */
    if (deviation.excess > 1)
      n_parts = (guint) CLAMP (ceil (sqrt (deviation.excess)), 2, most_parts);
    else
      accept (planner, deviation);
  }
  if (n_parts == 1) {
    g_array_append_val (planner->sampling->times, end);
    return TRUE;
  }

  if (!plug_gltf_spend_on_frames (planner->budget, n_parts - 1, planner->frame_cost, error))
    return FALSE;
  for (guint i = 0; i < n_parts; i++) {
    if (!follow_curve (planner, find_part_end (start, end, i, n_parts), error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
has_curves (const GArray *tracks)
{
  PLUG_FOR_ELEMENTS (const PlugTrack, track, tracks) {
    if (track->interpolation == PLUG_TRACK_CUBIC && !plug_track_is_constant (track))
      return TRUE;
  }
  return FALSE;
}

static gboolean
fill_between_keys (Planner *planner, const GArray *keys, GError **error)
{
  PlugSampling *sampling = planner->sampling;
  const double *times = &g_array_index (keys, double, 0);
  gboolean is_curved = has_curves (planner->tracks);
  double n_frames = 1;

  for (guint key = 1; key < keys->len; key++)
    n_frames += count_parts (times[key - 1], times[key], sampling->rate);
  if (!plug_gltf_spend_on_frames (planner->budget, n_frames, planner->frame_cost, error))
    return FALSE;

  g_array_append_val (sampling->times, times[0]);
  for (guint key = 1; key < keys->len; key++) {
    guint n_parts = (guint) count_parts (times[key - 1], times[key], sampling->rate);

    for (guint i = 0; i < n_parts; i++) {
      double end = find_part_end (times[key - 1], times[key], i, n_parts);

      if (!is_curved)
        g_array_append_val (sampling->times, end);
      else if (!follow_curve (planner, end, error))
        return FALSE;
    }
  }
  return TRUE;
}

gboolean
plug_sampling_plan (PlugSampling *sampling, GArray *tracks, PlugHeader *header,
    PlugGltfBudget *budget, GError **error)
{
  gsize n_values = header->n_values;
  guint frame_cost = header->n_nodes + header->n_values;
  g_autofree float *frames = g_new (float, 4 * n_values);
  g_autoptr (PlugPose) exact_pose = plug_pose_new (header);
  g_autoptr (PlugPose) blended_pose = plug_pose_new (header);
  g_autoptr (GArray) keys = plug_key_grid_collect (tracks, budget, frame_cost, error);
  Planner planner = { sampling, tracks, header, budget, frame_cost, frames, frames + n_values,
    frames + 2 * n_values, frames + 3 * n_values, exact_pose, blended_pose };

  *sampling = (PlugSampling){ .times = g_array_new (FALSE, FALSE, sizeof (double)) };
  if (keys == NULL)
    return FALSE;
  sampling->rate = plug_key_grid_find_rate (keys);
  merge_close_keys (&planner, keys);
  return fill_between_keys (&planner, keys, error);
}
