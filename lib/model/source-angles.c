#include "model/source-angles.h"

#include "base/containers.h"
#include "base/units.h"

#define MAX_TRIMMED ((gint64) PLUG_MAX_TIME / 2)

gboolean
plug_source_rows_parse (const PlugHeader *header, PlugSourceRows *rows)
{
  const char *text = plug_header_get_metadata (header, PLUG_SOURCE_ANGLES);
  g_auto (GStrv) words = g_strsplit (text != NULL ? text : "", " ", 3);
  guint64 rate_n;
  guint64 rate_d;

  if (g_strv_length (words) != 3 ||
      !g_ascii_string_to_unsigned (words[0], 10, 1, G_MAXINT, &rate_n, NULL) ||
      !g_ascii_string_to_unsigned (words[1], 10, 1, G_MAXINT, &rate_d, NULL))
    return FALSE;
  *rows = (PlugSourceRows){ (guint) rate_n, (guint) rate_d, 0 };
  return g_ascii_string_to_signed (words[2], 10, -MAX_TRIMMED, MAX_TRIMMED, &rows->trimmed, NULL);
}

gboolean
plug_source_angles_has_key (const char *key)
{
  return g_str_equal (key, PLUG_SOURCE_ANGLES) || g_str_has_prefix (key, PLUG_SOURCE_ANGLES "/");
}

void
plug_source_rows_store (PlugSourceRows rows, PlugHeader *header)
{
  g_autofree char *text =
      g_strdup_printf ("%u %u %" G_GINT64_FORMAT, rows.rate_n, rows.rate_d, rows.trimmed);

  plug_header_set_metadata (header, PLUG_SOURCE_ANGLES, text);
}

void
plug_source_angles_trim (PlugHeader *header, gint64 time)
{
  PlugSourceRows rows;

  if (!plug_source_rows_parse (header, &rows))
    return;
  rows.trimmed += CLAMP (time, -MAX_TRIMMED, MAX_TRIMMED);
  plug_source_rows_store (rows, header);
}

PlugHeader *
plug_header_dup_without_angles (const PlugHeader *header)
{
  PlugHeader *copy = plug_header_copy (header);

  PLUG_FOR_TREE (entry, header->metadata) {
    if (plug_source_angles_has_key (g_tree_node_key (entry)))
      plug_header_set_metadata (copy, g_tree_node_key (entry), NULL);
  }
  /* Sealing cannot fail, since the original was sealed. */
  plug_header_seal (copy, NULL);
  return copy;
}
