#include "codec/curves/chunk.h"

PlugTrace *
plug_traces_get (PlugTraces *traces, guint distance)
{
  PlugTrace *trace = &traces->ring[(traces->n_channels - distance) % G_N_ELEMENTS (traces->ring)];

  if (trace->surprise == NULL) {
    trace->surprise = g_new (gint16, traces->n_frames);
    trace->unrest = g_new (guint16, traces->n_frames);
  }
  return trace;
}

void
plug_traces_clear (PlugTraces *traces)
{
  for (guint i = 0; i < G_N_ELEMENTS (traces->ring); i++) {
    g_clear_pointer (&traces->ring[i].surprise, g_free);
    g_clear_pointer (&traces->ring[i].unrest, g_free);
  }
  traces->n_channels = 0;
}

PlugChunkMark
plug_chunk_mark (const PlugChunkWriter *writer)
{
  return (PlugChunkMark){ writer->bits.n_bits, writer->symbols.n_symbols, writer->symbols.cost,
    writer->traces.n_channels, writer->last_step, writer->choice };
}

void
plug_chunk_rewind (PlugChunkWriter *writer, const PlugChunkMark *mark)
{
  writer->bits.n_bits = mark->n_bits;
  writer->symbols.n_symbols = mark->n_symbols;
  writer->symbols.cost = mark->symbol_cost;
  writer->traces.n_channels = mark->n_channels;
  writer->last_step = mark->last_step;
  writer->choice = mark->choice;
}

guint64
plug_chunk_bits_since (const PlugChunkWriter *writer, const PlugChunkMark *mark)
{
  return writer->bits.n_bits - mark->n_bits + (writer->symbols.cost - mark->symbol_cost) / PLUG_BIT;
}
