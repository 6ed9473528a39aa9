/* Parsing and printing numbers: quickly, and the same in every locale. */
#pragma once

#include "base/arithmetic.h"
#include "formats/digits.h"

/* A number as it was written: mantissa x 10 ^ exponent. */
typedef struct {
  guint64 mantissa; /* the first 19 significant digits, trailing zeros included */
  int exponent;
  gboolean negative;
  char mark; /* the decimal mark: '.', ',' or 0 */
} PlugDecimal;

/* The parsers read a number at the start of @text, which ends in a NUL somewhere, and return where
 * the number ends, or NULL if there is none. The decimal mark is a point or, if @allow_comma, a
 * comma. */
const char *plug_parse_decimal (const char *text, gboolean allow_comma, PlugDecimal *decimal);

/* Also reads NaN and infinity as any C library spells them, such as "-nan(ind)" and "1.#INF". The
 * result is the nearest double for up to 15 digits, and within two steps of it beyond. @mark, which
 * may be NULL, gets the mark. */
const char *plug_parse_double (const char *text, gboolean allow_comma, double *value, char *mark);

/* Reads up to @room decimals with spaces or tabs between them, and returns how many. They are what
 * plug_parse_double() gives with @allow_comma, but several times as fast. Moves @text to @end, or
 * to where it stopped: at a word that is very long, or is not a decimal within the range of a
 * float. */
guint plug_parse_row (const char **text, const char *end, double *values, guint room);

double plug_decimal_to_double (const PlugDecimal *decimal);

/* Rounds @decimal x 10 ^ @shift to a whole number. FALSE if that does not fit. */
gboolean plug_decimal_to_int (const PlugDecimal *decimal, int shift, gint64 *value);

/* What is not finite is printed as "nan", "inf" or "-inf", and -0 as "0". */

typedef struct {
  char text[G_ASCII_DTOSTR_BUF_SIZE];
} PlugNumberText;

/* For messages. @format has one conversion of a double, such as "%.2f". */
static inline PlugNumberText
plug_number_text (const char *format, double value)
{
  PlugNumberText number;

  g_ascii_formatd (number.text, sizeof number.text, format, value);
  return number;
}

/* The shortest decimal that reads back as @value. */
void plug_append_float (GString *out, float value);
void plug_append_double (GString *out, double value);

/* The number that plug_append_float() prints. */
double plug_float_to_shortest (float value);

/* @value - @origin, without the noise that a double has in its last digit. */
float plug_float_from_origin (double value, double origin);

/* How far @value is from what an export prints, once it has been a float32 that counts from
 * @origin. */
double plug_float_rounding (double value, double origin);

/* Raises @worst to plug_float_rounding() of @value from 0. It is quick, since it passes over
 * rounding of under a millionth. */
void plug_raise_rounding (double *worst, double value);

/* @origin + @value, with no more digits than the two have between them: see model/origin.h. */
void plug_append_float_from_origin (GString *out, float value, double origin);

/* The shortest decimal d for which (float) (d x @unit) is @value. */
void plug_append_float_in_unit (GString *out, float value, double unit);

/* Exactly @value / 10 ^ @n_decimals, with no trailing zeros. @n_decimals is at most 18. */
void plug_append_fixed (GString *out, gint64 value, guint n_decimals);

/* The same into memory: see PLUG_NUMBER_ROOM. */
char *plug_print_double (char *at, double value);
char *plug_print_float_in_unit (char *at, float value, double unit);
