#include "codec/exact/columns/streams.h"

#include "base/containers.h"

#include <zstd.h>

/* The strong level is about as slow as xz, so it is kept for content that is small, or much smaller
 * than the messages were. */
#define STRONG_LEVEL 19
#define QUICK_LEVEL 9
#define TRIAL_LEVEL 5
#define SMALL_CONTENT_SIZE (64 << 10)

/* From these sizes, each repays a zstd block, and so entropy tables, of its own. */
#define LARGE_PLANE_SIZE 1024
#define LARGE_STREAM_SIZE 8192

/* What a zstd frame costs besides its content. */
#define FRAME_OVERHEAD 9

#define WIDE_WORDS 8 /* added to a predictor in the directory */

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ZSTD_CCtx, ZSTD_freeCCtx)

static gsize
max_content_size (gsize size)
{
  return 5 * size + 4096;
}

static void
free_stream (gpointer data)
{
  PlugColumnStream *stream = data;

  g_clear_pointer (&stream->written, g_byte_array_unref);
  g_clear_pointer (&stream->values, g_array_unref);
  g_free (stream);
}

void
plug_column_streams_init (PlugColumnStreams *streams)
{
  *streams = (PlugColumnStreams){ 0 };
  for (guint kind = 0; kind < PLUG_COLUMNS_N_KINDS; kind++)
    streams->by_kind[kind] = g_ptr_array_new_with_free_func (free_stream);
}

void
plug_column_streams_clear (PlugColumnStreams *streams)
{
  for (guint kind = 0; kind < PLUG_COLUMNS_N_KINDS; kind++)
    g_ptr_array_unref (streams->by_kind[kind]);
  g_free (streams->content);
}

PlugColumnStream *
plug_column_streams_next (PlugColumnStreams *streams, PlugColumnStreamKind kind)
{
  if (streams->n_used[kind] == streams->by_kind[kind]->len) {
    PlugColumnStream *stream = g_new0 (PlugColumnStream, 1);

    stream->written = g_byte_array_new ();
    stream->values = g_array_new (FALSE, FALSE, sizeof (PlugWordValue));
    stream->widths = kind == PLUG_COLUMNS_VALUES ? 4 + 8 : 0;
    stream->unread = plug_cursor (NULL, 0);
    g_ptr_array_add (streams->by_kind[kind], stream);
  }
  return streams->by_kind[kind]->pdata[streams->n_used[kind]++];
}

/* libzstd fails only for want of memory. */
static gsize
checked (gsize result)
{
  if (ZSTD_isError (result))
    g_error ("zstd cannot compress: %s", ZSTD_getErrorName (result));
  return result;
}

/* The size of the parts of a stream that may have a block each: its planes, or the whole. */
static gsize
part_size (const PlugWordCoding *coding, gsize size)
{
  return coding->predictor != PLUG_WORDS_PLAIN && size / coding->width >= LARGE_PLANE_SIZE
      ? size / coding->width
      : size;
}

static gsize
estimate_cost (ZSTD_CCtx *zstd, const PlugWordCoding *coding, const guint8 *data, gsize size)
{
  gsize part = part_size (coding, size);
  g_autofree guint8 *scratch = g_malloc (ZSTD_compressBound (part));
  gsize cost = 0;

  for (gsize at = 0; at < size; at += part)
    cost += checked (ZSTD_compress2 (zstd, scratch, ZSTD_compressBound (part), data + at, part)) -
        FRAME_OVERHEAD;
  return cost;
}

