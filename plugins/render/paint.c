#include "paint.h"

#define FONT_SHARE 0.68 /* of a line's height */
#define MAX_CHARACTERS 80
#define ELLIPSIS "\u2026"

PlugColor
plug_color_mix (PlugColor a, PlugColor b, double fraction)
{
  return (PlugColor){ a.red + (b.red - a.red) * fraction, a.green + (b.green - a.green) * fraction,
    a.blue + (b.blue - a.blue) * fraction };
}

void
plug_paint_color (cairo_t *cr, PlugColor color, double alpha)
{
  cairo_set_source_rgba (cr, color.red, color.green, color.blue, alpha);
}

void
plug_paint_box (cairo_t *cr, PlugBox box, PlugColor color, double alpha)
{
  plug_paint_color (cr, color, alpha);
  cairo_rectangle (cr, box.x, box.y, box.width, box.height);
  cairo_fill (cr);
}

void
plug_paint_ellipse (cairo_t *cr, double x, double y, double radius_x, double radius_y)
{
  /* A scale of zero would put cairo in a state of error. */
  if (radius_x < 1e-6 || radius_y < 1e-6)
    return;
  cairo_save (cr);
  cairo_translate (cr, x, y);
  cairo_scale (cr, radius_x, radius_y);
  cairo_new_sub_path (cr);
  cairo_arc (cr, 0, 0, 1, 0, 2 * G_PI);
  cairo_restore (cr);
}

/* The first @n_characters of @text. cairo refuses some that cannot be printed. */
static char *
dup_printable (const char *text, glong n_characters)
{
  GString *printable = g_string_new (NULL);

  for (; *text != '\0' && n_characters-- > 0; text = g_utf8_next_char (text)) {
    gunichar character = g_utf8_get_char (text);

    g_string_append_unichar (printable, g_unichar_isprint (character) ? character : '?');
  }
  if (*text != '\0')
    g_string_append (printable, ELLIPSIS);
  return g_string_free (printable, FALSE);
}

void
plug_paint_text (cairo_t *cr, PlugBox box, PlugAlign align, PlugColor color, const char *text)
{
  double size = box.height * FONT_SHARE;
  glong n_characters = g_utf8_strlen (text, -1);

  cairo_set_font_size (cr, size);
  for (n_characters = MIN (n_characters, MAX_CHARACTERS); n_characters > 0;) {
    g_autofree char *shown = dup_printable (text, n_characters);
    cairo_text_extents_t extents;

    cairo_text_extents (cr, shown, &extents);
    if (extents.x_advance <= box.width) {
      plug_paint_color (cr, color, 1);
      cairo_move_to (cr, box.x + (box.width - extents.x_advance) * align / 2,
          box.y + box.height / 2 + size * 0.36);
      cairo_show_text (cr, shown);
      cairo_new_path (cr);
      return;
    }
    n_characters =
        MIN (n_characters - 1, (glong) ((double) n_characters * box.width / extents.x_advance));
  }
}
