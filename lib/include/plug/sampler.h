/* A sampler gives the pose of one stream of a take, at any time and in any order:
 *
 *   if (plug_sampler_sample (sampler, now, &error) != PLUG_SAMPLE_FAILED)
 *     plug_sampler_get_world (sampler, head, &transform);
 *
 * It decodes a chunk at a time. While the time stays within one chunk, it neither allocates nor
 * reads the file. Nodes and properties are those of plug_take_get_stream_header().
 *
 * Threads: one thread uses a sampler at a time. Samplers that share a take are independent.
 */
#pragma once

#include <plug/take.h>

G_BEGIN_DECLS

typedef enum {
  PLUG_SAMPLE_FAILED,       /* the error says why; the pose is as it was */
  PLUG_SAMPLE_MEASURED,     /* on a frame, or interpolated between two */
  PLUG_SAMPLE_BEFORE_START, /* the pose is the first frame's, or the defaults if there is none */
  PLUG_SAMPLE_IN_GAP,    /* nothing was measured, or it is lost: the last pose is held, if there is
                          * one, and otherwise as before the start */
  PLUG_SAMPLE_AFTER_END, /* the last pose is held */
} PlugSampleResult;

typedef struct _PlugSampler PlugSampler;

/* Keeps a reference to @take. NULL if @stream is PLUG_NONE or is not animation. */
PLUG_API PlugSampler *plug_sampler_new (PlugTake *take, int stream, GError **error);
PLUG_API void plug_sampler_free (PlugSampler *sampler);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugSampler, plug_sampler_free)

/* Moves to @time, in nanoseconds from the start of the take. */
PLUG_API PlugSampleResult plug_sampler_sample (PlugSampler *sampler, gint64 time, GError **error);

/* The rest describe the last sample. */

/* The whole frame. It belongs to @sampler, and the next sample overwrites it. */
PLUG_API const float *plug_sampler_get_values (const PlugSampler *sampler);

/* A node relative to its parent, and in the world. */
PLUG_API void plug_sampler_get_local (const PlugSampler *sampler, int node, PlugTransform *local);
PLUG_API void plug_sampler_get_world (PlugSampler *sampler, int node, PlugTransform *world);

/* The world transform column by column, as OpenGL and glTF have it. Unlike a PlugTransform, it can
 * hold the shear that an unevenly scaled parent causes. */
PLUG_API void plug_sampler_get_world_matrix (PlugSampler *sampler, int node, float matrix[16]);

G_END_DECLS
