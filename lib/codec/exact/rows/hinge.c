#include "codec/exact/rows/hinge.h"

#include <math.h>

#define RADIANS_PER_DEGREE 0.017453292519943295
#define MAX_DEGREES 1e9
#define N_NEWTON_STEPS 3

PlugTurn
plug_turn (double degrees)
{
  double limited = CLAMP (degrees, -MAX_DEGREES, MAX_DEGREES);
  gint64 quarters = (gint64) (limited / 90 + (limited < 0 ? -0.5 : 0.5));
  double x = (limited - (double) quarters * 90) * RADIANS_PER_DEGREE;
  double square = x * x;
  double cos = 1;
  double sin = 1;

  /* Taylor's series, to 1e-12 within an eighth of a turn. */
  for (int n = 12; n > 0; n -= 2) {
    cos = 1 - square * (1.0 / (n * (n - 1))) * cos;
    sin = 1 - square * (1.0 / (n * (n + 1))) * sin;
  }
  sin *= x;

  const PlugTurn turns[] = { { cos, sin }, { -sin, cos }, { -cos, -sin }, { sin, -cos } };

  return turns[quarters & 3];
}

void
plug_hinge_get_terms (PlugHingeKind kind, const double *known, PlugHingeTerm *terms)
{
  PlugTurn a = plug_turn (known[0]);

  terms[0] = (PlugHingeTerm){ .rest = 1 };
  if (kind == PLUG_HINGE_SECOND) {
    terms[1] = (PlugHingeTerm){ .by_sin = 1 };
    terms[2] = (PlugHingeTerm){ .by_cos = a.cos };
    terms[3] = (PlugHingeTerm){ .by_cos = a.sin };
    return;
  }

  PlugTurn b = plug_turn (kind == PLUG_HINGE_THIRD ? -known[1] : known[1]);

  terms[1] = (PlugHingeTerm){ .rest = b.sin };
  terms[2] = (PlugHingeTerm){ .rest = a.cos * b.cos };
  terms[3] = (PlugHingeTerm){ .rest = a.sin * b.cos };
  terms[4] = (PlugHingeTerm){ .by_cos = b.cos };
  terms[5] = (PlugHingeTerm){ .by_sin = b.cos };
  terms[6] = (PlugHingeTerm){ -a.sin, a.cos * b.sin, 0 };
  terms[7] = (PlugHingeTerm){ a.cos * b.sin, a.sin, 0 };
  terms[8] = (PlugHingeTerm){ a.cos, a.sin * b.sin, 0 };
  terms[9] = (PlugHingeTerm){ a.sin * b.sin, -a.cos, 0 };
}

double
plug_hinge_solve (const PlugHinge *hinge, const double *known, double guess)
{
  PlugHingeTerm terms[PLUG_HINGE_MAX_TERMS];
  PlugHingeTerm sum = { 0 };
  double angle = guess;

  plug_hinge_get_terms (hinge->kind, known, terms);
  for (guint i = 0; i < plug_hinge_n_terms (hinge->kind); i++) {
    sum.by_cos += hinge->weights[i] * terms[i].by_cos;
    sum.by_sin += hinge->weights[i] * terms[i].by_sin;
    sum.rest += hinge->weights[i] * terms[i].rest;
  }
  for (guint i = 0; i < N_NEWTON_STEPS; i++) {
    PlugTurn x = plug_turn (angle);
    double value = sum.by_cos * x.cos + sum.by_sin * x.sin + sum.rest;
    double slope = sum.by_sin * x.cos - sum.by_cos * x.sin;

    /* A step of a radian or more finds nothing near. */
    if (!(fabs (value) < fabs (slope)))
      return guess;
    angle -= value / slope / RADIANS_PER_DEGREE;
  }
  return angle;
}
