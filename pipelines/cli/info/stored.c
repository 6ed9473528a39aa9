#include "info/stored.h"

#include "base/containers.h"
#include "common/report.h"
#include "common/stored.h"
#include "formats/json/printer.h"

#define FIELD "  %-10s"

static char *
dup_name (const PlugOriginal *original)
{
  return original->name != NULL ? g_filename_display_name (original->name) : NULL;
}

static GList *
list_options (const PlugOriginal *original)
{
  return g_list_sort (g_hash_table_get_keys (original->options), (GCompareFunc) g_strcmp0);
}

void
cli_stored_print_text (const PlugExactFile *file)
{
  const PlugOriginal *original = file->original;
  g_autofree char *name = dup_name (original);
  g_autofree char *sha256 = plug_digest_to_text (&original->file);
  g_autoptr (GList) options = list_options (original);
  g_autoptr (GString) line = g_string_new (NULL);

  cli_print (FIELD "%s: %s, %s", "exact", name != NULL ? name : "a file with no name",
      original->format != NULL ? original->format : "in no format that Plug reads",
      cli_size (original->file.size).text);
  cli_print (FIELD "%s%s", "sha256", sha256,
      original->lz4_header != NULL ? " (its records come back in a new LZ4 frame)" : "");
  for (GList *option = options; option != NULL; option = option->next)
    g_string_append_printf (line, "%s%s %s", line->len > 0 ? ", " : "", (const char *) option->data,
        (const char *) g_hash_table_lookup (original->options, option->data));
  if (line->len > 0)
    cli_print (FIELD "%s", "read with", line->str);
}

void
cli_stored_add_json (GString *json, const PlugExactFile *file)
{
  const PlugOriginal *original = file->original;
  g_autofree char *name = dup_name (original);
  g_autofree char *sha256 = plug_digest_to_text (&original->file);
  g_autofree char *records = plug_digest_to_text (&original->content);
  g_autoptr (GList) options = list_options (original);

  plug_json_open_member (json, "exact", '{');
  plug_json_add_string_member (json, "name", name);
  plug_json_add_string_member (json, "format", original->format);
  plug_json_add_int_member (json, "bytes", (gint64) original->file.size);
  plug_json_add_string_member (json, "sha256", sha256);
  if (original->lz4_header != NULL)
    plug_json_add_string_member (json, "records_sha256", records);
  plug_json_open_member (json, "options", '{');
  for (GList *option = options; option != NULL; option = option->next)
    plug_json_add_string_member (
        json, option->data, g_hash_table_lookup (original->options, option->data));
  g_string_append_c (json, '}');
  plug_json_open_member (json, "faults", '[');
  PLUG_FOR_POINTERS (const char, fault, file->faults)
    plug_json_add_string (json, fault);
  g_string_append (json, "]}");
}

gboolean
cli_stored_print_unplayable (const char *path, const GError *cause, gboolean as_json)
{
  gboolean is_of_content = cause->domain == PLUG_ERROR || plug_plm_loss_error_get_end (cause) > 0;
  g_autoptr (PlugExactFile) file =
      is_of_content && cli_path_is_exact (path) ? cli_exact_open (path, NULL, NULL) : NULL;

  if (file == NULL)
    return FALSE;

  gboolean is_complete = file->faults->len == 0 && plug_exact_file_restore (file, NULL, NULL, NULL);

  PLUG_FOR_POINTERS (const char, fault, file->faults)
    cli_warn ("%s: %s", path, fault);
  cli_warn ("%s", cause->message);
  if (!as_json) {
    cli_print ("%s: plm, does not play, %s, %s", path, cli_size (file->input.size).text,
        is_complete ? "complete" : "incomplete");
    cli_stored_print_text (file);
    return TRUE;
  }

  g_autoptr (GString) json = g_string_new ("{");

  plug_json_add_string_member (json, "format", "plm");
  plug_json_add_int_member (json, "bytes", (gint64) file->input.size);
  plug_json_add_int_member (json, "duration_ns", 0);
  plug_json_add_boolean_member (json, "complete", is_complete);
  plug_json_add_string_member (json, "unplayable", cause->message);
  cli_stored_add_json (json, file);
  plug_json_open_member (json, "streams", '[');
  g_string_append_c (json, ']');
  plug_json_open_member (json, "samples", '{');
  cli_json_print (g_string_append (json, "}}"));
  return TRUE;
}
