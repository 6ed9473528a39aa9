/* How a column's numbers were printed. The numbers that a notation can print are counted off in
 * order, from 0 at zero and on both sides of it: that is a number's rank. */
#pragma once

#include <glib.h>

/* No notation prints more. */
#define PLUG_MAX_NUMBER_SIZE 128

/* Numbers lie below 10 to this power. */
#define PLUG_MAX_EXPONENT 30

/* The fields of a notation are stored, so these numbers are too. */
typedef enum {
  PLUG_GRID_DECIMALS,       /* @precision decimals, as by "%.4f" */
  PLUG_GRID_DIGITS,         /* @precision significant digits, as by "%.6g" */
  PLUG_GRID_FLOAT_DECIMALS, /* a float32 that is printed with @precision decimals */
  PLUG_GRID_FLOAT,          /* a float32, with the fewest digits from @precision that read back */
  PLUG_GRID_WIDE_FLOAT,     /* a float32 that is printed as the next */
  PLUG_GRID_DOUBLE,         /* a float64, with the fewest digits from @precision that read back */
  PLUG_N_GRIDS,
} PlugGrid;

typedef struct {
  guint grid;
  guint precision;

  /* Zeros are added to reach these, and otherwise left out. */
  guint min_whole_digits;
  guint min_decimals;
  guint has_comma; /* for the decimal point */
  guint has_plus;

  /* A number has an exponent if its own, plus PLUG_EXPONENT_BIAS, is outside this span. */
  guint plain_from;
  guint plain_until;
  guint min_mantissa_decimals;
  guint min_exponent_digits;
  guint has_capital_e;
  guint has_exponent_plus;
} PlugNotation;

#define PLUG_EXPONENT_BIAS 64

/* The nearest double to 10 ^ @exponent, which is from -64 to 64. */
double plug_power_of_ten (int exponent);

/* The rest needs this to be true. */
gboolean plug_notation_is_valid (const PlugNotation *notation);

/* The rank of a number at or next to @value, which may be of any size but not NaN. */
gint64 plug_notation_rank (const PlugNotation *notation, double value);

/* Ranks go from minus this to this. */
gint64 plug_notation_max_rank (const PlugNotation *notation);

double plug_notation_value (const PlugNotation *notation, gint64 rank);

/* Returns the size. @is_negative matters only for zero. */
guint plug_notation_print (
    const PlugNotation *notation, gint64 rank, gboolean is_negative, guint8 *out);
