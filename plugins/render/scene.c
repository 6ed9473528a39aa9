#include "scene.h"

#include "model/frame.h"

#define FARTHEST 1e12 /* metres; a point beyond this is a fault, and is not drawn */

PlugScene *
plug_scene_new (PlugHeader *header)
{
  PlugScene *scene = g_new0 (PlugScene, 1);

  scene->pose = plug_pose_new (header);
  scene->roles = plug_roles_guess (header);
  scene->shown = g_new0 (gboolean, header->n_nodes);
  return scene;
}

void
plug_scene_free (PlugScene *scene)
{
  plug_pose_free (scene->pose);
  g_free (scene->roles);
  g_free (scene->shown);
  g_free (scene);
}

void
plug_scene_update (PlugScene *scene, const float *frame)
{
  const PlugPose *pose = scene->pose;

  plug_pose_update (scene->pose, frame);
  for (guint i = 0; i < pose->header->n_nodes; i++) {
    guint node = pose->order[i];
    int parent = pose->parents[node];

    scene->shown[node] = (parent == PLUG_NONE || scene->shown[parent]) &&
        plug_frame_is_active (pose->header, frame, (int) node) &&
        plug_vec_length (pose->world[node].origin) < FARTHEST;
  }
}
