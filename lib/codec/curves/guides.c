#include "codec/curves/guides.h"

/* The last block may reach past the padding of a row, but only into its margin. */
G_STATIC_ASSERT (PLUG_GUIDE_BLOCK <= PLUG_ROW_MARGIN);

/* Guides use the joint's own swing from this many frames before. A decoder has that for a whole
 * block at once, though one swing runs a frame behind the other. */
#define LAG (PLUG_GUIDE_BLOCK + 1)

PlugRows
plug_place_new_world (guint n_frames)
{
  PlugRows place = plug_rows_new (PLUG_N_PLACE_ROWS, n_frames);

  for (guint frame = 0; frame < n_frames; frame++)
    plug_row (place, PLUG_PLACE_ROTATION + 3)[frame] = plug_row (place, PLUG_PLACE_SIZE)[frame] = 1;
  return place;
}

void
plug_place_apply (PlugRows to, PlugRows from, PlugKind kind, PlugPartValues part, guint n_frames)
{
  if (kind != PLUG_KIND_SCALE || part.stride > 0 || part.values[0] != 1)
    plug_guides_dsp ()->place (to, from, kind, part, n_frames);
}

PlugGuides
plug_guides_init (const PlugGrid *grid, PlugRows place, const PlugPredictor *predictors)
{
  PlugGuides guides = {
    .state = { .place = place, .per_lever = ldexpf (1, -grid->lever) },
    .swing_steps = { grid->steps[0], grid->steps[1] },
  };

  plug_quat_store (plug_quat_unpack (&grid->outer, grid->precision), guides.state.outer);
  for (guint channel = 0; channel < 3; channel++) {
    guides.state.per_step[channel] = (float) (1 / grid->steps[channel]);
    for (guint i = 0; i < PLUG_N_GUIDE_TERMS && predictors != NULL; i++) {
      PlugGuideTerm term = plug_describe_guide_term (i);
      float *filter = guides.state.filters[term.guide][channel];
      /* A pull is in 1024ths, and a weight in 64ths. */
      float weight = (float) (predictors[channel].joint_terms[PLUG_N_SIBLING_TERMS + i] * 16);

      filter[term.lag] += weight;
      filter[term.lag + 1] -= term.is_difference ? weight : 0;
    }
  }
  return guides;
}

void
plug_guides_advance (PlugGuides *guides, double *const *channels, gsize first)
{
  for (guint i = 0; i < 2; i++) {
    double factor = guides->swing_steps[i] / 4;
    float *swings = guides->state.swings[i];

    for (gsize at = 0; at < PLUG_GUIDE_BLOCK && first < LAG; at++)
      swings[at] = (float) (channels[i][MAX (first + at, LAG) - LAG] * factor);
    for (gsize at = 0; at < PLUG_GUIDE_BLOCK && first >= LAG; at++)
      swings[at] = (float) (channels[i][first + at - LAG] * factor);
  }
  plug_guides_dsp ()->find_guides (&guides->state, first);
}

void
plug_guides_find_all (
    const PlugGrid *grid, PlugRows place, double *const *channels, guint n_frames, PlugRows out)
{
  PlugGuides guides = plug_guides_init (grid, place, NULL);

  for (gsize first = 0; first < n_frames; first += PLUG_GUIDE_BLOCK) {
    plug_guides_advance (&guides, channels, first);
    for (guint row = 0; row < 3 * PLUG_N_GUIDES; row++)
      memcpy (plug_row (out, row) + first, guides.state.guides[row / 3][row % 3] + PLUG_MAX_LANES,
          PLUG_GUIDE_BLOCK * sizeof (float));
  }
  /* The margin after each row is the one ahead of the next. */
  for (guint row = 0; row < 3 * PLUG_N_GUIDES; row++)
    memset (plug_row (out, row) + n_frames, 0, (out.length - n_frames) * sizeof (float));
}
