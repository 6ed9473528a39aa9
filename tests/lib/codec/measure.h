/* The error of a decoded frame, measured with no code of the library's. */
#pragma once

#include "model/header.h"

/* The worst error in metres of any node's origin, or of a point 3 cm along one of its axes. */
double measure_distance (const PlugHeader *header, const float *original, const float *decoded);

/* The worst error of a scalar. Infinite if a discrete value, or one that is not finite, differs. */
double measure_values (const PlugHeader *header, const float *original, const float *decoded);
