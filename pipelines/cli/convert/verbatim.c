#include "convert/verbatim.h"

#include "base/error.h"
#include "common/disk.h"
#include "common/kind.h"
#include "common/report.h"
#include "common/stored.h"
#include "common/tree.h"
#include "convert/format-table.h"
#include "exact/copy.h"
#include "formats/csv/conventions.h"
#include "formats/guesses.h"
#include "input/source.h"

PlugExactFile *
cli_verbatim_open (const char *path)
{
  return cli_path_is_exact (path) ? cli_exact_open (path, "Reading", NULL) : NULL;
}

/* With its dot, or "". */
static const char *
find_extension (const char *path)
{
  g_autofree char *stem = cli_path_dup_stem (path);

  return path + strlen (stem);
}

/* The stored file's own extension always stands for it, as .csv does for a Vicon table. The usual
 * extension of its format does so unless the two name different kinds of file, as .tsv and .csv
 * do, or .vrma and .glb. */
static gboolean
is_own_extension (const PlugOriginal *original, const char *extension)
{
  const char *name = original->name != NULL ? original->name : "";
  const PlugFormat *format = original->format != NULL ? plug_format_find (original->format) : NULL;
  gboolean is_oddly_named = plug_format_for_path (name) == NULL;
  g_autofree char *example = g_strconcat ("a", extension, NULL);

  if (*extension == '\0' || g_ascii_strcasecmp (extension, find_extension (name)) == 0)
    return TRUE;
  if (format == NULL || plug_format_for_path (example) != format)
    return FALSE;

  const CliFormat *written = cli_format_for_path (example);

  if (strchr (format->extensions, ' ') != NULL)
    return is_oddly_named && written != NULL && written->registered == format;
  return is_oddly_named || written != NULL;
}

static gboolean
is_live_link_take (const PlugExactFile *exact, const CliSettings *settings)
{
  g_autoptr (CliSource) source =
      cli_source_open (exact->input.path, NULL, settings->hints.values, NULL);
  const CliStream *stream =
      source != NULL && source->streams->len == 1 ? source->streams->pdata[0] : NULL;
  const PlugHeader *header = stream != NULL ? stream->info->header : NULL;

  return header != NULL && plug_header_get_metadata (header, PLUG_CSV_DIALECT) != NULL &&
      g_strcmp0 (plug_header_get_metadata (header, PLUG_CSV_COUNT), "") != 0;
}

static gboolean
is_own_format (const PlugExactFile *exact, const CliSettings *settings, const CliTarget *target)
{
  const CliFormat *to = settings->to;

  if (to == NULL || target->format != to)
    return is_own_extension (exact->original, find_extension (target->path));
  if (!is_own_extension (exact->original, to->extension))
    return FALSE;
  /* Another form, as --to curves, asks for more than the format. */
  return to->registered == NULL || g_str_equal (to->form.name, to->registered->name) ||
      (g_str_equal (to->form.name, PLUG_CSV_LIVE_LINK_NAME) && is_live_link_take (exact, settings));
}

/* An option that asks for what is so already is no edit. */
static gboolean
asks_for_change (const PlugOriginal *original, const CliSettings *settings, const CliTarget *target)
{
  gboolean is_recording = original->lz4_header != NULL;
  gboolean is_plm = g_strcmp0 (original->format, "plm") == 0;

  for (char **option = settings->given; *option != NULL; option++) {
    if (!g_str_has_prefix (*option, "--to ") && !g_str_equal (*option, "--lossless") &&
        !(g_str_has_prefix (*option, "--layout ") && is_plm &&
            settings->plume_layout == is_recording))
      return TRUE;
  }
  /* With only --out-dir, a recording is converted to a take, whether or not it was stored first. */
  if (is_recording && settings->out_dir != NULL && settings->given[0] == NULL)
    return TRUE;
  return target->streams[0] != NULL;
}

