/* A coded property is a point on a grid: a level, which sets the size of a step, and a count of
 * steps along each axis. */
#pragma once

#include "model/header.h"
#include "model/space.h"

/* No grid: the counts are the bits of the floats, less those of the default. */
#define PLUG_LEVEL_EXACT 0

/* A step of 1. Eight levels more double it. */
#define PLUG_LEVEL_UNIT 512
#define PLUG_LEVEL_MAX 1023

#define PLUG_TWIST_MAX 3

/* The encoder keeps counts below this in size. */
#define PLUG_MAX_COUNT (1 << 30)

typedef struct {
  guint32 level;
  guint32 twist; /* if not 0, the third axis is about the bone, and its step 2^twist times larger */
  gint32 counts[4]; /* those that are not used are 0 */
  gboolean still;   /* not expected to change, so that most packets need not mention it */
} PlugGridPoint;

typedef struct {
  PlugHeader *header;
  PlugQuat *bones; /* by node: turns the z axis along its bone */
} PlugDeltaGrid;

void plug_delta_grid_init (PlugDeltaGrid *grid, PlugHeader *header);
void plug_delta_grid_clear (PlugDeltaGrid *grid);

static inline gboolean
plug_grid_is_same (const PlugGridPoint *a, const PlugGridPoint *b)
{
  return a->level == b->level && a->twist == b->twist;
}

double plug_level_to_step (guint level);

/* The coarsest level whose step is at most @step, or else PLUG_LEVEL_EXACT. */
guint plug_level_from_step (double step);

guint plug_grid_count_axes (const PlugProperty *property, guint level);

/* Writes the property's values. This is the decoder's arithmetic, and is the same everywhere: it
 * uses only operations that IEEE 754 defines exactly. */
void plug_grid_to_values (const PlugDeltaGrid *grid, const PlugProperty *property,
    const PlugGridPoint *point, float *values);

PlugGridPoint plug_grid_exact (
    const PlugHeader *header, const PlugProperty *property, const float *values);

/* Where @values lie, in steps, on the grid of @origin. A rotation has two places, for q and -q. The
 * one nearer to @near, the last point chosen, is used, so that it does not jump between them. */
void plug_grid_locate (const PlugDeltaGrid *grid, const PlugProperty *property, const float *values,
    const PlugGridPoint *origin, const PlugGridPoint *near, double *place);
