/* Telling the format of a file, and opening it. */
#pragma once

#include "formats/format.h"

/* Goes by what @input begins with, and then by the extension of @path, which may be NULL.
 * @encoding is as for plug_text_new(). Sets @format to NULL if nothing fits, and @certainty, unless
 * that is NULL. Fails for an empty file, and for a known format that Plug does not read. */
gboolean plug_format_detect (const PlugPlmInput *input, const char *path, const char *encoding,
    const PlugFormat **format, PlugProbeResult *certainty, GError **error);

/* Takes @input, even on failure, and reads enough to know the streams. @name is for a stream that
 * the file does not name, or NULL for the file's own name. @options is as for
 * plug_format_new_reader(), and is kept.
 *
 * An exact .plm gives the source of the file that it stores, with that file's name and options.
 * @name and @options overrule them. */
PlugSource *plug_source_open (const PlugFormat *format, const PlugPlmInput *input, const char *name,
    GHashTable *options, GError **error);

/* The same, but it does not take @input, which must outlive the source. */
PlugSource *plug_source_open_borrowed (const PlugFormat *format, const PlugPlmInput *input,
    const char *name, GHashTable *options, GError **error);

/* As plug_source_open(), for what plug_exact_input_unwrap() has left in @input, and returned as
 * @exact. */
PlugSource *plug_source_open_stored (PlugExactFile *exact, const PlugPlmInput *input,
    const char *name, GHashTable *options, GError **error);

/* For a stream that the file in @input does not name. Of a stored file, it is from the stored name.
 */
char *plug_input_dup_stream_name (const PlugPlmInput *input, const char *otherwise);

/* The name of the file without its folder and extension, in UTF-8. */
char *plug_path_dup_stream_name (const char *path);
