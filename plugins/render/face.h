/* A simple face, seen from the front. */
#pragma once

#include "paint.h"
#include "rig/expression.h"

void plug_face_draw (cairo_t *cr, PlugBox box, const double features[PLUG_N_FEATURES]);
