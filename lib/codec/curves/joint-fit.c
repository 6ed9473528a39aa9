#include "codec/curves/joint-fit.h"

#include "codec/curves/series-dsp.h"

enum {
  ROW_CHANGES = 0, /* by channel */
  ROW_ERRORS = 3,  /* likewise */
  ROW_GUIDES = 6,
  N_ROWS = ROW_GUIDES + 3 * PLUG_N_GUIDES,
};

void
plug_joint_fit_clear (PlugJointFit *fit)
{
  plug_rows_clear (&fit->rows);
}

static PlugJointTerm
get_guide_term (const PlugJointFit *fit, guint channel, guint index)
{
  PlugGuideTerm term = plug_describe_guide_term (index);

  return (PlugJointTerm){ plug_row (fit->rows, ROW_GUIDES + 3 * term.guide + channel) - term.lag,
    term.is_difference, PLUG_N_SIBLING_TERMS + index };
}

/* The few that do most of the good. */
static gboolean
is_main_term (PlugGuideTerm term)
{
  return term.guide + term.lag <= (term.is_difference ? 1u : 0u);
}

/* @place is the channel's in the order of coding. */
static void
fit_channel (PlugJointFit *fit, guint place, gboolean is_again)
{
  guint channel = plug_joint_order[place];
  gboolean is_fast = fit->writer->effort == PLUG_EFFORT_FAST;
  PlugJointTerm terms[PLUG_N_JOINT_TERMS];
  PlugFitInput input = {
    .changes = plug_row (fit->rows, ROW_CHANGES + channel),
    .joint_terms = terms,
    .effort = fit->writer->effort,
    .earlier = is_again ? &fit->predictors[channel] : NULL,
    .errors = !is_fast ? plug_row (fit->rows, ROW_ERRORS + channel) : NULL,
  };

  for (guint back = 1; back <= place; back++)
    terms[input.n_joint_terms++] =
        (PlugJointTerm){ plug_row (fit->rows, ROW_CHANGES + plug_joint_order[place - back]), FALSE,
          back - 1 };
  for (guint i = 0; i < PLUG_N_GUIDE_TERMS && fit->grid->is_guided; i++) {
    if (!is_fast || is_main_term (plug_describe_guide_term (i)))
      terms[input.n_joint_terms++] = get_guide_term (fit, channel, i);
  }
  fit->predictors[channel] = plug_predictor_fit_changes (fit->writer, &input);
}

void
plug_joint_fit (PlugJointFit *fit)
{
  guint n_frames = fit->writer->n_frames;
  gboolean is_again = fit->rows.first != NULL;

  /* A small change in the channels makes next to none in the guides. */
  if (!is_again) {
    fit->rows = plug_rows_new (fit->grid->is_guided ? N_ROWS : ROW_GUIDES, n_frames);
    if (fit->grid->is_guided)
      plug_guides_find_all (
          fit->grid, fit->place, fit->channels, n_frames, plug_rows_from (fit->rows, ROW_GUIDES));
  }
  for (guint channel = 0; channel < 3; channel++) {
    const double *values = fit->channels[channel];
    float *changes = plug_row (fit->rows, ROW_CHANGES + channel);

    for (gsize frame = 1; frame < n_frames; frame++)
      changes[frame] = (float) (values[frame] - values[frame - 1]);
  }
  for (guint place = 0; place < 3; place++)
    fit_channel (fit, place, is_again);
}

gboolean
plug_joint_fit_uses_guides (const PlugJointFit *fit)
{
  gboolean is_used = FALSE;

  for (guint channel = 0; channel < 3; channel++) {
    for (guint i = PLUG_N_SIBLING_TERMS; i < PLUG_N_JOINT_TERMS; i++)
      is_used |= fit->predictors[channel].joint_terms[i] != 0;
  }
  return is_used;
}

void
plug_joint_fit_find_pulls (const PlugJointFit *fit, PlugRows rows)
{
  guint n_frames = fit->writer->n_frames;

  for (guint channel = 0; channel < 3; channel++) {
    const PlugPredictor *predictor = &fit->predictors[channel];
    g_autofree gint32 *pulls = g_new0 (gint32, plug_pad_to_lanes (n_frames));
    float *row = plug_row (rows, channel);

    plug_predictor_add_pulls (predictor, &fit->writer->traces, pulls);
    for (gsize frame = 0; frame < n_frames; frame++)
      row[frame] = (float) pulls[frame] / (PLUG_WEIGHT_ONE * PLUG_TRACE_ONE);
    for (guint i = 0; i < PLUG_N_GUIDE_TERMS; i++) {
      float weight = (float) predictor->joint_terms[PLUG_N_SIBLING_TERMS + i] / PLUG_WEIGHT_ONE;

      if (weight == 0)
        continue;

      PlugJointTerm term = get_guide_term (fit, channel, i);

      plug_series_dsp ()->subtract (row, term.series, -weight, n_frames);
      if (term.is_difference)
        plug_series_dsp ()->subtract (row, term.series - 1, weight, n_frames);
    }
  }
}
