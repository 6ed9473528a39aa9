/* plug compare */
#include "base/error.h"
#include "commands.h"
#include "common/options.h"
#include "common/report.h"
#include "compare/pairing.h"
#include "formats/json/printer.h"
#include "input/reader.h"
#include "model/timecode.h"

/* A timecode is rounded to a thousandth of a frame. */
#define TIMECODE_ROUNDING (100 * (gint64) GST_USECOND)

typedef struct {
  CliStream *streams[2];
  PlugComparison result;
} Pair;

static void
pair_clear (gpointer data)
{
  plug_comparison_clear (&((Pair *) data)->result);
}

static gboolean
share_anything (const CliStream *a, const CliStream *b)
{
  PlugPairing *pairing = plug_pairing_new (a->info->header, b->info->header);
  PlugOverlap overlap = plug_pairing_get_overlap (pairing);

  plug_pairing_free (pairing);
  return overlap.n_nodes + overlap.n_scalars > 0;
}

/* An exported file may have any name. Returns the only one of @candidates that @stream could have
 * come from, if there is just one. */
static CliStream *
find_by_content (const CliStream *stream, const GPtrArray *candidates)
{
  CliStream *match = NULL;
  guint n_matches = 0;

  PLUG_FOR_POINTERS (CliStream, candidate, candidates) {
    if (candidates->len == 1 ||
        (stream->info->header != NULL && share_anything (stream, candidate))) {
      match = candidate;
      n_matches++;
    }
  }
  return n_matches == 1 ? match : NULL;
}

static gboolean
is_gltf (const CliStream *stream)
{
  return g_str_equal (stream->source->file->format_name, "gltf");
}

/* A .glb holds all the streams of a take in one animation. */
static void
pair_with_parts (CliStream *whole, guint side, const GPtrArray *candidates, GArray *pairs)
{
  PLUG_FOR_POINTERS (CliStream, candidate, candidates) {
    Pair pair = { .streams = { candidate, candidate } };

    pair.streams[side] = whole;
    if (share_anything (whole, candidate))
      g_array_append_val (pairs, pair);
  }
}

/* Takes each stream of the file that has fewer, and looks for it in the other. */
static void
pair_kind (CliSource *const *sources, PlugStreamKind kind, const char *wanted, GArray *pairs)
{
  g_autoptr (GPtrArray) first = cli_streams_of_kind (sources[0]->streams, kind);
  g_autoptr (GPtrArray) second = cli_streams_of_kind (sources[1]->streams, kind);
  guint side = second->len <= first->len ? 1 : 0;
  const GPtrArray *few = side == 1 ? second : first;
  const GPtrArray *many = side == 1 ? first : second;

  PLUG_FOR_POINTERS (CliStream, stream, few) {
    CliStream *match = cli_streams_find (many, wanted != NULL ? wanted : stream->name);
    Pair pair = { 0 };

    if (wanted != NULL && few->len > 1 && cli_streams_find (few, wanted) != stream)
      continue;
    /* In a take made of t1.bvh and t1.csv, only one of them has kept its name. */
    if (wanted == NULL && few->len == 1 &&
        (match == NULL || (stream->info->header != NULL && !share_anything (stream, match))))
      match = find_by_content (stream, many);
    if (wanted != NULL && many->len == 1 && cli_streams_find (few, wanted) == stream)
      match = g_ptr_array_index (many, 0);
    if (match == NULL && wanted == NULL && few->len == 1 && is_gltf (stream) &&
        !is_gltf (many->pdata[0]))
      pair_with_parts (stream, side, many, pairs);
    if (match == NULL)
      continue;
    pair.streams[side] = stream;
    pair.streams[1 - side] = match;
    g_array_append_val (pairs, pair);
  }
}

