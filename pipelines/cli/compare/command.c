/* plug compare */
#include "base/error.h"
#include "commands.h"
#include "common/json.h"
#include "common/options.h"
#include "common/report.h"
#include "compare/comparison.h"
#include "compare/pairing.h"
#include "take/reader.h"

typedef struct {
  CliStream *streams[2];
  CliComparison result;
} Pair;

static void
pair_clear (gpointer data)
{
  cli_comparison_clear (&((Pair *) data)->result);
}

static gboolean
share_anything (const CliStream *a, const CliStream *b)
{
  CliPairing *pairing = cli_pairing_new (a->header, b->header);
  CliOverlap overlap = cli_pairing_get_overlap (pairing);

  cli_pairing_free (pairing);
  return overlap.n_nodes + overlap.n_scalars > 0;
}

/* An exported file may have any name. Sets @match to the only one of @candidates that @stream could
 * have come from, if there is just one. */
static gboolean
find_by_content (CliStream *stream, const GPtrArray *candidates, CliStream **match, GError **error)
{
  guint n_matches = 0;

  if (candidates->len == 1)
    *match = g_ptr_array_index (candidates, 0);
  if (candidates->len <= 1 || stream->kind != PLUG_PLM_ANIMATION)
    return TRUE;
  if (!cli_stream_peek_header (stream, error))
    return FALSE;
  for (guint i = 0; i < candidates->len; i++) {
    if (share_anything (stream, g_ptr_array_index (candidates, i)))
      *match = n_matches++ == 0 ? g_ptr_array_index (candidates, i) : NULL;
  }
  return TRUE;
}

/* Takes each stream of the file that has fewer, and looks for it in the other. */
static gboolean
pair_kind (
    CliSource *const *sources, PlugPlmKind kind, const char *wanted, GArray *pairs, GError **error)
{
  g_autoptr (GPtrArray) first = cli_streams_of_kind (sources[0]->streams, kind);
  g_autoptr (GPtrArray) second = cli_streams_of_kind (sources[1]->streams, kind);
  guint side = second->len <= first->len ? 1 : 0;
  const GPtrArray *few = side == 1 ? second : first;
  const GPtrArray *many = side == 1 ? first : second;

  for (guint i = 0; i < few->len; i++) {
    CliStream *stream = g_ptr_array_index (few, i);
    CliStream *match = cli_streams_find (many, wanted != NULL ? wanted : stream->name);
    Pair pair = { 0 };

    if (wanted != NULL && few->len > 1 && cli_streams_find (few, wanted) != stream)
      continue;
    if (wanted == NULL && match == NULL && few->len == 1 &&
        !find_by_content (stream, many, &match, error))
      return FALSE;
    if (wanted != NULL && many->len == 1 && cli_streams_find (few, wanted) == stream)
      match = g_ptr_array_index (many, 0);
    if (match == NULL)
      continue;
    pair.streams[side] = stream;
    pair.streams[1 - side] = match;
    g_array_append_val (pairs, pair);
  }
  return TRUE;
}

static gboolean
pair_streams (CliSource *const *sources, const char *wanted, GArray *pairs, GError **error)
{
  for (PlugPlmKind kind = 0; kind < PLUG_PLM_N_KINDS; kind++) {
    if (!pair_kind (sources, kind, wanted, pairs, error))
      return FALSE;
  }

  g_autofree char *first = cli_streams_dup_names (sources[0]->streams);
  g_autofree char *second = cli_streams_dup_names (sources[1]->streams);

  if (pairs->len == 0)
    return plug_fail (error, PLUG_ERROR_NOT_FOUND,
        "no stream of %s (%s) goes with one of %s (%s); --stream can name one", sources[0]->path,
        first, sources[1]->path, second);
  if (sources[0]->plm != NULL && sources[1]->plm != NULL && wanted == NULL &&
      pairs->len < MAX (sources[0]->streams->len, sources[1]->streams->len))
    cli_warn ("the files have different streams: %s in %s, and %s in %s", first, sources[0]->path,
        second, sources[1]->path);
  return TRUE;
}