/* Tries every coding of @stream, and leaves it in the best. */
static void
choose_coding (ZSTD_CCtx *zstd, PlugColumnStream *stream)
{
  GByteArray *data = stream->written;

  if (stream->widths == 0 || stream->values->len < 4)
    return;

  g_autofree guint8 *planes = g_malloc (data->len);
  gsize least = estimate_cost (zstd, &stream->coding, data->data, data->len);

  for (guint width = 4; width <= 8; width += 4) {
    for (guint i = PLUG_WORDS_ZERO; i < PLUG_WORDS_N_PREDICTORS && stream->widths & width; i++) {
      PlugWordCoding coding = { i, width, 1 };

      plug_words_encode (&coding, data, stream->values, planes);

      gsize cost = estimate_cost (zstd, &coding, planes, data->len);

      if (cost < least) {
        least = cost;
        stream->coding = coding;
      }
    }
  }
  if (stream->coding.predictor != PLUG_WORDS_PLAIN) {
    plug_words_encode (&stream->coding, data, stream->values, planes);
    memcpy (data->data, planes, data->len);
  }
}

/* Returns the size of the directory and the streams together. */
static gsize
write_directory (const PlugColumnStreams *streams, GByteArray *out)
{
  gsize size = 0;

  for (guint kind = 0; kind < PLUG_COLUMNS_N_KINDS; kind++) {
    plug_append_varint (out, streams->by_kind[kind]->len);
    PLUG_FOR_POINTERS (const PlugColumnStream, stream, streams->by_kind[kind]) {
      const PlugWordCoding *coding = &stream->coding;

      size += stream->written->len;
      plug_append_varint (out, stream->written->len);
      if (kind == PLUG_COLUMNS_VALUES)
        plug_append_u8 (out, coding->predictor + (coding->width == 8 ? WIDE_WORDS : 0));
      if (coding->predictor != PLUG_WORDS_PLAIN)
        plug_append_varint (out, coding->scale);
    }
  }
  return size + out->len;
}

static void
compress (ZSTD_CCtx *zstd, ZSTD_outBuffer *out, const guint8 *data, gsize size,
    ZSTD_EndDirective directive)
{
  ZSTD_inBuffer in = { data, size, 0 };
  gsize n_held;

  do {
    if (out->pos == out->size) {
      out->size = 2 * out->size + 4096;
      out->dst = g_realloc (out->dst, out->size);
    }
    n_held = checked (ZSTD_compressStream2 (zstd, out, &in, directive));
  } while (in.pos < size || (directive != ZSTD_e_continue && n_held > 0));
}

static void
compress_kind (ZSTD_CCtx *zstd, ZSTD_outBuffer *out, const GPtrArray *streams)
{
  PLUG_FOR_POINTERS (const PlugColumnStream, stream, streams) {
    gsize part = part_size (&stream->coding, stream->written->len);
    ZSTD_EndDirective directive =
        part >= LARGE_STREAM_SIZE || part < stream->written->len ? ZSTD_e_flush : ZSTD_e_continue;

    compress (zstd, out, NULL, 0, directive);
    for (gsize at = 0; at < stream->written->len; at += part)
      compress (zstd, out, stream->written->data + at, part, directive);
  }
}

GBytes *
plug_column_streams_pack (PlugColumnStreams *streams, gsize size)
{
  g_autoptr (ZSTD_CCtx) zstd = ZSTD_createCCtx ();
  g_autoptr (GByteArray) directory = g_byte_array_new ();
  ZSTD_outBuffer out = { 0 };

  checked (ZSTD_CCtx_setParameter (zstd, ZSTD_c_compressionLevel, TRIAL_LEVEL));
  checked (ZSTD_CCtx_setParameter (zstd, ZSTD_c_minMatch, 4));
  PLUG_FOR_POINTERS (PlugColumnStream, stream, streams->by_kind[PLUG_COLUMNS_VALUES])
    choose_coding (zstd, stream);

  gsize content_size = write_directory (streams, directory);

  if (content_size > max_content_size (size))
    return NULL;
  checked (ZSTD_CCtx_reset (zstd, ZSTD_reset_session_and_parameters));
  checked (ZSTD_CCtx_setParameter (zstd, ZSTD_c_compressionLevel,
      content_size <= MAX (SMALL_CONTENT_SIZE, size / 2) ? STRONG_LEVEL : QUICK_LEVEL));
  checked (ZSTD_CCtx_setPledgedSrcSize (zstd, content_size));
  compress (zstd, &out, directory->data, directory->len, ZSTD_e_continue);
  for (guint kind = 0; kind < PLUG_COLUMNS_N_KINDS; kind++) {
    if (content_size >= LARGE_STREAM_SIZE)
      compress (zstd, &out, NULL, 0, ZSTD_e_flush);
    compress_kind (zstd, &out, streams->by_kind[kind]);
  }
  compress (zstd, &out, NULL, 0, ZSTD_e_end);
  return g_bytes_new_take (g_realloc (out.dst, out.pos), out.pos);
}

