/* The geometry of the frame that is being coded: how far an error in each node reaches, and how a
 * node can correct the errors of its ancestors.
 *
 * A node whose rotation is animated "turns", and can correct errors by rotating. It "carries" the
 * nodes that move rigidly with it: its descendants, down to and including the next that turn. */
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
} PlugKinematics;

/* Where a node's parent will be when the frame is decoded. */
typedef struct {
  PlugAffine world;
  PlugQuat turn;
} PlugPlacement;

void plug_kinematics_init (PlugKinematics *self, PlugHeader *header);
void plug_kinematics_clear (PlugKinematics *self);
void plug_kinematics_update (PlugKinematics *self, const float *frame);

/* How much @node's parent magnifies a translation. */
double plug_kinematics_get_magnification (const PlugKinematics *self, guint node);

/* How far from @axis, a unit vector in @node's own space, the points that it carries can be. */
double plug_kinematics_get_radius (const PlugKinematics *self, guint node, PlugVec axis);

/* The translation that puts @node where it should be. It is not finite under a scale of 0. */
PlugVec plug_kinematics_find_translation (
    const PlugKinematics *self, guint node, const PlugPlacement *parent);

/* The rotation that, with @node at @translation, brings what it carries nearest to where it should
 * be. It is less accurate under uneven or mirroring scales. */
PlugQuat plug_kinematics_find_rotation (
    const PlugKinematics *self, guint node, const PlugPlacement *parent, PlugVec translation);

/* The largest error that @node causes by being at @world. The origins of other nodes that turn
 * count as further off than they are, which leaves those nodes room for an error of their own. */
double plug_kinematics_get_error (const PlugKinematics *self, guint node, const PlugAffine *world);
