#include "formats/trace.h"

#include "base/containers.h"
#include "base/unique-name.h"
#include "codec/curves.h"
#include "formats/bvh/channels.h"
#include "formats/markers/variant.h"
#include "formats/open.h"
#include "model/up-axis.h"

#include <string.h>

static void
trace_free (gpointer data)
{
  PlugTrace *trace = data;

  g_free (trace->format);
  g_free (trace->variant);
  g_ptr_array_unref (trace->streams);
  g_free (trace);
}

/* The streams of @take that this version can read, by name. */
static GHashTable *
list_streams (const PlugSource *take)
{
  GHashTable *streams = g_hash_table_new (g_str_hash, g_str_equal);

  PLUG_FOR_POINTERS (PlugSourceStream, stream, take->streams) {
    if (stream->kind != PLUG_STREAM_UNKNOWN)
      g_hash_table_insert (streams, stream->name, stream);
  }
  return streams;
}

/* Moves the stream of that name from @left to @trace. */
static gboolean
claim (PlugTrace *trace, GHashTable *left, const char *name)
{
  PlugSourceStream *stream = g_hash_table_lookup (left, name);

  if (stream != NULL)
    g_ptr_array_add (trace->streams, stream);
  return g_hash_table_remove (left, name);
}

/* FALSE if a stream that is recorded is not there. */
static gboolean
follow_record (PlugTrace *trace, const PlugSource *take, GHashTable *left)
{
  const PlugPlmSource *source = trace->source;
  gboolean has_all = TRUE;

  if (source->format == NULL)
    return TRUE;

  const char *slash = strchr (source->format, '/');

  trace->format = g_strndup (source->format, strcspn (source->format, "/"));
  trace->variant = slash != NULL ? g_strdup (slash + 1) : NULL;
  for (guint i = 0; source->streams == NULL && i < take->streams->len; i++)
    claim (trace, left, ((const PlugSourceStream *) take->streams->pdata[i])->name);
  for (char **name = source->streams; name != NULL && *name != NULL; name++)
    has_all &= claim (trace, left, *name);
  return has_all;
}

static gboolean
has_extension (const char *name, const char *extension)
{
  const char *dot = strrchr (name, '.');

  return dot != NULL && g_ascii_strcasecmp (dot, extension) == 0;
}

static gboolean
has_key (const PlugSourceStream *stream, const char *key)
{
  return stream->header != NULL && plug_header_get_metadata (stream->header, key) != NULL;
}

/* The format whose reader left its marks on @stream. Tables, JSON and FBX leave none for certain.
 */
static const char *
find_marks (const PlugSourceStream *stream)
{
  if (stream->kind == PLUG_STREAM_AUDIO)
    return PLUG_FORMAT_AUDIO;
  if (stream->kind == PLUG_STREAM_SAMPLES || has_key (stream, PLUG_PLM_SCENE_KEY))
    return "plm";
  if (has_key (stream, PLUG_KEY_KEYFRAMED))
    return "gltf";
  if (has_key (stream, PLUG_BVH_UNIT))
    return "bvh";
  return has_key (stream, PLUG_UP_METADATA) ? "markers" : NULL;
}

/* The format that the file @name had if it gave @stream, or NULL if it cannot have. */
static const char *
guess_format (const char *name, const PlugSourceStream *stream)
{
  const PlugFormat *named = plug_format_for_path (name);
  const char *marked = find_marks (stream);

  /* These two keep the marks of whatever they were made from. */
  if (has_extension (name, ".plm") || (has_extension (name, ".json") && stream->header != NULL))
    return named->name;
  if (stream->kind == PLUG_STREAM_AUDIO)
    return named == NULL ? marked : named->is_audio ? named->name : NULL;
  if (named == NULL || has_extension (name, ".txt"))
    return marked != NULL ? marked : "csv";
  if (g_str_equal (named->name, "csv"))
    return marked == NULL ? named->name : g_str_equal (marked, "markers") ? marked : NULL;
  /* A marker table of scalars alone has no up axis. */
  if (marked == NULL)
    marked = stream->header != NULL && stream->header->n_nodes > 0 ? "fbx" : "markers";
  return g_str_equal (marked, named->name) ? marked : NULL;
}

static void
claim_by_guess (PlugTrace *trace, GHashTable *left, const PlugSourceStream *stream)
{
  const char *format = guess_format (trace->source->name, stream);

  /* Only a marker table gives several streams of its own accord, and one may have no marks. */
  if (trace->format == NULL || g_str_equal (format, "markers")) {
    g_free (trace->format);
    trace->format = g_strdup (format);
  }
  if (trace->variant == NULL && g_str_equal (format, "plm") && has_key (stream, PLUG_PLM_SCENE_KEY))
    trace->variant = g_strdup (PLUG_VARIANT_PLUME);
  if (trace->variant == NULL && g_str_equal (format, "csv") &&
      has_extension (trace->source->name, ".tsv"))
    trace->variant = g_strdup ("tab");
  claim (trace, left, stream->name);
}

/* Whether @trace's source can have given a stream that is left ahead of @stream. */
static gboolean
fits_earlier (const PlugTrace *trace, const PlugSource *take, GHashTable *left,
    const PlugSourceStream *stream)
{
  for (guint i = 0; i < stream->number; i++) {
    const PlugSourceStream *earlier = g_ptr_array_index (take->streams, i);

    if (earlier->kind == stream->kind && g_hash_table_contains (left, earlier->name) &&
        guess_format (trace->source->name, earlier) != NULL)
      return TRUE;
  }
  return FALSE;
}

