#include "convert/arguments.h"

#include "convert/edit-table.h"
#include "convert/format-table.h"

#include <math.h>

#define MAX_SECONDS 1e9

#define SYNOPSIS "INPUT... -o OUTPUT [-o OUTPUT]..."
#define SUMMARY \
  "The inputs are one take, and start together unless they carry timecodes.\n" \
  "Each output gets what it can hold.\n" \
  "With --out-dir, each input, or each take under a folder, is converted on its own.\n" \
  "With --exact, a file is stored as it is, and converting it to its own format gives it back.\n" \
  "An edit or a coding option applies to every output. Given again after an -o, each applies\n" \
  "to the outputs that follow it.\n\n" \
  "Reads "
#define EXAMPLES \
  "Examples:\n" \
  "  plug convert face.csv body.bvh voice.wav -o take.plm\n" \
  "  plug convert take.plm --stream face -o face.csv --stream body -o body.bvh -o voice.wav\n" \
  "  plug convert take.plm --character me.vrm -o performed.glb\n" \
  "  plug convert body.bvh --rate 24 -o film.bvh --rate 60 -o game.bvh\n" \
  "  plug convert archive --out-dir small --to plm\n" \
  "  plug convert archive --out-dir small --exact\n"

static void
target_clear (gpointer data)
{
  CliTarget *target = data;

  g_free (target->path);
  g_strfreev (target->streams);
}

static gboolean
parse_output (const char *option, const char *path, gpointer data, GError **error)
{
  CliSettings *settings = data;
  CliTarget target = { .path = g_strdup (path),
    .streams = g_strv_builder_end (settings->pending_streams) };

  g_array_append_val (settings->targets, target);
  return TRUE;
}

static gboolean
parse_stream (const char *option, const char *name, gpointer data, GError **error)
{
  g_strv_builder_add (((CliSettings *) data)->pending_streams, name);
  return TRUE;
}

/* A lossy format has to be named by its extension. */
static GStrv
list_format_names (void)
{
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();

  for (const CliFormat *const *format = cli_list_formats (); *format != NULL; format++) {
    if (!cli_format_is_lossy (*format))
      g_strv_builder_add (names, (*format)->form.name);
  }
  return g_strv_builder_end (names);
}

static gboolean
parse_format (const char *option, const char *text, gpointer data, GError **error)
{
  g_auto (GStrv) names = list_format_names ();
  const CliFormat *const *format = cli_list_formats ();
  int index = 0;

  if (!cli_parse_choice (option, text, (const char *const *) names, &index, error))
    return FALSE;
  while (!g_str_equal ((*format)->form.name, names[index]))
    format++;
  ((CliSettings *) data)->to = *format;
  return TRUE;
}

static gboolean
parse_layout (const char *option, const char *text, gpointer data, GError **error)
{
  return cli_parse_choice (option, text, (const char *[]){ "plug", "plume", NULL },
      &((CliSettings *) data)->plume_layout, error);
}

static gboolean
parse_align (const char *option, const char *text, gpointer data, GError **error)
{
  int index = 0;

  if (!cli_parse_choice (
          option, text, (const char *[]){ "timecode", "start", NULL }, &index, error))
    return FALSE;
  ((CliSettings *) data)->align = CLI_ALIGN_TIMECODE + index;
  return TRUE;
}

static gboolean
set_value (GHashTable *values, const PlugOption *option, const char *text, GError **error)
{
  char *value = plug_option_normalise (option, text != NULL ? text : "true", error);

  g_hash_table_insert (values, (gpointer) option->name, value);
  return value != NULL;
}

static gboolean
parse_edit (const char *option, const char *text, gpointer data, GError **error)
{
  const CliEditRow *row = cli_edit_row_find (option + 2);
  GHashTable *edits = ((CliSettings *) data)->edits;

  if (row->names_input && *text == '\0')
    return cli_usage_error (error, "%s is empty", option);
  if (row->matches == NULL)
    return set_value (edits, &row->option, text, error);
  if (text[strspn (text, ", ")] == '\0')
    return cli_usage_error (error, "%s is empty", option);

  /* Giving a list's option again adds to the list. */
  const char *earlier = g_hash_table_lookup (edits, row->option.name);
  g_autofree char *valid = g_utf8_make_valid (text, -1);
  g_autofree char *list = earlier != NULL ? g_strconcat (earlier, ",", valid, NULL) : NULL;

  return set_value (edits, &row->option, list != NULL ? list : valid, error);
}

