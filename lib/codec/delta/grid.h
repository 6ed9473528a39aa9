/* A coded property is a point on a grid: a level, which sets the size of a step, and a count of
 * steps along each axis. */
#pragma once

#include "model/header.h"

/* No grid: the counts are the bits of the floats, less those of the default. */
#define PLUG_LEVEL_EXACT 0

/* A step of 1. Eight levels more double it. */
#define PLUG_LEVEL_UNIT 512
#define PLUG_LEVEL_MAX 1023

typedef struct {
  guint32 level;
  gint32 counts[4]; /* those that are not used are 0 */
  gboolean still;   /* not expected to change, so that most packets need not mention it */
} PlugGridPoint;

double plug_level_to_step (guint level);

/* The coarsest level whose step is at most @step, or else PLUG_LEVEL_EXACT. */
guint plug_level_from_step (double step);

guint plug_grid_count_axes (const PlugProperty *property, guint level);

/* Writes the property's values. This is the decoder's arithmetic, and is the same everywhere: it
 * uses only operations that IEEE 754 defines exactly. */
void plug_grid_to_values (const PlugHeader *header, const PlugProperty *property,
    const PlugGridPoint *point, float *values);

PlugGridPoint plug_grid_exact (
    const PlugHeader *header, const PlugProperty *property, const float *values);

/* Where @values lie along the grid's axes, before division by the step. A rotation lies in two
 * places; @near, the last point chosen, keeps it from flitting between them. */
void plug_grid_locate (const PlugHeader *header, const PlugProperty *property, const float *values,
    const PlugGridPoint *near, double *place);
