/* The file that plumedemux plays: a .plm, or the file of any format that an exact one stores. */
#pragma once

#include "formats/source.h"
#include "gstplumebytesource.h"

typedef struct {
  /* Its streams. If the file cannot seek, this starts empty and grows as packets are read. */
  const PlugPlmIndex *index;
  gboolean is_seekable;
  PlugSourceReader *reader; /* of all the streams. Its messages are posted. */

  /* Private. */
  PlugSource *source;
  PlugPlmIndex *own_index; /* for a source that has none */
  char *path;
} GstPlumeDemuxFile;

/* Reads from @bytes, which come by @sinkpad. */
GstPlumeDemuxFile *gst_plume_demux_file_open (
    GstPlumeByteSource *bytes, GstPad *sinkpad, GError **error);
void gst_plume_demux_file_free (GstPlumeDemuxFile *file);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstPlumeDemuxFile, gst_plume_demux_file_free)

/* As plug_source_reader_next(), with the channels of a WAV file in GStreamer's order. */
PlugPacket *gst_plume_demux_file_next (GstPlumeDemuxFile *file, GError **error);
