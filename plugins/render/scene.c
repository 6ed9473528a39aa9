#include "scene.h"

#include "model/frame.h"
#include "rig/bone-map.h"
#include "stand-in.h"

#define FARTHEST 1e12 /* metres; a point beyond this is a fault, and is not drawn */

static gboolean
faces_back (PlugPose *pose)
{
  int right_leg = plug_bone_on_side (PLUG_BONE_UPPER_LEG, PLUG_RIGHT);
  PlugBoneMap map;

  if (!plug_bone_map_load (pose->header, &map) || !plug_bone_map_has (&map, PLUG_BONE_UPPER_LEG) ||
      !plug_bone_map_has (&map, right_leg))
    return FALSE;
  plug_pose_update (pose, pose->header->defaults);
  return pose->world[map.nodes[PLUG_BONE_UPPER_LEG]].origin.x <
      pose->world[map.nodes[right_leg]].origin.x;
}

PlugScene *
plug_scene_new (PlugHeader *header)
{
  PlugScene *scene = g_new0 (PlugScene, 1);

  scene->pose = plug_pose_new (header);
  scene->faces_back = faces_back (scene->pose);
  scene->shown = g_new0 (gboolean, header->n_nodes);
  return scene;
}

void
plug_scene_free (PlugScene *scene)
{
  plug_pose_free (scene->pose);
  g_free (scene->roles);
  g_free (scene->offsets);
  g_free (scene->shown);
  g_free (scene);
}

void
plug_scene_update (PlugScene *scene, const float *frame)
{
  const PlugPose *pose = scene->pose;

  plug_pose_update (scene->pose, frame);
  if (scene->roles == NULL)
    scene->offsets = plug_stand_in_find_offsets (pose);
  if (scene->offsets != NULL)
    plug_stand_in_apply (scene->pose, scene->offsets);
  if (scene->roles == NULL)
    scene->roles = plug_roles_find (pose, frame);
  for (guint i = 0; i < pose->header->n_nodes; i++) {
    guint node = pose->order[i];
    int parent = pose->parents[node];

    scene->shown[node] = (parent == PLUG_NONE || scene->shown[parent]) &&
        plug_frame_is_active (pose->header, frame, (int) node) &&
        plug_vec_length (pose->world[node].origin) < FARTHEST;
  }
}
