#include "take/import.h"

#include "base/error.h"
#include "plume/recording.h"

typedef struct {
  PlugPlmTrack *track;
  PlugSetup *setup; /* the last that the track was given */
} Stream;

static gboolean
use_setup (Stream *stream, PlugSetup *setup, GError **error)
{
  if (setup == stream->setup)
    return TRUE;
  g_clear_pointer (&stream->setup, plug_setup_unref);
  stream->setup = plug_setup_ref (setup);
  return plug_plm_track_set_setup (stream->track, setup, error);
}

static gboolean
collect_bytes (PlugPlmWriter *writer, GString *file, GError **error)
{
  GError *failure = NULL;

  for (GBytes *bytes; (bytes = plug_plm_writer_pop (writer, &failure)) != NULL;
       g_bytes_unref (bytes))
    g_string_append_len (file, g_bytes_get_data (bytes, NULL), (gssize) g_bytes_get_size (bytes));
  return plug_pass_error (error, &failure);
}

static gboolean
copy_packets (
    PlugSourceReader *reader, PlugPlmWriter *writer, Stream *streams, GString *file, GError **error)
{
  const PlugSource *source = reader->source;
  GError *failure = NULL;

  for (guint i = 0; i < source->streams->len; i++) {
    const PlugSourceStream *info = g_ptr_array_index (source->streams, i);

    streams[i].track = plug_plm_writer_add_track (writer, info->kind, i);
    if (!use_setup (&streams[i], info->setups->pdata[0], error))
      return FALSE;
  }
  for (;;) {
    g_autoptr (PlugPacket) packet = plug_source_reader_next (reader, &failure);

    if (packet == NULL)
      break;

    Stream *stream = &streams[packet->stream];

    /* A take gives out no audio, so it keeps only how long that lasts. */
    if (plug_encoding_kind (packet->setup->encoding) == PLUG_STREAM_AUDIO)
      g_clear_pointer (&packet->data, g_bytes_unref);
    if (!use_setup (stream, packet->setup, error) ||
        !plug_plm_track_add (stream->track, g_steal_pointer (&packet), error) ||
        !collect_bytes (writer, file, error))
      return FALSE;
  }
  if (!plug_pass_error (error, &failure))
    return FALSE;
  plug_plm_writer_finish (writer);
  return collect_bytes (writer, file, error);
}

GBytes *
plug_take_import (PlugSource *source, GArray *messages, GError **error)
{
  g_autoptr (PlugSourceReader) reader = plug_source_reader_new (source, PLUG_SOURCE_ALL_STREAMS);
  g_autoptr (PlugPlmWriter) writer = plug_plume_writer_new (PLUG_PLM_LAYOUT_PLUG);
  g_autofree Stream *streams = g_new0 (Stream, source->streams->len);
  g_autoptr (GString) file = g_string_new (NULL);

  reader->report = plug_messages_add;
  reader->user_data = messages;

  gboolean is_copied = copy_packets (reader, writer, streams, file, error);

  for (guint i = 0; i < source->streams->len; i++)
    g_clear_pointer (&streams[i].setup, plug_setup_unref);
  return is_copied ? g_string_free_to_bytes (g_steal_pointer (&file)) : NULL;
}
