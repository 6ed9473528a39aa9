/* Writes messages again from their streams. A stream that runs out gives zeros, and is found out at
 * the end. Meanwhile each step writes something or fails, so the work is bounded by the size. */
#include "base/error.h"
#include "base/limits.h"
#include "codec/exact/columns/guid.h"
#include "codec/exact/columns/model.h"
#include "codec/exact/exact.h"

#define MAX_VARINT_SIZE 10

typedef struct {
  PlugColumnModel model;
  GStringChunk *guids; /* as text */
  guint8 *at;
  guint8 *end;
} Decoder;

static gboolean write_content (
    Decoder *decoder, PlugColumn *column, PlugColumnForm form, guint depth);

static PlugCursor *
get_stream (Decoder *decoder, PlugColumn *column, PlugColumnStreamKind kind)
{
  return &plug_column_model_get_stream (&decoder->model, column, kind)->unread;
}

static inline gboolean
write_bytes (Decoder *decoder, const guint8 *data, gsize size)
{
  if (data == NULL || size > (gsize) (decoder->end - decoder->at))
    return FALSE;
  memcpy (decoder->at, data, size);
  decoder->at += size;
  return TRUE;
}

static inline gsize
spell_varint (guint64 value, guint8 *bytes)
{
  gsize size = 0;

  for (; value >= 0x80; value >>= 7)
    bytes[size++] = (guint8) (value | 0x80);
  bytes[size] = (guint8) value;
  return size + 1;
}

static inline gboolean
write_varint (Decoder *decoder, guint64 value)
{
  guint8 bytes[MAX_VARINT_SIZE];

  return write_bytes (decoder, bytes, spell_varint (value, bytes));
}

/* @owner is the column that has the stream. NULL if the value is not there. */
static const guint8 *
read_value (Decoder *decoder, PlugColumn *owner, PlugColumn *column, guint64 size)
{
  PlugColumnStream *stream =
      plug_column_model_get_stream (&decoder->model, owner, PLUG_COLUMNS_VALUES);
  gboolean has_words = stream->coding.predictor != PLUG_WORDS_PLAIN;
  const guint8 *data = plug_cursor_read (&stream->unread, size);

  if (data == NULL || stream->start == NULL || (has_words && size % stream->coding.width != 0))
    return NULL;

  PlugWordValue value =
      plug_column_model_add_value (&decoder->model, column, data - stream->start, size);

  if (has_words)
    plug_words_restore (&stream->coding, stream->start, &value);
  return data;
}

static gboolean
write_varint_field (Decoder *decoder, PlugColumn *column)
{
  guint64 word;
  const guint8 *data = read_value (decoder, column, column, sizeof word);

  if (data == NULL)
    return FALSE;
  memcpy (&word, data, sizeof word);
  return write_varint (decoder, GUINT64_FROM_LE (word));
}

static gboolean
write_field (Decoder *decoder, PlugColumn *message, PlugCursor *tokens, guint32 tag, guint depth)
{
  PlugColumn *column = plug_column_model_get_field (&decoder->model, message, tag);

  switch (tag & 7) {
    case PLUG_WIRE_VARINT:
      return write_varint_field (decoder, column);
    case PLUG_WIRE_FIXED64:
      return write_bytes (decoder, read_value (decoder, column, column, 8), 8);
    case PLUG_WIRE_FIXED32:
      return write_bytes (decoder, read_value (decoder, message, column, 4), 4);
    case PLUG_WIRE_BYTES:
      return write_content (decoder, column, plug_cursor_u8 (tokens), depth);
    default:
      return FALSE;
  }
}

/* Its size is known only afterwards, so it is moved if that takes more than one byte. */
static gboolean
write_message (Decoder *decoder, PlugColumn *message, guint depth)
{
  PlugCursor *tokens = get_stream (decoder, message->type, PLUG_COLUMNS_TOKENS);
  guint8 *start = decoder->at;
  guint8 prefix[MAX_VARINT_SIZE];

  if (depth > PLUG_COLUMNS_MAX_DEPTH || !write_varint (decoder, 0))
    return FALSE;
  for (guint64 tag; (tag = plug_cursor_varint (tokens)) != 0;) {
    if (tag > G_MAXUINT32 || decoder->model.is_full || !write_varint (decoder, tag) ||
        !write_field (decoder, message, tokens, (guint32) tag, depth))
      return FALSE;
  }

  gsize size = decoder->at - start - 1;
  gsize prefix_size = spell_varint (size, prefix);

  if (tokens->failed || prefix_size + size > (gsize) (decoder->end - start))
    return FALSE;
  if (prefix_size > 1)
    memmove (start + prefix_size, start + 1, size);
  memcpy (start, prefix, prefix_size);
  decoder->at = start + prefix_size + size;
  return TRUE;
}

