#include "codec/exact/lines.h"

#include <string.h>
#include <zlib.h>

/* A search for LF goes no further than this before it looks for CR, or each line of a text with no
 * LF would take a search of all the rest. */
#define SEARCH_STEP 1024

#define SET_BITS 16

typedef struct {
  const guint8 *line;
  guint size;
  guint number;
} Slot;

/* A line takes the slot of any other with its hash, which only loses a repeat now and then. */
struct _PlugLineSet {
  guint n_lines;
  Slot slots[1 << SET_BITS];
};

gsize
plug_line_size (const guint8 *text, gsize size)
{
  for (const guint8 *at = text, *end = text + size; at < end;) {
    gsize step = MIN ((gsize) (end - at), SEARCH_STEP);
    const guint8 *lf = memchr (at, '\n', step);
    const guint8 *cr = memchr (at, '\r', lf != NULL ? (gsize) (lf - at) : step);

    if (cr != NULL)
      return (gsize) (cr - text) + (cr + 1 < end && cr[1] == '\n' ? 2 : 1);
    if (lf != NULL)
      return (gsize) (lf - text) + 1;
    at += step;
  }
  return size;
}

gboolean
plug_line_is_blank (const guint8 *line, gsize size)
{
  for (gsize i = 0; i < size; i++) {
    if (line[i] != ' ' && line[i] != '\t' && line[i] != '\r' && line[i] != '\n')
      return FALSE;
  }
  return TRUE;
}

PlugLineSet *
plug_line_set_new (void)
{
  return g_new0 (PlugLineSet, 1);
}

void
plug_line_set_free (PlugLineSet *set)
{
  g_free (set);
}

guint
plug_line_set_add (PlugLineSet *set, const guint8 *line, gsize size)
{
  Slot *slot = &set->slots[crc32_z (0, line, size) % G_N_ELEMENTS (set->slots)];
  gboolean is_repeat = slot->size == size && size > 0 && memcmp (slot->line, line, size) == 0;
  guint distance = is_repeat ? set->n_lines - slot->number : 0;

  *slot = (Slot){ line, (guint) size, set->n_lines++ };
  return distance;
}

/* Judges each word by its first character. */
static gboolean
is_mostly_numbers (const guint8 *line, gsize size)
{
  gboolean is_in_word = FALSE;
  gssize lead = 0;

  for (gsize i = 0; i < size; i++) {
    gboolean is_separator = line[i] <= ' ' || strchr (",;\"", line[i]) != NULL;

    if (!is_separator && !is_in_word)
      lead += strchr ("0123456789+-.", line[i]) != NULL ? 1 : -1;
    is_in_word = !is_separator;
  }
  return lead > 0;
}

gsize
plug_lines_measure_heading (const guint8 *text, gsize size)
{
  gsize first = size; /* the start of the line before, if that is mostly numbers */

  for (gsize at = 0, length; at < size; at += length) {
    length = plug_line_size (text + at, size - at);
    if (plug_line_is_blank (text + at, length))
      continue;
    if (!is_mostly_numbers (text + at, length))
      first = size;
    else if (first == size)
      first = at;
    else
      break;
  }
  return first < size ? first : 0;
}
