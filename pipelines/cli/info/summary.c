#include "info/summary.h"

#include "base/error.h"
#include "input/reader.h"

/* The result is valid until the next is added. */
static CliStreamSummary *
add_stream (CliSummary *summary, const char *kind, const char *name)
{
  CliStreamSummary stream = { .kind = kind, .name = g_intern_string (name) };

  g_array_append_val (summary->streams, stream);
  return &g_array_index (summary->streams, CliStreamSummary, summary->streams->len - 1);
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

static CliStreamSummary *
add_stored_stream (
    CliSummary *summary, const PlugSourceStream *stream, const PlugCurvesStats *stats)
{
  const PlugPlmStream *stored = stream->stored;
  gboolean is_unknown = stream->kind == PLUG_STREAM_UNKNOWN;
  CliStreamSummary *added =
      add_stream (summary, plug_stream_kind_name (stream->kind), stream->name);

  added->start = stream->start;
  added->end = stream->end;
  added->n_frames = is_unknown ? stored->n_packets : stored->n_frames;
  added->n_bytes = stored->n_bytes;
  added->header = stream->header;
  for (guint i = summary->losses->len; i-- > 0;) {
    if (g_array_index (summary->losses, PlugPlmLoss, i).stream == stored) {
      added->losses = &g_array_index (summary->losses, PlugPlmLoss, i);
      added->n_losses++;
    }
  }
  if (is_unknown || stored->setups->len == 0)
    return added;

  const PlugSetup *setup = g_ptr_array_index (stored->setups, 0);

  added->encoding = plug_encoding_name (setup->encoding);
  added->player_id = setup->player_id;
  added->rate = setup->rate;
  added->channels = setup->channels;
  added->curves = stats[stored->place];
  return added;
}

static gboolean
summarise_recording (CliSource *source, CliSummary *summary, GError **error)
{
  PlugPlmFile *plm = source->file->plm;
  g_autofree PlugCurvesStats *stats = g_new0 (PlugCurvesStats, plm->index->streams->len + 1);

  if (plm->index->start_time != 0) {
    g_autoptr (GDateTime) epoch = g_date_time_new_from_unix_utc (0);
    g_autoptr (GDateTime) date = g_date_time_add (epoch, plm->index->start_time);

    summary->date = g_date_time_format_iso8601 (date);
  }
  summary->duration = plug_plm_index_duration (plm->index);
  summary->losses = plug_plm_file_find_lost_times (plm, stats, error);
  if (summary->losses == NULL) {
    g_prefix_error (error, "%s: ", source->label);
    return FALSE;
  }
  summary->is_complete = cli_source_is_whole (source) && summary->losses->len == 0;
  cli_source_warn_of_faults (source);
  PLUG_FOR_POINTERS (CliStream, stream, source->streams) {
    CliStreamSummary *added = add_stored_stream (summary, stream->info, stats);

    added->humanoid = cli_humanoid_new (stream->info->header);
    if (added->humanoid != NULL && !cli_humanoid_read_start (added->humanoid, stream, error))
      return FALSE;
    if (stream->info->kind == PLUG_STREAM_SAMPLES && !add_tables (summary, stream, error))
      return FALSE;
  }
  cli_source_warn_of_unknown (source, "it is skipped");
  PLUG_FOR_POINTERS (const PlugSourceStream, stream, source->file->streams) {
    if (stream->kind == PLUG_STREAM_UNKNOWN)
      add_stored_stream (summary, stream, stats);
  }
  return TRUE;
}

static void
count_item (CliStreamSummary *stream, const PlugItem *item)
{
  if (stream->n_frames == 0)
    stream->start = item->time;
  stream->end = plug_span_end (item->time, item->duration);
  stream->n_frames +=
      item->header != NULL ? 1 : item->size / sizeof (double) / item->audio.channels;
  stream->rate = item->audio.rate;
  stream->channels = item->audio.channels;
  if (stream->humanoid != NULL)
    cli_humanoid_add_frame (stream->humanoid, item);
}

/* Other files have to be decoded to be counted. */
static gboolean
summarise_stream (CliStream *stream, CliSummary *summary, GError **error)
{
  CliStreamSummary *added =
      add_stream (summary, plug_stream_kind_name (stream->info->kind), stream->name);
  g_autoptr (CliReader) reader = cli_reader_new (stream, 0, error);
  g_autoptr (PlugItem) item = NULL;

  added->humanoid = cli_humanoid_new (stream->info->header);
  do {
    if (reader == NULL || !cli_reader_next (reader, &item, error))
      return FALSE;
    if (item != NULL)
      count_item (added, item);
  } while (item != NULL);

  const GArray *losses = stream->info->losses;

  if (losses->len > 0) {
    added->losses = &g_array_index (losses, PlugPlmLoss, 0);
    added->n_losses = losses->len;
    summary->is_complete = FALSE;
  }
  added->header = stream->info->header;
  added->n_bytes = stream->source->streams->len == 1 ? stream->source->size : 0;
  summary->duration = MAX (summary->duration, added->end);
  return TRUE;
}

static void
clear_stream (gpointer data)
{
  CliStreamSummary *stream = data;

  g_clear_pointer (&stream->humanoid, cli_humanoid_free);
}

gboolean
cli_summarise (CliSource *source, CliSummary *summary, GError **error)
{
  summary->source = source;
  summary->streams = plug_array_new (sizeof (CliStreamSummary), clear_stream);
  if (source->file->plm != NULL)
    return cli_source_scan (source, error) && summarise_recording (source, summary, error);
  summary->is_complete = TRUE;
  for (guint i = 0; i < source->streams->len; i++) {
    if (!summarise_stream (g_ptr_array_index (source->streams, i), summary, error))
      return FALSE;
  }
  summary->is_complete &= cli_source_is_whole (source);
  return TRUE;
}

gboolean
cli_summary_find_humanoids (CliSummary *summary, const char *bone_map, GError **error)
{
  const PlugFormat *format = plug_format_find (summary->source->file->format_name);
  gboolean may_be_character = format != NULL && g_str_equal (format->name, "gltf");
  g_auto (PlugBoneOverrides) overrides = { NULL, NULL };
  g_autoptr (GError) misfit = NULL;
  const char *refusal = NULL;
  gboolean is_used = FALSE;

  if (bone_map != NULL && !plug_bone_overrides_read (bone_map, &overrides, error))
    return FALSE;
  PLUG_FOR_ELEMENTS (CliStreamSummary, stream, summary->streams) {
    if (stream->humanoid != NULL) {
      cli_humanoid_find (
          stream->humanoid, &overrides, may_be_character, misfit == NULL ? &misfit : NULL);
      is_used |= stream->humanoid->has_overrides && stream->humanoid->refusal == NULL;
      if (stream->humanoid->has_overrides && stream->humanoid->refusal != NULL)
        refusal = stream->humanoid->refusal->message;
    }
  }
  if (bone_map == NULL || is_used)
    return TRUE;
  if (misfit != NULL)
    return plug_pass_error (error, &misfit);
  if (refusal != NULL)
    return plug_fail (error, PLUG_ERROR_UNSUPPORTED,
        "%s: even with --bone-map, it is not a humanoid: %s", summary->source->label, refusal);
  return plug_fail (error, PLUG_ERROR_NOT_FOUND, "--bone-map %s names no bone for a skeleton in %s",
      bone_map, summary->source->label);
}

void
cli_summary_clear (CliSummary *summary)
{
  g_clear_pointer (&summary->streams, g_array_unref);
  g_clear_pointer (&summary->losses, g_array_unref);
  g_free (summary->date);
}
