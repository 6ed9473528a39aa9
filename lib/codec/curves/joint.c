#include "codec/curves/joint.h"

#include "codec/curves/joint-dsp.h"
#include "codec/curves/series-dsp.h"

#define BLOCK PLUG_JOINT_BLOCK
#define PAST PLUG_JOINT_PAST

/* Channels are in the order of coding, except in @values. */
typedef struct {
  gsize n_frames;
  double *const *values;
  gboolean is_guided;
  PlugGuides guides;
  PlugJointBlock block;

  /* By frame, with room for a block on either side. */
  gint32 *pulls[3];
  gint32 *changes[3];
  gint16 *scores[3];
  const gint16 *activity; /* of the channel before */
  gint32 *memory;
  PlugTrace traces[3];
} Joint;

static void
start_joint (Joint *joint, PlugTraces *traces, const PlugGrid *grid, PlugRows place,
    const PlugPredictor *predictors, double *const *values)
{
  gsize length = plug_pad_to_lanes (traces->n_frames) + 3 * BLOCK;

  *joint = (Joint){ traces->n_frames, values, grid->is_guided,
    .block.distributions = plug_distributions (), .memory = g_new (gint32, 9 * length) };
  if (grid->is_guided)
    joint->guides = plug_guides_init (grid, place, predictors);
  for (guint i = 0; i < 3; i++) {
    const PlugPredictor *predictor = &predictors[plug_joint_order[i]];

    joint->pulls[i] = joint->memory + i * length + BLOCK;
    joint->changes[i] = joint->memory + (3 + i) * length + BLOCK;
    joint->scores[i] = (gint16 *) (joint->memory + (6 + i) * length + BLOCK);
    memset (joint->pulls[i] - BLOCK, 0, length * sizeof (gint32));
    memset (joint->changes[i] - BLOCK, 0, BLOCK * sizeof (gint32));
    plug_predictor_add_pulls (predictor, traces, joint->pulls[i]);
    joint->block.models[i] = plug_error_model_init (predictor->first_error);
    memcpy (joint->block.taps[i], predictor->taps, sizeof joint->block.taps[i]);
    memcpy (joint->block.siblings[i], predictor->joint_terms, i * sizeof (gint32));
  }
  /* References count back from the joint's first channel, so these come after the pulls. */
  for (guint i = 0; i < 3; i++)
    joint->traces[i] = plug_traces_add (traces, i == 0 ? &joint->activity : NULL);
}

static void
end_joint (Joint *joint)
{
  for (guint i = 0; i < 3; i++) {
    PlugTrace trace = joint->traces[i];

    /* The last block may end short of the padding. */
    memset (joint->changes[i] + joint->n_frames, 0, PLUG_MAX_LANES * sizeof (gint32));
    plug_series_dsp ()->find_trace (trace.residuals, trace.changes, joint->changes[i],
        (const gint32 *) joint->block.taps[i], joint->n_frames);
  }

  /* Only the last channel's activity is ever used. */
  gint16 *activity = joint->traces[2].activity;

  for (gsize frame = 1; frame < joint->n_frames; frame++) {
    int score = joint->scores[0][frame] + joint->scores[1][frame] + joint->scores[2][frame];

    activity[frame] = (gint16) ((joint->activity[frame] * 6 + score + 4) >> 3);
  }
  g_free (joint->memory);
}

static inline void
begin_block (Joint *joint, gsize first)
{
  PlugJointBlock *block = &joint->block;

  block->first = first;
  for (guint i = 0; i < 3; i++) {
    memcpy (block->values[i], block->values[i] + BLOCK, PAST * sizeof (gint32));
    memcpy (block->changes[i], block->changes[i] + BLOCK, PAST * sizeof (gint32));
    memcpy (block->pulls[i], joint->pulls[i] + first - i, sizeof block->pulls[i]);
  }
  memcpy (block->activity, joint->activity + first - 2, sizeof block->activity);
  if (joint->is_guided) {
    plug_guides_advance (&joint->guides, joint->values, first);
    for (guint i = 0; i < 3; i++)
      plug_guides_dsp ()->add_pulls (&joint->guides.state, plug_joint_order[i], i, block->pulls[i]);
  }
}

static inline void
end_block (Joint *joint)
{
  const PlugJointBlock *block = &joint->block;

  for (guint i = 0; i < 3; i++) {
    memcpy (
        joint->changes[i] + block->first - i, block->changes[i] + PAST, BLOCK * sizeof (gint32));
    memcpy (joint->scores[i] + block->first - i, block->scores[i], sizeof block->scores[i]);
  }
}

/* The steps of the block at which @channel is at a frame from @frame on. */
typedef struct {
  gsize at;
  gsize end;
} Steps;

