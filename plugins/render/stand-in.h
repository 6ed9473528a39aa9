/* Many VMC senders give only rotations, and leave the lengths of the bones to the receiver's
 * avatar. Such a figure is drawn with an adult's. */
#pragma once

#include "model/pose.h"

/* If the humanoid of @pose, which is up to date, has all its bones in one place: an offset from its
 * parent for each node, which is zero for those that need none. Otherwise NULL. */
PlugVec *plug_stand_in_find_offsets (const PlugPose *pose);

/* Moves the nodes of @pose, which is up to date, by such offsets. */
void plug_stand_in_apply (PlugPose *pose, const PlugVec *offsets);
