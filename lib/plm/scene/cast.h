/* The Unity objects that stand for the nodes of one stream, and what has been written about each.
 * From these it makes the items that bring a PLUME reader up to date with a frame. */
#pragma once

#include "model/header.h"
#include "plm/scene/unity.h"

typedef struct _PlugPlmActor PlugPlmActor;
typedef struct _PlugPlmCast PlugPlmCast;

PlugPlmCast *plug_plm_cast_new (void);
void plug_plm_cast_free (PlugPlmCast *cast);

/* The frame that the calls below read. */
void plug_plm_cast_set_frame (PlugPlmCast *cast, PlugHeader *header, GBytes *values);

/* Appends, as fields of a Frame, items for whatever has not been written yet. */
void plug_plm_cast_put_changes (PlugPlmCast *cast, GByteArray *out);

/* The object that a template of a SceneFrame is about, or NULL. It keeps the identifier that
 * the template gives it. */
PlugPlmActor *plug_plm_cast_adopt (PlugPlmCast *cast, PlugUnityKind kind, PlugCursor template);

/* Whether the current frame has a node for @actor. */
gboolean plug_plm_actor_has_pose (const PlugPlmActor *actor);

/* Appends @template with the values of @actor put back. @is_known says that the reader has had all
 * that came before, and so knows the object. */
void plug_plm_cast_fill (PlugPlmCast *cast, PlugPlmActor *actor, PlugUnityKind kind,
    PlugCursor template, gboolean is_known, GByteArray *out);

/* Whether @header has values that become blend shapes, and so lose their names. */
gboolean plug_plm_cast_loses_names (const PlugHeader *header);
