/* The Unity objects that stand for the nodes of one stream, and what has been written about each.
 * From these it makes the items that bring a PLUME reader up to date with a frame. */
#pragma once

#include "model/header.h"
#include "plume/unity.h"

typedef struct _PlugUnityObject PlugUnityObject;
typedef struct _PlugUnityObjects PlugUnityObjects;

PlugUnityObjects *plug_unity_objects_new (void);
void plug_unity_objects_free (PlugUnityObjects *objects);

/* The frame that the calls below read. */
void plug_unity_objects_set_frame (PlugUnityObjects *objects, PlugHeader *header, GBytes *values);

/* Until the next frame, no object is active. */
void plug_unity_objects_set_gap (PlugUnityObjects *objects);

/* Makes the next changes include the whole state of each object, if that is due at @time. A reader
 * that has lost Frames can go on from there. */
void plug_unity_objects_repeat_if_due (PlugUnityObjects *objects, guint64 time);

/* Appends, as fields of a Frame, items for whatever has not been written yet. @is_described says
 * that SceneFrames create and name every object, so this only updates those that exist. */
void plug_unity_objects_put_changes (
    PlugUnityObjects *objects, gboolean is_described, GByteArray *out);

/* Notes the effect of an item, an Any, that is written unchanged from a SceneFrame. */
void plug_unity_objects_note_item (PlugUnityObjects *objects, PlugCursor any);

/* The object that a template of a SceneFrame is about, or NULL. It keeps the identifier that
 * the template gives it. */
PlugUnityObject *plug_unity_objects_adopt (
    PlugUnityObjects *objects, PlugUnityKind kind, PlugCursor template);

/* Whether the current frame has a node for @object. */
gboolean plug_unity_object_has_pose (const PlugUnityObject *object);

/* Appends @template with the values of @object put back. @is_known says that no SceneFrame is lost,
 * so the object has been created. */
void plug_unity_objects_fill (PlugUnityObjects *objects, PlugUnityObject *object,
    PlugUnityKind kind, PlugCursor template, gboolean is_known, GByteArray *out);

/* Whether @header has values that become blend shapes, and so lose their names. */
gboolean plug_unity_objects_loses_names (const PlugHeader *header);
