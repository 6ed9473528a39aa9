/* What a reader guessed of a file, as the options that would have it read in the same way. An exact
 * .plm keeps them, so that it plays the same after Plug's guessing has changed. */
#pragma once

#include "formats/format.h"

/* Whether a reader of @format may guess what can be kept. */
gboolean plug_format_guesses (const PlugFormat *format);

/* The value of @option, which has `metadata`, with which the stream of @header was read; or NULL if
 * that is not known. @header may be NULL, for one that states nothing. */
char *plug_guess_dup_from_header (const PlugOption *option, const PlugHeader *header);

/* Adds to @stored, the options of a PlugOriginal, what was guessed in opening @source with them. */
void plug_guesses_store (const PlugFormat *format, const PlugSource *source, GHashTable *stored);

/* The value of the option @name in @stored, whether it was given or guessed; or NULL. */
const char *plug_guesses_lookup (GHashTable *stored, const char *name);

/* If @source was read otherwise than the guesses in @options say, makes options of those and
 * returns TRUE. @options owns its strings. */
gboolean plug_guesses_enforce (
    const PlugFormat *format, const PlugSource *source, GHashTable *options);
