/* Packs records into the blocks of a .plm file, and ends it with their index. */
#pragma once

#include "plm/index.h"

typedef struct _PlugPlmRecordWriter PlugPlmRecordWriter;

typedef gboolean (*PlugPlmWriteFunc) (GBytes *bytes, gpointer user_data, GError **error);

PlugPlmRecordWriter *plug_plm_record_writer_new (void);
void plug_plm_record_writer_free (PlugPlmRecordWriter *writer);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugPlmRecordWriter, plug_plm_record_writer_free)

PlugPlmIndex *plug_plm_record_writer_get_index (PlugPlmRecordWriter *writer);

/* @bytes is a PackedSample. */
gboolean plug_plm_record_writer_add (PlugPlmRecordWriter *writer, PlugCursor bytes, GError **error);

/* The same, but takes @record. */
gboolean plug_plm_record_writer_adopt (PlugPlmRecordWriter *writer, GBytes *record, GError **error);

/* Adds the two records that open a file. @start_time is in microseconds since 1970, or 0. */
gboolean plug_plm_record_writer_add_preamble (
    PlugPlmRecordWriter *writer, gint64 start_time, GError **error);

void plug_plm_record_writer_close_block (PlugPlmRecordWriter *writer);
void plug_plm_record_writer_finish (PlugPlmRecordWriter *writer);

/* What has become ready since the last call, or NULL. At first that is the LZ4 header. */
GBytes *plug_plm_record_writer_pop (PlugPlmRecordWriter *writer);

/* Gives that to @write, if there is any. */
gboolean plug_plm_record_writer_drain (
    PlugPlmRecordWriter *writer, PlugPlmWriteFunc write, gpointer user_data, GError **error);
