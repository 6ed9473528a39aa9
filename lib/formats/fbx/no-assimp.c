/* Takes the place of assimp.c in a build without assimp. */
#include "formats/fbx/assimp.h"

#include "base/error.h"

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
