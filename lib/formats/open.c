#include "formats/open.h"

#include "base/error.h"
#include "formats/parsed-source.h"
#include "formats/unread.h"

#include <string.h>

gboolean
plug_format_detect (const PlugPlmInput *input, const char *path, const char *encoding,
    const PlugFormat **format, PlugProbeResult *certainty, GError **error)
{
  gsize size = MIN (input->size, PLUG_PROBE_SIZE);
  g_autofree guint8 *top = g_malloc (size);
  PlugProbeResult result;

  if (size == 0)
    return plug_fail (error, PLUG_ERROR_INVALID, "the file is empty");
  if (!plug_plm_input_read_all (input, 0, top, size, error))
    return FALSE;
  *format = plug_format_probe (top, size, encoding, &result);

  const char *unread = result < PLUG_PROBE_CERTAIN ? plug_format_name_unread (top, size) : NULL;

  if (unread != NULL)
    return plug_fail (
        error, PLUG_ERROR_UNSUPPORTED, "this is %s, which Plug does not read", unread);
  /* The reader that its name suggests can best say what is wrong with it. */
  if (*format == NULL && path != NULL)
    *format = plug_format_for_path (path);
  if (certainty != NULL)
    *certainty = result;
  return TRUE;
}

PlugSource *
plug_source_open (const PlugFormat *format, const PlugPlmInput *input, const char *name,
    GHashTable *options, GError **error)
{
  return format->open != NULL ? format->open (input, name, error)
                              : plug_parsed_source_open (format, input, name, options, error);
}

char *
plug_path_dup_stream_name (const char *path)
{
  char *name = g_filename_display_basename (path);
  char *dot = strrchr (name, '.');

  if (dot != NULL && dot != name)
    *dot = '\0';
  return name;
}
