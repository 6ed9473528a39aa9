/* The sine and cosine of several numbers at once: see base/lanes.h. */
#pragma once

#include "base/lanes.h"

/* Up to this many radians, a count of quarter turns times a part of pi / 2 is exact. */
#define MAX_REDUCIBLE 1e6

/* Within two steps of what sin() and cos() give, for any number of @radians. */
PLUG_ALWAYS_INLINE void
doubles_sincos (Doubles radians, Doubles *sine, Doubles *cosine)
{
  /* pi / 2 in parts of 33 bits, for Cody and Waite's reduction. */
  static const double quarter[] = { 0x1.921fb544p0, 0x1.0b4611a6p-34, 0x1.3198a2e037073p-69 };
  /* The minimax polynomials of fdlibm, for up to pi / 4. */
  static const double s[] = { -1.66666666666666324348e-01, 8.33333333332248946124e-03,
    -1.98412698298579493134e-04, 2.75573137070700676789e-06, -2.50507602534068634195e-08,
    1.58969099521155010221e-10 };
  static const double c[] = { 4.16666666666666019037e-02, -1.38888888888741095749e-03,
    2.48015872894767294178e-05, -2.75573143513906633035e-07, 2.08757232129817482790e-09,
    -1.13596475577881948265e-11 };
  Doubles n_quarters = doubles_round (radians * (2 / G_PI));
  Doubles x = radians - n_quarters * quarter[0] - n_quarters * quarter[1] - n_quarters * quarter[2];
  Doubles u = x * x;
  Doubles v = u * u;
  Doubles odd = x + x * u * ((s[0] + u * s[1]) + v * ((s[2] + u * s[3]) + v * (s[4] + u * s[5])));
  Doubles even =
      1 - (0.5 * u - v * ((c[0] + u * c[1]) + v * ((c[2] + u * c[3]) + v * (c[4] + u * c[5]))));

  /* From -2 to 2. The sine and cosine of that many quarter turns are each -1, 0 or 1. */
  Doubles quadrant = n_quarters - 4 * doubles_round (n_quarters * 0.25);
  Doubles quadrant_sine = quadrant * (2 - doubles_abs (quadrant));
  Doubles quadrant_cosine = 1 - doubles_abs (quadrant);
  guint huge = doubles_mask_bits (doubles_abs (radians) > MAX_REDUCIBLE);

  *sine = odd * quadrant_cosine + even * quadrant_sine;
  *cosine = even * quadrant_cosine - odd * quadrant_sine;
  if (G_LIKELY (huge == 0))
    return;
  for (guint lane = 0; lane < N_DOUBLES; lane++) {
    if (huge >> lane & 1) {
      LANE (*sine, lane) = sin (LANE (radians, lane));
      LANE (*cosine, lane) = cos (LANE (radians, lane));
    }
  }
}