static gboolean
pair_streams (CliSource *const *sources, const char *wanted, GArray *pairs, GError **error)
{
  for (PlugStreamKind kind = PLUG_STREAM_ANIMATION; kind <= PLUG_STREAM_SAMPLES; kind++)
    pair_kind (sources, kind, wanted, pairs);

  g_autofree char *first = cli_streams_dup_names (sources[0]->streams);
  g_autofree char *second = cli_streams_dup_names (sources[1]->streams);

  if (pairs->len == 0)
    return plug_fail (error, PLUG_ERROR_NOT_FOUND,
        "no stream of %s (%s) goes with one of %s (%s); --stream can name one", sources[0]->path,
        first, sources[1]->path, second);
  if (wanted == NULL && (sources[0]->file->plm != NULL) == (sources[1]->file->plm != NULL) &&
      pairs->len < MAX (sources[0]->streams->len, sources[1]->streams->len))
    cli_warn ("the files have different streams: %s in %s, and %s in %s", first, sources[0]->path,
        second, sources[1]->path);
  return TRUE;
}

/* A text file leaves its unit and axes to be guessed. A take that was made from it states them, as
 * does an exact .plm, and of two text files the one with more nodes gives the better guess. */
static gboolean
read_alike (CliStream *a, CliStream *b, GError **error)
{
  gboolean is_a_exact = a->source->file->exact != NULL;
  gboolean is_b_exact = b->source->file->exact != NULL;

  if (a->info->header == NULL || (is_a_exact && is_b_exact))
    return TRUE;
  if (a->info->stored != NULL ||
      (b->info->stored == NULL &&
          (is_a_exact || (!is_b_exact && a->info->header->n_nodes >= b->info->header->n_nodes))))
    return cli_source_read_like (b->source, a->info->header, error);
  return cli_source_read_like (a->source, b->info->header, error);
}

/* A reader states in the header what float32 could not hold of a text file's digits. */
static void
note_rounding (const CliStream *stream)
{
  if (stream->info->stored == NULL && stream->info->header != NULL &&
      !plug_bound_is_lossless (stream->info->header->bound))
    cli_note ("%s: %s is itself read with an %s", stream->source->label, stream->name,
        cli_bound (stream->info->header->bound).text);
}

/* How long after @a it is that @b starts by their timecodes, or 0 unless both have them. */
static gint64
find_timecode_delay (const CliStream *a, const CliStream *b)
{
  if (a->info->header == NULL ||
      plug_header_get_metadata (a->info->header, PLUG_CLOCK_TIMECODE) == NULL ||
      plug_header_get_metadata (b->info->header, PLUG_CLOCK_TIMECODE) == NULL)
    return 0;

  PlugClock first = plug_clock_from_header (a->info->header);
  PlugClock second = plug_clock_from_header (b->info->header);
  gint64 delay = plug_time_between (
      first.timecode_origin, second.timecode_origin, plug_timecode_day (second.rate));

  return ABS (delay) > TIMECODE_ROUNDING ? delay : 0;
}

/* Lines the two up as `plug convert` would: by their timecodes if they overlap by those. */
static gboolean
compare_in_sync (Pair *pair, GError **error)
{
  gint64 delay = find_timecode_delay (pair->streams[0], pair->streams[1]);
  CliStream *a = pair->streams[0];
  CliStream *b = pair->streams[1];
  PlugComparison *result = &pair->result;

  if (delay != 0 && !cli_compare_streams (a, b, delay, CLI_READ_QUIET, result, error))
    return FALSE;
  if (result->n_unmatched < result->counts[1])
    cli_note ("%s: frames are paired by timecode, by which %s starts %s later", a->name,
        (delay > 0 ? b : a)->source->label, cli_duration (ABS (delay)).text);
  else
    delay = 0;
  plug_comparison_clear (result);
  *result = (PlugComparison){ 0 };
  return cli_compare_streams (a, b, delay, 0, result, error);
}

static gboolean
compare_pair (Pair *pair, GError **error)
{
  CliStream *a = pair->streams[0];
  CliStream *b = pair->streams[1];
  const PlugComparison *result = &pair->result;

  if (!read_alike (a, b, error) || !compare_in_sync (pair, error))
    return FALSE;
  note_rounding (a);
  note_rounding (b);
  if (a->info->kind != PLUG_STREAM_ANIMATION || result->scalar.is_measured ||
      result->distance.is_measured || result->counts[0] + result->counts[1] == 0)
    return TRUE;
  return plug_fail (error, PLUG_ERROR_NOT_FOUND, "%s in %s and %s in %s share no %s", a->name,
      a->source->path, b->name, b->source->path,
      result->n_unmatched == result->counts[1] ? "moment" : "node or property");
}

