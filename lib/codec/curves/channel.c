#include "codec/curves/channel.h"

#include "codec/curves/predictor-fit.h"
#include "model/space.h"

#define METHOD_BITS 3 /* at most */

/* A truncated binary code takes about this many bits more than the logarithm of its range. */
#define PACKING_LOSS 0.05

/* Keys must be smaller by one part in this many, since a predicted channel also helps later ones.
 */
#define KEYS_MARGIN 10

/* With little effort, cubics are kept without trying prediction if they take fewer bits than this.
 */
#define FAST_BITS_PER_FRAME 2
#define FAST_BITS 64

typedef enum {
  METHOD_PREDICTED,
  METHOD_CONSTANT,
  METHOD_LINES,
  METHOD_CUBICS,
  METHOD_PACKED, /* each value as one of those in its range: for pure noise */
  N_METHODS,
} Method;

static const PlugChoice choices[N_METHODS] = { PLUG_CHOICE_PREDICTED, PLUG_CHOICE_CONSTANT,
  PLUG_CHOICE_LINEAR, PLUG_CHOICE_TANGENTS, PLUG_CHOICE_PREDICTED };

static void
write_method (PlugChunkWriter *writer, Method method)
{
  plug_bits_put_choice (writer->bits, method, N_METHODS);
  writer->choice = MAX (writer->choice, choices[method]);
}

static Method
read_method (PlugChunkReader *reader)
{
  Method method = plug_bits_get_choice (reader->bits, N_METHODS);

  reader->choice = MAX (reader->choice, choices[method]);
  return method;
}

static void
write_packed (PlugChunkWriter *writer, const gint32 *values, gint32 lowest, guint32 range)
{
  write_method (writer, METHOD_PACKED);
  plug_bits_put_signed (writer->bits, lowest, PLUG_VALUE_ORDER);
  plug_bits_put_number (writer->bits, range, PLUG_VALUE_ORDER);
  for (guint i = 0; i < writer->n_frames; i++)
    plug_bits_put_choice (writer->bits, (guint32) plug_change (lowest, values[i]), range + 1ull);
}

static void
write_whole (PlugChunkWriter *writer, const gint32 *values, PlugEffort effort)
{
  PlugChunkMark start = plug_chunk_mark (writer);
  gint32 lowest = values[0];
  gint32 highest = values[0];

  for (guint i = 1; i < writer->n_frames; i++) {
    lowest = MIN (lowest, values[i]);
    highest = MAX (highest, values[i]);
  }
  write_method (writer, lowest == highest ? METHOD_CONSTANT : METHOD_PREDICTED);
  plug_bits_put_signed (writer->bits, values[0], PLUG_VALUE_ORDER);
  if (lowest == highest)
    return;

  PlugPredictor predictor = plug_predictor_fit (writer, values, effort);
  guint32 range = (guint32) plug_change (lowest, highest);
  double packed_bits = writer->n_frames * (log2 (range + 1.0) + PACKING_LOSS) + METHOD_BITS +
      plug_number_size (plug_zigzag (lowest), PLUG_VALUE_ORDER) +
      plug_number_size (range, PLUG_VALUE_ORDER);

  plug_predictor_write (writer, &predictor, values);
  if (packed_bits < (double) plug_chunk_bits_since (writer, &start)) {
    plug_chunk_rewind (writer, &start);
    write_packed (writer, values, lowest, range);
  }
}

void
plug_channel_write_whole (PlugChunkWriter *writer, const gint32 *values)
{
  write_whole (writer, values, writer->effort);
}

void
plug_channel_write_keys (PlugChunkWriter *writer, const PlugKeys *keys, double *values)
{
  write_method (writer, keys->has_tangents ? METHOD_CUBICS : METHOD_LINES);
  plug_keys_write (writer->bits, keys);
  plug_keys_evaluate (keys, writer->times, values);
}

/* Replaces what was written since @start with keys, if they are smaller than @budget by the margin.
 */
static gboolean
try_keys (PlugChunkWriter *writer, const PlugChunkMark *start, Method method, guint64 budget,
    const double *targets, double *values)
{
  g_autoptr (GArray) spans = g_array_new (FALSE, FALSE, sizeof (PlugSpan));
  PlugKeys keys = { method == METHOD_CUBICS, 0, spans };

  if (!plug_keys_fit (&keys, targets, writer->times, writer->n_frames, budget, writer->effort) ||
      plug_keys_size (&keys) * (KEYS_MARGIN + 1) / KEYS_MARGIN + METHOD_BITS >= budget)
    return FALSE;
  plug_chunk_rewind (writer, start);
  plug_channel_write_keys (writer, &keys, values);
  return TRUE;
}

