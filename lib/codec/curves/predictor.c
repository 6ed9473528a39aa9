#include "codec/curves/predictor.h"

#include "codec/curves/series-dsp.h"

#define FIRST_ERROR_ORDER 3
#define WEIGHT_ORDER 5

#define MAX_REFERENCES_IN_VERSION_1 11

static void
write_weight (PlugBitWriter *bits, gint32 weight, guint coarseness)
{
  plug_bits_put_signed (bits, weight / (1 << coarseness), WEIGHT_ORDER - coarseness);
}

static void
write_joint_terms (PlugBitWriter *bits, const PlugPredictor *predictor)
{
  guint n_terms = 0;

  for (guint i = 0; i < PLUG_N_JOINT_TERMS; i++)
    n_terms += predictor->joint_terms[i] != 0;
  plug_bits_put_number (bits, n_terms, 1);
  for (guint i = 0, next = 0; i < PLUG_N_JOINT_TERMS; i++) {
    if (predictor->joint_terms[i] == 0)
      continue;
    plug_bits_put_number (bits, i - next, 1);
    write_weight (bits, predictor->joint_terms[i], predictor->coarseness);
    next = i + 1;
  }
}

void
plug_predictor_write_parameters (
    PlugBitWriter *bits, const PlugPredictor *predictor, gboolean is_in_joint)
{
  guint n_taps = PLUG_N_TAPS;

  while (n_taps > 0 && predictor->taps[n_taps - 1] == 0)
    n_taps--;
  plug_bits_put_number (bits, predictor->first_error, FIRST_ERROR_ORDER);
  plug_bits_put_choice (bits, n_taps, PLUG_N_TAPS + 1);
  plug_bits_put_number (bits, predictor->n_references, 1);
  plug_bits_put_choice (bits, predictor->coarseness, PLUG_MAX_COARSENESS + 1);

  for (guint i = 0; i < n_taps; i++)
    write_weight (bits, predictor->taps[i], predictor->coarseness);
  for (guint i = 0; i < predictor->n_references; i++) {
    const PlugReference *reference = &predictor->references[i];

    plug_bits_put_number (bits, reference->distance - 1, PLUG_DISTANCE_ORDER);
    plug_bits_put_choice (bits, reference->kind, PLUG_N_REFERENCE_KINDS);
    write_weight (bits, reference->weight, predictor->coarseness);
  }
  if (is_in_joint)
    write_joint_terms (bits, predictor);
  else
    plug_bits_put (bits, predictor->has_floor, 1);
}

static gint32
read_weight (PlugChunkReader *reader, guint coarseness)
{
  gint64 weight =
      (gint64) plug_bits_get_signed (reader->bits, WEIGHT_ORDER - coarseness) * (1 << coarseness);

  reader->failed |= ABS (weight) >= PLUG_WEIGHT_LIMIT;
  return (gint32) weight;
}

static void
read_joint_terms (PlugChunkReader *reader, PlugPredictor *predictor)
{
  guint next = 0;

  for (guint n_left = plug_chunk_read_count (reader, PLUG_N_JOINT_TERMS, 1); n_left > 0; n_left--) {
    next += plug_chunk_read_count (reader, PLUG_N_JOINT_TERMS - next - n_left, 1);
    predictor->joint_terms[next++] = read_weight (reader, predictor->coarseness);
  }
}

PlugPredictor
plug_predictor_read_parameters (PlugChunkReader *reader, gboolean is_in_joint)
{
  PlugBitReader *bits = reader->bits;
  gboolean is_version_1 = reader->version == 1;
  guint reach = MIN (reader->traces.n_channels, PLUG_MAX_REFERENCE_DISTANCE);
  guint most = is_version_1 ? MAX_REFERENCES_IN_VERSION_1 : PLUG_MAX_REFERENCES;
  PlugPredictor predictor = { .first_error = plug_chunk_read_count (
                                  reader, PLUG_MAX_FIRST_ERROR, FIRST_ERROR_ORDER) };
  guint n_taps = plug_bits_get_choice (bits, PLUG_N_TAPS + 1);

  predictor.n_references = plug_chunk_read_count (reader, reach > 0 ? most : 0, 1);
  predictor.coarseness = plug_bits_get_choice (bits, PLUG_MAX_COARSENESS + 1);

  for (guint i = 0; i < n_taps; i++)
    predictor.taps[i] = read_weight (reader, predictor.coarseness);
  for (guint i = 0; i < predictor.n_references; i++) {
    PlugReference *reference = &predictor.references[i];

    reference->distance = plug_chunk_read_count (reader, reach - 1, PLUG_DISTANCE_ORDER) + 1;
    reference->kind =
        plug_bits_get_choice (bits, is_version_1 ? PLUG_CHANGE_NOW : PLUG_N_REFERENCE_KINDS);
    reference->weight = read_weight (reader, predictor.coarseness);
  }
  if (is_in_joint)
    read_joint_terms (reader, &predictor);
  else if (!is_version_1)
    predictor.has_floor = (gboolean) plug_bits_get (bits, 1);
  return predictor;
}

