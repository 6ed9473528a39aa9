#include "codec/exact/exact.h"

#include "base/error.h"

GBytes *
plug_pcm_encode (const guint8 *data, gsize size, const PlugPcmLayout *layout)
{
  return NULL;
}

gboolean
plug_pcm_decode (PlugCursor coded, guint8 *out, gsize size, GError **error)
{
  return plug_fail (error, PLUG_ERROR_UNSUPPORTED, "its method is not built yet");
}