/* These three return the number of a string, or 0. */
static guint32
read_new_text (Decoder *decoder, PlugColumn *column)
{
  PlugCursor *texts = get_stream (decoder, column, PLUG_COLUMNS_TEXTS);
  const guint8 *end = memchr (texts->at, 0, plug_cursor_left (texts));

  if (end == NULL)
    return 0;

  gsize size = end - texts->at;

  return plug_column_model_add_string (&decoder->model, plug_cursor_read (texts, size + 1), size);
}

static guint32
read_new_guid (Decoder *decoder, guint spelling)
{
  guint8 guid[PLUG_GUID_SIZE];
  guint8 text[PLUG_GUID_MAX_TEXT_SIZE];

  for (guint i = 0; i < PLUG_GUID_SIZE; i++)
    guid[i] = plug_cursor_u8 (&plug_column_model_get_guid_stream (&decoder->model, i)->unread);

  gsize size = plug_guid_spell (guid, spelling, text);
  const char *kept = g_string_chunk_insert_len (decoder->guids, (const char *) text, (gssize) size);

  return plug_column_model_add_string (&decoder->model, (const guint8 *) kept, size);
}

static guint32
read_string (
    Decoder *decoder, PlugColumn *column, const PlugColumnHistory *history, PlugColumnForm form)
{
  if (form >= PLUG_FORM_NEW_GUID)
    return read_new_guid (decoder, form - PLUG_FORM_NEW_GUID);
  if (form == PLUG_FORM_NEW_TEXT)
    return read_new_text (decoder, column);
  if (form != PLUG_FORM_NUMBERED)
    return plug_column_model_guess_string (&decoder->model, column, history, form);

  guint64 step = plug_cursor_varint (get_stream (decoder, column, PLUG_COLUMNS_COUNTS));
  guint64 number = column->history.string + (guint64) plug_unzigzag (step);

  return number < decoder->model.strings->len ? (guint32) number : 0;
}

static gboolean
write_string (Decoder *decoder, PlugColumn *column, PlugColumnForm form)
{
  PlugColumnHistory *history = plug_column_model_get_history (&decoder->model, column);
  guint32 number = read_string (decoder, column, history, form);
  const PlugColumnString *string = plug_column_model_get_string (&decoder->model, number);

  plug_column_model_use_string (&decoder->model, column, history, number);
  return number != 0 && write_varint (decoder, string->size) &&
      write_bytes (decoder, string->text, string->size);
}

/* Writes a size, and then what it is the size of. @depth is how many messages are open. */
static gboolean
write_content (Decoder *decoder, PlugColumn *column, PlugColumnForm form, guint depth)
{
  if (form == PLUG_FORM_MESSAGE)
    return write_message (decoder, column, depth + 1);
  if (form == PLUG_FORM_TYPED)
    return decoder->model.latest != 0 &&
        write_message (decoder, plug_column_model_begin_typed (&decoder->model), depth + 1);
  if (form > PLUG_FORM_LOOSE)
    return form < PLUG_FORM_NEW_GUID + PLUG_GUID_N_SPELLINGS &&
        write_string (decoder, column, form);

  guint64 size = plug_cursor_varint (get_stream (decoder, column, PLUG_COLUMNS_COUNTS));

  return (form == PLUG_FORM_LOOSE ? depth == 0 && size > 0 : write_varint (decoder, size)) &&
      write_bytes (decoder, read_value (decoder, column, column, size), size);
}

static gboolean
write_records (Decoder *decoder)
{
  PlugColumn *column = decoder->model.records;

  while (decoder->at < decoder->end) {
    PlugCursor *tokens = get_stream (decoder, column, PLUG_COLUMNS_TOKENS);

    if (!write_content (decoder, column, plug_cursor_u8 (tokens), 0) || decoder->model.is_full)
      return FALSE;
  }
  return plug_column_streams_are_spent (&decoder->model.streams);
}

gboolean
plug_columns_decode (PlugCursor coded, guint8 *out, gsize size, GError **error)
{
  if (size > PLUG_MAX_COLUMNS_SIZE)
    return plug_fail (error, PLUG_ERROR_LIMIT, "its columns hold more than the limit of 64 MiB");

  Decoder decoder = { .guids = g_string_chunk_new (4096), .at = out, .end = out + size };

  plug_column_model_init (&decoder.model);

  gboolean is_valid =
      plug_column_streams_unpack (&decoder.model.streams, coded, size) && write_records (&decoder);

  plug_column_model_clear (&decoder.model);
  g_string_chunk_free (decoder.guids);
  return is_valid || plug_fail (error, PLUG_ERROR_INVALID, "its columns are malformed");
}
