#include "codec/exact/rows/notation-fit.h"

#include "base/arithmetic.h"

#include <math.h>
#include <stdlib.h>

#define N_TRIED 24
#define MAX_DIGITS 19
#define NEW_NOTATION_BITS 24

/* A number as it is written. */
typedef struct {
  guint64 digits;
  int exponent;     /* of its last digit */
  guint n_digits;   /* from the first that is not 0 */
  guint n_whole;    /* written before the point */
  guint n_decimals; /* and after it */
  guint n_exponent; /* the digits of its exponent, or 0 */
  guint8 sign;
  guint8 letter;
  guint8 exponent_sign;
} Spelling;

typedef struct {
  PlugCell *cell;
  Spelling spelling;
} Number;

/* The best notation so far for some numbers that are spread over the column. */
typedef struct {
  const PlugCellTable *table;
  const Number *numbers[N_TRIED];
  guint n_numbers;
  PlugNotation best;
  double best_cost; /* bits */
} Trial;

/* Only a number with no decimals, or whose last is 0, shows how far zeros are added. */
typedef struct {
  guint counts[PLUG_MAX_NUMBER_SIZE / 2];
  guint fewest;
} Padding;

static guint8
parse_sign (PlugCursor *text)
{
  return text->at < text->end && (*text->at == '-' || *text->at == '+') ? *text->at++ : 0;
}

/* Adds to the digits of @number, and returns how many there were. */
static guint
parse_digits (PlugCursor *text, Spelling *number)
{
  const guint8 *start = text->at;

  for (; text->at < text->end && (guint8) (*text->at - '0') <= 9; text->at++) {
    number->digits = number->digits * 10 + (guint) (*text->at - '0');
    number->n_digits += number->digits > 0;
  }
  return (guint) (text->at - start);
}

static int
leading_exponent (const Spelling *number)
{
  return number->exponent + (int) number->n_digits - 1;
}

static gboolean
parse (const PlugCellTable *table, const PlugCell *cell, Spelling *number)
{
  PlugCursor text = plug_cursor (table->text + cell->start, cell->size);
  Spelling power = { 0 };

  if (cell->size >= PLUG_MAX_NUMBER_SIZE / 2)
    return FALSE;
  *number = (Spelling){ .sign = parse_sign (&text) };
  number->n_whole = parse_digits (&text, number);
  if (text.at < text.end && *text.at == (table->has_comma ? ',' : '.')) {
    text.at++;
    number->n_decimals = parse_digits (&text, number);
  }
  if (text.at < text.end && (*text.at == 'e' || *text.at == 'E')) {
    number->letter = *text.at++;
    number->exponent_sign = parse_sign (&text);
    number->n_exponent = parse_digits (&text, &power);
  }
  if (text.at < text.end || number->n_whole + number->n_decimals == 0 ||
      number->n_digits > MAX_DIGITS || power.n_digits > 2)
    return FALSE;
  number->exponent = (number->exponent_sign == '-' ? -(int) power.digits : (int) power.digits) -
      (int) number->n_decimals;
  return number->exponent >= -PLUG_EXPONENT_BIAS && leading_exponent (number) < PLUG_MAX_EXPONENT;
}

static gint64
rank_of_size (const PlugNotation *notation, const Spelling *number)
{
  int shift = number->exponent + (int) notation->precision;
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  /* A double would round the longest of these. */
  if (notation->grid == PLUG_GRID_DECIMALS && shift == 0)
    return (gint64) MIN (number->digits, (guint64) plug_notation_max_rank (notation));
  if (notation->grid != PLUG_GRID_DOUBLE)
    return plug_notation_rank (
        notation, (double) number->digits * plug_power_of_ten (number->exponent));
  g_snprintf (text, sizeof text, "%" G_GUINT64_FORMAT "e%d", number->digits, number->exponent);
  return plug_notation_rank (notation, g_ascii_strtod (text, NULL));
}

