#include "exact/file.h"

#include "base/containers.h"
#include "base/error.h"
#include "exact/content.h"
#include "exact/texts.h"
#include "exact/unpacker.h"
#include "plm/index-records.h"

#include <stdatomic.h>

struct _PlugExactBookmark {
  PlugPlmRecordReader *records;
  guint64 n_read;
};

static void
bookmark_free (PlugExactBookmark *bookmark)
{
  plug_plm_record_reader_free (bookmark->records);
  g_free (bookmark);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugExactBookmark, bookmark_free)

gboolean
plug_exact_sniff (const PlugPlmInput *input)
{
  g_autoptr (PlugPlmRecordReader) records = plug_plm_record_reader_new (input);
  PlugPlmRecord record;

  while (plug_plm_record_reader_next_intact (records, &record, NULL, NULL) == PLUG_PLM_READ_OK) {
    if (plug_plm_preamble_version (&record.sample) == 0)
      return plug_plm_sample_is (&record.sample, PLUG_PLM_TYPE_ORIGINAL) ||
          plug_plm_sample_is (&record.sample, PLUG_PLM_TYPE_PIECE);
  }
  return FALSE;
}

PlugOriginal *
plug_exact_read_original (const PlugPlmInput *input, GError **error)
{
  g_autoptr (PlugPlmRecordReader) records = plug_plm_record_reader_new (input);
  PlugPlmRecord record;
  PlugPlmRead result;

  while ((result = plug_plm_record_reader_next_intact (records, &record, NULL, error)) ==
      PLUG_PLM_READ_OK) {
    if (plug_plm_sample_is (&record.sample, PLUG_PLM_TYPE_ORIGINAL))
      return plug_original_parse (&record.sample, error);
  }
  if (result == PLUG_PLM_READ_END)
    plug_set_error (error, PLUG_ERROR_INVALID,
        "the file is damaged: the description of the stored file is lost");
  return NULL;
}

static gboolean
add_record (
    PlugExactFile *file, GArray *found, const PlugPlmRecord *record, guint64 number, GError **error)
{
  PlugExactSpan span = { .block = record->block, .record = number };
  PlugCursor coded;

  if (plug_plm_preamble_version (&record->sample) > PLUG_PLM_VERSION)
    return plug_fail (error, PLUG_ERROR_UNSUPPORTED, "its container needs a later Plug");
  if (plug_plm_sample_is (&record->sample, PLUG_PLM_TYPE_ORIGINAL) && file->original == NULL)
    return (file->original = plug_original_parse (&record->sample, error)) != NULL;
  if (!plug_plm_sample_is (&record->sample, PLUG_PLM_TYPE_PIECE))
    return TRUE;
  if (!plug_piece_parse (&record->sample, &span.piece, &coded, error))
    return FALSE;
  g_array_append_val (found, span);
  return TRUE;
}

static gboolean
scan (PlugExactFile *file, GArray *found, GError **error)
{
  g_autoptr (PlugPlmRecordReader) records = plug_plm_record_reader_new (&file->input);
  g_autoptr (GPtrArray) faults = g_ptr_array_new_with_free_func ((GDestroyNotify) g_error_free);
  guint64 n_read = 0;
  PlugPlmRecord record;
  PlugPlmRead result;

  while ((result = plug_plm_record_reader_next_intact (records, &record, faults, error)) ==
      PLUG_PLM_READ_OK) {
    if (!add_record (file, found, &record, n_read++, error))
      return plug_plm_record_fail (&record, error);
  }
  PLUG_FOR_POINTERS (const GError, fault, faults)
    g_ptr_array_add (file->faults, g_strdup (fault->message));
  file->has_entry_points = records->is_aligned && records->status.is_plug_framing;
  return result == PLUG_PLM_READ_END;
}

static int
compare_spans (gconstpointer a, gconstpointer b)
{
  guint64 first = ((const PlugExactSpan *) a)->piece.offset;
  guint64 second = ((const PlugExactSpan *) b)->piece.offset;

  return (first > second) - (first < second);
}

/* @before is the last piece so far, and @after the next that is there. */
static void
add_loss (PlugExactFile *file, const PlugPiece *before, const PlugPiece *after)
{
  guint64 offset = before->offset + before->size;
  guint64 row = before->first_row + before->n_rows;
  const PlugExactSpan lost = { { offset, after->offset - offset, .first_row = row,
                                   .n_rows = after->first_row - MIN (row, after->first_row) },
    .is_lost = TRUE };

  if (lost.piece.size == 0)
    return;
  g_array_append_val (file->spans, lost);
  g_ptr_array_add (file->faults,
      g_strdup_printf ("bytes %" G_GUINT64_FORMAT " to %" G_GUINT64_FORMAT
                       " of the stored file are lost",
          offset, after->offset));
}

