#include "codec/exact/rows/plan.h"

#include <math.h>

#define N_NOTATION_FIELDS (sizeof (PlugNotation) / sizeof (guint))
#define MAX_FIELD 255

const PlugNotation plug_first_notation = { .min_whole_digits = 1,
  .plain_until = 2 * PLUG_EXPONENT_BIAS,
  .min_exponent_digits = 2,
  .has_exponent_plus = TRUE };

typedef struct {
  PlugRangeCoder *coder;
  gboolean is_valid;
  PlugFlagModel is_new_notation;
  PlugCountModel fields[N_NOTATION_FIELDS];
  PlugFlagModel has_repeats;
  PlugFlagModel has_zeros;
  PlugCountModel twin;
  PlugCountModel hinge;
  PlugCountModel taps[PLUG_N_TAPS];
  PlugCountModel n_references;
  PlugCountModel distance;
  PlugCountModel signal;
  PlugCountModel octave;
} Models;

static guint
code_up_to (Models *models, PlugCountModel *model, guint64 value, guint most)
{
  value = plug_code_count (models->coder, model, value);
  models->is_valid &= value <= most;
  return value <= most ? (guint) value : 0;
}

static int
code_signed (Models *models, PlugCountModel *model, int value, guint most)
{
  return (int) plug_unzigzag (code_up_to (models, model, plug_zigzag (value), 2 * most));
}

static gboolean
code_sign (Models *models, gboolean is_negative)
{
  return plug_code_uniform (models->coder, is_negative != FALSE, 2) != 0;
}

static void
code_notation (Models *models, PlugNotation *notation, const PlugNotation *last)
{
  guint fields[N_NOTATION_FIELDS];
  guint last_fields[N_NOTATION_FIELDS];

  memcpy (fields, notation, sizeof fields);
  memcpy (last_fields, last, sizeof fields);

  gboolean is_new = plug_code_flag (
      models->coder, &models->is_new_notation, memcmp (fields, last_fields, sizeof fields) != 0);

  for (guint i = 0; i < N_NOTATION_FIELDS && is_new; i++)
    last_fields[i] ^=
        code_up_to (models, &models->fields[i], fields[i] ^ last_fields[i], MAX_FIELD);
  memcpy (notation, last_fields, sizeof fields);
  models->is_valid &= plug_notation_is_valid (notation);
}

static void
code_hinge (Models *models, PlugHinge *hinge, guint column)
{
  hinge->kind = code_up_to (models, &models->hinge, hinge->kind, PLUG_N_HINGE_KINDS - 1);
  models->is_valid &= plug_hinge_n_known (hinge->kind) <= column;
  for (guint i = 0; i < plug_hinge_n_terms (hinge->kind); i++) {
    hinge->weights[i] = plug_float_from_bits ((guint32) plug_code_uniform (
        models->coder, plug_float_to_bits (hinge->weights[i]), G_GUINT64_CONSTANT (1) << 32));
    models->is_valid &= fabsf (hinge->weights[i]) <= 1;
  }
}

static void
code_reference (Models *models, PlugReference *reference, guint column, guint n_columns)
{
  int distance =
      code_signed (models, &models->distance, (int) (reference->column - column), n_columns);

  reference->column = column + (guint) distance;
  models->is_valid &= reference->column < n_columns;
  reference->signal = code_up_to (models, &models->signal, reference->signal, PLUG_N_SIGNALS - 1);
  reference->is_negative = code_sign (models, reference->is_negative);
  reference->octave = code_signed (models, &models->octave, reference->octave, PLUG_MAX_OCTAVE);
}

gboolean
plug_code_plans (PlugRangeCoder *coder, PlugColumnPlan *plans, guint n_columns)
{
  Models models = { coder, .is_valid = TRUE };

  for (guint column = 0; column < n_columns && models.is_valid; column++) {
    PlugColumnPlan *plan = &plans[column];

    code_notation (
        &models, &plan->notation, column > 0 ? &plan[-1].notation : &plug_first_notation);
    plan->has_repeats = plug_code_flag (coder, &models.has_repeats, plan->has_repeats);
    plan->has_zeros = plug_code_flag (coder, &models.has_zeros, plan->has_zeros);
    plan->twin = code_up_to (&models, &models.twin, plan->twin, column);
    if (plan->twin > 0)
      plan->is_twin_negated = code_sign (&models, plan->is_twin_negated);
    code_hinge (&models, &plan->hinge, column);
    if (plan->hinge.kind != PLUG_HINGE_NONE)
      continue;
    for (guint i = 0; i < PLUG_N_TAPS; i++)
      plan->taps[i] = code_signed (&models, &models.taps[i], plan->taps[i], PLUG_MAX_TAP);
    plan->n_references =
        code_up_to (&models, &models.n_references, plan->n_references, PLUG_MAX_REFERENCES);
    for (guint i = 0; i < plan->n_references; i++)
      code_reference (&models, &plan->references[i], column, n_columns);
  }
  return models.is_valid;
}