static gboolean
is_read_as_stored (const PlugOriginal *original, const CliHints *hints)
{
  PLUG_FOR_POINTERS (const PlugOption, option, hints->options) {
    if (g_strcmp0 (g_hash_table_lookup (hints->values, option->name),
            plug_guesses_lookup (original->options, option->name)) != 0)
      return FALSE;
  }
  return TRUE;
}

static gboolean
is_whole (const PlugExactFile *exact)
{
  PLUG_FOR_ELEMENTS (const PlugExactSpan, span, exact->spans) {
    if (span->is_lost)
      return FALSE;
  }
  return TRUE;
}

CliVerbatim
cli_verbatim_choose (
    const PlugExactFile *exact, const CliSettings *settings, const CliTarget *target)
{
  if (settings->copy)
    return target->format != NULL && target->format->is_container ? CLI_VERBATIM_COPY
                                                                  : CLI_VERBATIM_NONE;
  if (asks_for_change (exact->original, settings, target) ||
      !is_own_format (exact, settings, target))
    return CLI_VERBATIM_NONE;
  if (!is_read_as_stored (exact->original, &settings->hints))
    return CLI_VERBATIM_REREAD;
  return is_whole (exact) ? CLI_VERBATIM_ORIGINAL : CLI_VERBATIM_LOST;
}

gboolean
cli_verbatim_report (const char *input, const CliTarget *target, GError **error)
{
  if (target->verbatim == CLI_VERBATIM_REREAD && target->format != NULL)
    cli_note ("%s is written anew; with no option for the input, %s gives its original bytes",
        target->path, input);
  if (target->verbatim != CLI_VERBATIM_LOST)
    return TRUE;
  if (target->format == NULL)
    return plug_fail (error, PLUG_ERROR_INVALID,
        "%s: it is damaged, and part of the file that it stores is lost; to save the rest, "
        "convert it to a format that Plug writes",
        input);
  cli_warn ("%s: part of the file that it stores is lost, so %s will not be the original", input,
      target->path);
  return TRUE;
}

static void
warn_of_side_files (const char *input, const CliOutfile *file)
{
  g_autofree char *from = g_path_get_dirname (input);
  g_autofree char *to = g_path_get_dirname (file->path);
  g_auto (GStrv) paths = plug_format_list_side_files (plug_format_find ("plm"), input);

  for (char **path = paths; *path != NULL && !cli_is_same_folder (from, to); path++)
    cli_warn ("%s needs %s, which is not copied with it", file->path, *path);
}

gboolean
cli_verbatim_write (const PlugExactFile *exact, CliVerbatim what, const char *input,
    CliOutfile *file, guint64 *size, GError **error)
{
  PLUG_FOR_POINTERS (const char, fault, exact->faults)
    cli_warn ("%s: %s", input, fault);
  if (what == CLI_VERBATIM_ORIGINAL) {
    warn_of_side_files (input, file);
    return cli_exact_write_original (exact, file, size, error);
  }
  return plug_exact_file_copy (exact, cli_outfile_write_func, file, error) &&
      cli_outfile_sync (file, size, error);
}

const char *
cli_verbatim_describe (const PlugExactFile *exact, CliVerbatim what)
{
  if (what == CLI_VERBATIM_COPY)
    return is_whole (exact) ? "exact" : "but part of the stored file is lost";
  return exact->original->lz4_header != NULL ? "the original records" : "the original bytes";
}

char *
cli_verbatim_dup_stem (const char *path)
{
  g_autofree char *stem = cli_path_dup_stem (path);

  if (*find_extension (stem) == '\0' || !cli_is_named_as_plm (path) || !cli_path_is_exact (path))
    return g_steal_pointer (&stem);
  if (plug_format_for_path (stem) != NULL)
    return cli_path_dup_stem (stem);

  g_autoptr (PlugOriginal) original = cli_exact_read_original (path, NULL);
  g_autofree char *name = g_path_get_basename (stem);

  return original != NULL && g_strcmp0 (original->name, name) == 0 ? cli_path_dup_stem (stem)
                                                                   : g_steal_pointer (&stem);
}
