/* The named properties of FBX objects, and those that hold for a whole file. */
#pragma once

#include "formats/fbx/scene.h"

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

/* Sets the unit, axes and rate of @scene, and gives the seconds in the file's unit of time. */
gboolean plug_fbx_read_settings (
    const PlugFbxTree *tree, PlugFbxScene *scene, double *tick, GError **error);
