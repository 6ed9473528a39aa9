#include "plm/compressed.h"

#include "base/deflate.h"
#include "base/error.h"
#include "base/limits.h"
#include "codec/exact/exact.h"
#include "codec/header/header-codec.h"
#include "plm/fields.h"

/* Up to this size, deflate can be the smaller. */
#define SMALL_MESSAGE_SIZE 4096

void
plug_plm_put_deflated (GByteArray *out, guint number, PlugCursor message)
{
  g_autoptr (GBytes) deflated = plug_deflate (message.at, plug_cursor_left (&message), NULL);

  plug_put_bytes (out, number, plug_cursor_from_bytes (deflated));
}

/* @field has the size of the message, then the columns of one record that holds it. */
static GBytes *
decode_columns (PlugCursor field, GError **error)
{
  guint64 size = plug_cursor_varint (&field);

  if (size > PLUG_MAX_COLUMNS_SIZE)
    return plug_fail_null (
        error, PLUG_ERROR_LIMIT, "a message in columns is larger than the limit of 64 MiB");

  gsize record_size = plug_prefixed_size (size);
  guint8 *data = g_malloc (record_size);
  g_autoptr (GBytes) record = g_bytes_new_take (data, record_size);
  PlugCursor cursor = plug_cursor (data, record_size);

  if (!plug_columns_decode (field, data, record_size, NULL) ||
      plug_cursor_varint (&cursor) != size || plug_cursor_left (&cursor) != size)
    return plug_fail_null (error, PLUG_ERROR_INVALID, "a message in columns is malformed");
  return g_bytes_new_from_bytes (record, record_size - size, size);
}

/* NULL if @message is past a limit of columns, or is not seen to come back. */
static GByteArray *
encode_columns (PlugCursor message)
{
  gsize size = plug_cursor_left (&message);
  g_autoptr (GByteArray) record = g_byte_array_new ();
  g_autoptr (GByteArray) field = g_byte_array_new ();

  plug_append_varint (record, size);
  g_byte_array_append (record, message.at, size);

  g_autoptr (GBytes) coded = plug_columns_encode (record->data, record->len);

  if (coded == NULL)
    return NULL;
  plug_append_varint (field, size);
  g_byte_array_append (field, g_bytes_get_data (coded, NULL), g_bytes_get_size (coded));

  g_autoptr (GBytes) back = decode_columns (plug_cursor_from_array (field), NULL);

  if (back == NULL || memcmp (g_bytes_get_data (back, NULL), message.at, size) != 0)
    return NULL;
  return g_steal_pointer (&field);
}

void
plug_plm_put_compressed (
    GByteArray *out, guint deflated_number, guint columns_number, PlugCursor message)
{
  g_autoptr (GByteArray) columns = encode_columns (message);
  guint start = out->len;

  if (columns == NULL || plug_cursor_left (&message) <= SMALL_MESSAGE_SIZE) {
    plug_plm_put_deflated (out, deflated_number, message);
    if (columns == NULL || out->len - start <= 1 + plug_prefixed_size (columns->len))
      return;
    g_byte_array_set_size (out, start);
  }
  plug_put_bytes (out, columns_number, plug_cursor_from_array (columns));
}

void
plug_plm_try_modelled (GByteArray *out, guint start, guint number, PlugCursor header)
{
  g_autoptr (GBytes) coded = plug_header_codec_encode (header);
  gsize size = coded != NULL ? g_bytes_get_size (coded) : 0;

  /* A reader takes an empty field for one that is absent. */
  if (size == 0 || out->len - start <= 1 + plug_prefixed_size (size))
    return;

  g_autoptr (GBytes) plain = g_bytes_new_static (header.at, plug_cursor_left (&header));
  g_autoptr (GBytes) back = plug_header_codec_decode (plug_cursor_from_bytes (coded), NULL);

  if (back != NULL && g_bytes_equal (back, plain))
    plug_put_bytes (g_byte_array_set_size (out, start), number, plug_cursor_from_bytes (coded));
}

GBytes *
plug_plm_find_compressed (
    PlugCursor outer, guint deflated_number, guint columns_number, GError **error)
{
  PlugCursor columns = plug_find_field (outer, columns_number);
  PlugCursor deflated = plug_find_field (outer, deflated_number);

  if (plug_cursor_left (&columns) > 0)
    return decode_columns (columns, error);
  return plug_inflate (
      deflated.at, plug_cursor_left (&deflated), NULL, PLUG_MAX_RECORD_SIZE, error);
}
