#include "codec/exact/rows/notation.h"

#include "base/wire.h"

#include <math.h>
#include <stdlib.h>

/* The smallest number with significant digits is 10 to this power. */
#define MIN_EXPONENT (-46)
#define MAX_WHOLE_NUMBER 9e18
#define MAX_PADDING 24
#define FLOAT_DIGITS 9
#define DOUBLE_DIGITS 17

/* digits x 10 ^ exponent */
typedef struct {
  guint64 digits;
  int exponent;
} Decimal;

/* Literals, since pow() rounds differently from one C library to the next. */
#define TEN_POWERS(t) t##0, t##1, t##2, t##3, t##4, t##5, t##6, t##7, t##8, t##9

double
plug_power_of_ten (int exponent)
{
  static const double up[] = { TEN_POWERS (1e0), TEN_POWERS (1e1), TEN_POWERS (1e2),
    TEN_POWERS (1e3), TEN_POWERS (1e4), TEN_POWERS (1e5), TEN_POWERS (1e6) };
  static const double down[] = { TEN_POWERS (1e-0), TEN_POWERS (1e-1), TEN_POWERS (1e-2),
    TEN_POWERS (1e-3), TEN_POWERS (1e-4), TEN_POWERS (1e-5), TEN_POWERS (1e-6) };

  return (exponent >= 0 ? up : down)[MIN ((guint) abs (exponent), G_N_ELEMENTS (up) - 1)];
}

gboolean
plug_notation_is_valid (const PlugNotation *notation)
{
  static const guint8 precisions[PLUG_N_GRIDS][2] = {
    [PLUG_GRID_DECIMALS] = { 0, MAX_PADDING },
    [PLUG_GRID_DIGITS] = { 1, 15 },
    [PLUG_GRID_FLOAT_DECIMALS] = { 0, 12 },
    [PLUG_GRID_FLOAT] = { 6, FLOAT_DIGITS },
    [PLUG_GRID_WIDE_FLOAT] = { 15, 19 },
    [PLUG_GRID_DOUBLE] = { 15, 19 },
  };

  return notation->grid < PLUG_N_GRIDS && notation->precision >= precisions[notation->grid][0] &&
      notation->precision <= precisions[notation->grid][1] &&
      MAX (notation->min_whole_digits, notation->min_decimals) <= MAX_PADDING &&
      MAX (notation->min_mantissa_decimals, notation->min_exponent_digits) <= MAX_PADDING;
}

static guint64
double_to_bits (double value)
{
  guint64 bits;

  memcpy (&bits, &value, sizeof bits);
  return bits;
}

static double
double_from_bits (guint64 bits)
{
  double value;

  memcpy (&value, &bits, sizeof value);
  return value;
}

static int
binary_exponent (double size)
{
  return (int) (double_to_bits (size) >> 52) - 1023;
}

/* The highest power of ten that is at most @size, which is at least 10 ^ MIN_EXPONENT. */
static int
decimal_exponent (double size)
{
  /* 1233 / 4096 is just under log10 (2). */
  int exponent = (binary_exponent (size) + 4096) * 1233 / 4096 - 1233 + 1;

  while (size < plug_power_of_ten (exponent))
    exponent--;
  return exponent;
}

/* Halves go to the even number, as they do in printf(). */
static guint64
round_whole (double size)
{
  return (guint64) (gint64) (size < 0x1p52 ? size + 0x1p52 - 0x1p52 : size);
}

static guint64
count_decimals (double size, guint precision)
{
  return round_whole (MIN (size * plug_power_of_ten ((int) precision), MAX_WHOLE_NUMBER));
}

/* The power of two from which floats are further apart than the last decimal. */
static double
coarse_from (guint precision)
{
  int exponent = binary_exponent (plug_power_of_ten (-(int) precision)) + 24;

  return double_from_bits ((guint64) (exponent + 1023) << 52);
}

