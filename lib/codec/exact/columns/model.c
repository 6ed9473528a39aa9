#include "codec/exact/columns/model.h"

/* g_int64_hash() would make too many of these keys collide. */
static guint
hash_key (gconstpointer key)
{
  return (guint) (*(const guint64 *) key * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15) >> 32);
}

/* With no @parent, @tag is the string that names a type. */
static PlugColumn *
get_column (PlugColumnModel *model, PlugColumn *parent, guint32 tag)
{
  guint64 key = (guint64) (parent != NULL ? parent->number : 0) << 32 | tag;
  PlugColumn *column = g_hash_table_lookup (model->columns, &key);

  if (column != NULL)
    return column;
  column = g_new0 (PlugColumn, 1);
  column->key = key;
  column->number = g_hash_table_size (model->columns) + 1;
  column->type = parent != NULL ? parent->type : column;
  column->last_guess = PLUG_FORM_AS_COLUMN;
  g_hash_table_add (model->columns, column);
  model->is_full |= column->number > PLUG_COLUMNS_MAX_COLUMNS;
  return column;
}

void
plug_column_model_init (PlugColumnModel *model)
{
  *model = (PlugColumnModel){
    .columns = g_hash_table_new_full (hash_key, g_int64_equal, g_free, NULL),
    .histories = g_hash_table_new_full (hash_key, g_int64_equal, g_free, NULL),
    .strings = g_array_new (FALSE, TRUE, sizeof (PlugColumnString)),
  };
  plug_column_streams_init (&model->streams);
  g_array_set_size (model->strings, 1);
  model->records = get_column (model, NULL, 0);
}

void
plug_column_model_clear (PlugColumnModel *model)
{
  plug_column_streams_clear (&model->streams);
  g_hash_table_unref (model->columns);
  g_hash_table_unref (model->histories);
  g_array_unref (model->strings);
}

PlugColumn *
plug_column_model_get_field (PlugColumnModel *model, PlugColumn *message, guint32 tag)
{
  return get_column (model, message, tag);
}

PlugColumn *
plug_column_model_begin_typed (PlugColumnModel *model)
{
  model->awaits_subject = TRUE;
  return get_column (model, NULL, model->latest);
}

PlugColumnStream *
plug_column_model_get_guid_stream (PlugColumnModel *model, guint place)
{
  /* A GUID is random, but for its version in byte 6 and its variant in byte 8. */
  PlugColumnStream **stream = &model->guid_streams[place == 6 ? 1 : place == 8 ? 2 : 0];

  if (*stream == NULL)
    *stream = plug_column_streams_next (&model->streams, PLUG_COLUMNS_GUIDS);
  return *stream;
}

PlugColumnHistory *
plug_column_model_get_history (PlugColumnModel *model, const PlugColumn *column)
{
  guint64 key = (guint64) column->number << 32 | model->subject;
  PlugColumnHistory *history = g_hash_table_lookup (model->histories, &key);

  if (history != NULL)
    return history;
  history = g_new0 (PlugColumnHistory, 1);
  history->key = key;
  g_hash_table_add (model->histories, history);
  model->is_full |= g_hash_table_size (model->histories) > PLUG_COLUMNS_MAX_HISTORIES;
  return history;
}

static void
note_value (PlugColumnHistory *history, const PlugWordValue *value)
{
  history->before = history->size == value->size ? history->last : value->offset;
  history->last = value->offset;
  history->size = value->size;
}

PlugWordValue
plug_column_model_add_value (PlugColumnModel *model, PlugColumn *column, gsize offset, gsize size)
{
  PlugColumnHistory *history = plug_column_model_get_history (model, column);
  guint32 last = column->history.size == size ? column->history.last : offset;
  PlugWordValue value = { offset, size, last, last, last };

  if (history->size == size) {
    value.subject_last = history->last;
    value.subject_before = history->before;
  }
  note_value (history, &value);
  note_value (&column->history, &value);
  return value;
}

guint32
plug_column_model_add_string (PlugColumnModel *model, const guint8 *text, gsize size)
{
  PlugColumnString string = { text, size, 0 };

  model->is_full |= model->strings->len > PLUG_COLUMNS_MAX_STRINGS;
  g_array_append_val (model->strings, string);
  return model->strings->len - 1;
}

guint32
plug_column_model_guess_string (const PlugColumnModel *model, const PlugColumn *column,
    const PlugColumnHistory *history, PlugColumnForm form)
{
  if (form == PLUG_FORM_SUCCESSOR)
    return plug_column_model_get_string (model, model->latest)->successor;
  return form == PLUG_FORM_AS_COLUMN ? column->history.string : history->string;
}

void
plug_column_model_use_string (
    PlugColumnModel *model, PlugColumn *column, PlugColumnHistory *history, guint32 number)
{
  /* A string that its column repeats says nothing about the one before it. */
  if (number != column->history.string)
    plug_column_model_get_string (model, model->latest)->successor = number;
  column->history.string = history->string = model->latest = number;
  if (model->awaits_subject)
    model->subject = number;
  model->awaits_subject = FALSE;
}