static void
warn_of_mismatch (const Pair *pair)
{
  const PlugComparison *result = &pair->result;
  const char *name = pair->streams[0]->name;
  const char *paths[] = { pair->streams[0]->source->path, pair->streams[1]->source->path };
  const char *unit = pair->streams[0]->info->kind == PLUG_STREAM_ANIMATION ? "frame" : "sample";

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
print_worst (const char *stream, const char *measure, const char *amount, const PlugWorst *worst)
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
  const PlugComparison *result = &pair->result;
  const CliStream *stream = pair->streams[0];
  g_autofree char *scalar = g_strdup_printf ("%.4g", result->scalar.error);

  print_worst (
      stream->name, "distance", cli_distance (result->distance.error).text, &result->distance);
  print_worst (stream->name, stream->info->kind == PLUG_STREAM_AUDIO ? "audio" : "scalar", scalar,
      &result->scalar);
  if (stream->info->kind == PLUG_STREAM_SAMPLES)
    cli_print ("%s: %s", stream->name, result->samples_differ ? "they differ" : "the same");
}

static void
add_worst (GString *json, const char *key, const char *name_key, const PlugWorst *worst)
{
  if (!worst->is_measured)
    return;
  plug_json_open_member (json, key, '{');
  plug_json_add_double_member (json, "error", worst->error);
  if (name_key != NULL)
    plug_json_add_string_member (json, name_key, worst->name);
  plug_json_add_int_member (json, "frame", (gint64) worst->index);
  plug_json_add_int_member (json, "time_ns", (gint64) worst->time);
  g_string_append_c (json, '}');
}

static void
add_pair (GString *json, const Pair *pair)
{
  const PlugComparison *result = &pair->result;
  const CliStream *stream = pair->streams[0];

  plug_json_open (json, '{');
  plug_json_add_string_member (json, "kind", plug_stream_kind_name (stream->info->kind));
  plug_json_add_string_member (json, "name", stream->name);
  plug_json_add_int_member (json, "frames_a", (gint64) result->counts[0]);
  plug_json_add_int_member (json, "frames_b", (gint64) result->counts[1]);
  plug_json_add_boolean_member (
      json, "one_to_one", plug_comparison_is_one_to_one (result) && !result->samples_differ);
  add_worst (json, "distance", "node", &result->distance);
  add_worst (
      json, "scalar", stream->info->kind == PLUG_STREAM_AUDIO ? NULL : "property", &result->scalar);
  g_string_append_c (json, '}');
}

static void
print_json (const GArray *pairs)
{
  g_autoptr (GString) json = g_string_new ("{");

  plug_json_open_member (json, "streams", '[');
  for (guint i = 0; i < pairs->len; i++)
    add_pair (json, &g_array_index (pairs, Pair, i));
  cli_json_print (g_string_append (json, "]}"));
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

  g_auto (GStrv) paths = cli_hints_parse (&hints, context, arguments, NULL, error);

  if (paths == NULL)
    return FALSE;
  if (g_strv_length (paths) != 2)
    return cli_usage_error (error, "compare needs two files");

  g_autoptr (CliSource) a = cli_source_open (paths[0], NULL, hints.values, error);
  g_autoptr (CliSource) b =
      a != NULL ? cli_source_open (paths[1], NULL, hints.values, error) : NULL;
  g_autoptr (GArray) pairs = plug_array_new (sizeof (Pair), pair_clear);

  if (b == NULL || !cli_sources_check_hints ((CliSource *[]){ a, b }, 2, &hints, error) ||
      !pair_streams ((CliSource *[]){ a, b }, stream, pairs, error))
    return FALSE;
  PLUG_FOR_ELEMENTS (Pair, pair, pairs) {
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
