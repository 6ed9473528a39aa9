/* Telling namesakes apart: the second NAME becomes NAME#2. */
#pragma once

#include <glib.h>

/* An empty set of names, for plug_unique_name(). */
GHashTable *plug_name_set_new (void);

/* Adds to @taken the first of @name, NAME#2, NAME#3... that it lacks, and returns that name, which
 * @taken owns. */
const char *plug_unique_name (GHashTable *taken, const char *name);
