/* Runs a vector routine and its plain C reference on the same seeded input. Each test fills two
 * outputs, one from each table of DSP_BUILDS(), and compares them. */
#pragma once

#include "../suite.h"
#include "base/cpu.h"

/* How many seeds each routine gets. */
#define N_SEEDS 40

/* A processor without the instructions can only run the reference. */
#define DSP_BUILDS(name) \
  { \
    &name##_c, name () \
  }

/* Numbers from -@size to @size. With @is_wild, one in eight is instead zero, huge, tiny or not
 * finite. */
void fill_doubles (GRand *random, double *values, gsize n_values, double size, gboolean is_wild);
void fill_floats (GRand *random, float *values, gsize n_values, double size, gboolean is_wild);

/* The bits must be the same, except that any NaN matches any other. */
void assert_same_doubles (const double *reference, const double *simd, gsize n_values);
void assert_same_floats (const float *reference, const float *simd, gsize n_values);
