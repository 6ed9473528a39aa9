#include "render/scene.h"

#include "model/frame.h"
#include "render/floor.h"
#include "render/objects.h"
#include "render/skeleton.h"

#define SKELETON_PITCH 0.24
#define OBJECTS_PITCH 0.5
#define FARTHEST 1e12 /* metres; a point beyond this is a fault, and is not drawn */

PlugScene *
plug_scene_new (PlugHeader *header)
{
  PlugScene *scene = g_new0 (PlugScene, 1);

  scene->pose = plug_pose_new (header);
  scene->rig = plug_rig_guess (header);
  scene->haze = plug_floor_new_haze ();
  scene->shown = g_new0 (gboolean, header->n_nodes);
  return scene;
}

void
plug_scene_free (PlugScene *scene)
{
  plug_pose_free (scene->pose);
  g_free (scene->rig);
  cairo_pattern_destroy (scene->haze);
  g_free (scene->shown);
  g_free (scene);
}

static void
place_nodes (PlugScene *scene, const float *frame)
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

/* The points for the camera to follow: the skeletons or, lacking any, the objects. */
static GArray *
find_subject (const PlugScene *scene, const GArray *limbs)
{
  GArray *points = g_array_new (FALSE, FALSE, sizeof (PlugVec));

  for (guint i = 0; i < limbs->len; i++) {
    PlugLimb limb = g_array_index (limbs, PlugLimb, i);

    limb.to.y += limb.radius;
    g_array_append_val (points, limb.from);
    g_array_append_val (points, limb.to);
  }
  for (guint i = 0; limbs->len == 0 && i < scene->pose->header->n_nodes; i++) {
    if (scene->shown[i])
      g_array_append_val (points, scene->pose->world[i].origin);
  }
  return points;
}

void
plug_scene_draw (PlugScene *scene, cairo_t *cr, PlugBox box, PlugCamera *camera, const float *frame,
    double elapsed)
{
  place_nodes (scene, frame);

  g_autoptr (GArray) limbs = plug_skeleton_find_limbs (scene);
  g_autoptr (GArray) subject = find_subject (scene, limbs);

  plug_camera_follow (camera, (PlugVec *) subject->data, subject->len, limbs->len == 0, elapsed);
  plug_camera_aim (camera, box, limbs->len > 0 ? SKELETON_PITCH : OBJECTS_PITCH);
  plug_floor_draw (cr, box, camera, scene->haze);
  plug_objects_draw (scene, cr, box, camera);
  plug_skeleton_draw (limbs, cr, camera);
}
