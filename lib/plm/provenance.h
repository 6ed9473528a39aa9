/* What a .plm records of a file from which it was converted. */
#pragma once

#include "base/digest.h"

typedef struct {
  /* In UTF-8. One that is read from a file may be empty, or hold slashes. */
  char *name;
  char sha256[PLUG_SHA256_DIGITS + 1]; /* hexadecimal */

  /* Earlier versions recorded none of the rest. formats/trace.h works around that. */

  /* As "bvh" or, with a variant, "csv/tab". NULL for a file that only holds another's data. */
  char *format;
  GStrv streams;       /* the names of those that it gave. NULL if no other source gave any. */
  gboolean has_status; /* whether the next two are known */
  gint64 modified;     /* microseconds since 1970 */
  guint mode;          /* permissions */
  /* A salvage is a take that was converted from a damaged .plm. There, sha256 is that of the
   * damaged file, and this is the source's. Otherwise it is "". */
  char original_sha256[PLUG_SHA256_DIGITS + 1];
} PlugPlmSource;

/* Fills in @source, which is all zeros. FALSE if @sha256 is not 64 hexadecimal digits. */
gboolean plug_plm_source_init (PlugPlmSource *source, const char *name, const char *sha256);
void plug_plm_source_clear (PlugPlmSource *source);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PlugPlmSource, plug_plm_source_clear)

PlugPlmSource plug_plm_source_copy (const PlugPlmSource *source);

static inline gboolean
plug_plm_source_is_salvaged (const PlugPlmSource *source)
{
  return source->original_sha256[0] != '\0';
}

/* The hash of the file that has the name of @source, even in a salvage. */
const char *plug_plm_source_get_original_sha256 (const PlugPlmSource *source);

/* As an item of plumemux's `sources`: "SHA256,format=bvh,stream=t1 t1.bvh". */
char *plug_plm_source_to_text (const PlugPlmSource *source);
gboolean plug_plm_source_parse (PlugPlmSource *source, const char *text);
