/* An open exact .plm: one that stores another file. Threads may share it.
 * Errors do not name the file: the caller does that. */
#pragma once

#include "exact/original.h"
#include "exact/piece.h"
#include "plm/copy.h"

/* A piece, and where it is in the .plm. */
typedef struct {
  PlugPiece piece;
  /* It stands for all that is missing between two others, and has no method. Its rows are known
   * unless it is the last. */
  gboolean is_lost;
  guint64 block;
  guint64 record; /* how many undamaged records come before it */
} PlugExactSpan;

typedef struct _PlugExactBookmark PlugExactBookmark;

typedef struct {
  PlugPlmInput input;
  PlugOriginal *original;
  GArray *spans;     /* of PlugExactSpan. They cover the content, in order. */
  GPtrArray *faults; /* strings that say where the .plm is cut or damaged */
  /* Some piece that is there has failed to decode. Opening does not find this out. */
  _Atomic gboolean has_bad_piece;

  /* Private. */
  gboolean has_entry_points; /* reading can begin at the block of any piece */
  /* If not, where the last reading stopped, so that the next need not begin at the top; or NULL. */
  PlugExactBookmark *_Atomic bookmark;
} PlugExactFile;

/* Whether @input, which must be able to seek, is an exact .plm. Unless that is damaged, this reads
 * only its top. */
gboolean plug_exact_sniff (const PlugPlmInput *input);

/* The description alone, which is at the top unless that is damaged. */
PlugOriginal *plug_exact_read_original (const PlugPlmInput *input, GError **error);

/* Takes @input, even on failure. This reads all of it, but decodes nothing. */
PlugExactFile *plug_exact_file_open (const PlugPlmInput *input, GError **error);
PlugExactFile *plug_exact_file_ref (PlugExactFile *file);
void plug_exact_file_unref (PlugExactFile *file);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugExactFile, plug_exact_file_unref)

static inline const PlugExactSpan *
plug_exact_file_span (const PlugExactFile *file, guint place)
{
  return &g_array_index (file->spans, PlugExactSpan, place);
}

/* The content of one span. Fails if it is lost. */
GBytes *plug_exact_file_decode (const PlugExactFile *file, guint place, GError **error);

/* As plug_piece_may_have(), for the spans from @place on that are not lost. This reads them. */
gboolean plug_exact_file_may_have (const PlugExactFile *file, guint place, const char *characters);

/* Gives @write the bytes of the stored file, and checks their hash. If this fails, what was written
 * is not the file. @write may be NULL, only to check. Faults that lose no piece do not matter. */
gboolean plug_exact_file_restore (
    const PlugExactFile *file, PlugPlmWriteFunc write, gpointer user_data, GError **error);

/* Decodes and checks all of it, and compares it with the content of @other, byte for byte.
 * @difference gets the offset of the first byte that differs, or G_MAXUINT64 if none does. */
gboolean plug_exact_file_compare (
    const PlugExactFile *file, const PlugPlmInput *other, guint64 *difference, GError **error);