/* Whether @notation prints the cell again, and from which rank. */
static gboolean
find_rank (
    const PlugNotation *notation, const PlugCellTable *table, const Number *found, gint64 *rank)
{
  const Spelling *number = &found->spelling;
  const PlugCell *cell = found->cell;
  guint8 printed[PLUG_MAX_NUMBER_SIZE];

  *rank = number->sign == '-' ? -rank_of_size (notation, number) : rank_of_size (notation, number);
  return plug_notation_print (notation, *rank, number->sign == '-', printed) == cell->size &&
      memcmp (printed, table->text + cell->start, cell->size) == 0;
}

static void
note_padding (Padding *padding, const Spelling *number)
{
  padding->counts[number->n_decimals] += number->n_decimals == 0 || number->digits % 10 == 0;
  padding->fewest = MIN (padding->fewest, number->n_decimals);
}

/* The commonest, so that a few cells that were edited by hand do not count. */
static guint
choose_padding (const Padding *padding, guint usual)
{
  guint best = MIN (usual, padding->fewest);

  for (guint i = 0; i < G_N_ELEMENTS (padding->counts); i++)
    best = padding->counts[i] > padding->counts[best] ? i : best;
  return best;
}

/* Moves the span of numbers without an exponent so that it agrees with @number. */
static void
note_exponent (PlugNotation *style, const Spelling *number)
{
  guint exponent = (guint) (leading_exponent (number) + PLUG_EXPONENT_BIAS);

  if (number->digits == 0) {
    style->plain_until = number->letter != 0 ? 0 : MAX (style->plain_until, 1);
  } else if (number->letter == 0) {
    style->plain_from = MIN (style->plain_from, exponent);
    style->plain_until = MAX (style->plain_until, exponent + 1);
  } else if (exponent < PLUG_EXPONENT_BIAS) {
    style->plain_from = MAX (style->plain_from, exponent + 1);
  } else {
    style->plain_until = exponent > PLUG_EXPONENT_BIAS ? MIN (style->plain_until, exponent) : 0;
  }
}

/* All but the grid. What no number shows stays as it is in @style. */
static PlugNotation
survey_style (const Number *numbers, guint n_numbers, PlugNotation style)
{
  Padding plain = { .fewest = G_MAXUINT };
  Padding mantissa = { .fewest = G_MAXUINT };
  guint n_exponent = G_MAXUINT;
  guint n_plus = 0;
  guint n_bare = 0;

  for (const Number *found = numbers; found < numbers + n_numbers; found++) {
    const Spelling *number = &found->spelling;
    int n_needed = number->digits > 0 ? MAX (leading_exponent (number) + 1, 0) : 0;

    n_plus += number->sign == '+';
    n_bare += number->sign == 0;
    note_exponent (&style, number);
    note_padding (number->letter == 0 ? &plain : &mantissa, number);
    if (number->letter == 0) {
      style.min_whole_digits = (int) number->n_whole > n_needed
          ? number->n_whole
          : MIN (style.min_whole_digits, number->n_whole);
      continue;
    }
    n_exponent = MIN (n_exponent, number->n_exponent);
    style.min_exponent_digits = n_exponent;
    style.has_capital_e = number->letter == 'E';
    if (number->exponent_sign != '-')
      style.has_exponent_plus = number->exponent_sign == '+';
  }
  style.has_plus = n_plus > n_bare;
  style.min_decimals = choose_padding (&plain, style.min_decimals);
  style.min_mantissa_decimals = choose_padding (&mantissa, style.min_mantissa_decimals);
  return style;
}

