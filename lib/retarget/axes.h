/* Finding the T-pose in a rig. A bone's axes are the T-pose's, as seen from its node: the node's
 * rotation in the world, times the axes, is the bone's normalised rotation.
 *
 * The bodies that these take hold the rotations of the nodes. */
#pragma once

#include "retarget/body.h"

typedef struct {
  PlugQuat of[PLUG_N_BONES];
} PlugBoneAxes;

typedef enum {
  PLUG_REST_TRUNK = 1 << 0, /* with the head */
  PLUG_REST_LEGS = 1 << 1,
  PLUG_REST_ARMS = 1 << 2, /* with the collars and hands */
  PLUG_REST_ALL = PLUG_REST_TRUNK | PLUG_REST_LEGS | PLUG_REST_ARMS,
} PlugRestParts;

/* The parts of @rest that are neutral: those of a body that stands or lies straight, with its two
 * sides alike. Some rigs lay every bone along one axis, and some rest in the middle of a stride. */
PlugRestParts plug_rest_find_neutral (const PlugBody *rest, const PlugBoneMap *map);

/* The normalised rotation of the trunk at @rest. */
PlugQuat plug_rest_get_facing (const PlugBody *rest, const PlugBoneMap *map);

/* For a @rest pose that is neutral. Its feet are taken to be flat on the floor. */
void plug_axes_from_rest (const PlugBody *rest, const PlugBoneMap *map, PlugBoneAxes *axes);

/* Sets the axes of a hand and its fingers from those of the lower arm, and may turn that too. This
 * works in any @rest pose, since wrists and fingers rest nearly straight. If the lower arm's
 * twist @is_guessed, the knuckles always overrule it. */
void plug_axes_extend_to_hand (const PlugBody *rest, const PlugBoneMap *map, int side,
    gboolean is_guessed, PlugBoneAxes *axes);

/* The axes that @bone has if, at @rest, it is turned from the T-pose as @parent is. */
PlugQuat plug_axes_carry (const PlugBody *rest, const PlugBoneAxes *axes, int parent, int bone);

/* Learns from at least one pose of a performance, in which Y is up. The @axes of the @neutral parts
 * come in as the rest pose gives them, and change only where the motion contradicts them. */
void plug_axes_from_motion (const PlugBody *rest, PlugRestParts neutral, const PlugBody *poses,
    guint n_poses, const PlugBoneMap *map, PlugBoneAxes *axes);
