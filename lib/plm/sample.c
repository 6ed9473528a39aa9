#include "plm/sample.h"

#include "plm/fields.h"

/* Field numbers in plume.proto. */
enum {
  SAMPLE_TIMESTAMP = 1,
  SAMPLE_PAYLOAD = 2,
  ANY_TYPE_URL = 1,
  ANY_VALUE = 2
};

static gboolean
parse_any (PlugCursor any, PlugPlmSample *sample)
{
  sample->time = PLUG_NO_TIME;
  sample->url = sample->payload = plug_cursor (NULL, 0);
  for (PlugField field; plug_cursor_field (&any, &field);) {
    if (plug_field_is (&field, ANY_TYPE_URL, PLUG_WIRE_BYTES))
      sample->url = field.content;
    else if (plug_field_is (&field, ANY_VALUE, PLUG_WIRE_BYTES))
      sample->payload = field.content;
  }
  sample->type = plug_url_type (sample->url);
  return !any.failed && plug_cursor_left (&sample->url) > 0;
}

gboolean
plug_plm_sample_parse (const void *data, gsize size, PlugPlmSample *sample)
{
  PlugCursor cursor = plug_cursor (data, size);
  PlugCursor any = plug_cursor (NULL, 0);
  guint64 time = PLUG_NO_TIME;

  for (PlugField field; plug_cursor_field (&cursor, &field);) {
    if (plug_field_is (&field, SAMPLE_TIMESTAMP, PLUG_WIRE_VARINT))
      time = field.varint;
    else if (plug_field_is (&field, SAMPLE_PAYLOAD, PLUG_WIRE_BYTES))
      any = field.content;
  }
  if (!parse_any (any, sample) || cursor.failed)
    return FALSE;
  /* A time past the limit is a negative one that has wrapped round in the recorder. */
  sample->time = time <= PLUG_MAX_TIME ? time : PLUG_NO_TIME;
  return TRUE;
}

gboolean
plug_plm_sample_parse_bytes (GBytes *bytes, PlugPlmSample *sample)
{
  return plug_plm_sample_parse (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes), sample);
}

GBytes *
plug_plm_sample_new (guint64 time, const char *url, const void *payload, gsize size)
{
  gsize any_size =
      1 + plug_prefixed_size (strlen (url)) + (size > 0 ? 1 + plug_prefixed_size (size) : 0);
  GByteArray *out = g_byte_array_sized_new (any_size + 24);

  if (time != PLUG_NO_TIME)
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
  GByteArray *out = g_byte_array_new ();

  if (time != PLUG_NO_TIME)
    plug_put_varint (out, SAMPLE_TIMESTAMP, time);
  plug_put_fields_except (out, plug_cursor_from_bytes (sample), SAMPLE_TIMESTAMP, SAMPLE_TIMESTAMP);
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
    *type = plug_url_type (plug_cursor (cursor.at, MIN (url_size, plug_cursor_left (&cursor))));
  return TRUE;
}
