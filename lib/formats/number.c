#include "formats/number.h"

#include "formats/number-dsp.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* A mantissa below this has room for one more digit. */
#define MANTISSA_ROOM G_GUINT64_CONSTANT (1000000000000000000)
/* Far past the range of a double, and far from that of an int. */
#define MAX_EXPONENT 100000
#define MAX_EXACT_POWER 22
/* A sixteenth digit that is worth more than this is data, such as the microseconds of a date. */
#define MOST_SUM_SLACK 5e-7

static const double powers_of_ten[MAX_EXACT_POWER + 1] = { 1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7,
  1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22 };

static inline gboolean
is_digit (char character)
{
  return character >= '0' && character <= '9';
}

/* @at is at an "e". Returns it if no exponent follows. */
static const char *
parse_exponent (const char *at, int *exponent)
{
  const char *digit = at + 1 + (at[1] == '-' || at[1] == '+');
  int value = 0;

  if (!is_digit (*digit))
    return at;
  for (; is_digit (*digit); digit++)
    value = MIN (value * 10 + (*digit - '0'), MAX_EXPONENT);
  *exponent += at[1] == '-' ? -value : value;
  return digit;
}

static inline const char *
parse_decimal (const char *text, gboolean allow_comma, PlugDecimal *decimal)
{
  const char *start = text + (*text == '-' || *text == '+');
  const char *at = start;
  guint64 mantissa = 0;
  int exponent = 0;
  char mark = 0;

  for (; is_digit (*at); at++) {
    if (G_LIKELY (mantissa < MANTISSA_ROOM))
      mantissa = mantissa * 10 + (guint) (*at - '0');
    else
      exponent++;
  }
  if (*at == '.' || (*at == ',' && allow_comma)) {
    for (mark = *at++; is_digit (*at); at++) {
      if (G_LIKELY (mantissa < MANTISSA_ROOM)) {
        mantissa = mantissa * 10 + (guint) (*at - '0');
        exponent--;
      }
    }
  }
  if (at - start == (mark != 0))
    return NULL;
  *decimal = (PlugDecimal){ mantissa, exponent, *text == '-', mark };
  return G_UNLIKELY (*at == 'e' || *at == 'E') ? parse_exponent (at, &decimal->exponent) : at;
}

const char *
plug_parse_decimal (const char *text, gboolean allow_comma, PlugDecimal *decimal)
{
  return parse_decimal (text, allow_comma, decimal);
}

static G_GNUC_NO_INLINE double
scale_slowly (guint64 mantissa, int exponent)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  g_snprintf (text, sizeof text, "%" G_GUINT64_FORMAT "e%d", mantissa, exponent);
  return g_ascii_strtod (text, NULL);
}

/* When both operands are exact, the one operation rounds correctly. */
static inline double
scale (guint64 mantissa, int exponent)
{
  if (G_UNLIKELY (ABS (exponent) > MAX_EXACT_POWER))
    return scale_slowly (mantissa, exponent);
  return exponent <= 0 ? (double) mantissa / powers_of_ten[-exponent]
                       : (double) mantissa * powers_of_ten[exponent];
}

double
plug_decimal_to_double (const PlugDecimal *decimal)
{
  /* Signs in motion data are as good as random, so a branch would be mispredicted. */
  return scale (decimal->mantissa, decimal->exponent) * (1 - 2 * decimal->negative);
}

typedef struct {
  const char *word;
  double value;
} NotFinite;

/* The end of the first of @words that @text starts with, in any letter case; or NULL. */
static const char *
parse_word (const char *text, const NotFinite *words, gboolean negative, double *value)
{
  for (; words->word != NULL; words++) {
    if (g_ascii_strncasecmp (text, words->word, strlen (words->word)) == 0) {
      *value = negative && isinf (words->value) ? -INFINITY : words->value;
      return text + strlen (words->word);
    }
  }
  return NULL;
}

/* C99's spellings, where a NaN may have a payload in brackets, and those of AIX, Solaris, .NET. */
static const char *
parse_not_finite (const char *text, double *value)
{
  static const NotFinite words[] = { { "nanq", NAN }, { "nans", NAN }, { "nan", NAN },
    { "qnan", NAN }, { "snan", NAN }, { "infinity", INFINITY }, { "inf", INFINITY },
    { "\u221e", INFINITY }, { NULL, 0 } };
  const char *end = parse_word (text + (*text == '-' || *text == '+'), words, *text == '-', value);

  if (end == NULL || !isnan (*value))
    return end;
  if (end[0] == '0' && end[1] == 'x')
    return end + 2 + strspn (end + 2, "0123456789abcdefABCDEF");
  if (*end != '(')
    return end;

  const char *close = end + 1;

  while (g_ascii_isalnum (*close) || *close == '_')
    close++;
  return *close == ')' ? close + 1 : end;
}

