/* Describing a file that is to be stored exactly. */
#pragma once

#include "exact/cutter.h"
#include "exact/original.h"
#include "formats/format.h"
#include "formats/source.h"

/* The description of the file in @input, and in @layout what its content is likely to be. @format
 * is NULL for a file in none that Plug reads. @path, for its name, time and mode, may be NULL.
 * @options is as for plug_format_new_reader(). Those that @format has are kept, with what its
 * reader guesses. @opened may be NULL, or the file's source with those options, to save a pass. */
PlugOriginal *plug_original_describe (const PlugFormat *format, const PlugPlmInput *input,
    const char *path, GHashTable *options, const PlugSource *opened, PlugExactLayout *layout);
