#include "common/options.h"

#define MAX_TOLERANCE 1e9

static gboolean
is_option (const char *word)
{
  return g_str_has_prefix (word, "--") || g_str_equal (word, "-o");
}

gboolean
cli_fail_as_repeated (const char *option, const char *first, const char *second, GError **error)
{
  return cli_usage_error (error, "%s is given twice, as '%s' and as '%s', and only one can apply",
      option, first, second);
}

/* GOption lets the last value win. @words are the options and their values, without operands. */
static gboolean
check_repeats (char *const *words, const char *const *repeatable, GError **error)
{
  g_autoptr (GHashTable) values = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (; *words != NULL; words++) {
    const char *word = g_str_equal (*words, "-o") ? "--output" : *words;
    g_autofree char *name = g_strndup (word, strcspn (word, "="));
    const char *value = word + strlen (name);

    if (*value == '=')
      value++;
    else if (words[1] != NULL && !is_option (words[1]))
      value = *++words;

    const char *earlier = g_hash_table_lookup (values, name);

    if (earlier != NULL && !g_str_equal (earlier, value) &&
        (repeatable == NULL || !g_strv_contains (repeatable, name)))
      return cli_fail_as_repeated (name, earlier, value, error);
    g_hash_table_insert (values, g_steal_pointer (&name), (char *) value);
  }
  return TRUE;
}

GStrv
cli_parse_options (
    GOptionContext *context, char **arguments, const char *const *repeatable, GError **error)
{
  int n_left = (int) g_strv_length (arguments);
  g_autofree char **left = g_memdup2 (arguments, (n_left + 1) * sizeof *arguments);
  g_autoptr (GStrvBuilder) operands = g_strv_builder_new ();
  g_autoptr (GStrvBuilder) options = g_strv_builder_new ();
  gboolean options_ended = FALSE;
  int next = 1;

  if (!g_option_context_parse (context, &n_left, &left, error))
    return NULL;
  for (char **word = arguments + 1; *word != NULL; word++) {
    gboolean is_left = next < n_left && *word == left[next];

    next += is_left;
    if (!options_ended && g_str_equal (*word, "--"))
      options_ended = TRUE;
    else
      g_strv_builder_add (is_left ? operands : options, *word);
  }

  g_auto (GStrv) words = g_strv_builder_end (options);

  if (!check_repeats (words, repeatable, error))
    return NULL;
  return g_strv_builder_end (operands);
}

gboolean
cli_parse_choice (
    const char *option, const char *text, const char *const *choices, int *index, GError **error)
{
  for (int i = 0; choices[i] != NULL; i++) {
    if (g_ascii_strcasecmp (text, choices[i]) == 0) {
      *index = i;
      return TRUE;
    }
  }

  g_autofree char *list = g_strjoinv (", ", (char **) choices);

  return cli_usage_error (error, "%s must be one of %s, not '%s'", option, list, text);
}

static gboolean
parse_limit (const char *option, const char *text, gpointer data, GError **error)
{
  CliCoding *coding = data;
  PlugBound *bound = &coding->asked;
  double *limit = g_str_equal (option, "--tolerance") ? &bound->tolerance : &bound->distance;

  coding->has_bound = TRUE;
  return plug_parse_number_option (option, text, 0, MAX_TOLERANCE, limit, error);
}

static gboolean
parse_effort (const char *option, const char *text, gpointer data, GError **error)
{
  CliCoding *coding = data;
  int index = 0;

  if (!cli_parse_choice (option, text, (const char *[]){ "fast", "normal", NULL }, &index, error))
    return FALSE;
  coding->is_fast = index == 0;
  return TRUE;
}

static gboolean
parse_audio_codec (const char *option, const char *text, gpointer data, GError **error)
{
  CliCoding *coding = data;
  int index = 0;

  if (!cli_parse_choice (option, text, cli_audio_codec_names + CLI_AUDIO_FLAC, &index, error))
    return FALSE;
  coding->audio_codec = CLI_AUDIO_FLAC + index;
  return TRUE;
}

static gboolean
settle_bound (GOptionContext *context, GOptionGroup *group, gpointer data, GError **error)
{
  CliCoding *coding = data;

  if (coding->lossless && coding->has_bound)
    return cli_usage_error (error, "--lossless cannot go with a tolerance");
  if (coding->lossless)
    coding->asked = (PlugBound){ 0, 0 };
  coding->bound = plug_bound_or_default (coding->asked);
  coding->has_bound |= coding->lossless;
  return TRUE;
}

void
cli_set_tolerances (gpointer encoder, PlugBound asked)
{
  if (encoder != NULL && asked.tolerance != PLUG_LIMIT_UNSET)
    g_object_set (encoder, "tolerance", asked.tolerance, NULL);
  if (encoder != NULL && asked.distance != PLUG_LIMIT_UNSET)
    g_object_set (encoder, "distance-tolerance", asked.distance, NULL);
}

void
cli_set_effort (gpointer encoder, const CliCoding *coding)
{
  gst_util_set_object_arg (encoder, "effort", coding->is_fast ? "fast" : "normal");
}

GOptionContext *
cli_coding_options_new (CliCoding *coding, const char *synopsis, const GOptionEntry *own_entries)
{
  const GOptionEntry entries[] = {
    { "tolerance", 0, 0, G_OPTION_ARG_CALLBACK, parse_limit,
        "The largest error of a scalar, such as a blend shape (0.001, or less for small signals)",
        "X" },
    { "distance-tolerance", 0, 0, G_OPTION_ARG_CALLBACK, parse_limit,
        "The largest error of a joint in world space, in metres (0.0001)", "M" },
    { "lossless", 0, 0, G_OPTION_ARG_NONE, &coding->lossless,
        "Keep every bit of the float32 frames (not the source's text)", NULL },
    { "effort", 0, 0, G_OPTION_ARG_CALLBACK, parse_effort,
        "normal, or fast, which fits curves sooner and makes a larger file", "EFFORT" },
    { "audio-codec", 0, 0, G_OPTION_ARG_CALLBACK, parse_audio_codec,
        "flac, opus or pcm (FLAC for 16 and 24 bits, other audio unchanged)", "CODEC" },
    G_OPTION_ENTRY_NULL,
  };
  GOptionContext *context = g_option_context_new (synopsis);
  GOptionGroup *group = g_option_group_new (NULL, NULL, NULL, coding, NULL);

  *coding =
      (CliCoding){ .asked = PLUG_BOUND_UNSET, .bound = plug_bound_or_default (PLUG_BOUND_UNSET) };
  g_option_group_add_entries (group, own_entries);
  g_option_group_add_entries (group, entries);
  g_option_group_set_parse_hooks (group, NULL, settle_bound);
  g_option_context_set_main_group (context, group);
  return context;
}
