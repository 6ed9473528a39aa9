/* Lines of text, in any script. */
#pragma once

#include "paint.h"

typedef enum {
  PLUG_ALIGN_LEFT,
  PLUG_ALIGN_CENTER,
  PLUG_ALIGN_RIGHT,
} PlugAlign;

/* The fonts, and the lines that have been laid out. One thread uses it at a time. */
typedef struct _PlugLettering PlugLettering;

PlugLettering *plug_lettering_new (void);
void plug_lettering_free (PlugLettering *lettering);

/* Writes one line in @box, at a size to suit its height. What does not fit is cut short. */
void plug_lettering_draw (PlugLettering *lettering, cairo_t *cr, PlugBox box, PlugAlign align,
    PlugColor color, const char *text);
