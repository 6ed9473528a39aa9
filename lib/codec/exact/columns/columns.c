#include "codec/exact/exact.h"

#include "base/error.h"

GBytes *
plug_columns_encode (const guint8 *data, gsize size)
{
  return NULL;
}

gboolean
plug_columns_decode (PlugCursor coded, guint8 *out, gsize size, GError **error)
{
  return plug_fail (error, PLUG_ERROR_UNSUPPORTED, "its method is not built yet");
}
