#include "codec/header/transcript.h"

#include <float.h>
#include <math.h>

/* Lines that are not a field: the unit of translations, and bytes in hexadecimal. */
#define UNIT_LETTER 'u'
#define BYTES_LETTER 'x'

/* Stands for a line feed within a string. */
#define LINE_BREAK '\v'

/* The parent of the header's own fields. */
#define TOP '\0'

#define HEADER_METADATA 8 /* a field number in plug.proto */

typedef enum {
  MESSAGE,
  STRING,
  VARINT,
  FLOATS,
  LENGTHS,
  DOUBLE
} Notation;

typedef struct {
  char letter;
  char parent;
  guint8 number;
  PlugWireType type;
  Notation notation;
} Field;

/* Part of the format. A field that plug.proto gains later is written as bytes. */
static const Field fields[] = {
  { 'h', TOP, 1, PLUG_WIRE_BYTES, STRING },
  { 'y', TOP, 2, PLUG_WIRE_VARINT, VARINT },
  { 'f', TOP, 3, PLUG_WIRE_VARINT, VARINT },
  { 'd', TOP, 4, PLUG_WIRE_VARINT, VARINT },
  { 'N', TOP, 5, PLUG_WIRE_BYTES, MESSAGE },
  { 'n', 'N', 1, PLUG_WIRE_BYTES, STRING },
  { 'p', 'N', 2, PLUG_WIRE_VARINT, VARINT },
  { 't', 'N', 3, PLUG_WIRE_BYTES, LENGTHS },
  { 'r', 'N', 4, PLUG_WIRE_BYTES, FLOATS },
  { 's', 'N', 5, PLUG_WIRE_BYTES, FLOATS },
  { 'i', 'N', 6, PLUG_WIRE_BYTES, STRING },
  { 'P', TOP, 6, PLUG_WIRE_BYTES, MESSAGE },
  { 'k', 'P', 1, PLUG_WIRE_VARINT, VARINT },
  { 'b', 'P', 2, PLUG_WIRE_BYTES, STRING },
  { 'j', 'P', 3, PLUG_WIRE_VARINT, VARINT },
  { 'z', 'P', 4, PLUG_WIRE_FIXED32, FLOATS },
  { 'a', 'P', 5, PLUG_WIRE_BYTES, STRING },
  { 'G', TOP, 7, PLUG_WIRE_BYTES, MESSAGE },
  { 'g', 'G', 1, PLUG_WIRE_BYTES, STRING },
  { 'S', 'G', 2, PLUG_WIRE_BYTES, MESSAGE },
  { 'o', 'S', 1, PLUG_WIRE_BYTES, STRING },
  { 'q', 'S', 2, PLUG_WIRE_BYTES, STRING },
  { 'M', TOP, 8, PLUG_WIRE_BYTES, MESSAGE },
  { 'm', 'M', 1, PLUG_WIRE_BYTES, STRING },
  { 'v', 'M', 2, PLUG_WIRE_BYTES, STRING },
  { 'e', TOP, 9, PLUG_WIRE_FIXED64, DOUBLE },
  { 'l', TOP, 10, PLUG_WIRE_FIXED64, DOUBLE },
};

G_STATIC_ASSERT (G_BYTE_ORDER == G_LITTLE_ENDIAN);

static const Field *
find_by_letter (char parent, char letter)
{
  for (const Field *field = fields; field < fields + G_N_ELEMENTS (fields); field++) {
    if (field->parent == parent && field->letter == letter)
      return field;
  }
  return NULL;
}

static const Field *
find_by_number (char parent, guint number)
{
  for (const Field *field = fields; field < fields + G_N_ELEMENTS (fields); field++) {
    if (field->parent == parent && field->number == number)
      return field;
  }
  return NULL;
}

/* Reading. Each function moves @at past what it has read. */

static gboolean
skip (const char **at, char expected)
{
  if (**at != expected)
    return FALSE;
  ++*at;
  return TRUE;
}

static gboolean
read_decimal (const char **at, double *value)
{
  /* strtod() alone would also take spaces, hexadecimal and NaN. */
  gsize length = strspn (*at, "0123456789.e+-");
  char *end;

  *value = g_ascii_strtod (*at, &end);
  *at += length;
  return length > 0 && end == *at && isfinite (*value);
}

