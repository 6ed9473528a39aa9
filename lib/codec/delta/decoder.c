#include "codec/delta/delta.h"

#include "base/error.h"
#include "codec/delta/packet.h"

#include <string.h>

struct _PlugDeltaDecoder {
  PlugDeltaGrid grid;
  gboolean has_frame;
  PlugGridPoint *points; /* of the last frame */
  PlugGridPoint *trial;
};

static gboolean
check_setup (GBytes *setup, GError **error)
{
  gsize size = 0;
  const guint8 *data = setup != NULL ? g_bytes_get_data (setup, &size) : NULL;

  if (size == 0)
    return plug_fail (error, PLUG_ERROR_INVALID, "the header is not that of a delta stream");
  if (data[0] != PLUG_DELTA_VERSION)
    return plug_fail (error, PLUG_ERROR_UNSUPPORTED,
        "version %u of the delta codec needs a later version of Plug", data[0]);
  return TRUE;
}

PlugDeltaDecoder *
plug_delta_decoder_new (PlugHeader *header, GError **error)
{
  if (!check_setup (header->codec_setup, error))
    return NULL;

  PlugDeltaDecoder *decoder = g_new0 (PlugDeltaDecoder, 1);

  plug_delta_grid_init (&decoder->grid, header);
  decoder->points = g_new0 (PlugGridPoint, header->n_properties + 1);
  decoder->trial = g_new0 (PlugGridPoint, header->n_properties + 1);
  return decoder;
}

void
plug_delta_decoder_free (PlugDeltaDecoder *decoder)
{
  plug_delta_grid_clear (&decoder->grid);
  g_free (decoder->points);
  g_free (decoder->trial);
  g_free (decoder);
}

gboolean
plug_delta_decode (PlugDeltaDecoder *decoder, const guint8 *data, gsize size, float *frame)
{
  const PlugHeader *header = decoder->grid.header;
  PlugGridPoint *points = decoder->trial;

  if (!decoder->has_frame && !plug_delta_is_keyframe (data, size))
    return FALSE;
  memcpy (points, decoder->points, header->n_properties * sizeof *points);
  if (!plug_delta_packet_read (header, data, size, points))
    return FALSE;

  decoder->trial = decoder->points;
  decoder->points = points;
  decoder->has_frame = TRUE;
  for (guint i = 0; i < header->n_properties; i++) {
    const PlugProperty *property = &header->properties[i];

    plug_grid_to_values (&decoder->grid, property, &points[i], frame + property->offset);
  }
  return TRUE;
}

GBytes *
plug_delta_decoder_dup_keyframe (const PlugDeltaDecoder *decoder)
{
  return plug_delta_packet_write (decoder->grid.header, NULL, decoder->points);
}
