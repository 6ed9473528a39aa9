/* Fitting keys to whole clips, within a PlugBound. */
#pragma once

#include "codec/keys/fit.h"
#include "model/clip.h"

typedef enum {
  PLUG_SLOPES_NEVER,
  PLUG_SLOPES_BY_KEY,   /* each key has them or not, as in JSON */
  PLUG_SLOPES_BY_CURVE, /* all the keys of a curve have them or none does, as in glTF */
} PlugSlopeUse;

typedef struct {
  PlugHeader *header;
  const PlugClip *clip;    /* with at least one frame; its times and gaps are not used */
  const double *positions; /* by frame, rising */
  PlugBound bound;
  PlugSlopeUse slope_use;
} PlugKeyJob;

/* One curve for @n_properties scalar or discrete properties of one kind, which share its keys. */
PlugCurve *plug_keys_fit_values (const PlugKeyJob *job, const int *properties, guint n_properties);

/* Curves for every translation, rotation and scale, which together keep the bound in world space.
 * The array is by property, with NULL for the other kinds. */
GPtrArray *plug_keys_fit_motion (const PlugKeyJob *job);