/* A BVH file does not state its unit, but a take that was made from it does. */
static void
borrow_unit (CliStream *stream, const CliStream *other)
{
  if (other->stored != NULL && other->header != NULL && stream->source->hints.unit == 0)
    stream->source->hints.unit = cli_header_get_unit (other->header);
}

/* A guess goes by the skeleton's size, which says nothing of a file that has only some joints. */
static gboolean
share_guessed_unit (CliStream *a, CliStream *b, GError **error)
{
  const CliFormat *bvh = cli_format_get (CLI_FORMAT_BVH);

  if (a->source->format != bvh || b->source->format != bvh || a->source->hints.unit > 0)
    return TRUE;
  if (!cli_stream_peek_header (a, error) || !cli_stream_peek_header (b, error))
    return FALSE;
  if (a->header->n_nodes > b->header->n_nodes)
    b->source->hints.unit = cli_header_get_unit (a->header);
  else if (a->header->n_nodes < b->header->n_nodes)
    a->source->hints.unit = cli_header_get_unit (b->header);
  return TRUE;
}

static gboolean
compare_pair (Pair *pair, GError **error)
{
  CliStream *a = pair->streams[0];
  CliStream *b = pair->streams[1];
  const CliComparison *result = &pair->result;

  borrow_unit (a, b);
  borrow_unit (b, a);
  if (!share_guessed_unit (a, b, error) || !cli_compare_streams (a, b, 0, &pair->result, error))
    return FALSE;
  if (a->kind != PLUG_PLM_ANIMATION || result->scalar.is_measured || result->distance.is_measured ||
      result->counts[0] + result->counts[1] == 0)
    return TRUE;
  return plug_fail (error, PLUG_ERROR_NOT_FOUND, "%s in %s and %s in %s share no %s", a->name,
      a->source->path, b->name, b->source->path,
      result->n_unmatched == result->counts[1] ? "moment" : "node or property");
}

static void
warn_of_mismatch (const Pair *pair)
{
  const CliComparison *result = &pair->result;
  const char *name = pair->streams[0]->name;
  const char *paths[] = { pair->streams[0]->source->path, pair->streams[1]->source->path };
  const char *unit = pair->streams[0]->kind == PLUG_PLM_ANIMATION ? "frame" : "sample";

  if (result->counts[0] != result->counts[1])
    cli_warn ("%s: %s has %s, and %s has %" G_GUINT64_FORMAT, name, paths[0],
        cli_count (result->counts[0], unit).text, paths[1], result->counts[1]);
  if (result->n_interpolated > 0)
    cli_warn ("%s: %s was interpolated for %s of %s", name, paths[0],
        cli_count (result->n_interpolated, unit).text, paths[1]);
  if (result->n_unmatched > 0)
    cli_warn ("%s: %s has nothing to compare with %s of %s", name, paths[0],
        cli_count (result->n_unmatched, unit).text, paths[1]);
  for (guint i = 0; i < G_N_ELEMENTS (paths); i++) {
    if (result->n_unshared[i] > 0)
      cli_warn ("%s: not compared: %u of the nodes and scalars, which only %s has", name,
          result->n_unshared[i], paths[i]);
  }
}

static void
print_worst (const char *stream, const char *measure, const char *amount, const CliWorst *worst)
{
  if (!worst->is_measured)
    return;
  if (worst->error == 0)
    cli_print ("%s: no %s error", stream, measure);
  else if (worst->name == NULL)
    cli_print ("%s: worst %s error %s, at sample %" G_GUINT64_FORMAT " (%s)", stream, measure,
        amount, worst->index, cli_duration (worst->time).text);
  else
    cli_print ("%s: worst %s error %s, at %s in frame %" G_GUINT64_FORMAT " (%s)", stream, measure,
        amount, worst->name, worst->index, cli_duration (worst->time).text);
}

