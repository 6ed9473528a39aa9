/* Binary FBX. A record gives the offset of its end, and how many values it has in how many bytes.
 * One of zeros ends a list of records. */
#include "formats/fbx/tree.h"

#include "base/deflate.h"
#include "base/error.h"
#include "base/wire.h"

#include <zlib.h>

#define FIRST_WIDE_VERSION 7500 /* whose offsets have 64 bits */
#define ZLIB_HEADER_SIZE 2

typedef struct {
  PlugFbxTree *tree;
  const guint8 *start;
} Parser;

static guint64
read_u64 (PlugCursor *cursor)
{
  guint64 low = plug_cursor_u32 (cursor);

  return low | (guint64) plug_cursor_u32 (cursor) << 32;
}

static double
read_double (PlugCursor *cursor)
{
  guint64 bits = read_u64 (cursor);
  double value;

  memcpy (&value, &bits, sizeof value);
  return value;
}

static guint64
read_offset (const Parser *parser, PlugCursor *cursor)
{
  return parser->tree->version >= FIRST_WIDE_VERSION ? read_u64 (cursor) : plug_cursor_u32 (cursor);
}

static PlugFbxValue
read_bytes (PlugCursor *cursor, PlugFbxValue value)
{
  value.size = plug_cursor_u32 (cursor);
  value.bytes = (const char *) plug_cursor_read (cursor, value.size);
  return value;
}

static PlugFbxValue
read_value (PlugCursor *cursor)
{
  PlugFbxValue value = { .type = (char) plug_cursor_u8 (cursor) };

  switch (value.type) {
    case 'B':
    case 'C':
    case 'Z':
      return (PlugFbxValue){ 'L', .integer = plug_cursor_u8 (cursor) };
    case 'Y':
      value.integer = plug_cursor_u8 (cursor);
      return (
          PlugFbxValue){ 'L', .integer = (gint16) (value.integer | plug_cursor_u8 (cursor) << 8) };
    case 'I':
      return (PlugFbxValue){ 'L', .integer = (gint32) plug_cursor_u32 (cursor) };
    case 'L':
      return (PlugFbxValue){ 'L', .integer = (gint64) read_u64 (cursor) };
    case 'F':
      return (PlugFbxValue){ 'D', .real = plug_float_from_bits (plug_cursor_u32 (cursor)) };
    case 'D':
      return (PlugFbxValue){ 'D', .real = read_double (cursor) };
    case 'R':
    case 'S':
      return read_bytes (cursor, (PlugFbxValue){ .type = 'S' });
    default:
      cursor->failed |= value.type == '\0' || strchr ("bcilfd", value.type) == NULL;
      value.count = plug_cursor_u32 (cursor);
      value.is_deflated = plug_cursor_u32 (cursor) != 0;
      return read_bytes (cursor, value);
  }
}

static gboolean
fail_at (const Parser *parser, const guint8 *record, GError **error)
{
  return plug_fail (error, PLUG_ERROR_INVALID,
      "the record at byte %" G_GSIZE_FORMAT " is damaged or cut short",
      (gsize) (record - parser->start));
}

static gboolean
/* NOLINTNEXTLINE(misc-no-recursion): the tree limits the depth. */
parse_list (const Parser *parser, PlugCursor list, guint depth, GError **error)
{
  /* Only the outermost list must have its record of zeros, which shows that the file is whole. */
  while (depth == 0 || plug_cursor_left (&list) > 0) {
    const guint8 *record = list.at;
    guint index = parser->tree->records->len;
    guint64 end = read_offset (parser, &list);
    guint64 n_values = read_offset (parser, &list);
    guint64 values_size = read_offset (parser, &list);
    guint8 name_size = plug_cursor_u8 (&list);
    const char *name = (const char *) plug_cursor_read (&list, name_size);
    const guint8 *first_value = plug_cursor_read (&list, values_size);

    if (end == 0 && !list.failed)
      break;

    PlugCursor children = list;

    plug_cursor_read (&list, end - (guint64) (list.at - parser->start));
    if (list.failed)
      return fail_at (parser, record, error);
    children.end = list.at;
    if (!plug_fbx_tree_open_record (parser->tree, name, name_size, depth, error))
      return FALSE;
    for (PlugCursor values = plug_cursor (first_value, values_size); n_values > 0; n_values--) {
      PlugFbxValue value = read_value (&values);

      if (values.failed)
        return fail_at (parser, record, error);
      if (!plug_fbx_tree_add_value (parser->tree, value, error))
        return FALSE;
    }
    if (!parse_list (parser, children, depth + 1, error))
      return FALSE;
    plug_fbx_tree_close_record (parser->tree, index);
  }
  return TRUE;
}

gboolean
plug_fbx_parse_binary (PlugFbxTree *tree, const char *data, gsize size, GError **error)
{
  PlugCursor file = plug_cursor (data, size);
  Parser parser = { tree, file.at };

  if (plug_cursor_read (&file, sizeof PLUG_FBX_MAGIC) == NULL)
    return plug_fail (error, PLUG_ERROR_INVALID, "the file is cut short");
  tree->version = plug_cursor_u32 (&file);
  return parse_list (&parser, file, 0, error);
}

gboolean
plug_fbx_decode_binary (const PlugFbxValue *array, double *numbers)
{
  gsize size = (gsize) array->count * (array->type == 'l' || array->type == 'd' ? 8 : 4);
  PlugCursor cursor = plug_cursor (array->bytes, array->size);
  g_autoptr (GBytes) inflated = NULL;

  if (array->is_deflated) {
    plug_cursor_read (&cursor, ZLIB_HEADER_SIZE);
    inflated = plug_inflate (cursor.at, plug_cursor_left (&cursor), NULL, size, NULL);
    if (inflated == NULL)
      return FALSE;

    /* Its checksum is the only one that the format has. */
    PlugCursor sum = plug_cursor (array->bytes + array->size - 4, 4);

    cursor = plug_cursor_from_bytes (inflated);
    if (plug_cursor_be (&sum, 4) != adler32_z (1, cursor.at, plug_cursor_left (&cursor)))
      return FALSE;
  }
  if (plug_cursor_left (&cursor) != size)
    return FALSE;
  for (guint i = 0; i < array->count; i++) {
    if (array->type == 'd')
      numbers[i] = read_double (&cursor);
    else if (array->type == 'l')
      numbers[i] = (double) (gint64) read_u64 (&cursor);
    else if (array->type == 'f')
      numbers[i] = plug_float_from_bits (plug_cursor_u32 (&cursor));
    else
      numbers[i] = (gint32) plug_cursor_u32 (&cursor);
  }
  return TRUE;
}
