#include "plm/block-reader.h"

#include "base/error.h"
#include "base/limits.h"
#include "plm/sample.h"
#include "plm/sniff.h"
#include "plm/trailer.h"

#include <gio/gio.h>
#include <lz4.h>
#include <lz4frame.h>

#define SKIPPABLE_MAGIC 0x184D2A50 /* its last four bits are free */
#define READ_SIZE (64 << 10)       /* read at a time from a file that has no blocks */
#define MAGIC_SIZE 4
#define MIN_READ_SIZE 4096

/* A file with no LZ4 header may not be a recording at all, so the search for a block gives up after
 * examining this many bytes. */
#define MAX_SEARCH_AT_TOP (64 << 20)

typedef enum {
  STATE_START,
  STATE_BLOCKS,
  STATE_BETWEEN_FRAMES,
  STATE_GZIP,
  STATE_PLAIN,
  STATE_ENDED,
} State;

struct _PlugPlmBlockReader {
  const PlugPlmInput *input;
  PlugPlmBlockStatus *status;
  State state;
  guint64 position;
  GByteArray *buffer; /* bytes of the file, from @buffer_offset */
  guint64 buffer_offset;
  GError *input_error; /* after a loss too, the input seems to have ended */

  LZ4F_dctx *lz4;
  LZ4F_frameInfo_t frame;
  guint8 frame_header[LZ4F_HEADER_SIZE_MAX];
  gsize frame_header_size;
  guint64 last_block; /* the offset of the last undamaged block, or 0 */
  guint64 end_mark;   /* where the last frame seemed to end */
  GConverter *gzip;
};

static const guint8 plug_frame_header[] = PLUG_PLM_FRAME_HEADER;

PlugPlmBlockReader *
plug_plm_block_reader_new (const PlugPlmInput *input, PlugPlmBlockStatus *status)
{
  PlugPlmBlockReader *reader = g_new0 (PlugPlmBlockReader, 1);

  reader->input = input;
  reader->status = status;
  reader->buffer = g_byte_array_sized_new (MIN_READ_SIZE);
  if (LZ4F_isError (LZ4F_createDecompressionContext (&reader->lz4, LZ4F_VERSION)))
    g_error ("out of memory");
  return reader;
}

void
plug_plm_block_reader_free (PlugPlmBlockReader *reader)
{
  LZ4F_freeDecompressionContext (reader->lz4);
  g_clear_object (&reader->gzip);
  g_bytes_unref (reader->status->index);
  g_clear_error (&reader->input_error);
  g_byte_array_unref (reader->buffer);
  g_free (reader);
}

/* The bytes from the position on: at least @size of them, unless the input ends or fails. */
static PlugCursor
look_ahead (PlugPlmBlockReader *reader, gsize size)
{
  GByteArray *buffer = reader->buffer;

  if (reader->position < reader->buffer_offset ||
      reader->position - reader->buffer_offset > buffer->len) {
    g_byte_array_set_size (buffer, 0);
    reader->buffer_offset = reader->position;
  }
  while (buffer->len - (reader->position - reader->buffer_offset) < size &&
      reader->input_error == NULL) {
    g_byte_array_remove_range (buffer, 0, reader->position - reader->buffer_offset);
    reader->buffer_offset = reader->position;

    guint held = buffer->len;
    /* Four more bytes hold the next block's size, which saves a read. */
    gsize wanted = CLAMP (size - held + 4, MIN_READ_SIZE, 1 << 20);

    g_byte_array_set_size (buffer, held + wanted);
    gssize n_read = reader->input->read (reader->input->source, reader->position + held,
        buffer->data + held, wanted, &reader->input_error);

    g_byte_array_set_size (buffer, held + MAX (n_read, 0));
    if (n_read <= 0)
      break;
  }

  gsize skipped = reader->position - reader->buffer_offset;

  return plug_cursor (buffer->data + skipped, buffer->len - skipped);
}

static PlugPlmRead
report_cut (PlugPlmBlockReader *reader, guint64 offset, GError **error)
{
  reader->state = STATE_ENDED;
  return plug_plm_fault (error, PLUG_PLM_FAULT_END,
      "the file is cut short: whatever came after byte %" G_GUINT64_FORMAT " is lost", offset);
}