/* A file's only stream is mostly named after it, and namesakes are numbered in the order of the
 * files. One that names its own streams leaves its number to the next. */
static void
guess_by_names (const GPtrArray *traces, const PlugSource *take, GHashTable *left)
{
  g_autoptr (GHashTable) taken = plug_name_set_new ();
  g_autoptr (GHashTable) next_names = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  gboolean has_passed = FALSE; /* then the earlier streams may be those of another */

  PLUG_FOR_POINTERS (PlugTrace, trace, traces) {
    char *stem = plug_path_dup_stream_name (trace->source->name);
    const char *name = g_hash_table_lookup (next_names, stem);

    if (name == NULL)
      name = plug_unique_name (taken, stem);

    const PlugSourceStream *stream = g_hash_table_lookup (left, name);
    gboolean fits = stream != NULL && guess_format (trace->source->name, stream) != NULL &&
        (has_passed || !fits_earlier (trace, take, left, stream));

    if (fits)
      claim_by_guess (trace, left, stream);
    has_passed |= !fits;
    g_hash_table_insert (next_names, stem, fits ? NULL : (gpointer) name);
  }
}

/* Streams of a kind are in the order of their sources, so any other order is a wrong guess. */
static gboolean
are_in_order (const GPtrArray *traces)
{
  guint next[PLUG_STREAM_N_KINDS] = { 0 };

  PLUG_FOR_POINTERS (const PlugTrace, trace, traces) {
    guint first[PLUG_STREAM_N_KINDS];

    memcpy (first, next, sizeof next);
    PLUG_FOR_POINTERS (const PlugSourceStream, stream, trace->streams) {
      if (stream->number < first[stream->kind])
        return FALSE;
      next[stream->kind] = MAX (stream->number + 1, next[stream->kind]);
    }
  }
  return TRUE;
}

/* The one of @traces that can have given @stream, or NULL. */
static PlugTrace *
find_only_giver (const GPtrArray *traces, const PlugSourceStream *stream)
{
  PlugTrace *found = NULL;

  PLUG_FOR_POINTERS (PlugTrace, trace, traces) {
    if (guess_format (trace->source->name, stream) == NULL)
      continue;
    if (found != NULL)
      return NULL;
    found = trace;
  }
  return found;
}

/* FALSE if the guess cannot be right, as when a source that is no buffer has no stream. */
static gboolean
guess (const GPtrArray *traces, const PlugSource *take, GHashTable *left)
{
  g_autoptr (GPtrArray) givers = g_ptr_array_new ();
  g_autoptr (GPtrArray) unnamed = g_ptr_array_new ();
  gboolean follows_gltf = FALSE;

  PLUG_FOR_POINTERS (PlugTrace, trace, traces) {
    if (follows_gltf && has_extension (trace->source->name, ".bin"))
      continue;
    follows_gltf = plug_format_for_path (trace->source->name) == plug_format_find ("gltf");
    g_ptr_array_add (givers, trace);
  }
  guess_by_names (givers, take, left);
  PLUG_FOR_POINTERS (PlugTrace, trace, givers) {
    if (trace->streams->len == 0)
      g_ptr_array_add (unnamed, trace);
  }
  PLUG_FOR_POINTERS (const PlugSourceStream, stream, take->streams) {
    if (!g_hash_table_contains (left, stream->name))
      continue;

    PlugTrace *trace = find_only_giver (unnamed, stream);

    if (trace != NULL || (trace = find_only_giver (givers, stream)) != NULL)
      claim_by_guess (trace, left, stream);
  }
  PLUG_FOR_POINTERS (const PlugTrace, trace, unnamed) {
    if (trace->streams->len == 0)
      return FALSE;
  }
  return are_in_order (givers);
}

static void
guess_marker_variant (PlugTrace *trace)
{
  const PlugSourceStream *first = trace->streams->len > 0 ? trace->streams->pdata[0] : NULL;
  gboolean is_named_csv = plug_format_for_path (trace->source->name) == plug_format_find ("csv");

  if (first != NULL && first->header != NULL)
    trace->variant =
        g_strdup (plug_marker_variant_guess (first->header, trace->streams->len, is_named_csv));
}

GPtrArray *
plug_trace_sources (const PlugSource *take, gboolean *is_whole)
{
  GPtrArray *traces = g_ptr_array_new_with_free_func (trace_free);
  g_autoptr (GHashTable) left = list_streams (take);
  gboolean is_recorded = FALSE;
  gboolean has_all = TRUE;

  PLUG_FOR_ELEMENTS (const PlugPlmSource, source, take->plm->index->sources) {
    PlugTrace *trace = g_new0 (PlugTrace, 1);

    trace->source = source;
    trace->streams = g_ptr_array_new ();
    g_ptr_array_add (traces, trace);
    is_recorded |= source->format != NULL;
    has_all &= follow_record (trace, take, left);
    has_all &= trace->format == NULL || trace->streams->len > 0;
  }
  if (!is_recorded)
    has_all = guess (traces, take, left);
  PLUG_FOR_POINTERS (PlugTrace, trace, traces) {
    if (trace->variant == NULL && g_strcmp0 (trace->format, "markers") == 0)
      guess_marker_variant (trace);
  }
  if (is_whole != NULL)
    *is_whole = has_all && g_hash_table_size (left) == 0;
  return traces;
}
