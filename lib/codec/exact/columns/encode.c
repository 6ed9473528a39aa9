/* Sorts the fields of messages into streams. No schema says what a field holds, so this guesses. A
 * wrong guess costs only room, since a field is taken apart only if it would be written back the
 * same. */
#include "base/limits.h"
#include "codec/exact/columns/guid.h"
#include "codec/exact/columns/model.h"
#include "codec/exact/exact.h"

/* Each takes 20 bytes until its stream's coding is chosen. */
#define MAX_VALUES (1 << 22)

/* Higher numbers are far more often a sign of bytes that only look like a message. */
#define MAX_FIELD_NUMBER 2047
#define MAX_BYTES_LEAD 8

/* The tags in a google.protobuf.Any. */
#define URL_TAG (1 << 3 | PLUG_WIRE_BYTES)
#define VALUE_TAG (2 << 3 | PLUG_WIRE_BYTES)

typedef struct {
  PlugColumnModel model;
  GHashTable *string_numbers; /* by GBytes */
  guint n_values;
} Encoder;

static void put_content (Encoder *encoder, GByteArray *tokens, PlugColumn *column,
    PlugCursor content, gboolean is_typed, guint depth);

static GByteArray *
get_stream (Encoder *encoder, PlugColumn *column, PlugColumnStreamKind kind)
{
  return plug_column_model_get_stream (&encoder->model, column, kind)->written;
}

/* Reads a varint, and fails if it is not in its shortest form or has more than 64 bits. */
static inline guint64
read_shortest_varint (PlugCursor *cursor)
{
  const guint8 *start = cursor->at;
  guint64 value = plug_cursor_varint (cursor);
  gsize size = cursor->at - start;

  cursor->failed |= (size > 1 && cursor->at[-1] == 0) || (size == 10 && cursor->at[-1] > 1);
  return value;
}

static gboolean
is_message (PlugCursor cursor)
{
  while (plug_cursor_left (&cursor) > 0 && !cursor.failed) {
    guint64 tag = read_shortest_varint (&cursor);
    guint type = tag & 7;

    if (tag >> 3 == 0 || tag >> 3 > MAX_FIELD_NUMBER)
      return FALSE;
    if (type == PLUG_WIRE_VARINT)
      read_shortest_varint (&cursor);
    else if (type == PLUG_WIRE_BYTES)
      plug_cursor_read (&cursor, read_shortest_varint (&cursor));
    else if (type == PLUG_WIRE_FIXED32 || type == PLUG_WIRE_FIXED64)
      plug_cursor_read (&cursor, type == PLUG_WIRE_FIXED32 ? 4 : 8);
    else
      return FALSE;
  }
  return !cursor.failed;
}

/* A message whose first field is a string begins with a line feed, so text must not. */
static gboolean
is_text (PlugCursor content)
{
  gboolean is_ascii = TRUE;

  if (content.at == content.end || *content.at < ' ')
    return FALSE;
  for (const guint8 *at = content.at; at < content.end; at++) {
    if (*at < ' ' && *at != '\t' && *at != '\n' && *at != '\r')
      return FALSE;
    is_ascii &= *at < 0x80;
  }
  return is_ascii ||
      g_utf8_validate_len ((const char *) content.at, plug_cursor_left (&content), NULL);
}

/* @owner is the column that has the stream. Floats use their message's, so that a vector that
 * recurs is one match. */
static void
put_value (Encoder *encoder, PlugColumn *owner, PlugColumn *column, PlugCursor content)
{
  PlugColumnStream *stream =
      plug_column_model_get_stream (&encoder->model, owner, PLUG_COLUMNS_VALUES);
  gsize size = plug_cursor_left (&content);
  PlugWordValue value =
      plug_column_model_add_value (&encoder->model, column, stream->written->len, size);

  g_array_append_val (stream->values, value);
  g_byte_array_append (stream->written, content.at, size);
  stream->widths &= (size % 4 == 0 ? 4 : 0) + (size % 8 == 0 ? 8 : 0);
  encoder->model.is_full |= ++encoder->n_values > MAX_VALUES;
}

static void
put_bytes (Encoder *encoder, PlugColumn *column, PlugCursor content)
{
  plug_append_varint (
      get_stream (encoder, column, PLUG_COLUMNS_COUNTS), plug_cursor_left (&content));
  put_value (encoder, column, column, content);
}

static void
put_varint (Encoder *encoder, PlugColumn *column, guint64 value)
{
  guint64 word = GUINT64_TO_LE (value);

  put_value (encoder, column, column, plug_cursor (&word, sizeof word));
  column->streams[PLUG_COLUMNS_VALUES]->widths = sizeof word;
}

static PlugColumnForm
put_new_string (Encoder *encoder, PlugColumn *column, PlugCursor text)
{
  guint8 guid[PLUG_GUID_SIZE];
  guint spelling;

  if (plug_guid_parse (text, guid, &spelling)) {
    for (guint i = 0; i < PLUG_GUID_SIZE; i++)
      plug_append_u8 (plug_column_model_get_guid_stream (&encoder->model, i)->written, guid[i]);
    return PLUG_FORM_NEW_GUID + spelling;
  }

  GByteArray *texts = get_stream (encoder, column, PLUG_COLUMNS_TEXTS);

  g_byte_array_append (texts, text.at, plug_cursor_left (&text));
  plug_append_u8 (texts, 0);
  return PLUG_FORM_NEW_TEXT;
}

/* The number of @text if the model can guess it, by the form that is left in last_guess, or 0. The
 * form that was right last time is tried first, so that the tokens repeat. */
