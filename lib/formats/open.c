#include "formats/open.h"

#include "base/error.h"
#include "exact/input.h"
#include "formats/guesses.h"
#include "formats/parsed-source.h"
#include "formats/unread.h"

#include <string.h>

gboolean
plug_format_detect (const PlugPlmInput *input, const char *path, const char *encoding,
    const PlugFormat **format, PlugProbeResult *certainty, GError **error)
{
  gsize size = MIN (input->size, PLUG_PROBE_SIZE);
  g_autofree guint8 *top = g_malloc (size);
  PlugProbeResult result;

  if (size == 0)
    return plug_fail (error, PLUG_ERROR_INVALID, "the file is empty");
  if (!plug_plm_input_read_all (input, 0, top, size, error))
    return FALSE;
  *format = plug_format_probe (top, size, encoding, &result);

  const char *unread = result < PLUG_PROBE_CERTAIN ? plug_format_name_unread (top, size) : NULL;

  if (unread != NULL)
    return plug_fail (
        error, PLUG_ERROR_UNSUPPORTED, "this is %s, which Plug does not read", unread);
  /* The reader that its name suggests can best say what is wrong with it. */
  if (*format == NULL && path != NULL)
    *format = plug_format_for_path (path);
  if (certainty != NULL)
    *certainty = result;
  return TRUE;
}

static PlugSource *
open_as (const PlugFormat *format, const PlugPlmInput *input, const char *name, GHashTable *options,
    GError **error)
{
  g_autofree char *own_name = plug_input_dup_stream_name (input, format->name);

  if (name == NULL)
    name = own_name;
  return format->open != NULL ? format->open (input, name, error)
                              : plug_parsed_source_open (format, input, name, options, error);
}

static void
copy_option (gpointer name, gpointer value, gpointer options)
{
  g_hash_table_insert (options, g_strdup (name), g_strdup (value));
}

static gboolean
has_own_option (const PlugFormat *format, GHashTable *options)
{
  PLUG_FOR_OPTIONS (option, &format->read_options) {
    if (options != NULL && g_hash_table_contains (options, option->name))
      return TRUE;
  }
  return FALSE;
}

PlugSource *
plug_source_open_stored (PlugExactFile *exact, const PlugPlmInput *input, const char *name,
    GHashTable *options, GError **error)
{
  g_autoptr (PlugExactFile) file = plug_exact_file_ref (plug_exact_input_get_file (input));
  const char *format_name = file->original->format;
  const PlugFormat *format = format_name != NULL ? plug_format_find (format_name) : NULL;
  PlugPlmInput content = *input;

  if (format == NULL) {
    plug_plm_input_clear (&content);
    return plug_fail_null (error, PLUG_ERROR_UNSUPPORTED,
        "the file that it stores is not in a format that Plug reads");
  }

  g_autoptr (GHashTable) all = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);

  g_hash_table_foreach (file->original->options, copy_option, all);
  if (options != NULL)
    g_hash_table_foreach (options, copy_option, all);

  PlugSource *source = open_as (format, &content, name, all, error);

  /* The stored guesses were made without the caller's options. */
  if (source != NULL && !has_own_option (format, options) &&
      plug_guesses_enforce (format, source, all)) {
    plug_source_free (source);
    plug_exact_input_init (&content, file);
    source = open_as (format, &content, name, all, error);
  }
  if (source != NULL)
    source->exact = plug_exact_file_ref (exact);
  else
    g_prefix_error (error, "the file that it stores: ");
  return source;
}

PlugSource *
plug_source_open (const PlugFormat *format, const PlugPlmInput *input, const char *name,
    GHashTable *options, GError **error)
{
  if (format != plug_format_find ("plm") || input->size == PLUG_PLM_UNSEEKABLE ||
      !plug_exact_sniff (input))
    return open_as (format, input, name, options, error);

  PlugPlmInput content = *input;
  g_autoptr (PlugExactFile) exact = plug_exact_input_unwrap (&content, error);

  return exact != NULL ? plug_source_open_stored (exact, &content, name, options, error) : NULL;
}

PlugSource *
plug_source_open_borrowed (const PlugFormat *format, const PlugPlmInput *input, const char *name,
    GHashTable *options, GError **error)
{
  PlugPlmInput borrowed = *input;

  borrowed.free_source = NULL;
  return plug_source_open (format, &borrowed, name, options, error);
}

char *
plug_input_dup_stream_name (const PlugPlmInput *input, const char *otherwise)
{
  const PlugExactFile *file = plug_exact_input_get_file (input);
  const char *path =
      file != NULL && file->original->name != NULL ? file->original->name : input->path;

  return path != NULL ? plug_path_dup_stream_name (path) : g_strdup (otherwise);
}

char *
plug_path_dup_stream_name (const char *path)
{
  char *name = g_filename_display_basename (path);
  char *dot = strrchr (name, '.');

  if (dot != NULL && dot != name)
    *dot = '\0';
  return name;
}
