/* `plug info --json` */
#include "info/summary.h"

#include "common/report.h"
#include "formats/json/printer.h"
#include "info/stored.h"
#include "model/source-angles.h"

static void
add_header (GString *json, const PlugHeader *header)
{
  plug_json_add_double_member (
      json, "rate", header->rate_n > 0 ? (double) header->rate_n / header->rate_d : 0);
  plug_json_add_double_member (json, "tolerance", header->bound.tolerance);
  plug_json_add_double_member (json, "distance_tolerance", header->bound.distance);

  plug_json_open_member (json, "nodes", '[');
  for (guint i = 0; i < header->n_nodes; i++) {
    g_autofree char *path = plug_header_dup_node_path (header, (int) i);

    plug_json_add_string (json, path);
  }
  g_string_append_c (json, ']');
  plug_json_open_member (json, "properties", '[');
  for (guint i = 0; i < header->n_properties; i++) {
    g_autofree char *name = plug_header_dup_property_name (header, (int) i);

    plug_json_add_string (json, name);
  }
  g_string_append_c (json, ']');
  plug_json_open_member (json, "metadata", '{');
  PLUG_FOR_TREE (entry, header->metadata) {
    if (!plug_source_angles_has_key (g_tree_node_key (entry)))
      plug_json_add_string_member (json, g_tree_node_key (entry), g_tree_node_value (entry));
  }
  g_string_append_c (json, '}');
}

/* "bones" is a bone map as it stands. */
static void
add_humanoid (GString *json, const CliHumanoid *humanoid)
{
  if (humanoid->refusal != NULL) {
    plug_json_add_string_member (json, "not_humanoid", humanoid->refusal->message);
    return;
  }
  plug_json_open_member (json, "humanoid", '{');
  plug_json_add_string_member (json, "found_by", cli_humanoid_get_method (humanoid));
  plug_json_open_member (json, "bones", '{');
  for (int bone = 0; bone < PLUG_N_BONES; bone++) {
    const char *node = cli_humanoid_get_node (humanoid, bone);

    if (node != NULL)
      plug_json_add_string_member (json, plug_bones[bone].name, node);
  }
  g_string_append_c (json, '}');
  plug_json_open_member (json, "missing", '[');
  for (int bone = 0; bone < PLUG_N_BONES; bone++) {
    if (cli_humanoid_get_node (humanoid, bone) == NULL)
      plug_json_add_string (json, plug_bones[bone].name);
  }
  g_string_append (json, "]}");
}

static void
add_curves (GString *json, const PlugCurvesStats *stats)
{
  plug_json_open_member (json, "curves", '{');
  plug_json_add_int_member (json, "chunks", (gint64) stats->n_chunks);
  plug_json_add_int_member (json, "bytes", (gint64) stats->bytes);
  plug_json_add_int_member (json, "timing_bytes", (gint64) stats->timing_bits / 8);
  for (PlugChoice choice = 0; choice < PLUG_N_CHOICES; choice++) {
    plug_json_open_member (json, plug_choice_name (choice), '{');
    plug_json_add_int_member (json, "count", (gint64) stats->counts[choice]);
    plug_json_add_int_member (json, "bytes", (gint64) stats->bits[choice] / 8);
    g_string_append_c (json, '}');
  }
  g_string_append_c (json, '}');
}

/* A span has no end if it is not known how far the stream went. */
static void
add_losses (GString *json, const CliStreamSummary *stream)
{
  plug_json_open_member (json, "lost", '[');
  for (guint i = 0; i < stream->n_losses; i++) {
    plug_json_open (json, '{');
    plug_json_add_int_member (json, "start_ns", (gint64) stream->losses[i].start);
    if (stream->losses[i].end != PLUG_NO_TIME)
      plug_json_add_int_member (json, "end_ns", (gint64) stream->losses[i].end);
    g_string_append_c (json, '}');
  }
  g_string_append_c (json, ']');
}

