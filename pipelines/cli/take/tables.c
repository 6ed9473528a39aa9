#include "take/tables.h"

#include "plm/reader.h"

PlugTableList *
cli_stream_list_tables (const CliStream *stream, GError **error)
{
  g_autoptr (PlugTableList) list = plug_table_list_new ();
  g_autoptr (PlugPlmReader) reader =
      plug_plm_reader_new (stream->source->plm, (int) stream->stored->place);
  GError *failure = NULL;
  PlugPlmPacket *packet = NULL;

  while ((packet = plug_plm_reader_next (reader, &failure)) != NULL) {
    if (packet->data != NULL)
      plug_table_list_add (
          list, g_bytes_get_data (packet->data, NULL), g_bytes_get_size (packet->data));
    plug_plm_packet_free (packet);
  }
  if (failure == NULL)
    return g_steal_pointer (&list);
  g_propagate_prefixed_error (error, failure, "%s: ", stream->source->label);
  return NULL;
}
