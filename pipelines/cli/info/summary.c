#include "info/summary.h"

#include "common/report.h"
#include "plm/reader.h"
#include "take/reader.h"
#include "take/tables.h"

static void
stream_summary_clear (gpointer data)
{
  g_free (((CliStreamSummary *) data)->name);
}

/* The result is valid until the next is added. */
static CliStreamSummary *
add_stream (CliSummary *summary, const char *kind, const char *name)
{
  CliStreamSummary stream = { .kind = kind, .name = g_strdup (name) };

  g_array_append_val (summary->streams, stream);
  return &g_array_index (summary->streams, CliStreamSummary, summary->streams->len - 1);
}

static gboolean
count_chunk (const PlugPlmPacket *packet, PlugCurvesStats *stats, GError **error)
{
  if (packet->data == NULL || packet->setup->encoding != PLUG_PLM_CURVES)
    return TRUE;

  const PlugHeader *header = packet->setup->header;
  g_autoptr (PlugClip) clip = plug_clip_new (header->n_values);

  return plug_curves_decode (header, g_bytes_get_data (packet->data, NULL),
      g_bytes_get_size (packet->data), packet->time, clip, stats, error);
}

/* Where a chunk's bits go shows only in decoding it. */
static gboolean
count_chunks (const CliStream *stream, PlugCurvesStats *stats, GError **error)
{
  g_autoptr (PlugPlmReader) reader =
      plug_plm_reader_new (stream->source->plm, (int) stream->stored->place);
  GError *failure = NULL;

  while (failure == NULL && cli_check_not_interrupted (&failure)) {
    g_autoptr (PlugPlmPacket) packet = plug_plm_reader_next (reader, &failure);

    if (packet == NULL || !count_chunk (packet, stats, &failure))
      break;
    cli_progress ("Reading", (double) packet->time / MAX (stream->end, 1));
  }
  if (failure != NULL)
    g_propagate_prefixed_error (error, failure, "%s: %s: ", stream->source->path, stream->name);
  return failure == NULL;
}

static gboolean
add_tables (CliSummary *summary, const CliStream *stream, GError **error)
{
  g_autoptr (PlugTableList) list = cli_stream_list_tables (stream, error);

  for (guint i = 0; list != NULL && i < list->tables->len; i++) {
    const PlugTable *table = g_ptr_array_index (list->tables, i);
    CliStreamSummary *added = add_stream (summary, "table", table->name);

    added->n_frames = table->n_rows;
    added->n_bytes = table->n_bytes;
    if (GST_CLOCK_TIME_IS_VALID (table->start)) {
      added->start = table->start;
      added->end = table->end;
    }
  }
  return list != NULL;
}

static gboolean
add_stored_stream (CliSummary *summary, const CliStream *stream, GError **error)
{
  const PlugPlmStream *stored = stream->stored;
  CliStreamSummary *added = add_stream (summary, plug_plm_kind_name (stream->kind), stream->name);

  added->start = stream->start;
  added->end = stream->end;
  added->n_frames = stored->n_frames;
  added->n_gaps = stored->n_gaps;
  added->n_bytes = stored->n_bytes;
  added->header = stream->header;
  if (stream->kind == PLUG_PLM_SAMPLES)
    return add_tables (summary, stream, error);
  if (stored->setups->len == 0)
    return TRUE;

  const PlugPlmSetup *setup = g_ptr_array_index (stored->setups, 0);

  added->encoding = plug_plm_encoding_name (setup->encoding);
  added->player_id = setup->player_id;
  added->rate = setup->rate;
  added->channels = setup->channels;
  return setup->encoding != PLUG_PLM_CURVES || count_chunks (stream, &added->curves, error);
}

static gboolean
summarise_recording (CliSource *source, CliSummary *summary, GError **error)
{
  summary->duration = plug_plm_index_duration (source->plm->index);
  summary->is_complete = source->plm->faults->len == 0;
  cli_source_warn_of_faults (source);
  for (guint i = 0; i < source->streams->len; i++) {
    if (!add_stored_stream (summary, g_ptr_array_index (source->streams, i), error))
      return FALSE;
  }
  return TRUE;
}

static void
count_item (CliStreamSummary *stream, const CliItem *item)
{
  if (stream->n_frames == 0)
    stream->start = item->time;
  stream->end = plug_plm_span_end (item->time, item->duration);
  stream->n_frames += item->header != NULL ? 1 : item->size / item->audio.bpf;
  stream->rate = item->audio.rate;
  stream->channels = item->audio.channels;
}

/* Other files hold one stream, and have to be decoded to be counted. */
static gboolean
summarise_stream (CliStream *stream, CliSummary *summary, GError **error)
{
  CliStreamSummary *added = add_stream (summary, plug_plm_kind_name (stream->kind), stream->name);
  g_autoptr (CliReader) reader = cli_reader_new (stream, 0, error);
  g_autoptr (CliItem) item = NULL;

  do {
    if (reader == NULL || !cli_reader_next (reader, &item, error))
      return FALSE;
    if (item != NULL)
      count_item (added, item);
  } while (item != NULL);

  if (stream->kind == PLUG_PLM_ANIMATION && !cli_stream_peek_header (stream, error))
    return FALSE;
  added->header = stream->header;
  added->n_bytes = stream->source->size;
  summary->duration = added->end;
  summary->is_complete = TRUE;
  return TRUE;
}

gboolean
cli_summarise (CliSource *source, CliSummary *summary, GError **error)
{
  summary->source = source;
  summary->streams = g_array_new (FALSE, FALSE, sizeof (CliStreamSummary));
  g_array_set_clear_func (summary->streams, stream_summary_clear);
  if (source->plm == NULL)
    return summarise_stream (g_ptr_array_index (source->streams, 0), summary, error);
  return cli_source_scan (source, error) && summarise_recording (source, summary, error);
}

void
cli_summary_clear (CliSummary *summary)
{
  g_clear_pointer (&summary->streams, g_array_unref);
}

const char *
cli_summary_format_name (const CliSummary *summary)
{
  return summary->source->format != NULL ? summary->source->format->name : "audio";
}
