#include "paint.h"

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
