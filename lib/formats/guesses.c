#include "formats/guesses.h"

#include "base/containers.h"

/* A guess is not stored as a plain option, since a reader states an option that it is given in the
 * header, and does not print it. */
#define PREFIX "guessed-"

gboolean
plug_format_guesses (const PlugFormat *format)
{
  PLUG_FOR_OPTIONS (option, &format->read_options) {
    if (option->metadata != NULL)
      return TRUE;
  }
  return FALSE;
}

char *
plug_guess_dup_from_header (const PlugOption *option, const PlugHeader *header)
{
  const char *text = header != NULL ? plug_header_get_metadata (header, option->metadata) : NULL;

  if (text != NULL)
    return plug_option_normalise (option, text, NULL);
  /* A header leaves out the usual choice, which is the one after "auto". */
  return option->type == PLUG_OPTION_CHOICE ? g_strdup (option->choices[1].name) : NULL;
}

/* The value that @source was read with, or NULL if @option has no part in that. */
static char *
dup_taken (const PlugSource *source, const PlugOption *option)
{
  if (option->metadata == NULL || plug_source_why_ignored (source, option->name) != NULL)
    return NULL;
  PLUG_FOR_POINTERS (const PlugSourceStream, stream, source->streams) {
    if (plug_header_get_metadata (stream->header, option->metadata) != NULL)
      return plug_guess_dup_from_header (option, stream->header);
  }
  return plug_guess_dup_from_header (option, NULL);
}

void
plug_guesses_store (const PlugFormat *format, const PlugSource *source, GHashTable *stored)
{
  PLUG_FOR_OPTIONS (option, &format->read_options) {
    char *taken = g_hash_table_contains (stored, option->name) ? NULL : dup_taken (source, option);

    if (taken != NULL)
      g_hash_table_insert (stored, g_strconcat (PREFIX, option->name, NULL), taken);
  }
}

const char *
plug_guesses_lookup (GHashTable *stored, const char *name)
{
  g_autofree char *key = g_strconcat (PREFIX, name, NULL);

  return g_hash_table_lookup (stored, g_hash_table_contains (stored, name) ? name : key);
}

gboolean
plug_guesses_enforce (const PlugFormat *format, const PlugSource *source, GHashTable *options)
{
  gboolean differs = FALSE;

  /* The first pass compares. One guess depends on another, so the second sets them all. */
  for (guint pass = 0; pass <= (guint) differs; pass++) {
    PLUG_FOR_OPTIONS (option, &format->read_options) {
      g_autofree char *key = g_strconcat (PREFIX, option->name, NULL);
      g_autofree char *taken = dup_taken (source, option);
      const char *guessed = g_hash_table_lookup (options, key);

      differs |= guessed != NULL && g_strcmp0 (guessed, taken) != 0;
      if (guessed != NULL && pass == 1)
        g_hash_table_insert (options, g_strdup (option->name), g_strdup (guessed));
    }
  }
  return differs;
}
