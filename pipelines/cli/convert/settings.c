#include "convert/settings.h"

#include "formats/number.h"

#include <math.h>

#define MAX_SECONDS 1e9
#define MAX_JOBS 1024

#define SYNOPSIS "INPUT... -o OUTPUT [-o OUTPUT]..."
#define SUMMARY \
  "The inputs are one take, and start together. Each output gets what it can hold.\n" \
  "With --out-dir, each file, or each file under a folder, is converted on its own.\n\n" \
  "Reads .plm, .bvh, .csv, .json, and any audio that GStreamer decodes.\n" \
  "Writes .plm, .bvh, .csv, .json, .glb, .wav, .flac, .opus and .webm."
#define EXAMPLES \
  "Examples:\n" \
  "  plug convert face.csv body.bvh voice.wav -o take.plm\n" \
  "  plug convert take.plm --stream face -o face.csv --stream body -o body.bvh -o voice.wav\n" \
  "  plug convert archive --out-dir small --to plm\n"

static void
target_clear (gpointer data)
{
  CliTarget *target = data;

  g_free (target->path);
  g_strfreev (target->streams);
}

static void
offset_clear (gpointer data)
{
  g_free (((CliOffset *) data)->stream);
}

static gboolean
parse_output (const char *option, const char *path, gpointer data, GError **error)
{
  CliSettings *settings = data;
  CliTarget target = { g_strdup (path), g_strv_builder_end (settings->pending_streams) };

  g_array_append_val (settings->targets, target);
  return TRUE;
}

static gboolean
parse_stream (const char *option, const char *name, gpointer data, GError **error)
{
  g_strv_builder_add (((CliSettings *) data)->pending_streams, name);
  return TRUE;
}

static gboolean
parse_format (const char *option, const char *text, gpointer data, GError **error)
{
  const char *names[CLI_FORMAT_GLB + 2] = { NULL };
  CliSettings *settings = data;
  int id = 0;

  for (CliFormatId i = 0; i <= CLI_FORMAT_GLB; i++)
    names[i] = cli_format_get (i)->name;
  if (!cli_parse_choice (option, text, names, &id, error))
    return FALSE;
  if (settings->to != NULL && settings->to != cli_format_get (id))
    return cli_usage_error (error, "--to can name only one format; extensions give the others");
  settings->to = cli_format_get (id);
  return TRUE;
}

static gboolean
parse_layout (const char *option, const char *text, gpointer data, GError **error)
{
  return cli_parse_choice (option, text, (const char *[]){ "plug", "plume", NULL },
      &((CliSettings *) data)->plume_layout, error);
}

static gboolean
parse_space (const char *option, const char *text, gpointer data, GError **error)
{
  return cli_parse_choice (option, text, (const char *[]){ "gltf", "unity", NULL },
      &((CliSettings *) data)->unity_space, error);
}

/* Giving a list's option again adds to the list. */
static gboolean
parse_list (const char *option, const char *text, gpointer data, GError **error)
{
  CliSettings *settings = data;
  char **list = g_str_equal (option, "--select") ? &settings->select : &settings->choose;
  g_autofree char *earlier = *list;
  g_autofree char *valid = g_utf8_make_valid (text, -1);

  *list = earlier != NULL ? g_strconcat (earlier, ",", valid, NULL) : g_strdup (valid);
  return text[strspn (text, ", ")] != '\0' || cli_usage_error (error, "%s is empty", option);
}

static gboolean
parse_rate (const char *option, const char *text, gpointer data, GError **error)
{
  return cli_parse_rate (option, text, &((CliSettings *) data)->rate, error);
}

static gboolean
parse_time (const char *option, const char *text, gpointer data, GError **error)
{
  CliSettings *settings = data;
  GstClockTime *time = g_str_equal (option, "--start") ? &settings->start : &settings->end;
  double seconds = 0;

  if (!cli_parse_number (option, text, 0, MAX_SECONDS, &seconds, error))
    return FALSE;
  *time = llround (seconds * GST_SECOND);
  return TRUE;
}

static gboolean
parse_offset (const char *option, const char *text, gpointer data, GError **error)
{
  const char *equals = strrchr (text, '=');
  const char *value = equals != NULL ? equals + 1 : text;
  CliOffset offset = { .is_auto = g_ascii_strcasecmp (value, "auto") == 0 };
  double seconds = 0;

  if (!offset.is_auto &&
      !cli_parse_number (option, value, -MAX_SECONDS, MAX_SECONDS, &seconds, error))
    return FALSE;
  offset.stream = equals != NULL ? g_strndup (text, equals - text) : NULL;
  offset.amount = llround (seconds * GST_SECOND);
  g_array_append_val (((CliSettings *) data)->offsets, offset);
  return TRUE;
}

