#include "codec/delta/history.h"

#include <string.h>

void
plug_delta_history_init (PlugDeltaHistory *history, guint n_properties)
{
  *history = (PlugDeltaHistory){ .n_properties = n_properties };
  for (guint i = 0; i < PLUG_DELTA_HISTORY_SIZE; i++)
    history->frames[i] = g_new0 (PlugGridPoint, n_properties + 1);
}

void
plug_delta_history_clear (PlugDeltaHistory *history)
{
  for (guint i = 0; i < PLUG_DELTA_HISTORY_SIZE; i++)
    g_free (history->frames[i]);
}

void
plug_delta_history_add (PlugDeltaHistory *history, const PlugGridPoint *points)
{
  PlugGridPoint *oldest = history->frames[PLUG_DELTA_HISTORY_SIZE - 1];

  for (guint i = PLUG_DELTA_HISTORY_SIZE - 1; i > 0; i--)
    history->frames[i] = history->frames[i - 1];
  history->frames[0] = memcpy (oldest, points, history->n_properties * sizeof *points);
  history->n_frames = MIN (history->n_frames + 1, PLUG_DELTA_HISTORY_SIZE);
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
plug_delta_history_get_widths (
    const PlugDeltaHistory *history, guint property, const PlugGridPoint *point)
{
  PlugWidths widths = { 0, 0 };

  for (guint i = 0; i < history->n_frames; i++) {
    const PlugGridPoint *known = &history->frames[i][property];

    if (!plug_grid_is_same (known, point) || known->still != point->still)
      return (PlugWidths){ PLUG_WIDTH_NONE, 0 };
    widen (&widths, known, point);
  }
  return widths;
}

gboolean
plug_delta_history_has_still (const PlugDeltaHistory *history, guint property)
{
  for (guint i = 0; i < history->n_frames; i++) {
    if (history->frames[i][property].still)
      return TRUE;
  }
  return FALSE;
}
