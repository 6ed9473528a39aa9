/* The lines of a text file that are not data: titles, units and comments. They are kept in the
 * stream's metadata, under a key that ends in ".notes". */
#pragma once

#include "formats/reader.h"
#include "formats/writer.h"

typedef struct _PlugNotes PlugNotes;

PlugNotes *plug_notes_new (void);
void plug_notes_free (PlugNotes *notes);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugNotes, plug_notes_free)

/* Lines may come in any order. */
void plug_notes_add (PlugNotes *notes, guint64 line, const char *text);

/* Returns them as the value for the metadata @key, which @reader announces; or NULL if there are
 * none. Lines that are added after this are left out. */
char *plug_notes_finish (PlugNotes *notes, PlugReader *reader, const char *key);

/* Comes after the file's last line. */
void plug_notes_warn_of_left_out (const PlugNotes *notes, PlugReader *reader);

/* For the writer of a format that has no place for notes. */
void plug_notes_warn_of_unwritten (PlugWriter *writer);
