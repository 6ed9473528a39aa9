/* A grid on the ground, which fades with distance from the camera's subject. */
#pragma once

#include "camera.h"

/* The overlay that fades the grid. Stretching a small image is far quicker than painting a
 * gradient. */
cairo_pattern_t *plug_floor_new_haze (void);

void plug_floor_draw (cairo_t *cr, PlugBox box, const PlugCamera *camera, cairo_pattern_t *haze);
