/* Nodes that are no part of a skeleton, as points. The fewer there are, the more is shown of each.
 */
#pragma once

#include "camera.h"
#include "lettering.h"
#include "scene.h"

void plug_objects_draw (const PlugScene *scene, cairo_t *cr, PlugLettering *lettering, PlugBox box,
    const PlugCamera *camera);