static guint32
guess_string (const PlugColumnModel *model, PlugColumn *column, const PlugColumnHistory *history,
    PlugCursor text)
{
  const PlugColumnForm forms[] = { column->last_guess, PLUG_FORM_AS_COLUMN, PLUG_FORM_SUCCESSOR,
    PLUG_FORM_AS_SUBJECT };

  for (guint i = 0; i < G_N_ELEMENTS (forms); i++) {
    guint32 number = plug_column_model_guess_string (model, column, history, forms[i]);
    const PlugColumnString *string = plug_column_model_get_string (model, number);

    if (string->size == plug_cursor_left (&text) &&
        memcmp (string->text, text.at, string->size) == 0) {
      column->last_guess = forms[i];
      return number;
    }
  }
  return 0;
}

static PlugColumnForm
put_string (Encoder *encoder, PlugColumn *column, PlugCursor text)
{
  PlugColumnModel *model = &encoder->model;
  PlugColumnHistory *history = plug_column_model_get_history (model, column);
  guint32 number = guess_string (model, column, history, text);
  PlugColumnForm form = column->last_guess;

  if (number == 0) {
    g_autoptr (GBytes) key = g_bytes_new_static (text.at, plug_cursor_left (&text));

    number = GPOINTER_TO_UINT (g_hash_table_lookup (encoder->string_numbers, key));
    if (number != 0) {
      form = PLUG_FORM_NUMBERED;
      plug_append_varint (get_stream (encoder, column, PLUG_COLUMNS_COUNTS),
          plug_zigzag ((gint64) number - column->history.string));
    } else {
      form = put_new_string (encoder, column, text);
      number = plug_column_model_add_string (model, text.at, plug_cursor_left (&text));
      g_hash_table_insert (encoder->string_numbers, g_bytes_ref (key), GUINT_TO_POINTER (number));
    }
  }
  plug_column_model_use_string (model, column, history, number);
  return form;
}

static gboolean
is_type_url (PlugCursor content)
{
  return is_text (content) && memchr (content.at, '/', plug_cursor_left (&content)) != NULL;
}

static void
put_message (Encoder *encoder, PlugColumn *message, PlugCursor cursor, guint depth)
{
  GByteArray *tokens = get_stream (encoder, message->type, PLUG_COLUMNS_TOKENS);
  PlugCursor url = plug_cursor (NULL, 0);

  for (PlugField field; !encoder->model.is_full && plug_cursor_field (&cursor, &field);) {
    guint32 tag = field.number << 3 | field.type;
    PlugColumn *column = plug_column_model_get_field (&encoder->model, message, tag);

    plug_append_varint (tokens, tag);
    if (field.type == PLUG_WIRE_VARINT)
      put_varint (encoder, column, field.varint);
    else if (field.type == PLUG_WIRE_BYTES)
      put_content (
          encoder, tokens, column, field.content, tag == VALUE_TAG && is_type_url (url), depth);
    else
      put_value (
          encoder, field.type == PLUG_WIRE_FIXED32 ? message : column, column, field.content);
    url = tag == URL_TAG ? field.content : plug_cursor (NULL, 0);
  }
  plug_append_u8 (tokens, 0);
}

/* @depth is how many messages are open. */
static void
put_content (Encoder *encoder, GByteArray *tokens, PlugColumn *column, PlugCursor content,
    gboolean is_typed, guint depth)
{
  if (is_text (content)) {
    plug_append_u8 (tokens, put_string (encoder, column, content));
    return;
  }

  gboolean parses = depth < PLUG_COLUMNS_MAX_DEPTH && is_message (content);

  /* An array of numbers sometimes parses by chance. It is better kept with the others. */
  column->bytes_lead = CLAMP (column->bytes_lead + (parses ? -1 : 1), 0, MAX_BYTES_LEAD);
  if (!parses || (!is_typed && column->bytes_lead > MAX_BYTES_LEAD / 2)) {
    plug_append_u8 (tokens, PLUG_FORM_BYTES);
    put_bytes (encoder, column, content);
  } else {
    plug_append_u8 (tokens, is_typed ? PLUG_FORM_TYPED : PLUG_FORM_MESSAGE);
    put_message (encoder, is_typed ? plug_column_model_begin_typed (&encoder->model) : column,
        content, depth + 1);
  }
}

static void
put_record (Encoder *encoder, PlugCursor *records)
{
  PlugColumn *column = encoder->model.records;
  GByteArray *tokens = get_stream (encoder, column, PLUG_COLUMNS_TOKENS);
  PlugCursor strict = *records;
  const guint8 *start = records->at;
  guint64 size = plug_cursor_varint (records);
  const guint8 *content = plug_cursor_read (records, records->failed ? G_MAXUINT64 : size);

  read_shortest_varint (&strict);
  if (content != NULL && !strict.failed) {
    put_content (encoder, tokens, column, plug_cursor (content, size), FALSE, 0);
  } else {
    plug_append_u8 (tokens, PLUG_FORM_LOOSE);
    put_bytes (encoder, column, (PlugCursor){ start, records->at, FALSE });
  }
}

GBytes *
plug_columns_encode (const guint8 *data, gsize size)
{
  PlugCursor records = plug_cursor (data, size);
  GBytes *coded = NULL;
  Encoder encoder = { 0 };

  if (size > PLUG_MAX_COLUMNS_SIZE)
    return NULL;
  plug_column_model_init (&encoder.model);
  encoder.string_numbers =
      g_hash_table_new_full (g_bytes_hash, g_bytes_equal, (GDestroyNotify) g_bytes_unref, NULL);
  while (plug_cursor_left (&records) > 0 && !encoder.model.is_full)
    put_record (&encoder, &records);
  if (!encoder.model.is_full)
    coded = plug_column_streams_pack (&encoder.model.streams, size);
  g_hash_table_unref (encoder.string_numbers);
  plug_column_model_clear (&encoder.model);
  return coded;
}
