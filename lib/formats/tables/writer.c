/* Writing one of the tables as CSV. */
#include "base/error.h"
#include "formats/csv/cells.h"
#include "formats/number.h"
#include "formats/tables.h"
#include "formats/tables/rows.h"
#include "formats/text.h"

#define TIME_DECIMALS 9
#define MAX_NAMES_SHOWN 10

typedef struct {
  PlugWriter base;
  char *name;
  PlugTableList *list;
  GString *cells; /* of the row in hand, after its time */
  gboolean has_heading;
  guint n_channels;
  guint64 n_malformed;
} TableWriter;

static void
write_heading (TableWriter *self, PlugTableKind kind, const GPtrArray *labels, guint n_channels)
{
  GString *out = self->base.out;

  g_string_append (out, "time");
  if (kind != PLUG_TABLE_LSL)
    g_string_append (
        out, kind == PLUG_TABLE_MARKERS ? PLUG_TABLE_MARKER_HEADINGS : PLUG_TABLE_INPUT_HEADINGS);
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
    return plug_table_append_marker (self->cells, message);
  if (kind == PLUG_TABLE_INPUTS)
    return plug_table_append_input (self->cells, message);
  return plug_table_append_signal (self->cells, message, n_channels);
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
