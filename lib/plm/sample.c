#include "plm/sample.h"

#include "plm/fields.h"

enum {
  SAMPLE_TIMESTAMP = 1,
  SAMPLE_PAYLOAD = 2
};
enum {
  ANY_TYPE_URL = 1,
  ANY_VALUE = 2
};

static PlugCursor
after_last_slash (PlugCursor url)
{
  const guint8 *at = url.end;

  while (at > url.at && at[-1] != '/')
    at--;
  return (PlugCursor){ at, url.end, FALSE };
}

static gboolean
parse_any (PlugCursor any, PlugPlmSample *sample)
{
  PlugField field;

  sample->time = PLUG_PLM_NO_TIME;
  sample->url = sample->payload = plug_cursor (NULL, 0);
  while (plug_cursor_field (&any, &field)) {
    if (plug_field_is (&field, ANY_TYPE_URL, PLUG_WIRE_BYTES))
      sample->url = field.content;
    else if (plug_field_is (&field, ANY_VALUE, PLUG_WIRE_BYTES))
      sample->payload = field.content;
  }
  sample->type = after_last_slash (sample->url);
  return !any.failed && plug_cursor_left (&sample->url) > 0;
}

gboolean
plug_plm_sample_parse (const void *data, gsize size, PlugPlmSample *sample)
{
  PlugCursor cursor = plug_cursor (data, size);
  PlugCursor any = plug_cursor (NULL, 0);
  guint64 time = PLUG_PLM_NO_TIME;
  PlugField field;

  while (plug_cursor_field (&cursor, &field)) {
    if (plug_field_is (&field, SAMPLE_TIMESTAMP, PLUG_WIRE_VARINT))
      time = field.varint;
    else if (plug_field_is (&field, SAMPLE_PAYLOAD, PLUG_WIRE_BYTES))
      any = field.content;
  }
  if (!parse_any (any, sample) || cursor.failed)
    return FALSE;
  /* A recorder that subtracts a later clock reading wraps round to such a time. */
  sample->time = time <= PLUG_PLM_MAX_TIME ? time : PLUG_PLM_NO_TIME;
  return TRUE;
}

char *
plug_plm_sample_dup_type (const PlugPlmSample *sample)
{
  return g_utf8_make_valid (
      (const char *) sample->type.at, (gssize) plug_cursor_left (&sample->type));
}

GBytes *
plug_plm_sample_new (guint64 time, const char *url, const void *payload, gsize size)
{
  gsize url_size = strlen (url);
  gsize any_size = 1 + plug_varint_size (url_size) + url_size +
      (size > 0 ? 1 + plug_varint_size (size) + size : 0);
  GByteArray *out = g_byte_array_sized_new (any_size + 24);

  if (time != PLUG_PLM_NO_TIME)
    plug_put_varint (out, SAMPLE_TIMESTAMP, time);
  plug_append_u8 (out, SAMPLE_PAYLOAD << 3 | PLUG_WIRE_BYTES);
  plug_append_varint (out, any_size);
  plug_put_string (out, ANY_TYPE_URL, url);
  if (size > 0)
    plug_put_bytes (out, ANY_VALUE, plug_cursor (payload, size));
  return g_byte_array_free_to_bytes (out);
}

GBytes *
plug_plm_sample_restamp (GBytes *sample, guint64 time)
{
  PlugCursor cursor = plug_cursor_from_bytes (sample);
  GByteArray *out = g_byte_array_new ();
  PlugField field;

  if (time != PLUG_PLM_NO_TIME)
    plug_put_varint (out, SAMPLE_TIMESTAMP, time);
  for (const guint8 *start = cursor.at; plug_cursor_field (&cursor, &field); start = cursor.at) {
    if (field.number != SAMPLE_TIMESTAMP)
      g_byte_array_append (out, start, cursor.at - start);
  }
  return g_byte_array_free_to_bytes (out);
}

gboolean
plug_plm_looks_like_record (const guint8 *data, gsize size, PlugCursor *type)
{
  PlugCursor cursor = plug_cursor (data, size);
  guint64 record_size = plug_cursor_varint (&cursor);
  const guint8 *start = cursor.at;
  guint8 tag = plug_cursor_u8 (&cursor);

  if (tag == (SAMPLE_TIMESTAMP << 3 | PLUG_WIRE_VARINT)) {
    plug_cursor_varint (&cursor);
    tag = plug_cursor_u8 (&cursor);
  }

  guint64 any_size = plug_cursor_varint (&cursor);

  if (tag != (SAMPLE_PAYLOAD << 3 | PLUG_WIRE_BYTES) || any_size > record_size ||
      record_size - any_size != (guint64) (cursor.at - start) ||
      plug_cursor_u8 (&cursor) != (ANY_TYPE_URL << 3 | PLUG_WIRE_BYTES))
    return FALSE;

  guint64 url_size = plug_cursor_varint (&cursor);

  if (cursor.failed || url_size == 0 || url_size >= any_size)
    return FALSE;
  if (type != NULL)
    *type = after_last_slash (plug_cursor (cursor.at, MIN (url_size, plug_cursor_left (&cursor))));
  return TRUE;
}
