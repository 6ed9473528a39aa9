#include "codec/delta/window.h"

#include <string.h>

void
plug_window_init (PlugWindow *window, guint n_properties)
{
  *window = (PlugWindow){ .n_properties = n_properties };
  for (guint i = 0; i < PLUG_WINDOW_SIZE; i++)
    window->frames[i] = g_new0 (PlugGridPoint, n_properties + 1);
}

void
plug_window_clear (PlugWindow *window)
{
  for (guint i = 0; i < PLUG_WINDOW_SIZE; i++)
    g_free (window->frames[i]);
}

void
plug_window_add (PlugWindow *window, const PlugGridPoint *points)
{
  PlugGridPoint *oldest = window->frames[PLUG_WINDOW_SIZE - 1];

  for (guint i = PLUG_WINDOW_SIZE - 1; i > 0; i--)
    window->frames[i] = window->frames[i - 1];
  window->frames[0] = memcpy (oldest, points, window->n_properties * sizeof *points);
  window->n_frames = MIN (window->n_frames + 1, PLUG_WINDOW_SIZE);
}

static void
widen (PlugWidths *widths, const PlugGridPoint *known, const PlugGridPoint *point)
{
  for (guint i = 0; i < G_N_ELEMENTS (point->counts); i++) {
    int *width = i == 2 && point->twist != 0 ? &widths->twist : &widths->main;
    gint64 difference = (gint64) point->counts[i] - known->counts[i];

    while (ABS (difference) >> *width != 0)
      ++*width;
  }
}

PlugWidths
plug_get_full_widths (const PlugGridPoint *point)
{
  PlugWidths widths = { 0, 0 };

  widen (&widths, &(PlugGridPoint){ 0 }, point);
  return widths;
}

PlugWidths
plug_window_get_widths (const PlugWindow *window, guint property, const PlugGridPoint *point)
{
  PlugWidths widths = { 0, 0 };

  for (guint i = 0; i < window->n_frames; i++) {
    const PlugGridPoint *known = &window->frames[i][property];

    if (!plug_grid_is_same (known, point) || known->still != point->still)
      return (PlugWidths){ PLUG_WIDTH_NONE, 0 };
    widen (&widths, known, point);
  }
  return widths;
}

gboolean
plug_window_has_still (const PlugWindow *window, guint property)
{
  for (guint i = 0; i < window->n_frames; i++) {
    if (window->frames[i][property].still)
      return TRUE;
  }
  return FALSE;
}