/* Of the notations that print the numbers, the one with fewest others between them is best. */
static void
try_notation (Trial *trial, const PlugNotation *notation, double cost)
{
  if (!plug_notation_is_valid (notation))
    return;
  for (guint i = 0; i < trial->n_numbers && cost < trial->best_cost; i++) {
    gint64 rank;

    if (!find_rank (notation, trial->table, trial->numbers[i], &rank)) {
      cost += 8 * (trial->numbers[i]->cell->size + 1);
    } else if (rank != 0) {
      double size = plug_notation_value (notation, ABS (rank));
      double step = size - plug_notation_value (notation, ABS (rank) - 1);

      cost += log2 (size / MAX (step, size * 0x1p-53));
    }
  }
  if (cost < trial->best_cost) {
    trial->best = *notation;
    trial->best_cost = cost;
  }
}

static void
try_grid (Trial *trial, PlugNotation notation, PlugGrid grid, gint64 precision)
{
  notation.grid = grid;
  notation.precision = (guint) precision;
  try_notation (trial, &notation, NEW_NOTATION_BITS);
}

static void
try_grids (Trial *trial, const PlugNotation *style)
{
  gint64 decimals[N_TRIED];
  gint64 digits[N_TRIED];
  guint count = trial->n_numbers;

  for (guint i = 0; i < count; i++) {
    decimals[i] = MAX (-trial->numbers[i]->spelling.exponent, 0);
    digits[i] = trial->numbers[i]->spelling.n_digits;
  }
  qsort (decimals, count, sizeof *decimals, plug_compare_int64s);
  qsort (digits, count, sizeof *digits, plug_compare_int64s);

  /* The median too, in case the longest is an odd one. */
  for (guint i = count - 1;; i = count / 2) {
    try_grid (trial, *style, PLUG_GRID_DECIMALS, decimals[i]);
    try_grid (trial, *style, PLUG_GRID_DIGITS, digits[i]);
    if (digits[i] >= 7) {
      try_grid (trial, *style, PLUG_GRID_FLOAT_DECIMALS, decimals[i]);
      try_grid (trial, *style, PLUG_GRID_FLOAT, 6);
      try_grid (trial, *style, PLUG_GRID_FLOAT, digits[i]);
    }
    for (guint grid = PLUG_GRID_WIDE_FLOAT; grid <= PLUG_GRID_DOUBLE && digits[i] >= 15; grid++) {
      try_grid (trial, *style, grid, 15);
      try_grid (trial, *style, grid, digits[i]);
    }
    if (decimals[i] == decimals[count / 2] && digits[i] == digits[count / 2])
      break;
  }
}

static PlugNotation
choose_notation (
    const PlugCellTable *table, const Number *numbers, guint n_numbers, const PlugNotation *usual)
{
  PlugNotation style = survey_style (numbers, n_numbers, *usual);
  Trial trial = { table, .best = *usual, .best_cost = INFINITY };

  for (guint i = 0; i < n_numbers; i += n_numbers / N_TRIED + 1)
    trial.numbers[trial.n_numbers++] = &numbers[i];
  try_notation (&trial, &style, 0);
  if (n_numbers > 0)
    try_grids (&trial, &style);
  return trial.best;
}

PlugNotation
plug_notation_fit (PlugCellTable *table, guint column, const PlugNotation *usual)
{
  g_autofree Number *numbers = g_new (Number, table->rows->len);
  const PlugCell *last = NULL;
  guint n_numbers = 0;

  PLUG_FOR_CELLS (cell, table, column) {
    numbers[n_numbers].cell = cell;
    n_numbers += !cell->is_same && parse (table, cell, &numbers[n_numbers].spelling);
  }

  /* A first row is often a rest pose, which other code wrote. */
  guint n_skipped = n_numbers > 1;
  PlugNotation notation =
      choose_notation (table, numbers + n_skipped, n_numbers - n_skipped, usual);

  for (guint i = 0; i < n_numbers; i++)
    numbers[i].cell->is_number = find_rank (&notation, table, &numbers[i], &numbers[i].cell->rank);
  PLUG_FOR_CELLS (cell, table, column) {
    if (cell->is_same && last != NULL) {
      cell->rank = last->rank;
      cell->is_number = last->is_number;
    }
    last = cell;
  }
  return notation;
}
