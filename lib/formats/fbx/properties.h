/* The named properties of FBX objects, and those that hold for a whole file. */
#pragma once

#include "formats/fbx/tree.h"
#include "formats/rate.h"
#include "model/space.h"

/* The vectors that place a node. Only the first three may be animated. */
typedef enum {
  PLUG_FBX_TRANSLATION,
  PLUG_FBX_ROTATION,
  PLUG_FBX_SCALING,
  PLUG_FBX_PRE_ROTATION,
  PLUG_FBX_POST_ROTATION,
  PLUG_FBX_ROTATION_OFFSET,
  PLUG_FBX_ROTATION_PIVOT,
  PLUG_FBX_SCALING_OFFSET,
  PLUG_FBX_SCALING_PIVOT,
  PLUG_FBX_N_PARTS,
  PLUG_FBX_WEIGHT, /* of a blend shape, in percent */
  PLUG_FBX_OTHER,
} PlugFbxPart;

#define PLUG_FBX_N_MOVING_PARTS 3

extern const char *const plug_fbx_part_names[PLUG_FBX_N_PARTS];

typedef enum {
  PLUG_FBX_INHERIT_BY_AXIS,
  PLUG_FBX_INHERIT_ALL, /* as glTF does */
  PLUG_FBX_INHERIT_NO_SCALE,
} PlugFbxInherit;

typedef struct {
  const char *name;
  int parent;
  double parts[PLUG_FBX_N_PARTS][3];
  int rotation_order;
  gboolean is_rotation_active; /* if not, the order is XYZ, with no pre- or post-rotation */
  PlugFbxInherit inherit;
  PlugAffine bind; /* in the world, as skins are bound to it; zeros if the file does not say */
} PlugFbxNode;

typedef struct {
  double tick; /* the seconds in a unit of time */
  double unit; /* metres */
  /* Plug's X, Y and Z are these axes of the file, times these signs. */
  guint axes[3];
  int signs[3];
  PlugRate rate; /* 0/1 if the file does not say */
} PlugFbxSettings;

/* The values of a property follow its name, two types and flags. */
#define PLUG_FBX_FIRST_VALUE 4

/* The record of a property of @object, or NULL. */
const PlugFbxRecord *plug_fbx_find_property (
    const PlugFbxTree *tree, const PlugFbxRecord *object, const char *name);

double plug_fbx_get_property (
    const PlugFbxTree *tree, const PlugFbxRecord *object, const char *name, double fallback);

/* Overwrites those parts of @node that @object states. */
gboolean plug_fbx_read_node (
    const PlugFbxTree *tree, const PlugFbxRecord *object, PlugFbxNode *node, GError **error);

/* The record with the defaults for objects of @type, or NULL. */
const PlugFbxRecord *plug_fbx_find_template (const PlugFbxTree *tree, const char *type);

gboolean plug_fbx_read_settings (const PlugFbxTree *tree, PlugFbxSettings *result, GError **error);
