#include "formats/plm-source.h"

#include "formats/format.h"
#include "plm/reader.h"
#include "plm/sniff.h"
#include "plume/recording.h"

typedef struct {
  PlugSourceReader parent;
  PlugPlmReader *plm;
  guint64 duration;
} Reader;

static gboolean
list_streams (PlugSource *source, GError **error)
{
  g_ptr_array_set_size (source->streams, 0);
  for (guint i = 0; i < source->plm->index->streams->len; i++) {
    const PlugPlmStream *stored = plug_plm_index_stream (source->plm->index, i);
    PlugSourceStream *stream = plug_source_add_stream (source, stored->kind, stored->name);

    stream->stored = stored;
    stream->start = stored->start != PLUG_NO_TIME ? stored->start : 0;
    stream->end = stored->start != PLUG_NO_TIME ? stored->end : 0;
    for (guint j = 0; j < stored->setups->len; j++)
      g_ptr_array_add (stream->setups, plug_setup_ref (stored->setups->pdata[j]));
    if (stored->setups->len > 0)
      stream->time_reference = ((const PlugSetup *) stored->setups->pdata[0])->time_reference;
    if (stored->kind != PLUG_STREAM_ANIMATION)
      continue;
    stream->header = plug_plm_stream_dup_union (stored, error);
    if (stream->header == NULL)
      return FALSE;
  }
  return TRUE;
}

gboolean
plug_plm_source_scan (PlugSource *source, GError **error)
{
  return plug_plm_file_scan (source->plm, error) && list_streams (source, error);
}

static void
clear (PlugSource *source)
{
  g_clear_pointer (&source->plm, plug_plm_file_free);
}

static const char *
why_ignored (const PlugSource *source, const char *option)
{
  return "a .plm file states all that it needs";
}

static void
start_reader (PlugSourceReader *reader, int stream)
{
  Reader *self = (Reader *) reader;

  self->plm = plug_plm_reader_new (
      reader->source->plm, stream != PLUG_SOURCE_ALL_STREAMS ? stream : PLUG_PLM_ALL_STREAMS);
  self->duration = MAX (plug_plm_index_duration (reader->source->plm->index), 1);
}

static void
clear_reader (PlugSourceReader *reader)
{
  plug_plm_reader_free (((Reader *) reader)->plm);
}

static PlugPacket *
next (PlugSourceReader *reader, GError **error)
{
  Reader *self = (Reader *) reader;
  PlugPacket *packet = plug_plm_reader_next (self->plm, error);

  for (char *text; (text = plug_plm_reader_pop_warning (self->plm)) != NULL; g_free (text))
    reader->report (reader->user_data, text, TRUE);
  if (packet != NULL && packet->time <= self->duration)
    reader->progress = (double) packet->time / (double) self->duration;
  return packet;
}

static void
seek (PlugSourceReader *reader, guint64 start, guint64 stop)
{
  plug_plm_reader_seek (((Reader *) reader)->plm, start, stop);
}

static gboolean
has_ended (const PlugSourceReader *reader, guint stream)
{
  return plug_plm_reader_has_ended (((const Reader *) reader)->plm, stream);
}

static PlugSource *
open_source (const PlugPlmInput *input, const char *name, GError **error)
{
  static const PlugSourceClass klass = { sizeof (PlugSource), clear, why_ignored, sizeof (Reader),
    start_reader, clear_reader, next, seek, has_ended };
  g_autoptr (PlugSource) source = plug_source_new (&klass, "plm");

  source->plm = plug_plume_open (input, error);
  return source->plm != NULL && list_streams (source, error) ? g_steal_pointer (&source) : NULL;
}

/* A file whose top is damaged is known by its later blocks, which an archive of takes has too. */
static PlugProbeResult
probe_bytes (const guint8 *data, gsize size)
{
  if (plug_plm_sniff (data, MIN (size, PLUG_PLM_SNIFF_SIZE)))
    return PLUG_PROBE_CERTAIN;
  return plug_plm_sniff_damaged (data, size) ? PLUG_PROBE_POSSIBLE : PLUG_PROBE_NO;
}

const PlugFormat plug_plm_format = {
  .name = "plm",
  .media_types = "application/x-plume",
  .extensions = ".plm",
  .probe_bytes = probe_bytes,
  .open = open_source,
};
