/* Finding the humanoid in any rig: by the map that its header states, then by names that agree with
 * the skeleton's shape and motion, and otherwise by those alone. */
#pragma once

#include "model/clip.h"
#include "rig/bone-map.h"

typedef enum {
  PLUG_FOUND_STATED,
  PLUG_FOUND_BY_NAMES,
  PLUG_FOUND_BY_SHAPE,
} PlugFoundBy;

/* The map has the hips, and both legs or both arms. A limb has all three of its joints or none. */
typedef struct {
  PlugBoneMap map;
  PlugFoundBy found_by;
} PlugHumanoid;

/* @motion holds any number of frames of @header, or is NULL to judge by the rest pose.
 *
 * @overrides is NULL, or maps the name of a bone to the name of its node, or to "" for none. These
 * overrule all else, and the other bones are found around them.
 *
 * Fails with PLUG_ERROR_UNSUPPORTED if there is no humanoid, and says why in words that follow
 * "it is not a humanoid: ". Any other error is about @overrides. */
gboolean plug_humanoid_find (PlugHeader *header, const PlugClip *motion, GHashTable *overrides,
    PlugHumanoid *humanoid, GError **error);
