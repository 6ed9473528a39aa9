/* Splits each of PLUME's Frames in two: its poses and weights go into a scene, and the rest becomes
 * a `plug.SceneFrame`. An update with its values taken out is a template. The same ones recur from
 * Frame to Frame, so a SceneFrame holds each only once, and after that its number. */
#pragma once

#include "plm/scene/scene.h"

typedef struct _PlugPlmSplitter PlugPlmSplitter;

/* @earlier is as for plug_plm_scene_new(). */
PlugPlmSplitter *plug_plm_splitter_new (const PlugPlmScene *earlier);
void plug_plm_splitter_free (PlugPlmSplitter *splitter);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugPlmSplitter, plug_plm_splitter_free)

PlugPlmScene *plug_plm_splitter_get_scene (PlugPlmSplitter *splitter);

/* Applies @frame to the scene. Unless @rest is NULL, it gets the SceneFrame as a PackedSample. */
gboolean plug_plm_splitter_split (
    PlugPlmSplitter *splitter, const PlugPlmSample *frame, GBytes **rest, GError **error);

/* The time of the last Frame in the raw stream, where times never fall. */
guint64 plug_plm_splitter_get_time (const PlugPlmSplitter *splitter);
