#include "gstplumedemuxfile.h"

#include "../audio/gstplugspeakers.h"
#include "base/containers.h"
#include "base/error.h"
#include "exact/pipe.h"
#include "formats/open.h"
#include "gstplugstream.h"

static void
post_message (gpointer sinkpad, const char *text, gboolean is_warning)
{
  if (is_warning)
    gst_plug_post_input_warning (sinkpad, text);
  else
    GST_ELEMENT_INFO (GST_PAD_PARENT (sinkpad), STREAM, DECODE, ("%s", text), ("%s", text));
}

/* The source is not shared yet, so its setups can still learn their speakers. */
static PlugPlmIndex *
list_streams (const PlugSource *source)
{
  PlugPlmIndex *index = plug_plm_index_new ();

  PLUG_FOR_POINTERS (const PlugSourceStream, info, source->streams) {
    PlugPlmStream *stream = plug_plm_index_add_stream (index, info->kind, info->name);
    PlugSetup *setup = info->setups->pdata[0];

    setup->channel_mask = gst_plug_speakers_to_mask (info->speakers, setup->channels);
    g_ptr_array_add (stream->setups, plug_setup_ref (setup));
    stream->start = info->start;
    stream->end = info->end;
  }
  return index;
}

GstPlumeDemuxFile *
gst_plume_demux_file_open (GstPlumeByteSource *bytes, GstPad *sinkpad, GError **error)
{
  g_autoptr (GstPlumeDemuxFile) file = g_new0 (GstPlumeDemuxFile, 1);
  g_autoptr (GError) failure = NULL;
  PlugPlmInput input;

  if (!gst_plume_byte_source_open (bytes, &input, error) || !plug_exact_spool_pipe (&input, error))
    return NULL;
  input.path = file->path = gst_plug_peer_query_path (sinkpad);
  file->is_seekable = input.size != PLUG_PLM_UNSEEKABLE;
  file->source = plug_source_open (plug_format_find ("plm"), &input, NULL, NULL, error);
  if (file->source == NULL)
    return NULL;
  /* What comes before a fault in the stored file is played first. */
  if (!plug_source_measure (file->source, NULL, NULL, &failure) && failure->domain != PLUG_ERROR) {
    plug_pass_error (error, &failure);
    return NULL;
  }
  file->own_index = file->source->plm == NULL ? list_streams (file->source) : NULL;
  file->index = file->source->plm == NULL ? file->own_index : file->source->plm->index;
  file->reader = plug_source_reader_new (file->source, PLUG_SOURCE_ALL_STREAMS);
  file->reader->report = post_message;
  file->reader->user_data = sinkpad;
  return g_steal_pointer (&file);
}

void
gst_plume_demux_file_free (GstPlumeDemuxFile *file)
{
  g_clear_pointer (&file->reader, plug_source_reader_free);
  g_clear_pointer (&file->own_index, plug_plm_index_free);
  g_clear_pointer (&file->source, plug_source_free);
  g_free (file->path);
  g_free (file);
}

PlugPacket *
gst_plume_demux_file_next (GstPlumeDemuxFile *file, GError **error)
{
  PlugPacket *packet = plug_source_reader_next (file->reader, error);

  if (packet == NULL || packet->data == NULL || file->own_index == NULL ||
      packet->setup->channel_mask == 0)
    return packet;

  const PlugSourceStream *info = file->source->streams->pdata[packet->stream];
  GstPlugChannelOrder order = gst_plug_order_from_wav (info->speakers);
  guint channels = packet->setup->channels;
  gsize size;
  guint8 *samples = g_bytes_unref_to_data (packet->data, &size);

  gst_plug_reorder_samples (
      samples, size, channels, plug_setup_frame_size (packet->setup) / channels, &order);
  packet->data = g_bytes_new_take (samples, size);
  return packet;
}
