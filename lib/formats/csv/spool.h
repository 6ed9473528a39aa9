/* An array of records of one size, which moves to a temporary file once it is large. */
#pragma once

#include <glib.h>

typedef struct _PlugSpool PlugSpool;

PlugSpool *plug_spool_new (gsize record_size);
void plug_spool_free (PlugSpool *spool);

guint64 plug_spool_length (const PlugSpool *spool);

void plug_spool_append (PlugSpool *spool, gconstpointer record);

/* The record is valid until the next call. Going through the records in order, or in reverse, is
 * fastest. */
gpointer plug_spool_edit (PlugSpool *spool, guint64 index);
gconstpointer plug_spool_read (PlugSpool *spool, guint64 index);

/* Once the file has failed, every record reads as zeros and this is FALSE, so a caller may make a
 * whole pass and check once. The cause replaces any error in @error, which the zeros may have led
 * to. */
gboolean plug_spool_check (const PlugSpool *spool, GError **error);
