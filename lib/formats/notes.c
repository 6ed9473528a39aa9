#include "formats/notes.h"

#include "base/containers.h"

#include <string.h>

/* Notes go into every copy of the stream's header. */
#define MAX_SIZE (16 << 10)

typedef struct {
  guint64 line;
  const char *text;
} Note;

struct _PlugNotes {
  GArray *kept; /* of Note */
  GStringChunk *strings;
  gsize size;
  gboolean is_finished;
  guint64 n_too_long;
  guint64 n_too_late;
  guint64 first_late_line;
};

PlugNotes *
plug_notes_new (void)
{
  PlugNotes *notes = g_new0 (PlugNotes, 1);

  notes->kept = g_array_new (FALSE, FALSE, sizeof (Note));
  notes->strings = g_string_chunk_new (256);
  return notes;
}

void
plug_notes_free (PlugNotes *notes)
{
  g_array_unref (notes->kept);
  g_string_chunk_free (notes->strings);
  g_free (notes);
}

void
plug_notes_add (PlugNotes *notes, guint64 line, const char *text)
{
  gsize size = strlen (text) + 1;

  /* Excel's "sep=;" only names the delimiter. */
  if (size == sizeof "sep=;" && g_ascii_strncasecmp (text, "sep=", strlen ("sep=")) == 0)
    return;
  if (notes->is_finished) {
    if (notes->n_too_late++ == 0)
      notes->first_late_line = line;
  } else if (notes->size + size > MAX_SIZE) {
    notes->n_too_long++;
  } else {
    Note note = { line, g_string_chunk_insert (notes->strings, text) };

    g_array_append_val (notes->kept, note);
    notes->size += size;
  }
}

static int
compare_lines (gconstpointer a, gconstpointer b)
{
  const Note *first = a;
  const Note *second = b;

  return (first->line > second->line) - (first->line < second->line);
}

char *
plug_notes_finish (PlugNotes *notes, PlugReader *reader, const char *key)
{
  notes->is_finished = TRUE;
  if (notes->kept->len == 0)
    return NULL;

  GString *text = g_string_new (NULL);

  g_array_sort (notes->kept, compare_lines);
  PLUG_FOR_ELEMENTS (const Note, note, notes->kept)
    g_string_append_printf (text, "%s\n", note->text);
  plug_reader_note (reader,
      "its titles, units and comments become the metadata %s, which .plm and JSON keep", key);
  return g_string_free (text, FALSE);
}

void
plug_notes_warn_of_left_out (const PlugNotes *notes, PlugReader *reader)
{
  if (notes->n_too_long > 0)
    plug_reader_warn (reader,
        "lines of titles and comments past 16 KiB are left out: %" G_GUINT64_FORMAT,
        notes->n_too_long);
  if (notes->n_too_late > 0)
    plug_reader_warn (reader,
        "comments from line %" G_GUINT64_FORMAT " on come too late to be kept with the first "
        "frames, and are left out: %" G_GUINT64_FORMAT,
        notes->first_late_line, notes->n_too_late);
}

void
plug_notes_warn_of_unwritten (PlugWriter *writer)
{
  PLUG_FOR_TREE (entry, writer->header->metadata) {
    if (g_str_has_suffix (g_tree_node_key (entry), ".notes"))
      plug_writer_warn (writer,
          "the titles and comments in the metadata %s (%zu bytes) are left out; .plm and JSON keep "
          "them",
          plug_excerpt (g_tree_node_key (entry), -1).text, strlen (g_tree_node_value (entry)));
  }
}