static gboolean
read_float (const char **at, double unit, float *value)
{
  double decimal;

  if (!read_decimal (at, &decimal) || fabs (decimal * unit) > FLT_MAX)
    return FALSE;
  *value = (float) (decimal * unit);
  return TRUE;
}

static gboolean
read_floats (const char **at, double unit, GByteArray *out)
{
  do {
    float value;

    if (!read_float (at, unit, &value))
      return FALSE;
    plug_append_u32 (out, plug_float_to_bits (value));
  } while (skip (at, ' '));
  return TRUE;
}

static gboolean
read_double (const char **at, GByteArray *out)
{
  double value;

  if (!read_decimal (at, &value))
    return FALSE;
  g_byte_array_append (out, (const guint8 *) &value, sizeof value);
  return TRUE;
}

static gboolean
read_varint (const char **at, GByteArray *out)
{
  gsize length = strspn (*at, "0123456789");

  /* No more digits than always fit in 64 bits. */
  if (length == 0 || length > 19)
    return FALSE;
  plug_append_varint (out, g_ascii_strtoull (*at, NULL, 10));
  *at += length;
  return TRUE;
}

static void
read_string (const char **at, GByteArray *out)
{
  for (; **at != '\n' && **at != '\0'; ++*at)
    plug_append_u8 (out, **at == LINE_BREAK ? '\n' : (guint8) (*at)[0]);
}

static void
read_bytes (const char **at, GByteArray *out)
{
  for (; g_ascii_isxdigit ((*at)[0]) && g_ascii_isxdigit ((*at)[1]); *at += 2)
    plug_append_u8 (out, g_ascii_xdigit_value ((*at)[0]) * 16 + g_ascii_xdigit_value ((*at)[1]));
}

static gboolean read_fields (const char **at, char parent, double unit, GByteArray *out);

static gboolean
read_content (const char **at, const Field *field, double unit, GByteArray *out)
{
  switch (field->notation) {
    case MESSAGE:
      return read_fields (at, field->letter, unit, out);
    case STRING:
      read_string (at, out);
      return skip (at, '\n');
    case VARINT:
      return read_varint (at, out) && skip (at, '\n');
    case DOUBLE:
      return read_double (at, out) && skip (at, '\n');
    default:
      return read_floats (at, field->notation == LENGTHS ? unit : 1, out) && skip (at, '\n');
  }
}

/* Stops at the first letter that is not of a field of @parent. */
static gboolean
read_fields (const char **at, char parent, double unit, GByteArray *out)
{
  g_autoptr (GByteArray) content = g_byte_array_new ();

  for (const Field *field; (field = find_by_letter (parent, **at)) != NULL;) {
    ++*at;
    if (!read_content (at, field, unit, g_byte_array_set_size (content, 0)))
      return FALSE;
    plug_append_u8 (out, field->number << 3 | field->type);
    if (field->type == PLUG_WIRE_BYTES)
      plug_append_varint (out, content->len);
    g_byte_array_append (out, content->data, content->len);
  }
  return TRUE;
}

GBytes *
plug_transcript_read (const char *text)
{
  g_autoptr (GByteArray) out = g_byte_array_new ();
  double unit = 1;

  if (skip (&text, UNIT_LETTER) && !(read_decimal (&text, &unit) && skip (&text, '\n')))
    return NULL;
  while (read_fields (&text, TOP, unit, out)) {
    if (*text == '\0')
      return g_byte_array_free_to_bytes (g_steal_pointer (&out));
    if (!skip (&text, BYTES_LETTER))
      return NULL;
    read_bytes (&text, out);
    if (!skip (&text, '\n'))
      return NULL;
  }
  return NULL;
}

/* Writing. These assume a header as Plug packs it. What does not read back is written as bytes. */