static gboolean
parse_writer_option (const char *option, const char *text, gpointer data, GError **error)
{
  const PlugOption *found = NULL;

  for (const PlugFormat *const *format = plug_formats; found == NULL; format++)
    found = plug_option_table_find (&(*format)->write_options, option + 2);
  return set_value (((CliSettings *) data)->writer_options, found, text, error);
}

static gboolean
parse_time (const char *option, const char *text, gpointer data, GError **error)
{
  CliSettings *settings = data;
  GstClockTime *time = g_str_equal (option, "--start") ? &settings->start : &settings->end;
  double seconds = 0;

  if (!plug_parse_number_option (option, text, 0, MAX_SECONDS, &seconds, error))
    return FALSE;
  *time = llround (seconds * GST_SECOND);
  return TRUE;
}

static gboolean
parse_offset (const char *option, const char *text, gpointer data, GError **error)
{
  const char *equals = strrchr (text, '=');
  const char *value = equals != NULL ? equals + 1 : text;
  g_autofree char *stream = equals != NULL ? g_strndup (text, equals - text) : NULL;
  CliOffset offset = { .is_auto = g_ascii_strcasecmp (value, "auto") == 0 };
  double seconds = 0;

  if (!offset.is_auto &&
      !plug_parse_number_option (option, value, -MAX_SECONDS, MAX_SECONDS, &seconds, error))
    return FALSE;
  offset.stream = g_intern_string (stream);
  offset.amount = llround (seconds * GST_SECOND);
  g_array_append_val (((CliSettings *) data)->offsets, offset);
  return TRUE;
}

static gboolean
parse_jobs (const char *option, const char *text, gpointer data, GError **error)
{
  return cli_share_parse_jobs (option, text, &((CliSettings *) data)->share, error);
}

static gboolean
parse_shard (const char *option, const char *text, gpointer data, GError **error)
{
  return cli_share_parse_shard (option, text, &((CliSettings *) data)->share, error);
}

static const CliOutputOption own_options[] = {
  { "output", "FILE", "A file to write, or - for standard output", parse_output,
      CLI_OPTION_NEXT_OUTPUT | CLI_OPTION_REPEATS },
  { "stream", "NAME", "A stream or table for the next -o; may be repeated", parse_stream,
      CLI_OPTION_NEXT_OUTPUT | CLI_OPTION_REPEATS },
  { "to", "FORMAT", "The format to write, if the name does not say (see above)", parse_format, 0 },
  { "start", "S", "Leave out what comes before this second", parse_time, 0 },
  { "end", "S", "Leave out what comes from this second on", parse_time, 0 },
  { "offset", "[NAME=]S|auto", "Add to frame times, against the audio", parse_offset,
      CLI_OPTION_KEYED | CLI_OPTION_REPEATS },
  { "align", "BY", "Line inputs up by their timecode, or by their start", parse_align, 0 },
  { "layout", "LAYOUT", "plug, or plume, which PLUME's tools can show", parse_layout, 0 },
  /* cli_coding_options_new() parses these. */
  { "tolerance", .argument = "X" },
  { "distance-tolerance", .argument = "M" },
  { .name = "lossless" },
  { "effort", .argument = "EFFORT" },
  { "audio-codec", .argument = "CODEC" },
};

static void
add_option (GArray *options, const PlugOption *option, GOptionArgFunc parse, CliOptionFlags flags)
{
  const CliOutputOption added = { option->name, option->argument, option->help, parse, flags };

  for (guint i = 0; i < options->len; i++) {
    if (g_str_equal (g_array_index (options, CliOutputOption, i).name, option->name))
      return;
  }
  g_array_append_val (options, added);
}

