#include "retarget/carriers.h"

/* These are in parts of the trunk's length. */
#define SAME_PLACE 0.002
#define MAX_DISTANCE 0.6 /* from a bone; what is further off is not part of the body */
#define END_LENGTH 0.3   /* of the head, a hand or a foot */

typedef struct {
  const PlugHeader *skeleton;
  const PlugAffine *world;
  const PlugBoneMap *map;
  const PlugBody *rest;
  double trunk_length;
  PlugVec ends[PLUG_N_BONES];
} Search;

/* Where a bone ends: at the next of its chain, or else a little way on. */
static PlugVec
find_end (const Search *search, int bone)
{
  int kind = plug_bone_get_kind (bone);
  int next = bone + 1;
  PlugVec direction = plug_bone_get_direction (bone);

  if (kind < PLUG_BONE_HEAD) {
    while (next < PLUG_BONE_HEAD && !plug_bone_map_has (search->map, next))
      next++;
  }
  if (plug_bone_map_has (search->map, next) &&
      (kind < PLUG_BONE_HEAD || kind == PLUG_BONE_SHOULDER || plug_bone_is_limb (bone)))
    return search->rest->position[next];

  if (kind <= PLUG_BONE_HEAD)
    direction = PLUG_UPWARD;
  else if (kind == PLUG_BONE_FOOT)
    direction = PLUG_FORWARD;
  return plug_vec_add (search->rest->position[bone],
      plug_vec_scale (plug_quat_rotate (search->rest->rotation[bone], direction),
          END_LENGTH * search->trunk_length));
}

/* Bones that are too small or too particular to carry what merely lies near them. */
static gboolean
is_detail (int bone)
{
  int kind = plug_bone_get_kind (bone);

  return kind == PLUG_BONE_JAW || kind == PLUG_BONE_EYE || kind == PLUG_BONE_TOES ||
      plug_bone_is_finger (bone);
}

static double
get_distance_to_segment (PlugVec point, PlugVec start, PlugVec end)
{
  PlugVec along = plug_vec_subtract (end, start);
  double squared = plug_vec_dot (along, along);
  double part = squared > 0 ? plug_vec_dot (plug_vec_subtract (point, start), along) / squared : 0;

  return plug_vec_distance (point, plug_vec_mix (start, end, CLAMP (part, 0, 1)));
}

static int
find_nearest (const Search *search, PlugVec point)
{
  const PlugVec *joints = search->rest->position;
  double least = MAX_DISTANCE * search->trunk_length;
  int nearest = -1;

  PLUG_FOR_BONES (bone, search->map) {
    double distance = get_distance_to_segment (point, joints[bone], search->ends[bone]);

    if (!is_detail (bone) && distance < least) {
      least = distance;
      nearest = bone;
    }
  }
  /* A chin hangs in front of the neck, and belongs to the head. */
  if (nearest == PLUG_BONE_NECK && plug_bone_map_has (search->map, PLUG_BONE_HEAD) &&
      point.y > plug_vec_mix (joints[PLUG_BONE_NECK], joints[PLUG_BONE_HEAD], 0.3).y)
    return PLUG_BONE_HEAD;
  return nearest;
}

/* The bone whose joint is at @node, or -1. Of several, it is the one of that name, or else the
 * last.
 */
static int
find_twin (const Search *search, guint node)
{
  const PlugNode *nodes = search->skeleton->nodes;
  int twin = -1;

  PLUG_FOR_BONES (bone, search->map) {
    if (plug_vec_distance (search->world[node].origin, search->rest->position[bone]) >=
        SAME_PLACE * search->trunk_length)
      continue;
    twin = bone;
    if (g_str_equal (nodes[node].name, nodes[search->map->nodes[bone]].name))
      break;
  }
  return twin;
}

static int
adopt (const Search *search, guint node, int inherited)
{
  PlugVec point = search->world[node].origin;
  int twin = find_twin (search, node);

  if (twin >= 0 || inherited >= 0)
    return twin >= 0 ? twin : inherited;
  /* A node at the origin only groups others, although the feet are near. */
  return plug_vec_length (point) > SAME_PLACE * search->trunk_length ? find_nearest (search, point)
                                                                     : -1;
}

int *
plug_find_carriers (const PlugHeader *skeleton, const PlugAffine *world, const PlugBoneMap *map,
    const PlugBody *rest)
{
  Search search = { skeleton, world, map, rest, .trunk_length = 0 };
  int *carriers = g_new (int, skeleton->n_nodes + 1);
  /* By node: it is a bone, hangs from one, or holds the whole body. */
  g_autofree gboolean *is_placed = g_new0 (gboolean, skeleton->n_nodes + 1);

  for (int bone = PLUG_BONE_SPINE; bone <= PLUG_BONE_HEAD; bone++) {
    if (plug_bone_map_has (map, bone))
      search.trunk_length =
          plug_vec_distance (plug_body_get_pelvis (rest, map), rest->position[bone]);
  }
  for (guint i = 0; i < skeleton->n_nodes; i++)
    carriers[i] = -1;
  for (int node = map->nodes[PLUG_BONE_HIPS]; node != PLUG_NONE;
       node = skeleton->nodes[node].parent)
    is_placed[node] = TRUE;
  PLUG_FOR_BONES (bone, map) {
    search.ends[bone] = find_end (&search, bone);
    carriers[map->nodes[bone]] = bone;
    is_placed[map->nodes[bone]] = TRUE;
  }

  for (guint i = 0; i < skeleton->n_nodes; i++) {
    guint node = skeleton->order[i];
    int parent = skeleton->nodes[node].parent;
    int inherited = parent != PLUG_NONE ? carriers[parent] : -1;

    if (is_placed[node])
      continue;
    is_placed[node] = inherited >= 0 && is_placed[parent];
    carriers[node] = is_placed[node] ? inherited : adopt (&search, node, inherited);
  }
  return carriers;
}
