/* The content of the file that an exact .plm stores, as an input that can seek.
 *
 * It decodes pieces on demand and keeps a few. Several threads may read it at once, if they may
 * read the .plm. A piece that is missing or does not decode is a loss: see plm/input.h. */
#pragma once

#include "exact/file.h"

/* @input has the path of the .plm, so that a file finds those that it refers to beside that. */
void plug_exact_input_init (PlugPlmInput *input, PlugExactFile *file);

/* NULL for any other input. */
PlugExactFile *plug_exact_input_get_file (const PlugPlmInput *input);

/* Replaces @input, an exact .plm, by the content of the file that it stores. While that is an exact
 * .plm too, it goes further in. Returns the outermost. On failure @input has been cleared. */
PlugExactFile *plug_exact_input_unwrap (PlugPlmInput *input, GError **error);

/* The place of the span that holds byte @offset of the content. There must be one. */
guint plug_exact_file_find_span (const PlugExactFile *file, guint64 offset);
