/* One channel of interleaved little-endian samples. */
#pragma once

#include "base/wire.h"

typedef struct {
  guint8 *first;
  gsize stride; /* in bytes */
  gsize length;
  guint sample_size;
} PlugPcmChannel;

/* The bits of a sample. Each size has its own case so that no call to memcpy() is left. */
static inline guint64
plug_pcm_channel_get (const PlugPcmChannel *channel, gsize index)
{
  const guint8 *at = channel->first + index * channel->stride;
  guint32 word;
  guint64 long_word;

  switch (channel->sample_size) {
    case 1:
      return at[0];
    case 2:
      return at[0] | (guint) at[1] << 8;
    case 3:
      return at[0] | (guint) at[1] << 8 | (guint) at[2] << 16;
    case 4:
      memcpy (&word, at, sizeof word);
      return GUINT32_FROM_LE (word);
    default:
      memcpy (&long_word, at, sizeof long_word);
      return GUINT64_FROM_LE (long_word);
  }
}

static inline void
plug_pcm_channel_set (const PlugPcmChannel *channel, gsize index, guint64 bits)
{
  guint8 *at = channel->first + index * channel->stride;

  for (guint i = 0, size = channel->sample_size; i < size; i++)
    at[i] = (guint8) (bits >> 8 * i);
}
