/* `plug info --json` */
#include "info/summary.h"

#include "common/json.h"

static gboolean
add_metadata (gpointer key, gpointer value, gpointer json)
{
  cli_json_add_string (json, key, value);
  return FALSE;
}

static void
add_header (JsonBuilder *json, const PlugHeader *header)
{
  cli_json_add_double (
      json, "rate", header->rate_n > 0 ? (double) header->rate_n / header->rate_d : 0);
  cli_json_add_double (json, "tolerance", header->bound.tolerance);
  cli_json_add_double (json, "distance_tolerance", header->bound.distance);

  cli_json_begin_array (json, "nodes");
  for (guint i = 0; i < header->n_nodes; i++) {
    g_autofree char *path = plug_header_dup_node_path (header, (int) i);

    json_builder_add_string_value (json, path);
  }
  cli_json_begin_array (json_builder_end_array (json), "properties");
  for (guint i = 0; i < header->n_properties; i++) {
    g_autofree char *name = plug_header_dup_property_name (header, (int) i);

    json_builder_add_string_value (json, name);
  }
  cli_json_begin_object (json_builder_end_array (json), "metadata");
  g_tree_foreach (header->metadata, add_metadata, json);
  json_builder_end_object (json);
}

static void
add_curves (JsonBuilder *json, const PlugCurvesStats *stats)
{
  cli_json_begin_object (json, "curves");
  cli_json_add_int (json, "chunks", (gint64) stats->n_chunks);
  cli_json_add_int (json, "bytes", (gint64) stats->bytes);
  cli_json_add_int (json, "timing_bytes", (gint64) stats->timing_bits / 8);
  for (PlugChoice choice = 0; choice < PLUG_N_CHOICES; choice++) {
    cli_json_begin_object (json, plug_choice_name (choice));
    cli_json_add_int (json, "count", (gint64) stats->counts[choice]);
    cli_json_add_int (json, "bytes", (gint64) stats->bits[choice] / 8);
    json_builder_end_object (json);
  }
  json_builder_end_object (json);
}

static void
add_stream (JsonBuilder *json, const CliStreamSummary *stream)
{
  json_builder_begin_object (json);
  cli_json_add_string (json, "kind", stream->kind);
  cli_json_add_string (json, "name", stream->name);
  cli_json_add_int (json, "start_ns", (gint64) stream->start);
  cli_json_add_int (json, "end_ns", (gint64) stream->end);
  cli_json_add_int (json, "frames", (gint64) stream->n_frames);
  cli_json_add_int (json, "bytes", (gint64) stream->n_bytes);
  if (stream->encoding != NULL)
    cli_json_add_string (json, "encoding", stream->encoding);
  if (stream->player_id > 0)
    cli_json_add_int (json, "player_id", stream->player_id);
  if (stream->rate > 0) {
    cli_json_add_int (json, "rate", stream->rate);
    cli_json_add_int (json, "channels", stream->channels);
  }
  if (stream->header != NULL)
    add_header (json, stream->header);
  if (stream->curves.n_chunks > 0)
    add_curves (json, &stream->curves);
  json_builder_end_object (json);
}

static gboolean
add_type_count (gpointer type, gpointer count, gpointer json)
{
  cli_json_add_int (json, type, (gint64) * (const guint64 *) count);
  return FALSE;
}

static void
add_provenance (JsonBuilder *json, const PlugPlmIndex *index)
{
  cli_json_add_string (json, "layout", index->has_frames ? "plume" : "plug");
  cli_json_add_string (json, "options", index->options != NULL ? index->options : "");
  cli_json_begin_array (json, "sources");
  for (guint i = 0; i < index->sources->len; i++) {
    const PlugPlmSource *source = &g_array_index (index->sources, PlugPlmSource, i);

    json_builder_begin_object (json);
    cli_json_add_string (json, "name", source->name);
    cli_json_add_string (json, "sha256", source->sha256);
    json_builder_end_object (json);
  }
  json_builder_end_array (json);
}

void
cli_summary_print_json (const CliSummary *summary)
{
  const PlugPlmFile *plm = summary->source->plm;
  g_autoptr (JsonBuilder) json = json_builder_begin_object (json_builder_new ());

  cli_json_add_string (json, "format", cli_summary_format_name (summary));
  cli_json_add_int (json, "bytes", (gint64) summary->source->size);
  cli_json_add_int (json, "duration_ns", (gint64) summary->duration);
  cli_json_add_boolean (json, "complete", summary->is_complete);
  if (plm != NULL)
    add_provenance (json, plm->index);

  cli_json_begin_array (json, "streams");
  for (guint i = 0; i < summary->streams->len; i++)
    add_stream (json, &g_array_index (summary->streams, CliStreamSummary, i));
  cli_json_begin_object (json_builder_end_array (json), "samples");
  if (plm != NULL)
    g_tree_foreach (plm->index->type_counts, add_type_count, json);
  cli_json_print (json_builder_end_object (json_builder_end_object (json)));
}