static guint64
rank_of_size (const PlugNotation *notation, double size)
{
  guint precision = notation->precision;

  switch (notation->grid) {
    case PLUG_GRID_DECIMALS:
      return count_decimals (size, precision);
    case PLUG_GRID_DIGITS: {
      if (size < plug_power_of_ten (MIN_EXPONENT))
        return 0;

      guint64 first = (guint64) plug_power_of_ten ((int) precision - 1);
      int exponent = decimal_exponent (size);

      return 1 + (guint64) (exponent - MIN_EXPONENT) * 9 * first +
          round_whole (size * plug_power_of_ten ((int) precision - 1 - exponent)) - first;
    }
    case PLUG_GRID_FLOAT_DECIMALS: {
      double edge = coarse_from (precision);

      if (size < edge)
        return count_decimals (size, precision);
      size = MIN (size, plug_power_of_ten (18 - (int) precision));
      return count_decimals (edge, precision) + plug_float_to_bits ((float) size) -
          plug_float_to_bits ((float) edge);
    }
    case PLUG_GRID_DOUBLE:
      return size < plug_power_of_ten (MIN_EXPONENT)
          ? 0
          : 1 + double_to_bits (size) - double_to_bits (plug_power_of_ten (MIN_EXPONENT));
    default:
      return plug_float_to_bits ((float) size);
  }
}

gint64
plug_notation_rank (const PlugNotation *notation, double value)
{
  gint64 rank =
      (gint64) rank_of_size (notation, MIN (fabs (value), plug_power_of_ten (PLUG_MAX_EXPONENT)));

  return value < 0 ? -rank : rank;
}

gint64
plug_notation_max_rank (const PlugNotation *notation)
{
  return plug_notation_rank (notation, INFINITY);
}

/* For the grid of significant digits. @rank is above 0. */
static Decimal
digits_of_rank (guint64 rank, guint precision)
{
  guint64 first = (guint64) plug_power_of_ten ((int) precision - 1);

  return (Decimal){ first + (rank - 1) % (9 * first),
    (int) ((rank - 1) / (9 * first)) + MIN_EXPONENT - ((int) precision - 1) };
}

static double
decimal_to_double (Decimal decimal)
{
  return (double) (gint64) decimal.digits * plug_power_of_ten (decimal.exponent);
}

static double
size_of_rank (const PlugNotation *notation, guint64 rank)
{
  guint precision = notation->precision;

  switch (notation->grid) {
    case PLUG_GRID_DECIMALS:
      return decimal_to_double ((Decimal){ rank, -(int) precision });
    case PLUG_GRID_DIGITS:
      return rank > 0 ? decimal_to_double (digits_of_rank (rank, precision)) : 0;
    case PLUG_GRID_FLOAT_DECIMALS: {
      double edge = coarse_from (precision);
      guint64 n_fine = count_decimals (edge, precision);

      return rank < n_fine
          ? decimal_to_double ((Decimal){ rank, -(int) precision })
          : plug_float_from_bits (plug_float_to_bits ((float) edge) + (guint32) (rank - n_fine));
    }
    case PLUG_GRID_DOUBLE:
      return rank > 0
          ? double_from_bits (double_to_bits (plug_power_of_ten (MIN_EXPONENT)) + rank - 1)
          : 0;
    default:
      return plug_float_from_bits ((guint32) rank);
  }
}

double
plug_notation_value (const PlugNotation *notation, gint64 rank)
{
  return rank < 0 ? -size_of_rank (notation, (guint64) -rank)
                  : size_of_rank (notation, (guint64) rank);
}

/* Double arithmetic is near enough for a float32. Where it rounds otherwise than the file's printer
 * did, the encoder sees that, and stores the text. */
static Decimal
shorten_float (double size, guint n_digits)
{
  int exponent = decimal_exponent (size) + 1;

  for (;; n_digits++) {
    Decimal decimal = { round_whole (size * plug_power_of_ten ((int) n_digits - exponent)),
      exponent - (int) n_digits };

    if (n_digits == FLOAT_DIGITS || (float) decimal_to_double (decimal) == (float) size)
      return decimal;
  }
}