static void
add_stream (GString *json, const CliStreamSummary *stream)
{
  plug_json_open (json, '{');
  plug_json_add_string_member (json, "kind", stream->kind);
  plug_json_add_string_member (json, "name", stream->name);
  plug_json_add_int_member (json, "start_ns", (gint64) stream->start);
  plug_json_add_int_member (json, "end_ns", (gint64) stream->end);
  plug_json_add_int_member (json, "frames", (gint64) stream->n_frames);
  plug_json_add_int_member (json, "bytes", (gint64) stream->n_bytes);
  if (stream->n_losses > 0)
    add_losses (json, stream);
  if (stream->encoding != NULL)
    plug_json_add_string_member (json, "encoding", stream->encoding);
  if (stream->player_id > 0)
    plug_json_add_int_member (json, "player_id", stream->player_id);
  if (stream->rate > 0) {
    plug_json_add_int_member (json, "rate", stream->rate);
    plug_json_add_int_member (json, "channels", stream->channels);
  }
  if (stream->header != NULL)
    add_header (json, stream->header);
  if (stream->humanoid != NULL)
    add_humanoid (json, stream->humanoid);
  if (stream->curves.n_chunks > 0)
    add_curves (json, &stream->curves);
  g_string_append_c (json, '}');
}

static void
add_source_details (GString *json, const PlugPlmSource *source)
{
  plug_json_open (json, '{');
  if (source->format != NULL)
    plug_json_add_string_member (json, "format", source->format);
  if (source->streams != NULL) {
    plug_json_open_member (json, "streams", '[');
    for (char **name = source->streams; *name != NULL; name++)
      plug_json_add_string (json, *name);
    g_string_append_c (json, ']');
  }
  if (source->has_status) {
    plug_json_add_int_member (json, "modified_us", source->modified);
    plug_json_add_int_member (json, "mode", source->mode);
  }
  if (plug_plm_source_is_salvaged (source))
    plug_json_add_string_member (json, "original_sha256", source->original_sha256);
  g_string_append_c (json, '}');
}

static void
add_provenance (GString *json, const PlugPlmIndex *index)
{
  plug_json_add_string_member (json, "layout", index->has_frames ? "plume" : "plug");
  plug_json_add_string_member (json, "options", index->options != NULL ? index->options : "");
  plug_json_open_member (json, "sources", '[');
  PLUG_FOR_ELEMENTS (const PlugPlmSource, source, index->sources) {
    plug_json_open (json, '{');
    plug_json_add_string_member (json, "name", source->name);
    plug_json_add_string_member (json, "sha256", source->sha256);
    g_string_append_c (json, '}');
  }
  g_string_append_c (json, ']');
  plug_json_open_member (json, "source_details", '[');
  PLUG_FOR_ELEMENTS (const PlugPlmSource, source, index->sources)
    add_source_details (json, source);
  g_string_append_c (json, ']');
}

void
cli_summary_print_json (const CliSummary *summary)
{
  const PlugPlmFile *plm = summary->source->file->plm;
  const PlugExactFile *exact = summary->source->file->exact;
  g_autoptr (GString) json = g_string_new ("{");

  plug_json_add_string_member (
      json, "format", exact != NULL ? "plm" : summary->source->file->format_name);
  plug_json_add_int_member (json, "bytes", (gint64) summary->source->size);
  plug_json_add_int_member (json, "duration_ns", (gint64) summary->duration);
  plug_json_add_boolean_member (json, "complete", summary->is_complete);
  if (summary->date != NULL)
    plug_json_add_string_member (json, "date", summary->date);
  if (exact != NULL)
    cli_stored_add_json (json, exact);
  if (plm != NULL)
    add_provenance (json, plm->index);

  plug_json_open_member (json, "streams", '[');
  for (guint i = 0; i < summary->streams->len; i++)
    add_stream (json, &g_array_index (summary->streams, CliStreamSummary, i));
  g_string_append_c (json, ']');
  plug_json_open_member (json, "samples", '{');
  if (plm != NULL) {
    PLUG_FOR_TREE (entry, plm->index->type_counts)
      plug_json_add_int_member (
          json, g_tree_node_key (entry), *(const gint64 *) g_tree_node_value (entry));
  }
  cli_json_print (g_string_append (json, "}}"));
}
