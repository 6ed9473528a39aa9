/* The geometry of the frame that is being coded: how far an error in each node carries, and how a
 * node can make up for the errors of those above it.
 *
 * A node that turns can be aimed. It carries its children, and all that hangs from those of them
 * that do not turn.
 */
#pragma once

#include "model/pose.h"

typedef struct {
  gboolean turns; /* set by the caller */

  PlugTransform local;
  PlugQuat turn; /* in the world, leaving scales out */
  double reach;  /* the most that any measured point from here down can be from this node */
  double lever;  /* the same for the points that it carries */

  int first_carried;   /* or PLUG_NONE */
  int next_carried;    /* by the same node */
  int carrier;         /* the nearest ancestor that turns, or PLUG_NONE */
  PlugAffine relative; /* to the carrier */
} PlugJoint;

typedef struct {
  PlugPose *pose;
  PlugJoint *joints; /* by node */
} PlugRig;

/* Where a node's parent will be when the frame is decoded. */
typedef struct {
  PlugAffine world;
  PlugQuat turn;
} PlugPlacement;

void plug_rig_init (PlugRig *rig, PlugHeader *header);
void plug_rig_clear (PlugRig *rig);
void plug_rig_update (PlugRig *rig, const float *frame);

/* How much @node's parent magnifies a translation. */
double plug_rig_get_magnification (const PlugRig *rig, guint node);

/* How far from @axis, a unit vector in @node's own space, the points that it carries can be. */
double plug_rig_get_girth (const PlugRig *rig, guint node, PlugVec axis);

/* The translation that puts @node where it should be. It is not finite under a flat parent. */
PlugVec plug_rig_place (const PlugRig *rig, guint node, const PlugPlacement *parent);

/* The rotation that, with @node at @translation, brings what it carries nearest to where it should
 * be. Uneven or mirroring scales spoil the aim. */
PlugQuat plug_rig_aim (
    const PlugRig *rig, guint node, const PlugPlacement *parent, PlugVec translation);

/* The largest error that @node causes by being at @world. The origins of other nodes that turn
 * count as further off than they are, which leaves those nodes room for an error of their own. */
double plug_rig_get_strain (const PlugRig *rig, guint node, const PlugAffine *world);