/* Visual C++ before 2015 prints "1.#INF" and the like, and pads or rounds the letters as if they
 * were digits: "1.#INF00e+000", "1.#IO", "1.#J". @at is at the '#', and is returned for any other.
 * Cut to two places, "-1.#J" may also have been a NaN. */
static const char *
parse_old_windows (const char *at, gboolean negative, double *value)
{
  static const NotFinite words[] = { { "#INF", INFINITY }, { "#IND", NAN }, { "#QNAN", NAN },
    { "#SNAN", NAN }, { "#QNB", NAN }, { "#SNB", NAN }, { "#QO", NAN }, { "#SO", NAN },
    { "#R", NAN }, { "#T", NAN }, { "#IO", INFINITY }, { "#J", INFINITY }, { NULL, 0 } };
  const char *end = parse_word (at, words, negative, value);
  int exponent = 0;

  if (end == NULL)
    return at;
  end += strspn (end, "0");
  return *end == 'e' || *end == 'E' ? parse_exponent (end, &exponent) : end;
}

const char *
plug_parse_double (const char *text, gboolean allow_comma, double *value, char *mark)
{
  PlugDecimal decimal = { 0 };
  const char *end = parse_decimal (text, allow_comma, &decimal);

  if (mark != NULL)
    *mark = decimal.mark;
  if (G_UNLIKELY (end == NULL))
    return parse_not_finite (text, value);
  *value = plug_decimal_to_double (&decimal);
  if (G_UNLIKELY (*end == '#') && decimal.mantissa == 1 && end[-1] == decimal.mark)
    return parse_old_windows (end, decimal.negative, value);
  return end;
}

static inline gboolean
is_blank (char character)
{
  return character == ' ' || character == '\t';
}

/* Any decimal that a float can hold and that ends in a blank, or else NaN. */
static double
parse_word_slowly (const char *word)
{
  PlugDecimal decimal;
  const char *end = parse_decimal (word, TRUE, &decimal);
  double value = end != NULL && is_blank (*end) ? plug_decimal_to_double (&decimal) : NAN;

  return fabs (value) <= FLT_MAX ? value : NAN;
}

/* How much of @text, in whole words, fits in a stretch. */
static guint
measure_stretch (const char *text, const char *end)
{
  guint length = PLUG_STRETCH_LENGTH;

  if (end - text <= length)
    return (guint) (end - text);
  while (length > 0 && !is_blank (text[length]))
    length--;
  return length;
}

guint
plug_parse_row (const char **text, const char *end, double *values, guint room)
{
  const PlugNumberDsp *dsp = plug_number_dsp ();
  char stretch[PLUG_STRETCH_LENGTH + PLUG_STRETCH_PADDING];
  PlugWords words;
  guint n_values = 0;

  for (guint length; (length = measure_stretch (*text, end)) > 0; *text += length) {
    memcpy (stretch, *text, length);
    memset (stretch + length, ' ', PLUG_STRETCH_PADDING);

    guint n_words = dsp->parse_words (stretch, length, &words);

    for (guint i = 0; i < n_words; i++) {
      double value = words.values[i];

      if (G_UNLIKELY (isnan (value)))
        value = parse_word_slowly (stretch + words.starts[i]);
      if (G_UNLIKELY (isnan (value) || n_values == room)) {
        *text += words.starts[i];
        return n_values;
      }
      values[n_values++] = value;
    }
  }
  return n_values;
}

gboolean
plug_decimal_to_int (const PlugDecimal *decimal, int shift, gint64 *value)
{
  guint64 size = decimal->mantissa;
  int exponent = decimal->exponent + shift;

  for (; exponent > 0 && size != 0; exponent--) {
    if (!g_uint64_checked_mul (&size, size, 10))
      return FALSE;
  }
  for (; exponent < 0 && size != 0; exponent++)
    size = (size + (exponent == -1 ? 5 : 0)) / 10;
  if (size > G_MAXINT64)
    return FALSE;
  *value = decimal->negative ? -(gint64) size : (gint64) size;
  return TRUE;
}

static void
append_until (GString *out, const char *text, const char *end)
{
  g_string_append_len (out, text, end - text);
}

void
plug_append_fixed (GString *out, gint64 value, guint n_decimals)
{
  char text[PLUG_NUMBER_ROOM];

  append_until (out, text, plug_print_fixed (text, value, n_decimals));
}

static gboolean
is_zero_or_not_finite (double value)
{
  return value == 0 || !isfinite (value);
}

static char *
print_zero_or_not_finite (char *at, double value)
{
  return g_stpcpy (at, value == 0 ? "0" : isnan (value) ? "nan" : value < 0 ? "-inf" : "inf");
}

/* Prints @value to @n_digits, and returns what that reads back as. */
static double
print_digits (char text[G_ASCII_DTOSTR_BUF_SIZE], double value, int n_digits)
{
  char format[8];

  g_snprintf (format, sizeof format, "%%.%dg", n_digits);
  return g_ascii_strtod (g_ascii_formatd (text, G_ASCII_DTOSTR_BUF_SIZE, format, value), NULL);
}

