/* A file that the command writes. One that has a name is locked against other writers. */
#pragma once

#include "common/pipeline.h"

/* The name that stands for standard output. */
#define CLI_STANDARD_OUTPUT "-"

typedef struct {
  char *path;         /* as the user gave it */
  char *partial;      /* where it is written until it has its name */
  gboolean is_direct; /* a pipe or device, which has no partial file */

  /* Private. */
  char *target;
  int fd;
  gboolean may_replace;
  gboolean is_in_tree;
  gboolean may_unlock;
  gboolean is_unwanted; /* created in place but not yet begun, so freeing removes it */
} CliOutfile;

typedef enum {
  CLI_OUTFILE_PARTIAL,  /* for a conversion: it gets its name only when it is complete */
  CLI_OUTFILE_IN_PLACE, /* for a recording, which has its name from the start */
  CLI_OUTFILE_CLOSED,   /* only a name, for a plan that is not carried out */
} CliOutfileMode;

CliOutfile *cli_outfile_open (
    const char *path, CliOutfileMode mode, gboolean may_replace, GError **error);

/* For mirror.h. It is written at @partial, where only its owner can read it, and it replaces a link
 * rather than follow it. With @may_unlock, a read-only folder is made writable. */
CliOutfile *cli_outfile_open_in_tree (const char *path, const char *partial, gboolean may_replace,
    gboolean may_unlock, GError **error);

/* Empties a file that is in place, and syncs its name. Until then nothing that exists is changed.
 */
gboolean cli_outfile_begin (CliOutfile *file, GError **error);

/* Removes what was written, unless it has been given its name or begun in place. */
void cli_outfile_free (CliOutfile *file);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CliOutfile, cli_outfile_free)

/* A file is written in one of these two ways. */
void cli_outfile_append_sink (CliOutfile *file, CliPipeline *pipeline, GstElement *tail);
gboolean cli_outfile_write (CliOutfile *file, GBytes *bytes, GError **error);

/* The same, as a PlugPlmWriteFunc. */
gboolean cli_outfile_write_func (GBytes *bytes, gpointer file, GError **error);

/* Leaves a hole of @size zeros in a partial file. */
gboolean cli_outfile_skip (CliOutfile *file, guint64 size, GError **error);

/* Empties a partial file, to write it again. */
gboolean cli_outfile_rewind (CliOutfile *file, GError **error);

/* Waits until the disk has it all. @size is 0 for a pipe or device. */
gboolean cli_outfile_sync (CliOutfile *file, guint64 *size, GError **error);

/* After that, this makes reading the file come from the disk and not from memory. */
void cli_outfile_drop_cache (CliOutfile *file);

/* Names all of @files, so that a power cut cannot undo it, or else leaves no new name. */
gboolean cli_outfiles_give_names (const GPtrArray *files, GError **error);
gboolean cli_outfile_give_name (CliOutfile *file, GError **error);

/* Whether two paths lead to one regular file, which need not exist yet. */
gboolean cli_is_same_file (const char *a, const char *b);
