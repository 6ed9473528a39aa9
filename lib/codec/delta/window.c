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

/* Has its highest set bit where the widest of the differences, in two's complement, has its sign.
 */
static guint32
spread_between (const PlugGridPoint *known, const PlugGridPoint *point)
{
  guint32 spread = 0;

  for (guint i = 0; i < G_N_ELEMENTS (point->counts); i++) {
    guint32 difference = (guint32) point->counts[i] - (guint32) known->counts[i];

    spread |= difference << 1 ^ (0 - (difference >> 31));
  }
  return spread;
}

static int
width_of (guint32 spread)
{
  return spread != 0 ? (int) g_bit_storage (spread) : 0;
}

int
plug_width_between (const PlugGridPoint *known, const PlugGridPoint *point)
{
  return width_of (spread_between (known, point));
}

int
plug_window_get_width (const PlugWindow *window, guint property, const PlugGridPoint *point)
{
  guint32 spread = 0;

  for (guint i = 0; i < window->n_frames; i++) {
    const PlugGridPoint *known = &window->frames[i][property];

    if (known->level != point->level || known->still != point->still)
      return PLUG_WIDTH_NONE;
    spread |= spread_between (known, point);
  }
  return width_of (spread);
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
