/* As much of Open Sound Control 1.0 as VMC needs, on bytes in memory.
 *
 * liblo is not used because it takes bundles apart only inside a server, which owns a socket.
 */
#pragma once

#include "base/wire.h"

/* Points into the packet. The arguments are known to match their types. */
typedef struct {
  const char *address;
  const char *types; /* of the arguments that are left */
  PlugCursor arguments;
} PlugOscMessage;

typedef void (*PlugOscFunc) (PlugOscMessage *message, gpointer user_data);

/* Calls @visit for each message of a packet in order, through nested bundles, ignoring their time
 * tags. Stops and returns FALSE where the packet is malformed. */
gboolean plug_osc_walk (const guint8 *data, gsize size, PlugOscFunc visit, gpointer user_data);

/* These take the next arguments, and fail if there are too few or they are of another type. Many
 * senders choose a number's type by its value, so any numeric type or boolean is a number. */
const char *plug_osc_read_string (PlugOscMessage *message);
gboolean plug_osc_read_number (PlugOscMessage *message, double *value);
gboolean plug_osc_read_floats (PlugOscMessage *message, float *values, guint n_values);

/* Empties @out and starts a bundle, to be acted on at once. Elements follow, each after its size.
 */
void plug_osc_start_bundle (GByteArray *out);

/* A message is its address, its types after a comma, and its arguments. */
void plug_osc_append_string (GByteArray *out, const char *text);
