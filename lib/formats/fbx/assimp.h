/* Turning FBX's angles and keys into transforms, with assimp. */
#pragma once

#include "formats/fbx/excerpt.h"

/* Loads assimp if that has not been done, or says why FBX cannot be read. */
gboolean plug_fbx_load_assimp (GError **error);

/* Comes after that. Gives, for each of @times in turn, a local transform for each PlugFbxMover of
 * @movers, in the file's axes and units. Free with g_free(). */
PlugTransform *plug_fbx_pose (
    const GArray *movers, const double *times, guint n_times, GError **error);
