#include "plm/record-writer.h"

#include "base/error.h"
#include "base/limits.h"
#include "plm/fields.h"
#include "plm/index-records.h"
#include "plm/index-wire.h"
#include "plm/trailer.h"

#include <lz4frame.h>

/* A block that fills the 64 KiB buffer of the lz4 1.9 command makes it read four bytes too far from
 * then on, so that it misses the start of the index and calls the file damaged. */
#define BLOCK_SIZE ((64 << 10) - 16)
#define FRAME_HEADER_SIZE 7

/* Independent blocks compress worse than PLUME's linked ones, and this level makes up for that on
 * an application's samples. It would be wasted on coded data, and too slow for Frames. */
#define STRONG_LEVEL 4

/* Damage costs a whole block. So a block holds at most one chunk of a stream, or this much time of
 * its frames, audio or samples. */
#define MAX_PACKETS_SPAN ((guint64) PLUG_SECOND)
#define MAX_SAMPLES_SPAN ((guint64) 10 * PLUG_SECOND)

/* Nor does a piece of an exact file share a block, if it has this many bytes. */
#define MIN_LONE_PIECE_SIZE 4096

/* A packet is useless without its setup, and a file may have no index. So a spare setup goes into
 * the second block that uses it, and each later spare this many times further from the first. */
#define SPARE_SPACING 16

/* A file up to this size is quick to scan. */
#define SMALL_FILE_SIZE (1 << 20)

typedef struct {
  guint64 offset;     /* of the block with the first packet */
  guint64 next_spare; /* the offset from which a block gets a spare */
} SetupUse;

struct _PlugPlmRecordWriter {
  PlugPlmIndex *index;
  LZ4F_cctx *fast;
  LZ4F_cctx *strong; /* made when first needed */

  GByteArray *block;
  gsize sample_size;       /* how much of @block is an application's samples */
  GHashTable *block_times; /* by stream: the time of its first record in @block */
  GHashTable *setup_uses;  /* by number */
  guint n_spared;          /* how many setups have a spare */

  GByteArray *out;
  guint64 n_blocks;
  guint64 offset; /* of the next block */
};

static LZ4F_preferences_t
preferences_for (int level)
{
  return (LZ4F_preferences_t){
    .frameInfo.blockSizeID = LZ4F_max64KB,
    .frameInfo.blockMode = LZ4F_blockIndependent,
    .frameInfo.blockChecksumFlag = LZ4F_blockChecksumEnabled,
    .compressionLevel = level,
    .autoFlush = TRUE,
  };
}

/* liblz4 fails only for want of memory. */
static gsize
checked (gsize result)
{
  if (LZ4F_isError (result))
    g_error ("LZ4 cannot compress: %s", LZ4F_getErrorName (result));
  return result;
}

/* Appends the frame's header to @out, unless that is NULL. */
static LZ4F_cctx *
compressor_new (int level, GByteArray *out)
{
  LZ4F_preferences_t preferences = preferences_for (level);
  guint8 header[LZ4F_HEADER_SIZE_MAX];
  LZ4F_cctx *compressor;

  checked (LZ4F_createCompressionContext (&compressor, LZ4F_VERSION));
  checked (LZ4F_compressBegin (compressor, header, sizeof header, &preferences));
  if (out != NULL)
    g_byte_array_append (out, header, FRAME_HEADER_SIZE);
  return compressor;
}

PlugPlmRecordWriter *
plug_plm_record_writer_new (void)
{
  PlugPlmRecordWriter *writer = g_new0 (PlugPlmRecordWriter, 1);

  writer->index = plug_plm_index_new ();
  writer->index->is_being_written = TRUE;
  writer->block = g_byte_array_new ();
  writer->block_times = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  writer->setup_uses = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  writer->out = g_byte_array_new ();
  writer->fast = compressor_new (0, writer->out);
  writer->offset = writer->out->len;
  return writer;
}

void
plug_plm_record_writer_free (PlugPlmRecordWriter *writer)
{
  plug_plm_index_free (writer->index);
  LZ4F_freeCompressionContext (writer->fast);
  LZ4F_freeCompressionContext (writer->strong);
  g_byte_array_unref (writer->block);
  g_byte_array_unref (writer->out);
  g_hash_table_unref (writer->block_times);
  g_hash_table_unref (writer->setup_uses);
  g_free (writer);
}

PlugPlmIndex *
plug_plm_record_writer_get_index (PlugPlmRecordWriter *writer)
{
  return writer->index;
}

