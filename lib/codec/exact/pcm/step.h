/* Floats that are whole multiples of one step, rounded: integer samples that were divided by 32767,
 * say, or given a gain. Their low bits look like noise, but follow from the step. */
#pragma once

#include "codec/exact/pcm/channel.h"
#include "codec/exact/pcm/magnitude.h"

#define PLUG_STEP_MAX_COUNT (1 << 23)

/* The number @digits * 2^(@place - 63). The highest bit of @digits is set. */
typedef struct {
  guint64 digits;
  guint place;
} PlugStep;

/* FALSE if @channel has no step, or it is a power of two, which needs no multiplying. */
gboolean plug_step_find (const PlugPcmChannel *channel, PlugStep *step);

/* Sets each of @counts to the signed number of steps that gives the sample's bits, or else to 0. */
void plug_step_count (const PlugStep *step, const PlugPcmChannel *channel, gint32 *counts);

/* The bits of the float nearest to @count steps. @count is not 0. */
guint64 plug_step_multiply (const PlugStep *step, const PlugFloatType *type, guint32 count);
