#include "codec/curves/predictor.h"

#define HIGHEST_LEVEL (38 * PLUG_OCTAVE)
#define MOST_SHIFT 28

#define FIRST_ERROR_ORDER 3
#define WEIGHT_ORDER 5
#define DISTANCE_ORDER 2
#define ESCAPE_ORDER 4

/* What the writer and the reader both know as they go through a channel. */
typedef struct {
  const PlugDistribution *distributions;
  gint64 taps[PLUG_N_TAPS];
  gint64 changes[PLUG_N_TAPS];
  /* The size of error to expect is the sum of two logarithms, of 128ths: a level that drifts, and
   * a burst that dies away. */
  int level;
  int burst;
  guint last_escape; /* the frame */

  /* By frame. */
  gint32 *pulls; /* the change that other channels suggest, in 1024ths */
  gint16 *trace;
} Model;

/* The prediction for one frame. */
typedef struct {
  gint64 own; /* the change that the channel's own past predicts, in 64ths */
  guint32 change;
  guint shift; /* this many low bits of the error are stored plainly */
  const PlugDistribution *distribution;
} Prediction;

static Model
start_model (PlugTraces *traces, const PlugPredictor *predictor)
{
  gsize n_frames = traces->n_frames;
  Model model = {
    .distributions = plug_distributions (),
    .level = (int) predictor->first_error * PLUG_OCTAVE,
    .last_escape = G_MAXINT,
    .pulls = g_new0 (gint32, n_frames),
    .trace = plug_traces_get (traces, 0),
  };

  for (guint i = 0; i < PLUG_N_TAPS; i++)
    model.taps[i] = predictor->taps[i];
  for (guint i = 0; i < predictor->n_references; i++) {
    const PlugReference *reference = &predictor->references[i];
    const gint16 *trace = plug_traces_get (traces, reference->distance) + reference->lead;
    gint16 weight = (gint16) reference->weight;

    for (gsize frame = 0; frame < n_frames; frame++)
      model.pulls[frame] += weight * trace[frame];
  }
  traces->n_channels++;
  return model;
}

static inline Prediction
predict (const Model *model, gsize frame)
{
  Prediction prediction = { 0 };

  for (guint i = PLUG_N_TAPS; i-- > 0;)
    prediction.own += model->taps[i] * model->changes[i];

  /* Both parts in 1024ths of a step, rounded to quarters. */
  gint64 quarters = (prediction.own * 16 + model->pulls[frame] + 128) >> 8;
  int expected = model->level + model->burst;
  guint width = (guint) MAX (expected, 0) / (PLUG_OCTAVE / 2);
  guint lean = quarters & 3;

  prediction.change = (guint32) (quarters >> 2);
  if (width >= PLUG_N_WIDTHS) {
    prediction.shift = MIN (width / 2 - (PLUG_N_WIDTHS / 2 - 1), MOST_SHIFT);
    width = PLUG_N_WIDTHS - 2 + width % 2;
    lean = 0;
  }
  prediction.distribution = &model->distributions[width * PLUG_N_LEANS + lean];
  return prediction;
}

/* An offset that centres each symbol's range of errors when their low bits are stored plainly. */
static inline guint32
centring (guint shift)
{
  return ((1u << shift) - 1) / 2;
}

/* An escaped error is usually a jump to a new level, so the model carries on as if the prediction
 * had been right. Two in a row mean that errors have grown. Returns the change to learn from. */
static inline gint32
handle_escape (Model *model, gsize frame, const Prediction *prediction, gint32 change)
{
  gboolean is_jump = model->last_escape + 1 != frame;
  gint64 error = plug_change ((gint32) prediction->change, change);

  model->last_escape = (guint) frame;
  if (is_jump)
    return (gint32) prediction->change;
  model->level = plug_octaves ((guint64) ABS (error) * 16 + 1);
  model->burst = 0;
  return change;
}

static inline void
learn (Model *model, gsize frame, const Prediction *prediction, guint symbol, gint32 change)
{
  int score = prediction->distribution->scores[symbol];

  if (G_UNLIKELY (symbol == PLUG_SYMBOL_ESCAPE))
    change = handle_escape (model, frame, prediction, change);

  /* From 64ths to the 16ths of a trace. */
  gint64 residual = ((gint64) change * PLUG_WEIGHT_ONE - prediction->own) >> 2;

  model->trace[frame] = (gint16) (residual == (gint16) residual ? residual : 0);
  for (guint i = PLUG_N_TAPS - 1; i > 0; i--)
    model->changes[i] = model->changes[i - 1];
  model->changes[0] = change;
  /* Half of each score is added to the level. The burst decays by a quarter in each frame. */
  model->level = CLAMP (model->level + (score >> 1), 0, HIGHEST_LEVEL);
  model->burst = (model->burst + score) * 3 >> 2;
}