static gboolean
read_coding (PlugCursor *directory, guint64 size, PlugWordCoding *coding)
{
  guint8 code = plug_cursor_u8 (directory);

  if (code == PLUG_WORDS_PLAIN)
    return TRUE;

  guint64 scale = plug_cursor_varint (directory);

  *coding = (PlugWordCoding){ code & ~WIDE_WORDS, code & WIDE_WORDS ? 8 : 4, (guint32) scale };
  return coding->predictor != PLUG_WORDS_PLAIN && coding->predictor < PLUG_WORDS_N_PREDICTORS &&
      scale <= G_MAXUINT32 && size % coding->width == 0;
}

static gboolean
read_directory (PlugColumnStreams *streams, PlugCursor *content, GArray *sizes)
{
  for (guint kind = 0; kind < PLUG_COLUMNS_N_KINDS; kind++) {
    guint64 n_streams = plug_cursor_varint (content);

    if (n_streams > PLUG_COLUMNS_MAX_STREAMS)
      return FALSE;
    for (guint i = 0; i < n_streams; i++) {
      PlugColumnStream *stream = g_new0 (PlugColumnStream, 1);
      guint64 size = plug_cursor_varint (content);

      g_ptr_array_add (streams->by_kind[kind], stream);
      g_array_append_val (sizes, size);
      if ((kind == PLUG_COLUMNS_VALUES && !read_coding (content, size, &stream->coding)) ||
          content->failed)
        return FALSE;
    }
  }
  return !content->failed;
}

gboolean
plug_column_streams_unpack (PlugColumnStreams *streams, PlugCursor coded, gsize size)
{
  gsize coded_size = plug_cursor_left (&coded);
  guint64 content_size = ZSTD_getFrameContentSize (coded.at, coded_size);
  g_autoptr (GArray) sizes = g_array_new (FALSE, FALSE, sizeof (guint64));
  guint place = 0;

  /* The codes for an error and for an unknown size are past the limit too. */
  if (content_size > max_content_size (size) ||
      ZSTD_findFrameCompressedSize (coded.at, coded_size) != coded_size)
    return FALSE;
  streams->content = g_malloc (content_size + 1);

  PlugCursor content = plug_cursor (streams->content, content_size);

  if (ZSTD_decompress (streams->content, content_size, coded.at, coded_size) != content_size ||
      !read_directory (streams, &content, sizes))
    return FALSE;
  for (guint kind = 0; kind < PLUG_COLUMNS_N_KINDS; kind++) {
    PLUG_FOR_POINTERS (PlugColumnStream, stream, streams->by_kind[kind]) {
      guint64 stream_size = g_array_index (sizes, guint64, place++);

      stream->start = streams->content + (content_size - plug_cursor_left (&content));
      if (plug_cursor_read (&content, stream_size) == NULL)
        return FALSE;
      stream->unread = (PlugCursor){ stream->start, content.at, FALSE };
      if (stream->coding.predictor != PLUG_WORDS_PLAIN)
        plug_words_join_planes (&stream->coding, stream->start, stream_size);
    }
  }
  return plug_cursor_left (&content) == 0;
}

gboolean
plug_column_streams_are_spent (const PlugColumnStreams *streams)
{
  for (guint kind = 0; kind < PLUG_COLUMNS_N_KINDS; kind++) {
    PLUG_FOR_POINTERS (const PlugColumnStream, stream, streams->by_kind[kind]) {
      if (stream->unread.failed || plug_cursor_left (&stream->unread) > 0)
        return FALSE;
    }
  }
  return TRUE;
}
