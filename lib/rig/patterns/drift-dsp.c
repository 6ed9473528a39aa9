#include "rig/patterns/drift-dsp.h"

#include "base/lanes.h"

#define POSE_WIDTH 7

/* The sine of @fraction of a circle, from -0.5 to 0.5, within 4e-6. */
static inline float
quick_sine (float fraction)
{
  float x = copysignf (0.25f - fabsf (0.25f - fabsf (fraction)), fraction) * (float) (2 * G_PI);
  float xx = x * x;

  return x * (1 + xx * (-1.f / 6 + xx * (1.f / 120 + xx * (-1.f / 5040 + xx * (1.f / 362880)))));
}

static inline void
find_poses (const PlugDrifters *drifters, double seconds, float poses[POSE_WIDTH][PLUG_MAX_LANES])
{
  float waves[PLUG_DRIFT_N_WAVES][PLUG_MAX_LANES];

  for (guint wave = 0; wave < PLUG_DRIFT_N_WAVES; wave++) {
    for (guint i = 0; i < PLUG_MAX_LANES; i += N_DOUBLES) {
      Doubles turns = doubles_load_floats (drifters->hertz[wave] + i) * seconds +
          doubles_load_floats (drifters->phase[wave] + i);

      doubles_store_floats (waves[wave] + i, turns - doubles_round (turns));
    }
  }
  for (guint wave = 0; wave < PLUG_DRIFT_N_WAVES; wave++) {
    for (guint i = 0; i < PLUG_MAX_LANES; i++)
      waves[wave][i] = drifters->amplitude[wave][i] * quick_sine (waves[wave][i]);
  }

  for (guint i = 0; i < PLUG_MAX_LANES; i += N_FLOATS) {
    Floats tumble[3];

    for (guint axis = 0; axis < 3; axis++) {
      floats_store (poses[axis] + i,
          floats_load (drifters->home[axis] + i) +
              floats_load (waves[PLUG_DRIFT_SWEEP + axis] + i) +
              floats_load (waves[PLUG_DRIFT_WOBBLE + axis] + i));
      tumble[axis] = floats_load (waves[PLUG_DRIFT_TUMBLE + axis] + i);
    }

    /* Stereographic projection makes a unit quaternion of any three numbers. */
    Floats scale = 2 / (1 + tumble[0] * tumble[0] + tumble[1] * tumble[1] + tumble[2] * tumble[2]);

    for (guint axis = 0; axis < 3; axis++)
      floats_store (poses[3 + axis] + i, tumble[axis] * scale);
    floats_store (poses[6] + i, scale - 1);
  }
}

static void
fill (const PlugDrifters *drifters, guint n_objects, double seconds, float *frame)
{
  for (guint first = 0; first < n_objects; first += PLUG_MAX_LANES) {
    float poses[POSE_WIDTH][PLUG_MAX_LANES];

    find_poses (drifters++, seconds, poses);
    for (guint i = 0; i < MIN (n_objects - first, PLUG_MAX_LANES); i++) {
      for (guint value = 0; value < POSE_WIDTH; value++)
        *frame++ = poses[value][i];
    }
  }
}

const PlugDriftDsp PLUG_DSP (plug_drift_dsp) = { fill };
