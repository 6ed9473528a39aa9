/* What an exact .plm says of the file that it stores: a `plug.Original`.
 *
 * The file's content is the file itself. Only a PLUME recording differs: its content is its
 * records, which come back in an LZ4 frame of the same kind, but not of the same bytes. */
#pragma once

#include "base/digest.h"
#include "plm/sample.h"

typedef struct {
  /* As its file system had it, so perhaps not UTF-8; or NULL. One that is read from a file cannot
   * be trusted: it may be empty, or hold slashes. */
  char *name;
  char *format;        /* as "bvh", or NULL if it is in none that Plug reads */
  GHashTable *options; /* for its reader: values as text by name. It owns both. */
  gboolean has_status; /* whether the next two are known */
  gint64 modified;     /* microseconds since 1970 */
  guint mode;          /* permissions */

  /* The packer fills in the rest. */
  PlugDigest content;
  PlugDigest file;
  GBytes *lz4_header; /* of the frame around the content, or NULL */
} PlugOriginal;

PlugOriginal *plug_original_new (void);
void plug_original_free (PlugOriginal *original);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugOriginal, plug_original_free)

GBytes *plug_original_to_record (const PlugOriginal *original);
PlugOriginal *plug_original_parse (const PlugPlmSample *sample, GError **error);