static Decimal
shorten_double (double size, guint n_digits)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  Decimal decimal = { 0 };

  for (;; n_digits++) {
    const char format[] = { '%', '.', (char) ('0' + (n_digits - 1) / 10),
      (char) ('0' + (n_digits - 1) % 10), 'e', '\0' };

    g_ascii_formatd (text, sizeof text, format, size);
    if (n_digits >= DOUBLE_DIGITS || g_ascii_strtod (text, NULL) == size)
      break;
  }
  for (guint i = 0; i < n_digits; i++)
    decimal.digits = decimal.digits * 10 + (guint) (text[i + (i > 0)] - '0');
  decimal.exponent = (int) g_ascii_strtoll (text + n_digits + 2, NULL, 10) - ((int) n_digits - 1);
  return decimal;
}

/* @rank is above 0. */
static Decimal
decimal_of_rank (const PlugNotation *notation, guint64 rank)
{
  guint precision = notation->precision;

  switch (notation->grid) {
    case PLUG_GRID_DECIMALS:
      return (Decimal){ rank, -(int) precision };
    case PLUG_GRID_DIGITS:
      return digits_of_rank (rank, precision);
    case PLUG_GRID_FLOAT_DECIMALS:
      return (
          Decimal){ count_decimals (size_of_rank (notation, rank), precision), -(int) precision };
    case PLUG_GRID_FLOAT:
      return shorten_float (size_of_rank (notation, rank), precision);
    default:
      return shorten_double (size_of_rank (notation, rank), precision);
  }
}

/* Writes the digits of @value, none for 0, so that they end at @end. Returns their start. */
static guint8 *
put_digits (guint8 *end, guint64 value)
{
  for (; value > 0; value /= 10)
    *--end = (guint8) ('0' + value % 10);
  return end;
}

/* Of the @n_digits, @point come before the decimal point. It may lie outside them. */
static guint8 *
put_places (guint8 *out, const guint8 *digits, int n_digits, int point, int min_whole,
    int min_decimals, gboolean has_comma)
{
  int end = MAX (n_digits, point + min_decimals);

  for (int place = MIN (0, point - min_whole); place < end; place++) {
    if (place == point)
      *out++ = has_comma ? ',' : '.';
    *out++ = place >= 0 && place < n_digits ? digits[place] : '0';
  }
  return out;
}

static guint8 *
put_exponent (guint8 *out, const PlugNotation *notation, int exponent)
{
  guint8 buffer[4];
  const guint8 *digits = put_digits (buffer + sizeof buffer, (guint64) abs (exponent));
  int n_digits = (int) (buffer + sizeof buffer - digits);

  *out++ = notation->has_capital_e ? 'E' : 'e';
  if (exponent < 0 || notation->has_exponent_plus)
    *out++ = exponent < 0 ? '-' : '+';
  return put_places (
      out, digits, n_digits, n_digits, (int) notation->min_exponent_digits, 0, FALSE);
}

guint
plug_notation_print (const PlugNotation *notation, gint64 rank, gboolean is_negative, guint8 *out)
{
  Decimal decimal = rank != 0 ? decimal_of_rank (notation, (guint64) ABS (rank)) : (Decimal){ 0 };
  guint8 buffer[20];
  const guint8 *digits = put_digits (buffer + sizeof buffer, decimal.digits);
  int n_digits = (int) (buffer + sizeof buffer - digits);
  int point = n_digits + decimal.exponent;
  int exponent = n_digits > 0 ? point - 1 : 0;
  gboolean is_plain = n_digits > 0
      ? exponent + PLUG_EXPONENT_BIAS >= (gint64) notation->plain_from &&
          exponent + PLUG_EXPONENT_BIAS < (gint64) notation->plain_until
      : notation->plain_until > 0;
  guint8 *end = out;

  while (n_digits > 0 && digits[n_digits - 1] == '0')
    n_digits--;
  if (rank < 0 || (rank == 0 && is_negative))
    *end++ = '-';
  else if (notation->has_plus)
    *end++ = '+';
  if (is_plain) {
    end = put_places (end, digits, n_digits, point, (int) notation->min_whole_digits,
        (int) notation->min_decimals, notation->has_comma != 0);
  } else {
    end = put_places (end, digits, n_digits, 1, 1, (int) notation->min_mantissa_decimals,
        notation->has_comma != 0);
    end = put_exponent (end, notation, exponent);
  }
  return (guint) (end - out);
}