/* Writes @whole, and then tries both kinds of keys in its place. Returns whether one is kept. */
static gboolean
write_smallest (PlugChunkWriter *writer, const gint32 *whole, PlugEffort effort,
    const double *targets, double *values)
{
  PlugChunkMark start = plug_chunk_mark (writer);
  gboolean has_keys = FALSE;

  write_whole (writer, whole, effort);
  for (Method method = METHOD_CUBICS; method >= METHOD_LINES; method--)
    has_keys |=
        try_keys (writer, &start, method, plug_chunk_bits_since (writer, &start), targets, values);
  return has_keys;
}

/* Where keys are all but sure to win, they need not beat the best prediction. */
static gboolean
try_very_smooth (
    PlugChunkWriter *writer, const gint32 *whole, const double *targets, double *values)
{
  PlugChunkMark start = plug_chunk_mark (writer);

  if (writer->effort == PLUG_EFFORT_FAST)
    return try_keys (writer, &start, METHOD_CUBICS,
        FAST_BITS + FAST_BITS_PER_FRAME * (guint64) writer->n_frames, targets, values);
  if (write_smallest (writer, whole, PLUG_EFFORT_FAST, targets, values))
    return TRUE;
  plug_chunk_rewind (writer, &start);
  return FALSE;
}

void
plug_channel_write (
    PlugChunkWriter *writer, const double *targets, gboolean allow_keys, double *values)
{
  gsize n_frames = writer->n_frames;
  g_autofree gint32 *whole = g_new0 (gint32, n_frames);
  gint32 differences = 0;

  for (gsize i = 0; i < n_frames; i++) {
    values[i] = plug_round (targets[i]);
    whole[i] = (gint32) values[i];
  }
  for (gsize i = 1; i < n_frames; i++)
    differences |= whole[i] ^ whole[0];

  PlugSmoothness smoothness =
      allow_keys && differences != 0 ? plug_keys_judge (targets, writer->n_frames, 1) : PLUG_ROUGH;

  if (smoothness == PLUG_VERY_SMOOTH && try_very_smooth (writer, whole, targets, values))
    return;
  if (smoothness == PLUG_SMOOTH || smoothness == PLUG_STRAIGHT)
    write_smallest (writer, whole, writer->effort, targets, values);
  else
    plug_channel_write_whole (writer, whole);
}

static void
read_whole (PlugChunkReader *reader, Method method, gint32 *values)
{
  gint32 first = plug_bits_get_signed (reader->bits, PLUG_VALUE_ORDER);

  if (method == METHOD_PREDICTED) {
    values[0] = first;
    plug_predictor_read (reader, values);
  } else if (method == METHOD_PACKED) {
    guint64 count = (guint32) plug_bits_get_number (reader->bits, PLUG_VALUE_ORDER) + 1ull;

    for (guint i = 0; i < reader->n_frames; i++)
      values[i] = (gint32) ((guint32) first + plug_bits_get_choice (reader->bits, count));
  } else {
    reader->failed |= method != METHOD_CONSTANT;
    for (guint i = 0; i < reader->n_frames; i++)
      values[i] = first;
  }
}

void
plug_channel_read_whole (PlugChunkReader *reader, gint32 *values)
{
  read_whole (reader, read_method (reader), values);
}

void
plug_channel_read (PlugChunkReader *reader, double *values, PlugKeys *found)
{
  Method method = read_method (reader);

  if (method == METHOD_LINES || method == METHOD_CUBICS) {
    g_autoptr (GArray) spans = g_array_new (FALSE, FALSE, sizeof (PlugSpan));
    PlugKeys keys = { method == METHOD_CUBICS, 0, spans };

    if (plug_keys_read (reader->bits, reader->n_frames, &keys))
      plug_keys_evaluate (&keys, reader->times, values);
    else
      reader->failed = TRUE;
    if (found != NULL)
      *found = (PlugKeys){ keys.has_tangents, keys.first, g_steal_pointer (&spans) };
  } else {
    g_autofree gint32 *whole = g_new0 (gint32, reader->n_frames);

    read_whole (reader, method, whole);
    for (guint i = 0; i < reader->n_frames; i++)
      values[i] = whole[i];
  }
}
