/* Printing the rows of a BVH file. */
#pragma once

#include <glib.h>

typedef struct _PlugBvhRowPrinter PlugBvhRowPrinter;

PlugBvhRowPrinter *plug_bvh_row_printer_new (void);
void plug_bvh_row_printer_free (PlugBvhRowPrinter *printer);

/* These two add a channel, before the first row. Its value for each row is read from the pointer.
 */

void plug_bvh_row_printer_add_angle (PlugBvhRowPrinter *printer, const double *degrees);

/* A position or a scale: the shortest decimal d for which (d + @origin) x @unit is the float. */
void plug_bvh_row_printer_add_float (
    PlugBvhRowPrinter *printer, const float *value, double origin, double unit);

gboolean plug_bvh_row_printer_has_channels (const PlugBvhRowPrinter *printer);

/* Appends a line. There must be a channel. */
void plug_bvh_row_printer_print (PlugBvhRowPrinter *printer, GString *out);
