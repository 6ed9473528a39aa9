#include "stream/encoding.h"

static const struct {
  PlugStreamKind kind;
  const char *name;
  const char *media_type;
} encodings[PLUG_N_ENCODINGS] = {
  [PLUG_ENCODING_CURVES] = { PLUG_STREAM_ANIMATION, "curves", PLUG_MEDIA_CURVES },
  [PLUG_ENCODING_DELTA] = { PLUG_STREAM_ANIMATION, "delta", PLUG_MEDIA_DELTA },
  [PLUG_ENCODING_RAW] = { PLUG_STREAM_ANIMATION, "raw", PLUG_MEDIA_RAW },
  [PLUG_ENCODING_PCM] = { PLUG_STREAM_AUDIO, "pcm", "audio/x-raw" },
  [PLUG_ENCODING_FLAC] = { PLUG_STREAM_AUDIO, "flac", "audio/x-flac" },
  [PLUG_ENCODING_OPUS] = { PLUG_STREAM_AUDIO, "opus", "audio/x-opus" },
  [PLUG_ENCODING_UNKNOWN] = { PLUG_STREAM_UNKNOWN, "unknown", PLUG_MEDIA_UNKNOWN },
};

const char *
plug_stream_kind_name (PlugStreamKind kind)
{
  static const char *const names[PLUG_STREAM_N_KINDS] = { "plug", "audio", "sample", "unknown" };

  return names[kind];
}

PlugStreamKind
plug_encoding_kind (PlugEncoding encoding)
{
  return encodings[encoding].kind;
}

const char *
plug_encoding_name (PlugEncoding encoding)
{
  return encodings[encoding].name;
}

const char *
plug_encoding_media_type (PlugEncoding encoding)
{
  return encodings[encoding].media_type;
}

gboolean
plug_encoding_from_media_type (const char *media_type, PlugEncoding *encoding)
{
  for (PlugEncoding candidate = 0; candidate < PLUG_N_ENCODINGS; candidate++) {
    if (g_str_equal (encodings[candidate].media_type, media_type)) {
      *encoding = candidate;
      return TRUE;
    }
  }
  return FALSE;
}
