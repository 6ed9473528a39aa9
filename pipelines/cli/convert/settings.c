#include "convert/settings.h"

#include "common/outfile.h"
#include "convert/edit-table.h"
#include "formats/number.h"

gboolean
cli_settings_filter_or_cut (const CliSettings *settings)
{
  return g_hash_table_size (settings->edits) > 0 || settings->start > 0 ||
      GST_CLOCK_TIME_IS_VALID (settings->end);
}

gboolean
cli_settings_change_streams (const CliSettings *settings)
{
  const CliCoding *coding = &settings->coding;

  return (coding->has_bound && !plug_bound_is_lossless (coding->bound)) ||
      coding->audio_codec != CLI_AUDIO_AUTO || cli_settings_filter_or_cut (settings) ||
      settings->offsets->len > 0 || settings->plume_layout ||
      cli_settings_target (settings)->streams[0] != NULL;
}

static gboolean
has_container (const CliSettings *settings)
{
  PLUG_FOR_ELEMENTS (const CliTarget, target, settings->targets) {
    if (target->format != NULL && target->format->is_container)
      return TRUE;
  }
  return FALSE;
}

static const char *
get_input_path (const CliSettings *settings, const CliEditRow *row)
{
  return row->names_input ? g_hash_table_lookup (settings->edits, row->option.name) : NULL;
}

/* That of the file, and then those of any others that hold its data. */
static char *
dup_digests (const char *path, GError **error)
{
  g_auto (GStrv) side_files = plug_format_list_side_files (plug_format_for_path (path), path);
  g_autoptr (GString) digests = g_string_new (NULL);

  for (char **next = side_files; path != NULL; path = *next++) {
    g_autofree char *sha256 = cli_file_dup_sha256 (path, error);

    if (sha256 == NULL)
      return NULL;
    g_string_append_printf (digests, "%s%s", digests->len > 0 ? ", " : "", sha256);
  }
  return g_strdup (digests->str);
}

gboolean
cli_settings_open_files (CliSettings *settings, GError **error)
{
  settings->retargeting = (CliRetargeting){
    .character_path = g_hash_table_lookup (settings->edits, "character"),
    .bone_map_path = g_hash_table_lookup (settings->edits, "bone-map"),
    .feet = g_hash_table_lookup (settings->edits, "feet"),
    .head = g_hash_table_lookup (settings->edits, "head"),
  };
  if (!cli_retargeting_open (&settings->retargeting, error))
    return FALSE;
  CLI_FOR_EDIT_ROWS (row) {
    const char *path = get_input_path (settings, row);

    if (path == NULL || !has_container (settings))
      continue;

    char *digests = dup_digests (path, error);

    if (digests == NULL)
      return FALSE;
    g_hash_table_insert (settings->digests, (gpointer) row->option.name, digests);
  }
  return TRUE;
}

const char *
cli_settings_find_reader_of (const CliSettings *settings, const char *path)
{
  CLI_FOR_EDIT_ROWS (row) {
    const char *input = get_input_path (settings, row);

    if (input != NULL && cli_is_same_file (path, input))
      return row->option.name;
  }
  return NULL;
}

/* Appends nothing unless @is_set. @value may be NULL. */
static void
describe (GString *out, const char *option, const char *value, gboolean is_set)
{
  if (is_set)
    g_string_append_printf (out, "%s--%s%s%s", out->len > 0 ? " " : "", option,
        value != NULL ? " " : "", value != NULL ? value : "");
}

static void
describe_text (GString *out, const char *option, const char *text)
{
  g_autofree char *quoted = text != NULL ? g_shell_quote (text) : NULL;

  describe (out, option, quoted, quoted != NULL);
}

static void
describe_number (GString *out, const char *option, double number, gboolean is_set)
{
  describe (out, option, NULL, is_set);
  if (is_set)
    plug_append_double (g_string_append_c (out, ' '), number);
}

void
cli_describe_option (GString *out, const PlugOption *option, GHashTable *values)
{
  const char *value = g_hash_table_lookup (values, option->name);

  if (option->type == PLUG_OPTION_TEXT)
    describe_text (out, option->name, value);
  else
    describe (out, option->name, option->type != PLUG_OPTION_FLAG ? value : NULL, value != NULL);
}

static void
describe_edit (GString *out, const CliSettings *settings, const CliEditRow *row)
{
  const char *path = get_input_path (settings, row);

  if (path == NULL) {
    cli_describe_option (out, &row->option, settings->edits);
    return;
  }

  g_autofree char *name = g_filename_display_basename (path);

  describe_text (out, row->option.name, name);
  g_string_append_printf (
      out, " (SHA-256 %s)", (char *) g_hash_table_lookup (settings->digests, row->option.name));
}

static void
describe_offset (GString *out, const CliOffset *offset)
{
  g_autoptr (GString) value = g_string_new (offset->stream);

  if (offset->stream != NULL)
    g_string_append_c (value, '=');
  if (offset->is_auto)
    g_string_append (value, "auto");
  else
    plug_append_fixed (value, offset->amount, 9);
  describe_text (out, "offset", value->str);
}

char *
cli_settings_dup_description (const CliSettings *settings)
{
  const CliCoding *coding = &settings->coding;
  g_autoptr (GString) out = g_string_new (NULL);

  describe (out, "copy", NULL, settings->copy);
  describe_number (out, "tolerance", coding->bound.tolerance, coding->has_bound);
  describe_number (out, "distance-tolerance", coding->bound.distance, coding->has_bound);
  describe (out, "effort", "fast", coding->is_fast);
  if (coding->audio_codec != CLI_AUDIO_AUTO)
    describe_text (out, "audio-codec", cli_audio_codec_names[coding->audio_codec]);
  describe (out, "layout", "plume", settings->plume_layout);
  PLUG_FOR_POINTERS (const PlugOption, option, settings->hints.options)
    cli_describe_option (out, option, settings->hints.values);
  CLI_FOR_EDIT_ROWS (row)
    describe_edit (out, settings, row);
  describe_number (out, "start", (double) settings->start / GST_SECOND, settings->start > 0);
  describe_number (
      out, "end", (double) settings->end / GST_SECOND, GST_CLOCK_TIME_IS_VALID (settings->end));
  describe (out, "align", "timecode", settings->align == CLI_ALIGN_TIMECODE);
  describe (out, "align", "start", settings->align == CLI_ALIGN_START);
  for (guint i = 0; i < settings->offsets->len; i++)
    describe_offset (out, &g_array_index (settings->offsets, CliOffset, i));
  for (guint i = 0; i < settings->targets->len; i++) {
    for (char **name = g_array_index (settings->targets, CliTarget, i).streams; *name; name++)
      describe_text (out, "stream", *name);
  }
  return g_utf8_make_valid (out->str, -1);
}