void
plug_predictor_add_pulls (const PlugPredictor *predictor, const PlugTraces *traces, gint32 *pulls)
{
  for (guint i = 0; i < predictor->n_references; i++) {
    const PlugReference *reference = &predictor->references[i];
    PlugTrace trace = plug_traces_get (traces, reference->distance);

    plug_series_dsp ()->add_pulls (
        pulls, plug_reference_series (trace, reference->kind), reference->weight, traces->n_frames);
  }
}

/* What the writer and the reader both know as they go through a channel. */
typedef struct {
  const PlugDistribution *distributions;
  PlugErrorModel model;
  gint64 taps[PLUG_N_TAPS];
  gint64 changes[PLUG_N_TAPS];
  gint64 own; /* the change that those two predict, in 64ths */

  /* By frame. */
  gint32 *pulls;
  const gint16 *activity; /* of the channel before */
  PlugTrace trace;
} Channel;

static Channel
start_channel (PlugTraces *traces, const PlugPredictor *predictor)
{
  Channel channel = {
    .distributions = plug_distributions (),
    .model = plug_error_model_init (predictor->first_error),
    .pulls = g_new0 (gint32, plug_pad_to_lanes (traces->n_frames)),
  };

  for (guint i = 0; i < PLUG_N_TAPS; i++)
    channel.taps[i] = predictor->taps[i];
  plug_predictor_add_pulls (predictor, traces, channel.pulls);
  channel.trace = plug_traces_add (traces, &channel.activity);
  return channel;
}

PLUG_ALWAYS_INLINE PlugFrameContext
predict (
    const Channel *channel, const gint32 *values, gsize frame, gboolean has_floor, guint version)
{
  /* Both parts in 1024ths of a step, rounded to quarters. */
  gint64 quarters = (channel->own * 16 + channel->pulls[frame] + 128) >> 8;

  return (PlugFrameContext){ channel->distributions, frame, quarters,
    version > 1 ? channel->activity[frame] : 0, values[frame - 1], has_floor, version };
}

PLUG_ALWAYS_INLINE void
advance (Channel *channel, const PlugFrameContext *context, PlugCodedFrame coded)
{
  /* From 64ths to the 16ths of a trace. */
  gint64 residual = ((gint64) coded.usual_change * PLUG_WEIGHT_ONE - channel->own) >> 2;

  channel->trace.residuals[context->frame] =
      (gint16) (residual == (gint16) residual ? residual : 0);
  if (context->version > 1) {
    channel->trace.changes[context->frame] =
        (gint16) ((guint32) coded.usual_change * PLUG_TRACE_ONE);
    channel->trace.activity[context->frame] = plug_next_activity (context->activity, coded.score);
  }
  for (guint i = PLUG_N_TAPS - 1; i > 0; i--)
    channel->changes[i] = channel->changes[i - 1];
  channel->changes[0] = coded.usual_change;
  channel->own = 0;
  for (guint i = PLUG_N_TAPS; i-- > 0;)
    channel->own += channel->taps[i] * channel->changes[i];
}

void
plug_predictor_write (PlugChunkWriter *writer, const PlugPredictor *predictor, const gint32 *values)
{
  Channel channel = start_channel (&writer->traces, predictor);

  plug_predictor_write_parameters (writer->bits, predictor, FALSE);
  plug_symbols_reserve (writer->symbols, writer->n_frames);
  for (gsize frame = 1; frame < writer->n_frames; frame++) {
    PlugFrameContext context =
        predict (&channel, values, frame, predictor->has_floor, PLUG_CURVES_VERSION);

    advance (&channel, &context,
        plug_error_model_write (&channel.model, &context, writer->symbols, writer->bits,
            plug_change (values[frame - 1], values[frame])));
  }
  g_free (channel.pulls);
}

PLUG_ALWAYS_INLINE void
read_frames (PlugChunkReader *reader, const PlugPredictor *predictor, gint32 *values,
    gboolean has_floor, guint version)
{
  Channel channel = start_channel (&reader->traces, predictor);
  /* Copies, which the compiler can keep in registers. */
  PlugSymbolReader symbols = reader->symbols[0];
  gsize n_frames = reader->n_frames;

  for (gsize frame = 1; frame < n_frames; frame++) {
    PlugFrameContext context = predict (&channel, values, frame, has_floor, version);
    PlugCodedFrame coded = plug_error_model_read (&channel.model, &context, &symbols, reader->bits);

    values[frame] = (gint32) ((guint32) context.last_value + (guint32) coded.change);
    advance (&channel, &context, coded);
  }
  reader->symbols[0] = symbols;
  g_free (channel.pulls);
}

void
plug_predictor_read (PlugChunkReader *reader, gint32 *values)
{
  PlugPredictor predictor = plug_predictor_read_parameters (reader, FALSE);

  if (reader->failed)
    return;
  if (reader->version == 1)
    read_frames (reader, &predictor, values, FALSE, 1);
  else if (predictor.has_floor)
    read_frames (reader, &predictor, values, TRUE, 2);
  else
    read_frames (reader, &predictor, values, FALSE, 2);
}