static PlugPlmRead
report_damaged_end (PlugPlmBlockReader *reader, guint64 offset, GError **error)
{
  reader->state = STATE_ENDED;
  return plug_plm_fault (error,
      reader->status->index != NULL ? PLUG_PLM_FAULT_HARMLESS : PLUG_PLM_FAULT_END,
      "the file is damaged: nothing after byte %" G_GUINT64_FORMAT " can be read", offset);
}

/* Resets the decoder, and gives it the saved frame header again. */
static gboolean
restart_decoder (PlugPlmBlockReader *reader)
{
  gsize size = reader->frame_header_size;

  LZ4F_resetDecompressionContext (reader->lz4);
  return !LZ4F_isError (
      LZ4F_getFrameInfo (reader->lz4, &reader->frame, reader->frame_header, &size));
}

static gboolean
begin_frame (PlugPlmBlockReader *reader)
{
  PlugCursor bytes = look_ahead (reader, LZ4F_HEADER_SIZE_MIN);
  gsize size = LZ4F_headerSize (bytes.at, plug_cursor_left (&bytes));

  if (LZ4F_isError (size) || size > sizeof reader->frame_header)
    return FALSE;
  bytes = look_ahead (reader, size);
  if (plug_cursor_left (&bytes) < size)
    return FALSE;
  memcpy (reader->frame_header, bytes.at, size);
  reader->frame_header_size = size;
  reader->status->is_plug_framing = reader->position == 0 && size == sizeof plug_frame_header &&
      memcmp (bytes.at, plug_frame_header, size) == 0;
  reader->position += size;
  reader->state = STATE_BLOCKS;
  if (!restart_decoder (reader))
    return FALSE;
  reader->status->lacks_checksums |=
      !reader->frame.blockChecksumFlag && !reader->frame.contentChecksumFlag;
  return TRUE;
}

static gsize
max_block_size (const PlugPlmBlockReader *reader)
{
  return (gsize) 1 << (8 + 2 * MAX (reader->frame.blockSizeID, LZ4F_max64KB));
}

/* The size in the file of a block that begins with @word, or 0 if none can. */
static gsize
stored_size (const PlugPlmBlockReader *reader, guint32 word)
{
  gsize size = word & ~PLUG_PLM_STORED_FLAG;

  if (word == 0 || size > max_block_size (reader))
    return 0;
  return 4 + size + (reader->frame.blockChecksumFlag ? 4 : 0);
}

/* The checksum does not cover the flag that marks a block as stored. Incompressible data is almost
 * never valid LZ4, so if a stored block does decompress, its flag is damaged. */
static gboolean
has_false_stored_flag (const PlugPlmBlockReader *reader, PlugCursor block, guint8 *scratch)
{
  guint32 word = plug_cursor_u32 (&block);

  return (word & PLUG_PLM_STORED_FLAG) && reader->frame.blockChecksumFlag &&
      LZ4_decompress_safe ((const char *) block.at, (char *) scratch,
          (int) (word & ~PLUG_PLM_STORED_FLAG), (int) max_block_size (reader)) > 0;
}

/* Appends the content of the block of @size bytes at the position, unless it is cut or damaged. */
static gboolean
decode_block (PlugPlmBlockReader *reader, gsize size, GByteArray *out)
{
  PlugCursor block = look_ahead (reader, size);
  guint held = out->len;
  gsize n_written = max_block_size (reader);
  gsize n_read = size;

  if (size == 0 || plug_cursor_left (&block) < size)
    return FALSE;
  g_byte_array_set_size (out, held + n_written);

  gboolean is_intact = !has_false_stored_flag (reader, block, out->data + held) &&
      !LZ4F_isError (
          LZ4F_decompress (reader->lz4, out->data + held, &n_written, block.at, &n_read, NULL)) &&
      n_read == size;

  g_byte_array_set_size (out, held + (is_intact ? n_written : 0));
  if (!is_intact)
    restart_decoder (reader);
  block = plug_cursor (block.at + size - 4, 4);
  reader->status->checksum = plug_cursor_u32 (&block);
  return is_intact;
}

/* Moves on to the next place where a size is followed by that many bytes and their checksum, or
 * where the blocks end and the index begins. It looks at up to @effort bytes. */
