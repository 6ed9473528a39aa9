/* Splits each of PLUME's Frames in two: its poses and weights go into a scene, and the rest becomes
 * a `plug.SceneFrame`. An update with its values taken out is a template. The same ones recur from
 * Frame to Frame, so a SceneFrame holds each only once, and after that its number. */
#pragma once

#include "plm/scene-hooks.h"

extern const PlugPlmSceneDecoder plug_plume_splitter;
