/* The protocols that Plug speaks. */
#pragma once

#include "net/protocol.h"

/* Each is plug_NAME_protocol. Add at the end: the places are the values of the elements' `protocol`
 * property. Plug's own carries more than plain frames, so it has no reader or writer: see
 * net/message.h. */
/* clang-format off */
#define PLUG_PROTOCOLS(ROW) \
  ROW (own) \
  ROW (avatar) \
  ROW (vmc) \
  ROW (livelink)
/* clang-format on */

#define PLUG_DECLARE_PROTOCOL(name) extern const PlugProtocol plug_##name##_protocol;
PLUG_PROTOCOLS (PLUG_DECLARE_PROTOCOL)

/* All of them, and then NULL. */
extern const PlugProtocol *const plug_protocols[];

/* @protocol may be NULL, which for a receiver means any. */
static inline gboolean
plug_protocol_is_foreign (const PlugProtocol *protocol)
{
  return protocol != NULL && protocol != &plug_own_protocol;
}

/* Ignores case. NULL if none has @name. */
const PlugProtocol *plug_protocol_find (const char *name);

/* Fails if there is a @key and @protocol cannot be signed. */
gboolean plug_protocol_check_key (const PlugProtocol *protocol, const GHmac *key, GError **error);

/* The foreign protocol that a datagram is in, or NULL. Tries only @wanted, unless that is NULL. */
const PlugProtocol *plug_protocol_recognise (const PlugProtocol *wanted,
    const PlugProtocolOptions *options, const guint8 *data, gsize size, PlugIdentity *identity);
