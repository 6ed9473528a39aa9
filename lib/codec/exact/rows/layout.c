#include "codec/exact/rows/layout.h"

/* Columns that are padded to a width have a lead for each size of body. */
#define N_BODY_SIZES 16

/* A number or text that is likely to be what it was last time. */
typedef struct {
  PlugFlagModel is_same;
  PlugCountModel other;
  guint64 last;
} Count;

typedef struct {
  guint8 has_lead[N_BODY_SIZES];
  guint32 leads[N_BODY_SIZES]; /* as places in the list of texts */
  guint32 last_lead;
  gboolean has_begun;
  PlugFlagModel is_expected;
} Column;

typedef struct {
  guint32 start;
  guint32 size;
} Text;

struct _PlugRowLayout {
  PlugRangeCoder *coder;
  GByteArray *bytes;
  gsize n_bytes_read;
  GArray *texts;      /* of Text, in @bytes. The first is empty, and is not stored. */
  GHashTable *places; /* an encoder's: each text's place, by its GBytes */
  gboolean has_failed;

  PlugFlagModel is_new;
  PlugCountModel place;

  PlugFlagModel is_repeat[2];
  gboolean was_repeat;
  Count distance;
  Count length;
  PlugFlagModel is_same_end;
  guint32 end;
  PlugFlagModel is_first_lead_expected;
  Column columns[];
};

PlugRowLayout *
plug_row_layout_new (PlugRangeCoder *coder, guint n_columns, GByteArray *texts)
{
  PlugRowLayout *layout = g_malloc0 (sizeof *layout + n_columns * sizeof (Column));

  layout->coder = coder;
  layout->bytes = texts;
  layout->texts = g_array_set_size (g_array_new (FALSE, TRUE, sizeof (Text)), 1);
  layout->places =
      g_hash_table_new_full (g_bytes_hash, g_bytes_equal, (GDestroyNotify) g_bytes_unref, NULL);
  g_hash_table_insert (layout->places, g_bytes_new_static ("", 0), GUINT_TO_POINTER (0));
  return layout;
}

void
plug_row_layout_free (PlugRowLayout *layout)
{
  g_array_unref (layout->texts);
  g_hash_table_unref (layout->places);
  g_free (layout);
}

static guint64
code_count (PlugRowLayout *layout, Count *count, guint64 value)
{
  if (!plug_code_flag (layout->coder, &count->is_same, value == count->last))
    count->last = plug_code_count (layout->coder, &count->other, value);
  return count->last;
}

guint64
plug_code_row_distance (PlugRowLayout *layout, guint64 distance)
{
  layout->was_repeat =
      plug_code_flag (layout->coder, &layout->is_repeat[layout->was_repeat], distance > 0);
  return layout->was_repeat ? code_count (layout, &layout->distance, distance - 1) + 1 : 0;
}

guint64
plug_code_row_length (PlugRowLayout *layout, guint64 n_cells)
{
  return code_count (layout, &layout->length, n_cells);
}

static PlugCursor
get_text (const PlugRowLayout *layout, guint32 place)
{
  Text text = g_array_index (layout->texts, Text, place);
  PlugCursor cursor =
      plug_cursor (text.size > 0 ? layout->bytes->data + text.start : NULL, text.size);

  cursor.failed = layout->has_failed;
  return cursor;
}

static void
write_text (PlugRowLayout *layout, GBytes *text)
{
  gsize size;
  const guint8 *data = g_bytes_get_data (text, &size);

  g_hash_table_insert (layout->places, g_bytes_ref (text), GUINT_TO_POINTER (layout->texts->len));
  plug_append_varint (layout->bytes, size);
  g_byte_array_append (layout->bytes, data, size);
}

/* Adds the next of the stored texts to the list. */
static void
read_text (PlugRowLayout *layout)
{
  PlugCursor rest = plug_cursor (layout->bytes->data, layout->bytes->len);

  plug_cursor_read (&rest, layout->n_bytes_read);

  guint64 size = plug_cursor_varint (&rest);
  Text text = { 0 };

  plug_cursor_read (&rest, size);
  layout->has_failed |= rest.failed;
  layout->n_bytes_read = layout->bytes->len - plug_cursor_left (&rest);
  if (!rest.failed)
    text = (Text){ (guint32) (layout->n_bytes_read - size), (guint32) size };
  g_array_append_val (layout->texts, text);
}

static guint32
code_place (PlugRowLayout *layout, PlugCursor text)
{
  gboolean is_encoding = layout->coder->out != NULL;
  g_autoptr (GBytes) key =
      is_encoding ? g_bytes_new_static (text.at, plug_cursor_left (&text)) : NULL;
  gpointer found = NULL;
  gboolean is_known =
      is_encoding && g_hash_table_lookup_extended (layout->places, key, NULL, &found);

  if (plug_code_flag (layout->coder, &layout->is_new, !is_known)) {
    if (is_encoding)
      write_text (layout, key);
    read_text (layout);
    return layout->texts->len - 1;
  }

  guint64 place = plug_code_count (layout->coder, &layout->place, GPOINTER_TO_UINT (found));

  layout->has_failed |= place >= layout->texts->len;
  return layout->has_failed ? 0 : (guint32) place;
}

static guint32
code_expected (PlugRowLayout *layout, PlugFlagModel *model, guint32 expected, PlugCursor text)
{
  PlugCursor known = get_text (layout, expected);
  gsize size = plug_cursor_left (&known);
  gboolean is_expected = layout->coder->out != NULL && plug_cursor_left (&text) == size &&
      memcmp (text.at, known.at, size) == 0;

  return plug_code_flag (layout->coder, model, is_expected) ? expected : code_place (layout, text);
}

PlugCursor
plug_code_text (PlugRowLayout *layout, PlugCursor text)
{
  return get_text (layout, code_place (layout, text));
}

PlugCursor
plug_code_lead (PlugRowLayout *layout, guint place, gsize body_size, PlugCursor lead)
{
  Column *column = &layout->columns[place];
  gsize slot = body_size % N_BODY_SIZES;

  if (column->has_lead[slot]) {
    column->last_lead = code_expected (layout, &column->is_expected, column->leads[slot], lead);
  } else {
    guint32 expected = column->has_begun || place == 0 ? column->last_lead : column[-1].last_lead;

    column->last_lead = code_expected (layout, &layout->is_first_lead_expected, expected, lead);
  }
  column->has_begun = column->has_lead[slot] = TRUE;
  column->leads[slot] = column->last_lead;
  return get_text (layout, column->last_lead);
}

PlugCursor
plug_code_row_end (PlugRowLayout *layout, PlugCursor end)
{
  layout->end = code_expected (layout, &layout->is_same_end, layout->end, end);
  return get_text (layout, layout->end);
}
