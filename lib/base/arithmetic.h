/* Small functions of numbers that GLib lacks. */
#pragma once

#include <glib.h>

/* The greatest common divisor. */
static inline guint64
plug_gcd (guint64 a, guint64 b)
{
  while (b != 0) {
    guint64 rest = a % b;

    a = b;
    b = rest;
  }
  return a;
}

/* For sorting, lowest first. */
static inline int
plug_compare_doubles (gconstpointer a, gconstpointer b)
{
  return (*(const double *) a > *(const double *) b) - (*(const double *) a < *(const double *) b);
}

static inline int
plug_compare_int64s (gconstpointer a, gconstpointer b)
{
  return (*(const gint64 *) a > *(const gint64 *) b) - (*(const gint64 *) a < *(const gint64 *) b);
}
