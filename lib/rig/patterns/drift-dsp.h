/* The motion of loose objects, worked out for several at once. */
#pragma once

#include "base/cpu.h"

/* Three waves each for a wide sweep, a quicker wobble and the rotation. */
enum {
  PLUG_DRIFT_SWEEP = 0,
  PLUG_DRIFT_WOBBLE = 3,
  PLUG_DRIFT_TUMBLE = 6,
  PLUG_DRIFT_N_WAVES = 9,
};

/* The paths of PLUG_MAX_LANES objects. */
typedef struct {
  float home[3][PLUG_MAX_LANES];
  float hertz[PLUG_DRIFT_N_WAVES][PLUG_MAX_LANES];
  float phase[PLUG_DRIFT_N_WAVES][PLUG_MAX_LANES];
  float amplitude[PLUG_DRIFT_N_WAVES][PLUG_MAX_LANES];
} PlugDrifters;

typedef struct {
  /* Writes a translation and a rotation for each object. @frame needs no padding. */
  void (*fill) (const PlugDrifters *drifters, guint n_objects, double seconds, float *frame);
} PlugDriftDsp;

PLUG_DECLARE_DSP (PlugDriftDsp, plug_drift_dsp)
