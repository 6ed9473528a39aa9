#include "base/error.h"
#include "base/wire.h"
#include "formats/wav/chunks.h"

#define DS64_SIZE 28
/* More than the longest header. */
#define HEADER_ALLOWANCE 1024

/* What follows the format's tag in the GUID of an extensible header. */
static const guint8 guid_tail[] = { 0, 0, 0x10, 0, 0x80, 0, 0, 0xaa, 0, 0x38, 0x9b, 0x71 };

static void
append_id (GByteArray *out, const char *id)
{
  g_byte_array_append (out, (const guint8 *) id, 4);
}

static void
append_u64 (GByteArray *out, guint64 value)
{
  plug_append_u32 (out, (guint32) value);
  plug_append_u32 (out, (guint32) (value >> 32));
}

static void
append_zeros (GByteArray *out, guint count)
{
  while (count-- > 0)
    plug_append_u8 (out, 0);
}

/* The plain form is used wherever it says enough, since more programs read it. */
static void
append_format (GByteArray *out, const PlugWavFormat *format)
{
  gboolean is_plain =
      format->channels <= 2 && format->speakers == plug_wav_default_speakers (format->channels);
  guint bits = format->frame_size / format->channels * 8;

  append_id (out, "fmt ");
  plug_append_u32 (out, is_plain ? 16 : 40);
  plug_append_u32 (out, (is_plain ? format->tag : PLUG_WAV_EXTENSIBLE) | format->channels << 16);
  plug_append_u32 (out, format->rate);
  plug_append_u32 (out, format->rate * format->frame_size);
  plug_append_u32 (out, format->frame_size | bits << 16);
  if (is_plain)
    return;
  plug_append_u32 (out, 22 | bits << 16);
  plug_append_u32 (out, format->speakers);
  plug_append_u32 (out, format->tag);
  g_byte_array_append (out, guid_tail, sizeof guid_tail);
}

static void
append_bext (GByteArray *out, guint64 time, guint rate)
{
  append_id (out, "bext");
  plug_append_u32 (out, PLUG_BEXT_SIZE);
  append_zeros (out, PLUG_BEXT_REFERENCE_OFFSET);
  append_u64 (out, plug_scale_round (time, rate, PLUG_SECOND));
  plug_append_u8 (out, 1); /* the version */
  append_zeros (out, PLUG_BEXT_SIZE - PLUG_BEXT_REFERENCE_OFFSET - 9);
}

GBytes *
plug_wav_header_write (const PlugWavHeader *header, guint64 data_size, GError **error)
{
  const PlugWavFormat *format = &header->format;
  gboolean is_known = data_size != PLUG_WAV_UNKNOWN_SIZE;
  gboolean is_large = is_known && data_size > G_MAXUINT32 - HEADER_ALLOWANCE;

  if (format->frame_size > G_MAXUINT16)
    return plug_fail_null (
        error, PLUG_ERROR_LIMIT, "WAV cannot hold %u channels", format->channels);
  if (is_large && !header->may_be_large)
    return plug_fail_null (error, PLUG_ERROR_LIMIT,
        "the audio is far longer than expected, and the WAV header has no room to pass 4 GiB");

  g_autoptr (GByteArray) chunks = g_byte_array_new ();
  GByteArray *out = g_byte_array_new ();

  append_format (chunks, format);
  if (header->time_reference != PLUG_NO_TIME)
    append_bext (chunks, header->time_reference, format->rate);
  append_id (chunks, "data");
  plug_append_u32 (chunks, is_known && !is_large ? (guint32) data_size : G_MAXUINT32);

  guint64 riff_size = 4 + chunks->len + data_size + data_size % 2 +
      (header->may_be_large ? PLUG_WAV_CHUNK_HEADER_SIZE + DS64_SIZE : 0);

  append_id (out, is_large ? "RF64" : "RIFF");
  plug_append_u32 (out, is_known && !is_large ? (guint32) riff_size : G_MAXUINT32);
  append_id (out, "WAVE");
  if (header->may_be_large) {
    append_id (out, is_large ? "ds64" : "JUNK");
    plug_append_u32 (out, DS64_SIZE);
    append_u64 (out, is_large ? riff_size : 0);
    append_u64 (out, is_large ? data_size : 0);
    append_u64 (out, is_large ? data_size / format->frame_size : 0);
    plug_append_u32 (out, 0); /* no other chunk is large */
  }
  return g_byte_array_free_to_bytes (g_byte_array_append (out, chunks->data, chunks->len));
}
