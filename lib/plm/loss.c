#include "plm/loss.h"

#include "base/error.h"
#include "plm/reader.h"
#include "stream/decoder.h"

/* Coding can leave this much between spans that touch. */
#define JOIN_TOLERANCE PLUG_MILLISECOND

static int
compare_losses (gconstpointer a, gconstpointer b)
{
  const PlugPlmLoss *first = a;
  const PlugPlmLoss *second = b;

  if (first->stream != second->stream)
    return first->stream->place < second->stream->place ? -1 : 1;
  return first->start < second->start ? -1 : first->start > second->start;
}

static void
try_decoding (
    const PlugPlmFile *file, const PlugPacket *packet, GPtrArray *decoders, GArray *losses)
{
  PlugPlmLoss loss = { .stream = plug_plm_index_stream (file->index, packet->stream),
    .start = packet->time };

  if (loss.stream->kind != PLUG_STREAM_ANIMATION ||
      plug_decoder_push (decoders->pdata[packet->stream], packet, NULL))
    return;
  loss.end = packet->time +
      (packet->duration != PLUG_NO_TIME ? packet->duration
                                        : plug_header_frame_duration (packet->setup->header));
  g_array_append_val (losses, loss);
}

static gboolean
has_coded_animation (const PlugPlmIndex *index)
{
  for (guint i = 0; i < index->streams->len; i++) {
    const PlugPlmStream *stream = plug_plm_index_stream (index, i);

    if (stream->kind == PLUG_STREAM_ANIMATION && stream != index->scene)
      return TRUE;
  }
  return FALSE;
}

static GArray *
read_losses (PlugPlmFile *file, gboolean decodes, PlugCurvesStats *stats, GError **error)
{
  g_autoptr (GArray) losses = g_array_new (FALSE, FALSE, sizeof (PlugPlmLoss));

  if (!plug_plm_file_scan (file, error))
    return NULL;
  if (file->faults->len == 0 && !(decodes && has_coded_animation (file->index)))
    return g_steal_pointer (&losses);

  g_autoptr (PlugPlmReader) reader = plug_plm_reader_new (file, PLUG_PLM_ALL_STREAMS);
  g_autoptr (GPtrArray) decoders =
      g_ptr_array_new_with_free_func ((GDestroyNotify) plug_decoder_free);
  GError *failure = NULL;

  while (decoders->len < file->index->streams->len)
    g_ptr_array_add (decoders, plug_decoder_new ());
  plug_plm_reader_list_losses (reader, losses);
  for (PlugPacket *packet; (packet = plug_plm_reader_next (reader, &failure)) != NULL;) {
    if (decodes)
      try_decoding (file, packet, decoders, losses);
    plug_packet_free (packet);
  }
  if (!plug_pass_error (error, &failure))
    return NULL;
  for (guint i = 0; stats != NULL && i < decoders->len; i++)
    stats[i] = *plug_decoder_get_stats (decoders->pdata[i]);
  g_array_sort (losses, compare_losses);
  return g_steal_pointer (&losses);
}

GArray *
plug_plm_file_find_losses (PlugPlmFile *file, GError **error)
{
  return read_losses (file, FALSE, NULL, error);
}

GArray *
plug_plm_file_find_lost_times (PlugPlmFile *file, PlugCurvesStats *stats, GError **error)
{
  g_autoptr (GArray) losses = read_losses (file, TRUE, stats, error);

  if (losses == NULL)
    return NULL;

  GArray *joined = g_array_new (FALSE, FALSE, sizeof (PlugPlmLoss));
  PlugPlmLoss *last = NULL;

  for (guint i = 0; i < losses->len; i++) {
    PlugPlmLoss loss = g_array_index (losses, PlugPlmLoss, i);

    loss.setup = NULL;
    if (last != NULL && last->stream == loss.stream &&
        loss.start - MIN (loss.start, JOIN_TOLERANCE) <= last->end) {
      last->end = MAX (last->end, loss.end);
    } else {
      g_array_append_val (joined, loss);
      last = &g_array_index (joined, PlugPlmLoss, joined->len - 1);
    }
  }
  return joined;
}
