/* What a FLAC frame says of itself: where in the stream it belongs, and whether it is damaged. */
#pragma once

#include <glib.h>

#define PLUG_FLAC_MAX_FRAME_HEADER_SIZE 16

typedef struct {
  guint64 first_sample;
  guint n_samples;
} PlugFlacFrame;

/* @block_size is the most samples that an earlier frame had, or 0: most streams count in frames,
 * and their last is shorter. FALSE if @data does not begin with a header. */
gboolean plug_flac_read_frame (
    const guint8 *data, gsize size, guint block_size, PlugFlacFrame *frame);

/* Whether @data is one frame with the right checksum. */
gboolean plug_flac_frame_is_intact (const guint8 *data, gsize size);
