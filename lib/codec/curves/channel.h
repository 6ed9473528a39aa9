/* A channel is one number in each frame. It is stored in whichever way is smallest. */
#pragma once

#include "codec/curves/keys.h"

/* Targets are smaller in size than this. */
#define PLUG_CHANNEL_LIMIT (1 << 29)

/* Stores @values exactly. */
void plug_channel_write_whole (PlugChunkWriter *writer, const gint32 *values);
void plug_channel_read_whole (PlugChunkReader *reader, gint32 *values);

/* Stores each target to within a half, and gives the values that will be read back. These are whole
 * numbers unless @allow_keys is set. */
void plug_channel_write (
    PlugChunkWriter *writer, const double *targets, gboolean allow_keys, double *values);

/* Stores @keys, and gives the values that will be read back. */
void plug_channel_write_keys (PlugChunkWriter *writer, const PlugKeys *keys, double *values);

/* If the channel is made of keys and @found is not NULL, it gets them. The caller frees the spans.
 */
void plug_channel_read (PlugChunkReader *reader, double *values, PlugKeys *found);
