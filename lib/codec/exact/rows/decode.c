#include "base/error.h"
#include "base/float-mode.h"
#include "codec/exact/exact.h"
#include "codec/exact/rows/layout.h"
#include "codec/exact/rows/model.h"

typedef struct {
  const PlugColumnPlan *plans;
  guint n_columns;
  PlugRowLayout *layout;
  PlugCellModel *model;

  guint8 *out;
  gsize size;
  guint32 at;
  PlugCursor *bodies; /* of each column's last cell, in @out */
  GArray *row_starts;
} Decoder;

static gboolean
put (Decoder *decoder, PlugCursor text)
{
  gsize size = plug_cursor_left (&text);

  if (text.failed || size > decoder->size - decoder->at)
    return FALSE;
  memcpy (decoder->out + decoder->at, text.at, size);
  decoder->at += size;
  return TRUE;
}

static gboolean
decode_cell (Decoder *decoder, guint column)
{
  const PlugCursor none = plug_cursor (NULL, 0);
  guint8 number[PLUG_MAX_NUMBER_SIZE];
  PlugCursor body = decoder->bodies[column];
  PlugCellValue value = { 0 };

  if (!plug_code_cell (decoder->model, column, &value))
    return FALSE;
  if (value.kind == PLUG_CELL_TEXT)
    body = plug_code_text (decoder->layout, none);
  else if (value.kind != PLUG_CELL_SAME)
    body = plug_cursor (number,
        plug_notation_print (
            &decoder->plans[column].notation, value.rank, value.is_negative, number));

  gsize size = plug_cursor_left (&body);
  PlugCursor lead = plug_code_lead (decoder->layout, column, size, none);

  /* Something parts every two cells, so the size of the text bounds the work. */
  if ((column > 0 && lead.at == lead.end) || !put (decoder, lead))
    return FALSE;
  decoder->bodies[column] =
      plug_cursor (decoder->out + decoder->at, MIN (size, decoder->size - decoder->at));
  return put (decoder, body);
}

static gboolean
decode_row (Decoder *decoder)
{
  guint64 distance = plug_code_row_distance (decoder->layout, 0);
  guint n_before = decoder->row_starts->len;

  g_array_append_val (decoder->row_starts, decoder->at);
  if (distance > n_before || n_before == PLUG_MAX_CELLS)
    return FALSE;
  if (distance > 0) {
    const guint32 *start = &g_array_index (decoder->row_starts, guint32, n_before - distance);

    return put (decoder, plug_cursor (decoder->out + start[0], start[1] - start[0]));
  }

  guint64 n_cells = plug_code_row_length (decoder->layout, 0);

  for (guint64 column = 0; column < n_cells; column++) {
    if (column == decoder->n_columns || !decode_cell (decoder, (guint) column))
      return FALSE;
  }
  return put (decoder, plug_code_row_end (decoder->layout, plug_cursor (NULL, 0)));
}

/* No text is stored twice, so with their sizes they take at most twice the bytes of the rows. */
static gboolean
read_texts (PlugCursor *coded, gsize rows_size, GByteArray *texts)
{
  guint64 size = plug_cursor_varint (coded);
  guint64 stored_size = plug_cursor_varint (coded);
  const guint8 *stored = plug_cursor_read (coded, stored_size);

  if (coded->failed || size > 2 * (guint64) rows_size || stored_size > size)
    return FALSE;
  if (stored_size == size)
    return g_byte_array_append (texts, stored, size) != NULL;
  g_byte_array_set_size (texts, size);
  return plug_lzma_decode (plug_cursor (stored, stored_size), texts->data, size, NULL);
}

/* Reads all that comes ahead of the range coder's bytes. */
static gboolean
read_head (PlugCursor *coded, gsize rows_size, guint64 *n_columns, GByteArray *texts)
{
  *n_columns = plug_cursor_varint (coded);
  return *n_columns <= MIN (rows_size, PLUG_MAX_COLUMNS) && read_texts (coded, rows_size, texts);
}

static gboolean
decode (PlugCursor coded, guint8 *out, gsize size)
{
  g_autoptr (GByteArray) texts = g_byte_array_new ();
  guint64 n_columns;

  if (!read_head (&coded, size, &n_columns, texts))
    return FALSE;

  g_autofree PlugColumnPlan *plans = g_new0 (PlugColumnPlan, n_columns);
  PlugRangeCoder coder = plug_range_decoder (coded);

  if (!plug_code_plans (&coder, plans, n_columns))
    return FALSE;

  g_autoptr (PlugRowLayout) layout = plug_row_layout_new (&coder, n_columns, texts);
  g_autoptr (PlugCellModel) model = plug_cell_model_new (&coder, plans, n_columns);
  g_autofree PlugCursor *bodies = g_new (PlugCursor, n_columns);
  g_autoptr (GArray) row_starts = g_array_new (FALSE, FALSE, sizeof (guint32));
  Decoder decoder = { plans, n_columns, layout, model, out, size, 0, bodies, row_starts };

  for (guint i = 0; i < n_columns; i++)
    bodies[i] = plug_cursor (NULL, 0);
  for (guint32 start = 0; start < size; start = decoder.at) {
    if (!decode_row (&decoder) || decoder.at == start)
      return FALSE;
  }
  return TRUE;
}

gboolean
plug_rows_decode (PlugCursor coded, guint8 *out, gsize size, GError **error)
{
  g_auto (PlugFloatMode) mode = plug_float_mode_use_default ();

  return decode (coded, out, size) ||
      plug_fail (error, PLUG_ERROR_INVALID, "its rows are malformed");
}

GBytes *
plug_rows_decode_texts (PlugCursor coded, gsize size)
{
  g_autoptr (GByteArray) texts = g_byte_array_new ();
  g_autoptr (GByteArray) joined = g_byte_array_new ();
  guint64 n_columns;

  if (!read_head (&coded, size, &n_columns, texts))
    return NULL;
  for (PlugCursor rest = plug_cursor (texts->data, texts->len); plug_cursor_left (&rest) > 0;) {
    guint64 text_size = plug_cursor_varint (&rest);
    const guint8 *text = plug_cursor_read (&rest, text_size);

    if (rest.failed)
      return NULL;
    g_byte_array_append (joined, text, (guint) text_size);
  }
  return g_byte_array_free_to_bytes (g_steal_pointer (&joined));
}
