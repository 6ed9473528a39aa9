/* The tables that a PLUME recording's samples make: `markers`, `inputs`, and `lsl:NAME` for each
 * Lab Streaming Layer signal. */
#pragma once

#include <glib.h>

#define PLUG_TABLE_MARKERS_NAME "markers"
#define PLUG_TABLE_INPUTS_NAME "inputs"

typedef enum {
  PLUG_TABLE_MARKERS,
  PLUG_TABLE_INPUTS,
  PLUG_TABLE_LSL,
} PlugTableKind;

typedef struct {
  PlugTableKind kind;
  char *name;
  guint64 n_rows;
  guint64 start; /* the earliest and latest times of its rows, or PLUG_NO_TIME */
  guint64 end;
  guint64 n_bytes;     /* of their samples, uncompressed */
  GPtrArray *channels; /* a signal's labels, as far as it gave any */

  /* Private. */
  gboolean is_open;
} PlugTable;

typedef struct {
  GPtrArray *tables; /* of PlugTable, in order of appearance */

  /* Private. */
  GHashTable *by_name;
  GHashTable *by_stream_id;
} PlugTableList;

PlugTableList *plug_table_list_new (void);
void plug_table_list_free (PlugTableList *list);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugTableList, plug_table_list_free)

/* Takes note of a serialised PackedSample of any type. Returns the table that it is a row of, or
 * NULL. A signal is named by the sample that opens it or, lacking that, by its number. */
const PlugTable *plug_table_list_add (PlugTableList *list, const void *data, gsize size);

/* Whether a sample opens or closes a signal. Later rows depend on these, so trimming keeps them. */
gboolean plug_table_sample_declares (const void *data, gsize size);

/* NULL if there is none of that name. */
const PlugTable *plug_table_list_find (const PlugTableList *list, const char *name);
