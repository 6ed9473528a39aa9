/* The fixed packet of Unity avatar apps: 649 bytes with the usual bones and shapes. */
#pragma once

#include "net/protocol.h"

extern const PlugProtocol plug_avatar_protocol;

/* Whether a packet of the right size holds numbers that could be a pose, as noise does not. */
gboolean plug_avatar_is_plausible (const guint8 *data, gsize size);
