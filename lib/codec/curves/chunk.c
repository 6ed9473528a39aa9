#include "codec/curves/chunk.h"

gint16 *
plug_traces_get (PlugTraces *traces, guint distance)
{
  gint16 **trace = &traces->ring[(traces->n_channels - distance) % G_N_ELEMENTS (traces->ring)];

  if (*trace == NULL)
    *trace = g_new0 (gint16, traces->n_frames + 2);
  return *trace + 1;
}

void
plug_traces_clear (PlugTraces *traces)
{
  for (guint i = 0; i < G_N_ELEMENTS (traces->ring); i++)
    g_clear_pointer (&traces->ring[i], g_free);
  traces->n_channels = 0;
}

PlugChunkMark
plug_chunk_mark (const PlugChunkWriter *writer)
{
  return (PlugChunkMark){ writer->bits.n_bits, writer->symbols.n_symbols, writer->symbols.cost,
    writer->traces.n_channels, writer->last_step, writer->last_property, writer->choice };
}

void
plug_chunk_rewind (PlugChunkWriter *writer, const PlugChunkMark *mark)
{
  writer->bits.n_bits = mark->n_bits;
  writer->symbols.n_symbols = mark->n_symbols;
  writer->symbols.cost = mark->symbol_cost;
  writer->traces.n_channels = mark->n_channels;
  writer->last_step = mark->last_step;
  writer->last_property = mark->last_property;
  writer->choice = mark->choice;
}

guint64
plug_chunk_bits_since (const PlugChunkWriter *writer, const PlugChunkMark *mark)
{
  return writer->bits.n_bits - mark->n_bits + (writer->symbols.cost - mark->symbol_cost) / PLUG_BIT;
}

guint
plug_chunk_read_count (PlugChunkReader *reader, guint most, guint order)
{
  guint64 count = plug_bits_get_number (&reader->bits, order);

  reader->failed |= count > most;
  return (guint) MIN (count, most);
}
