#include "codec/exact/rows/residual.h"

#include <math.h>

#define LAST_BAND (PLUG_N_BANDS - 1)

/* Where each band begins, in units of about a quarter of the scale. The last has no end. */
static const double edges[PLUG_N_BANDS] = { 0, 1, 2, 3, 4, 5, 6, 8, 10, 13, 17, 24, 40, 96, 384,
  4096 };

/* The ranks on one side of a prediction, counted from it. */
typedef struct {
  const PlugNotation *notation;
  gint64 first;
  double origin; /* the value of @first, or near it */
  double unit;   /* negative if the ranks go down */
} Side;

typedef struct {
  guint number;
  guint64 start; /* places on its side */
  guint64 end;
} Band;

static guint64
place_of (const Side *side, gint64 rank)
{
  return side->unit > 0 ? (guint64) rank - (guint64) side->first
                        : (guint64) side->first - (guint64) rank;
}

static guint64
band_start (const Side *side, guint band)
{
  if (band == 0)
    return 0;

  gint64 rank = plug_notation_rank (side->notation, side->origin + edges[band] * side->unit);

  return (side->unit > 0 ? rank > side->first : rank < side->first) ? place_of (side, rank) : 0;
}

static Band
get_band (const Side *side, guint number)
{
  return (Band){ number, band_start (side, number),
    number < LAST_BAND ? band_start (side, number + 1) : G_MAXUINT64 };
}

static Band
find_band (const Side *side, gint64 rank)
{
  double distance = (plug_notation_value (side->notation, rank) - side->origin) / side->unit;
  guint64 place = place_of (side, rank);
  guint guess = 0;

  for (guint i = 1; i < PLUG_N_BANDS; i++)
    guess += distance >= edges[i];

  Band band = get_band (side, guess);

  while (place < band.start)
    band = get_band (side, band.number - 1);
  while (band.number < LAST_BAND && place >= band.end)
    band = get_band (side, band.number + 1);
  return band;
}

static guint
code_band (PlugRangeCoder *coder, PlugFlagModel *tree, guint band)
{
  guint node = 1;

  for (guint bit = PLUG_N_BANDS / 2; bit > 0; bit /= 2)
    node = 2 * node + (guint) plug_code_flag (coder, &tree[node], (band & bit) != 0);
  return node - PLUG_N_BANDS;
}

/* Where the scale is only a few steps, a band is one rank, and its chance depends on the scale. */
static guint
get_fineness (double steps)
{
  static const double limits[PLUG_N_FINENESSES - 1] = { 0.15, 0.4, 1, 2, 4 };
  guint fineness = 0;

  for (guint i = 0; i < G_N_ELEMENTS (limits); i++)
    fineness += steps >= limits[i];
  return fineness;
}

gint64
plug_code_rank (PlugRangeCoder *coder, PlugResidualModel *model, const PlugNotation *notation,
    const PlugPrediction *prediction, gint64 rank, double *step)
{
  gint64 nearest = plug_notation_rank (notation, prediction->value);
  double centre = plug_notation_value (notation, nearest);
  double inner = plug_notation_value (notation, nearest + (nearest > 0 ? -1 : 1));

  *step = MAX (fabs (centre - inner), fabs (centre) * 0x1p-53);

  double steps = MIN (prediction->scale / *step, 1e15);
  double offset = fabs (prediction->value - centre) / *step;
  guint fineness = get_fineness (steps);
  gboolean is_fine = fineness < PLUG_N_FINENESSES - 1;

  /* The nearest rank and those beyond it, away from the prediction, are the near side. */
  int away = prediction->value > centre ? -1 : 1;
  gboolean is_near =
      plug_code_flag (coder, &model->is_near[fineness][is_fine ? (guint) MIN (offset * 8, 3) : 0],
          away > 0 ? rank >= nearest : rank <= nearest);
  int direction = is_near ? away : -away;
  double unit =
      steps < 1e15 ? (double) (gint64) MAX (steps / 4 + 0.5, 1) * *step : prediction->scale / 4;
  const Side side = { notation, nearest + (is_near ? 0 : direction),
    centre + (is_near ? 0 : direction * *step), direction * unit };

  Band band = coder->out != NULL ? find_band (&side, rank) : (Band){ 0 };
  guint number = code_band (
      coder, model->bands[fineness][is_fine && is_near][prediction->context], band.number);

  if (coder->out == NULL)
    band = get_band (&side, number);

  guint64 place = place_of (&side, rank) - band.start;

  place = number < LAST_BAND
      ? plug_code_uniform (coder, place, band.end - MIN (band.start, band.end))
      : plug_code_count (coder, &model->beyond, place);
  return (gint64) ((guint64) side.first + (guint64) direction * (band.start + place));
}
