/* The objects of a PLUME recording, and their state after the Frames so far.
 *
 * The header has whatever the Frames so far have shown to be needed, and changes when they show
 * more. A scene that is made from one that has seen the whole recording never changes it. */
#pragma once

#include "plm/packet.h"
#include "plm/scene/unity.h"

typedef struct _PlugPlmScene PlugPlmScene;

/* The scene knows all that @earlier does, if that is not NULL, but starts before the first Frame.
 */
PlugPlmScene *plug_plm_scene_new (const PlugPlmScene *earlier);
void plug_plm_scene_free (PlugPlmScene *scene);

/* The index of the object with the transform @guid, which this adds if need be. PLUG_NONE if @guid
 * is empty, or past the limit, which plug_plm_scene_end_frame() then reports. */
int plug_plm_scene_mention (PlugPlmScene *scene, const char *guid);

void plug_plm_scene_set_exists (PlugPlmScene *scene, int object, gboolean exists);
void plug_plm_scene_set_enabled (PlugPlmScene *scene, int object, gboolean is_enabled);
void plug_plm_scene_set_name (PlugPlmScene *scene, int object, PlugCursor name);
void plug_plm_scene_set_parent (PlugPlmScene *scene, int object, int parent);
void plug_plm_scene_set_shape (PlugPlmScene *scene, int object, guint index, float weight);

/* To be written in place. Valid until the next mention. */
PlugTransform *plug_plm_scene_get_local (PlugPlmScene *scene, int object);

gboolean plug_plm_scene_end_frame (PlugPlmScene *scene, GError **error);

/* These two are for after the end of a Frame. The setup belongs to the scene. */
PlugPlmSetup *plug_plm_scene_get_setup (PlugPlmScene *scene, GError **error);
GBytes *plug_plm_scene_dup_frame (const PlugPlmScene *scene);