static void
write_weight (PlugBitWriter *bits, gint32 weight, guint coarseness)
{
  plug_bits_put_signed (bits, weight / (1 << coarseness), WEIGHT_ORDER - coarseness);
}

static void
write_parameters (PlugBitWriter *bits, const PlugPredictor *predictor)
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

    plug_bits_put_number (bits, reference->distance - 1, DISTANCE_ORDER);
    plug_bits_put_choice (bits, (guint32) plug_zigzag (reference->lead), 3);
    write_weight (bits, reference->weight, predictor->coarseness);
  }
}

static gint32
read_weight (PlugChunkReader *reader, guint coarseness)
{
  gint64 weight =
      (gint64) plug_bits_get_signed (&reader->bits, WEIGHT_ORDER - coarseness) * (1 << coarseness);

  reader->failed |= ABS (weight) >= PLUG_WEIGHT_LIMIT;
  return (gint32) weight;
}

static PlugPredictor
read_parameters (PlugChunkReader *reader)
{
  PlugBitReader *bits = &reader->bits;
  guint reach = MIN (reader->traces.n_channels, PLUG_MAX_REFERENCE_DISTANCE);
  PlugPredictor predictor = { .first_error = plug_chunk_read_count (
                                  reader, PLUG_MAX_FIRST_ERROR, FIRST_ERROR_ORDER) };
  guint n_taps = plug_bits_get_choice (bits, PLUG_N_TAPS + 1);

  predictor.n_references = plug_chunk_read_count (reader, reach > 0 ? PLUG_MAX_REFERENCES : 0, 1);
  predictor.coarseness = plug_bits_get_choice (bits, PLUG_MAX_COARSENESS + 1);

  for (guint i = 0; i < n_taps; i++)
    predictor.taps[i] = read_weight (reader, predictor.coarseness);
  for (guint i = 0; i < predictor.n_references; i++) {
    PlugReference *reference = &predictor.references[i];

    reference->distance = plug_chunk_read_count (reader, reach - 1, DISTANCE_ORDER) + 1;
    reference->lead = (int) plug_unzigzag (plug_bits_get_choice (bits, 3));
    reference->weight = read_weight (reader, predictor.coarseness);
  }
  return predictor;
}

void
plug_predictor_write (PlugChunkWriter *writer, const PlugPredictor *predictor, const gint32 *values)
{
  Model model = start_model (&writer->traces, predictor);

  write_parameters (&writer->bits, predictor);
  plug_symbols_reserve (&writer->symbols, writer->n_frames);

  for (gsize frame = 1; frame < writer->n_frames; frame++) {
    Prediction prediction = predict (&model, frame);
    gint32 change = plug_change (values[frame - 1], values[frame]);
    gint32 error = plug_change ((gint32) prediction.change, change);
    gint64 centred = (gint64) error + centring (prediction.shift);
    gint64 symbol = (centred >> prediction.shift) + PLUG_SYMBOL_ZERO;

    if (symbol <= PLUG_SYMBOL_ESCAPE || symbol >= PLUG_N_SYMBOLS ||
        prediction.distribution->ranges[symbol].size == 0) {
      symbol = PLUG_SYMBOL_ESCAPE;
      plug_bits_put_signed (&writer->bits, error, prediction.shift + ESCAPE_ORDER);
    } else if (prediction.shift > 0) {
      plug_bits_put (&writer->bits, centred & ((1 << prediction.shift) - 1), prediction.shift);
    }
    plug_symbols_put (&writer->symbols, prediction.distribution, (guint) symbol);
    learn (&model, frame, &prediction, (guint) symbol, change);
  }
  g_free (model.pulls);
}

void
plug_predictor_read (PlugChunkReader *reader, gint32 *values)
{
  PlugPredictor predictor = read_parameters (reader);

  if (reader->failed)
    return;

  Model model = start_model (&reader->traces, &predictor);
  /* Copies, which the compiler can keep in registers. */
  PlugSymbolReader symbols = reader->symbols;
  gsize n_frames = reader->n_frames;
  guint32 value = (guint32) values[0];

  for (gsize frame = 1; frame < n_frames; frame++) {
    Prediction prediction = predict (&model, frame);
    guint symbol = plug_symbols_get (&symbols, prediction.distribution);
    guint32 error = symbol - PLUG_SYMBOL_ZERO;

    if (G_UNLIKELY (symbol == PLUG_SYMBOL_ESCAPE))
      error = (guint32) plug_bits_get_signed (&reader->bits, prediction.shift + ESCAPE_ORDER);
    else if (prediction.shift > 0)
      error = (error << prediction.shift) + plug_bits_get (&reader->bits, prediction.shift) -
          centring (prediction.shift);

    guint32 change = prediction.change + error;

    value += change;
    values[frame] = (gint32) value;
    learn (&model, frame, &prediction, symbol, (gint32) change);
  }
  reader->symbols = symbols;
  g_free (model.pulls);
}
