/* Finding the files of a batch. */
#pragma once

#include "convert/settings.h"

typedef struct {
  char *path;
  /* Its name or the command line says that it is an input. Any other file is tried, and is left out
   * with a warning if it cannot be read, unless it is plainly a damaged input. */
  gboolean is_expected;
  gboolean is_named;   /* on the command line */
  const char *refusal; /* why it is left out without a try, or NULL */
} CliFile;

/* One take: the files of one folder whose names differ only in their extensions. */
typedef struct {
  GPtrArray *files;       /* of CliFile, with those that are expected first */
  char *output;           /* under --out-dir, at the path that the files have under their folder */
  char *fault;            /* why it cannot be converted, or NULL */
  const char *foreign_to; /* for another program's file: the format whose extension it has */

  /* Private. */
  GHashTable *claims;    /* the outputs of all entries */
  GHashTable *originals; /* the real paths of all inputs */
  gsize trusted_size;    /* links are followed in this many bytes of an output's path */
} CliEntry;

/* Returns a CliEntry for every take, and one for every file that is refused, in an order that is
 * the same on every machine. Those with no file that is expected come last, so that they do not
 * upset the balance of shards. */
GPtrArray *cli_list_archive (const CliSettings *settings, GError **error);

/* Where @stream goes if the take needs a file for each: into a folder with the take's name. Fails
 * if that is an input, or another take's output. */
char *cli_entry_dup_stream_output (const CliEntry *entry, const char *stream, GError **error);

/* The file that the entry's messages name. */
const CliFile *cli_entry_get_first (const CliEntry *entry);
