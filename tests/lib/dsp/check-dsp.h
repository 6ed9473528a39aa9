/* Runs a vector routine and its plain C reference on the same seeded input. Each test fills two
 * outputs, one from each table of DSP_BUILDS(), and compares them. */
#pragma once

#include "../suite.h"
#include "codec/curves/rows.h"
#include "model/space.h"

/* How many seeds each routine gets. */
#define N_SEEDS 40

/* A processor without the instructions can only run the reference. */
#define DSP_BUILDS(name) \
  { \
    &name##_c, name () \
  }

/* A length for each seed: none, one, and some on either side of a multiple of lanes. */
guint count_frames (int seed);
#define MOST_FRAMES 72

/* Numbers from -@size to @size. With @is_wild, one in eight is instead zero, huge, tiny or not
 * finite. */
void fill_doubles (GRand *random, double *values, gsize n_values, double size, gboolean is_wild);
void fill_floats (GRand *random, float *values, gsize n_values, double size, gboolean is_wild);
PlugVec draw_vec (GRand *random, double size);
PlugQuat draw_quat (GRand *random);

/* The rotation for the two swings and the twist of a grid, by the C library's trigonometry. */
PlugQuat swing_and_twist (const double angles[3]);

/* The bits must be the same, except that any NaN matches any other. */
void assert_same_doubles (const double *reference, const double *simd, gsize n_values);
void assert_same_floats (const float *reference, const float *simd, gsize n_values);
/* This compares the margins too. */
void assert_same_rows (PlugRows reference, PlugRows simd, guint n_rows);

/* Each of Check's assertions costs a system call, so these call it only to fail. */
#define assert_that(condition) ((condition) ? (void) 0 : fail_at (__FILE__, __LINE__, #condition))
#define assert_near(found, expected, tolerance) \
  assert_near_at (__FILE__, __LINE__, found, expected, tolerance)
#define assert_near_vec(found, expected, tolerance) \
  assert_near (plug_vec_distance (found, expected), 0, tolerance)
#define assert_near_quat(found, expected, tolerance) \
  assert_near (quat_distance (found, expected), 0, tolerance)

void fail_at (const char *file, int line, const char *condition);
void assert_near_at (const char *file, int line, double found, double expected, double tolerance);
/* A quaternion and its negative are 2 apart. */
double quat_distance (PlugQuat a, PlugQuat b);
