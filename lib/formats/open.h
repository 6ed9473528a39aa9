/* Telling the format of a file, and opening it. */
#pragma once

#include "formats/format.h"

/* Goes by what @input begins with, and then by the extension of @path, which may be NULL.
 * @encoding is as for plug_text_new(). Sets @format to NULL if nothing fits, and @certainty, unless
 * that is NULL. Fails for an empty file, and for a known format that Plug does not read. */
gboolean plug_format_detect (const PlugPlmInput *input, const char *path, const char *encoding,
    const PlugFormat **format, PlugProbeResult *certainty, GError **error);

/* Takes @input, even on failure, and reads enough to know the streams. @name is for a stream that
 * the file does not name. @options is as for plug_format_new_reader(), and is kept. */
PlugSource *plug_source_open (const PlugFormat *format, const PlugPlmInput *input, const char *name,
    GHashTable *options, GError **error);

/* The name of the file without its folder and extension, in UTF-8. */
char *plug_path_dup_stream_name (const char *path);
