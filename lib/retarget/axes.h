/* Finding the T-pose in a rig. A bone's axes are the T-pose's, as seen from its node: the node's
 * rotation in the world, times the axes, is the bone's normalised rotation.
 *
 * The bodies that these take hold the rotations of the nodes. */
#pragma once

#include "retarget/body.h"

typedef struct {
  PlugQuat of[PLUG_N_BONES];
} PlugBoneAxes;

/* Whether @rest is a body that stands or lies straight, with its two sides alike. Some rigs lay
 * every bone along one axis, and some rest in the middle of a stride. */
gboolean plug_rest_is_neutral (const PlugBody *rest, const PlugBoneMap *map);

/* The normalised rotation of the trunk at @rest. */
PlugQuat plug_rest_get_facing (const PlugBody *rest, const PlugBoneMap *map);

/* For a @rest pose that is neutral. Its feet are taken to be flat on the floor. */
void plug_axes_from_rest (const PlugBody *rest, const PlugBoneMap *map, PlugBoneAxes *axes);

/* Sets the axes of a hand and its fingers from those of the lower arm, and may turn that too. This
 * works in any @rest pose, since wrists and fingers rest nearly straight. */
void plug_axes_extend_to_hand (
    const PlugBody *rest, const PlugBoneMap *map, int side, PlugBoneAxes *axes);

/* The axes that @bone has if, at @rest, it is turned from the T-pose as @parent is. */
PlugQuat plug_axes_carry (const PlugBody *rest, const PlugBoneAxes *axes, int parent, int bone);

/* These two learn from at least one pose of a performance, in which Y is up. The first is for a rig
 * with no neutral rest pose. The second corrects axes from one where the motion contradicts them.
 */
void plug_axes_from_motion (const PlugBody *rest, const PlugBody *poses, guint n_poses,
    const PlugBoneMap *map, PlugBoneAxes *axes);
void plug_axes_correct_by_motion (const PlugBody *rest, const PlugBody *poses, guint n_poses,
    const PlugBoneMap *map, PlugBoneAxes *axes);