/* Those that a reader has too are among the hints, which are the same for all outputs. */
static gboolean
is_read_option (const char *name)
{
  const PlugFormat *const *format = plug_formats;

  while (*format != NULL && plug_option_table_find (&(*format)->read_options, name) == NULL)
    format++;
  return *format != NULL;
}

static gpointer
list_options (gpointer unused)
{
  GArray *options = g_array_new (TRUE, FALSE, sizeof (CliOutputOption));

  g_array_append_vals (options, own_options, G_N_ELEMENTS (own_options));
  CLI_FOR_EDIT_ROWS (row) {
    add_option (options, &row->option, parse_edit,
        (row->matches != NULL ? CLI_OPTION_REPEATS : 0) | (row->is_keyed ? CLI_OPTION_KEYED : 0));
  }
  for (const PlugFormat *const *format = plug_formats; *format != NULL; format++) {
    PLUG_FOR_OPTIONS (option, &(*format)->write_options) {
      if (option->help != NULL && !is_read_option (option->name))
        add_option (options, option, parse_writer_option, 0);
    }
  }
  return g_array_free (options, FALSE);
}

const CliOutputOption *
cli_list_output_options (void)
{
  static GOnce once = G_ONCE_INIT;

  return g_once (&once, list_options, NULL);
}

/* Adds to @repeatable the options that may be given more than once. */
static GOptionContext *
options_new (CliSettings *settings, GStrvBuilder *repeatable)
{
  const GOptionEntry for_all_outputs[] = {
    { "force", 0, 0, G_OPTION_ARG_NONE, &settings->force, "Replace outputs that exist", NULL },
    { "copy", 0, 0, G_OPTION_ARG_NONE, &settings->copy,
        "Rewrite a .plm with checksums and an index, and no sample changed", NULL },
    { "exact", 0, 0, G_OPTION_ARG_NONE, &settings->exact,
        "Store each file so that every byte comes back, and copy the rest of a folder", NULL },
    { "out-dir", 0, 0, G_OPTION_ARG_FILENAME, &settings->out_dir,
        "Convert each input on its own, into this folder", "DIR" },
    { "jobs", 0, 0, G_OPTION_ARG_CALLBACK, parse_jobs, CLI_JOBS_HELP, "N" },
    { "shard", 0, 0, G_OPTION_ARG_CALLBACK, parse_shard, CLI_SHARD_HELP, "I/N" },
  };
  g_autoptr (GArray) entries = g_array_new (TRUE, FALSE, sizeof (GOptionEntry));

  for (const CliOutputOption *option = cli_list_output_options (); option->name != NULL; option++) {
    const GOptionEntry entry = { option->name, option->parse == parse_output ? 'o' : 0,
      option->argument != NULL ? G_OPTION_FLAG_FILENAME : G_OPTION_FLAG_NO_ARG,
      G_OPTION_ARG_CALLBACK, option->parse, option->help, option->argument };
    g_autofree char *name = g_strconcat ("--", option->name, NULL);

    if (option->parse != NULL)
      g_array_append_val (entries, entry);
    if (option->flags & CLI_OPTION_REPEATS)
      g_strv_builder_add (repeatable, name);
  }
  g_array_append_vals (entries, for_all_outputs, G_N_ELEMENTS (for_all_outputs));

  GOptionContext *context =
      cli_coding_options_new (&settings->coding, SYNOPSIS, (GOptionEntry *) entries->data);
  g_autofree char *extensions = cli_dup_extensions ();
  g_auto (GStrv) names = list_format_names ();
  g_autofree char *list = g_strjoinv (", ", names);
  g_autoptr (GString) summary = g_string_new (SUMMARY);

  for (const PlugFormat *const *format = plug_formats; *format != NULL; format++) {
    g_auto (GStrv) read = g_strsplit ((*format)->extensions, " ", -1);

    for (char **extension = read; *extension != NULL; extension++)
      g_string_append_printf (summary, "%s, ", *extension);
  }
  g_string_append_printf (summary,
      "and other audio, whatever the file is named.\nWrites %s.\n--to takes %s.", extensions, list);
  g_option_context_set_summary (context, summary->str);
  g_option_context_set_description (context, EXAMPLES);
  return context;
}

