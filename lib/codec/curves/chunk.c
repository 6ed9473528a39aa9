#include "codec/curves/chunk.h"

PlugChunkMark
plug_chunk_mark (const PlugChunkWriter *writer)
{
  PlugChunkMark mark = { .n_channels = writer->traces.n_channels,
    .last_step = writer->last_step,
    .last_property = writer->last_property,
    .choice = writer->choice };

  for (guint i = 0; i < PLUG_N_STREAMS; i++) {
    mark.n_bits[i] = writer->bits[i].n_bits;
    mark.n_symbols[i] = writer->symbols[i].n_symbols;
    mark.symbol_costs[i] = writer->symbols[i].cost;
  }
  return mark;
}

void
plug_chunk_rewind (PlugChunkWriter *writer, const PlugChunkMark *mark)
{
  for (guint i = 0; i < PLUG_N_STREAMS; i++) {
    writer->bits[i].n_bits = mark->n_bits[i];
    writer->symbols[i].n_symbols = mark->n_symbols[i];
    writer->symbols[i].cost = mark->symbol_costs[i];
  }
  writer->traces.n_channels = mark->n_channels;
  writer->last_step = mark->last_step;
  writer->last_property = mark->last_property;
  writer->choice = mark->choice;
}

guint64
plug_chunk_bits_since (const PlugChunkWriter *writer, const PlugChunkMark *mark)
{
  guint64 cost = 0;

  for (guint i = 0; i < PLUG_N_STREAMS; i++)
    cost += (writer->bits[i].n_bits - mark->n_bits[i]) * PLUG_BIT + writer->symbols[i].cost -
        mark->symbol_costs[i];
  return cost / PLUG_BIT;
}

guint
plug_chunk_read_count (PlugChunkReader *reader, guint most, guint order)
{
  guint64 count = plug_bits_get_number (reader->bits, order);

  reader->failed |= count > most;
  return (guint) MIN (count, most);
}
