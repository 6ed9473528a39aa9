#include "base/containers.h"
#include "base/error.h"
#include "base/wire.h"
#include "formats/wav/chunks.h"

#define PLAIN_FORMAT_SIZE 16
#define EXTENSIBLE_FORMAT_SIZE 40
#define KNOWN_SPEAKERS 0x3ffff
#define MAX_REFERENCE_SECONDS (1000 * 60 * 60)

gboolean
plug_wav_sniff (const guint8 *top, gsize size)
{
  return size >= PLUG_WAV_SNIFF_SIZE && memcmp (top + 8, "WAVE", 4) == 0 &&
      (memcmp (top, "RIFF", 4) == 0 || memcmp (top, "RF64", 4) == 0 ||
          memcmp (top, "BW64", 4) == 0);
}

static const char *
name_sample_format (const PlugWavFormat *format)
{
  static const char *const integers[9] = { NULL, "U8", "S16LE", "S24LE", "S32LE" };
  static const char *const floats[9] = { [4] = "F32LE", [8] = "F64LE" };
  guint width = format->frame_size / format->channels;

  if (width * format->channels != format->frame_size || width > 8)
    return NULL;
  if (format->tag == PLUG_WAV_FLOAT)
    return floats[width];
  return format->tag == PLUG_WAV_INTEGER ? integers[width] : NULL;
}

/* Keeps the first @channels bits of @mask. With fewer, the channels are separate tracks. */
static guint32
fit_speakers (guint32 mask, guint channels)
{
  guint32 left = mask & KNOWN_SPEAKERS;

  for (guint i = 0; i < channels; i++) {
    if (left == 0)
      return 0;
    left &= left - 1;
  }
  return channels > 1 ? mask & KNOWN_SPEAKERS & ~left : 0;
}

static gboolean
read_format (
    const PlugPlmInput *input, const PlugWavChunk *chunk, PlugWavFormat *format, GError **error)
{
  guint8 bytes[EXTENSIBLE_FORMAT_SIZE];
  PlugCursor cursor = plug_cursor (bytes, sizeof bytes);
  guint32 words[EXTENSIBLE_FORMAT_SIZE / 4];

  plug_peek (input, chunk->offset, bytes, sizeof bytes);
  for (guint i = 0; i < G_N_ELEMENTS (words); i++)
    words[i] = plug_cursor_u32 (&cursor);
  format->tag = words[0] & 0xffff;
  format->channels = words[0] >> 16;
  format->rate = words[1];
  format->frame_size = words[3] & 0xffff;
  format->speakers = plug_wav_default_speakers (format->channels);
  if (chunk->size < (format->tag == PLUG_WAV_EXTENSIBLE ? sizeof bytes : PLAIN_FORMAT_SIZE))
    return plug_fail (error, PLUG_ERROR_INVALID, "the WAV file's fmt chunk is cut short");
  if (format->channels == 0 || format->rate == 0 || format->rate > G_MAXINT)
    return plug_fail (error, PLUG_ERROR_INVALID,
        "the WAV file's fmt chunk states %u channels at %u Hz", format->channels, format->rate);
  if (format->tag == PLUG_WAV_EXTENSIBLE) {
    format->speakers = fit_speakers (words[5], format->channels);
    format->tag = words[6] & 0xffff;
  }

  /* Some programs get the frame size wrong. It cannot be less than the samples need. */
  guint needed = ((words[3] >> 16) + 7) / 8 * format->channels;

  if (format->tag == PLUG_WAV_INTEGER || format->tag == PLUG_WAV_FLOAT)
    format->frame_size = MAX (format->frame_size, needed);
  return TRUE;
}

