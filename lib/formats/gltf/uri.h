/* What the URIs in a glTF file stand for.
 *
 * A file from a stranger must not make Plug read the user's other files, which an export could then
 * pass on. So a URI is either `data:`, or a plain file in or below the glTF file's own folder. */
#pragma once

#include "plm/input.h"

/* As plug_input_init_file(), but an exact .plm gives the file that it stores. */
gboolean plug_gltf_open_file (PlugPlmInput *input, const char *path, GError **error);

/* These fail rather than take the @n_loaded bytes that a glTF file has cost so far past
 * PLUG_MAX_GLTF_SIZE. @folder may be NULL. */
GBytes *plug_gltf_uri_load (const char *uri, const char *folder, gsize n_loaded, GError **error);
GBytes *plug_gltf_read_file (const char *path, gsize n_loaded, GError **error);

/* Fails if a glTF file and those that it names are @size bytes, and that is too many. */
gboolean plug_gltf_check_size (guint64 size, GError **error);

/* The real path of the file that @uri names, if that exists and may be read. Errors name @uri. */
char *plug_gltf_uri_resolve (const char *uri, const char *folder, GError **error);
