/* PLUME's markers, input actions and signal samples as cells of CSV. Each cell is appended with a
 * comma ahead of it. The functions return FALSE for a message that is malformed. */
#pragma once

#include "plm/fields.h"
#include "plm/sample.h"

#define PLUG_TABLE_MARKERS_NAME "markers"
#define PLUG_TABLE_INPUTS_NAME "inputs"

#define PLUG_TABLE_MARKER_HEADINGS ",label"
#define PLUG_TABLE_INPUT_HEADINGS ",name,type,value,x,y,z,w,pressed,threshold,binding_paths"

gboolean plug_table_append_marker (GString *out, PlugCursor message);
gboolean plug_table_append_input (GString *out, PlugCursor message);
gboolean plug_table_append_signal (GString *out, PlugCursor message, guint *n_cells);

/* A string field as valid UTF-8. */
char *plug_table_dup_text (PlugCursor text);
