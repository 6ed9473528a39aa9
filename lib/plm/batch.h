/* SceneFrames are many and alike, so they are compressed in batches. A batch goes ahead of the
 * other samples of its time, and counts them, so that a reader can restore the order. */
#pragma once

#include "plm/sample.h"
#include "stream/packet.h"

/* The most frames and other samples, together, that a batch can put in order. */
#define PLUG_PLM_MAX_BATCH_LENGTH 65536

/* Both queues hold sample packets. Empties @samples, which begins with a SceneFrame, into @out: the
 * batch, then the samples that are not in it. */
void plug_plm_batch_pack (GQueue *samples, GQueue *out);

/* Whether a batch can hold @sample. */
gboolean plug_plm_batch_accepts (const PlugPlmSample *sample);

void plug_plm_batch_peek (const PlugPlmSample *batch, guint64 *duration, guint *n_frames);

/* Appends a packet for each SceneFrame to @out, and NULL wherever another sample belongs. */
gboolean plug_plm_batch_unpack (const PlugPlmSample *batch, GQueue *out, GError **error);
