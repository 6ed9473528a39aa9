/* The lines of a text, found in its bytes. One ends after LF, or after a CR that no LF follows. */
#pragma once

#include <glib.h>

/* The size of the first line of @text, with its line end. */
gsize plug_line_size (const guint8 *text, gsize size);

/* Whether it has only spaces, tabs and its line end. */
gboolean plug_line_is_blank (const guint8 *line, gsize size);

/* Remembers lines, to find those that repeat. They must outlive it. */
typedef struct _PlugLineSet PlugLineSet;

PlugLineSet *plug_line_set_new (void);
void plug_line_set_free (PlugLineSet *set);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugLineSet, plug_line_set_free)

/* Adds the next line. Returns how many lines back its latest equal is, or 0 if it is new. */
guint plug_line_set_add (PlugLineSet *set, const guint8 *line, gsize size);

/* The size of the lines ahead of the first two in a row that are mostly numbers, or 0. */
gsize plug_lines_measure_heading (const guint8 *text, gsize size);
