#include "convert/format-table.h"

#include "common/disk.h"
#include "convert/exporter.h"

typedef struct {
  CliFormat format; /* first, so that a format leads to its row */
  /* Returns the element that gives the file's bytes. */
  GstElement *(*add_branch) (const CliBuild *build, CliOutput *output);
} Row;

static const Row rows[] = {
  { { { .name = "plm" }, ".plm", CLI_HOLDS_MANY, CLI_HOLDS_MANY, .element = "plumemux",
        .is_container = TRUE },
      cli_add_muxer },
  { { { "glb", .flags = PLUG_FORM_FITS_KEYS }, ".glb", CLI_HOLDS_MANY, .element = "pluggltfenc",
        .holds_character = TRUE },
      cli_add_exporter },
  { { { "vrma", .flags = PLUG_FORM_FITS_KEYS }, ".vrma", CLI_HOLDS_ONE, .element = "plugvrmaenc",
        .is_humanoid = TRUE },
      cli_add_exporter },
  { { { "wav", .flags = PLUG_FORM_KEEPS_CLOCK }, ".wav", .audio = CLI_HOLDS_ONE, CLI_AUDIO_PCM,
        "plugwavenc" },
      cli_add_wav_encoder },
  { { { .name = "flac" }, ".flac", .audio = CLI_HOLDS_ONE, CLI_AUDIO_FLAC },
      cli_add_audio_encoder },
  { { { .name = "opus" }, ".opus", .audio = CLI_HOLDS_ONE, CLI_AUDIO_OPUS, "oggmux" },
      cli_add_audio_encoder },
  { { { .name = "webm" }, ".webm", CLI_HOLDS_MANY, CLI_HOLDS_MANY, CLI_AUDIO_OPUS, "webmmux",
        .is_video = TRUE },
      cli_add_preview },
};

static void
add_forms (GPtrArray *formats, const PlugFormat *registered)
{
  const PlugForm only[] = { { .name = registered->name }, { NULL } };

  for (const PlugForm *form = registered->forms != NULL ? registered->forms : only;
       form->name != NULL; form++) {
    const Row row = {
      .format.form = *form,
      .format.extension = g_strndup (registered->extensions, strcspn (registered->extensions, " ")),
      .format.animation = CLI_HOLDS_ONE,
      .format.element = g_strdup_printf ("plug%senc", registered->name),
      .format.registered = registered,
      .add_branch = cli_add_exporter,
    };

    g_ptr_array_add (formats, g_memdup2 (&row, sizeof row));
  }
}

static gpointer
list_formats (gpointer unused)
{
  GPtrArray *formats = g_ptr_array_new ();

  for (guint i = 0; i < G_N_ELEMENTS (rows); i++)
    g_ptr_array_add (formats, (gpointer) &rows[i]);
  for (const PlugFormat *const *format = plug_formats; *format != NULL; format++) {
    if ((*format)->new_writer != NULL)
      add_forms (formats, *format);
  }
  g_ptr_array_add (formats, NULL);
  return g_ptr_array_free (formats, FALSE);
}

const CliFormat *const *
cli_list_formats (void)
{
  static GOnce once = G_ONCE_INIT;

  return g_once (&once, list_formats, NULL);
}

const CliFormat *
cli_format_for_path (const char *path)
{
  g_autofree char *stem = cli_path_dup_stem (path);
  const CliFormat *const *format = cli_list_formats ();

  while (*format != NULL && g_ascii_strcasecmp (path + strlen (stem), (*format)->extension) != 0)
    format++;
  return *format;
}

char *
cli_dup_extensions (void)
{
  GString *list = g_string_new (NULL);

  for (const CliFormat *const *format = cli_list_formats (); *format != NULL; format++) {
    if (list->len == 0 || !g_str_equal (format[0]->extension, format[-1]->extension))
      g_string_append_printf (list, "%s%s", list->len > 0 ? ", " : "", (*format)->extension);
  }
  return g_string_free (list, FALSE);
}

void
cli_add_branch (const CliBuild *build, CliOutput *output)
{
  cli_pipeline_set_subject (build->pipeline, output->file->path);
  cli_outfile_append_sink (
      output->file, build->pipeline, ((const Row *) output->format)->add_branch (build, output));
}