static gboolean
find_block (PlugPlmBlockReader *reader, guint64 effort)
{
  g_autoptr (GByteArray) content = g_byte_array_new ();

  if (!reader->frame.blockChecksumFlag || reader->frame.blockMode != LZ4F_blockIndependent)
    return FALSE;
  restart_decoder (reader);
  for (; effort > 0; reader->position++) {
    PlugCursor bytes = look_ahead (reader, 8);
    guint32 word = plug_cursor_u32 (&bytes);
    guint32 next_word = plug_cursor_u32 (&bytes);
    gsize size = stored_size (reader, word);

    if (bytes.failed)
      return FALSE;
    if (word == 0 ? next_word == PLUG_PLM_TRAILER_MAGIC : decode_block (reader, size, content))
      return TRUE;
    effort -= MIN (effort, size + 1);
  }
  return FALSE;
}

static PlugPlmRead
report_hole (PlugPlmBlockReader *reader, guint64 offset, GError **error)
{
  reader->state = STATE_BLOCKS;
  return plug_plm_fault (error, PLUG_PLM_FAULT_HOLE,
      "the file is damaged: bytes %" G_GUINT64_FORMAT " to %" G_GUINT64_FORMAT " cannot be read",
      offset, MAX (reader->position, 1) - 1);
}

/* The block at @offset is bad. Searching starts from the position. */
static PlugPlmRead
recover (PlugPlmBlockReader *reader, guint64 offset, gboolean seems_cut, GError **error)
{
  if (!find_block (reader, G_MAXUINT64))
    return (seems_cut ? report_cut : report_damaged_end) (reader, offset, error);
  return report_hole (reader, offset, error);
}

static PlugPlmRead
end_frame (PlugPlmBlockReader *reader, GError **error)
{
  gsize size = reader->frame.contentChecksumFlag ? 8 : 4;
  PlugCursor bytes = look_ahead (reader, size);
  gsize n_written = 0;

  reader->end_mark = reader->position;
  reader->state = STATE_BETWEEN_FRAMES;
  if (plug_cursor_left (&bytes) < size)
    return report_cut (reader, reader->position, error);
  reader->position += size;
  if (!LZ4F_isError (LZ4F_decompress (reader->lz4, NULL, &n_written, bytes.at, &size, NULL)))
    return PLUG_PLM_READ_OK;
  return plug_plm_fault (error, PLUG_PLM_FAULT_HARMLESS,
      "the file is damaged somewhere before byte %" G_GUINT64_FORMAT ": its checksum is wrong",
      reader->end_mark);
}

static PlugPlmRead
read_block (PlugPlmBlockReader *reader, GByteArray *out, GError **error)
{
  guint64 offset = reader->position;
  PlugCursor bytes = look_ahead (reader, 4);
  guint32 word = plug_cursor_u32 (&bytes);
  gsize size = stored_size (reader, word);

  if (bytes.failed)
    return report_cut (reader, offset, error);
  if (word == 0)
    return end_frame (reader, error);
  if (decode_block (reader, size, out)) {
    reader->last_block = offset;
    reader->position += size;
    return PLUG_PLM_READ_OK;
  }
  bytes = look_ahead (reader, size);
  reader->position++;
  return recover (reader, offset, plug_cursor_left (&bytes) < size, error);
}

static PlugPlmRead
report_bad_index (PlugPlmBlockReader *reader, guint64 offset, GError **error)
{
  reader->state = STATE_ENDED;
  return plug_plm_fault (error, PLUG_PLM_FAULT_HARMLESS,
      "the index at byte %" G_GUINT64_FORMAT
      " is damaged or cut short, which in itself loses no samples",
      offset);
}

