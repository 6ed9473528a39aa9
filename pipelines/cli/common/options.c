#include "common/options.h"

#include <math.h>

#define DEFAULT_TOLERANCE 0.001
#define DEFAULT_DISTANCE_TOLERANCE 0.0001
#define MAX_TOLERANCE 1e9

GStrv
cli_parse_options (GOptionContext *context, char **arguments, GError **error)
{
  g_auto (GStrv) rest = g_strdupv (arguments);
  g_autoptr (GStrvBuilder) operands = g_strv_builder_new ();
  gboolean options_ended = FALSE;

  if (!g_option_context_parse_strv (context, &rest, error))
    return NULL;
  for (char **word = rest + 1; *word != NULL; word++) {
    if (!options_ended && g_str_equal (*word, "--"))
      options_ended = TRUE;
    else
      g_strv_builder_add (operands, *word);
  }
  return g_strv_builder_end (operands);
}

gboolean
cli_parse_number (
    const char *option, const char *text, double low, double high, double *number, GError **error)
{
  char *end = NULL;

  *number = g_ascii_strtod (text, &end);
  if (end == text || *end != '\0' || !isfinite (*number))
    return cli_usage_error (error, "%s needs a number such as 0.5, not '%s'", option, text);
  if (*number < low || *number > high)
    return cli_usage_error (error, "%s must be from %g to %g, not %s", option, low, high, text);
  return TRUE;
}

gboolean
cli_parse_count (
    const char *option, const char *text, guint low, guint high, guint *count, GError **error)
{
  guint64 number = 0;

  if (!g_ascii_string_to_unsigned (text, 10, low, high, &number, NULL))
    return cli_usage_error (
        error, "%s needs a whole number from %u to %u, not '%s'", option, low, high, text);
  *count = number;
  return TRUE;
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
  PlugBound *bound = &coding->bound;
  double *limit = g_str_equal (option, "--tolerance") ? &bound->tolerance : &bound->distance;

  coding->has_limit = TRUE;
  return cli_parse_number (option, text, 0, MAX_TOLERANCE, limit, error);
}

static gboolean
parse_audio_codec (const char *option, const char *text, gpointer data, GError **error)
{
  static const char *const names[] = { "flac", "opus", "pcm", NULL };
  CliCoding *coding = data;
  int index = 0;

  if (!cli_parse_choice (option, text, names, &index, error))
    return FALSE;
  coding->audio_codec = CLI_AUDIO_FLAC + index;
  return TRUE;
}

static gboolean
settle_bound (GOptionContext *context, GOptionGroup *group, gpointer data, GError **error)
{
  CliCoding *coding = data;

  if (coding->lossless && coding->has_limit)
    return cli_usage_error (error, "--lossless cannot go with a tolerance");
  if (coding->lossless)
    coding->bound = (PlugBound){ 0, 0 };
  coding->has_bound = coding->lossless || coding->has_limit;
  return TRUE;
}

GOptionContext *
cli_coding_options_new (CliCoding *coding, const char *synopsis, const GOptionEntry *own_entries)
{
  const GOptionEntry entries[] = {
    { "tolerance", 0, 0, G_OPTION_ARG_CALLBACK, parse_limit,
        "The largest error of a scalar, such as a blend shape (0.001)", "X" },
    { "distance-tolerance", 0, 0, G_OPTION_ARG_CALLBACK, parse_limit,
        "The largest error of a joint in world space, in metres (0.0001)", "M" },
    { "lossless", 0, 0, G_OPTION_ARG_NONE, &coding->lossless,
        "Keep every bit of the float32 frames (not the source's text)", NULL },
    { "audio-codec", 0, 0, G_OPTION_ARG_CALLBACK, parse_audio_codec,
        "flac, opus or pcm (FLAC for 16 and 24 bits, other audio unchanged)", "CODEC" },
    G_OPTION_ENTRY_NULL,
  };
  GOptionContext *context = g_option_context_new (synopsis);
  GOptionGroup *group = g_option_group_new (NULL, NULL, NULL, coding, NULL);

  *coding = (CliCoding){ .bound = { DEFAULT_TOLERANCE, DEFAULT_DISTANCE_TOLERANCE } };
  g_option_group_add_entries (group, own_entries);
  g_option_group_add_entries (group, entries);
  g_option_group_set_parse_hooks (group, NULL, settle_bound);
  g_option_context_set_main_group (context, group);
  return context;
}
