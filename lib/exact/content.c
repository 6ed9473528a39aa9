#include "exact/content.h"

#include "base/error.h"

#include <lz4frame.h>

#define READ_SIZE (256 << 10)

struct _PlugContent {
  const PlugPlmInput *input;
  guint64 offset;

  /* For a frame. */
  LZ4F_dctx *decompressor;
  guint8 *block;
  PlugCursor unread; /* of @block */
  gboolean has_frame_ended;
};

PlugContent *
plug_content_new (const PlugPlmInput *input, gboolean is_framed)
{
  PlugContent *content = g_new0 (PlugContent, 1);

  content->input = input;
  content->unread = plug_cursor (NULL, 0);
  if (is_framed) {
    content->block = g_malloc (READ_SIZE);
    if (LZ4F_isError (LZ4F_createDecompressionContext (&content->decompressor, LZ4F_VERSION)))
      g_error ("LZ4 has no memory");
  }
  return content;
}

void
plug_content_free (PlugContent *content)
{
  LZ4F_freeDecompressionContext (content->decompressor);
  g_free (content->block);
  g_free (content);
}

static gssize
read_file (PlugContent *content, guint8 *out, gsize size, GError **error)
{
  const PlugPlmInput *input = content->input;
  gssize n_read = input->read (input->source, content->offset, out, MIN (size, READ_SIZE), error);

  content->offset += MAX (n_read, 0);
  return n_read;
}

static gssize
read_frame (PlugContent *content, guint8 *out, gsize size, GError **error)
{
  for (;;) {
    if (plug_cursor_left (&content->unread) == 0) {
      gssize n_read = read_file (content, content->block, READ_SIZE, error);

      if (n_read < 0 || (n_read == 0 && content->has_frame_ended))
        return n_read;
      content->unread = plug_cursor (content->block, (gsize) n_read);
    }
    if (content->has_frame_ended)
      break;

    gsize n_used = plug_cursor_left (&content->unread);
    gsize n_written = size;
    gsize result =
        LZ4F_decompress (content->decompressor, out, &n_written, content->unread.at, &n_used, NULL);

    if (LZ4F_isError (result) || n_used + n_written == 0)
      break;
    content->unread.at += n_used;
    content->has_frame_ended = result == 0;
    if (n_written > 0)
      return (gssize) n_written;
  }
  plug_set_error (error, PLUG_ERROR_INVALID, "it is not one whole LZ4 frame");
  return -1;
}

gboolean
plug_content_fill (PlugContent *content, GByteArray *out, gsize size, GError **error)
{
  for (gssize n_read = 1; out->len < size && n_read > 0;) {
    guint held = out->len;
    gsize wanted = MIN (size - held, READ_SIZE);

    g_byte_array_set_size (out, held + wanted);
    n_read = (content->decompressor != NULL ? read_frame : read_file) (
        content, out->data + held, wanted, error);
    g_byte_array_set_size (out, held + MAX (n_read, 0));
    if (n_read < 0)
      return FALSE;
  }
  return TRUE;
}

gboolean
plug_content_digest (
    const PlugPlmInput *input, gboolean is_framed, PlugDigest *digest, GError **error)
{
  g_autoptr (PlugContent) content = plug_content_new (input, is_framed);
  g_autoptr (GByteArray) block = g_byte_array_new ();
  PlugHasher hasher = plug_hasher ();

  do {
    g_byte_array_set_size (block, 0);
    if (!plug_content_fill (content, block, READ_SIZE, error))
      return FALSE;
    plug_hasher_add (&hasher, block->data, block->len);
  } while (block->len > 0);
  *digest = plug_hasher_get_digest (&hasher);
  return TRUE;
}

GBytes *
plug_content_dup_lz4_header (const PlugPlmInput *input)
{
  g_autoptr (PlugContent) content = plug_content_new (input, TRUE);
  guint8 top[LZ4F_HEADER_SIZE_MAX];
  gsize size = MIN (sizeof top, input->size);
  LZ4F_frameInfo_t info;

  if (!plug_plm_input_read_all (input, 0, top, size, NULL) ||
      LZ4F_isError (LZ4F_getFrameInfo (content->decompressor, &info, top, &size)) ||
      info.frameType != LZ4F_frame || info.dictID != 0)
    return NULL;
  return g_bytes_new (top, size);
}