static PlugPlmRead
read_skippable_frame (PlugPlmBlockReader *reader, GError **error)
{
  guint64 offset = reader->position;
  PlugCursor bytes = look_ahead (reader, 8);
  guint32 magic = plug_cursor_u32 (&bytes);
  guint64 size = (guint64) plug_cursor_u32 (&bytes) + 8;

  if (size > PLUG_MAX_RECORD_SIZE)
    return report_bad_index (reader, offset, error);
  bytes = look_ahead (reader, size);
  if (plug_cursor_left (&bytes) < size)
    return report_bad_index (reader, offset, error);
  reader->position += size;
  if (magic != PLUG_PLM_TRAILER_MAGIC && !reader->status->is_plug_framing)
    return PLUG_PLM_READ_OK;

  gboolean has_moved = FALSE;

  g_bytes_unref (reader->status->index);
  reader->status->index =
      plug_plm_trailer_parse (plug_cursor (bytes.at, size), offset, reader->last_block, &has_moved);
  if (reader->status->index == NULL)
    return report_bad_index (reader, offset, error);
  if (!has_moved)
    return PLUG_PLM_READ_OK;
  return plug_plm_fault (error, PLUG_PLM_FAULT_HARMLESS,
      "the file is damaged: it has lost or gained bytes before byte %" G_GUINT64_FORMAT, offset);
}

static PlugPlmRead
read_between_frames (PlugPlmBlockReader *reader, GError **error)
{
  guint64 offset = reader->position;
  PlugCursor bytes = look_ahead (reader, 4);

  if (plug_cursor_left (&bytes) == 0) {
    reader->state = STATE_ENDED;
    return PLUG_PLM_READ_END;
  }

  guint32 magic = plug_cursor_u32 (&bytes);

  /* A second recording, joined on, would number its streams as the first does. */
  if (reader->status->index != NULL)
    return report_damaged_end (reader, offset, error);
  if ((magic & ~0xfU) == SKIPPABLE_MAGIC)
    return read_skippable_frame (reader, error);
  if (magic == PLUG_PLM_LZ4_MAGIC)
    return begin_frame (reader) ? PLUG_PLM_READ_OK : report_damaged_end (reader, offset, error);
  /* What looked like the end mark may be the damaged size of a block. */
  return recover (reader, reader->end_mark, bytes.failed, error);
}

static PlugPlmRead
read_gzip (PlugPlmBlockReader *reader, GByteArray *out, GError **error)
{
  PlugCursor bytes = look_ahead (reader, 1);
  gsize size = plug_cursor_left (&bytes);
  guint held = out->len;
  gsize n_read = 0;
  gsize n_written = 0;

  g_byte_array_set_size (out, held + READ_SIZE);
  GConverterResult result = g_converter_convert (reader->gzip, bytes.at, size, out->data + held,
      READ_SIZE, G_CONVERTER_NO_FLAGS, &n_read, &n_written, NULL);

  g_byte_array_set_size (out, held + n_written);
  reader->position += n_read;
  if (result == G_CONVERTER_ERROR)
    return (size == 0 ? report_cut : report_damaged_end) (reader, reader->position, error);
  if (result == G_CONVERTER_FINISHED) {
    /* Another member may follow. */
    bytes = look_ahead (reader, 1);
    g_converter_reset (reader->gzip);
    if (plug_cursor_left (&bytes) == 0)
      reader->state = STATE_ENDED;
  }
  return PLUG_PLM_READ_OK;
}

static PlugPlmRead
read_plain (PlugPlmBlockReader *reader, GByteArray *out)
{
  PlugCursor bytes = look_ahead (reader, READ_SIZE);
  gsize size = plug_cursor_left (&bytes);

  g_byte_array_append (out, bytes.at, size);
  reader->position += size;
  return size > 0 ? PLUG_PLM_READ_OK : PLUG_PLM_READ_END;
}

static void
assume_plug_frame (PlugPlmBlockReader *reader)
{
  memcpy (reader->frame_header, plug_frame_header, sizeof plug_frame_header);
  reader->frame_header_size = sizeof plug_frame_header;
  restart_decoder (reader);
}