char *
plug_print_double (char *at, double value)
{
  G_STATIC_ASSERT (PLUG_NUMBER_ROOM >= G_ASCII_DTOSTR_BUF_SIZE);
  if (is_zero_or_not_finite (value))
    return print_zero_or_not_finite (at, value);
  for (int n_digits = DBL_DIG; n_digits <= DBL_DECIMAL_DIG; n_digits++) {
    if (print_digits (at, value, n_digits) == value)
      break;
  }
  return at + strlen (at);
}

void
plug_append_double (GString *out, double value)
{
  char text[PLUG_NUMBER_ROOM];

  append_until (out, text, plug_print_double (text, value));
}

/* The shortest decimal for plug_append_float_in_unit(), as @digits / 10 ^ @n_decimals. FALSE if it
 * needs an exponent.
 *
 * A decimal of up to FLT_DIG digits survives the trip through a float. So rounding to that many and
 * dropping the zeros finds it, and the search need not start with fewer. */
static inline gboolean
find_fixed (float value, double unit, gint64 *digits, guint *n_decimals)
{
  double wanted = value / unit;
  guint n = 0;

  if (!(fabs (wanted) >= 1e-7 && fabs (wanted) < 1e15))
    return FALSE;
  while (fabs (wanted) * powers_of_ten[n] < powers_of_ten[FLT_DIG - 1])
    n++;
  for (;; n++) {
    *digits = llrint (wanted * powers_of_ten[n]);
    *n_decimals = n;
    if ((float) ((double) *digits / powers_of_ten[n] * unit) == value ||
        ABS (*digits) >= (gint64) powers_of_ten[FLT_DECIMAL_DIG])
      return TRUE;
  }
}

/* The same for any finite value, but slowly. Returns the number that it printed. */
static double
print_shortest (char text[G_ASCII_DTOSTR_BUF_SIZE], float value, double unit)
{
  for (int n_digits = FLT_DIG;; n_digits++) {
    double printed = print_digits (text, value / unit, n_digits);

    if ((float) (printed * unit) == value || n_digits == FLT_DECIMAL_DIG)
      return printed;
  }
}

char *
plug_print_float_in_unit (char *at, float value, double unit)
{
  gint64 digits;
  guint n_decimals;

  if (find_fixed (value, unit, &digits, &n_decimals))
    return plug_print_fixed (at, digits, n_decimals);
  if (is_zero_or_not_finite (value / unit))
    return print_zero_or_not_finite (at, value / unit);
  print_shortest (at, value, unit);
  return at + strlen (at);
}

void
plug_append_float_in_unit (GString *out, float value, double unit)
{
  char text[PLUG_NUMBER_ROOM];

  append_until (out, text, plug_print_float_in_unit (text, value, unit));
}

void
plug_append_float (GString *out, float value)
{
  plug_append_float_in_unit (out, value, 1);
}

double
plug_float_to_shortest (float value)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  gint64 digits;
  guint n_decimals;

  if (find_fixed (value, 1, &digits, &n_decimals))
    return (double) digits / powers_of_ten[n_decimals];
  return value != 0 && isfinite (value) ? print_shortest (text, value, 1) : value;
}

float
plug_float_from_origin (double value, double origin)
{
  if (origin == 0)
    return (float) value;

  double offset = value - origin;
  double spacing = nextafter (fabs (origin), INFINITY) - fabs (origin);
  double n_decimals = floor (-log10 (2 * spacing));

  if (!(n_decimals >= 0 && n_decimals <= MAX_EXACT_POWER))
    return (float) offset;
  return (
      float) (rint (offset * powers_of_ten[(int) n_decimals]) / powers_of_ten[(int) n_decimals]);
}

double
plug_float_rounding (double value, double origin)
{
  return fabs (origin + plug_float_to_shortest (plug_float_from_origin (value, origin)) - value);
}

void
plug_raise_rounding (double *worst, double value)
{
  /* Printing is slow, and at most doubles the error. */
  if (fabs (value) <= FLT_MAX && fabs ((float) value - value) > MAX (*worst, 1e-6) / 2)
    *worst = fmax (*worst, plug_float_rounding (value, 0));
}

void
plug_append_float_from_origin (GString *out, float value, double origin)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  if (origin == 0 || !isfinite (value)) {
    plug_append_float (out, value);
    return;
  }

  /* The sum has a rounding error of its own, which would print as 48.858370100000005. */
  double sum = origin + plug_float_to_shortest (value);
  double slack = MIN (fabs (origin) * 2 * DBL_EPSILON, MOST_SUM_SLACK);

  if (sum == trunc (sum) && fabs (sum) < 0x1p53)
    plug_append_fixed (out, (gint64) sum, 0);
  else if (fabs (print_digits (text, sum, DBL_DIG) - sum) <= slack)
    g_string_append (out, text);
  else
    plug_append_double (out, sum);
}
