/* The tables are part of the format: docs/format-curves.md gives every number in them. */
#include "codec/curves/entropy.h"

#include <math.h>

#define LARGEST_ERROR (PLUG_SYMBOL_ZERO - 1)

/* The mean size of an error at @width, in 1024ths. */
static guint64
mean_error (guint width)
{
  return (guint64) (width % 2 == 0 ? 10 : 14) << width / 2;
}

/* Student's t with five degrees of freedom. @distance is in quarters. */
static guint64
bell (guint64 spread, int distance)
{
  guint64 root = (spread << 16) / (spread + 64 * (guint64) (distance * distance));

  return root * root * root >> 16;
}

/* The least spread at which errors have the mean size of @width. */
static guint64
find_spread (guint width)
{
  guint64 low = 1;
  guint64 high = 1 << 20;

  while (low < high) {
    guint64 spread = (low + high) / 2;
    guint64 total = bell (spread, 0);
    guint64 moment = 0;

    for (int error = 1; error <= LARGEST_ERROR; error++) {
      total += 2 * bell (spread, 4 * error);
      moment += 2 * bell (spread, 4 * error) * error;
    }
    if (moment * 1024 >= mean_error (width) * total)
      high = spread;
    else
      low = spread + 1;
  }
  return low;
}

/* How far @symbol moves the logarithm of the mean error, if it has a weight of 1/4 in that mean. */
static gint16
score (guint width, int lean, guint symbol)
{
  guint64 mean = mean_error (width);
  guint64 size = (guint64) ABS (4 * ((int) symbol - PLUG_SYMBOL_ZERO) - lean) * 256;

  if (symbol == PLUG_SYMBOL_ESCAPE)
    return 2 * PLUG_OCTAVE;
  return (gint16) (plug_octaves (3 * mean + size) - plug_octaves (4 * mean));
}

static guint16
find_cost (guint n_slots)
{
  return (guint16) (PLUG_BIT * log2 ((double) PLUG_N_SLOTS / n_slots) + 0.5);
}

static void
build_distribution (PlugDistribution *distribution, guint width, guint64 spread, int lean)
{
  int reach = (int) MIN (4 + mean_error (width) / 100, LARGEST_ERROR);
  PlugSlotRange *ranges = distribution->ranges;
  guint64 total = 0;
  guint start = 0;
  guint n_groups = 0;

  for (int error = -reach; error <= reach; error++)
    total += bell (spread, 4 * error - lean);

  guint n_used = ranges[PLUG_SYMBOL_ESCAPE].size = 2 + width / 4;

  for (int error = -reach; error <= reach; error++) {
    guint64 n_slots = bell (spread, 4 * error - lean) * (PLUG_N_SLOTS - 2 * reach - 8) / total;

    n_used += ranges[PLUG_SYMBOL_ZERO + error].size = (guint16) (n_slots + 1);
  }
  ranges[PLUG_SYMBOL_ZERO + lean / 3].size += PLUG_N_SLOTS - n_used;

  for (guint symbol = 0; symbol < PLUG_N_SYMBOLS; symbol++) {
    guint size = ranges[symbol].size;

    ranges[symbol].start = (guint16) start;
    start += size;
    for (; n_groups * PLUG_SLOTS_IN_GROUP < start; n_groups++)
      distribution->symbols[n_groups] = (guint8) symbol;
    distribution->scores[symbol] = score (width, lean, symbol);
    if (size > 0)
      distribution->costs[symbol] = find_cost (size);
  }
}

const PlugDistribution *
plug_distributions (void)
{
  static PlugDistribution distributions[PLUG_N_WIDTHS * PLUG_N_LEANS];
  static gsize built;

  if (g_once_init_enter (&built)) {
    for (guint width = 0; width < PLUG_N_WIDTHS; width++) {
      guint64 spread = find_spread (width);

      for (int lean = 0; lean < PLUG_N_LEANS; lean++)
        build_distribution (&distributions[width * PLUG_N_LEANS + lean], width, spread, lean);
    }
    g_once_init_leave (&built, 1);
  }
  return distributions;
}

void
plug_symbols_reserve (PlugSymbolWriter *writer, gsize n_more)
{
  if (writer->n_symbols + n_more <= writer->capacity)
    return;
  writer->capacity = 2 * writer->n_symbols + n_more;
  writer->ranges = g_renew (PlugSlotRange, writer->ranges, writer->capacity);
}

void
plug_symbols_put_range (PlugSymbolWriter *writer, PlugSlotRange range)
{
  writer->ranges[writer->n_symbols++] = range;
  /* Near enough, and far quicker than find_cost(). */
  writer->cost +=
      (guint) (plug_octaves (PLUG_N_SLOTS) - plug_octaves (range.size)) * PLUG_BIT / PLUG_OCTAVE;
}

void
plug_symbols_finish (const PlugSymbolWriter *writer, GByteArray *out)
{
  if (writer->n_symbols == 0)
    return;

  gsize capacity = writer->n_symbols * PLUG_PROBABILITY_BITS / 31 + 3;
  g_autofree guint32 *words = g_new (guint32, capacity);
  gsize first = capacity;
  guint64 state = PLUG_RANS_LOW;

  for (gsize i = writer->n_symbols; i-- > 0;) {
    PlugSlotRange range = writer->ranges[i];

    if (state >= (PLUG_RANS_LOW / PLUG_N_SLOTS << 32) * range.size) {
      words[--first] = GUINT32_TO_LE ((guint32) state);
      state >>= 32;
    }
    state = state / range.size * PLUG_N_SLOTS + state % range.size + range.start;
  }
  plug_append_varint (out, state);
  g_byte_array_append (out, (const guint8 *) (words + first), (capacity - first) * 4);
}

PlugSymbolReader
plug_symbols_open (PlugCursor input)
{
  guint64 state = plug_cursor_left (&input) > 0 ? plug_cursor_varint (&input) : PLUG_RANS_LOW;

  return (PlugSymbolReader){ input, state };
}

gboolean
plug_symbols_ended (const PlugSymbolReader *reader)
{
  return !reader->input.failed && plug_cursor_left (&reader->input) == 0 &&
      reader->state == PLUG_RANS_LOW;
}
