/* Probes are the points whose error a node's motion has to answer for: its own, and those of
 * descendants that cannot make up for it. They are gathered from the leaves upwards. */
#pragma once

#include "model/space.h"

#define PLUG_MAX_PROBES 20

typedef struct {
  PlugVec centre;
  double radius; /* it stands for every point this near the centre */
  double limit;  /* metres of error that no frame may pass */
  double aim;    /* metres of error to size the steps for */
} PlugProbe;

typedef struct {
  guint n_probes;
  PlugProbe probes[PLUG_MAX_PROBES];
} PlugProbes;

/* When there are too many, the probe is merged with its nearest. */
void plug_probes_add (PlugProbes *probes, PlugProbe probe);

/* Whether every probe is within its limit in a node that should be at @original. */
gboolean plug_probes_accept (
    const PlugProbes *probes, const PlugAffine *original, const PlugAffine *decoded);

/* The difference between two placings of a node, from which probes' errors follow. */
typedef struct {
  PlugAffine change;
  double turn; /* the most that it moves a point per unit of distance */
} PlugMisfit;

static inline PlugMisfit
plug_misfit (const PlugAffine *original, const PlugAffine *decoded)
{
  PlugMisfit misfit;
  double squares = 0;

  misfit.change.origin = plug_vec_subtract (decoded->origin, original->origin);
  for (guint i = 0; i < 3; i++) {
    misfit.change.axis[i] = plug_vec_subtract (decoded->axis[i], original->axis[i]);
    squares += plug_vec_dot (misfit.change.axis[i], misfit.change.axis[i]);
  }
  /* A turn moves two directions alike. */
  misfit.turn = sqrt (squares / 2);
  return misfit;
}

static inline double
plug_probe_error (const PlugProbe *probe, const PlugMisfit *misfit)
{
  return plug_vec_length (plug_affine_apply (&misfit->change, probe->centre)) +
      misfit->turn * probe->radius;
}
