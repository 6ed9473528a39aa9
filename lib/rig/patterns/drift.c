/* Loose objects, each drifting and tumbling about its place in a grid. */
#include "rig/patterns/parts.h"

#define SEED 1
#define SPACING 1.5f /* metres between places */
#define HEIGHT 1.5f

/* The frequencies are drawn at random, so no path closes. */
static void
choose_waves (PlugDrifters *drifters, guint lane, guint first, double max_hertz,
    double max_amplitude, GRand *random)
{
  for (guint i = first; i < first + 3; i++) {
    drifters->hertz[i][lane] = (float) (max_hertz * g_rand_double_range (random, 0.3, 1));
    drifters->amplitude[i][lane] = (float) (max_amplitude * g_rand_double_range (random, 0.4, 1));
    drifters->phase[i][lane] = (float) g_rand_double (random);
  }
}

PlugDrifters *
plug_drift_describe (PlugHeader *header, guint n_objects)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (SEED);
  PlugDrifters *drifters = g_new0 (PlugDrifters, plug_pad_to_lanes (n_objects) / PLUG_MAX_LANES);
  guint side = (guint) ceil (sqrt (n_objects));
  float middle = (float) (side - 1) / 2;

  for (guint i = 0; i < n_objects; i++) {
    g_autofree char *name = g_strdup_printf ("Object%u", i);
    int node = plug_header_add_node (header, name, PLUG_NONE, NULL);
    guint row = i / side;
    PlugDrifters *group = &drifters[i / PLUG_MAX_LANES];
    guint lane = i % PLUG_MAX_LANES;

    plug_header_add_motion (header, node, PLUG_KIND_TRANSLATION);
    plug_header_add_motion (header, node, PLUG_KIND_ROTATION);
    group->home[0][lane] = ((float) (i % side) - middle) * SPACING;
    group->home[1][lane] = HEIGHT;
    group->home[2][lane] = ((float) row - middle) * SPACING;
    choose_waves (group, lane, PLUG_DRIFT_SWEEP, 0.15, 1.0, random);
    choose_waves (group, lane, PLUG_DRIFT_WOBBLE, 0.5, 0.2, random);
    choose_waves (group, lane, PLUG_DRIFT_TUMBLE, 0.2, 0.6, random);
  }
  return drifters;
}
