/* The records of an FBX file, binary or ASCII. Each has a name, values and further records.
 * Everything points into the file's bytes, and arrays are decoded only when they are asked for. */
#pragma once

#include <glib.h>

#define PLUG_FBX_MAGIC "Kaydara FBX Binary  \0\x1a"

typedef struct {
  /* 'L' for a whole number, 'D' for any other, 'S' for text or bytes, '*' for an array in ASCII, or
   * the letter of the elements of a binary array: 'b', 'c', 'i', 'l', 'f' or 'd'. */
  char type;
  guint8 is_deflated;
  guint32 count; /* of an array */
  guint32 size;  /* of @bytes */
  union {
    gint64 integer;
    double real;
    const char *bytes;
  };
} PlugFbxValue;

typedef struct {
  const char *name;
  guint name_size;
  guint n_below; /* descendants, which follow it */
  guint first_value;
  guint n_values;
} PlugFbxRecord;

typedef struct {
  gboolean is_binary;
  guint version; /* as 7400; 0 if the file does not begin with one */
  GArray *records;
  GArray *values;
} PlugFbxTree;

/* @data must outlive the tree, and have a NUL after its @size bytes. */
PlugFbxTree *plug_fbx_tree_parse (const char *data, gsize size, GError **error);
void plug_fbx_tree_free (PlugFbxTree *tree);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugFbxTree, plug_fbx_tree_free)

#define plug_fbx_tree_get_root(tree) (&g_array_index ((tree)->records, PlugFbxRecord, 0))

/* The rest take a NULL record as an empty one. */

#define PLUG_FBX_FOR_CHILDREN(child, parent) \
  for (const PlugFbxRecord *(child) = plug_fbx_next (parent, NULL); (child) != NULL; \
       (child) = plug_fbx_next (parent, child))

const PlugFbxRecord *plug_fbx_next (const PlugFbxRecord *parent, const PlugFbxRecord *child);
const PlugFbxRecord *plug_fbx_find (const PlugFbxRecord *parent, const char *name);
gboolean plug_fbx_is_named (const PlugFbxRecord *record, const char *name);

/* A value that is missing, or of another type, gives NULL, 0, @fallback or FALSE. */
const PlugFbxValue *plug_fbx_get (
    const PlugFbxTree *tree, const PlugFbxRecord *record, guint index, char type);
gint64 plug_fbx_get_integer (const PlugFbxTree *tree, const PlugFbxRecord *record, guint index);
double plug_fbx_get_number (
    const PlugFbxTree *tree, const PlugFbxRecord *record, guint index, double fallback);
gboolean plug_fbx_has_text (
    const PlugFbxTree *tree, const PlugFbxRecord *record, guint index, const char *text);

/* The array that @record holds, as doubles. Its length is taken from *@allowance. */
GArray *plug_fbx_read_array (
    const PlugFbxTree *tree, const PlugFbxRecord *record, gsize *allowance, GError **error);

/* For the two parsers. A record's values come straight after it, and then its children. */

gboolean plug_fbx_parse_binary (PlugFbxTree *tree, const char *data, gsize size, GError **error);
gboolean plug_fbx_parse_ascii (PlugFbxTree *tree, const char *data, gsize size, GError **error);

gboolean plug_fbx_tree_open_record (
    PlugFbxTree *tree, const char *name, gsize name_size, guint depth, GError **error);
gboolean plug_fbx_tree_add_value (PlugFbxTree *tree, PlugFbxValue value, GError **error);
void plug_fbx_tree_close_record (PlugFbxTree *tree, guint index);

/* These fill @numbers with array->count of them, or return FALSE. */
gboolean plug_fbx_decode_binary (const PlugFbxValue *array, double *numbers);
gboolean plug_fbx_decode_ascii (const PlugFbxValue *array, double *numbers);
