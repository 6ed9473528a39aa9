/* Units of length, as tables name them. */
#pragma once

#include <glib.h>

/* Metres in a unit of length such as "mm" or "Meters", or 0 for any other @unit. */
double plug_length_unit_size (const char *unit);
