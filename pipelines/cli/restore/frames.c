#include "restore/frames.h"

#include "base/error.h"
#include "common/signals.h"
#include "stream/decoder.h"

gboolean
cli_stream_visit_frames (
    const CliStream *stream, CliFrameFunc func, gpointer user_data, GError **error)
{
  const PlugSourceStream *info = stream->info;
  g_autoptr (PlugSourceReader) reader =
      plug_source_reader_new (stream->source->file, (int) info->number);
  g_autoptr (PlugDecoder) decoder = plug_decoder_new ();

  while (cli_check_not_interrupted (error)) {
    g_autoptr (GError) failure = NULL;
    g_autoptr (PlugPacket) packet = plug_source_reader_next (reader, &failure);
    PlugClipEntry entry = PLUG_CLIP_ENTRY_INIT;

    if (packet == NULL)
      return plug_pass_error (error, &failure);
    if (packet->data == NULL)
      func (&(PlugClipEntry){ .time = packet->time, .duration = packet->duration }, user_data);
    if (packet->data == NULL || info->header == NULL)
      continue;
    if (!plug_decoder_push (decoder, packet, error))
      return FALSE;
    while (plug_decoder_next (decoder, &entry)) {
      if (entry.values == NULL ||
          (info->setups->len == 1 &&
              plug_decoder_get_header (decoder)->n_values == info->header->n_values))
        func (&entry, user_data);
    }
  }
  return FALSE;
}
