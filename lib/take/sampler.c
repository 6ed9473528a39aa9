#include "base/error.h"
#include "model/frame.h"
#include "model/pose.h"
#include "take/frame-cache.h"
#include "take/take.h"

#include <plug/sampler.h>
#include <string.h>

struct _PlugSampler {
  PlugTake *take;
  PlugHeader *header;
  const PlugSourceStream *stream;
  PlugFrameCache *cache;
  float *values;
  PlugPose *pose; /* worked out only when it is asked for */
  gboolean pose_is_current;
};

PlugSampler *
plug_sampler_new (PlugTake *take, int stream, GError **error)
{
  g_return_val_if_fail (take != NULL, NULL);

  const GPtrArray *streams = take->source->streams;
  const PlugSourceStream *info = (guint) stream < streams->len ? streams->pdata[stream] : NULL;

  if (info == NULL || info->header == NULL) {
    plug_set_error (error, PLUG_ERROR_NOT_FOUND, "there is no such stream of animation");
    plug_take_prefix_error (take, error);
    return NULL;
  }

  PlugSampler *sampler = g_new0 (PlugSampler, 1);
  PlugHeader *header = info->header;

  sampler->take = plug_take_ref (take);
  sampler->header = header;
  sampler->stream = info;
  sampler->cache = plug_frame_cache_new (take->source, info);
  sampler->values = g_memdup2 (header->defaults, (header->n_values + 1) * sizeof (float));
  sampler->pose = plug_pose_new (header);
  return sampler;
}

void
plug_sampler_free (PlugSampler *sampler)
{
  g_return_if_fail (sampler != NULL);

  plug_pose_free (sampler->pose);
  plug_frame_cache_free (sampler->cache);
  plug_take_unref (sampler->take);
  g_free (sampler->values);
  g_free (sampler);
}

static const PlugGap *
find_gap_after (const PlugClip *clip, guint frame)
{
  for (guint i = 0; i < clip->n_gaps && clip->gaps[i].next_frame <= frame + 1; i++) {
    if (clip->gaps[i].next_frame == frame + 1)
      return &clip->gaps[i];
  }
  return NULL;
}

/* @frame is the last one at or before @time. */
static PlugSampleResult
sample_from (PlugSampler *sampler, guint frame, guint64 time)
{
  const PlugClip *clip = sampler->cache->clip;
  const PlugGap *gap = find_gap_after (clip, frame);
  const float *values = plug_clip_frame (clip, frame);
  gboolean is_last = frame + 1 == clip->n_frames;

  if (gap == NULL && !is_last) {
    plug_frame_interpolate (sampler->header, values, plug_clip_frame (clip, frame + 1),
        (double) (time - clip->times[frame]) /
            (double) (clip->times[frame + 1] - clip->times[frame]),
        sampler->values);
    return PLUG_SAMPLE_MEASURED;
  }

  memcpy (sampler->values, values, clip->n_values * sizeof (float));
  if (time == clip->times[frame] || time < (gap != NULL ? gap->time : clip->end))
    return PLUG_SAMPLE_MEASURED;
  return is_last && time >= sampler->stream->end ? PLUG_SAMPLE_AFTER_END : PLUG_SAMPLE_IN_GAP;
}

PlugSampleResult
plug_sampler_sample (PlugSampler *sampler, gint64 time, GError **error)
{
  g_return_val_if_fail (sampler != NULL, PLUG_SAMPLE_FAILED);

  if (!plug_frame_cache_cover (sampler->cache, (guint64) MAX (time, 0), error)) {
    plug_take_prefix_error (sampler->take, error);
    return PLUG_SAMPLE_FAILED;
  }

  const PlugClip *clip = sampler->cache->clip;
  guint n_earlier = time >= 0 ? plug_frame_cache_count_frames (sampler->cache, (guint64) time) : 0;

  sampler->pose_is_current = FALSE;
  if (n_earlier > 0)
    return sample_from (sampler, n_earlier - 1, (guint64) time);
  memcpy (sampler->values, clip->n_frames > 0 ? clip->values : sampler->header->defaults,
      clip->n_values * sizeof (float));
  /* A stream can begin with a gap. */
  if (time >= 0 && (guint64) time >= sampler->stream->start &&
      (guint64) time < sampler->stream->end)
    return PLUG_SAMPLE_IN_GAP;
  return PLUG_SAMPLE_BEFORE_START;
}

const float *
plug_sampler_get_values (const PlugSampler *sampler)
{
  g_return_val_if_fail (sampler != NULL, NULL);

  return sampler->values;
}

static gboolean
has_node (const PlugSampler *sampler, int node)
{
  return sampler != NULL && (guint) node < sampler->header->n_nodes;
}

void
plug_sampler_get_local (const PlugSampler *sampler, int node, PlugTransform *local)
{
  g_return_if_fail (has_node (sampler, node) && local != NULL);

  *local = plug_frame_get_local (sampler->header, sampler->values, node);
}

static const PlugAffine *
find_world (PlugSampler *sampler, int node)
{
  if (!sampler->pose_is_current)
    plug_pose_update (sampler->pose, sampler->values);
  sampler->pose_is_current = TRUE;
  return &sampler->pose->world[node];
}

void
plug_sampler_get_world (PlugSampler *sampler, int node, PlugTransform *world)
{
  g_return_if_fail (has_node (sampler, node) && world != NULL);

  *world = plug_affine_to_transform (find_world (sampler, node));
}

void
plug_sampler_get_world_matrix (PlugSampler *sampler, int node, float matrix[16])
{
  g_return_if_fail (has_node (sampler, node) && matrix != NULL);

  const PlugAffine *world = find_world (sampler, node);

  for (gsize column = 0; column < 4; column++) {
    plug_vec_store (column < 3 ? world->axis[column] : world->origin, matrix + column * 4);
    matrix[column * 4 + 3] = column < 3 ? 0 : 1;
  }
}
