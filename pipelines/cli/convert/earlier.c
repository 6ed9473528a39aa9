#include "convert/earlier.h"

#include "base/error.h"
#include "common/kind.h"
#include "common/stored.h"
#include "convert/verbatim.h"
#include "formats/trace.h"

CliSource *
cli_earlier_open (const CliSettings *settings, const char *output)
{
  const CliFormat *format = cli_settings_target (settings)->format;

  return format->is_container && !cli_path_is_exact (output)
      ? cli_source_open (output, cli_format_find_reader (format), settings->hints.values, NULL)
      : NULL;
}

/* The set of names by which a take knows the inputs. */
static GHashTable *
list_names (char **inputs)
{
  GHashTable *names = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (char **path = inputs; *path != NULL; path++)
    g_hash_table_add (names, cli_identity_dup_name (*path));
  return names;
}

/* Adds the names that the inputs hand on, if they are takes. */
static void
add_names_of_their_sources (char **inputs, GHashTable *options, GHashTable *names)
{
  for (char **path = inputs; *path != NULL; path++) {
    g_autoptr (CliSource) input =
        cli_is_named_as_plm (*path) ? cli_source_open (*path, NULL, options, NULL) : NULL;

    if (input == NULL || input->file->plm == NULL)
      continue;
    PLUG_FOR_ELEMENTS (const PlugPlmSource, source, input->file->plm->index->sources)
      g_hash_table_add (names, g_strdup (source->name));
  }
}

static gboolean
was_made_from (const CliSource *earlier, GHashTable *names)
{
  PLUG_FOR_ELEMENTS (const PlugPlmSource, source, earlier->file->plm->index->sources) {
    if (g_hash_table_contains (names, source->name))
      return TRUE;
  }
  return FALSE;
}

gboolean
cli_earlier_is_original (const CliSource *earlier, char **inputs, const char *output)
{
  if (earlier == NULL)
    return cli_path_is_exact (output);

  g_autofree char *stem = cli_verbatim_dup_stem (inputs[0]);
  g_autofree char *beside = g_strconcat (stem, ".plm", NULL);
  g_autoptr (GHashTable) names = list_names (inputs);

  return cli_is_same_file (beside, output) && !was_made_from (earlier, names);
}

gboolean
cli_earlier_check_sources (const CliSource *earlier, char **inputs, GError **error)
{
  if (earlier == NULL)
    return TRUE;

  g_autoptr (GHashTable) names = list_names (inputs);
  g_autoptr (GPtrArray) traces = plug_trace_sources (earlier->file, NULL);

  if (!was_made_from (earlier, names))
    add_names_of_their_sources (inputs, earlier->options, names);
  if (!was_made_from (earlier, names))
    return TRUE;
  PLUG_FOR_POINTERS (const PlugTrace, trace, traces) {
    if (trace->format != NULL && !g_hash_table_contains (names, trace->source->name))
      return plug_fail (error, PLUG_ERROR_INVALID,
          "not converted, since %s also holds %s, which is not among the sources; put that back, "
          "or remove the take to do without it",
          earlier->path, trace->source->name);
  }
  return TRUE;
}

gboolean
cli_earlier_has_source (const CliSource *earlier, const char *sha256)
{
  PLUG_FOR_ELEMENTS (const PlugPlmSource, source, earlier->file->plm->index->sources) {
    if (g_strcmp0 (source->sha256, sha256) == 0)
      return TRUE;
  }
  return FALSE;
}

/* Whether @take is a salvage of a damaged file that @earlier neither is nor was made from. */
static gboolean
is_other_salvage (const CliSource *take, CliSource *earlier)
{
  PLUG_FOR_ELEMENTS (const PlugPlmSource, source, take->file->plm->index->sources) {
    if (plug_plm_source_is_salvaged (source) &&
        (earlier == NULL ||
            (!cli_earlier_has_source (earlier, source->sha256) &&
                g_strcmp0 (cli_source_get_sha256 (earlier, NULL), source->sha256) != 0)))
      return TRUE;
  }
  return FALSE;
}

/* Whether @source has lost something that the output may have. @earlier may be NULL. */
static gboolean
may_have_less (CliSource *source, CliSource *earlier)
{
  const PlugPlmFile *plm = source->file->plm;
  gboolean is_damaged =
      source->has_losses || source->file->is_cut || (plm != NULL && plm->faults->len > 0);

  return (is_damaged || (plm != NULL && is_other_salvage (source, earlier))) &&
      (earlier == NULL || !cli_earlier_has_source (earlier, cli_source_get_sha256 (source, NULL)));
}

gboolean
cli_earlier_check_losses (CliSource *earlier, const CliPlan *plan, GError **error)
{
  const CliOutfile *file = ((const CliOutput *) plan->outputs->pdata[0])->file;

  if (!g_file_test (file->path, G_FILE_TEST_IS_REGULAR))
    return TRUE;
  PLUG_FOR_POINTERS (CliSource, source, plan->sources) {
    gboolean is_same = FALSE;

    if (may_have_less (source, earlier))
      return cli_compare_files (file->path, file->partial, &is_same, error) &&
          (is_same ||
              plug_fail (error, PLUG_ERROR_INVALID,
                  "not converted, since %s may hold what %s has lost; remove it to do without that",
                  file->path, source->path));
  }
  return TRUE;
}

gboolean
cli_earlier_is_superseded (const char *output, const PlugExactFile *exact)
{
  g_autoptr (PlugOriginal) original = cli_exact_read_original (output, NULL);

  return original != NULL && plug_digest_equal (&original->file, &exact->original->file) &&
      plug_exact_file_restore (exact, NULL, NULL, NULL);
}
