/* Values as labelled bars. Each bar's range starts as 0 to 1, and grows to hold what it has seen.
 */
#pragma once

#include "lettering.h"
#include "model/header.h"

typedef struct _PlugBars PlugBars;

/* Bars for the values that are not @claimed, by property, or NULL if there are none. */
PlugBars *plug_bars_new (const PlugHeader *header, const gboolean *claimed);
void plug_bars_free (PlugBars *bars);

/* @line is the height of a line of text, in pixels. Of bars that do not fit, only the number is
 * shown. */
void plug_bars_draw (PlugBars *bars, cairo_t *cr, PlugLettering *lettering, PlugBox box,
    double line, const float *frame);
