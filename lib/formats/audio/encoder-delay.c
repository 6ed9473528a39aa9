#include "formats/audio/encoder-delay.h"

#include "base/containers.h"

void
plug_encoder_delays_clear (PlugEncoderDelays *delays)
{
  g_clear_pointer (&delays->tracks, g_array_unref);
  g_clear_pointer (&delays->patches, g_array_unref);
}

PlugEncoderDelay
plug_encoder_delays_find (const PlugEncoderDelays *delays, guint track)
{
  PLUG_FOR_ELEMENTS (const PlugEncoderDelay, found, delays->tracks) {
    if (found->track == track || found->track == 0)
      return *found;
  }
  return (PlugEncoderDelay){ 0 };
}

void
plug_encoder_delays_patch (
    const PlugEncoderDelays *delays, guint64 offset, guint8 *data, gsize size)
{
  PLUG_FOR_ELEMENTS (const PlugPatch, patch, delays->patches) {
    for (guint j = 0; j < sizeof patch->bytes; j++) {
      if (patch->offset + j >= offset && patch->offset + j - offset < size)
        data[patch->offset + j - offset] = patch->bytes[j];
    }
  }
}