static gboolean
is_mostly_samples (const PlugPlmRecordWriter *writer)
{
  return writer->sample_size > writer->block->len / 2;
}

static void
compress_block (PlugPlmRecordWriter *writer, const guint8 *data, gsize size)
{
  LZ4F_preferences_t preferences = preferences_for (0);
  gsize room = LZ4F_compressBound (size, &preferences);
  guint held = writer->out->len;

  if (is_mostly_samples (writer) && writer->strong == NULL)
    writer->strong = compressor_new (STRONG_LEVEL, NULL);
  g_byte_array_set_size (writer->out, held + room);

  gsize n_written =
      checked (LZ4F_compressUpdate (is_mostly_samples (writer) ? writer->strong : writer->fast,
          writer->out->data + held, room, data, size, NULL));

  g_byte_array_set_size (writer->out, held + n_written);
  writer->offset += n_written;
  writer->n_blocks++;
}

void
plug_plm_record_writer_close_block (PlugPlmRecordWriter *writer)
{
  const guint8 *data = writer->block->data;

  for (gsize left = writer->block->len; left > 0;) {
    gsize size = MIN (left, BLOCK_SIZE);

    /* A reader that has met damage must not take the rest of an oversized record for a new one. */
    while (size > 1 && plug_plm_looks_like_record (data + size, left - size, NULL))
      size--;
    compress_block (writer, data, size);
    data += size;
    left -= size;
  }
  g_byte_array_set_size (writer->block, 0);
  g_hash_table_remove_all (writer->block_times);
  writer->sample_size = 0;
}

static gboolean
has_room (const PlugPlmRecordWriter *writer, gsize size)
{
  return writer->block->len + plug_prefixed_size (size) <= BLOCK_SIZE;
}

static gboolean
append_record (PlugPlmRecordWriter *writer, PlugPlmRecord *record, GError **error)
{
  gsize size = plug_cursor_left (&record->bytes);
  PlugPlmEntry entry;

  if (!has_room (writer, size))
    plug_plm_record_writer_close_block (writer);
  record->block = writer->offset;
  if (!plug_plm_index_add (writer->index, record, &entry, error))
    return FALSE;
  if (entry.role == PLUG_PLM_ROLE_SAMPLE &&
      !plug_plm_sample_is (&record->sample, PLUG_PLM_TYPE_PIECE))
    writer->sample_size += size;
  if (entry.stream != NULL && entry.role != PLUG_PLM_ROLE_SETUP &&
      record->sample.time != PLUG_NO_TIME &&
      !g_hash_table_contains (writer->block_times, entry.stream))
    g_hash_table_insert (
        writer->block_times, entry.stream, g_memdup2 (&record->sample.time, sizeof (guint64)));

  plug_append_varint (writer->block, size);
  g_byte_array_append (writer->block, record->bytes.at, size);
  if (writer->block->len > BLOCK_SIZE)
    plug_plm_record_writer_close_block (writer);
  return TRUE;
}

static gboolean
needs_new_block (const PlugPlmRecordWriter *writer, const PlugPlmEntry *entry, guint64 time)
{
  const guint64 *first = g_hash_table_lookup (writer->block_times, entry->stream);

  if (entry->role != PLUG_PLM_ROLE_PACKET)
    return first != NULL && time != PLUG_NO_TIME && time >= *first + MAX_SAMPLES_SPAN;
  /* The top of a file is the likeliest part to be overwritten, so it holds no packets. */
  if (g_hash_table_size (writer->setup_uses) == 0)
    return TRUE;
  return first != NULL &&
      (time >= *first + MAX_PACKETS_SPAN ||
          (entry->setup->encoding == PLUG_ENCODING_CURVES && !entry->packet.is_gap));
}

/* Call this before adding a packet at @time under the setup @number. */
static gboolean
add_spare_if_due (PlugPlmRecordWriter *writer, guint number, guint64 time, GError **error)
{
  SetupUse *use = g_hash_table_lookup (writer->setup_uses, GUINT_TO_POINTER (number));

  if (use == NULL) {
    SetupUse first = { writer->offset, writer->offset + 1 };

    g_hash_table_insert (
        writer->setup_uses, GUINT_TO_POINTER (number), g_memdup2 (&first, sizeof first));
    return TRUE;
  }
  if (writer->offset < use->next_spare)
    return TRUE;

  GBytes *message = plug_plm_index_find_setup (writer->index, number)->message;
  g_autoptr (GBytes) spare =
      plug_plm_setup_message_to_record (plug_cursor_from_bytes (message), MAX (time, 1));
  PlugPlmRecord record = { .bytes = plug_cursor_from_bytes (spare) };

  writer->n_spared += use->next_spare == use->offset + 1 ? 1 : 0;
  use->next_spare =
      use->offset + (writer->offset - use->offset + g_bytes_get_size (spare)) * SPARE_SPACING;
  plug_plm_sample_parse_bytes (spare, &record.sample);
  return append_record (writer, &record, error);
}

