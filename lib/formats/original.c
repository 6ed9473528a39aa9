#include "formats/original.h"

#include "formats/guesses.h"
#include "formats/open.h"
#include "formats/wav/wav.h"

#include <gio/gio.h>

#define STATUS_ATTRIBUTES \
  G_FILE_ATTRIBUTE_TIME_MODIFIED "," G_FILE_ATTRIBUTE_TIME_MODIFIED_USEC \
                                 "," G_FILE_ATTRIBUTE_UNIX_MODE
#define PERMISSIONS 0777

static void
describe_status (PlugOriginal *original, const char *path)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GFileInfo) info = g_file_query_info (file, STATUS_ATTRIBUTES, 0, NULL, NULL);

  original->name = g_path_get_basename (path);
  if (info == NULL)
    return;
  original->has_status = TRUE;
  original->modified =
      (gint64) g_file_info_get_attribute_uint64 (info, G_FILE_ATTRIBUTE_TIME_MODIFIED) *
          G_USEC_PER_SEC +
      g_file_info_get_attribute_uint32 (info, G_FILE_ATTRIBUTE_TIME_MODIFIED_USEC);
  original->mode =
      g_file_info_get_attribute_uint32 (info, G_FILE_ATTRIBUTE_UNIX_MODE) & PERMISSIONS;
}

static void
lay_out_wav (const PlugPlmInput *input, PlugExactLayout *layout)
{
  g_autoptr (PlugWav) wav = plug_wav_read (input, NULL);

  if (wav == NULL || wav->sample_format == NULL)
    return;

  const PlugWavFormat *format = &wav->format;

  *layout = (PlugExactLayout){ PLUG_METHOD_PCM,
    { format->channels, format->frame_size / format->channels, format->tag == PLUG_WAV_FLOAT },
    wav->data_offset, wav->n_samples * format->frame_size };
}

static void
store_given (const PlugOptionTable *table, GHashTable *given, GHashTable *stored)
{
  PLUG_FOR_OPTIONS (option, table) {
    const char *value = given != NULL ? g_hash_table_lookup (given, option->name) : NULL;

    if (value != NULL)
      g_hash_table_insert (stored, g_strdup (option->name), g_utf8_make_valid (value, -1));
  }
}

static void
store_options (const PlugFormat *format, const PlugPlmInput *input, const PlugSource *opened,
    GHashTable *given, GHashTable *stored)
{
  store_given (&format->read_options, given, stored);
  if (format->probe != NULL)
    store_given (&plug_reader_options, given, stored);

  g_autoptr (PlugSource) own = opened == NULL && plug_format_guesses (format)
      ? plug_source_open_borrowed (format, input, NULL, stored, NULL)
      : NULL;

  if (opened != NULL || own != NULL)
    plug_guesses_store (format, opened != NULL ? opened : own, stored);
}

PlugOriginal *
plug_original_describe (const PlugFormat *format, const PlugPlmInput *input, const char *path,
    GHashTable *options, const PlugSource *opened, PlugExactLayout *layout)
{
  PlugOriginal *original = plug_original_new ();

  *layout = (PlugExactLayout){ .method = PLUG_METHOD_LZMA };
  if (path != NULL)
    describe_status (original, path);
  if (format == NULL)
    return original;
  original->format = g_strdup (format->name);
  store_options (format, input, opened, options, original->options);
  if (format->probe != NULL)
    layout->method = PLUG_METHOD_ROWS;
  else if (format->is_audio)
    lay_out_wav (input, layout);
  else if (format == plug_format_find ("plm"))
    layout->method = PLUG_METHOD_COLUMNS;
  return original;
}