static inline Steps
find_steps (const Joint *joint, guint channel, gsize frame)
{
  gsize first = joint->block.first;

  return (Steps){ MAX (frame + channel, first) - first,
    CLAMP (joint->n_frames + channel, first, first + BLOCK) - first };
}

/* A channel's value without the half step that an odd row adds. */
static inline gint32
to_whole (double value)
{
  gint32 whole = (gint32) value;

  return whole - (whole > value);
}

void
plug_joint_write (PlugChunkWriter *writer, const PlugGrid *grid, PlugRows place,
    const PlugPredictor *predictors, double *const *channels)
{
  Joint joint;

  for (guint i = 0; i < 3; i++) {
    guint in_grid = plug_joint_order[i];

    plug_bits_put_signed (writer->bits, to_whole (channels[in_grid][0]), PLUG_VALUE_ORDER);
    plug_predictor_write_parameters (writer->bits, &predictors[in_grid], TRUE);
    plug_symbols_reserve (&writer->symbols[i], writer->n_frames);
  }
  start_joint (&joint, &writer->traces, grid, place, predictors, channels);
  for (gsize first = 0; first < joint.n_frames + 2; first += BLOCK) {
    Steps coded[3];

    begin_block (&joint, first);
#pragma GCC unroll 3
    for (guint i = 0; i < 3; i++) {
      for (Steps steps = find_steps (&joint, i, 0); steps.at < steps.end; steps.at++)
        joint.block.values[i][PAST + steps.at] =
            to_whole (channels[plug_joint_order[i]][first + steps.at - i]);
      coded[i] = find_steps (&joint, i, 1);
    }
    for (gsize at = 0; at < BLOCK; at++) {
#pragma GCC unroll 3
      for (guint i = 0; i < 3; i++) {
        if (G_LIKELY (at >= coded[i].at && at < coded[i].end))
          plug_joint_block_write (&joint.block, i, at, writer->symbols, writer->bits);
      }
    }
    end_block (&joint);
  }
  end_joint (&joint);
  writer->choice = MAX (writer->choice, PLUG_CHOICE_PREDICTED);
}

/* At the start and the end of a chunk, some channels have no frame. */
static void
read_ragged_steps (PlugChunkReader *reader, Joint *joint, gsize at, gsize end)
{
  for (guint i = 0; i < 3; i++) {
    Steps steps = find_steps (joint, i, 1);

    for (gsize step = MAX (steps.at, at); step < MIN (steps.end, end); step++)
      plug_joint_block_read (&joint->block, i, step, reader->symbols, reader->bits);
  }
}

static void
read_block (PlugChunkReader *reader, Joint *joint)
{
  gsize at = find_steps (joint, 2, 1).at;
  gsize end = MAX (find_steps (joint, 0, 1).end, at);

  if (at > 0)
    read_ragged_steps (reader, joint, 0, at);
  plug_joint_dsp ()->read_steps (&joint->block, at, end, reader->symbols, reader->bits);
  if (end < BLOCK)
    read_ragged_steps (reader, joint, end, BLOCK);
}

static void
store_values (const Joint *joint)
{
  const PlugJointBlock *block = &joint->block;

#pragma GCC unroll 3
  for (guint i = 0; i < 3; i++) {
    double *out = joint->values[plug_joint_order[i]];

    for (Steps steps = find_steps (joint, i, 0); steps.at < steps.end; steps.at++) {
      double value = block->values[i][PAST + steps.at];

      out[block->first + steps.at - i] =
          i == 1 ? value + 0.5 * (block->values[0][PAST + steps.at - 1] & 1) : value;
    }
  }
}

void
plug_joint_read (
    PlugChunkReader *reader, const PlugGrid *grid, PlugRows place, double *const *channels)
{
  PlugPredictor predictors[3];
  gint32 first_values[3];
  Joint joint;

  for (guint i = 0; i < 3; i++) {
    first_values[i] = plug_bits_get_signed (reader->bits, PLUG_VALUE_ORDER);
    predictors[plug_joint_order[i]] = plug_predictor_read_parameters (reader, TRUE);
  }
  if (reader->failed)
    return;
  start_joint (&joint, &reader->traces, grid, place, predictors, channels);
  for (guint i = 0; i < 3; i++)
    joint.block.values[i][PAST + i] = first_values[i];
  /* The first block's guides need the swings at frame 0. */
  store_values (&joint);
  for (gsize first = 0; first < joint.n_frames + 2; first += BLOCK) {
    begin_block (&joint, first);
    read_block (reader, &joint);
    end_block (&joint);
    store_values (&joint);
  }
  end_joint (&joint);
  reader->choice = MAX (reader->choice, PLUG_CHOICE_PREDICTED);
}
