/* A key in a file, where the list of processes does not show it. */
#pragma once

#include <glib.h>

/* The text of the file at @path, without the line break that ends it. No error quotes it. */
char *plug_key_file_read (const char *path, GError **error);
