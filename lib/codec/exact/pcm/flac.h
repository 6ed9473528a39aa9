/* One or two channels of integers as FLAC frames, with no metadata before them. */
#pragma once

#include "base/wire.h"

#define PLUG_FLAC_BLOCK_LENGTH 4096

typedef struct {
  gint32 *channels[2];
  guint n_channels;
  gsize length; /* of each channel */
  guint depth;  /* 8, 16, 24 or 32 bits, signed */
} PlugFlacSignal;

/* NULL if libFLAC fails. */
GBytes *plug_flac_encode (const PlugFlacSignal *signal);

/* Fills the channels of @signal. FALSE unless @frames holds just such a signal. */
gboolean plug_flac_decode (PlugCursor frames, const PlugFlacSignal *signal);
