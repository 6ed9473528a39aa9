#include "skeleton.h"

#include "rig/bones.h"

/* As fractions of a skeleton's reach, which for a person is about a metre. */
#define BONE_RADIUS 0.024
#define HEAD_RADIUS 0.098

#define SLENDERNESS 0.22 /* the greatest radius of a bone for its length, which thins fingers */
#define FAR_FADE 1.3

static double
bone_length (const PlugScene *scene, guint node)
{
  const PlugAffine *world = scene->pose->world;

  return plug_vec_length (
      plug_vec_subtract (world[node].origin, world[scene->roles[node].from].origin));
}

static gboolean
is_shown_bone (const PlugScene *scene, guint node)
{
  return scene->shown[node] && scene->roles[node].role == PLUG_ROLE_BONE &&
      scene->shown[scene->roles[node].from];
}

/* The length of the longest chain of bones. Unlike a height, it is the same in any posture. */
static double
measure_reach (const PlugScene *scene)
{
  const PlugPose *pose = scene->pose;
  g_autofree double *reaches = g_new0 (double, pose->header->n_nodes);
  double longest = 0;

  for (guint i = 0; i < pose->header->n_nodes; i++) {
    guint node = pose->order[i];

    if (is_shown_bone (scene, node))
      reaches[node] = reaches[scene->roles[node].from] + bone_length (scene, node);
    longest = MAX (longest, reaches[node]);
  }
  return longest;
}

static PlugVec
step_towards (PlugVec from, PlugVec direction, double distance)
{
  double length = plug_vec_length (direction);

  return length > 0 && isfinite (length)
      ? plug_vec_add (from, plug_vec_scale (direction, distance / length))
      : from;
}

/* The point at @distance from a head's joint, which is at its base, or from an ankle. */
static PlugVec
find_end (const PlugScene *scene, guint node, double distance)
{
  const PlugAffine *joint = &scene->pose->world[node];

  return step_towards (
      joint->origin, plug_affine_turn (joint, scene->roles[node].towards), distance);
}

GArray *
plug_skeleton_find_limbs (const PlugScene *scene)
{
  const PlugColor colors[] = { [PLUG_LEFT] = PLUG_COLOR_LEFT, [PLUG_RIGHT] = PLUG_COLOR_RIGHT };
  const PlugPose *pose = scene->pose;
  GArray *limbs = g_array_new (FALSE, FALSE, sizeof (PlugLimb));
  double reach = measure_reach (scene);

  for (guint i = 0; reach > 0 && i < pose->header->n_nodes; i++) {
    const PlugNodeRole *node = &scene->roles[i];

    if (!is_shown_bone (scene, i))
      continue;

    double length = bone_length (scene, i);
    PlugLimb limb = { pose->world[node->from].origin, pose->world[i].origin,
      fmin (BONE_RADIUS * reach, SLENDERNESS * length),
      node->side != PLUG_NONE ? colors[node->side] : PLUG_COLOR_BRIGHT };

    g_array_append_val (limbs, limb);
    if (node->is_head) {
      limb.radius = HEAD_RADIUS * reach;
      limb.from = limb.to = find_end (scene, i, 0.7 * limb.radius);
      g_array_append_val (limbs, limb);
    } else if (node->is_ankle) {
      limb.from = find_end (scene, i, 0.36 * length);
      g_array_append_val (limbs, limb);
    }
  }
  return limbs;
}

static int
compare_far_first (gconstpointer a, gconstpointer b, gpointer back)
{
  const PlugLimb *first = a;
  const PlugLimb *second = b;
  double nearer = plug_vec_dot (*(const PlugVec *) back,
      plug_vec_subtract (
          plug_vec_add (first->from, first->to), plug_vec_add (second->from, second->to)));

  return (nearer > 0) - (nearer < 0);
}

/* Adds a line with round ends, as wide at each as @radius looks there, and @grown by some pixels.
 */
static void
add_capsule (cairo_t *cr, PlugSpot from, PlugSpot to, double radius, double grown)
{
  double side = atan2 (to.y - from.y, to.x - from.x) + G_PI / 2;

  if (from.scale == 0 || to.scale == 0 || radius == 0)
    return;
  cairo_new_sub_path (cr);
  cairo_arc (cr, from.x, from.y, radius * from.scale + grown, side, side + G_PI);
  cairo_arc (cr, to.x, to.y, radius * to.scale + grown, side + G_PI, side + 2 * G_PI);
  cairo_close_path (cr);
}

/* The light is high, and a little to the left of the camera. */
static PlugSpot
project_shadow (const PlugCamera *camera, PlugVec point)
{
  double lean = (point.y - camera->ground) * copysign (1, camera->back.z);

  return plug_camera_project (
      camera, (PlugVec){ point.x + 0.3 * lean, camera->ground, point.z - 0.42 * lean });
}

static void
draw_limb (cairo_t *cr, const PlugCamera *camera, const PlugLimb *limb)
{
  PlugSpot from = plug_camera_project (camera, limb->from);
  PlugSpot to = plug_camera_project (camera, limb->to);
  double fade = FAR_FADE * ((from.depth + to.depth) / 2 - 0.42);
  PlugColor color = plug_color_mix (limb->color, PLUG_COLOR_BACKGROUND, CLAMP (fade, 0, 0.6));

  add_capsule (cr, from, to, limb->radius, camera->focal_length / 600);
  plug_paint_color (cr, PLUG_COLOR_PANEL, 0.9);
  cairo_fill (cr);
  add_capsule (cr, from, to, limb->radius, 0.3);
  plug_paint_color (cr, color, 1);
  cairo_fill (cr);
}

void
plug_skeleton_draw (GArray *limbs, cairo_t *cr, const PlugCamera *camera)
{
  g_array_sort_with_data (limbs, compare_far_first, (gpointer) &camera->back);
  for (guint i = 0; i < limbs->len; i++) {
    const PlugLimb *limb = &g_array_index (limbs, PlugLimb, i);

    add_capsule (cr, project_shadow (camera, limb->from), project_shadow (camera, limb->to),
        0.75 * limb->radius, 0);
  }
  cairo_set_source_rgba (cr, 0, 0, 0, 0.3);
  cairo_fill (cr);

  for (guint i = 0; i < limbs->len; i++)
    draw_limb (cr, camera, &g_array_index (limbs, PlugLimb, i));
}
