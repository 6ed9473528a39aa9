#include "lettering.h"

#include <math.h>
#include <pango/pangocairo.h>

#define FONT_SHARE 0.68 /* of a line's height */
#define MAX_CHARACTERS 200

/* Enough for every label, and for the thousand numbers that a weight can show. */
#define MAX_LAYOUTS 2048

struct _PlugLettering {
  PangoContext *context;
  GHashTable *layouts; /* by size, width and text */
};

PlugLettering *
plug_lettering_new (void)
{
  PlugLettering *lettering = g_new0 (PlugLettering, 1);
  /* The default font map belongs to a thread, and an element may change threads. */
  g_autoptr (PangoFontMap) fonts = pango_cairo_font_map_new ();

  lettering->context = pango_font_map_create_context (fonts);
  lettering->layouts = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_object_unref);
  return lettering;
}

void
plug_lettering_free (PlugLettering *lettering)
{
  g_hash_table_unref (lettering->layouts);
  g_object_unref (lettering->context);
  g_free (lettering);
}

static char *
dup_printable (const char *text)
{
  GString *printable = g_string_new (NULL);

  for (guint i = 0; *text != '\0' && i < MAX_CHARACTERS; i++, text = g_utf8_next_char (text)) {
    gunichar character = g_utf8_get_char (text);

    g_string_append_unichar (printable, g_unichar_iscntrl (character) ? '?' : character);
  }
  return g_string_free (printable, FALSE);
}

static PangoLayout *
get_layout (PlugLettering *lettering, int size, int width, const char *text)
{
  g_autofree char *key = g_strdup_printf ("%d %d %s", size, width, text);
  PangoLayout *layout = g_hash_table_lookup (lettering->layouts, key);

  if (layout != NULL)
    return layout;

  g_autoptr (PangoFontDescription) font = pango_font_description_from_string ("sans-serif");
  g_autofree char *printable = dup_printable (text);

  pango_font_description_set_absolute_size (font, size);
  layout = pango_layout_new (lettering->context);
  pango_layout_set_font_description (layout, font);
  pango_layout_set_single_paragraph_mode (layout, TRUE);
  pango_layout_set_ellipsize (layout, PANGO_ELLIPSIZE_END);
  pango_layout_set_width (layout, width);
  pango_layout_set_text (layout, printable, -1);
  if (g_hash_table_size (lettering->layouts) == MAX_LAYOUTS)
    g_hash_table_remove_all (lettering->layouts);
  g_hash_table_insert (lettering->layouts, g_steal_pointer (&key), layout);
  return layout;
}

void
plug_lettering_draw (PlugLettering *lettering, cairo_t *cr, PlugBox box, PlugAlign align,
    PlugColor color, const char *text)
{
  double size = box.height * FONT_SHARE;
  PangoRectangle extents;

  if (size < 1 || box.width < size || *text == '\0')
    return;

  PangoLayoutLine *line =
      pango_layout_get_line_readonly (get_layout (lettering, pango_units_from_double (size),
                                          pango_units_from_double (box.width), text),
          0);

  /* Aligning the line here keeps right-to-left text in the same place as any other. */
  pango_layout_line_get_pixel_extents (line, NULL, &extents);
  plug_paint_color (cr, color, 1);
  cairo_move_to (cr, round (box.x + (box.width - extents.width) * align / 2),
      round (box.y + box.height / 2 + size * 0.36));
  pango_cairo_show_layout_line (cr, line);
  cairo_new_path (cr);
}