static gboolean
parse_jobs (const char *option, const char *text, gpointer data, GError **error)
{
  return cli_parse_count (option, text, 1, MAX_JOBS, &((CliSettings *) data)->jobs, error);
}

static gboolean
parse_shard (const char *option, const char *text, gpointer data, GError **error)
{
  CliSettings *settings = data;
  g_auto (GStrv) parts = g_strsplit (text, "/", 2);

  if (g_strv_length (parts) == 2 &&
      cli_parse_count (option, parts[1], 1, G_MAXINT, &settings->n_shards, NULL) &&
      cli_parse_count (option, parts[0], 0, settings->n_shards - 1, &settings->shard, NULL))
    return TRUE;
  return cli_usage_error (error, "%s needs I/N, with I from 0 to N - 1, not '%s'", option, text);
}

#define VALUE(name, parse, placeholder, help) \
  { \
    name, 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, parse, help, placeholder \
  }
#define FLAG(name, field, help) \
  { \
    name, 0, 0, G_OPTION_ARG_NONE, &settings->field, help, NULL \
  }

static GOptionContext *
options_new (CliSettings *settings)
{
  const GOptionEntry entries[] = {
    { "output", 'o', G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, parse_output,
        "A file to write, or - for standard output", "FILE" },
    VALUE ("stream", parse_stream, "NAME", "A stream or table for the next -o; may be repeated"),
    VALUE ("to", parse_format, "FORMAT", "plm, bvh, csv, livelink, json, curves or glb"),
    FLAG ("force", force, "Replace outputs that exist"),
    VALUE ("select", parse_list, "GLOBS", "Keep only these nodes and properties, as 'Left*,Jaw*'"),
    VALUE ("choose", parse_list, "GROUP=SET", "Keep one of a group's alternative sets"),
    VALUE ("rate", parse_rate, "HZ", "Resample to this many frames a second"),
    VALUE ("start", parse_time, "S", "Leave out what comes before this second"),
    VALUE ("end", parse_time, "S", "Leave out what comes from this second on"),
    VALUE ("offset", parse_offset, "[NAME=]S|auto", "Add to frame times, against the audio"),
    FLAG ("world", world, "CSV: poses in world space, not relative to parents"),
    VALUE ("space", parse_space, "SPACE", "CSV: gltf (right-handed) or unity (left-handed)"),
    VALUE ("layout", parse_layout, "LAYOUT", "plug, or plume, which PLUME's tools can show"),
    FLAG ("copy", copy, "Rewrite a .plm with checksums and an index, and no sample changed"),
    { "out-dir", 0, 0, G_OPTION_ARG_FILENAME, &settings->out_dir,
        "Convert each input on its own, into this folder", "DIR" },
    VALUE ("jobs", parse_jobs, "N", "Use this many cores (all)"),
    VALUE ("shard", parse_shard, "I/N", "Do only share I of N of the files, counting from 0"),
    G_OPTION_ENTRY_NULL,
  };
  GOptionContext *context = cli_coding_options_new (&settings->coding, SYNOPSIS, entries);

  cli_hints_add_options (&settings->hints, context);
  g_option_context_set_summary (context, SUMMARY);
  g_option_context_set_description (context, EXAMPLES);
  return context;
}

/* Any --stream that is left has no -o after it. */
static gboolean
settle_targets (CliSettings *settings, GError **error)
{
  if (settings->out_dir != NULL && settings->targets->len > 0)
    return cli_usage_error (error, "-o cannot go with --out-dir");
  if (settings->out_dir != NULL)
    return parse_output (NULL, NULL, settings, error);
  if (settings->targets->len == 0)
    return cli_usage_error (error, "name an output with -o, or a folder with --out-dir");
  if (settings->n_shards > 0)
    return cli_usage_error (error, "--shard needs --out-dir");

  g_auto (GStrv) left = g_strv_builder_end (settings->pending_streams);
  CliTarget *first = &g_array_index (settings->targets, CliTarget, 0);

  if (left[0] == NULL)
    return TRUE;
  if (settings->targets->len > 1 || first->streams[0] != NULL)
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
  if (settings->copy && cli_settings_change_streams (settings))
    return cli_usage_error (error, "--copy changes nothing, so it cannot go with options that do");
  if (settings->copy && settings->out_dir == NULL &&
      (settings->inputs[1] != NULL || settings->targets->len > 1))
    return cli_usage_error (error, "--copy takes one input and one output");
  return TRUE;
}

