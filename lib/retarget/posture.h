/* Gives a figure the rotations of a performer whose bones may differ from its own. */
#pragma once

#include "retarget/figure.h"

/* The bones of @figure that a performer with the bones of @map drives. */
PlugBoneMap plug_posture_get_driven (const PlugFigure *figure, const PlugBoneMap *map);

/* Sets every rotation and position of @body, with the point between its hip joints at the origin.
 * @source is normalised, and has the bones of @map. */
void plug_posture_copy (
    const PlugFigure *figure, const PlugBoneMap *map, const PlugBody *source, PlugBody *body);
