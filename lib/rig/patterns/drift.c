/* Loose objects, each drifting and tumbling about its place in a grid. */
#include "rig/patterns/parts.h"

#define SEED 1
#define SPACING 1.5f /* metres between places */
#define HEIGHT 1.5f

/* Three waves each for a wide sweep, a quicker wobble and the rotation. Their frequencies are drawn
 * at random, so no path closes. The rest pad the loop over them to a whole number of vectors. */
enum {
  SWEEP = 0,
  WOBBLE = 3,
  TUMBLE = 6,
  N_WAVES = 12,
};

struct _PlugDrifter {
  float home[3];
  float hertz[N_WAVES];
  float phase[N_WAVES];
  float amplitude[N_WAVES];
};

static void
choose_waves (
    PlugDrifter *drifter, guint first, double max_hertz, double max_amplitude, GRand *random)
{
  for (guint i = first; i < first + 3; i++) {
    drifter->hertz[i] = (float) (max_hertz * g_rand_double_range (random, 0.3, 1));
    drifter->amplitude[i] = (float) (max_amplitude * g_rand_double_range (random, 0.4, 1));
    drifter->phase[i] = (float) g_rand_double (random);
  }
}

PlugDrifter *
plug_drift_describe (PlugHeader *header, guint n_objects)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (SEED);
  PlugDrifter *drifters = g_new0 (PlugDrifter, n_objects);
  guint side = (guint) ceil (sqrt (n_objects));
  float middle = (float) (side - 1) / 2;

  for (guint i = 0; i < n_objects; i++) {
    g_autofree char *name = g_strdup_printf ("Object%u", i);
    int node = plug_header_add_node (header, name, PLUG_NONE, NULL);
    guint row = i / side;

    plug_header_add_motion (header, node, PLUG_KIND_TRANSLATION);
    plug_header_add_motion (header, node, PLUG_KIND_ROTATION);
    drifters[i].home[0] = ((float) (i % side) - middle) * SPACING;
    drifters[i].home[1] = HEIGHT;
    drifters[i].home[2] = ((float) row - middle) * SPACING;
    choose_waves (&drifters[i], SWEEP, 0.15, 1.0, random);
    choose_waves (&drifters[i], WOBBLE, 0.5, 0.2, random);
    choose_waves (&drifters[i], TUMBLE, 0.2, 0.6, random);
  }
  return drifters;
}

/* The sine of @turns whole circles, within 4e-6. Unlike sin() it vectorises. */
static inline float
quick_sine (double turns)
{
  /* Adding this leaves no bits for a fraction, so it rounds to a whole number. */
  const double rounder = 0x1.8p52;
  float fraction = (float) (turns - ((turns + rounder) - rounder));
  float x = copysignf (0.25f - fabsf (0.25f - fabsf (fraction)), fraction) * (float) (2 * G_PI);
  float xx = x * x;

  return x * (1 + xx * (-1.f / 6 + xx * (1.f / 120 + xx * (-1.f / 5040 + xx * (1.f / 362880)))));
}

void
plug_drift_fill (const PlugDrifter *drifters, guint n_objects, double seconds, float *frame)
{
  for (const PlugDrifter *drifter = drifters; drifter < drifters + n_objects; drifter++) {
    float waves[N_WAVES];
    const float *tumble = waves + TUMBLE;

    for (guint i = 0; i < N_WAVES; i++)
      waves[i] =
          drifter->amplitude[i] * quick_sine (drifter->hertz[i] * seconds + drifter->phase[i]);
    for (guint i = 0; i < 3; i++)
      *frame++ = drifter->home[i] + waves[SWEEP + i] + waves[WOBBLE + i];

    /* Stereographic projection makes a unit quaternion of any three numbers. */
    float scale = 2 / (1 + tumble[0] * tumble[0] + tumble[1] * tumble[1] + tumble[2] * tumble[2]);

    for (guint i = 0; i < 3; i++)
      *frame++ = tumble[i] * scale;
    *frame++ = scale - 1;
  }
}
