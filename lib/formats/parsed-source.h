/* The source for a format that has a PlugReader, which parses a file from top to bottom.
 *
 * Where frames come as the file is parsed, as in BVH, opening stops at the first, and each reader
 * parses the file for itself. Where none comes until all of it is parsed, as in a table, opening
 * keeps the frames, and readers share those.
 *
 * The text in an exact .plm comes in pieces that say how many rows they have. So a parser can go on
 * after one that is lost, and that of BVH can seek to one. */
#pragma once

#include "formats/format.h"

/* As plug_source_open(). */
PlugSource *plug_parsed_source_open (const PlugFormat *format, const PlugPlmInput *input,
    const char *name, GHashTable *options, GError **error);
