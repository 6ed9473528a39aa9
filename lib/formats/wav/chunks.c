#include "formats/wav/chunks.h"

#include "base/wire.h"

#define MAX_CHUNKS 4096
#define WRAP (G_GUINT64_CONSTANT (1) << 32)
/* A program that writes to a pipe states this size or a larger one, to mean "all that follows". */
#define MIN_PLACEHOLDER 0x7fff0000
#define MAX_PADDING 4096
#define TAIL_SIZE (64 << 10)
#define ID3V1_SIZE 128

/* FALSE unless the bytes at @offset could be a chunk's header. Its size is not checked. */
static gboolean
read_header (const PlugPlmInput *input, guint64 offset, PlugWavChunk *chunk)
{
  guint8 bytes[PLUG_WAV_CHUNK_HEADER_SIZE];
  PlugCursor size = plug_cursor (bytes + 4, 4);

  if (offset + sizeof bytes > input->size)
    return FALSE;
  plug_peek (input, offset, bytes, sizeof bytes);
  *chunk = (PlugWavChunk){ .offset = offset + sizeof bytes, .size = plug_cursor_u32 (&size) };
  for (guint i = 0; i < 4; i++) {
    chunk->id[i] = (char) bytes[i];
    if (!g_ascii_isalnum (bytes[i]) && bytes[i] != ' ' && bytes[i] != '_' && bytes[i] != '-')
      return FALSE;
  }
  return TRUE;
}

/* A chunk of an odd size is followed by a zero, which some programs leave out. */
static guint64
offset_after (const PlugPlmInput *input, const PlugWavChunk *chunk)
{
  guint64 end = chunk->offset + chunk->size;
  PlugWavChunk next;

  if (chunk->size % 2 == 0 ||
      (read_header (input, end, &next) && next.size <= input->size - next.offset))
    return end;
  return MIN (end + 1, input->size);
}

static gboolean
is_common_trailer (const char *id)
{
  static const char *const ids[] = { "LIST", "cue ", "id3 ", "ID3 ", "iXML", "bext", "smpl", "axml",
    "_PMX", "JUNK", NULL };

  return g_strv_contains (ids, id);
}

/* Whether all from @offset on is padding, or a tag of the kind that is appended to any file. */
static gboolean
is_padding_or_tag (const PlugPlmInput *input, guint64 offset)
{
  static const guint8 zeros[MAX_PADDING];
  guint64 left = input->size - offset;
  guint8 bytes[MAX_PADDING];

  plug_peek (input, offset, bytes, sizeof bytes);
  return left < PLUG_WAV_CHUNK_HEADER_SIZE ||
      (left <= MAX_PADDING && memcmp (bytes, zeros, left) == 0) ||
      (left == ID3V1_SIZE && memcmp (bytes, "TAG", 3) == 0) ||
      (memcmp (bytes, "ID3", 3) == 0 && bytes[3] <= 4 && bytes[4] == 0) ||
      memcmp (bytes, "APETAGEX", 8) == 0;
}

/* Whether what follows @data is something other than more samples. Samples can look like one
 * header by chance, so an unfamiliar chunk counts only if a header or the end follows it too. */
static gboolean
ends_there (const PlugPlmInput *input, const PlugWavChunk *data)
{
  guint64 offset = offset_after (input, data);
  PlugWavChunk next;

  if (data->size > 0 ? is_padding_or_tag (input, offset) : offset == input->size)
    return TRUE;
  if (!read_header (input, offset, &next))
    return FALSE;
  if (is_common_trailer (next.id))
    return TRUE;
  if (next.size > input->size - next.offset)
    return FALSE;
  offset = offset_after (input, &next);
  return is_padding_or_tag (input, offset) || read_header (input, offset, &next);
}

/* The offset of the run of common chunks that ends the file, or the file's size if it has none. */
static guint64
find_trailers (const PlugPlmInput *input, guint64 from)
{
  guint64 start = MAX (from, input->size - MIN (input->size, TAIL_SIZE));
  g_autofree guint8 *tail = g_malloc (TAIL_SIZE);
  guint64 first = input->size;

  plug_peek (input, start, tail, TAIL_SIZE);
  for (guint64 offset = input->size; offset-- > start;) {
    char id[5] = "";
    PlugWavChunk chunk;

    if (offset + PLUG_WAV_CHUNK_HEADER_SIZE > first)
      continue;
    memcpy (id, tail + (offset - start), 4);
    if (is_common_trailer (id) && read_header (input, offset, &chunk) &&
        chunk.size <= first - chunk.offset && first - chunk.offset - chunk.size <= chunk.size % 2)
      first = offset;
  }
  return first;
}

/* Corrects the size of @data. Returns a warning about that, or NULL. */
static char *
measure_data (const PlugPlmInput *input, PlugWavChunk *data)
{
  guint64 stated = data->size;
  guint64 present = input->size - data->offset;

  /* Programs that know no RF64 keep only the low 32 bits of the size. */
  for (guint64 wraps = stated <= present ? (present - stated) / WRAP + 1 : 0; wraps-- > 0;) {
    data->size = stated + wraps * WRAP;
    if (ends_there (input, data))
      return NULL;
  }
  data->size = find_trailers (input, data->offset) - data->offset;
  if (stated == 0 || stated == G_MAXUINT32 || stated == G_MAXUINT64 ||
      (stated >= MIN_PLACEHOLDER && stated <= (guint64) G_MAXINT32 + 1))
    return NULL;
  return g_strdup_printf ("its header states %" G_GUINT64_FORMAT " bytes of samples, but it has "
                          "%" G_GUINT64_FORMAT ", which are all read",
      stated, data->size);
}

static guint64
read_rf64_size (const PlugPlmInput *input, const PlugWavChunk *ds64)
{
  guint64 size;

  plug_peek (input, ds64->offset + 8, &size, sizeof size);
  return GUINT64_FROM_LE (size);
}

GArray *
plug_wav_list_chunks (const PlugPlmInput *input, PlugWav *wav)
{
  GArray *chunks = g_array_new (FALSE, FALSE, sizeof (PlugWavChunk));
  guint64 offset = PLUG_WAV_SNIFF_SIZE;
  guint64 rf64_size = G_MAXUINT32;
  gboolean has_data = FALSE;
  PlugWavChunk chunk;

  while (chunks->len < MAX_CHUNKS && read_header (input, offset, &chunk)) {
    if (g_str_equal (chunk.id, "ds64"))
      rf64_size = read_rf64_size (input, &chunk);
    if (g_str_equal (chunk.id, "data") && !has_data) {
      if (chunk.size == G_MAXUINT32)
        chunk.size = rf64_size;
      wav->is_cut = chunk.size > input->size - chunk.offset;
      wav->fault = measure_data (input, &chunk);
      wav->is_cut &= wav->fault != NULL;
      has_data = TRUE;
    }
    chunk.size = MIN (chunk.size, input->size - chunk.offset);
    g_array_append_val (chunks, chunk);
    offset = offset_after (input, &chunk);
  }
  if (offset < input->size) {
    chunk = (PlugWavChunk){ .offset = offset, .size = input->size - offset };
    g_array_append_val (chunks, chunk);
  }
  return chunks;
}
