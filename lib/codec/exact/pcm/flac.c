#include "codec/exact/pcm/flac.h"

#include <FLAC/stream_decoder.h>
#include <FLAC/stream_encoder.h>

/* After an error libFLAC goes on through all that it has read, and a few bytes can stand for a
 * frame of many samples. Short reads bound that work. */
#define READ_SIZE 1024

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FLAC__StreamEncoder, FLAC__stream_encoder_delete)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (FLAC__StreamDecoder, FLAC__stream_decoder_delete)

static FLAC__StreamEncoderWriteStatus
append_frame (const FLAC__StreamEncoder *encoder, const FLAC__byte data[], size_t size,
    uint32_t n_samples, uint32_t frame_number, void *frames)
{
  /* Metadata comes with no samples. */
  if (n_samples > 0)
    g_byte_array_append (frames, data, (guint) size);
  return FLAC__STREAM_ENCODER_WRITE_STATUS_OK;
}

GBytes *
plug_flac_encode (const PlugFlacSignal *signal)
{
  g_autoptr (GByteArray) frames = g_byte_array_new ();
  g_autoptr (FLAC__StreamEncoder) encoder = FLAC__stream_encoder_new ();

  if (encoder == NULL)
    return NULL;
  FLAC__stream_encoder_set_channels (encoder, signal->n_channels);
  FLAC__stream_encoder_set_bits_per_sample (encoder, signal->depth);
  /* Level 8 without its trials of several windows, which take most of its time and gain little. */
  FLAC__stream_encoder_set_compression_level (encoder, 8);
  FLAC__stream_encoder_set_apodization (encoder, "tukey(5e-1)");
  FLAC__stream_encoder_set_blocksize (encoder, PLUG_FLAC_BLOCK_LENGTH);
  if (FLAC__stream_encoder_init_stream (encoder, append_frame, NULL, NULL, NULL, frames) !=
          FLAC__STREAM_ENCODER_INIT_STATUS_OK ||
      !FLAC__stream_encoder_process (
          encoder, (const FLAC__int32 *const *) signal->channels, (uint32_t) signal->length) ||
      !FLAC__stream_encoder_finish (encoder))
    return NULL;
  return g_byte_array_free_to_bytes (g_steal_pointer (&frames));
}

typedef struct {
  const PlugFlacSignal *signal;
  PlugCursor frames;
  gsize n_read;    /* bytes */
  gsize n_decoded; /* samples of each channel */
  gboolean failed;
} Decoding;

static FLAC__StreamDecoderReadStatus
read_bytes (const FLAC__StreamDecoder *decoder, FLAC__byte buffer[], size_t *size, void *user_data)
{
  Decoding *decoding = user_data;

  *size = MIN (MIN (*size, READ_SIZE), plug_cursor_left (&decoding->frames) - decoding->n_read);
  if (*size == 0 || decoding->failed)
    return FLAC__STREAM_DECODER_READ_STATUS_ABORT;
  memcpy (buffer, decoding->frames.at + decoding->n_read, *size);
  decoding->n_read += *size;
  return FLAC__STREAM_DECODER_READ_STATUS_CONTINUE;
}

static FLAC__StreamDecoderTellStatus
tell_offset (const FLAC__StreamDecoder *decoder, FLAC__uint64 *offset, void *user_data)
{
  *offset = ((const Decoding *) user_data)->n_read;
  return FLAC__STREAM_DECODER_TELL_STATUS_OK;
}

static FLAC__StreamDecoderWriteStatus
store_frame (const FLAC__StreamDecoder *decoder, const FLAC__Frame *frame,
    const FLAC__int32 *const channels[], void *user_data)
{
  Decoding *decoding = user_data;
  const PlugFlacSignal *signal = decoding->signal;
  const FLAC__FrameHeader *header = &frame->header;

  decoding->failed |= header->channels != signal->n_channels ||
      header->bits_per_sample != signal->depth ||
      header->blocksize != MIN (signal->length - decoding->n_decoded, PLUG_FLAC_BLOCK_LENGTH);
  if (decoding->failed)
    return FLAC__STREAM_DECODER_WRITE_STATUS_ABORT;
  for (guint i = 0; i < signal->n_channels; i++)
    memcpy (signal->channels[i] + decoding->n_decoded, channels[i],
        header->blocksize * sizeof (gint32));
  decoding->n_decoded += header->blocksize;
  return FLAC__STREAM_DECODER_WRITE_STATUS_CONTINUE;
}

static void
note_error (
    const FLAC__StreamDecoder *decoder, FLAC__StreamDecoderErrorStatus status, void *user_data)
{
  ((Decoding *) user_data)->failed = TRUE;
}

gboolean
plug_flac_decode (PlugCursor frames, const PlugFlacSignal *signal)
{
  Decoding decoding = { .signal = signal, .frames = frames };
  g_autoptr (FLAC__StreamDecoder) decoder = FLAC__stream_decoder_new ();
  PlugCursor top = frames;
  FLAC__uint64 end;

  /* Insisting on a frame's sync code keeps the input from libFLAC's parsers of metadata. */
  if (decoder == NULL || plug_cursor_be (&top, 2) != 0xfff8 ||
      FLAC__stream_decoder_init_stream (decoder, read_bytes, NULL, tell_offset, NULL, NULL,
          store_frame, NULL, note_error, &decoding) != FLAC__STREAM_DECODER_INIT_STATUS_OK)
    return FALSE;
  while (decoding.n_decoded < signal->length) {
    gsize before = decoding.n_decoded;

    if (!FLAC__stream_decoder_process_single (decoder) || decoding.failed ||
        decoding.n_decoded == before)
      return FALSE;
  }
  return FLAC__stream_decoder_get_decode_position (decoder, &end) &&
      end == plug_cursor_left (&frames);
}
