/* An output that appears under its name only when it is complete. */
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
} CliOutfile;

CliOutfile *cli_outfile_open (const char *path, gboolean may_replace, GError **error);

/* Removes what was written, unless it has been given its name. */
void cli_outfile_free (CliOutfile *file);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CliOutfile, cli_outfile_free)

/* A file is written in one of these two ways. */
void cli_outfile_append_sink (CliOutfile *file, CliPipeline *pipeline, GstElement *tail);
gboolean cli_outfile_write (CliOutfile *file, GBytes *bytes, GError **error);

/* Waits until the disk has it all. @size is 0 for a pipe or device. */
gboolean cli_outfile_sync (CliOutfile *file, guint64 *size, GError **error);

gboolean cli_outfile_give_name (CliOutfile *file, GError **error);

/* Whether two paths lead to one regular file, which need not exist yet. */
gboolean cli_is_same_file (const char *a, const char *b);
