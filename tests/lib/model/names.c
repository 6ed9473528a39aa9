#include "../suite.h"
#include "base/unique-name.h"
#include "formats/rate.h"
#include "rig/expression.h"

START_TEST (namesakes_are_numbered_past_names_that_are_taken)
{
  static const char *const cases[][2] = { { "a", "a" }, { "a#3", "a#3" }, { "a", "a#2" },
    { "a", "a#4" }, { "a#2", "a#2#2" }, { "A", "A" } };
  g_autoptr (GHashTable) taken = plug_name_set_new ();

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    ck_assert_str_eq (plug_unique_name (taken, cases[i][0]), cases[i][1]);
}
END_TEST

START_TEST (only_ntsc_decimals_name_ntsc_rates)
{
  static const double cases[][2] = { { 23.976, 24000 }, { 23.98, 24000 }, { 29.97, 30000 },
    { 119.88, 120000 }, { 239.76, 240000 }, { 30, 0 }, { 29.9, 0 }, { 24.975, 0 }, { 1001, 0 } };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    PlugRate rate = { 0, 1001 };

    ck_assert_int_eq (plug_rate_from_ntsc (cases[i][0], &rate), cases[i][1] > 0);
    ck_assert (rate.n == cases[i][1] && rate.d == 1001);
  }
}
END_TEST

START_TEST (vrm_names_are_spelled_as_freely_as_arkit_names)
{
  static const char *const names[] = { "Face.Blink_R", "aa", "LOOK UP", "Volume" };
  const float frame[] = { 0.5f, 1, 0.25f, 1 };
  g_autoptr (PlugHeader) header = plug_header_new ("face");
  gboolean claimed[G_N_ELEMENTS (names)];
  double features[PLUG_N_FEATURES];

  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    plug_header_add_value (header, names[i], PLUG_KIND_SCALAR, PLUG_NONE, 0);

  PlugExpression *expression = plug_expression_new (sealed (header), claimed);

  ck_assert_ptr_nonnull (expression);
  plug_expression_read (expression, frame, features);
  g_array_unref (expression);
  ck_assert (claimed[0] && claimed[1] && claimed[2] && !claimed[3]);
  ck_assert (features[PLUG_FEATURE_BLINK] == 0 && features[PLUG_FEATURE_BLINK + 1] == 0.5);
  ck_assert (features[PLUG_FEATURE_LOOK_UP] == 0.25 && features[PLUG_FEATURE_JAW_OPEN] > 0.5);
}
END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, namesakes_are_numbered_past_names_that_are_taken);
  tcase_add_test (tests, only_ntsc_decimals_name_ntsc_rates);
  tcase_add_test (tests, vrm_names_are_spelled_as_freely_as_arkit_names);
}