gboolean
cli_settings_parse (CliSettings *settings, char **arguments, GError **error)
{
  g_autoptr (GOptionContext) context = options_new (settings);

  settings->end = GST_CLOCK_TIME_NONE;
  settings->pending_streams = g_strv_builder_new ();
  settings->targets = g_array_new (FALSE, FALSE, sizeof (CliTarget));
  settings->offsets = g_array_new (FALSE, FALSE, sizeof (CliOffset));
  g_array_set_clear_func (settings->targets, target_clear);
  g_array_set_clear_func (settings->offsets, offset_clear);
  settings->inputs = cli_parse_options (context, arguments, error);
  return settings->inputs != NULL && cli_hints_settle (&settings->hints, error) &&
      settle_targets (settings, error) && check_together (settings, error);
}

void
cli_settings_clear (CliSettings *settings)
{
  cli_hints_clear (&settings->hints);
  g_strfreev (settings->inputs);
  g_clear_pointer (&settings->targets, g_array_unref);
  g_clear_pointer (&settings->offsets, g_array_unref);
  g_clear_pointer (&settings->pending_streams, g_strv_builder_unref);
  g_free (settings->select);
  g_free (settings->choose);
  g_free (settings->out_dir);
}

gboolean
cli_settings_change_streams (const CliSettings *settings)
{
  const CliCoding *coding = &settings->coding;

  return (coding->has_bound && !plug_bound_is_lossless (coding->bound)) ||
      coding->audio_codec != CLI_AUDIO_AUTO || settings->select != NULL ||
      settings->choose != NULL || settings->rate.n > 0 || settings->start > 0 ||
      GST_CLOCK_TIME_IS_VALID (settings->end) || settings->offsets->len > 0 ||
      settings->plume_layout || g_array_index (settings->targets, CliTarget, 0).streams[0] != NULL;
}

static void
describe_flag (GString *out, const char *words, gboolean is_set)
{
  if (is_set)
    g_string_append_printf (out, "%s%s", out->len > 0 ? " " : "", words);
}

static void
describe_text (GString *out, const char *option, const char *text)
{
  g_autofree char *quoted = text != NULL ? g_shell_quote (text) : NULL;

  describe_flag (out, option, quoted != NULL);
  describe_flag (out, quoted, quoted != NULL);
}

static void
describe_number (GString *out, const char *option, double number, gboolean is_set)
{
  describe_flag (out, option, is_set);
  if (is_set)
    plug_append_double (g_string_append_c (out, ' '), number);
}

static void
describe_rate (GString *out, const char *option, PlugRate rate)
{
  describe_number (out, option, rate.n, rate.n > 0);
  if (rate.d > 1)
    g_string_append_printf (out, "/%u", rate.d);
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
  describe_text (out, "--offset", value->str);
}

char *
cli_settings_dup_description (const CliSettings *settings)
{
  static const char *const audio_codecs[] = { NULL, "flac", "opus", "pcm" };
  const CliCoding *coding = &settings->coding;
  const CliHints *hints = &settings->hints;
  g_autoptr (GString) out = g_string_new (NULL);

  describe_flag (out, "--copy", settings->copy);
  describe_number (out, "--tolerance", coding->bound.tolerance, coding->has_bound);
  describe_number (out, "--distance-tolerance", coding->bound.distance, coding->has_bound);
  describe_text (out, "--audio-codec", audio_codecs[coding->audio_codec]);
  describe_flag (out, "--layout plume", settings->plume_layout);
  describe_number (out, "--unit", hints->unit, hints->unit > 0);
  describe_rate (out, "--input-rate", hints->rate);
  describe_text (out, "--time-column", hints->time_column);
  describe_number (out, "--timecode-base", hints->timecode_base, hints->timecode_base > 0);
  describe_flag (out, "--swap-left-right", hints->swaps_left_right);
  describe_text (out, "--select", settings->select);
  describe_text (out, "--choose", settings->choose);
  describe_rate (out, "--rate", settings->rate);
  describe_number (out, "--start", (double) settings->start / GST_SECOND, settings->start > 0);
  describe_number (
      out, "--end", (double) settings->end / GST_SECOND, GST_CLOCK_TIME_IS_VALID (settings->end));
  for (guint i = 0; i < settings->offsets->len; i++)
    describe_offset (out, &g_array_index (settings->offsets, CliOffset, i));
  for (guint i = 0; i < settings->targets->len; i++) {
    for (char **name = g_array_index (settings->targets, CliTarget, i).streams; *name; name++)
      describe_text (out, "--stream", *name);
  }
  return g_utf8_make_valid (out->str, -1);
}
