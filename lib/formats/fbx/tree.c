#include "formats/fbx/tree.h"

#include "base/error.h"
#include "base/limits.h"

#include <string.h>

#define MAX_NESTING 32

PlugFbxTree *
plug_fbx_tree_parse (const char *data, gsize size, GError **error)
{
  g_autoptr (PlugFbxTree) tree = g_new0 (PlugFbxTree, 1);

  tree->records = g_array_set_size (g_array_new (FALSE, TRUE, sizeof (PlugFbxRecord)), 1);
  tree->values = g_array_new (FALSE, FALSE, sizeof (PlugFbxValue));
  tree->is_binary = g_str_has_prefix (data, "Kaydara FBX Binary");
  if (!(tree->is_binary ? plug_fbx_parse_binary : plug_fbx_parse_ascii) (tree, data, size, error))
    return NULL;
  plug_fbx_tree_close_record (tree, 0);
  return g_steal_pointer (&tree);
}

void
plug_fbx_tree_free (PlugFbxTree *tree)
{
  g_array_unref (tree->records);
  g_array_unref (tree->values);
  g_free (tree);
}

static gboolean
has_room (const PlugFbxTree *tree, GError **error)
{
  return tree->records->len + tree->values->len < PLUG_MAX_FBX_ITEMS ||
      plug_fail (error, PLUG_ERROR_LIMIT,
          "the file has more records and values than the limit of %d million",
          PLUG_MAX_FBX_ITEMS / 1000000);
}

gboolean
plug_fbx_tree_open_record (
    PlugFbxTree *tree, const char *name, gsize name_size, guint depth, GError **error)
{
  PlugFbxRecord record = { name, (guint) name_size, .first_value = tree->values->len };

  if (depth >= MAX_NESTING)
    return plug_fail (error, PLUG_ERROR_LIMIT, "records nest past the limit of %d", MAX_NESTING);
  g_array_append_val (tree->records, record);
  return has_room (tree, error);
}

gboolean
plug_fbx_tree_add_value (PlugFbxTree *tree, PlugFbxValue value, GError **error)
{
  g_array_index (tree->records, PlugFbxRecord, tree->records->len - 1).n_values++;
  g_array_append_val (tree->values, value);
  return has_room (tree, error);
}

void
plug_fbx_tree_close_record (PlugFbxTree *tree, guint index)
{
  g_array_index (tree->records, PlugFbxRecord, index).n_below = tree->records->len - index - 1;
}

const PlugFbxRecord *
plug_fbx_next (const PlugFbxRecord *parent, const PlugFbxRecord *child)
{
  if (parent == NULL)
    return NULL;

  const PlugFbxRecord *next = child != NULL ? child + child->n_below + 1 : parent + 1;

  return next <= parent + parent->n_below ? next : NULL;
}

gboolean
plug_fbx_is_named (const PlugFbxRecord *record, const char *name)
{
  return record != NULL && record->name_size == strlen (name) &&
      memcmp (record->name, name, record->name_size) == 0;
}

const PlugFbxRecord *
plug_fbx_find (const PlugFbxRecord *parent, const char *name)
{
  PLUG_FBX_FOR_CHILDREN (child, parent) {
    if (plug_fbx_is_named (child, name))
      return child;
  }
  return NULL;
}

static const PlugFbxValue *
get_value (const PlugFbxTree *tree, const PlugFbxRecord *record, guint index)
{
  return record != NULL && index < record->n_values
      ? &g_array_index (tree->values, PlugFbxValue, record->first_value + index)
      : NULL;
}

const PlugFbxValue *
plug_fbx_get (const PlugFbxTree *tree, const PlugFbxRecord *record, guint index, char type)
{
  const PlugFbxValue *value = get_value (tree, record, index);

  return value != NULL && value->type == type ? value : NULL;
}

gint64
plug_fbx_get_integer (const PlugFbxTree *tree, const PlugFbxRecord *record, guint index)
{
  const PlugFbxValue *value = plug_fbx_get (tree, record, index, 'L');

  return value != NULL ? value->integer : 0;
}

double
plug_fbx_get_number (
    const PlugFbxTree *tree, const PlugFbxRecord *record, guint index, double fallback)
{
  const PlugFbxValue *value = get_value (tree, record, index);

  if (value != NULL && value->type == 'L')
    return (double) value->integer;
  return value != NULL && value->type == 'D' ? value->real : fallback;
}

gboolean
plug_fbx_has_text (
    const PlugFbxTree *tree, const PlugFbxRecord *record, guint index, const char *text)
{
  const PlugFbxValue *value = plug_fbx_get (tree, record, index, 'S');

  return value != NULL && value->size == strlen (text) &&
      memcmp (value->bytes, text, value->size) == 0;
}

GArray *
plug_fbx_read_array (
    const PlugFbxTree *tree, const PlugFbxRecord *record, gsize *allowance, GError **error)
{
  g_autoptr (GArray) numbers = g_array_new (FALSE, FALSE, sizeof (double));
  const PlugFbxValue *array = get_value (tree, record, 0);

  if (array == NULL)
    return g_steal_pointer (&numbers);
  if (array->count > MIN (*allowance, PLUG_MAX_FBX_KEYS))
    return plug_fail_null (error, PLUG_ERROR_LIMIT,
        "the file has more keys than the limit of %d million", PLUG_MAX_FBX_KEYS / 1000000);
  *allowance -= array->count;
  g_array_set_size (numbers, array->count);
  if (strchr ("LDS", array->type) != NULL ||
      !(tree->is_binary ? plug_fbx_decode_binary : plug_fbx_decode_ascii) (
          array, (gpointer) numbers->data))
    return plug_fail_null (
        error, PLUG_ERROR_INVALID, "its %.*s is damaged", (int) record->name_size, record->name);
  return g_steal_pointer (&numbers);
}