/* A spare has the offset of the piece that it repeats. */
static gboolean
lay_out (PlugExactFile *file, GArray *found, GError **error)
{
  const PlugPiece end = { .offset = file->original->content.size };
  PlugPiece last = { 0 };

  g_array_sort (found, compare_spans);
  PLUG_FOR_ELEMENTS (const PlugExactSpan, span, found) {
    const PlugPiece *piece = &span->piece;

    if (piece->offset == last.offset && piece->size == last.size && piece->crc32 == last.crc32)
      continue;
    if (piece->offset < last.offset + last.size || piece->offset + piece->size > end.offset)
      return plug_fail (error, PLUG_ERROR_INVALID,
          "the piece in the block at byte %" G_GUINT64_FORMAT " has no place in the stored file",
          span->block);
    add_loss (file, &last, piece);
    g_array_append_vals (file->spans, span, 1);
    last = *piece;
  }
  add_loss (file, &last, &end);
  return TRUE;
}

PlugExactFile *
plug_exact_file_open (const PlugPlmInput *input, GError **error)
{
  g_autoptr (PlugExactFile) file = g_atomic_rc_box_new0 (PlugExactFile);
  g_autoptr (GArray) found = g_array_new (FALSE, FALSE, sizeof (PlugExactSpan));

  file->input = *input;
  file->spans = g_array_new (FALSE, FALSE, sizeof (PlugExactSpan));
  file->faults = g_ptr_array_new_with_free_func (g_free);
  if (!scan (file, found, error))
    return NULL;
  if (file->original == NULL)
    return plug_fail_null (error, PLUG_ERROR_INVALID,
        "the description of the stored file is lost%s%s", file->faults->len > 0 ? ": " : "",
        file->faults->len > 0 ? (const char *) file->faults->pdata[0] : "");
  return lay_out (file, found, error) ? g_steal_pointer (&file) : NULL;
}

PlugExactFile *
plug_exact_file_ref (PlugExactFile *file)
{
  return g_atomic_rc_box_acquire (file);
}

static void
file_clear (gpointer data)
{
  PlugExactFile *file = data;

  if (file->bookmark != NULL)
    bookmark_free (file->bookmark);
  plug_plm_input_clear (&file->input);
  g_clear_pointer (&file->original, plug_original_free);
  g_array_unref (file->spans);
  g_ptr_array_unref (file->faults);
}

void
plug_exact_file_unref (PlugExactFile *file)
{
  g_atomic_rc_box_release_full (file, file_clear);
}

static gboolean
check_present (const PlugExactSpan *span, GError **error)
{
  return !span->is_lost ||
      plug_fail (error, PLUG_ERROR_INVALID,
          "the file is damaged: bytes %" G_GUINT64_FORMAT " to %" G_GUINT64_FORMAT
          " of the stored file are lost",
          span->piece.offset, span->piece.offset + span->piece.size);
}

/* Takes @bookmark, which may be NULL, and returns the one that it replaces. */
static PlugExactBookmark *
swap_bookmark (const PlugExactFile *file, PlugExactBookmark *bookmark)
{
  return atomic_exchange (&((PlugExactFile *) file)->bookmark, bookmark);
}

static void
leave_bookmark (const PlugExactFile *file, PlugExactBookmark *bookmark)
{
  PlugExactBookmark *spent = file->has_entry_points ? bookmark : swap_bookmark (file, bookmark);

  g_clear_pointer (&spent, bookmark_free);
}

/* Reads as far as the piece of @span. @coded lasts for as long as the result. */
static PlugExactBookmark *
read_piece (const PlugExactFile *file, const PlugExactSpan *span, PlugCursor *coded, GError **error)
{
  g_autoptr (PlugExactBookmark) at = swap_bookmark (file, NULL);
  PlugPlmRecord record;
  PlugPlmRead result;
  PlugPiece piece;

  if (at == NULL || at->n_read > span->record) {
    g_clear_pointer (&at, bookmark_free);
    at = g_new0 (PlugExactBookmark, 1);
    at->records = plug_plm_record_reader_new (&file->input);
    plug_plm_record_reader_seek (at->records, file->has_entry_points ? span->block : 0);
  }
  while ((result = plug_plm_record_reader_next_intact (at->records, &record, NULL, error)) ==
      PLUG_PLM_READ_OK) {
    at->n_read++;
    if (plug_plm_sample_is (&record.sample, PLUG_PLM_TYPE_PIECE) &&
        plug_piece_parse (&record.sample, &piece, coded, NULL) &&
        piece.offset == span->piece.offset)
      return g_steal_pointer (&at);
  }
  if (result == PLUG_PLM_READ_END)
    plug_set_error (error, PLUG_ERROR_INVALID, "the file changed while it was being read");
  return NULL;
}

