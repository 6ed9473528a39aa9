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
#define PIECE_SIZE (64 << 10)      /* taken at a time from a file that has no blocks */
#define MAGIC_SIZE 4
#define MIN_READ_SIZE 4096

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
  State state;
  guint64 position;
  GByteArray *window; /* bytes of the file, from @window_offset */
  guint64 window_offset;
  GError *input_error;

  LZ4F_dctx *lz4;
  LZ4F_frameInfo_t frame;
  guint8 frame_header[LZ4F_HEADER_SIZE_MAX];
  gsize frame_header_size;
  guint64 end_mark; /* where the last frame seemed to end */
  GConverter *gzip;

  gboolean is_plug_framing;
  gboolean has_index;
};

static const guint8 plug_frame_header[] = { 0x04, 0x22, 0x4d, 0x18, 0x70, 0x40, 0xad };

PlugPlmBlockReader *
plug_plm_block_reader_new (const PlugPlmInput *input)
{
  PlugPlmBlockReader *reader = g_new0 (PlugPlmBlockReader, 1);

  reader->input = input;
  reader->window = g_byte_array_sized_new (MIN_READ_SIZE);
  if (LZ4F_isError (LZ4F_createDecompressionContext (&reader->lz4, LZ4F_VERSION)))
    g_error ("out of memory");
  return reader;
}

void
plug_plm_block_reader_free (PlugPlmBlockReader *reader)
{
  LZ4F_freeDecompressionContext (reader->lz4);
  g_clear_object (&reader->gzip);
  g_clear_error (&reader->input_error);
  g_byte_array_unref (reader->window);
  g_free (reader);
}

/* The bytes from the position on: at least @size of them, unless the input ends or fails. */
static PlugCursor
look_ahead (PlugPlmBlockReader *reader, gsize size)
{
  GByteArray *window = reader->window;

  if (reader->position < reader->window_offset ||
      reader->position - reader->window_offset > window->len) {
    g_byte_array_set_size (window, 0);
    reader->window_offset = reader->position;
  }
  while (window->len - (reader->position - reader->window_offset) < size &&
      reader->input_error == NULL) {
    g_byte_array_remove_range (window, 0, reader->position - reader->window_offset);
    reader->window_offset = reader->position;

    guint held = window->len;
    /* Four more bytes bring the size of the next block along. */
    gsize wanted = CLAMP (size - held + 4, MIN_READ_SIZE, 1 << 20);

    g_byte_array_set_size (window, held + wanted);
    gssize n_read = reader->input->read (reader->input->source, reader->position + held,
        window->data + held, wanted, &reader->input_error);

    g_byte_array_set_size (window, held + MAX (n_read, 0));
    if (n_read <= 0)
      break;
  }

  gsize skipped = reader->position - reader->window_offset;

  return plug_cursor (window->data + skipped, window->len - skipped);
}

static PlugPlmRead
report_cut (PlugPlmBlockReader *reader, guint64 offset, GError **error)
{
  reader->state = STATE_ENDED;
  plug_set_error (error, PLUG_ERROR_INVALID,
      "the file is cut short: whatever came after byte %" G_GUINT64_FORMAT " is lost", offset);
  return PLUG_PLM_READ_FAULT;
}

static PlugPlmRead
report_damaged_end (PlugPlmBlockReader *reader, guint64 offset, GError **error)
{
  reader->state = STATE_ENDED;
  plug_set_error (error, PLUG_ERROR_INVALID,
      "the file is damaged: nothing after byte %" G_GUINT64_FORMAT " can be read", offset);
  return PLUG_PLM_READ_FAULT;
}

/* Readies the decoder for a block of the frame whose header was kept. */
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
  reader->is_plug_framing = reader->position == 0 && size == sizeof plug_frame_header &&
      memcmp (bytes.at, plug_frame_header, size) == 0;
  reader->position += size;
  reader->state = STATE_BLOCKS;
  return restart_decoder (reader);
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

/* The checksum does not cover the flag that marks a block as stored. Data that would not compress
 * is as good as never valid LZ4, so a stored block that is has had its flag changed. */
static gboolean
has_false_stored_flag (const PlugPlmBlockReader *reader, PlugCursor block, guint8 *scratch)
{
  guint32 word = plug_cursor_u32 (&block);

  return (word & PLUG_PLM_STORED_FLAG) && reader->frame.blockChecksumFlag &&
      LZ4_decompress_safe ((const char *) block.at, (char *) scratch,
          (int) (word & ~PLUG_PLM_STORED_FLAG), (int) max_block_size (reader)) > 0;
}

