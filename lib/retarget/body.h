/* A pose of a humanoid, apart from any rig's nodes and axes. */
#pragma once

#include "model/pose.h"
#include "rig/bone-map.h"

#define PLUG_DEGREE (G_PI / 180)

/* The T-pose's axes. */
#define PLUG_LEFTWARD ((PlugVec){ 1, 0, 0 })
#define PLUG_UPWARD ((PlugVec){ 0, 1, 0 })
#define PLUG_FORWARD ((PlugVec){ 0, 0, 1 })

/* In world space, by bone. A rotation is called normalised if it is the turn from the T-pose, so
 * that it is the same for every rig. */
typedef struct {
  PlugVec position[PLUG_N_BONES];
  PlugQuat rotation[PLUG_N_BONES];
} PlugBody;

/* Loops over the bones that a PlugBoneMap has, parents first. */
/* NOLINTBEGIN(bugprone-macro-parentheses): @bone is declared. */
#define PLUG_FOR_BONES(bone, map) \
  for (int bone = 0; bone < PLUG_N_BONES; bone++) \
    if (plug_bone_map_has (map, bone))
/* NOLINTEND(bugprone-macro-parentheses) */

/* An upper or lower arm or leg. */
gboolean plug_bone_is_limb (int bone);
gboolean plug_bone_is_finger (int bone);

/* The bone at the far end of a part of a limb or finger, if @map has it; otherwise -1. */
int plug_bone_get_tip (const PlugBoneMap *map, int bone);

/* Where a part of a limb or finger points in the T-pose. */
PlugVec plug_bone_get_direction (int bone);

/* The axis about which that limb's elbow or knee bends in the T-pose. */
PlugVec plug_bone_get_hinge (int bone);

/* Whether @map has that bone on both sides. */
gboolean plug_bone_map_has_pair (const PlugBoneMap *map, int left_bone);

/* The highest of the hips, spine, chest and upper chest that @map has. It carries the arms. */
int plug_bone_map_get_chest (const PlugBoneMap *map);

/* The point between a bone's two twins, and the direction from the right one to the left. */
PlugVec plug_body_get_middle (const PlugBody *body, int left_bone);
PlugVec plug_body_get_line (const PlugBody *body, int left_bone);

/* Where @bone points, which is at the bone that follows it in its limb or finger. */
PlugVec plug_body_get_direction (const PlugBody *body, int bone);

/* The point between the hip joints, or else the hips. Rigs put the hips at any height. */
PlugVec plug_body_get_pelvis (const PlugBody *body, const PlugBoneMap *map);

/* The direction of the trunk, from the pelvis upwards. */
PlugVec plug_body_get_up (const PlugBody *body, const PlugBoneMap *map);

/* The mean length of the two limbs that begin at @upper_bone. */
double plug_body_get_limb_length (const PlugBody *body, int upper_bone);

/* Turns the normalised @rotation of @bone by the shortest arc, until the bone points @towards. */
PlugQuat plug_bone_aim (int bone, PlugQuat rotation, PlugVec towards);
