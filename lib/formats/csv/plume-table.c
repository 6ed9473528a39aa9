/* Each append_*() function adds cells, each with a comma ahead of it. Those that return a boolean
 * give FALSE for a malformed message. */
#include "formats/csv/plume-table.h"

#include "base/error.h"
#include "formats/csv/cells.h"
#include "formats/number.h"
#include "formats/text.h"
#include "plm/fields.h"
#include "plm/sample.h"
#include "plume/tables.h"

#define TIME_DECIMALS 9
#define MAX_NAMES_SHOWN 10

#define MARKER_HEADINGS ",label"
#define INPUT_HEADINGS ",name,type,value,x,y,z,w,pressed,threshold,binding_paths"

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

typedef struct {
  PlugWriter base;
  char *name;
  PlugTableList *list;
  GString *cells; /* of the current row, after its time */
  gboolean has_heading;
  guint n_channels;
  guint64 n_malformed;
} TableWriter;

static void
append_text (GString *out, PlugCursor content)
{
  g_autofree char *text = plug_cursor_dup_text (content);

  g_string_append_c (out, ',');
  plug_csv_append_text (out, text);
}

/* Reads one number of @type from @from, and appends it with no comma. */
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

static gboolean
append_marker (GString *out, PlugCursor message)
{
  PlugCursor label = plug_cursor (NULL, 0);

  for (PlugField field; plug_cursor_field (&message, &field);)
    label = plug_field_is (&field, MARKER_LABEL, PLUG_WIRE_BYTES) ? field.content : label;
  append_text (out, label);
  return !message.failed;
}

/* Before PLUME 3, field 1 was the identifier of a component, so every other field number was one
 * higher. That identifier starts with a protobuf tag, a control character, which a name does not.
 */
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

static gboolean
append_input (GString *out, PlugCursor message)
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

static gboolean
append_signal (GString *out, PlugCursor message, guint *n_cells)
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

static void
write_heading (TableWriter *self, PlugTableKind kind, const GPtrArray *labels, guint n_channels)
{
  GString *out = self->base.out;

  g_string_append (out, "time");
  if (kind != PLUG_TABLE_LSL)
    g_string_append (out, kind == PLUG_TABLE_MARKERS ? MARKER_HEADINGS : INPUT_HEADINGS);
  for (guint i = 0; i < n_channels; i++) {
    const char *label = i < labels->len ? labels->pdata[i] : NULL;

    g_string_append_c (out, ',');
    if (label != NULL && *label != '\0' && !g_str_equal (label, "time"))
      plug_csv_append_text (out, label);
    else
      g_string_append_printf (out, "channel%u", i + 1);
  }
  g_string_append_c (out, '\n');
  self->has_heading = TRUE;
  self->n_channels = n_channels;
}

static gboolean
make_cells (TableWriter *self, PlugTableKind kind, PlugCursor message, guint *n_channels)
{
  g_string_truncate (self->cells, 0);
  if (kind == PLUG_TABLE_MARKERS)
    return append_marker (self->cells, message);
  if (kind == PLUG_TABLE_INPUTS)
    return append_input (self->cells, message);
  return append_signal (self->cells, message, n_channels);
}

static gboolean
write_sample (PlugWriter *writer, guint64 time, const guint8 *data, gsize size, GError **error)
{
  TableWriter *self = (TableWriter *) writer;
  const PlugTable *table = plug_table_list_add (self->list, data, size);
  PlugPlmSample sample;
  guint n_channels = 0;

  if (table == NULL || time == PLUG_OUTSIDE_TAKE || !g_str_equal (table->name, self->name))
    return TRUE;
  if (!plug_plm_sample_parse (data, size, &sample) ||
      !make_cells (self, table->kind, sample.payload, &n_channels)) {
    self->n_malformed++;
    return TRUE;
  }

  if (!self->has_heading)
    write_heading (self, table->kind, table->channels, MAX (n_channels, table->channels->len));
  if (n_channels > self->n_channels)
    return plug_fail (error, PLUG_ERROR_UNSUPPORTED,
        "the signal %s goes from %u to %u channels in row %" G_GUINT64_FORMAT
        ", which one table cannot hold",
        plug_excerpt (self->name, -1).text, self->n_channels, n_channels, table->n_rows);

  if (time != PLUG_NO_TIME)
    plug_append_fixed (writer->out, (gint64) MIN (time, G_MAXINT64), TIME_DECIMALS);
  g_string_append_len (writer->out, self->cells->str, (gssize) self->cells->len);
  for (; n_channels < self->n_channels; n_channels++)
    g_string_append_c (writer->out, ',');
  g_string_append_c (writer->out, '\n');
  return TRUE;
}

static gboolean
no_such_table (const TableWriter *self, GError **error)
{
  g_autoptr (GString) names = g_string_new (NULL);
  const GPtrArray *tables = self->list->tables;

  for (guint i = 0; i < MIN (tables->len, MAX_NAMES_SHOWN); i++) {
    const PlugTable *table = tables->pdata[i];

    g_string_append_printf (names, "%s%s", i > 0 ? ", " : "", plug_excerpt (table->name, -1).text);
  }
  return plug_fail (error, PLUG_ERROR_NOT_FOUND, "there is no table called %s; the samples make %s",
      plug_excerpt (self->name, -1).text, tables->len > 0 ? names->str : "none");
}

static gboolean
finish (PlugWriter *writer, GError **error)
{
  TableWriter *self = (TableWriter *) writer;
  const PlugTable *table = plug_table_list_find (self->list, self->name);

  if (self->n_malformed > 0)
    plug_writer_warn (writer, "left out the samples that are malformed (%" G_GUINT64_FORMAT ")",
        self->n_malformed);
  if (self->has_heading)
    return TRUE;
  if (g_str_equal (self->name, PLUG_TABLE_MARKERS_NAME))
    write_heading (self, PLUG_TABLE_MARKERS, NULL, 0);
  else if (g_str_equal (self->name, PLUG_TABLE_INPUTS_NAME))
    write_heading (self, PLUG_TABLE_INPUTS, NULL, 0);
  else if (table != NULL)
    write_heading (self, PLUG_TABLE_LSL, table->channels, table->channels->len);
  return self->has_heading || no_such_table (self, error);
}

static void
clear (PlugWriter *writer)
{
  TableWriter *self = (TableWriter *) writer;

  plug_table_list_free (self->list);
  g_string_free (self->cells, TRUE);
  g_free (self->name);
}

PlugWriter *
plug_table_writer_new (const char *name)
{
  static const PlugWriterClass klass = {
    .size = sizeof (TableWriter),
    .write_sample = write_sample,
    .finish = finish,
    .clear = clear,
  };
  TableWriter *self = plug_writer_new (&klass);

  self->name = g_strdup (name);
  self->list = plug_table_list_new ();
  self->cells = g_string_new (NULL);
  return &self->base;
}