GBytes *
plug_exact_file_decode (const PlugExactFile *file, guint place, GError **error)
{
  const PlugExactSpan *span = plug_exact_file_span (file, place);
  PlugCursor coded;
  PlugExactBookmark *at =
      check_present (span, error) ? read_piece (file, span, &coded, error) : NULL;

  if (at == NULL)
    return NULL;

  GBytes *content = plug_piece_decode (&span->piece, coded, error);

  leave_bookmark (file, at);
  return content;
}

gboolean
plug_exact_file_may_have (const PlugExactFile *file, guint place, const char *characters)
{
  gboolean may_have = FALSE;

  for (; place < file->spans->len && !may_have; place++) {
    const PlugExactSpan *span = plug_exact_file_span (file, place);
    PlugCursor coded;

    if (span->is_lost)
      continue;

    PlugExactBookmark *at = read_piece (file, span, &coded, NULL);

    if (at == NULL)
      return TRUE;
    may_have = plug_piece_may_have (&span->piece, coded, characters);
    leave_bookmark (file, at);
  }
  return may_have;
}

typedef struct {
  PlugContent *content;
  GByteArray *bytes;
  guint64 difference;
} Comparison;

/* @content is that of the piece at @offset, or empty at the end. */
static gboolean
compare_next (Comparison *other, guint64 offset, PlugCursor content, GError **error)
{
  gsize size = plug_cursor_left (&content);
  GError *failure = NULL;
  gsize same = 0;

  if (other == NULL || other->difference != G_MAXUINT64)
    return TRUE;
  g_byte_array_set_size (other->bytes, 0);
  plug_content_fill (other->content, other->bytes, MAX (size, 1), &failure);
  if (failure == NULL && other->bytes->len == size &&
      (size == 0 || memcmp (other->bytes->data, content.at, size) == 0))
    return TRUE;
  while (same < MIN (size, other->bytes->len) && other->bytes->data[same] == content.at[same])
    same++;
  other->difference = offset + same;
  /* A frame that breaks off is a difference too. */
  if (g_error_matches (failure, PLUG_ERROR, PLUG_ERROR_INVALID))
    g_clear_error (&failure);
  return plug_pass_error (error, &failure);
}

static gboolean
unpack (const PlugExactFile *file, PlugPlmWriteFunc write, gpointer user_data, Comparison *other,
    GError **error)
{
  PLUG_FOR_ELEMENTS (const PlugExactSpan, span, file->spans) {
    if (!check_present (span, error))
      return FALSE;
  }

  g_autoptr (PlugUnpacker) unpacker = plug_unpacker_new (file->original, write, user_data, error);

  if (unpacker == NULL)
    return FALSE;
  for (guint i = 0; i < file->spans->len; i++) {
    g_autoptr (GBytes) content = plug_exact_file_decode (file, i, error);
    guint64 offset = plug_exact_file_span (file, i)->piece.offset;

    if (content == NULL || !plug_unpacker_add (unpacker, content, error) ||
        !compare_next (other, offset, plug_cursor_from_bytes (content), error))
      return FALSE;
  }
  return plug_unpacker_finish (unpacker, error) &&
      compare_next (other, file->original->content.size, plug_cursor (NULL, 0), error);
}

gboolean
plug_exact_file_restore (
    const PlugExactFile *file, PlugPlmWriteFunc write, gpointer user_data, GError **error)
{
  return unpack (file, write, user_data, NULL, error);
}

gboolean
plug_exact_file_compare (
    const PlugExactFile *file, const PlugPlmInput *other, guint64 *difference, GError **error)
{
  g_autoptr (PlugContent) content = plug_content_new (other, file->original->lz4_header != NULL);
  g_autoptr (GByteArray) bytes = g_byte_array_new ();
  Comparison comparison = { content, bytes, G_MAXUINT64 };
  gboolean is_read = unpack (file, NULL, NULL, &comparison, error);

  *difference = comparison.difference;
  return is_read;
}
