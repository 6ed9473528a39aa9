#include "base/lanes-sincos.h"
#include "check-dsp.h"
#include "formats/bvh/euler-dsp.h"

#include <float.h>

#define N_BLOCKS 3
#define N_JOINTS (N_BLOCKS * PLUG_MAX_LANES)

static void
fill_joints (GRand *random, PlugEulerBlock *block, gboolean has_hinges)
{
  for (guint lane = 0; lane < PLUG_MAX_LANES; lane++) {
    block->n_axes[lane] = has_hinges ? g_rand_int_range (random, 1, 4) : 3;
    block->handedness[lane] = g_rand_boolean (random) ? 1 : -1;
    for (guint n = 0; n < 3; n++)
      block->anchor[n][lane] = lane % 3 == 0 ? g_rand_int_range (random, -400, 400) : NAN;
  }
}

/* Some are round, and some are at or near a pole. */
static void
fill_angles (GRand *random, PlugEulerBlock *block, double size, gboolean is_wild)
{
  for (guint n = 0; n < 3; n++)
    fill_doubles (random, block->degrees[n], PLUG_MAX_LANES, size, is_wild);
  for (guint lane = 0; lane < PLUG_MAX_LANES; lane++) {
    int kind = g_rand_int_range (random, 0, 8);

    for (guint n = 0; n < 3 && kind < 3; n++)
      block->degrees[n][lane] = rint (block->degrees[n][lane]);
    if (kind == 2 || kind == 3)
      block->degrees[1][lane] = copysign (90, block->degrees[1][lane]) + (kind - 2) * 0.01;
  }
}

START_TEST (both_builds_agree)
{
  const PlugEulerDsp *builds[] = DSP_BUILDS (plug_euler_dsp);
  g_autoptr (GRand) random = g_rand_new_with_seed ((guint) _i);
  PlugEulerBlock blocks[2][N_BLOCKS] = { 0 };
  gboolean is_wild = _i % 2;

  for (guint i = 0; i < N_BLOCKS; i++)
    fill_joints (random, &blocks[0][i], i == 0);
  memcpy (blocks[1], blocks[0], sizeof blocks[0]);

  for (guint frame = 0; frame < 30; frame++) {
    for (guint i = 0; i < N_BLOCKS; i++) {
      fill_angles (random, &blocks[0][i], _i % 4 < 2 ? 20 : 400, is_wild);
      memcpy (blocks[1][i].degrees, blocks[0][i].degrees, sizeof blocks[0][i].degrees);
    }
    for (guint build = 0; build < 2; build++)
      builds[build]->to_rotations (blocks[build], N_JOINTS);
    for (guint i = 0; i < N_BLOCKS; i++) {
      for (guint n = 0; n < 4; n++) {
        assert_same_floats (blocks[0][i].rotation[n], blocks[1][i].rotation[n], PLUG_MAX_LANES);
        if (is_wild && frame % 5 == 0)
          fill_floats (random, blocks[0][i].rotation[n], PLUG_MAX_LANES, 1, TRUE);
      }
      memcpy (blocks[1][i].rotation, blocks[0][i].rotation, sizeof blocks[0][i].rotation);
    }

    for (guint build = 0; build < 2; build++)
      builds[build]->to_angles (blocks[build], N_JOINTS, _i % 3 * 0.002);
    for (guint i = 0; i < N_BLOCKS; i++) {
      for (guint n = 0; n < 3; n++) {
        assert_same_doubles (blocks[0][i].degrees[n], blocks[1][i].degrees[n], PLUG_MAX_LANES);
        assert_same_doubles (blocks[0][i].reference[n], blocks[1][i].reference[n], PLUG_MAX_LANES);
      }
    }
  }
}
END_TEST

START_TEST (sines_and_cosines_are_those_of_the_c_library)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  for (guint i = 0; i < 200000; i++) {
    double radians = i % 5 == 0
        ? g_rand_int_range (random, -1000, 1000) * G_PI_4
        : g_rand_double_range (random, -1, 1) * pow (10, (int) (i % 13) - 3);
    double sine, cosine;

    doubles_sincos (radians, &sine, &cosine);
    if (!(fabs (sine - sin (radians)) <= 2 * DBL_EPSILON * fabs (sine)) ||
        !(fabs (cosine - cos (radians)) <= 2 * DBL_EPSILON * fabs (cosine)))
      ck_abort_msg ("%a gives %a and %a", radians, sine, cosine);
  }
}
END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_loop_test (tests, both_builds_agree, 0, N_SEEDS);
  tcase_add_test (tests, sines_and_cosines_are_those_of_the_c_library);
}
