#include "convert/exporter.h"

#include "convert/coding.h"

static void
ignore_warning (gpointer user_data, const char *message)
{
}

/* The value that the command line gives an option of a format, or NULL. */
static const char *
get_value (const CliSettings *settings, const char *name)
{
  const char *value = g_hash_table_lookup (settings->writer_options, name);

  return value != NULL ? value : g_hash_table_lookup (settings->hints.values, name);
}

const char *
cli_output_why_ignored (const CliSettings *settings, const CliOutput *output, const char *name)
{
  const PlugFormat *format = output->format->registered;
  const PlugForm *form = &output->format->form;

  if (format == NULL || plug_option_table_find (&format->write_options, name) == NULL)
    return "its format has no such option";

  const CliStream *stream = g_ptr_array_index (output->streams, 0);

  if (stream->info->header == NULL)
    return "it is not animation";
  /* Applying it twice could undo it, as with --swap-left-right. */
  if (plug_source_why_ignored (stream->source->file, name) == NULL)
    return "it was applied to the input";

  g_autoptr (GHashTable) options = g_hash_table_new (g_str_hash, g_str_equal);

  g_hash_table_insert (options, (gpointer) name, (gpointer) get_value (settings, name));
  if (form->option != NULL)
    g_hash_table_insert (options, (gpointer) form->option, (gpointer) form->value);

  /* Errors are ignored here, since the element reports them when the pipeline runs. */
  g_autoptr (PlugWriter) trial = plug_format_new_writer (format, options, NULL);

  if (trial == NULL)
    return NULL;
  plug_writer_start (trial, ignore_warning, NULL);
  plug_writer_set_header (trial, stream->info->header, NULL);
  return g_hash_table_lookup (trial->ignored_options, name);
}

gboolean
cli_output_reads_back (const CliSettings *settings, const CliOutput *output)
{
  const CliFormat *format = output->format;

  if (format->registered == NULL)
    return format->is_container || format->audio == CLI_HOLDS_ONE;
  PLUG_FOR_OPTIONS (option, &format->registered->write_options) {
    const char *value = get_value (settings, option->name);

    if (option->prevents_check && value != NULL &&
        (option->choices == NULL || !g_str_equal (value, option->choices[0].name)))
      return FALSE;
  }
  return cli_format_find_reader (format) != NULL && output->table == NULL;
}

static void
set_options (GstElement *encoder, const CliSettings *settings, const CliOutput *output)
{
  PLUG_FOR_OPTIONS (option, &output->format->registered->write_options) {
    const char *value = get_value (settings, option->name);

    if (value != NULL && cli_output_why_ignored (settings, output, option->name) == NULL)
      cli_element_set_option (encoder, option->name, value);
  }
}

GstElement *
cli_add_exporter (const CliBuild *build, CliOutput *output)
{
  const CliFormat *format = output->format;
  const CliRetargeting *retargeting = &build->plan->settings->retargeting;
  GstElement *encoder = cli_pipeline_add (build->pipeline, format->element, NULL);

  if (encoder == NULL)
    return NULL;
  if (format->registered != NULL)
    set_options (encoder, build->plan->settings, output);
  if (format->form.option != NULL)
    cli_element_set_option (encoder, format->form.option, format->form.value);
  if (output->table != NULL)
    g_object_set (encoder, "table", output->table, NULL);
  if (format->holds_character && retargeting->character != NULL)
    g_object_set (encoder, "character", retargeting->character_path, "bone-map",
        retargeting->bone_map_path, "map-character",
        output->cast != NULL && output->cast->maps_character, NULL);
  if (format->form.flags & PLUG_FORM_FITS_KEYS)
    cli_set_tolerances (encoder, cli_output_choose_bound (build->plan->settings, output));
  for (guint i = 0; i < output->streams->len; i++)
    cli_link_animation (build, output,
        cli_feed_tap (build->feed, g_ptr_array_index (output->streams, i), CLI_TAP_DECODED),
        encoder, format->animation == CLI_HOLDS_MANY ? "sink_%u" : "sink");
  return encoder;
}
