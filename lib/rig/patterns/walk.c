/* A figure that walks round a circle, talking. At rest it stands in a T and faces +Z. */
#include "model/frame.h"
#include "model/space.h"
#include "rig/avatar-bones.h"
#include "rig/face.h"
#include "rig/patterns/parts.h"

/* In metres. */
#define THIGH 0.43
#define SHIN 0.42
#define ANKLE_HEIGHT 0.08
#define HIP_DROP 0.05 /* from Hips down to the top of a leg */
#define STRIDE 1.15   /* two steps */
#define REACH 0.27    /* how far ahead of the hips a heel lands */
#define RADIUS 4.0

#define STRIDE_SECONDS 1.1
#define STANCE 0.6 /* the part of a stride for which a foot is on the ground */

/* Nodes: the root, then plug_avatar_bones. */
enum {
  ROOT,
  HIPS,
  SPINE,
  SPINE1,
  SPINE2,
  NECK,
  HEAD,
  LEFT_SHOULDER,
  RIGHT_SHOULDER = LEFT_SHOULDER + 4,
  LEFT_UP_LEG = RIGHT_SHOULDER + 4,
  RIGHT_UP_LEG = LEFT_UP_LEG + 3,
};

static const PlugVec offsets[PLUG_AVATAR_N_BONES] = {
  { 0, ANKLE_HEIGHT + SHIN + THIGH + HIP_DROP, 0 },
  { 0, 0.10, 0 },
  { 0, 0.12, 0 },
  { 0, 0.13, 0 },
  { 0, 0.16, 0 },
  { 0, 0.09, 0.01 },
  { 0.05, 0.11, 0 },
  { 0.13, 0, 0 },
  { 0.28, 0, 0 },
  { 0.26, 0, 0 },
  { -0.05, 0.11, 0 },
  { -0.13, 0, 0 },
  { -0.28, 0, 0 },
  { -0.26, 0, 0 },
  { 0.09, -HIP_DROP, 0 },
  { 0, -THIGH, 0 },
  { 0, -SHIN, 0 },
  { -0.09, -HIP_DROP, 0 },
  { 0, -THIGH, 0 },
  { 0, -SHIN, 0 },
};

static const char *const shapes[] = { "JawOpen", "EyeBlinkLeft", "EyeBlinkRight", "MouthSmileLeft",
  "MouthSmileRight", "BrowInnerUp" };

void
plug_walk_describe (PlugHeader *header)
{
  plug_header_add_node (header, "Root", PLUG_NONE, NULL);
  for (guint i = 0; i < PLUG_AVATAR_N_BONES; i++) {
    PlugTransform rest = PLUG_TRANSFORM_IDENTITY;

    plug_vec_store (offsets[i], rest.translation);
    plug_header_add_node (
        header, plug_avatar_bones[i].name, HIPS + plug_avatar_bones[i].parent, &rest);
  }
  for (int node = 0; node < (int) header->n_nodes; node++) {
    if (node <= HIPS)
      plug_header_add_motion (header, node, PLUG_KIND_TRANSLATION);
    plug_header_add_motion (header, node, PLUG_KIND_ROTATION);
  }
  for (guint i = 0; i < G_N_ELEMENTS (shapes); i++)
    plug_header_add_value (header, shapes[i], PLUG_KIND_SCALAR, PLUG_NONE, 0);
}

/* Turns about Z, then X, then Y. */
static PlugQuat
turn (double x, double y, double z)
{
  return plug_quat_multiply (plug_quat_about_axis (1, y),
      plug_quat_multiply (plug_quat_about_axis (0, x), plug_quat_about_axis (2, z)));
}

static void
set_rotation (const PlugHeader *header, float *frame, int node, PlugQuat rotation)
{
  plug_quat_store (rotation, frame + header->properties[header->nodes[node].rotation].offset);
}

static void
set_translation (const PlugHeader *header, float *frame, int node, PlugVec translation)
{
  plug_vec_store (translation, frame + header->properties[header->nodes[node].translation].offset);
}

/* Rises from 0 at @start to 1 at @peak, and falls back by @end. */
static double
hump (double x, double start, double peak, double end)
{
  return plug_smooth_step ((x - start) / (peak - start)) *
      plug_smooth_step ((end - x) / (end - peak));
}

/* @phase runs from 0, when the heel lands, to 1. The ankle's path comes first and the joints are
 * solved to reach it, so that a foot on the ground does not slide. */
