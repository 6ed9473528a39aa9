/* A PLUME scene is a stream of poses, and a SceneFrame among the samples for each of its frames. */
#pragma once

#include "take/source.h"

gboolean cli_source_has_scene (const CliSource *source);

/* An element that passes every sample but those. */
GstElement *cli_scene_frame_dropper_new (void);
