#include "stream/decoder.h"

#include "base/error.h"
#include "codec/delta/delta.h"

#include <string.h>

struct _PlugDecoder {
  PlugSetup *setup;
  PlugHeader *header;
  GError *setup_error; /* why nothing decodes under the setup, or NULL */
  PlugDeltaDecoder *delta;
  PlugCurvesMemory *memory;
  PlugCurvesStats stats;

  /* The last packet: a chunk in @clip, or else one frame or gap in @entry. */
  PlugClip *clip;
  PlugClipEntry entry;
  gboolean is_chunk;
  gboolean has_entry;
  float *frame;
};

PlugDecoder *
plug_decoder_new (void)
{
  PlugDecoder *decoder = g_new0 (PlugDecoder, 1);

  decoder->memory = plug_curves_memory_new ();
  return decoder;
}

static void
forget_setup (PlugDecoder *decoder)
{
  g_clear_pointer (&decoder->setup, plug_setup_unref);
  g_clear_pointer (&decoder->header, plug_header_unref);
  g_clear_error (&decoder->setup_error);
  g_clear_pointer (&decoder->delta, plug_delta_decoder_free);
  g_clear_pointer (&decoder->frame, g_free);
  decoder->is_chunk = decoder->has_entry = FALSE;
}

void
plug_decoder_free (PlugDecoder *decoder)
{
  forget_setup (decoder);
  g_clear_pointer (&decoder->clip, plug_clip_free);
  plug_curves_memory_free (decoder->memory);
  g_free (decoder);
}

static PlugHeader *
dup_raw_header (PlugHeader *coded)
{
  if (coded->codec_setup == NULL)
    return plug_header_ref (coded);

  PlugHeader *raw = plug_header_copy (coded);

  /* A sealed header passes every check with less in it, too. */
  g_clear_pointer (&raw->codec_setup, g_bytes_unref);
  plug_header_seal (raw, NULL);
  return raw;
}

gboolean
plug_decoder_set_setup (PlugDecoder *decoder, PlugSetup *setup, GError **error)
{
  g_return_val_if_fail (setup->header != NULL, FALSE);

  if (setup != decoder->setup) {
    forget_setup (decoder);
    decoder->setup = plug_setup_ref (setup);
    decoder->header = dup_raw_header (setup->header);
    if (decoder->clip == NULL || decoder->clip->n_values != setup->header->n_values) {
      g_clear_pointer (&decoder->clip, plug_clip_free);
      decoder->clip = plug_clip_new (setup->header->n_values);
    }
    decoder->frame = g_new0 (float, setup->header->n_values + 1);
    if (setup->encoding == PLUG_ENCODING_DELTA)
      decoder->delta = plug_delta_decoder_new (setup->header, &decoder->setup_error);
  }
  if (decoder->setup_error != NULL)
    g_propagate_error (error, g_error_copy (decoder->setup_error));
  return decoder->setup_error == NULL;
}

PlugHeader *
plug_decoder_get_header (const PlugDecoder *decoder)
{
  return decoder->header;
}

static gboolean
decode_frame (PlugDecoder *decoder, const guint8 *data, gsize size, GError **fault)
{
  if (decoder->delta != NULL)
    return plug_delta_decode (decoder->delta, data, size, decoder->frame) ||
        plug_fail (
            fault, PLUG_ERROR_INVALID, "a delta frame is damaged, or needs one that is lost");
  if (size != decoder->header->n_values * sizeof (float))
    return plug_fail (fault, PLUG_ERROR_INVALID, "a frame does not match its header");
  if (size > 0)
    memcpy (decoder->frame, data, size);
  return TRUE;
}

gboolean
plug_decoder_push (PlugDecoder *decoder, const PlugPacket *packet, GError **fault)
{
  gboolean is_usable =
      plug_decoder_set_setup (decoder, packet->setup, packet->data != NULL ? fault : NULL);

  decoder->entry = (PlugClipEntry){ .time = packet->time, .duration = packet->duration };
  decoder->is_chunk = FALSE;
  decoder->has_entry = TRUE;
  if (packet->data == NULL || !is_usable)
    return packet->data == NULL;

  gsize size = 0;
  const guint8 *data = g_bytes_get_data (packet->data, &size);

  if (packet->setup->encoding == PLUG_ENCODING_CURVES) {
    decoder->is_chunk = plug_curves_decode_in (decoder->memory, packet->setup->header, data, size,
        packet->time, decoder->clip, &decoder->stats, fault);
    return decoder->is_chunk;
  }
  if (decode_frame (decoder, data, size, fault))
    decoder->entry.values = decoder->frame;
  return decoder->entry.values != NULL;
}

gboolean
plug_decoder_next (PlugDecoder *decoder, PlugClipEntry *entry)
{
  gboolean has_entry =
      decoder->is_chunk ? plug_clip_next (decoder->clip, &decoder->entry) : decoder->has_entry;

  decoder->has_entry = FALSE;
  *entry = decoder->entry;
  return has_entry;
}

const PlugCurvesStats *
plug_decoder_get_stats (const PlugDecoder *decoder)
{
  return &decoder->stats;
}
