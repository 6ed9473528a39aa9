#include "formats/format.h"

#include <string.h>

/* Of two whose probes are equally sure, the earlier is taken. */
/* clang-format off */
#define FORMATS(ROW) \
  ROW (plm) \
  ROW (wav) \
  ROW (gltf) \
  ROW (fbx) \
  ROW (bvh) \
  ROW (markers) \
  ROW (json) \
  ROW (csv)
/* clang-format on */

#define DECLARE(name) extern const PlugFormat plug_##name##_format;
#define LIST(name) &plug_##name##_format,

FORMATS (DECLARE)

const PlugFormat *const plug_formats[] = { FORMATS (LIST) NULL };

const PlugOptionTable plug_reader_options = {
  (const PlugOption[]){
      {
          PLUG_OPTION ("encoding", TEXT, PlugReaderOptions, encoding),
          .description = "The encoding of a file with no byte order mark, as shift_jis or "
                         "windows-1252 (NULL = UTF-8)",
          PLUG_OPTION_HELP (
              "NAME", "The encoding of text with no byte order mark, as shift_jis (UTF-8)"),
      },
      { NULL },
  },
  sizeof (PlugReaderOptions),
};

const PlugFormat *
plug_format_find (const char *name)
{
  const PlugFormat *const *format = plug_formats;

  while (*format != NULL && !g_str_equal ((*format)->name, name))
    format++;
  return *format;
}

static PlugProbeResult
run_probe (const PlugFormat *format, const guint8 *data, gsize size, GStrv lines)
{
  if (format->probe_bytes != NULL)
    return format->probe_bytes (data, size);
  return lines != NULL ? format->probe ((const char *const *) lines) : PLUG_PROBE_NO;
}

const PlugFormat *
plug_format_probe (const guint8 *data, gsize size, const char *encoding, PlugProbeResult *certainty)
{
  gsize top_size = MIN (size, PLUG_PROBE_SIZE);
  g_auto (GStrv) lines = plug_text_peek (data, top_size, encoding);
  const PlugFormat *best = NULL;

  *certainty = PLUG_PROBE_NO;
  for (guint i = 0; plug_formats[i] != NULL && *certainty < PLUG_PROBE_CERTAIN; i++) {
    PlugProbeResult result = run_probe (plug_formats[i], data, top_size, lines);

    if (result > *certainty) {
      *certainty = result;
      best = plug_formats[i];
    }
  }
  return best;
}

const PlugFormat *
plug_format_identify (const guint8 *data, gsize size, const char *encoding)
{
  PlugProbeResult certainty;
  const PlugFormat *format = plug_format_probe (data, size, encoding, &certainty);

  return certainty == PLUG_PROBE_CERTAIN && format->new_reader != NULL ? format : NULL;
}

const PlugFormat *
plug_format_for_path (const char *path)
{
  const char *dot = strrchr (path, '.');
  g_autofree char *extension = g_ascii_strdown (dot != NULL ? dot : "", -1);

  for (const PlugFormat *const *format = plug_formats; *format != NULL; format++) {
    g_auto (GStrv) extensions = g_strsplit ((*format)->extensions, " ", -1);

    if (g_strv_contains ((const char *const *) extensions, extension))
      return *format;
  }
  return NULL;
}

char *
plug_format_dup_media_type (const PlugFormat *format, const guint8 *data, gsize size)
{
  g_auto (GStrv) types = g_strsplit (format->media_types, "; ", 2);

  return g_strdup (
      types[format->is_first_media_type != NULL && !format->is_first_media_type (data, size)]);
}

/* NULL unless @path is an exact .plm. */
static const PlugFormat *
find_stored_format (const char *path)
{
  PlugPlmInput input;

  if (!plug_input_init_file (&input, path, NULL))
    return NULL;

  g_autoptr (PlugOriginal) original =
      plug_exact_sniff (&input) ? plug_exact_read_original (&input, NULL) : NULL;

  plug_plm_input_clear (&input);
  return original != NULL && original->format != NULL ? plug_format_find (original->format) : NULL;
}

GStrv
plug_format_list_side_files (const PlugFormat *format, const char *path)
{
  if (format == &plug_plm_format)
    format = find_stored_format (path);
  return format != NULL && format->list_side_files != NULL ? format->list_side_files (path)
                                                           : g_new0 (char *, 1);
}

PlugReader *
plug_format_new_reader (const PlugFormat *format, GHashTable *options, GError **error)
{
  g_autofree PlugReaderOptions *common =
      plug_option_table_fill (&plug_reader_options, options, error);
  g_autofree gpointer own =
      common != NULL ? plug_option_table_fill (&format->read_options, options, error) : NULL;
  PlugReader *reader = own != NULL ? format->new_reader (own) : NULL;

  if (reader != NULL)
    plug_reader_set_options (reader, common);
  return reader;
}

PlugWriter *
plug_format_new_writer (const PlugFormat *format, GHashTable *options, GError **error)
{
  g_autofree gpointer own = plug_option_table_fill (&format->write_options, options, error);

  return own != NULL ? format->new_writer (own) : NULL;
}
