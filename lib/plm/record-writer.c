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

/* Makes up, on an application's samples, for what independent blocks lose to PLUME's linked ones.
 * It would be wasted on coded data, and too slow for Frames. */
#define THOROUGH_LEVEL 4

struct _PlugPlmRecordWriter {
  PlugPlmIndex *index;
  LZ4F_cctx *quick;
  LZ4F_cctx *thorough; /* made when first needed */

  GByteArray *block;
  gsize sample_size; /* how much of @block is an application's samples */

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
  writer->block = g_byte_array_new ();
  writer->out = g_byte_array_new ();
  writer->quick = compressor_new (0, writer->out);
  writer->offset = writer->out->len;
  return writer;
}

void
plug_plm_record_writer_free (PlugPlmRecordWriter *writer)
{
  plug_plm_index_free (writer->index);
  LZ4F_freeCompressionContext (writer->quick);
  LZ4F_freeCompressionContext (writer->thorough);
  g_byte_array_unref (writer->block);
  g_byte_array_unref (writer->out);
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

  if (is_mostly_samples (writer) && writer->thorough == NULL)
    writer->thorough = compressor_new (THOROUGH_LEVEL, NULL);
  g_byte_array_set_size (writer->out, held + room);

  gsize n_written =
      checked (LZ4F_compressUpdate (is_mostly_samples (writer) ? writer->thorough : writer->quick,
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
  writer->sample_size = 0;
}

gboolean
plug_plm_record_writer_add (PlugPlmRecordWriter *writer, PlugCursor bytes, GError **error)
{
  gsize size = plug_cursor_left (&bytes);
  PlugPlmRecord record = { .bytes = bytes };
  PlugPlmEntry entry;

  if (size > PLUG_MAX_RECORD_SIZE)
    return plug_fail (error, PLUG_ERROR_LIMIT, "a record is larger than the limit of 256 MiB");
  if (!plug_plm_sample_parse (bytes.at, size, &record.sample))
    return plug_fail (error, PLUG_ERROR_INVALID, "a record is not a PackedSample");
  if (writer->block->len + plug_varint_size (size) + size > BLOCK_SIZE)
    plug_plm_record_writer_close_block (writer);

  record.block = writer->offset;
  if (!plug_plm_index_add (writer->index, &record, &entry, error))
    return FALSE;
  if (entry.role == PLUG_PLM_ROLE_SAMPLE)
    writer->sample_size += size;

  plug_append_varint (writer->block, size);
  g_byte_array_append (writer->block, bytes.at, size);
  if (writer->block->len > BLOCK_SIZE)
    plug_plm_record_writer_close_block (writer);
  return TRUE;
}

void
plug_plm_record_writer_finish (PlugPlmRecordWriter *writer)
{
  plug_plm_record_writer_close_block (writer);
  plug_append_u32 (writer->out, 0);
  writer->offset += 4;

  /* With one block there is nowhere to seek, and nothing left for a spare header to describe. */
  g_autoptr (GBytes) message = plug_plm_index_pack (writer->index, writer->n_blocks > 1);
  g_autoptr (GBytes) trailer = plug_plm_trailer_new (message, writer->offset);

  g_byte_array_append (writer->out, g_bytes_get_data (trailer, NULL), g_bytes_get_size (trailer));
}

GBytes *
plug_plm_record_writer_take (PlugPlmRecordWriter *writer)
{
  GByteArray *out = writer->out;

  if (out->len == 0)
    return NULL;
  writer->out = g_byte_array_new ();
  return g_byte_array_free_to_bytes (out);
}
