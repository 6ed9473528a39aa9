/* A grid turns a property into up to three channels, counted in steps, and back. */
#pragma once

#include "codec/curves/chunk.h"
#include "model/space.h"

#define PLUG_MAX_CHANNELS 3

/* The forms in which a chunk holds a property. */
typedef enum {
  PLUG_FORM_GRID,  /* a grid, its channels, and patches for single frames */
  PLUG_FORM_HELD,  /* runs of frames with one exact value each */
  PLUG_FORM_EXACT, /* the bits of each value as a channel */
  PLUG_N_FORMS,
} PlugForm;

typedef enum {
  PLUG_PATCH_THIRDS, /* moves each channel by a third of a step at most */
  PLUG_PATCH_FINE,   /* moves each channel by any number of fine parts of a step */
  PLUG_PATCH_EXACT,  /* gives a run of frames one exact value */
  PLUG_N_PATCHES,
} PlugPatchKind;

#define PLUG_FINE_PARTS 32
#define PLUG_FINE_ORDER 4
#define PLUG_RUN_ORDER 4

/* The order of the code for the number of frames between patches. */
static inline guint
plug_patch_order (guint n_frames, guint n_patches)
{
  return plug_log2 (n_frames / (2 * n_patches + 1) + 1);
}

/* A rotation as stored: the largest component's place, and the others as fractions of it. */
typedef struct {
  guint largest;
  guint32 others[3];
} PlugPackedQuat;

/* Scalars, translations and scales have a channel for each component. A rotation with `axes` has
 * the angle about each. A free rotation is outer * swing * twist * conjugate (inner), where the
 * twist is about X and the swing about an axis across it, so that a bone's twist, which moves
 * little, can have far larger steps. Its channels are the swing about Y and Z, then the twist. */
typedef struct {
  const PlugProperty *property;
  guint n_channels;
  double steps[PLUG_MAX_CHANNELS]; /* 0 for a component that stays at its fixed value */
  float fixed[PLUG_MAX_CHANNELS];
  guint precision; /* of the packed rotations, in bits */
  PlugPackedQuat outer;
  PlugPackedQuat inner;

  /* A free rotation may be a joint: see joint.h. Its swings then lie on a hexagonal grid, whose
   * cells fill a bone's round allowance better than squares. */
  gboolean is_joint;
  gboolean is_guided;
  int lever; /* log2 of the bone's length, for its guides */
} PlugGrid;

PlugGrid plug_grid_init (const PlugProperty *property);

static inline gboolean
plug_grid_is_free_rotation (const PlugGrid *grid)
{
  return grid->property->kind == PLUG_KIND_ROTATION && grid->property->axes[0] == '\0';
}

/* The largest step that can be stored and is no larger than @step. */
double plug_grid_round_step (double step);

PlugPackedQuat plug_quat_pack (PlugQuat q, guint precision);
PlugQuat plug_quat_unpack (const PlugPackedQuat *packed, guint precision);

/* Makes @grid a joint, with steps near these. */
void plug_grid_make_joint (PlugGrid *grid, double swing_step, double twist_step);

/* Gives a joint guides, with a lever of about @length. */
void plug_grid_add_guides (PlugGrid *grid, double length);

void plug_grid_write (PlugChunkWriter *writer, const PlugGrid *grid);
PlugGrid plug_grid_read (PlugChunkReader *reader, const PlugProperty *property);

/* Turns @n_frames values of each channel into the property's floats, @stride apart in @out. */
void plug_grid_evaluate (
    const PlugGrid *grid, double *const *channels, guint n_frames, float *out, gsize stride);

/* The other way, for a free rotation: see PlugRotationDsp. */
void plug_grid_split (const PlugGrid *grid, const float *rotations, guint n_frames,
    double *const *angles, PlugRows slopes);

/* Orders floats as whole numbers, so that near values have near numbers. It is its own inverse. */
static inline guint32
plug_order_float_bits (guint32 bits)
{
  return bits >> 31 ? bits ^ 0x7fffffff : bits;
}
