/* What the encoder and the decoder of columns both know at each point of the messages.
 * docs/format-columns.md specifies it.
 *
 * A column stands for a path of tags, from a record or from a message whose type is named. The
 * subject is the first string in the latest such message: in practice the object, input or signal
 * that it is about. Values are best predicted from earlier ones about the same subject. */
#pragma once

#include "codec/exact/columns/streams.h"

#define PLUG_COLUMNS_MAX_DEPTH 32
#define PLUG_COLUMNS_MAX_COLUMNS PLUG_COLUMNS_MAX_STREAMS
#define PLUG_COLUMNS_MAX_STRINGS (1 << 21)
#define PLUG_COLUMNS_MAX_HISTORIES (1 << 21)

/* How the content of a record, or of a field that has a size, is stored. */
typedef enum {
  PLUG_FORM_MESSAGE,
  PLUG_FORM_TYPED, /* a message whose type the latest string names */
  PLUG_FORM_BYTES,
  PLUG_FORM_LOOSE, /* in place of a record: bytes with no size before them */
  PLUG_FORM_AS_COLUMN,
  PLUG_FORM_AS_SUBJECT,
  PLUG_FORM_SUCCESSOR,
  PLUG_FORM_NUMBERED,
  PLUG_FORM_NEW_TEXT,
  PLUG_FORM_NEW_GUID, /* plus its spelling */
} PlugColumnForm;

/* What a column held last, for one subject or for any. */
typedef struct {
  guint64 key;
  guint32 string;
  guint32 size; /* of the last value, or 0 */
  guint32 last; /* the offsets of the last two values */
  guint32 before;
} PlugColumnHistory;

typedef struct PlugColumn {
  guint64 key;
  guint number;
  struct PlugColumn *type; /* where its path begins */
  PlugColumnStream *streams[PLUG_COLUMNS_N_KINDS];
  PlugColumnHistory history;

  /* These guide the encoder. */
  PlugColumnForm last_guess;
  int bytes_lead; /* how much more often it has held bytes than messages */
} PlugColumn;

typedef struct {
  const guint8 *text;
  guint32 size;
  guint32 successor;
} PlugColumnString;

typedef struct {
  PlugColumnStreams streams;
  PlugColumnStream *guid_streams[3];
  GHashTable *columns;
  GHashTable *histories;
  PlugColumn *records;

  GArray *strings; /* of PlugColumnString. They are numbered from 1, and 0 means none. */
  guint32 latest;
  guint32 subject;
  gboolean awaits_subject;

  gboolean is_full; /* a limit has been passed, and coding must stop */
} PlugColumnModel;

void plug_column_model_init (PlugColumnModel *model);
void plug_column_model_clear (PlugColumnModel *model);

PlugColumn *plug_column_model_get_field (PlugColumnModel *model, PlugColumn *message, guint32 tag);

/* Begins a message of the form PLUG_FORM_TYPED, and returns its column. */
PlugColumn *plug_column_model_begin_typed (PlugColumnModel *model);

static inline PlugColumnStream *
plug_column_model_get_stream (PlugColumnModel *model, PlugColumn *column, PlugColumnStreamKind kind)
{
  if (column->streams[kind] == NULL)
    column->streams[kind] = plug_column_streams_next (&model->streams, kind);
  return column->streams[kind];
}

/* The stream for the byte at @place in a GUID. */
PlugColumnStream *plug_column_model_get_guid_stream (PlugColumnModel *model, guint place);

/* That of @column for the current subject. */
PlugColumnHistory *plug_column_model_get_history (PlugColumnModel *model, const PlugColumn *column);

/* Notes that @column has a value at @offset in its stream, and says what may predict it. */
PlugWordValue plug_column_model_add_value (
    PlugColumnModel *model, PlugColumn *column, gsize offset, gsize size);

static inline PlugColumnString *
plug_column_model_get_string (const PlugColumnModel *model, guint32 number)
{
  return &g_array_index (model->strings, PlugColumnString, number);
}

/* Returns its number. @text must outlive the model. */
guint32 plug_column_model_add_string (PlugColumnModel *model, const guint8 *text, gsize size);

/* The string that one of the forms from PLUG_FORM_AS_COLUMN to PLUG_FORM_SUCCESSOR stands for. */
guint32 plug_column_model_guess_string (const PlugColumnModel *model, const PlugColumn *column,
    const PlugColumnHistory *history, PlugColumnForm form);

void plug_column_model_use_string (
    PlugColumnModel *model, PlugColumn *column, PlugColumnHistory *history, guint32 number);
