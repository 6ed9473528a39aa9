#include "codec/curves/predictor.h"

#define AS_EXPECTED 256
#define KA 256
#define KB 370
#define KC 6
#define KD 2
#define KE 4
#define FIRST_ERROR_BITS 5

/* What the writer and the reader both know as they go through a channel. */
typedef struct {
  const PlugDistribution *distributions;
  gint32 taps[PLUG_N_TAPS];
  gint32 changes[PLUG_N_TAPS];
  guint64 recent_error; /* running means of the errors' size, in 4096ths */
  guint64 usual_error;
  gboolean jumped;
} Model;

/* What the model makes of one frame. */
typedef struct {
  gint64 own; /* the change foretold by the channel's past, in 64ths */
  guint32 change;
  guint32 flip; /* all ones if errors are negated, so that the likelier side is positive */
  guint shift;  /* this many low bits of the error are stored plainly */
  guint level;  /* log2 of the error that the channel alone expects, in 4096ths */
  const PlugDistribution *distribution;
} Forecast;

/* What the other channels say of each frame. */
typedef struct {
  gint32 *change; /* in 1024ths */
  guint16 *unrest;
  PlugTrace trace; /* this channel's, to be filled in */
} Neighbours;

static Model
start_model (const PlugPredictor *predictor)
{
  Model model = { .distributions = plug_distributions () };

  memcpy (model.taps, predictor->taps, sizeof model.taps);
  model.recent_error = model.usual_error = G_GUINT64_CONSTANT (64) << predictor->first_error;
  return model;
}

static Neighbours
open_neighbours (PlugTraces *traces, const PlugPredictor *predictor)
{
  guint n_frames = traces->n_frames;
  Neighbours neighbours = { g_new0 (gint32, n_frames), NULL, *plug_traces_get (traces, 0) };

  for (guint i = 0; i < predictor->n_references; i++) {
    const gint16 *surprise = plug_traces_get (traces, predictor->distances[i])->surprise;
    gint16 weight = (gint16) predictor->weights[i];

    for (guint frame = 0; frame < n_frames; frame++)
      neighbours.change[frame] += weight * surprise[frame];
  }

  neighbours.unrest = neighbours.trace.unrest;
  if (traces->n_channels > 0) {
    neighbours.unrest = plug_traces_get (traces, 1)->unrest;
  } else {
    for (guint frame = 0; frame < n_frames; frame++)
      neighbours.unrest[frame] = AS_EXPECTED;
  }
  neighbours.trace.surprise[0] = 0;
  traces->n_channels++;
  return neighbours;
}

static inline Forecast
foretell (const Model *model, const Neighbours *neighbours, guint frame)
{
  Forecast forecast = { 0 };

  for (guint i = 0; i < PLUG_N_TAPS; i++)
    forecast.own += (gint64) model->taps[i] * model->changes[i];

  gint64 total = forecast.own * 16 + neighbours->change[frame] + 512;
  int fraction = (int) (total & 1023) - 512;
  guint64 alone = model->recent_error + model->usual_error;
  guint64 expected = (alone * (neighbours->unrest[frame] + KA) >> 10) + 32;
  guint octave = plug_log2 (expected);
  guint width = 2 * (octave - 5) + (guint) (expected >> (octave - 1) & 1);

  forecast.change = (guint32) (total >> 10);
  forecast.flip = fraction < 0 ? G_MAXUINT32 : 0;
  forecast.level = plug_log2 (alone + 4096);
  forecast.shift = MIN (MAX (octave, 13) - 13, 28);
  width = MIN (width - 2 * forecast.shift, PLUG_N_WIDTHS - 1);

  guint lean = forecast.shift > 0 ? 0 : ((guint) ABS (fraction) * 6 + 512) / 1024;

  forecast.distribution = &model->distributions[width * PLUG_N_LEANS + lean];
  return forecast;
}

/* An error far out of line is usually a jump to a new level. Unless the last frame jumped too, the
 * model carries on as if the frame had gone as foretold. */
static inline void
learn (Model *model, const Neighbours *neighbours, guint frame, const Forecast *forecast,
    gint32 change, gboolean escaped)
{
  gboolean jumped = escaped && !model->jumped;
  gint64 error = plug_change ((gint32) forecast->change, change);
  guint64 size = (guint64) ABS (error) * 4096;

  if (G_UNLIKELY (jumped)) {
    change = (gint32) forecast->change;
    size = MIN (size, (model->recent_error + 2048) * 8);
  }

  gint64 surprise = ((gint64) change * PLUG_WEIGHT_ONE - forecast->own) >> 2;
  guint64 against_expected = (size + 2048) * KB >> forecast->level;

  neighbours->trace.surprise[frame] = (gint16) CLAMP (surprise, -G_MAXINT16, G_MAXINT16);
  neighbours->trace.unrest[frame] =
      (guint16) ((KC * neighbours->unrest[frame] + (8 - KC) * MIN (against_expected, 2048)) / 8);

  for (guint i = PLUG_N_TAPS - 1; i > 0; i--)
    model->changes[i] = model->changes[i - 1];
  model->changes[0] = change;
  model->recent_error += (size >> KD) - (model->recent_error >> KD);
  model->usual_error += (size >> KE) - (model->usual_error >> KE);
  model->jumped = escaped;
}

