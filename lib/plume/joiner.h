/* Makes PLUME's Frames. A raw frame that came from one is joined with its SceneFrame, which gives
 * the Frame back. Any other becomes a Frame of updates for what has changed. */
#pragma once

#include "plm/scene-hooks.h"

extern const PlugPlmSceneEncoder plug_plume_joiner;
