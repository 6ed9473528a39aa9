/* Rewrites the SceneFrames of a scene that is being cut, resampled or reduced to some objects. Each
 * builds on those before it, so none can simply be left out. Add them all: one that is popped
 * merges all that were added since the last pop. */
#pragma once

#include "model/header.h"
#include "plm/sample.h"

typedef struct _PlugPlumeSceneEditor PlugPlumeSceneEditor;

PlugPlumeSceneEditor *plug_plume_scene_editor_new (void);
void plug_plume_scene_editor_free (PlugPlumeSceneEditor *editor);

/* Says that the scene's frames have been edited: their header was @before, and is now @after. Items
 * about the nodes that are gone are left out. */
void plug_plume_scene_editor_follow (
    PlugPlumeSceneEditor *editor, const PlugHeader *before, const PlugHeader *after);

gboolean plug_plume_scene_editor_add (
    PlugPlumeSceneEditor *editor, const PlugPlmSample *scene_frame, GError **error);

/* A SceneFrame as a PackedSample, or NULL if none has been added since the last. */
GBytes *plug_plume_scene_editor_pop (PlugPlumeSceneEditor *editor, guint64 time);