static PlugPlmRead
read_start (PlugPlmBlockReader *reader, GError **error)
{
  PlugCursor bytes = look_ahead (reader, 32);
  gsize size = plug_cursor_left (&bytes);
  const char *problem = NULL;

  if (size == 0) {
    problem = "the file is empty";
  } else if (memcmp (bytes.at, plug_frame_header, MIN (size, MAGIC_SIZE)) == 0) {
    if (!begin_frame (reader))
      problem = "the LZ4 header at byte 0 is damaged or cut short";
  } else if (plug_plm_is_gzip (bytes.at, size)) {
    g_clear_object (&reader->gzip);
    reader->gzip = G_CONVERTER (g_zlib_decompressor_new (G_ZLIB_COMPRESSOR_FORMAT_GZIP));
    reader->state = STATE_GZIP;
  } else if (plug_plm_looks_like_record (bytes.at, size, NULL)) {
    reader->state = STATE_PLAIN;
    reader->status->lacks_checksums = TRUE;
  } else {
    problem = "this is not a .plm recording: byte 0 begins neither LZ4 nor gzip data";
  }
  if (problem == NULL)
    return PLUG_PLM_READ_OK;

  /* It may be one of Plug's files with its top damaged. */
  assume_plug_frame (reader);
  reader->position = 0;
  reader->status->is_plug_framing = find_block (reader, MAX_SEARCH_AT_TOP);
  if (reader->status->is_plug_framing)
    return report_hole (reader, 0, error);
  plug_set_error (error, PLUG_ERROR_INVALID, "%s", problem);
  return PLUG_PLM_READ_ERROR;
}

static PlugPlmRead
read_step (PlugPlmBlockReader *reader, GByteArray *out, GError **error)
{
  switch (reader->state) {
    case STATE_START:
      return read_start (reader, error);
    case STATE_BLOCKS:
      return read_block (reader, out, error);
    case STATE_BETWEEN_FRAMES:
      return read_between_frames (reader, error);
    case STATE_GZIP:
      return read_gzip (reader, out, error);
    case STATE_PLAIN:
      return read_plain (reader, out);
    default:
      return PLUG_PLM_READ_END;
  }
}

/* The input has lost the bytes up to @loss_end, which read_step() took for the end of the file. */
static PlugPlmRead
pass_loss (PlugPlmBlockReader *reader, State state, guint64 loss_end, GError **error)
{
  guint64 offset = MIN (reader->position, reader->buffer_offset + reader->buffer->len);

  g_clear_error (&reader->input_error);
  reader->position = loss_end;
  if (state == STATE_START) {
    PlugCursor bytes = look_ahead (reader, 32);

    if (plug_plm_looks_like_record (bytes.at, plug_cursor_left (&bytes), NULL)) {
      state = STATE_PLAIN;
    } else {
      assume_plug_frame (reader);
      reader->status->is_plug_framing = TRUE;
    }
  }
  if (state == STATE_GZIP)
    return report_damaged_end (reader, offset, error);
  if (state != STATE_PLAIN)
    return recover (reader, offset, FALSE, error);

  PlugPlmRead result = report_hole (reader, offset, error);

  reader->state = STATE_PLAIN;
  return result;
}

static PlugPlmRead
read_or_pass_loss (PlugPlmBlockReader *reader, GByteArray *out, GError **error)
{
  State state = reader->state;
  g_autoptr (GError) failure = NULL;
  PlugPlmRead result = read_step (reader, out, &failure);

  for (guint64 loss_end; (loss_end = plug_plm_loss_error_get_end (reader->input_error)) > 0;) {
    /* What came before the loss is given first, and the next step meets it again. */
    if (result == PLUG_PLM_READ_OK ||
        (result == PLUG_PLM_READ_FAULT && reader->state != STATE_ENDED)) {
      g_clear_error (&reader->input_error);
      break;
    }
    g_clear_error (&failure);
    result = pass_loss (reader, state, loss_end, &failure);
  }
  plug_pass_error (error, &failure);
  return result;
}

PlugPlmRead
plug_plm_block_reader_next (
    PlugPlmBlockReader *reader, GByteArray *out, guint64 *offset, GError **error)
{
  guint held = out->len;
  PlugPlmRead result;

  do {
    *offset = reader->position;
    result = read_or_pass_loss (reader, out, error);
  } while (result == PLUG_PLM_READ_OK && out->len == held && reader->input_error == NULL);

  /* read_step() cannot tell a read error from the end of the file, so correct its result. */
  if (reader->input_error != NULL) {
    g_clear_error (error);
    g_propagate_error (error, g_steal_pointer (&reader->input_error));
    return PLUG_PLM_READ_ERROR;
  }
  return result;
}

void
plug_plm_block_reader_seek (PlugPlmBlockReader *reader, guint64 offset)
{
  reader->position = offset;
  reader->state = offset == 0 ? STATE_START : STATE_BLOCKS;
  g_clear_pointer (&reader->status->index, g_bytes_unref);
  if (offset != 0)
    assume_plug_frame (reader);
}
