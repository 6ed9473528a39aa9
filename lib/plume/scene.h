/* The objects of a PLUME recording, and their state after the Frames so far. The header grows
 * whenever a Frame brings a new object or property, unless the scene was made from one that has
 * seen the whole recording. */
#pragma once

#include "plume/unity.h"
#include "stream/packet.h"

typedef struct _PlugPlumeScene PlugPlumeScene;

/* A scene before its first Frame. Unless @earlier is NULL, it knows the same objects. */
PlugPlumeScene *plug_plume_scene_new (const PlugPlumeScene *earlier);
void plug_plume_scene_free (PlugPlumeScene *scene);

/* The index of the object with the transform @guid, which this adds if need be. PLUG_NONE if @guid
 * is empty, or past the limit, which plug_plume_scene_end_frame() then reports. */
int plug_plume_scene_mention (PlugPlumeScene *scene, const char *guid);

void plug_plume_scene_set_exists (PlugPlumeScene *scene, int object, gboolean exists);
void plug_plume_scene_set_enabled (PlugPlumeScene *scene, int object, gboolean is_enabled);
void plug_plume_scene_set_name (PlugPlumeScene *scene, int object, PlugCursor name);
void plug_plume_scene_set_parent (PlugPlumeScene *scene, int object, int parent);
void plug_plume_scene_set_shape (PlugPlumeScene *scene, int object, guint index, float weight);

/* Where to write the @parts of a pose, which have a bit for each field of a TransformUpdate. Valid
 * until the next plug_plume_scene_mention(). */
PlugTransform *plug_plume_scene_edit_local (PlugPlumeScene *scene, int object, guint parts);

/* Says that Frames are lost. Until an object is created, or all its state is set again, it is
 * untracked: neither it nor its descendants are active. */
void plug_plume_scene_forget (PlugPlumeScene *scene);

/* @will_repeat says that later Frames set all the state of every object again. */
gboolean plug_plume_scene_end_frame (PlugPlumeScene *scene, gboolean will_repeat, GError **error);

/* Whether every object is untracked, and waits for such a Frame. There is then no raw frame. */
gboolean plug_plume_scene_is_waiting (const PlugPlumeScene *scene);

/* These two are for after the end of a Frame. The setup belongs to the scene. */
PlugSetup *plug_plume_scene_get_setup (PlugPlumeScene *scene, GError **error);
GBytes *plug_plume_scene_dup_frame (const PlugPlumeScene *scene);
