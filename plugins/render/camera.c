#include "camera.h"

#include "base/arithmetic.h"

#include <stdlib.h>

#define YAW 0.6      /* radians round from straight in front */
#define DISTANCE 3.6 /* in radii */
#define MARGIN 1.2
#define MAX_SINKING 0.15 /* into the floor, in radii */
#define MIN_RADIUS 0.05  /* metres */
#define LONE_RADIUS 1.0  /* for a subject that is one point */
#define ROOM_HEIGHT 2.5  /* metres; objects below this are shown with the floor */
#define MAX_PIXELS 1e5   /* cairo's coordinates overflow not far beyond */

/* Time constants, in seconds. Vertical motion and zooming in are slower, to keep the view
 * steady. */
#define PAN_TIME 0.15
#define TILT_TIME 0.6
#define WIDEN_TIME 0.2
#define NARROW_TIME 4.0

#define N_SAMPLES 128
#define STRAY_FACTOR 4 /* times the median distance from the middle */

typedef struct {
  PlugVec center;
  double radius;
  double bottom; /* of the points in it */
} Ball;

static double
median (double *values, guint n_values)
{
  qsort (values, n_values, sizeof (double), plug_compare_doubles);
  return values[n_values / 2];
}

static double
distance_between (PlugVec a, PlugVec b)
{
  return plug_vec_length (plug_vec_subtract (a, b));
}

/* Where most of @points are, judged from a sample of them. */
static Ball
find_cluster (const PlugVec *points, guint n_points)
{
  guint n = MIN (n_points, N_SAMPLES);
  double x[N_SAMPLES];
  double y[N_SAMPLES];
  double z[N_SAMPLES];
  double distances[N_SAMPLES];
  guint n_apart = 0;

  for (guint i = 0; i < n; i++) {
    PlugVec point = points[(gsize) i * n_points / n];

    x[i] = point.x;
    y[i] = point.y;
    z[i] = point.z;
  }

  PlugVec center = { median (x, n), median (y, n), median (z, n) };

  /* Scenes have many empty objects in one place, which say nothing of their size. */
  for (guint i = 0; i < n; i++) {
    distances[n_apart] = distance_between (points[(gsize) i * n_points / n], center);
    n_apart += distances[n_apart] > MIN_RADIUS;
  }
  return (Ball){ .center = center,
    .radius = n_apart > 0 ? STRAY_FACTOR * median (distances, n_apart) : INFINITY };
}

/* A ball round those of @points that are in @cluster. */
static Ball
enclose (const PlugVec *points, guint n_points, Ball cluster)
{
  PlugVec low = { INFINITY, INFINITY, INFINITY };
  PlugVec high = plug_vec_scale (low, -1);

  for (const PlugVec *p = points; p < points + n_points; p++) {
    if (distance_between (*p, cluster.center) <= cluster.radius) {
      low = (PlugVec){ MIN (low.x, p->x), MIN (low.y, p->y), MIN (low.z, p->z) };
      high = (PlugVec){ MAX (high.x, p->x), MAX (high.y, p->y), MAX (high.z, p->z) };
    }
  }

  Ball ball = { plug_vec_scale (plug_vec_add (low, high), 0.5), 0, low.y };

  for (const PlugVec *p = points; p < points + n_points; p++) {
    if (distance_between (*p, cluster.center) <= cluster.radius)
      ball.radius = fmax (ball.radius, distance_between (*p, ball.center));
  }
  if (ball.radius < MIN_RADIUS)
    ball.radius = LONE_RADIUS;
  return ball;
}

/* A headset and its controllers make sense only above the floor that their wearer stands on. */
static Ball
include_floor (Ball ball, double ground)
{
  double clearance = ball.center.y - ball.radius - ground;

  if (clearance > 0 && ball.center.y - ground < ROOM_HEIGHT) {
    ball.center.y -= clearance / 2;
    ball.radius += clearance / 2;
  }
  return ball;
}

static double
approach (double from, double to, double elapsed, double time)
{
  return to + (from - to) * exp (-elapsed / time);
}

void
plug_camera_follow (
    PlugCamera *camera, const PlugVec *points, guint n_points, gboolean are_loose, double elapsed)
{
  Ball subject = { { 0, LONE_RADIUS / 2, 0 }, LONE_RADIUS, 0 };
  PlugVec *target = &camera->target;

  if (n_points > 0 && are_loose)
    subject =
        include_floor (enclose (points, n_points, find_cluster (points, n_points)), camera->ground);
  else if (n_points > 0)
    subject = enclose (points, n_points, (Ball){ .radius = INFINITY });
  else if (camera->radius > 0)
    return;

  /* Cut to a subject that has jumped. */
  if (camera->radius == 0 || distance_between (*target, subject.center) > 2 * camera->radius)
    elapsed = INFINITY;
  target->x = approach (target->x, subject.center.x, elapsed, PAN_TIME);
  target->y = approach (target->y, subject.center.y, elapsed, TILT_TIME);
  target->z = approach (target->z, subject.center.z, elapsed, PAN_TIME);
  /* Some recordings keep the hips or the head at a height of 0. */
  if (subject.bottom < camera->ground - MAX_SINKING * subject.radius)
    camera->ground = subject.bottom;
  subject.radius += fabs (target->y - subject.center.y);
  camera->radius = approach (camera->radius, subject.radius, elapsed,
      subject.radius > camera->radius ? WIDEN_TIME : NARROW_TIME);
}

void
plug_camera_set_view (PlugCamera *camera, PlugBox box, double pitch, gboolean from_behind)
{
  double yaw = from_behind ? YAW + G_PI : YAW;

  camera->back = (PlugVec){ sin (yaw) * cos (pitch), sin (pitch), cos (yaw) * cos (pitch) };
  camera->right = (PlugVec){ cos (yaw), 0, -sin (yaw) };
  camera->up = plug_vec_cross (camera->back, camera->right);
  camera->distance = DISTANCE * camera->radius;
  camera->focal_length = DISTANCE * MIN (box.width, box.height) / (2 * MARGIN);
  camera->center_x = box.x + box.width / 2;
  camera->center_y = box.y + box.height / 2;
}

PlugSpot
plug_camera_project (const PlugCamera *camera, PlugVec point)
{
  PlugVec offset = plug_vec_subtract (point, camera->target);
  double nearer = plug_vec_dot (offset, camera->back);
  double scale = camera->focal_length / (camera->distance - nearer);
  PlugSpot spot = {
    camera->center_x + scale * plug_vec_dot (offset, camera->right),
    camera->center_y - scale * plug_vec_dot (offset, camera->up),
    scale,
    CLAMP (0.5 - nearer / (2 * camera->radius), 0, 1),
  };

  if (nearer < 0.95 * camera->distance && fabs (spot.x) + fabs (spot.y) < MAX_PIXELS)
    return spot;
  return (PlugSpot){ 0 };
}
