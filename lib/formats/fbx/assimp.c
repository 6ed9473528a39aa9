/* assimp is loaded on first use. Linking it would slow the start of every program that uses Plug,
 * and few of them read FBX. */
#include "formats/fbx/assimp.h"

#include "base/error.h"
#include "formats/bvh/euler.h"
#include "formats/fbx/assimp-config.h"

#ifdef ASSIMP_LIBRARY

#include <assimp/cimport.h>
#include <assimp/config.h>
#include <assimp/scene.h>
#include <gmodule.h>

/* This bounds the time and memory of one import. */
#define NODES_AT_ONCE 256

/* clang-format off */
#define FUNCTIONS(ROW) \
  ROW (aiCreatePropertyStore) \
  ROW (aiSetImportPropertyInteger) \
  ROW (aiReleasePropertyStore) \
  ROW (aiImportFileFromMemoryWithProperties) \
  ROW (aiGetErrorString) \
  ROW (aiReleaseImport)
/* clang-format on */

#define DECLARE(name) __typeof__ (name) *(name);
#define FIND(name) &&g_module_symbol (module, #name, (gpointer *) &assimp.name)

static struct {
  FUNCTIONS (DECLARE)
} assimp;

/* Its C interface keeps the last error in a global. */
static GMutex assimp_lock;

/* Returns what went wrong, or NULL. */
static gpointer
load (gpointer unused)
{
  GModule *module = g_module_open (ASSIMP_FOLDER "/" ASSIMP_LIBRARY, G_MODULE_BIND_MASK);

  if (module == NULL)
    module = g_module_open (ASSIMP_LIBRARY, G_MODULE_BIND_MASK);
  return module != NULL FUNCTIONS (FIND) ? NULL : g_strdup (g_module_error ());
}

gboolean
plug_fbx_load_assimp (GError **error)
{
  static GOnce once = G_ONCE_INIT;
  const char *failure = g_once (&once, load, NULL);

  return failure == NULL ||
      plug_fail (error, PLUG_ERROR_UNSUPPORTED,
          "this is an FBX file, and assimp, which reads them, is not installed (%s)", failure);
}

static const struct aiScene *
import (GBytes *file, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&assimp_lock);
  struct aiPropertyStore *options = assimp.aiCreatePropertyStore ();

  assimp.aiSetImportPropertyInteger (options, AI_CONFIG_IMPORT_FBX_PRESERVE_PIVOTS, FALSE);
  assimp.aiSetImportPropertyInteger (
      options, AI_CONFIG_IMPORT_FBX_OPTIMIZE_EMPTY_ANIMATION_CURVES, FALSE);

  const struct aiScene *scene = assimp.aiImportFileFromMemoryWithProperties (
      g_bytes_get_data (file, NULL), (guint) g_bytes_get_size (file), 0, "fbx", options);

  assimp.aiReleasePropertyStore (options);
  if (scene == NULL)
    plug_set_error (error, PLUG_ERROR_INVALID, "assimp failed: %s", assimp.aiGetErrorString ());
  return scene;
}

static PlugVec
get_part (const PlugFbxNode *node, PlugFbxPart part)
{
  return (PlugVec){ node->parts[part][0], node->parts[part][1], node->parts[part][2] };
}

/* assimp gives a mirror as a negative scale along every axis, with a half turn to make up for it.
 * This undoes that, so that a scale that passes through 0 does not spin its node. */
static void
restore_mirror (const PlugFbxMover *mover, double time, PlugTransform *local)
{
  const PlugFbxChannel *channel = mover->motion.parts[PLUG_FBX_SCALING];
  guint n_flipped = 0;
  guint kept = 0;

  for (guint axis = 0; axis < 3; axis++) {
    double scale = channel != NULL ? plug_fbx_channel_evaluate (channel, axis, time)
                                   : mover->node->parts[PLUG_FBX_SCALING][axis];

    if ((scale <= -PLUG_FBX_MIN_SCALE) != (local->scale[axis] < 0))
      n_flipped++;
    else
      kept = axis;
    local->scale[axis] = (float) scale;
  }
  if (n_flipped > 0)
    plug_quat_store (
        plug_quat_multiply (plug_quat_load (local->rotation), plug_quat_about_axis (kept, G_PI)),
        local->rotation);
}

