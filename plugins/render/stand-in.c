#include "stand-in.h"

#include "retarget/normalised.h"

#define MAX_SPREAD 0.001 /* metres */

static gboolean
is_collapsed (const PlugPose *pose, const PlugBoneMap *map)
{
  int first = PLUG_NONE;
  guint n_bones = 0;

  for (int bone = PLUG_BONE_SPINE; bone < PLUG_N_BONES; bone++) {
    if (!plug_bone_map_has (map, bone))
      continue;
    if (n_bones++ == 0)
      first = map->nodes[bone];
    if (plug_vec_length (plug_vec_subtract (
            pose->world[map->nodes[bone]].origin, pose->world[first].origin)) > MAX_SPREAD)
      return FALSE;
  }
  return n_bones > 1 && plug_bone_map_has (map, PLUG_BONE_HIPS);
}

PlugVec *
plug_stand_in_find_offsets (const PlugPose *pose)
{
  PlugBoneMap map;

  for (int bone = 0; bone < PLUG_N_BONES; bone++)
    map.nodes[bone] = plug_header_find_node (pose->header, plug_bones[bone].unity_name);
  if (!is_collapsed (pose, &map))
    return NULL;

  g_autoptr (PlugHeader) no_character = plug_header_new ("");

  plug_header_seal (no_character, NULL);

  g_autoptr (PlugCharacter) adult = plug_character_new_normalised (no_character);
  g_autoptr (PlugPose) rest = plug_pose_new (adult->skeleton);
  PlugVec *offsets = g_new0 (PlugVec, pose->header->n_nodes);

  plug_pose_update (rest, adult->skeleton->defaults);
  for (int bone = PLUG_BONE_SPINE; bone < PLUG_N_BONES; bone++) {
    int parent = plug_bone_map_get_parent (&map, bone);

    if (plug_bone_map_has (&map, bone))
      offsets[map.nodes[bone]] = plug_vec_subtract (
          rest->world[adult->map.nodes[bone]].origin, rest->world[adult->map.nodes[parent]].origin);
  }
  return offsets;
}

void
plug_stand_in_apply (PlugPose *pose, const PlugVec *offsets)
{
  g_autofree PlugVec *shifts = g_new0 (PlugVec, pose->header->n_nodes);

  for (guint i = 0; i < pose->header->n_nodes; i++) {
    guint node = pose->order[i];
    int parent = pose->parents[node];

    if (parent == PLUG_NONE)
      continue;
    shifts[node] =
        plug_vec_add (shifts[parent], plug_affine_turn (&pose->world[parent], offsets[node]));
    pose->world[node].origin = plug_vec_add (pose->world[node].origin, shifts[node]);
  }
}
