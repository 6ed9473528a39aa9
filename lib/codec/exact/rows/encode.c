#include "base/float-mode.h"
#include "codec/exact/exact.h"
#include "codec/exact/rows/layout.h"
#include "codec/exact/rows/model.h"
#include "codec/exact/rows/plan-fit.h"

static void
encode_row (
    const PlugCellTable *table, const PlugRow *row, PlugRowLayout *layout, PlugCellModel *model)
{
  const guint8 *text = table->text;
  guint32 at = row->start;

  if (plug_code_row_distance (layout, row->distance) > 0)
    return;
  plug_code_row_length (layout, row->n_cells);
  for (guint column = 0; column < row->n_cells; column++) {
    const PlugCell *cell = plug_cell_table_at (table, row, column);
    PlugCellValue value = { .is_same = cell->is_same,
      .is_number = cell->is_number,
      .rank = cell->rank,
      .is_negative = cell->is_number && text[cell->start] == '-' };

    plug_code_cell (model, column, &value);
    if (value.kind == PLUG_CELL_TEXT)
      plug_code_text (layout, plug_cursor (text + cell->start, cell->size));
    plug_code_lead (layout, column, cell->size, plug_cursor (text + at, cell->start - at));
    at = cell->start + cell->size;
  }
  plug_code_row_end (layout, plug_cursor (text + at, row->end - at));
}

/* They are stored as they are unless LZMA makes them smaller. */
static void
append_texts (GByteArray *out, const GByteArray *texts)
{
  g_autoptr (GBytes) coded = plug_lzma_encode (texts->data, texts->len);
  gsize size = MIN (g_bytes_get_size (coded), texts->len);

  plug_append_varint (out, texts->len);
  plug_append_varint (out, size);
  g_byte_array_append (out, size < texts->len ? g_bytes_get_data (coded, NULL) : texts->data, size);
}

GBytes *
plug_rows_encode (const guint8 *data, gsize size)
{
  g_auto (PlugFloatMode) mode = plug_float_mode_use_default ();
  g_autoptr (PlugCellTable) table = plug_cell_table_new (data, size);
  g_autofree PlugColumnPlan *plans = table != NULL ? plug_plans_fit (table) : NULL;

  if (plans == NULL)
    return NULL;

  guint n_columns = table->first_cells->len;
  g_autoptr (GByteArray) texts = g_byte_array_new ();
  g_autoptr (GByteArray) rows = g_byte_array_new ();
  PlugRangeCoder coder = plug_range_encoder (rows);

  if (!plug_code_plans (&coder, plans, n_columns))
    return NULL;

  g_autoptr (PlugRowLayout) layout = plug_row_layout_new (&coder, n_columns, texts);
  g_autoptr (PlugCellModel) model = plug_cell_model_new (&coder, plans, n_columns);
  GByteArray *out = g_byte_array_new ();

  for (guint i = 0; i < table->rows->len; i++)
    encode_row (table, &g_array_index (table->rows, PlugRow, i), layout, model);
  plug_range_encoder_finish (&coder);
  plug_append_varint (out, n_columns);
  append_texts (out, texts);
  return g_byte_array_free_to_bytes (g_byte_array_append (out, rows->data, rows->len));
}
