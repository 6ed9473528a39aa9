/* A camera that looks from a fixed direction, and follows its subject. */
#pragma once

#include "model/space.h"
#include "paint.h"

/* Start from zeros. */
typedef struct {
  PlugVec target;
  double ground; /* the height of the floor: 0, unless the subject has been well below that */
  double radius; /* of the ball round @target that is in view; 0 until there is a subject */

  /* Set by plug_camera_set_view(). */
  PlugVec right, up, back;
  double distance;
  double focal_length; /* pixels */
  double center_x, center_y;
} PlugCamera;

/* A point as the camera sees it. */
typedef struct {
  double x, y;
  double scale; /* pixels a metre at its distance, or 0 if it is out of sight */
  double depth; /* 0 at the front of the ball in view, 1 at its back */
} PlugSpot;

/* Moves towards framing @points for @elapsed seconds, which may be infinite. If they @are_loose,
 * points far from the rest are left out of view, and a floor close below is included. */
void plug_camera_follow (
    PlugCamera *camera, const PlugVec *points, guint n_points, gboolean are_loose, double elapsed);

/* Fits the view to @box, looking down by @pitch radians, from +Z or else @from_behind. */
void plug_camera_set_view (PlugCamera *camera, PlugBox box, double pitch, gboolean from_behind);

PlugSpot plug_camera_project (const PlugCamera *camera, PlugVec point);