static void
print_pair (const Pair *pair)
{
  const CliComparison *result = &pair->result;
  const CliStream *stream = pair->streams[0];
  g_autofree char *scalar = g_strdup_printf ("%.4g", result->scalar.error);

  print_worst (
      stream->name, "distance", cli_distance (result->distance.error).text, &result->distance);
  print_worst (
      stream->name, stream->kind == PLUG_PLM_AUDIO ? "audio" : "scalar", scalar, &result->scalar);
  if (stream->kind == PLUG_PLM_SAMPLES)
    cli_print ("%s: %s", stream->name, result->samples_differ ? "they differ" : "the same");
}

static void
add_worst (JsonBuilder *json, const char *key, const char *name_key, const CliWorst *worst)
{
  if (!worst->is_measured)
    return;
  cli_json_begin_object (json, key);
  cli_json_add_double (json, "error", worst->error);
  if (name_key != NULL)
    cli_json_add_string (json, name_key, worst->name);
  cli_json_add_int (json, "frame", (gint64) worst->index);
  cli_json_add_int (json, "time_ns", (gint64) worst->time);
  json_builder_end_object (json);
}

static void
add_pair (JsonBuilder *json, const Pair *pair)
{
  const CliComparison *result = &pair->result;
  const CliStream *stream = pair->streams[0];

  json_builder_begin_object (json);
  cli_json_add_string (json, "kind", plug_plm_kind_name (stream->kind));
  cli_json_add_string (json, "name", stream->name);
  cli_json_add_int (json, "frames_a", (gint64) result->counts[0]);
  cli_json_add_int (json, "frames_b", (gint64) result->counts[1]);
  cli_json_add_boolean (
      json, "one_to_one", cli_comparison_is_one_to_one (result) && !result->samples_differ);
  add_worst (json, "distance", "node", &result->distance);
  add_worst (json, "scalar", stream->kind == PLUG_PLM_AUDIO ? NULL : "property", &result->scalar);
  json_builder_end_object (json);
}

static void
print_json (const GArray *pairs)
{
  g_autoptr (JsonBuilder) json = json_builder_begin_object (json_builder_new ());

  cli_json_begin_array (json, "streams");
  for (guint i = 0; i < pairs->len; i++)
    add_pair (json, &g_array_index (pairs, Pair, i));
  cli_json_print (json_builder_end_object (json_builder_end_array (json)));
}

static gboolean
compare_files (
    char **paths, const CliHints *hints, const char *stream, gboolean as_json, GError **error)
{
  g_autoptr (CliSource) a = cli_source_open (paths[0], NULL, hints, error);
  g_autoptr (CliSource) b = a != NULL ? cli_source_open (paths[1], NULL, hints, error) : NULL;
  g_autoptr (GArray) pairs = g_array_new (FALSE, FALSE, sizeof (Pair));

  g_array_set_clear_func (pairs, pair_clear);
  if (b == NULL || !pair_streams ((CliSource *[]){ a, b }, stream, pairs, error))
    return FALSE;
  for (guint i = 0; i < pairs->len; i++) {
    Pair *pair = &g_array_index (pairs, Pair, i);

    if (!compare_pair (pair, error))
      return FALSE;
    warn_of_mismatch (pair);
    if (!as_json)
      print_pair (pair);
  }
  if (as_json)
    print_json (pairs);
  return TRUE;
}

gboolean
cli_compare (char **arguments, GError **error)
{
  g_auto (CliHints) hints = { 0 };
  g_autofree char *stream = NULL;
  gboolean as_json = FALSE;
  const GOptionEntry entries[] = {
    { "stream", 0, 0, G_OPTION_ARG_FILENAME, &stream, "Compare only this stream", "NAME" },
    { "json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print JSON", NULL },
    G_OPTION_ENTRY_NULL,
  };
  g_autoptr (GOptionContext) context = g_option_context_new ("A B");

  g_option_context_set_summary (
      context, "Shows how far B is from A: the worst error, with its node or property and frame.");
  g_option_context_add_main_entries (context, entries, NULL);
  cli_hints_add_options (&hints, context);

  g_auto (GStrv) paths = cli_parse_options (context, arguments, error);

  if (paths == NULL || !cli_hints_settle (&hints, error))
    return FALSE;
  if (g_strv_length (paths) != 2)
    return cli_usage_error (error, "compare needs two files");
  return compare_files (paths, &hints, stream, as_json, error);
}
