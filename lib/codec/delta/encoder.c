#include "codec/delta/delta.h"

#include "base/error.h"
#include "codec/delta/packet.h"
#include "codec/delta/quantiser.h"

struct _PlugDeltaEncoder {
  PlugHeader *header;
  PlugWindow window;
  PlugQuantiser *quantiser;
  gboolean has_begun;
};

static PlugHeader *
make_coded_header (const PlugHeader *raw, PlugBound bound, GError **error)
{
  static const guint8 setup[] = { PLUG_DELTA_VERSION };
  g_autoptr (PlugHeader) header = plug_header_copy (raw);

  g_bytes_unref (header->codec_setup);
  header->codec_setup = g_bytes_new_static (setup, sizeof setup);
  header->bound = plug_bound_add (header->bound, bound);
  return plug_header_seal (header, error) ? g_steal_pointer (&header) : NULL;
}

PlugDeltaEncoder *
plug_delta_encoder_new (PlugHeader *header, PlugBound bound, GError **error)
{
  if (!(bound.tolerance >= 0 && bound.distance >= 0)) {
    plug_set_error (error, PLUG_ERROR_INVALID, "the error bound is negative or not a number");
    return NULL;
  }

  PlugHeader *coded = make_coded_header (header, bound, error);

  if (coded == NULL)
    return NULL;

  PlugDeltaEncoder *encoder = g_new0 (PlugDeltaEncoder, 1);

  encoder->header = coded;
  plug_window_init (&encoder->window, coded->n_properties);
  encoder->quantiser = plug_quantiser_new (coded, bound, &encoder->window);
  return encoder;
}

void
plug_delta_encoder_free (PlugDeltaEncoder *encoder)
{
  plug_quantiser_free (encoder->quantiser);
  plug_window_clear (&encoder->window);
  plug_header_unref (encoder->header);
  g_free (encoder);
}

PlugHeader *
plug_delta_encoder_get_header (const PlugDeltaEncoder *encoder)
{
  return encoder->header;
}

GBytes *
plug_delta_encode (PlugDeltaEncoder *encoder, const float *frame, gboolean keyframe)
{
  PlugWindow *window = &encoder->window;

  /* With one frame in the window, losing it would leave a decoder nothing to start from. */
  keyframe = keyframe || window->n_frames < 2;

  const PlugGridPoint *points = plug_quantise (encoder->quantiser, frame, keyframe);
  GBytes *packet = plug_packet_write (encoder->header, keyframe ? NULL : window, points);

  /* The first frame is no base for others. What moves is not yet known, so its grids will change,
   * and it is often a rest pose. */
  if (encoder->has_begun)
    plug_window_add (window, points);
  encoder->has_begun = TRUE;
  return packet;
}
