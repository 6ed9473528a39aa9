/* Which bone each node of a skeleton moves with.
 *
 * Most hang from a bone. But Rigify hangs a face from controls that only its constraints move, and
 * clothes may come on a second copy of the skeleton. Such stray nodes would stay behind as the body
 * walks off, so each is given the bone that it lies on. */
#pragma once

#include "retarget/body.h"

/* Returns a bone or -1 for each node. @world is the rest pose of the nodes, and @rest that of the
 * bones, normalised. Free the result with g_free(). */
int *plug_find_carriers (const PlugHeader *skeleton, const PlugAffine *world,
    const PlugBoneMap *map, const PlugBody *rest);