static void
write_parameters (PlugChunkWriter *writer, const PlugPredictor *predictor)
{
  PlugBitWriter *bits = &writer->bits;
  guint n_taps = PLUG_N_TAPS;

  while (n_taps > 0 && predictor->taps[n_taps - 1] == 0)
    n_taps--;
  plug_bits_put_choice (bits, n_taps, PLUG_N_TAPS + 1);
  for (guint i = 0; i < n_taps; i++)
    plug_bits_put_signed (bits, predictor->taps[i], 5);

  plug_bits_put_choice (bits, predictor->n_references, PLUG_MAX_REFERENCES + 1);
  for (guint i = 0; i < predictor->n_references; i++) {
    plug_bits_put_number (bits, predictor->distances[i] - 1, 2);
    plug_bits_put_signed (bits, predictor->weights[i], 5);
  }
  plug_bits_put (bits, predictor->first_error, FIRST_ERROR_BITS);
}

static gint32
read_weight (PlugChunkReader *reader)
{
  gint32 weight = plug_bits_get_signed (&reader->bits, 5);

  reader->failed |= weight <= -PLUG_WEIGHT_LIMIT || weight >= PLUG_WEIGHT_LIMIT;
  return weight;
}

static PlugPredictor
read_parameters (PlugChunkReader *reader)
{
  PlugBitReader *bits = &reader->bits;
  PlugPredictor predictor = { 0 };
  guint n_taps = plug_bits_get_choice (bits, PLUG_N_TAPS + 1);

  for (guint i = 0; i < n_taps; i++)
    predictor.taps[i] = read_weight (reader);

  predictor.n_references = plug_bits_get_choice (bits, PLUG_MAX_REFERENCES + 1);
  for (guint i = 0; i < predictor.n_references; i++) {
    guint64 skipped = plug_bits_get_number (bits, 2);

    reader->failed |= skipped >= MIN (reader->traces.n_channels, PLUG_MAX_REFERENCE_DISTANCE);
    predictor.distances[i] = (guint) skipped + 1;
    predictor.weights[i] = read_weight (reader);
  }
  predictor.first_error = plug_bits_get (bits, FIRST_ERROR_BITS);
  return predictor;
}

void
plug_predictor_write (PlugChunkWriter *writer, const PlugPredictor *predictor, const gint32 *values)
{
  Model model = start_model (predictor);
  Neighbours neighbours = open_neighbours (&writer->traces, predictor);

  write_parameters (writer, predictor);
  plug_symbols_reserve (&writer->symbols, writer->n_frames);

  for (guint frame = 1; frame < writer->n_frames; frame++) {
    Forecast forecast = foretell (&model, &neighbours, frame);
    gint32 change = plug_change (values[frame - 1], values[frame]);
    gint32 error =
        (gint32) ((((guint32) change - forecast.change) ^ forecast.flip) - forecast.flip);
    gint64 centred = (gint64) error + (1 << forecast.shift >> 1);
    gint64 symbol = (centred >> forecast.shift) + PLUG_SYMBOL_ZERO;
    gboolean escaped = symbol <= PLUG_SYMBOL_ESCAPE || symbol >= PLUG_N_SYMBOLS ||
        forecast.distribution->ranges[symbol].size == 0;

    plug_symbols_put (
        &writer->symbols, forecast.distribution, escaped ? PLUG_SYMBOL_ESCAPE : (guint) symbol);
    if (escaped)
      plug_bits_put_signed (&writer->bits, error, forecast.shift + 5);
    else if (forecast.shift > 0)
      plug_bits_put (&writer->bits, centred & ((1 << forecast.shift) - 1), forecast.shift);
    learn (&model, &neighbours, frame, &forecast, change, escaped);
  }
  g_free (neighbours.change);
}

void
plug_predictor_read (PlugChunkReader *reader, gint32 *values)
{
  PlugPredictor predictor = read_parameters (reader);

  if (reader->failed)
    return;

  Model model = start_model (&predictor);
  Neighbours neighbours = open_neighbours (&reader->traces, &predictor);
  /* Copies, which the compiler can keep in registers. */
  PlugSymbolReader symbols = reader->symbols;
  guint n_frames = reader->n_frames;
  guint32 value = (guint32) values[0];

  for (guint frame = 1; frame < n_frames; frame++) {
    Forecast forecast = foretell (&model, &neighbours, frame);
    guint symbol = plug_symbols_get (&symbols, forecast.distribution);
    guint32 error = symbol - PLUG_SYMBOL_ZERO;

    if (G_UNLIKELY (symbol == PLUG_SYMBOL_ESCAPE))
      error = (guint32) plug_bits_get_signed (&reader->bits, forecast.shift + 5);
    else if (forecast.shift > 0)
      error = (error << forecast.shift) + plug_bits_get (&reader->bits, forecast.shift) -
          (1u << forecast.shift >> 1);

    guint32 change = forecast.change + ((error ^ forecast.flip) - forecast.flip);

    value += change;
    values[frame] = (gint32) value;
    learn (&model, &neighbours, frame, &forecast, (gint32) change, symbol == PLUG_SYMBOL_ESCAPE);
  }
  reader->symbols = symbols;
  g_free (neighbours.change);
}