/* Reads the time reference. FALSE if the chunk holds anything else, which is then lost. */
static gboolean
read_bext (const PlugPlmInput *input, const PlugWavChunk *chunk, PlugWav *wav)
{
  static const guint8 zeros[PLUG_BEXT_SIZE];
  guint8 bytes[PLUG_BEXT_SIZE];
  guint64 count;
  /* Only the chunk's version lies between. */
  const gsize rest = PLUG_BEXT_REFERENCE_OFFSET + sizeof count + 2;

  plug_peek (input, chunk->offset, bytes, sizeof bytes);
  memcpy (&count, bytes + PLUG_BEXT_REFERENCE_OFFSET, sizeof count);
  count = GUINT64_FROM_LE (count);
  if (chunk->size < rest || count / wav->format.rate >= MAX_REFERENCE_SECONDS)
    return FALSE;
  wav->time_reference = plug_scale_round (count, PLUG_SECOND, wav->format.rate);
  return chunk->size == sizeof bytes && memcmp (bytes, zeros, PLUG_BEXT_REFERENCE_OFFSET) == 0 &&
      memcmp (bytes + rest, zeros, sizeof bytes - rest) == 0;
}

/* Padding, and what only describes the file's own structure. */
static gboolean
has_no_content (const PlugWavChunk *chunk)
{
  static const char *const ids[] = { "JUNK", "junk", "PAD ", "FLLR", "fact", "ds64", NULL };

  return chunk->size == 0 || g_strv_contains (ids, chunk->id) ||
      (g_str_equal (chunk->id, "LIST") && chunk->size <= 4);
}

static const PlugWavChunk *
find_chunk (const GArray *chunks, const char *id)
{
  for (guint i = 0; i < chunks->len; i++) {
    if (g_str_equal (g_array_index (chunks, PlugWavChunk, i).id, id))
      return &g_array_index (chunks, PlugWavChunk, i);
  }
  return NULL;
}

static gboolean
read_chunks (const PlugPlmInput *input, PlugWav *wav, GError **error)
{
  g_autoptr (GArray) chunks = plug_wav_list_chunks (input, wav);
  const PlugWavChunk *format = find_chunk (chunks, "fmt ");
  const PlugWavChunk *data = find_chunk (chunks, "data");
  const PlugWavChunk *bext = find_chunk (chunks, "bext");

  if (format == NULL || data == NULL)
    return plug_fail (
        error, PLUG_ERROR_INVALID, "the WAV file has no %s chunk", format == NULL ? "fmt" : "data");
  if (!read_format (input, format, &wav->format, error))
    return FALSE;
  wav->data_offset = data->offset;
  wav->data_size = data->size;
  wav->sample_format = name_sample_format (&wav->format);
  wav->n_samples = wav->sample_format != NULL ? data->size / wav->format.frame_size : 0;
  wav->duration = plug_scale_round (wav->n_samples, PLUG_SECOND, wav->format.rate);
  PLUG_FOR_ELEMENTS (const PlugWavChunk, chunk, chunks) {
    if (chunk != format && chunk != data && !has_no_content (chunk) &&
        (chunk != bext || !read_bext (input, chunk, wav)))
      g_array_append_val (wav->unread, *chunk);
  }
  return TRUE;
}

PlugWav *
plug_wav_read (const PlugPlmInput *input, GError **error)
{
  g_autoptr (PlugWav) wav = g_new0 (PlugWav, 1);
  guint8 top[PLUG_WAV_SNIFF_SIZE];

  wav->time_reference = PLUG_NO_TIME;
  wav->unread = g_array_new (FALSE, FALSE, sizeof (PlugWavChunk));
  if (input->size == PLUG_PLM_UNSEEKABLE)
    return plug_fail_null (error, PLUG_ERROR_UNSUPPORTED, "a WAV file cannot be read from a pipe");
  plug_peek (input, 0, top, sizeof top);
  if (!plug_wav_sniff (top, sizeof top))
    return plug_fail_null (error, PLUG_ERROR_INVALID, "this is not a WAV file");
  return read_chunks (input, wav, error) ? g_steal_pointer (&wav) : NULL;
}

void
plug_wav_free (PlugWav *wav)
{
  g_array_unref (wav->unread);
  g_free (wav->fault);
  g_free (wav);
}
