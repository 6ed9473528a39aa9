#include "codec/delta/delta.h"

#include "base/error.h"
#include "codec/bound.h"
#include "codec/delta/packet.h"
#include "codec/delta/quantiser.h"

struct _PlugDeltaEncoder {
  PlugHeader *header;
  PlugDeltaHistory history;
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
  plug_header_add_coding (header, bound);
  return plug_header_seal (header, error) ? g_steal_pointer (&header) : NULL;
}

PlugDeltaEncoder *
plug_delta_encoder_new (PlugHeader *header, PlugBound bound, GError **error)
{
  if (!(bound.tolerance >= 0 && bound.distance >= 0))
    return plug_fail_null (
        error, PLUG_ERROR_INVALID, "the error bound is negative or not a number");

  PlugHeader *coded = make_coded_header (header, bound, error);

  if (coded == NULL)
    return NULL;

  PlugDeltaEncoder *encoder = g_new0 (PlugDeltaEncoder, 1);

  encoder->header = coded;
  plug_delta_history_init (&encoder->history, coded->n_properties);
  encoder->quantiser = plug_quantiser_new (coded, bound, &encoder->history);
  return encoder;
}

void
plug_delta_encoder_free (PlugDeltaEncoder *encoder)
{
  plug_quantiser_free (encoder->quantiser);
  plug_delta_history_clear (&encoder->history);
  plug_header_unref (encoder->header);
  g_free (encoder);
}

void
plug_delta_encoder_follow_ranges (PlugDeltaEncoder *encoder)
{
  plug_quantiser_follow_ranges (encoder->quantiser);
}

PlugHeader *
plug_delta_encoder_get_header (const PlugDeltaEncoder *encoder)
{
  return encoder->header;
}

GBytes *
plug_delta_encode (PlugDeltaEncoder *encoder, const float *frame, gboolean keyframe)
{
  PlugDeltaHistory *history = &encoder->history;

  /* With one frame in the history, losing it would leave a decoder nothing to start from. */
  keyframe = keyframe || history->n_frames < 2;

  const PlugGridPoint *points = plug_quantise (encoder->quantiser, frame, keyframe);
  GBytes *packet = plug_delta_packet_write (encoder->header, keyframe ? NULL : history, points);

  /* The first frame stays out of the history. It is often a rest pose, and its grids will change
   * once it is known which properties move. */
  if (encoder->has_begun)
    plug_delta_history_add (history, points);
  encoder->has_begun = TRUE;
  return packet;
}