/* Appends the content of the block of @size bytes at the position, if it is whole and sound. */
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

  gboolean is_sound = !has_false_stored_flag (reader, block, out->data + held) &&
      !LZ4F_isError (
          LZ4F_decompress (reader->lz4, out->data + held, &n_written, block.at, &n_read, NULL)) &&
      n_read == size;

  g_byte_array_set_size (out, held + (is_sound ? n_written : 0));
  if (!is_sound)
    restart_decoder (reader);
  return is_sound;
}

/* Moves on to the next place where a size is followed by that many bytes and their checksum. */
static gboolean
find_block (PlugPlmBlockReader *reader)
{
  g_autoptr (GByteArray) content = g_byte_array_new ();

  if (!reader->frame.blockChecksumFlag || reader->frame.blockMode != LZ4F_blockIndependent)
    return FALSE;
  restart_decoder (reader);
  for (;; reader->position++) {
    PlugCursor bytes = look_ahead (reader, 4);
    guint32 word = plug_cursor_u32 (&bytes);

    if (bytes.failed)
      return FALSE;
    if (decode_block (reader, stored_size (reader, word), content))
      return TRUE;
  }
}

/* The block at @offset is bad. Searching starts from the position. */
static PlugPlmRead
recover (PlugPlmBlockReader *reader, guint64 offset, gboolean seems_cut, GError **error)
{
  if (!find_block (reader))
    return (seems_cut ? report_cut : report_damaged_end) (reader, offset, error);
  reader->state = STATE_BLOCKS;
  plug_set_error (error, PLUG_ERROR_INVALID,
      "the file is damaged: what bytes %" G_GUINT64_FORMAT " to %" G_GUINT64_FORMAT " held is lost",
      offset, reader->position - 1);
  return PLUG_PLM_READ_FAULT;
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
  plug_set_error (error, PLUG_ERROR_INVALID,
      "the file is damaged somewhere before byte %" G_GUINT64_FORMAT ": its checksum is wrong",
      reader->end_mark);
  return PLUG_PLM_READ_FAULT;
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
  plug_set_error (error, PLUG_ERROR_INVALID,
      "the index at byte %" G_GUINT64_FORMAT " is damaged or cut short; no samples are lost",
      offset);
  return PLUG_PLM_READ_FAULT;
}

static PlugPlmRead
pass_skippable_frame (PlugPlmBlockReader *reader, GError **error)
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
  if (magic != PLUG_PLM_TRAILER_MAGIC && !reader->is_plug_framing)
    return PLUG_PLM_READ_OK;
  reader->has_index = plug_plm_trailer_check (plug_cursor (bytes.at, size), offset);
  return reader->has_index ? PLUG_PLM_READ_OK : report_bad_index (reader, offset, error);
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
  if (reader->has_index)
    return report_damaged_end (reader, offset, error);
  if ((magic & ~0xfU) == SKIPPABLE_MAGIC)
    return pass_skippable_frame (reader, error);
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

  g_byte_array_set_size (out, held + PIECE_SIZE);
  GConverterResult result = g_converter_convert (reader->gzip, bytes.at, size, out->data + held,
      PIECE_SIZE, G_CONVERTER_NO_FLAGS, &n_read, &n_written, NULL);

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
  PlugCursor bytes = look_ahead (reader, PIECE_SIZE);
  gsize size = plug_cursor_left (&bytes);

  g_byte_array_append (out, bytes.at, size);
  reader->position += size;
  return size > 0 ? PLUG_PLM_READ_OK : PLUG_PLM_READ_END;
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
  } else {
    problem = "this is not a .plm recording: byte 0 begins neither LZ4 nor gzip data";
  }
  if (problem == NULL)
    return PLUG_PLM_READ_OK;
  plug_set_error (error, PLUG_ERROR_INVALID, "%s", problem);
  return PLUG_PLM_READ_ERROR;
}

static PlugPlmRead
take_step (PlugPlmBlockReader *reader, GByteArray *out, GError **error)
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

PlugPlmRead
plug_plm_block_reader_next (
    PlugPlmBlockReader *reader, GByteArray *out, guint64 *offset, GError **error)
{
  guint held = out->len;
  PlugPlmRead result;

  do {
    *offset = reader->position;
    result = take_step (reader, out, error);
  } while (result == PLUG_PLM_READ_OK && out->len == held && reader->input_error == NULL);

  /* To the steps, an input that fails looks like one that ends. */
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
  reader->has_index = FALSE;
  if (offset != 0) {
    memcpy (reader->frame_header, plug_frame_header, sizeof plug_frame_header);
    reader->frame_header_size = sizeof plug_frame_header;
    restart_decoder (reader);
  }
}

gboolean
plug_plm_block_reader_is_plug_framing (const PlugPlmBlockReader *reader)
{
  return reader->is_plug_framing;
}

gboolean
plug_plm_block_reader_has_index (const PlugPlmBlockReader *reader)
{
  return reader->has_index;
}
