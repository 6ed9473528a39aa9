#include "check-dsp.h"
#include "rig/patterns/parts.h"

START_TEST (objects_drift_alike)
{
  const PlugDriftDsp *builds[] = DSP_BUILDS (plug_drift_dsp);
  g_autoptr (PlugHeader) header = plug_header_new ("objects");
  guint n_objects = _i + 1;
  g_autofree PlugDrifters *drifters = plug_drift_describe (header, n_objects);
  gsize n_values = sealed (header)->n_values;
  g_autofree float *reference = g_new (float, n_values);
  g_autofree float *simd = g_new (float, n_values);

  builds[0]->fill (drifters, n_objects, _i * 1234.567, reference);
  builds[1]->fill (drifters, n_objects, _i * 1234.567, simd);
  assert_same_floats (reference, simd, n_values);
}
END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_loop_test (tests, objects_drift_alike, 0, N_SEEDS);
}