/* A point is scaled about one pivot and turned about another, and each step has an offset. */
static void
add_pivots (const PlugFbxNode *node, PlugQuat post_rotation, PlugTransform *local)
{
  PlugQuat turn = plug_quat_normalize (
      plug_quat_multiply (plug_quat_load (local->rotation), plug_quat_conjugate (post_rotation)));
  PlugVec pivot = get_part (node, PLUG_FBX_SCALING_PIVOT);
  PlugVec origin = { pivot.x * (1.0 - local->scale[0]), pivot.y * (1.0 - local->scale[1]),
    pivot.z * (1.0 - local->scale[2]) };

  origin = plug_vec_add (origin, get_part (node, PLUG_FBX_SCALING_OFFSET));
  pivot = get_part (node, PLUG_FBX_ROTATION_PIVOT);
  origin = plug_vec_add (pivot, plug_quat_rotate (turn, plug_vec_subtract (origin, pivot)));
  origin = plug_vec_add (origin, get_part (node, PLUG_FBX_ROTATION_OFFSET));
  plug_vec_store (plug_vec_add (origin, plug_vec_load (local->translation)), local->translation);
  plug_quat_store (turn, local->rotation);
}

/* Fills every @stride-th of @locals, and returns how many. */
static guint
copy_keys (const struct aiNodeAnim *keys, double ticks_per_second, const PlugFbxMover *mover,
    const double *times, guint n_times, PlugTransform *locals, gsize stride)
{
  guint n_keys = MIN (keys->mNumPositionKeys, MIN (keys->mNumRotationKeys, keys->mNumScalingKeys));
  const double *post = mover->node->parts[PLUG_FBX_POST_ROTATION];
  float post_rotation[4];
  guint frame = 0;

  plug_euler_to_rotation ("zyx", (const double[]){ post[2], post[1], post[0] }, post_rotation);
  for (guint i = 0; i < n_keys && frame < n_times; i++) {
    struct aiVector3D t = keys->mPositionKeys[i].mValue;
    struct aiQuaternion r = keys->mRotationKeys[i].mValue;
    struct aiVector3D s = keys->mScalingKeys[i].mValue;
    PlugTransform *local = &locals[frame * stride];

    if (fabs (keys->mRotationKeys[i].mTime / ticks_per_second - frame) > 1e-6)
      continue;
    *local = (PlugTransform){ { t.x, t.y, t.z }, { r.x, r.y, r.z, r.w }, { s.x, s.y, s.z } };
    restore_mirror (mover, times[frame++], local);
    add_pivots (mover->node, plug_quat_load (post_rotation), local);
  }
  return frame;
}

static gboolean
pose_some (const PlugFbxMover *movers, guint n_movers, const double *times, guint n_times,
    PlugTransform *locals, gsize stride, GError **error)
{
  g_autoptr (GBytes) file = plug_fbx_write_excerpt (movers, n_movers, times, n_times);
  const struct aiScene *scene = import (file, error);
  guint n_copied = 0;

  if (scene == NULL)
    return FALSE;

  const struct aiAnimation *animation = scene->mNumAnimations > 0 ? scene->mAnimations[0] : NULL;

  for (guint i = 0; animation != NULL && i < animation->mNumChannels; i++) {
    const struct aiNodeAnim *keys = animation->mChannels[i];
    guint64 index;

    if (g_ascii_string_to_unsigned (keys->mNodeName.data, 10, 0, n_movers - 1, &index, NULL))
      n_copied += copy_keys (
          keys, animation->mTicksPerSecond, &movers[index], times, n_times, locals + index, stride);
  }
  assimp.aiReleaseImport (scene);
  return n_copied == n_movers * n_times ||
      plug_fail (error, PLUG_ERROR_UNSUPPORTED, "assimp did not give a key for every frame");
}

PlugTransform *
plug_fbx_pose (const GArray *movers, const double *times, guint n_times, GError **error)
{
  g_autofree PlugTransform *locals = g_new0 (PlugTransform, (gsize) movers->len * n_times + 1);

  for (guint first = 0; first < movers->len; first += NODES_AT_ONCE) {
    if (!pose_some (&g_array_index (movers, PlugFbxMover, first),
            MIN (movers->len - first, NODES_AT_ONCE), times, n_times, locals + first, movers->len,
            error))
      return NULL;
  }
  return g_steal_pointer (&locals);
}

#else

gboolean
plug_fbx_load_assimp (GError **error)
{
  return plug_fail (error, PLUG_ERROR_UNSUPPORTED,
      "this is an FBX file, and Plug was built without assimp, which reads them; install "
      "libassimp-dev and build Plug again, or export the clip as glTF or BVH");
}

PlugTransform *
plug_fbx_pose (const GArray *movers, const double *times, guint n_times, GError **error)
{
  plug_fbx_load_assimp (error);
  return NULL;
}

#endif
