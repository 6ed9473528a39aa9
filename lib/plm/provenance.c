#include "plm/provenance.h"

#include <string.h>

#define PERMISSIONS 0777

static gboolean
parse_sha256 (char *digits, const char *text)
{
  if (strlen (text) != PLUG_SHA256_DIGITS ||
      strspn (text, "0123456789abcdefABCDEF") != PLUG_SHA256_DIGITS)
    return FALSE;
  for (gsize i = 0; i < PLUG_SHA256_DIGITS; i++)
    digits[i] = g_ascii_tolower (text[i]);
  return TRUE;
}

gboolean
plug_plm_source_init (PlugPlmSource *source, const char *name, const char *sha256)
{
  if (!parse_sha256 (source->sha256, sha256))
    return FALSE;
  source->name = g_utf8_make_valid (name, -1);
  return TRUE;
}

void
plug_plm_source_clear (PlugPlmSource *source)
{
  g_free (source->name);
  g_free (source->format);
  g_strfreev (source->streams);
  *source = (PlugPlmSource){ 0 };
}

PlugPlmSource
plug_plm_source_copy (const PlugPlmSource *source)
{
  PlugPlmSource copy = *source;

  copy.name = g_strdup (source->name);
  copy.format = g_strdup (source->format);
  copy.streams = g_strdupv (source->streams);
  return copy;
}

const char *
plug_plm_source_get_original_sha256 (const PlugPlmSource *source)
{
  return plug_plm_source_is_salvaged (source) ? source->original_sha256 : source->sha256;
}

static void
append_field (GString *text, const char *key, const char *value)
{
  g_string_append_printf (text, ",%s=", key);
  g_string_append_uri_escaped (text, value, "/#", TRUE);
}

char *
plug_plm_source_to_text (const PlugPlmSource *source)
{
  GString *text = g_string_new (source->sha256);

  if (source->format != NULL)
    append_field (text, "format", source->format);
  for (char **name = source->streams; name != NULL && *name != NULL; name++)
    append_field (text, "stream", *name);
  if (source->has_status)
    g_string_append_printf (
        text, ",modified=%" G_GINT64_FORMAT ",mode=%o", source->modified, source->mode);
  if (plug_plm_source_is_salvaged (source))
    append_field (text, "original", source->original_sha256);
  g_string_append_printf (text, " %s", source->name);
  return g_string_free (text, FALSE);
}

static gboolean
parse_field (PlugPlmSource *source, GStrvBuilder *streams, const char *field)
{
  const char *equals = strchr (field, '=');
  g_autofree char *value = equals != NULL ? g_uri_unescape_string (equals + 1, NULL) : NULL;
  guint64 mode = 0;

  if (value == NULL || !g_utf8_validate (value, -1, NULL))
    return FALSE;
  if (g_str_has_prefix (field, "format=") && source->format == NULL) {
    source->format = g_steal_pointer (&value);
  } else if (g_str_has_prefix (field, "stream=")) {
    g_strv_builder_add (streams, value);
  } else if (g_str_has_prefix (field, "original=")) {
    return parse_sha256 (source->original_sha256, value);
  } else if (g_str_has_prefix (field, "modified=")) {
    return g_ascii_string_to_signed (value, 10, G_MININT64, G_MAXINT64, &source->modified, NULL);
  } else {
    source->has_status = g_str_has_prefix (field, "mode=") &&
        g_ascii_string_to_unsigned (value, 8, 0, PERMISSIONS, &mode, NULL);
    source->mode = (guint) mode;
    return source->has_status;
  }
  return TRUE;
}

gboolean
plug_plm_source_parse (PlugPlmSource *source, const char *text)
{
  const char *space = strchr (text, ' ');
  g_autofree char *head = g_strndup (text, space != NULL ? (gsize) (space - text) : 0);
  g_auto (GStrv) fields = g_strsplit (head, ",", -1);
  g_autoptr (GStrvBuilder) streams = g_strv_builder_new ();

  if (fields[0] == NULL || !plug_plm_source_init (source, space + 1, fields[0]))
    return FALSE;
  for (char **field = fields + 1; *field != NULL; field++) {
    if (!parse_field (source, streams, *field)) {
      plug_plm_source_clear (source);
      return FALSE;
    }
  }
  source->streams = g_strv_builder_end (streams);
  if (source->streams[0] == NULL)
    g_clear_pointer (&source->streams, g_strfreev);
  return TRUE;
}