gboolean
plug_plm_record_writer_add (PlugPlmRecordWriter *writer, PlugCursor bytes, GError **error)
{
  gsize size = plug_cursor_left (&bytes);
  PlugPlmRecord record = { .bytes = bytes, .block = writer->offset };
  PlugPlmEntry entry;

  if (size > PLUG_MAX_RECORD_SIZE)
    return plug_fail (error, PLUG_ERROR_LIMIT, "a record is larger than the limit of 256 MiB");
  if (!plug_plm_sample_parse (bytes.at, size, &record.sample))
    return plug_fail (error, PLUG_ERROR_INVALID, "a record is not a PackedSample");
  if (!plug_plm_index_identify (writer->index, &record, &entry, error))
    return FALSE;

  gboolean is_alone =
      size >= MIN_LONE_PIECE_SIZE && plug_plm_sample_is (&record.sample, PLUG_PLM_TYPE_PIECE);

  if (is_alone || !has_room (writer, size) || needs_new_block (writer, &entry, record.sample.time))
    plug_plm_record_writer_close_block (writer);
  if ((entry.role == PLUG_PLM_ROLE_PACKET &&
          !add_spare_if_due (writer, entry.packet.setup, record.sample.time, error)) ||
      !append_record (writer, &record, error))
    return FALSE;
  if (is_alone)
    plug_plm_record_writer_close_block (writer);
  return TRUE;
}

gboolean
plug_plm_record_writer_adopt (PlugPlmRecordWriter *writer, GBytes *record, GError **error)
{
  g_autoptr (GBytes) owned = record;

  return plug_plm_record_writer_add (writer, plug_cursor_from_bytes (owned), error);
}

gboolean
plug_plm_record_writer_add_preamble (PlugPlmRecordWriter *writer, gint64 start_time, GError **error)
{
  return plug_plm_record_writer_adopt (writer, plug_plm_metadata_record_new (start_time), error) &&
      plug_plm_record_writer_adopt (writer, plug_plm_graphics_record_new (), error);
}

static PlugPlmIndexForm
choose_index_form (const PlugPlmRecordWriter *writer)
{
  GPtrArray *setups = writer->index->setup_messages;
  guint64 setups_size = 0;

  /* A file of one block has nowhere to seek to, and if that block is lost, so is every packet. */
  if (writer->n_blocks <= 1)
    return PLUG_PLM_INDEX_NO_STREAMS;
  for (guint i = 0; i < setups->len; i++)
    setups_size += g_bytes_get_size (setups->pdata[i]);
  /* Each setup is there twice already. Leave out a third copy that would add over 1%. */
  if (writer->n_spared == setups->len && writer->offset < MIN (SMALL_FILE_SIZE, setups_size * 100))
    return PLUG_PLM_INDEX_NO_SETUPS;
  return PLUG_PLM_INDEX_WHOLE;
}

void
plug_plm_record_writer_finish (PlugPlmRecordWriter *writer)
{
  plug_plm_record_writer_close_block (writer);
  plug_append_u32 (writer->out, 0);
  writer->offset += 4;

  g_autoptr (GBytes) message =
      plug_plm_index_pack (writer->index, choose_index_form (writer), writer->offset);
  g_autoptr (GBytes) trailer = plug_plm_trailer_new (message, writer->offset);

  g_byte_array_append (writer->out, g_bytes_get_data (trailer, NULL), g_bytes_get_size (trailer));
}

GBytes *
plug_plm_record_writer_pop (PlugPlmRecordWriter *writer)
{
  GByteArray *out = writer->out;

  if (out->len == 0)
    return NULL;
  writer->out = g_byte_array_new ();
  return g_byte_array_free_to_bytes (out);
}

gboolean
plug_plm_record_writer_drain (
    PlugPlmRecordWriter *writer, PlugPlmWriteFunc write, gpointer user_data, GError **error)
{
  g_autoptr (GBytes) bytes = plug_plm_record_writer_pop (writer);

  return bytes == NULL || write (bytes, user_data, error);
}