static void
write_float (GString *out, float value, double unit)
{
  static const char *const formats[] = { "%.6g", "%.7g", "%.8g", "%.9g" };
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  for (guint i = 0; i < G_N_ELEMENTS (formats); i++) {
    const char *at = g_ascii_formatd (text, sizeof text, formats[i], value / unit);
    float back;

    if (read_float (&at, unit, &back) && back == value)
      break;
  }
  g_string_append (out, text);
}

static void
write_floats (GString *out, PlugCursor content, double unit)
{
  while (plug_cursor_left (&content) > 0) {
    write_float (out, plug_float_from_bits (plug_cursor_u32 (&content)), unit);
    if (plug_cursor_left (&content) > 0)
      g_string_append_c (out, ' ');
  }
}

static void
write_double (GString *out, double value)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  if (g_ascii_strtod (g_ascii_formatd (text, sizeof text, "%.15g", value), NULL) != value)
    g_ascii_formatd (text, sizeof text, "%.17g", value);
  g_string_append (out, text);
}

static void
write_field (GString *out, char parent, PlugField found, double unit)
{
  const Field *field = find_by_number (parent, found.number);
  double value;

  if (field == NULL || field->type != found.type)
    return;
  g_string_append_c (out, field->letter);
  switch (field->notation) {
    case MESSAGE:
      for (PlugField inner; plug_cursor_field (&found.content, &inner);)
        write_field (out, field->letter, inner, unit);
      return;
    case STRING:
      for (const guint8 *at = found.content.at; at < found.content.end; at++)
        g_string_append_c (out, *at == '\n' ? LINE_BREAK : (char) *at);
      break;
    case VARINT:
      g_string_append_printf (out, "%" G_GUINT64_FORMAT, found.varint);
      break;
    case DOUBLE:
      memcpy (&value, found.content.at, sizeof value);
      write_double (out, value);
      break;
    default:
      write_floats (out, found.content, field->notation == LENGTHS ? unit : 1);
  }
  g_string_append_c (out, '\n');
}

static void
write_bytes (GString *out, PlugCursor bytes)
{
  g_string_append_c (out, BYTES_LETTER);
  while (plug_cursor_left (&bytes) > 0)
    g_string_append_printf (out, "%02x", plug_cursor_u8 (&bytes));
  g_string_append_c (out, '\n');
}

static gboolean
reads_back (const GString *text, double unit, PlugCursor bytes)
{
  g_autoptr (GByteArray) back = g_byte_array_new ();
  const char *at = text->str;

  return read_fields (&at, TOP, unit, back) && at == text->str + text->len &&
      back->len == plug_cursor_left (&bytes) && memcmp (back->data, bytes.at, back->len) == 0;
}

/* The metadata `unit`, by which the source's offsets were multiplied. 1 if there is none. */
static double
find_unit (PlugCursor header)
{
  for (PlugField entry, key, value; plug_cursor_field (&header, &entry);) {
    if (entry.number != HEADER_METADATA || !plug_cursor_field (&entry.content, &key) ||
        !plug_cursor_field (&entry.content, &value) ||
        plug_cursor_left (&key.content) != strlen ("unit") ||
        memcmp (key.content.at, "unit", strlen ("unit")) != 0)
      continue;

    g_autofree char *text =
        g_strndup ((const char *) value.content.at, plug_cursor_left (&value.content));
    double unit = g_ascii_strtod (text, NULL);

    return isnormal (unit) ? unit : 1;
  }
  return 1;
}

GString *
plug_transcript_write (PlugCursor header)
{
  GString *out = g_string_new (NULL);
  g_autoptr (GString) lines = g_string_new (NULL);
  double unit = find_unit (header);
  const guint8 *start = header.at;

  if (unit != 1) {
    g_string_append_c (out, UNIT_LETTER);
    write_double (out, unit);
    g_string_append_c (out, '\n');
  }
  for (PlugField field; plug_cursor_field (&header, &field); start = header.at) {
    PlugCursor bytes = { start, header.at, FALSE };

    write_field (g_string_truncate (lines, 0), TOP, field, unit);
    if (reads_back (lines, unit, bytes))
      g_string_append (out, lines->str);
    else
      write_bytes (out, bytes);
  }
  if (start < header.end)
    write_bytes (out, (PlugCursor){ start, header.end, FALSE });
  return out;
}
