#include "convert/survey.h"

#include "base/error.h"
#include "common/kind.h"
#include "common/stored.h"
#include "convert/effects.h"
#include "formats/open.h"
#include "formats/original.h"

/* Some parsers hold a whole document in memory, which storing it does not need. So a larger file is
 * judged by its top. */
#define MAX_PARSED_SIZE (32 << 20)

#define NOT_A_TAKE "it is not animation, a WAV file or a .plm"

static void
ignore_message (gpointer unused, const char *text, gboolean is_warning)
{
}

/* Opening reads only as far as the first frame. */
static gboolean
read_through (PlugSource *source, GError **error)
{
  g_autoptr (PlugSourceReader) reader = plug_source_reader_new (source, PLUG_SOURCE_ALL_STREAMS);
  GError *failure = NULL;

  reader->report = ignore_message;
  for (PlugPacket *packet; (packet = plug_source_reader_next (reader, &failure)) != NULL;)
    plug_packet_free (packet);
  return plug_pass_error (error, &failure);
}

/* Sets the format, and returns the source if it was opened. @failure says why it does not play. */
static PlugSource *
try_to_play (CliSurvey *survey, const PlugPlmInput *input, GHashTable *options,
    PlugProbeResult *certainty, GError **failure)
{
  const char *encoding = g_hash_table_lookup (options, "encoding");

  if (!plug_format_detect (input, input->path, encoding, &survey->format, certainty, failure))
    return NULL;

  const PlugFormat *format = survey->format;

  if (format == NULL)
    return plug_fail_null (failure, PLUG_ERROR_UNSUPPORTED, NOT_A_TAKE);
  survey->is_still = format->is_still != NULL && format->is_still (input->path);
  if (survey->is_still ||
      (format->open == NULL && input->size > MAX_PARSED_SIZE && *certainty >= PLUG_PROBE_LIKELY))
    return NULL;

  PlugSource *source = plug_source_open_borrowed (format, input, "take", options, failure);

  if (source != NULL && format->open == NULL)
    read_through (source, failure);
  return source;
}

/* A file that does not open is still a take if it is certainly of such a format, or is named as a
 * .plm is. In the second case, the reader of that format can best say what is wrong with it. */
static void
judge_unplayable (CliSurvey *survey, const PlugPlmInput *input, GHashTable *options,
    PlugProbeResult certainty, GError **failure)
{
  const PlugFormat *plm = plug_format_find ("plm");
  gboolean is_certain = certainty == PLUG_PROBE_CERTAIN;

  survey->is_take = is_certain || cli_is_named_as_plm (input->path);
  if (!survey->is_take || is_certain || survey->format == plm)
    return;

  GError *reason = NULL;
  g_autoptr (PlugSource) source = plug_source_open_borrowed (plm, input, NULL, options, &reason);

  survey->format = plm;
  if (source == NULL) {
    g_error_free (*failure);
    *failure = reason;
  }
}

/* @source may be NULL. */
static const char *
why_ignored (const PlugFormat *format, const PlugSource *source, const char *option)
{
  if (format == NULL)
    return NOT_A_TAKE;
  if (source != NULL && source->exact == NULL)
    return plug_source_why_ignored (source, option);
  if (plug_option_table_find (&format->read_options, option) != NULL ||
      (format->probe != NULL && plug_option_table_find (&plug_reader_options, option) != NULL))
    return NULL;
  return "its format has no such option";
}

gboolean
cli_survey_init (CliSurvey *survey, const char *path, const CliHints *hints, GError **error)
{
  g_auto (PlugPlmInput) input = { 0 };
  g_autoptr (GError) failure = NULL;
  PlugProbeResult certainty = PLUG_PROBE_NO;

  if (!cli_input_init (&input, path, "Reading", error))
    return FALSE;

  g_autoptr (PlugSource) source = try_to_play (survey, &input, hints->values, &certainty, &failure);

  survey->is_take = source != NULL || (failure == NULL && !survey->is_still);
  if (source == NULL && failure != NULL)
    judge_unplayable (survey, &input, hints->values, certainty, &failure);
  survey->original =
      plug_original_describe (survey->format, &input, path, hints->values, source, &survey->layout);
  survey->why_unplayable = failure != NULL ? g_strdup (failure->message) : NULL;
  survey->why_ignored = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_free);
  PLUG_FOR_POINTERS (const PlugOption, option, hints->options) {
    g_hash_table_insert (survey->why_ignored, (gpointer) option->name,
        g_strdup (why_ignored (survey->format, source, option->name)));
  }
  return cli_check_not_interrupted (error);
}

void
cli_survey_clear (CliSurvey *survey)
{
  g_clear_pointer (&survey->original, plug_original_free);
  g_clear_pointer (&survey->why_unplayable, g_free);
  g_clear_pointer (&survey->why_ignored, g_hash_table_unref);
}

void
cli_survey_add_effects (
    const CliSurvey *survey, const char *path, const CliHints *hints, GHashTable *effects)
{
  PLUG_FOR_POINTERS (const PlugOption, option, hints->options) {
    const char *reason = g_hash_table_lookup (survey->why_ignored, option->name);

    cli_effects_add (effects, option->name,
        reason != NULL
            ? g_strdup_printf ("--%s has no effect on %s: %s", option->name, path, reason)
            : NULL);
  }
}
