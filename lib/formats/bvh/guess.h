/* Guessing the unit, the up axis and the meaning of position channels from a skeleton in motion. */
#pragma once

#include "formats/bvh/skeleton.h"

typedef struct {
  double size;      /* in the file's units, or 0 */
  gboolean is_tall; /* @size is its height, and not its length */
} PlugBvhFigure;

/* Fills in those of @options that are 0. @rows has @n_rows rows of @n_channels values. */
PlugBvhFigure plug_bvh_guess (const GArray *joints, const double *rows, guint n_rows,
    guint n_channels, PlugBvhOptions *options);
