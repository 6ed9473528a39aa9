#include "codec/curves/probes.h"

static PlugProbe
merge (const PlugProbe *a, const PlugProbe *b)
{
  PlugVec centre = plug_vec_scale (plug_vec_add (a->centre, b->centre), 0.5);
  double apart = plug_vec_length (plug_vec_subtract (a->centre, centre));

  return (PlugProbe){ centre, apart + MAX (a->radius, b->radius), MIN (a->limit, b->limit),
    MIN (a->target, b->target) };
}

void
plug_probes_add (PlugProbes *probes, PlugProbe probe)
{
  PlugProbe *nearest = NULL;
  double least_growth = INFINITY;

  for (guint i = 0; i < probes->n_probes; i++) {
    PlugProbe *other = &probes->probes[i];
    PlugVec apart = plug_vec_subtract (other->centre, probe.centre);
    double growth = plug_vec_dot (apart, apart);

    if (nearest == NULL || growth < least_growth) {
      nearest = other;
      least_growth = growth;
    }
  }

  if (nearest != NULL &&
      (probes->n_probes == PLUG_MAX_PROBES ||
          (least_growth == 0 && nearest->radius == probe.radius)))
    *nearest = merge (nearest, &probe);
  else
    probes->probes[probes->n_probes++] = probe;
}