static void
pose_leg (const PlugHeader *header, float *frame, int up_leg, double phase)
{
  PlugTransform hips = plug_frame_get_local (header, frame, HIPS);
  PlugAffine pelvis = plug_affine_from_transform (&hips);
  PlugVec hip = plug_affine_apply (&pelvis, offsets[up_leg - HIPS]);

  double swing = plug_smooth_step ((phase - STANCE + 0.08) / (1 - STANCE + 0.08));
  double ahead = REACH + STRIDE * (swing - phase) - hip.z;
  double below = hip.y - ANKLE_HEIGHT - 0.125 * hump (phase, 0.32, 0.68, 1);
  double span = fmin (hypot (ahead, below), THIGH + SHIN - 1e-4);

  double knee = G_PI - acos ((THIGH * THIGH + SHIN * SHIN - span * span) / (2 * THIGH * SHIN));
  double thigh = -atan2 (ahead, below) - asin (SHIN * sin (knee) / span);
  double toes_down = 0.9 * hump (phase, 0.32, 0.66, 0.92) -
      0.3 * (hump (phase, 0.8, 1, 1.12) + hump (phase, -0.2, 0, 0.12));
  PlugQuat level = plug_quat_conjugate (plug_quat_load (hips.rotation));

  set_rotation (header, frame, up_leg, plug_quat_multiply (level, turn (thigh, 0, 0)));
  set_rotation (header, frame, up_leg + 1, turn (knee, 0, 0));
  set_rotation (header, frame, up_leg + 2, turn (toes_down - thigh - knee, 0, 0));
}

/* @side is 1 on the left and -1 on the right. @forward runs from -1 to 1. */
static void
pose_arm (const PlugHeader *header, float *frame, int shoulder, double side, double forward)
{
  set_rotation (header, frame, shoulder, turn (0, -side * 0.05 * forward, -side * 0.1));
  set_rotation (header, frame, shoulder + 1, turn (0.08 - 0.38 * forward, 0, -side * 1.33));
  set_rotation (header, frame, shoulder + 2, turn (0, -side * (0.45 + 0.22 * forward), 0));
  set_rotation (header, frame, shoulder + 3, turn (0, -side * 0.1 * forward, -side * 0.1));
}

void
plug_walk_fill (const PlugHeader *header, double seconds, float *frame)
{
  double strides = seconds / STRIDE_SECONDS;
  double heading = strides * STRIDE / RADIUS;
  double left_leads = cos (2 * G_PI * strides);
  double on_left = sin (2 * G_PI * strides);
  double bob = -cos (4 * G_PI * (strides - 0.03));
  double glance = plug_wander (seconds, 0.11, 3);
  double vigour = 1 + 0.2 * plug_wander (seconds, 0.07, 1);
  float face[PLUG_FACE_N_VALUES];

  set_translation (
      header, frame, ROOT, (PlugVec){ RADIUS * (1 - cos (heading)), 0, RADIUS * sin (heading) });
  set_rotation (header, frame, ROOT, turn (0, heading, 0));
  set_translation (header, frame, HIPS, (PlugVec){ 0.012 * on_left, 0.957 + 0.019 * bob, 0 });
  set_rotation (header, frame, HIPS, turn (0.03, -0.09 * left_leads, 0.03 * on_left));
  for (int node = SPINE; node <= SPINE2; node++)
    set_rotation (header, frame, node, turn (0.005 * bob, 0.06 * left_leads, -0.012 * on_left));
  set_rotation (header, frame, NECK, turn (0.05, 0.15 * glance - 0.08 * left_leads, 0));
  set_rotation (header, frame, HEAD, turn (-0.06 - 0.015 * bob, 0.25 * glance, 0));

  pose_arm (header, frame, LEFT_SHOULDER, 1, -left_leads * vigour);
  pose_arm (header, frame, RIGHT_SHOULDER, -1, left_leads * vigour);
  pose_leg (header, frame, LEFT_UP_LEG, fmod (strides, 1));
  pose_leg (header, frame, RIGHT_UP_LEG, fmod (strides + 0.5, 1));

  plug_talk_fill (seconds, face);
  for (guint i = 0; i < G_N_ELEMENTS (shapes); i++)
    frame[header->n_values - G_N_ELEMENTS (shapes) + i] = face[plug_face_find (shapes[i])];
}
