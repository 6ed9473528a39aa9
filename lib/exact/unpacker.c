#include "exact/unpacker.h"

#include "base/error.h"

#include <lz4frame.h>

struct _PlugUnpacker {
  PlugPlmWriteFunc write;
  gpointer user_data;
  PlugDigest expected;
  PlugHasher hasher;

  /* For a file that had an LZ4 frame. */
  LZ4F_cctx *compressor;
  LZ4F_preferences_t preferences;
};

/* Takes @frame, of which liblz4 has filled @result bytes. */
static gboolean
write_frame (PlugUnpacker *unpacker, guint8 *frame, gsize result, GError **error)
{
  g_autoptr (GBytes) bytes = g_bytes_new_take (frame, LZ4F_isError (result) ? 0 : result);

  if (LZ4F_isError (result))
    return plug_fail (error, PLUG_ERROR_INVALID, "its LZ4 frame cannot be made again: %s",
        LZ4F_getErrorName (result));
  return result == 0 || unpacker->write (bytes, unpacker->user_data, error);
}

static gboolean
begin_frame (PlugUnpacker *unpacker, GBytes *header, GError **error)
{
  PlugCursor bytes = plug_cursor_from_bytes (header);
  guint8 *frame = g_malloc (LZ4F_HEADER_SIZE_MAX);
  LZ4F_dctx *parser = NULL;
  gsize result = LZ4F_createDecompressionContext (&parser, LZ4F_VERSION);

  if (!LZ4F_isError (result))
    result = LZ4F_getFrameInfo (
        parser, &unpacker->preferences.frameInfo, bytes.at, &(gsize){ plug_cursor_left (&bytes) });
  if (!LZ4F_isError (result))
    result = LZ4F_createCompressionContext (&unpacker->compressor, LZ4F_VERSION);
  if (!LZ4F_isError (result))
    result = LZ4F_compressBegin (
        unpacker->compressor, frame, LZ4F_HEADER_SIZE_MAX, &unpacker->preferences);
  LZ4F_freeDecompressionContext (parser);
  return write_frame (unpacker, frame, result, error);
}

PlugUnpacker *
plug_unpacker_new (
    const PlugOriginal *original, PlugPlmWriteFunc write, gpointer user_data, GError **error)
{
  g_autoptr (PlugUnpacker) unpacker = g_new0 (PlugUnpacker, 1);

  unpacker->write = write;
  unpacker->user_data = user_data;
  unpacker->expected = original->content;
  unpacker->hasher = plug_hasher ();
  if (write != NULL && original->lz4_header != NULL &&
      !begin_frame (unpacker, original->lz4_header, error))
    return NULL;
  return g_steal_pointer (&unpacker);
}

void
plug_unpacker_free (PlugUnpacker *unpacker)
{
  LZ4F_freeCompressionContext (unpacker->compressor);
  g_free (unpacker);
}

gboolean
plug_unpacker_add (PlugUnpacker *unpacker, GBytes *content, GError **error)
{
  gsize size;
  const guint8 *data = g_bytes_get_data (content, &size);

  plug_hasher_add (&unpacker->hasher, data, size);
  if (unpacker->compressor == NULL)
    return unpacker->write == NULL || unpacker->write (content, unpacker->user_data, error);

  gsize room = LZ4F_compressBound (size, &unpacker->preferences);
  guint8 *frame = g_malloc (room);

  return write_frame (unpacker, frame,
      LZ4F_compressUpdate (unpacker->compressor, frame, room, data, size, NULL), error);
}

gboolean
plug_unpacker_finish (PlugUnpacker *unpacker, GError **error)
{
  PlugDigest found = plug_hasher_get_digest (&unpacker->hasher);

  if (!plug_digest_equal (&found, &unpacker->expected))
    return plug_fail (
        error, PLUG_ERROR_INVALID, "what it gives back does not have the stored SHA-256");
  if (unpacker->compressor == NULL)
    return TRUE;

  gsize room = LZ4F_compressBound (0, &unpacker->preferences);
  guint8 *frame = g_malloc (room);

  return write_frame (
      unpacker, frame, LZ4F_compressEnd (unpacker->compressor, frame, room, NULL), error);
}
