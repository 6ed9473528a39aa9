/* Printing decimals three digits at a time, straight into memory. */
#pragma once

#include <glib.h>
#include <string.h>

/* Whatever prints a number into memory needs this much room, and may scribble on all of it. It
 * returns where the number ends, and adds no NUL. */
#define PLUG_NUMBER_ROOM 48

#define PLUG_MAX_DECIMALS 18

typedef struct {
  char text[4];      /* a point and three digits */
  guint8 n_leading;  /* zeros, short of the last digit */
  guint8 n_trailing; /* zeros */
  guint8 padding[2];
} PlugThreeDigits;

extern const PlugThreeDigits plug_three_digits[1000];

static inline guint64
plug_power_of_ten (guint exponent)
{
  static const guint64 powers[PLUG_MAX_DECIMALS + 1] = { 1, 10, 100, 1000, 10000, 100000, 1000000,
    10000000, 100000000, 1000000000, 10000000000, 100000000000, 1000000000000, 10000000000000,
    100000000000000, 1000000000000000, 10000000000000000, 100000000000000000, 1000000000000000000 };

  return powers[exponent];
}

char *plug_print_whole (char *at, guint64 value);

static inline char *
plug_print_below_thousand (char *at, guint64 value)
{
  const PlugThreeDigits *digits = &plug_three_digits[value];

  memcpy (at, (const char *) digits + 1 + digits->n_leading, 4);
  return at + 3 - digits->n_leading;
}

/* Exactly @value / 10 ^ @n_decimals, with no trailing zeros. */
static inline char *
plug_print_fixed (char *at, gint64 value, guint n_decimals)
{
  guint64 size = value < 0 ? 0 - (guint64) value : (guint64) value;
  guint64 whole = size / plug_power_of_ten (n_decimals);
  gsize n_groups = (n_decimals + 2) / 3;
  guint64 fraction =
      size % plug_power_of_ten (n_decimals) * plug_power_of_ten ((guint) n_groups * 3 - n_decimals);
  gsize length = 0;

  /* Signs and lengths in motion data are as good as random, so no branch depends on them. */
  *at = '-';
  at += value < 0;
  at = G_LIKELY (whole < 1000) ? plug_print_below_thousand (at, whole)
                               : plug_print_whole (at, whole);

  /* From the last group to the first. Each overwrites the point of the one that follows it. */
  for (gsize i = n_groups; i-- > 0; fraction /= 1000) {
    guint64 group = i > 0 ? fraction % 1000 : fraction;
    gsize end = (3 * i + 4 - plug_three_digits[group].n_trailing) * (group != 0);

    memcpy (at + 3 * i, plug_three_digits[group].text, 4);
    length = MAX (length, end);
  }
  return at + length;
}
