#include "bars.h"

#include "model/origin.h"

#include <math.h>

#define MAX_BARS 512

/* In lines of text. */
#define MIN_COLUMN_WIDTH 9
#define ROW_HEIGHT 1.45
#define MAX_ZOOM 2.0

typedef struct {
  char *label;
  guint offset;
  double low;
  double high;
  double origin;
} Bar;

struct _PlugBars {
  guint n_values;
  guint n_bars;
  Bar bars[MAX_BARS];
};

static gboolean
needs_bar (const PlugHeader *header, int index)
{
  const PlugProperty *property = &header->properties[index];
  const PlugNode *node = property->node != PLUG_NONE ? &header->nodes[property->node] : NULL;

  return !plug_kind_is_motion (property->kind) &&
      (node == NULL || (node->active != index && node->moving_parent != index));
}

PlugBars *
plug_bars_new (const PlugHeader *header, const gboolean *claimed)
{
  g_autofree PlugBars *bars = g_new0 (PlugBars, 1);
  g_autofree double *origins = plug_header_dup_origins (header);

  for (int i = 0; i < (int) header->n_properties; i++) {
    if (!claimed[i] && needs_bar (header, i) && bars->n_values++ < MAX_BARS)
      bars->bars[bars->n_bars++] =
          (Bar){ plug_header_dup_property_name (header, i), header->properties[i].offset, 0, 1,
            origins != NULL ? origins[header->properties[i].offset] : 0 };
  }
  return bars->n_bars > 0 ? g_steal_pointer (&bars) : NULL;
}

void
plug_bars_free (PlugBars *bars)
{
  for (guint i = 0; i < bars->n_bars; i++)
    g_free (bars->bars[i].label);
  g_free (bars);
}

/* The least power of ten that holds @value, and at least 1. Weights overshoot 1 a little. */
static double
round_up (double value)
{
  return value < 1.2 ? fmax (value, 1) : pow (10, ceil (log10 (value)));
}

static void
draw_bar (Bar *bar, cairo_t *cr, PlugLettering *lettering, PlugBox text, double value)
{
  PlugBox track = { text.x, text.y + text.height, text.width, ceil (text.height / 5) };
  PlugBox label = { text.x, text.y, text.width - 2.9 * text.height, text.height };
  char number[G_ASCII_DTOSTR_BUF_SIZE];

  g_ascii_formatd (number, sizeof number,
      fabs (value) < 10        ? "%.3f"
          : fabs (value) < 1e4 ? "%.1f"
                               : "%.0e",
      value);
  plug_lettering_draw (lettering, cr, label, PLUG_ALIGN_LEFT, PLUG_COLOR_BRIGHT, bar->label);
  plug_lettering_draw (
      lettering, cr, text, PLUG_ALIGN_RIGHT, PLUG_COLOR_FAINT, isnan (value) ? "-" : number);
  plug_paint_box (cr, track, PLUG_COLOR_FLOOR, 1);
  if (!isfinite (value))
    return;

  if (value < bar->low)
    bar->low = -round_up (-value);
  if (value > bar->high)
    bar->high = round_up (value);

  double scale = track.width / (bar->high - bar->low);

  track.x -= bar->low * scale;
  track.width = value * scale;
  plug_paint_box (cr, track, value < 0 ? PLUG_COLOR_RIGHT : PLUG_COLOR_LEFT, 1);
}

void
plug_bars_draw (PlugBars *bars, cairo_t *cr, PlugLettering *lettering, PlugBox box, double line,
    const float *frame)
{
  /* A few bars grow to use the room. */
  double zoom = fmin (box.height / (bars->n_bars * ROW_HEIGHT), box.width / 16) / line;

  line = floor (line * CLAMP (zoom, 1, MAX_ZOOM));

  double row_height = round (ROW_HEIGHT * line);
  guint n_rows = (guint) fmax (box.height / row_height, 0);
  guint max_columns = (guint) fmax (box.width / (MIN_COLUMN_WIDTH * line), 1);

  if (n_rows == 0)
    return;

  guint n_columns = MIN ((bars->n_values + n_rows - 1) / n_rows, max_columns);
  guint n_places = MIN (n_rows * n_columns, bars->n_bars);
  guint n_shown = n_places < bars->n_values ? n_places - 1 : n_places;
  double column_width = floor ((box.width + line) / n_columns);

  for (guint i = 0; i < n_places; i++) {
    guint column = i / n_rows;
    PlugBox text = { box.x + column * column_width, box.y + (i % n_rows) * row_height,
      column_width - line, line };

    if (i < n_shown) {
      draw_bar (
          &bars->bars[i], cr, lettering, text, bars->bars[i].origin + frame[bars->bars[i].offset]);
    } else {
      g_autofree char *more = g_strdup_printf ("and %u more", bars->n_values - n_shown);

      plug_lettering_draw (lettering, cr, text, PLUG_ALIGN_LEFT, PLUG_COLOR_FAINT, more);
    }
  }
}
