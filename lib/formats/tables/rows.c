#include "formats/tables/rows.h"

#include "formats/csv/cells.h"
#include "formats/number.h"

enum {
  MARKER_LABEL = 1,
};

enum {
  INPUT_NAME = 1,
  INPUT_BINDING_PATHS,
  INPUT_TYPE,
  INPUT_BOOLEAN,
  INPUT_INTEGER,
  INPUT_FLOAT,
  INPUT_DOUBLE,
  INPUT_VECTOR2,
  INPUT_VECTOR3,
  INPUT_QUATERNION,
  INPUT_BUTTON,
};

enum {
  BUTTON_PRESSED = 1,
  BUTTON_VALUE,
  BUTTON_THRESHOLD,
};

enum {
  SIGNAL_FLOATS = 2,
  SIGNAL_DOUBLES,
  SIGNAL_STRINGS,
  SIGNAL_INT8S,
  SIGNAL_INT64S = 8,
};

char *
plug_table_dup_text (PlugCursor text)
{
  return g_utf8_make_valid ((const char *) text.at, (gssize) plug_cursor_left (&text));
}

static void
append_text (GString *out, PlugCursor content)
{
  g_autofree char *text = plug_table_dup_text (content);

  g_string_append_c (out, ',');
  plug_csv_append_text (out, text);
}

/* Takes one number of @type from @from, and appends it with no comma. */
static void
append_number (GString *out, PlugCursor *from, PlugWireType type)
{
  if (type == PLUG_WIRE_VARINT) {
    plug_append_fixed (out, (gint64) plug_cursor_varint (from), 0);
  } else if (type == PLUG_WIRE_FIXED32) {
    plug_append_float (out, plug_float_from_bits (plug_cursor_u32 (from)));
  } else {
    guint64 bits = plug_cursor_u32 (from);
    double value;

    bits |= (guint64) plug_cursor_u32 (from) << 32;
    memcpy (&value, &bits, sizeof value);
    plug_append_double (out, value);
  }
}

static void
append_field (GString *out, PlugField field)
{
  g_string_append_c (out, ',');
  if (field.type == PLUG_WIRE_VARINT)
    plug_append_fixed (out, (gint64) field.varint, 0);
  else if (field.type != PLUG_WIRE_BYTES)
    append_number (out, &field.content, field.type);
}

/* A number that is absent is 0. */
static void
append_member (GString *out, PlugCursor message, guint number)
{
  PlugField found = { .type = PLUG_WIRE_VARINT };

  for (PlugField field; plug_cursor_field (&message, &field);)
    found = field.number == number ? field : found;
  append_field (out, found);
}

gboolean
plug_table_append_marker (GString *out, PlugCursor message)
{
  PlugCursor label = plug_cursor (NULL, 0);

  for (PlugField field; plug_cursor_field (&message, &field);)
    label = plug_field_is (&field, MARKER_LABEL, PLUG_WIRE_BYTES) ? field.content : label;
  append_text (out, label);
  return !message.failed;
}

/* Before PLUME 3 an action began with the identifier of a component, and all else came one later.
 * That message starts with the tag of a string, which is a control character, unlike a name. */
static guint
find_input_shift (PlugCursor message)
{
  PlugCursor first = plug_find_field (message, 1);
  PlugCursor third = plug_find_field (message, 3);

  return (plug_cursor_left (&first) > 0 && *first.at < ' ') || plug_cursor_left (&third) > 0;
}

/* The columns from `value` to `threshold`. */
static void
append_input_value (GString *out, PlugField value)
{
  gboolean is_button = value.number == INPUT_BUTTON;
  guint n_components =
      value.number >= INPUT_VECTOR2 && !is_button ? value.number - INPUT_VECTOR2 + 2 : 0;

  if (is_button)
    append_member (out, value.content, BUTTON_VALUE);
  else
    append_field (out, value);
  for (guint i = 1; i <= 4; i++) {
    if (i <= n_components)
      append_member (out, value.content, i);
    else
      g_string_append_c (out, ',');
  }
  if (is_button) {
    append_member (out, value.content, BUTTON_PRESSED);
    append_member (out, value.content, BUTTON_THRESHOLD);
  } else {
    g_string_append (out, ",,");
  }
}

gboolean
plug_table_append_input (GString *out, PlugCursor message)
{
  static const char *const types[] = { ",value", ",button", ",passthrough" };
  guint shift = find_input_shift (message);
  g_autoptr (GString) paths = g_string_new (NULL);
  PlugField value = { .type = PLUG_WIRE_BYTES };
  guint64 type = 0;

  append_text (out, plug_find_field (message, INPUT_NAME + shift));
  for (PlugField field; plug_cursor_field (&message, &field);) {
    field.number -= shift;
    if (plug_field_is (&field, INPUT_BINDING_PATHS, PLUG_WIRE_BYTES)) {
      g_string_append (paths, paths->len > 0 ? ";" : "");
      g_string_append_len (
          paths, (const char *) field.content.at, (gssize) plug_cursor_left (&field.content));
    } else if (field.number == INPUT_TYPE) {
      type = field.varint;
    } else if (field.number >= INPUT_BOOLEAN && field.number <= INPUT_BUTTON) {
      value = field;
    }
  }
  g_string_append (out, type < G_N_ELEMENTS (types) ? types[type] : ",");
  append_input_value (out, value);
  append_text (out, plug_cursor (paths->str, paths->len));
  return !message.failed;
}

/* The numbers may be packed into one field, or have one each. */
static gboolean
append_channels (GString *out, PlugField list, guint *n_cells)
{
  PlugWireType type = list.number == SIGNAL_FLOATS ? PLUG_WIRE_FIXED32
      : list.number == SIGNAL_DOUBLES              ? PLUG_WIRE_FIXED64
                                                   : PLUG_WIRE_VARINT;

  for (PlugField field; plug_cursor_field (&list.content, &field);) {
    if (field.number != 1)
      continue;
    if (field.type != PLUG_WIRE_BYTES) {
      append_field (out, field);
      ++*n_cells;
    } else if (list.number == SIGNAL_STRINGS) {
      append_text (out, field.content);
      ++*n_cells;
    } else {
      for (; plug_cursor_left (&field.content) > 0 && !field.content.failed; ++*n_cells) {
        g_string_append_c (out, ',');
        append_number (out, &field.content, type);
      }
    }
    if (field.content.failed)
      return FALSE;
  }
  return !list.content.failed;
}

gboolean
plug_table_append_signal (GString *out, PlugCursor message, guint *n_cells)
{
  PlugField list = { .content = plug_cursor (NULL, 0) };

  for (PlugField field; plug_cursor_field (&message, &field);) {
    if (field.type == PLUG_WIRE_BYTES && field.number >= SIGNAL_FLOATS &&
        field.number <= SIGNAL_INT64S)
      list = field;
  }
  *n_cells = 0;
  return append_channels (out, list, n_cells) && !message.failed;
}
