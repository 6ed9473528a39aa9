#include "formats/item-reader.h"

#include "base/error.h"

PlugItem *
plug_item_new (guint64 time, guint64 duration, GBytes *bytes, PlugHeader *header)
{
  PlugItem *item = g_new0 (PlugItem, 1);

  item->time = time;
  item->duration = duration;
  item->bytes = bytes;
  item->data = g_bytes_get_data (bytes, &item->size);
  item->header = header != NULL ? plug_header_ref (header) : NULL;
  return item;
}

void
plug_item_free (PlugItem *item)
{
  g_bytes_unref (item->bytes);
  g_clear_pointer (&item->header, plug_header_unref);
  g_free (item);
}

PlugItemReader *
plug_item_reader_new (
    PlugSource *source, const PlugSourceStream *stream, PlugMessageFunc report, gpointer user_data)
{
  PlugItemReader *reader = g_new (PlugItemReader, 1);

  *reader = (PlugItemReader){ plug_source_reader_new (source, (int) stream->number), stream->kind,
    plug_decoder_new () };
  reader->packets->report = report;
  reader->packets->user_data = user_data;
  return reader;
}

void
plug_item_reader_free (PlugItemReader *reader)
{
  plug_source_reader_free (reader->packets);
  plug_decoder_free (reader->decoder);
  g_free (reader);
}

static PlugItem *
next_frame (PlugDecoder *decoder)
{
  PlugClipEntry entry = PLUG_CLIP_ENTRY_INIT;

  while (plug_decoder_next (decoder, &entry)) {
    PlugHeader *header = plug_decoder_get_header (decoder);

    if (entry.values != NULL)
      return plug_item_new (entry.time, entry.duration,
          g_bytes_new (entry.values, header->n_values * sizeof (float)), header);
  }
  return NULL;
}

gboolean
plug_item_reader_next (PlugItemReader *reader, PlugItem **item, GError **error)
{
  while ((*item = next_frame (reader->decoder)) == NULL) {
    g_autoptr (GError) failure = NULL;
    g_autoptr (PlugPacket) packet = plug_source_reader_next (reader->packets, &failure);

    if (!plug_pass_error (error, &failure))
      return FALSE;
    if (packet == NULL)
      break;
    if (reader->kind == PLUG_STREAM_SAMPLES) {
      *item = plug_item_new (packet->time, packet->duration, g_steal_pointer (&packet->data), NULL);
      break;
    }
    if (!plug_decoder_push (reader->decoder, packet, &failure))
      reader->packets->report (reader->packets->user_data, failure->message, TRUE);
  }
  return TRUE;
}