/* Also gives a lone output the --stream options that came after it. */
static gboolean
settle_targets (CliSettings *settings, GError **error)
{
  if (settings->out_dir != NULL && settings->targets->len > 0)
    return cli_usage_error (error, "-o cannot go with --out-dir");
  if (settings->out_dir != NULL)
    return parse_output (NULL, NULL, settings, error);
  if (settings->targets->len == 0)
    return cli_usage_error (error, "name an output with -o, or a folder with --out-dir");
  if (settings->share.n_shards > 0)
    return cli_usage_error (error, "--shard needs --out-dir");

  g_auto (GStrv) left = g_strv_builder_end (settings->pending_streams);
  CliTarget *first = cli_settings_target (settings);

  if (left[0] == NULL)
    return TRUE;
  if (first->streams[0] != NULL)
    return cli_usage_error (error, "--stream %s has to come before its -o", left[0]);
  g_strfreev (first->streams);
  first->streams = g_steal_pointer (&left);
  return TRUE;
}

static gboolean
check_together (const CliSettings *settings, GError **error)
{
  if (settings->inputs[0] == NULL)
    return cli_usage_error (error, "name at least one input");
  if (settings->start >= settings->end)
    return cli_usage_error (error, "--end has to be later than --start");
  if (settings->copy && !settings->exact && cli_settings_change_streams (settings))
    return cli_usage_error (error, "--copy changes nothing, so it cannot go with options that do");
  if (settings->copy && settings->out_dir == NULL &&
      (settings->inputs[1] != NULL || settings->targets->len > 1))
    return cli_usage_error (error, "--copy takes one input and one output");
  return TRUE;
}

/* A reader refuses numbers that float32 would round by much, unless a tolerance covers that. */
static void
give_readers_limit (CliSettings *settings, const char *name, double limit)
{
  if (limit > 0)
    g_hash_table_insert (
        settings->hints.values, (gpointer) name, g_strdup (plug_number_text ("%.17g", limit).text));
}

gboolean
cli_settings_parse (CliSettings *settings, char **arguments, GError **error)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_autoptr (GOptionContext) context = options_new (settings, builder);
  g_auto (GStrv) repeatable = g_strv_builder_end (builder);

  settings->edits = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_free);
  settings->writer_options = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_free);
  settings->digests = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_free);
  settings->end = GST_CLOCK_TIME_NONE;
  settings->pending_streams = g_strv_builder_new ();
  settings->targets = plug_array_new (sizeof (CliTarget), target_clear);
  settings->offsets = g_array_new (FALSE, FALSE, sizeof (CliOffset));
  settings->inputs = cli_hints_parse (
      &settings->hints, context, arguments, (const char *const *) repeatable, error);
  if (settings->inputs == NULL)
    return FALSE;
  give_readers_limit (settings, "tolerance", settings->coding.asked.tolerance);
  give_readers_limit (settings, "distance-tolerance", settings->coding.asked.distance);
  return settle_targets (settings, error) && check_together (settings, error);
}

void
cli_settings_free (CliSettings *settings)
{
  cli_hints_clear (&settings->hints);
  g_strfreev (settings->inputs);
  g_strfreev (settings->given);
  g_clear_pointer (&settings->targets, g_array_unref);
  g_clear_pointer (&settings->offsets, g_array_unref);
  g_clear_pointer (&settings->pending_streams, g_strv_builder_unref);
  g_clear_pointer (&settings->edits, g_hash_table_unref);
  g_clear_pointer (&settings->writer_options, g_hash_table_unref);
  g_clear_pointer (&settings->digests, g_hash_table_unref);
  cli_retargeting_clear (&settings->retargeting);
  g_clear_pointer (&settings->stored, plug_exact_file_unref);
  g_free (settings->out_dir);
  g_free (settings);
}
